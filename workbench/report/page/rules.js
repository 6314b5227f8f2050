/* The section on rules. */
/* global REPORT, RulesView, byId, counted, fill, formatStamp, formatTime, html, leftOut, note, pooled */
/* exported showRules */

/** @type {(run: Run) => Content[]} */
const firingsLeftOut = ({firings, rules}) => [
    new Set(rules.items.map(index => pooled(index).process)).size > firings.processes.length &&
        note(`The page has room for the times of the firings in the first ${counted(firings.processes.length, "rule set")}.`),
    firings.untimed !== null && note(`Situ 1.0 kept only the counts of the firings up to ${formatTime(firings.untimed)}, and not their times.`),
    firings.processes.some(({until}) => until !== null) && note("The page has room for the times of the firings only up to ",
        formatTime(Math.min(...firings.processes.map(({until}) => until ?? Infinity))), ", at least in some processes."),
];

/** @type {(run: Run) => void} */
function showRules(run) {
    const rules = run.rules.items.map(pooled), never = rules.filter(rule => !rule.count).length;
    const printed = run.printed.items.map(pooled).map(({time, process, text}) => `${formatTime(time)}  ${process}  ${text.trimEnd()}`);
    const lanes = () => new RulesView(run, rules, {untimed: run.firings.untimed, isPartial: firingsLeftOut(run).some(Boolean),
        why: (process, time) => html("code", {}, `situ explain ${REPORT.store} --run ${run.number} --process ${process} ${formatStamp(time)}`)});
    fill(byId("rules-body"), !rules.length ? note("This model has no rules.") : [
        html("p", {}, never ? `Of ${counted(rules.length, "rule")} listed, ${never} never fired.` : "Every rule listed fired at least once."),
        lanes().render(), leftOut(run.rules, "rule"), firingsLeftOut(run),
    ], printed.length > 0 && html("details", {}, html("summary", {}, "What the rules printed"),
        html("pre", {}, printed.join("\n")), leftOut(run.printed, "line")));
}
