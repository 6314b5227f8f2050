/* What a paused run asks, and the command that answers it. */
/* global REPORT, formatTime, formatUnit, html, note, shellWord, wordsOf */
/* exported pauseNotice */

/** @type {(resource: Resource) => string} */
function expectation(resource) {
    if (wordsOf(resource).length)
        return `one of ${wordsOf(resource).join(", ")}`;
    return resource.kind === "date" ? "a date" : resource.unit ? `a number in ${formatUnit(resource.unit)}, or with a unit of its own` : "a number";
}

/** The run's message is that of pause_summary().
 * @type {(run: Run, remark: string) => HTMLElement} */
function pauseNotice(run, remark) {
    const [, path = "PATH", question] = run.message?.match(/^'(.*)' has no value at \S+\s*([^]*)/) || [], resource = run.resourceOf(path);
    const command = ["situ", "resume", REPORT.store, "--run", String(run.number), "--answer", `${path}=VALUE`];
    return html("div", {class: "notice caution", id: "pause"},
        html("strong", {}, `Run ${run.number} is paused, waiting for an answer, at ${formatTime(run.reached)}.`), remark,
        html("p", {class: "question"}, question || `What is ${path}?`),
        note(`To answer, run this with ${resource ? expectation(resource) : "the value"} in place of VALUE. Then make the report again.`),
        html("pre", {class: "command"}, command.map(shellWord).join(" ")));
}
