/* The data that workbench/report gathers from a store. Whatever runs may have in common is an index into one pool. */
/* global decodeFirings, formatTime, lineStyle, situationName, unpackObservations */
/* exported unpackReport, unpackSeries, decodeDoubles, replicateText */

/**
 * @typedef {{items: number[], count: number}} Listing Some of `count` things, from the pool.
 * @typedef {{path: string, about: ?string, trigger: string, clock: ?string, executor: string, origin: ?string,
 *     inputs: number[], outputs: number[]}} Process
 * @typedef {{path: string, unit: string, periods: number, levels: number}} PackedFan Two times and five percentiles a period.
 * @typedef {{path: string, unit: string, first: number, last: number, residual: number,
 *     terms: {text: string, total: number}[]}} Budget
 *
 * @typedef {object} PackedRun
 * @property {?string} name
 * @property {?string} about
 * @property {?string} message
 * @property {number} parent 0 for none
 * @property {?number} branched
 * @property {string} seed
 * @property {number} replicate
 * @property {string[]} settings
 * @property {string[]} choices
 * @property {string[]} record
 * @property {string} file
 * @property {string} crs
 * @property {string} version
 * @property {string} build
 * @property {string} created
 * @property {{objects: number, resources: number, processes: number, unchosen: number}} counts
 * @property {number} charts in the pool, an array of ChartSpec
 * @property {number[]} resources
 * @property {(?number)[]} series for each of `resources`
 * @property {number[]} processes
 * @property {{places: number[], count: number, simplified: boolean, local: boolean}} map
 * @property {{items: {path: string, times: number[], outlines: (?number)[]}[], count: number, thinned: boolean}} shapes
 *     Each outline is GeoJSON in the pool, and holds from its time on. A geometry has no series.
 * @property {Listing} warnings
 * @property {Listing} printed
 * @property {Listing} rules
 * @property {{processes: {process: string, until: ?number, timelines: number[]}[], untimed: ?number}} firings
 * @property {Listing} answers
 * @property {string[]} overrides
 * @property {Listing} changes
 * @property {Listing} files
 * @property {{items: any[], count: number}} observations see unpackObservations()
 * @property {any[]} [distributions] of its situation's criteria, over a study's replicates
 * @property {PackedFan[]} [fans]
 * @property {?Budget[]} [budgets] null if the run could not be repeated
 * @property {{items: Budget[], count: number}} [site] the balances of water and of each substance
 * @property {?string} [noBudgets] why not, where that is known
 * @property {Situation} [situation] added here
 *
 * @typedef {PackedRun & Results} Run
 * @typedef {{store: string, version: string, patterns: string[], storedRuns: number, runs: Run[], stops: number[], period: string,
 *     study?: Study, analyses: Analysis[], pooled: (index: number) => any, isJudged: (path: string) => boolean}} PackedReport
 *     `isJudged` tells whether a criterion names a resource, or its whole array.
 */

const FAN_LEVEL_COUNT = 5, DISTINCT_SITUATIONS = 7;

/** @type {(base64: string) => Float64Array} */
function decodeDoubles(base64) {
    const text = atob(base64);
    const view = new DataView(new ArrayBuffer(text.length));
    for (let i = 0; i < text.length; i++)
        view.setUint8(i, text.charCodeAt(i));
    return new Float64Array(text.length / 8).map((_, i) => view.getFloat64(8 * i, true));
}

/** @type {(times: {first: number, unit: number, steps: number[]}) => Float64Array} */
function decodeTimes({first, unit, steps}) {
    let units = 0;
    return new Float64Array(steps.length + 1).map((_, i) => first + (units += i ? steps[i - 1] : 0) * unit / 1000);
}

/** Calls `make` once for each key.
 * @type {<Key, Value>(make: (key?: Key) => Value) => (key?: Key) => Value} */
function remembered(make) {
    const known = new Map();
    return key => known.has(key) ? known.get(key) : known.set(key, make(key)).get(key);
}

/** Its rows are decoded when they are first read.
 * @type {(packed: any, pooled: PackedReport["pooled"]) => Series} */
function unpackSeries({kept, least, most, mean, times, values, periods}, pooled) {
    const rows = remembered(() => ({times: decodeTimes(pooled(times)), values: decodeDoubles(values),
        periods: periods && {means: decodeDoubles(periods.means), weights: decodeDoubles(pooled(periods.weights))}}));
    return {kept, least, most, mean, get times() { return rows().times; }, get values() { return rows().values; }, get periods() { return rows().periods; }};
}

/** @type {(fan: PackedFan, report: PackedReport) => Fan} */
function unpackFan(fan, {pooled, study}) {
    const bounds = decodeDoubles(pooled(fan.periods)), levels = decodeDoubles(pooled(fan.levels));
    return {unit: fan.unit, replicates: study.replicates, periods: Array.from({length: bounds.length / 2}, (_, i) => ({
        from: bounds[2 * i], to: bounds[2 * i + 1], levels: Array.from(levels.subarray(FAN_LEVEL_COUNT * i, FAN_LEVEL_COUNT * (i + 1)))}))};
}

/** What sets the run apart from the others.
 * @type {(run: Run, runs: Run[]) => string} */
function differences(run, runs) {
    const optionsOf = other => [...other.choices, ...other.settings, `seed ${other.seed}`, `replicate ${other.replicate}`];
    const own = optionsOf(run).filter(option => !runs.every(other => optionsOf(other).includes(option)));
    return [...own, ...run.parent ? [`from run ${run.parent} on ${formatTime(run.branched)}`] : []].join(", ");
}

/** A run keeps its colour whatever is overlaid. While there are colours for all situations, they keep theirs whatever their ranks.
 * Otherwise the best and the model's default, which a page opens with, get the first two.
 * @type {(run: Run, report: PackedReport) => Pick<Results, "label"|"title"|"style"|"columns">} */
function runLook(run, {study, runs}) {
    const {number, situation} = run, label = situation && study.ranked ? `No. ${situation.rank}` : `Run ${number}`;
    const isFew = runs.every(other => other.situation) && study.count <= DISTINCT_SITUATIONS;
    const order = [...new Set([runs[0], ...runs.filter(other => study && other.situation === study.situations[0]), ...runs])];
    return {label, title: [label, situation ? situationName(situation) : differences(run, runs)].filter(Boolean).join(" · "),
        style: lineStyle(isFew ? study.situations.indexOf(situation) : order.indexOf(run)),
        columns: study ? {rank: situation?.rank || "", situation: situation?.name ?? "", run: number} : {run: number}};
}

/** Empty unless the run is one of several replicates, which a reader could take for all of them.
 * @type {(run: Run, study?: Study) => string} */
const replicateText = ({replicate}, study) =>
    study?.replicates > 1 ? `only ${replicate ? "one" : "the first"} replicate of ${study.replicates}` : "";

/** @type {(data: {report: any, pool: any[]}) => PackedReport} */
function unpackReport({report, pool}) {
    const {study, runs, stops, period} = report, pooled = index => pool[index];
    const seriesAt = remembered(index => unpackSeries(pool[index], pooled));
    study?.situations.forEach(({criteria}) => criteria.forEach(criterion => criterion.terms = pool[criterion.terms]));
    const judged = new Set((study ? study.situations[0].criteria : []).flatMap(
        ({terms}) => terms.formula.match(/[\p{L}\p{N}_.]+(\[[^\]]*\])?/gu) || []).map(name => name.replace(/\s/g, "")));
    Object.assign(report, {pooled, isJudged: path => judged.has(path) || judged.has(path.split("[")[0])});
    runs.forEach(run => run.situation = study?.situations.find(situation => situation.run === run.number));
    for (const run of runs) {
        const positions = new Map(run.resources.map((index, i) => [pool[index].path, i]));
        const fans = new Map((run.fans || []).map(fan => [fan.path, fan]));
        const observations = remembered(() => unpackObservations(run.observations, pooled).items);
        Object.assign(run, runLook(run, report), {
            stops, period,
            resourceOf: path => pool[run.resources[positions.get(path)]],
            seriesOf: path => (run.series[positions.get(path)] ?? null) === null ? null : seriesAt(run.series[positions.get(path)]),
            fanOf: remembered(path => fans.has(path) ? unpackFan(fans.get(path), report) : null),
            observationOf: name => observations().find(observation => observation.name === name),
            ruleFirings: remembered(() => decodeFirings(run.firings.processes, pooled, run.start)),
        });
    }
    return report;
}
