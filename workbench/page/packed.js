/* The data that `situ report` put in the page. Times are milliseconds since 1970, on the model's own clock.
 * Whatever runs may have in common is an index into one pool. */
/* global lastIndexAtOrBefore */
/* exported REPORT, RUNS, STUDY, pooled, decodeDoubles, seriesOf, rowAt, changes, isJudged */

/**
 * @typedef {object} Series A value of NaN begins a gap. `rows`, `least`, `most` and `mean` are of all rows, kept or not.
 * @property {Float64Array} times
 * @property {Float64Array} values
 * @property {"all"|"changes"|"extremes"} kept
 * @property {number} rows
 * @property {number} least
 * @property {number} most
 * @property {number} mean
 * @property {{means: Float64Array, weights: Float64Array}} [periods] from each stop to the next, if only extremes are kept
 *
 * @typedef {{time: number, value: number}} Row
 * @typedef {{items: number[], count: number}} Listing Some of `count` things, from the pool.
 * @typedef {{path: string, about: ?string, type: ?string, shape: string}} Place
 * @typedef {{path: string, about: ?string, trigger: string, clock: ?string, executor: string, origin: ?string,
 *     inputs: number[], outputs: number[]}} Process
 * @typedef {{path: string, unit: string, periods: number, levels: number}} Fan Two times and five percentiles a period.
 * @typedef {{path: string, unit: string, first: number, last: number, residual: number,
 *     terms: {text: string, total: number}[]}} Budget
 * @typedef {{name: string, about: ?string, formula: string, unit: string, percentile: ?number, better: number,
 *     nominal: ?number, tolerance: ?number, limit: ?number, per: ?string, across: ?number}} Terms
 * @typedef {{terms: number, value: ?number, deviation: ?number, beyondLimit: boolean, unsure: boolean,
 *     interval: ?Array<?number>}} Criterion An end of the interval is null if the replicates are too few to bound it.
 * @typedef {{name: string, run: number, rank: number, score: ?number, acceptable: boolean, unsure: boolean, matchedBy: number,
 *     firstShare: ?number, unfinished: number, cause: ?string, criteria: Criterion[]}} Situation
 * @typedef {{replicates: number, ranked: boolean, count: number, acceptable: number, situations: Situation[],
 *     clearShare: number, enoughReplicates: number, rankedBy: ?string, isTie: boolean, fansLeftOut?: number}} Study
 *
 * @typedef {object} Run
 * @property {number} number
 * @property {?string} name
 * @property {?string} about
 * @property {string} state
 * @property {?string} message
 * @property {number} start
 * @property {number} end
 * @property {number} reached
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
 * @property {Fan[]} [fans]
 * @property {?Budget[]} [budgets] null if the run could not be repeated
 * @property {{items: Budget[], count: number}} [site] the balances of water and of each substance
 * @property {?string} [noBudgets] why not, where that is known
 * @property {Map<string, {resource: Resource, series: ?number}>} byPath added here
 * @property {Situation} [situation] added here
 * @property {{colour: string, dashes: number[]}} [style] of its lines, while it is in the charts
 */

/** @type {{pool: any[], report: {store: string, version: string, patterns: string[], storedRuns: number, runs: Run[],
 *     stops: number[], period: string, study?: Study, analyses: Analysis[]}}} */
const DATA = JSON.parse(document.getElementById("data").textContent);
const REPORT = DATA.report;
const STUDY = REPORT.study;
const RUNS = REPORT.runs;

/** @type {(index: number) => any} */
const pooled = index => DATA.pool[index];

for (const run of RUNS) {
    run.byPath = new Map(run.resources.map(pooled).map(
        (resource, i) => [resource.path, {resource, series: run.series[i]}]));
    run.situation = STUDY && STUDY.situations.find(situation => situation.run === run.number);
}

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

/** @type {Map<number, Series>} */
const decodedSeries = new Map();

/** @type {(run: Run, path: string) => ?Series} */
function seriesOf(run, path) {
    const entry = run.byPath.get(path);
    if (!entry || entry.series === null)
        return null;
    if (!decodedSeries.has(entry.series)) {
        const packed = pooled(entry.series);
        const periods = packed.periods &&
            {means: decodeDoubles(packed.periods.means), weights: decodeDoubles(pooled(packed.periods.weights))};
        decodedSeries.set(entry.series,
            {...packed, periods, times: decodeTimes(pooled(packed.times)), values: decodeDoubles(packed.values)});
    }
    return decodedSeries.get(entry.series);
}

/** Whether it has rows of more than one value.
 * @type {(run: Run, path: string) => boolean} */
function changes(run, path) {
    const entry = run.byPath.get(path);
    return Boolean(entry) && entry.series !== null && pooled(entry.series).least < pooled(entry.series).most;
}

const JUDGED = new Set((STUDY ? STUDY.situations[0].criteria : []).flatMap(
    ({terms}) => pooled(terms).formula.match(/[\p{L}\p{N}_.]+(\[[^\]]*\])?/gu) || []).map(name => name.replace(/\s/g, "")));

/** Whether a criterion names it, or its whole array.
 * @type {(path: string) => boolean} */
const isJudged = path => JUDGED.has(path) || JUDGED.has(path.split("[")[0]);

/** The latest row that the page has, unless it has lapsed.
 * @type {(run: Run, path: string, time: number) => ?Row} */
function rowAt(run, path, time) {
    const series = seriesOf(run, path);
    if (!series || time > run.reached || (time === run.reached && run.state !== "finished"))
        return null;
    const i = lastIndexAtOrBefore(series.times, time);
    return i < 0 || Number.isNaN(series.values[i]) ? null : {time: series.times[i], value: series.values[i]};
}
