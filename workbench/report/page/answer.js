/* The top of the page: what was run, how it ended, and what the reader must know before trusting the rest. */
/* global REPORT, RUNS, STUDY, byId, changes, counted, fill, formatNumber, formatPeriod, formatTime, formatValue, groupBy,
   html, isJudged, lastName, leftOut, namedCharts, note, pauseNotice, pooled, ranking, svg, valueElement, verdict */
/* exported showAnswer, leadingResources */

/** How a run that did not finish came to its end.
 * @type {Object<string, string>} */
const ENDINGS = {
    running: "was still running when this page was made, and had reached",
    stopped: "was stopped, as asked, before",
    interrupted: "was interrupted at",
    failed: "failed at",
    died: "was cut off at",
};

/** @type {(run: Run) => boolean} */
const hasResults = run => run.series.some(series => series !== null);

/** @type {(kind: string, heading: string, ...content: Content[]) => HTMLElement} */
const notice = (kind, heading, ...content) => html("div", {class: `notice ${kind}`}, html("strong", {}, heading), content);

/** @type {(run: Run) => Analysis|undefined} */
const analysisOf = run => REPORT.analyses.find(analysis => analysis.run === run.number);

/** What its run is.
 * @type {(analysis: Analysis) => string} */
const roleOf = ({command, method}) => method === "front" ? "one replicate of one design of the search" :
    {fit: "the best fit", optimize: "one replicate of the best design"}[command] || "one replicate of the model, with the settings given";

/** @type {(run: Run) => Content} */
function ending(run) {
    const empty = !hasResults(run) && " It recorded no results.";
    if (run.state === "paused")
        return pauseNotice(run, empty || " What follows covers only the time before that.");
    if (run.state !== "finished")
        return notice(run.state === "failed" || run.state === "died" ? "bad" : "caution",
            `Run ${run.number} ${ENDINGS[run.state]} ${formatTime(run.reached)}.`,
            empty || " What follows covers only the time before that.", run.message && html("pre", {}, run.message));
    const how = run.reached < run.end ? `when its condition to stop was met, on ${formatTime(run.reached)}` :
        `at its end, ${formatTime(run.end)}`;
    const warnings = run.warnings.count ? "" : ", with no warnings";
    if (analysisOf(run) && !empty)
        return note(`Run ${run.number}, which the charts show, is ${roleOf(analysisOf(run))}. It finished ${how}${warnings}.`);
    return (!STUDY || empty) && notice(empty ? "caution" : "good", `Run ${run.number} finished ${how}${warnings}.`, empty);
}

/** @type {(run: Run) => Content} */
function warnings(run) {
    const texts = run.warnings.items.map(pooled).map(({time, process, text}) =>
        [time !== null && formatTime(time), process, text].filter(Boolean).join("  "));
    return texts.length > 0 && notice("caution", `Warnings${RUNS.length > 1 ? ` of ${run.label}` : ""}`,
        html("pre", {tabindex: 0}, texts.join("\n")), leftOut(run.warnings, "warning"));
}

/** @type {(run: Run) => Content} */
function shortage(run) {
    const last = run.counts.unchosen > 0 && pooled(run.resources[run.resources.length - 1]).path;
    return last && notice("caution",
        `This page has ${formatNumber(run.resources.length)} of the model's ${counted(run.counts.resources, "resource")}.`,
        " It has no room for the rest: those that were not recorded, lie deepest in the model or come last by name. " +
        "Choose others with patterns, in which * stands for any text, such as ",
        html("code", {}, `situ report ${REPORT.store} '*${lastName(last)}'`), ".");
}

/** @type {(run: Run) => Content} */
function omissions(run) {
    const thinned = run.series.filter(series => series !== null && pooled(series).kept === "extremes").length;
    const choose = html("code", {}, `situ report ${REPORT.store} 'PATTERN'`);
    const studied = STUDY ? STUDY.count * STUDY.replicates : RUNS.length;
    return [
        REPORT.patterns.length > 0 && note(`Only the resources that match ${REPORT.patterns.join(" or ")} are shown.`),
        thinned > 0 && note(`${counted(thinned, "long series is", "long series are")} thinned to the lowest, highest ` +
            `and last value of each ${formatPeriod(REPORT.period)}, and marked so. Choosing fewer resources, with `, choose,
        ", keeps more of their rows."),
        STUDY && STUDY.count > RUNS.length && note(
            `Maps and charts cover ${RUNS.length} of the ${STUDY.count} situations. Choose others with `,
            html("code", {}, "--run N"), "."),
        REPORT.storedRuns > studied && note(`The store holds ${counted(REPORT.storedRuns, "run")}. Overlay others with `,
            html("code", {}, "--run N --run M"), "."),
    ];
}

/** The numbers that change, the likeliest to matter first, and only one of each name.
 * @type {(run: Run) => Resource[]} */
function leadingResources(run) {
    const read = new Set(run.processes.flatMap(process => pooled(process).inputs).map(index => pooled(index).path));
    const weight = resource =>
        resource.path.split(".").length - (resource.supply === "stock" ? 2 : read.has(resource.path) ? 0 : 1.5) -
        (resource.path.includes(".") ? 1.2 : 0) - (isJudged(resource.path) ? 10 : 0);
    const numbers = run.resources.map(pooled).filter(resource => resource.kind === "number" && changes(run, resource.path));
    const namesakes = groupBy(numbers.sort((a, b) => weight(a) - weight(b)), ({path}) => lastName(path));
    return [...namesakes.values()].map(([first]) => first);
}

/** @type {(run: Run, series: Series, stepped: boolean) => SVGElement} */
function sparkline(run, series, stepped) {
    let pen = "M";
    const strokes = Array.from(series.values, (value, i) => {
        const x = 200 * (series.times[i] - run.start) / (run.reached - run.start || 1);
        const y = 38 - 36 * (value - series.least) / (series.most - series.least);
        const held = stepped && pen === "L" ? `H${x.toFixed(1)}` : "";
        const stroke = Number.isNaN(value) ? "" : `${pen}${x.toFixed(1)} ${y.toFixed(1)}h0`;
        pen = stroke ? "L" : "M";
        return held + stroke;
    });
    return svg("svg", {class: "sparkline", viewBox: "0 0 200 40", preserveAspectRatio: "none", "aria-hidden": "true"},
        svg("path", {d: strokes.join("") + (stepped && pen === "L" ? "H200" : "")}));
}

/** @type {(run: Run, resource: Resource) => HTMLElement} */
function glance(run, resource) {
    const series = run.seriesOf(resource.path);
    const value = series.values.filter(Number.isFinite).slice(-1)[0];
    return html("div", {class: "card"}, html("h3", {}, resource.path),
        html("p", {class: "figure"}, html("small", {class: "line"}, "Last value"), valueElement(resource, {value})),
        sparkline(run, series, ["held", "constant"].includes(resource.supply) && series.kept !== "extremes"),
        note(`${formatNumber(series.least)} to ${formatValue(resource, series.most)}`));
}

/** @type {(run: Run, choose: (run: Run) => void) => void} */
function showAnswer(run, choose) {
    const {objects, resources, processes} = run.counts;
    const facts = [
        `${formatTime(run.start)} to ${formatTime(run.end)}`,
        STUDY && `${counted(STUDY.count, "situation")} × ${counted(STUDY.replicates, "replicate")}`,
        objects && counted(objects, "object"), counted(processes, "process", "processes"), counted(resources, "resource"),
        ...(STUDY ? run.settings : analysisOf(run) ? [] : [...run.choices, ...run.settings]),
        run.parent && `branched from run ${run.parent} on ${formatTime(run.branched)}`,
    ];
    document.title = run.name || run.file;
    fill(byId("answer"), html("h1", {}, document.title), run.about && html("p", {class: "about"}, run.about),
        html("p", {class: "facts"}, facts.filter(Boolean).join("  ·  ")), STUDY && verdict(STUDY), ending(run), warnings(run),
        shortage(run),
        STUDY ? ranking(STUDY, {runs: RUNS, current: run, choose}) : !analysisOf(run) && !namedCharts(run).length &&
            html("div", {class: "cards"}, leadingResources(run).slice(0, 4).map(resource => glance(run, resource))),
        omissions(run));
}
