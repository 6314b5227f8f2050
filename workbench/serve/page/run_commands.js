/* The commands that run the model, their buttons in the bar, and their dialogs. */
/* global askChoice, askText, button, counted, fill, findEntries, formField, formatTime, formatUnit, formatValue, html, icon, iconButton, parseTime,
   project, runDifferences, runner, server, shell, showDialog, showMenu, showNotice, state, valuesAt, whenPageStarts, wordsOf */
/* exported runModel, runUntilFired, overrideValue, branchRun, textField */

const PROGRESS_DELAY_MILLISECONDS = 250;

/** @type {(value?: string, attributes?: Attributes) => HTMLInputElement} */
const textField = (value = "", attributes = {}) =>
    /** @type {HTMLInputElement} */ (html("input", {type: "text", value, spellcheck: "false", autocomplete: "off", ...attributes}));

/** Throws unless the text is a time of the model's.
 * @type {(text: string, span: {start: ?number, end: ?number}) => number} */
function timeWithin(text, {start, end}) {
    const time = parseTime(text);
    if (Number.isNaN(time))
        throw new Error("Type a time as 2030-06-30 or 2030-06-30 12:00.");
    if (time < (start ?? time) || time > (end ?? time))
        throw new Error(`The time must be from ${formatTime(start)} to ${formatTime(end)}.`);
    return time;
}

/** Whatever keeps the model from running is shown under the bar.
 * @type {(goal?: RunGoal, options?: {afresh?: boolean}) => Promise<void>} */
async function runModel(goal = {}, options = {}) {
    const before = state.run;
    await runner.run(goal, options).catch(error => runner.events.emit("trouble", error));
    const {run} = state;
    if (run !== before && run?.state === "finished" && run.instant === null && (goal.condition || goal.rule))
        showNotice(`The run went to its end: ${goal.rule ? `rule ${goal.rule} did not fire` : `“${goal.condition}” did not hold`} on the way.`);
}

/** @type {(rule: string, process?: string) => Promise<void>} */
const runUntilFired = (rule, process) => runModel({rule, process});

/** @type {() => Promise<void>} */
async function runToTime() {
    const text = await askText({title: "Run to a time", label: "Stop after", value: formatTime(state.cursor ?? state.outline.start), confirm: "Run",
        act: typed => timeWithin(typed, state.outline)});
    if (text)
        await runModel({through: parseTime(text)});
}

/** @type {() => Promise<void>} */
async function runToCondition() {
    const condition = await askText({title: "Run until a condition holds", label: "Condition", confirm: "Run",
        value: state.kept("condition", state.item?.kind === "resource" ? `${state.item.path} > ` : ""),
        help: "Any formula that is true or false, with full paths, such as pond.volume > 3e5 m3."});
    if (!condition)
        return;
    state.keep("condition", condition);
    await runModel({condition});
}

/** @type {() => Promise<void>} */
async function runToRule() {
    const run = state.run && !state.stale ? state.run : await runner.make("run_start");
    const {rules} = await server.call("run_rule_names", {run: run.id});
    if (!rules.length)
        return showNotice("This model has no rules.");
    const chosen = await askChoice("Run until this rule fires", text => rules.filter(({rule, process}) => `${rule} ${process}`.includes(text))
        .slice(0, 100).map(value => ({label: value.rule, detail: value.process, icon: "rules", value})));
    if (chosen)
        await runUntilFired(chosen.rule, chosen.process);
}

/** With no path it asks for one.
 * @type {(path?: string, time?: ?number) => Promise<void>} */
async function overrideValue(given = "", time = state.cursor) {
    const path = given || await askChoice("Override which value?", async text => (await findEntries(text, "resource")).entries
        .filter(({source}) => source !== "constant").map(entry => ({label: entry.path, detail: entry.unit, value: entry.path})));
    if (!path)
        return;
    const {resource, value: now} = (await valuesAt([path], {time})).get(path) || {}, words = resource ? wordsOf(resource) : [];
    const value = /** @type {HTMLInputElement} */ (words.length ? html("select", {name: "value"}, words.map(word => html("option", {}, word))) :
        textField("", {required: true, name: "value"}));
    const at = textField(formatTime(time ?? state.run.start), {required: true, name: "at"});
    const lasts = textField("", {placeholder: "optional", name: "lasts"});
    await showDialog({title: `Override ${path}`, body: [
        formField(resource?.unit ? `Value, in ${formatUnit(resource.unit)} unless you give a unit` : "Value", value,
            Number.isFinite(now) && resource.kind !== "geometry" && `At ${at.value} it is ${formatValue(resource, now)}.`),
        formField("From", at, "If the run has passed this time, a branch begins there, and the two are compared."),
        formField("For", lasts, "Such as 7d. Otherwise it lasts until the value is next written. A stock is set once.")],
    buttons: [{label: "Override and run", kind: "primary",
        act: () => runner.override({path, value: value.value.trim(), time: timeWithin(at.value, state.run), lasts: lasts.value.trim()})}]});
}

/** @type {() => Promise<unknown>} */
function branchRun() {
    const {start, end, reached, instant} = state.run, last = Math.min(reached, end);
    return askText({title: "Go on with the changed model", label: "From", confirm: "Branch and run",
        value: formatTime(state.cursor !== null && state.cursor < last ? state.cursor : instant ?? last),
        help: "The run stays as it was up to this time. From there the model goes on as it is now, with its sliders and choices.",
        act: text => runner.branch(timeWithin(text, {start, end: last}))});
}

/** @type {(run: RunAccount) => string} */
function runStateText({state: outcome, instant, reached, pause}) {
    if (outcome === "stopped")
        return instant === null || instant === undefined ? `Stopped before ${formatTime(reached)}` : `Stopped after ${formatTime(instant)}`;
    return outcome === "finished" ? "Finished" : outcome === "paused" ? `Paused at ${formatTime(pause.time)}` : `Failed at ${formatTime(reached)}`;
}

/** Tells that the run is not that of the model as it is written.
 * @type {(run: ?RunAccount) => Content} */
function whatIfMark(run) {
    const text = !run ? "" : run.settings.length ? counted(run.settings.length, "slider") : run.overrides.length ? "overridden" :
        run.branched === null ? "" : "a branch";
    return text && button(text, () => shell.show("run"), {id: "what-if", class: "link",
        title: ["This run differs from the model as it is written:", ...runDifferences(run)].join("\n")});
}

/** The main button and the run's state. A job that ends soon does not show, so that a slider makes nothing flicker.
 * @type {(commands: string[]) => void} */
function addRunButtons(commands) {
    let isBusy = false, timer = 0;
    const main = button("", () => isBusy ? runner.cancel() : runModel(), {id: "run-button", class: "primary", title: "Run (Ctrl+Enter)"});
    const more = iconButton("down", "More ways to run", () => showMenu(commands.map(id => shell.commands.get(id)).map(command => command ?
        {label: command.title, icon: command.icon, keys: command.keys, run: command.run, disabled: !command.enabled()} : null), more), {id: "run-menu", "aria-haspopup": "menu"});
    const status = html("span", {id: "run-state", role: "status"});
    const draw = () => {
        const {run, stale, outline} = state, time = runner.job?.time ?? null;
        fill(main, icon(isBusy ? "stop" : "play"), isBusy ? "Stop" : runner.canGoOn ? "Go on" : "Run").toggleAttribute("disabled", !project.model);
        status.className = isBusy ? "" : stale ? "outdated" : run?.state || "";
        status.title = run && !isBusy ? runStateText(run) : "";
        fill(status, isBusy ? [html("progress", {"aria-label": "Run", value: time === null ? null : (time - outline.start) / (outline.end - outline.start)}),
            time === null ? "Starting" : formatTime(time).slice(0, 10)] : stale ? "Out of date" : [status.title.split(" ")[0], whatIfMark(run)]);
    };
    runner.events.on("job", () => {
        clearTimeout(timer);
        if (runner.job && !isBusy && runner.job.time === null)
            timer = setTimeout(() => {
                isBusy = true;
                draw();
            }, PROGRESS_DELAY_MILLISECONDS);
        else
            isBusy = Boolean(runner.job);
        draw();
    });
    state.on("run stale outline", draw);
    [main, shell.commandButton("step"), more, status].forEach((element, i) => shell.addToBar("run", element, 10 + i));
    draw();
}

whenPageStarts(() => {
    const hasModel = () => Boolean(project.model && state.outline), hasRun = () => Boolean(state.run);
    /** @type {Command[]} */
    const commands = [
        {id: "run", title: "Run, or go on", icon: "play", keys: "Ctrl+Enter", menu: "run", run: () => runModel()},
        {id: "run-afresh", title: "Run from the start", icon: "rewind", keys: "Ctrl+Shift+Enter", run: () => runModel({}, {afresh: true})},
        {id: "step", title: "Step", icon: "step", keys: "Alt+S", menu: "run", run: () => runner.job || runModel({step: true})},
        {id: "run-to-time", title: "Run to a time…", run: runToTime},
        {id: "run-to-condition", title: "Run until a condition holds…", run: runToCondition},
        {id: "run-to-rule", title: "Run until a rule fires…", icon: "rules", run: runToRule},
        {id: "override", title: "Override a value…", icon: "edit", enabled: hasRun,
            run: () => overrideValue(state.item?.kind === "resource" && state.item.source !== "constant" ? state.item.path : "")},
        {id: "branch", title: "Go on with the changed model…", icon: "branch", enabled: () => hasRun() && state.stale, run: branchRun},
        {id: "stop", title: "Stop the run", icon: "stop", keys: "Ctrl+.", run: () => runner.cancel()},
    ];
    commands.forEach(command => shell.addCommand({enabled: hasModel, ...command}));
    addRunButtons(["run-afresh", "step", "run-to-time", "run-to-condition", "run-to-rule", "", "override", "branch"]);
});
