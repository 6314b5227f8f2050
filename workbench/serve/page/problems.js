/* The model's errors and warnings: a list whose rows open the text, and their count in the bar. */
/* global button, counted, describeItem, emptyState, fill, html, icon, parentPath, shell, showText, state, whenPageStarts */
/* exported openProblem */

const PROBLEM_ORDER = ["error", "warning", "note"];

/** The library's text cannot be changed, so a problem that lies there leads to the object that it names, whose inputs can.
 * @type {(problem: Problem) => Promise<unknown>} */
async function openProblem({file, line, column, text}) {
    const name = (!file || file.startsWith("situ:")) && text.match(/'([^']+)'/)?.[1], item = name && await describeItem(name);
    if (!item)
        return file && showText(file, line || 1, column || 1);
    state.select(item.kind === "object" ? item.path : parentPath(item.path), "object");
    return shell.show("inspector");
}

/** @type {(problem: Problem) => HTMLElement} */
function problemRow(problem) {
    const {severity, file, line, text} = problem, [first, ...advice] = text.split("\n");
    return button([icon(severity === "note" ? "help" : severity),
        html("span", {class: "problem-text"}, first, advice.map(each => html("small", {class: "line"}, each.trim()))),
        file && html("small", {}, line ? `${file}:${line}` : file)],
    () => openProblem(problem), {class: `row problem is-${severity}`});
}

whenPageStarts(() => {
    const pane = shell.addPane({area: "below", id: "problems", title: "Problems", order: 90});
    const status = button("", () => shell.show("problems"), {id: "problem-count", class: "tool", title: "Show the problems"});
    shell.addToBar("status", status, 10);
    shell.addCommand({id: "problems", title: "Show the problems", icon: "warning", keys: "Alt+P", menu: "view", run: () => {
        shell.show("problems");
        pane.querySelector("button")?.focus();
    }});
    state.on("problems outline", () => {
        const {problems, outline} = state, [errors, warnings] = PROBLEM_ORDER.map(kind => problems.filter(({severity}) => severity === kind).length);
        const sorted = [...problems].sort((a, b) => PROBLEM_ORDER.indexOf(a.severity) - PROBLEM_ORDER.indexOf(b.severity));
        fill(pane, sorted.length ? html("div", {class: "problem-list"}, sorted.map(problemRow)) : emptyState("check", "The model has no errors or warnings."));
        shell.setBadge("problems", errors + warnings);
        status.hidden = !outline && !errors;
        status.dataset.severity = errors ? "error" : warnings ? "warning" : "none";
        fill(status, icon(errors ? "error" : warnings ? "warning" : "check"), errors ? counted(errors, "error") : warnings ? counted(warnings, "warning") : "");
        status.setAttribute("aria-label", status.textContent || "No problems");
    });
});
