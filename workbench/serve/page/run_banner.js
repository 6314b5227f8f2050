/* The strip under the bar that asks a pause's question, or tells why a run failed or could not be made. */
/* global askChoice, askWhy, button, describeItem, fill, formatTime, formatUnit, html, iconButton, overrideValue, project, runner, shell, showText, state,
   textField, whenPageStarts */
/* exported sourceLink, withSourceLinks */

/** @type {(file: string, line?: number, column?: number) => HTMLElement} */
const sourceLink = (file, line, column) =>
    button([file, line, column].filter(Boolean).join(":"), () => showText(file, line || 1, column || 1), {class: "link source-link"});

/** The text, with a link for each FILE:LINE that names a file of the project or of Situ.
 * @type {(text: string) => Content[]} */
function withSourceLinks(text) {
    const parts = [];
    let done = 0;
    for (const {0: place, 1: line, 2: column, index} of text.matchAll(/:(\d+)(?::(\d+))?/g)) {
        const before = text.slice(done, index);
        const [file = before.match(/situ:[\w./-]+$/)?.[0]] = project.files.filter(name => before.endsWith(name)).sort((a, b) => b.length - a.length);
        if (!file)
            continue;
        parts.push(before.slice(0, -file.length), sourceLink(file, Number(line), Number(column)));
        done = index + place.length;
    }
    return [...parts, text.slice(done)];
}

/** @type {() => Promise<void>} */
async function chooseAnswers() {
    const file = await askChoice("Which file has the answers?", text => project.files.filter(name => /\.(csv|tsv|txt|xlsx)$/i.test(name) && name.includes(text))
        .map(name => ({label: name, icon: "data", value: name})));
    if (file)
        await runner.useAnswers(file);
}

/** @type {(pause: RunPause) => HTMLElement} */
function pauseForm({path, time, question, text, unit, words}) {
    const label = {"aria-label": `Value of ${path}`, name: "value", required: true};
    const value = /** @type {HTMLInputElement} */ (words.length ? html("select", label, words.map(word => html("option", {}, word))) : textField("", {...label, size: 12}));
    const lasts = textField(state.kept(`lasts.${path}`, ""), {size: 7, name: "lasts", placeholder: "optional",
        title: "How long the answer lasts, such as 30d, if not as the model says"});
    const fault = html("p", {class: "fault", role: "alert"});
    const submit = event => {
        event.preventDefault();
        state.keep(`lasts.${path}`, lasts.value.trim());
        if (!runner.job)
            runner.answer(value.value.trim(), lasts.value.trim()).catch(error => fill(fault, error.message));
    };
    return html("form", {id: "pause", submit},
        html("p", {}, html("strong", {}, question || `What is ${path}?`), ` ${path} has no value at ${formatTime(time)}.`),
        html("label", {}, value, formatUnit(unit)), html("label", {}, "for", lasts), html("button", {type: "submit", class: "primary"}, "Answer and go on"),
        button("From a file…", () => chooseAnswers().catch(error => fill(fault, error.message)), {title: "Run again with a table of answers, as --answers does"}),
        html("details", {}, html("summary", {}, "What needs it"), html("pre", {}, text)), fault);
}

/** A message that has no place names a process or a resource, which has.
 * @type {(failure: string, time: number) => Content} */
function failureAccount(failure, time) {
    const text = withSourceLinks(failure), tools = html("span", {class: "banner-tools"});
    const [, kind, path] = failure.match(/(process )?'([^']+)'/) || [];
    if (path && !state.stale)
        describeItem(path, kind ? "process" : null).then(async item => {
            const output = item?.kind === "resource" ? item.path : item?.main[0];
            fill(tools, text.length === 1 && item?.file && sourceLink(item.file, item.line),
                output && [button("Why?", () => askWhy(output, time)), button("Override…", () => overrideValue(output, time))]);
        });
    return [html("p", {class: "run-message"}, html("strong", {}, "The run failed. "), text), tools];
}

/** @type {(error: Error & {messages?: Problem[]}) => Content} */
function troubleAccount({message, messages = []}) {
    const errors = messages.filter(({severity}) => severity === "error"), [first] = errors;
    return [html("p", {class: "run-message"}, html("strong", {}, "The model could not be run. "),
        first?.file && [sourceLink(first.file, first.line, first.column), " "], withSourceLinks(message), errors.length > 1 && ` (and ${errors.length - 1} more)`),
    (runner.answerFile || state.run?.answers.length > 0 || state.run?.overrides.length > 0) &&
        button("Run without the answers and overrides", () => runner.useAnswers(null).catch(showRunBanner)),
    iconButton("close", "Close", () => showRunBanner())];
}

/** @type {(trouble?: ?Error) => void} */
function showRunBanner(trouble = null) {
    const {run} = state, {activeElement} = document;
    const takesFocus = !activeElement.matches("input, textarea, [contenteditable]") || activeElement.closest("#pause");
    if (trouble)
        shell.setBanner("run", troubleAccount(trouble), "bad");
    else if (run?.failure)
        shell.setBanner("run", failureAccount(run.failure, run.reached), "bad");
    else
        shell.setBanner("run", run?.pause && !state.stale && pauseForm(run.pause), "caution");
    if (takesFocus)
        /** @type {HTMLElement} */ (document.querySelector("#pause [name=value]"))?.focus();
}

whenPageStarts(() => {
    /* Errors that kept the model from running are taken down once it has none. */
    let isAboutErrors = false;
    runner.events.on("trouble", trouble => {
        isAboutErrors = Boolean(trouble) && state.outline?.condition !== "sound";
        showRunBanner(trouble);
    });
    state.on("outline", () => isAboutErrors && state.outline?.condition === "sound" && runner.events.emit("trouble", null));
    state.on("run", () => showRunBanner());
    state.on("stale", () => state.run?.pause && showRunBanner());
});
