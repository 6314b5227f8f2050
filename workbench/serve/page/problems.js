/* The model's errors and warnings: a list whose rows open the text, and their count in the bar. */
/* global button, counted, emptyState, fill, html, icon, shell, showText, state, whenPageStarts */

const PROBLEM_ORDER = ["error", "warning", "note"];

/** @type {(problem: Problem) => HTMLElement} */
function problemRow({severity, file, line, column, text}) {
    const [first, ...advice] = text.split("\n");
    return button([icon(severity === "note" ? "help" : severity),
        html("span", {class: "problem-text"}, first, advice.map(each => html("small", {class: "line"}, each.trim()))),
        file && html("small", {}, line ? `${file}:${line}` : file)],
    () => file && showText(file, line || 1, column || 1), {class: `row problem is-${severity}`});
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
