/* What a chart says of the span of time that it is zoomed to: its dates, its mean and its rows. */
/* global lastIndexAtOrBefore, rowAt */
/* exported roundSpan, roundWithin, meanWithin, rowsWithin */

/** @typedef {[number, number]} Span */

/** @type {(stops: number[], time: number) => number} */
function nearestStop(stops, time) {
    const i = Math.max(lastIndexAtOrBefore(stops, time), 0);
    return stops[i + 1] - time < time - stops[i] ? i + 1 : i;
}

/** A zoom can end anywhere, so this rounds it. A series that is thinned to its extremes has means for whole periods only.
 * @type {(span: Span, runs: Results[], toStops: boolean) => Span} */
function roundSpan([from, to], runs, toStops) {
    const stops = runs[0].stops ?? [Math.min(...runs.map(run => run.start)), Math.max(...runs.map(run => run.reached))];
    if (toStops) {
        const low = Math.min(nearestStop(stops, from), stops.length - 2);
        return [stops[low], stops[Math.max(nearestStop(stops, to), low + 1)]];
    }
    return roundWithin([from, to], [stops[0], stops[stops.length - 1]]);
}

/** To whole days, hours, minutes or seconds, unless an end lies on or beyond that of `whole`.
 * @type {(span: Span, whole: Span) => Span} */
function roundWithin([from, to], [first, last]) {
    const unit = [864e5, 36e5, 6e4, 1e3].find(length => to - from > 8 * length) || 1;
    const round = time => Math.min(Math.max(time <= first || time >= last ? time : Math.round(time / unit) * unit, first), last);
    return [round(from), round(to)];
}

/** Weighted by time, but values that last an instant count alike. NaN if the span has no value.
 * @type {(run: Results, path: string, span: Span) => number} */
function meanWithin(run, path, [from, to]) {
    const {times, values, periods, mean} = run.seriesOf(path), {stops} = run;
    if (mean !== undefined && from <= run.start && to >= run.reached)
        return mean;
    const lastsAnInstant = run.resourceOf(path).supply === "instant";
    const weightOf = i => {
        if (periods)
            return stops[i] >= from && stops[i + 1] <= to ? periods.weights[i] : 0;
        if (lastsAnInstant)
            return Number(times[i] >= from && times[i] < to);
        return Math.min(i + 1 < times.length ? times[i + 1] : run.reached, to) - Math.max(times[i], from);
    };
    let sum = 0, weights = 0;
    (periods ? periods.means : values).forEach((value, i) => {
        const weight = weightOf(i);
        if (weight > 0 && !Number.isNaN(value)) {
            sum += value * weight;
            weights += weight;
        }
    });
    return sum / weights;
}

/** The rows in the span, with both its ends. A value that is still in force at its beginning is a row there.
 * @type {(run: Results, path: string, span: Span) => Row[]} */
function rowsWithin(run, path, [from, to]) {
    const {times, values} = run.seriesOf(path), before = rowAt(run, path, from);
    const holds = ["held", "constant"].includes(run.resourceOf(path).supply);
    const rows = Array.from(times, (time, i) => ({time, value: values[i]}))
        .filter(({time, value}) => time >= from && time <= to && !Number.isNaN(value));
    return holds && before && before.time < from ? [{time: from, value: before.value}, ...rows] : rows;
}
