/* What the report calls its runs. */
/* global REPORT, RUNS, STUDY, formatTime */
/* exported choicesOf, situationName, runName, runTitle, replicateText */

/** The alternative that it takes at each object.
 * @type {(situation: Situation) => Map<string, string>} */
const choicesOf = situation => new Map(situation.name.split(" ").filter(Boolean).map(
    pair => [pair.slice(0, pair.indexOf("=")) || "model", pair.slice(pair.indexOf("=") + 1)]));

/** @type {(situation: Situation) => string} */
const situationName = situation =>
    [...choicesOf(situation)].map(([object, name]) => `${object}: ${name}`).join(", ") || "the model as written";

/** Short enough for a legend.
 * @type {(run: Run) => string} */
function runName(run) {
    return run.situation && REPORT.study.ranked ? `No. ${run.situation.rank}` : `Run ${run.number}`;
}

/** The name, and what sets the run apart from the others.
 * @type {(run: Run) => string} */
function runTitle(run) {
    if (run.situation)
        return `${runName(run)} · ${situationName(run.situation)}`;
    const optionsOf = other => [...other.choices, ...other.settings, `seed ${other.seed}`, `replicate ${other.replicate}`];
    const own = optionsOf(run).filter(option => !RUNS.every(other => optionsOf(other).includes(option)));
    if (run.parent)
        own.push(`from run ${run.parent} on ${formatTime(run.branched)}`);
    return own.length ? `${runName(run)} · ${own.join(", ")}` : runName(run);
}

/** Empty unless the run is one of several replicates, which a reader could take for all of them.
 * @type {(run: Run) => string} */
function replicateText({replicate}) {
    return STUDY && STUDY.replicates > 1 ? `only ${replicate ? "one" : "the first"} replicate of ${STUDY.replicates}` : "";
}
