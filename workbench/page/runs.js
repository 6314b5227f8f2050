/* What the charts, the map and the rule lanes ask of a run. Each page makes such objects from its own data.
 * Times are milliseconds since 1970, on the model's own clock. */
/* global lastIndexAtOrBefore */
/* exported plainSeries, rowAt, changes */

/**
 * @typedef {object} Resource
 * @property {string} path
 * @property {?string} about
 * @property {string} unit
 * @property {"number"|"flag"|"date"|"category"|"geometry"} kind
 * @property {"constant"|"stock"|"instant"|"held"} supply
 * @property {string[]} words
 *
 * @typedef {object} Series A value of NaN begins a gap. `least`, `most` and `mean` are of all rows, kept or not.
 * @property {Float64Array} times
 * @property {Float64Array} values
 * @property {"all"|"changes"|"extremes"} kept
 * @property {number} least
 * @property {number} most
 * @property {number} [mean]
 * @property {{means: Float64Array, weights: Float64Array}} [periods] from each stop to the next, if only extremes are kept
 *
 * @typedef {{time: number, value: number}} Row
 * @typedef {{colour: string, dashes: number[]}} LineStyle
 * @typedef {{from: number, to: number, levels: number[]}} FanPeriod Percentiles 5, 25, 50, 75 and 95 of the mean over it.
 * @typedef {{unit: string, replicates: number, periods: FanPeriod[]}} Fan
 *
 * @typedef {object} Results
 * @property {number} number
 * @property {string} label short enough for a legend
 * @property {string} [title] the label, and what sets the run apart
 * @property {LineStyle} [style]
 * @property {boolean} [isPrevious] it is drawn faintly, behind the others
 * @property {string} state such as "finished"
 * @property {number} start
 * @property {number} end
 * @property {number} reached
 * @property {(path: string) => ?Resource} resourceOf
 * @property {(path: string) => ?Series} seriesOf null if it has no rows
 * @property {(path: string) => ?Fan} [fanOf]
 * @property {(name: string) => ?Observation} [observationOf]
 * @property {() => Map<string, ProcessFirings>} [ruleFirings] by process
 * @property {Object<string, string|number>} [columns] the last of a chart's CSV; by default the label
 * @property {number[]} [stops] the times at which a series that keeps only its extremes is exact
 * @property {string} [period] between them
 */

/** @type {(times: ArrayLike<number>, values: ArrayLike<number>) => Series} */
function plainSeries(times, values) {
    const numbers = Float64Array.from(values, value => value ?? NaN);
    return {times: Float64Array.from(times), values: numbers, kept: "all",
        least: numbers.reduce((least, value) => value < least ? value : least, Infinity),
        most: numbers.reduce((most, value) => value > most ? value : most, -Infinity)};
}

/** Whether it has rows of more than one value.
 * @type {(run: Results, path: string) => boolean} */
const changes = (run, path) => run.seriesOf(path)?.least < run.seriesOf(path)?.most;

/** The latest row that the page has, unless it has lapsed.
 * @type {(run: Results, path: string, time: number) => ?Row} */
function rowAt(run, path, time) {
    const series = run.seriesOf(path);
    if (!series || time > run.reached || (time === run.reached && run.state !== "finished"))
        return null;
    const i = lastIndexAtOrBefore(series.times, time);
    return i < 0 || Number.isNaN(series.values[i]) ? null : {time: series.times[i], value: series.values[i]};
}
