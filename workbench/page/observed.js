/* A model against its measurements: the scores, both on one chart, and the residuals. It takes its data, and gives an element. */
/* global Chart, ChartGroup, briefNumber, counted, decodeDoubles, estimateText, formatNumber, formatStamp, html, lastIndexAtOrBefore, leftOut,
   lineStyle, mergeTimes, note, roundScale, roundWithin, showMore, swatch, table */
/* exported ObservationsView, unpackObservations, MEASURED_COLOUR, dotOptions, middleOf */

/**
 * @typedef {{time: number, end: number, measured: number, modelled: number, residual: number}} Pair What it lacks is NaN.
 *
 * @typedef {object} Observation
 * @property {string} name
 * @property {?string} about
 * @property {string} of
 * @property {string} unit
 * @property {string} by
 * @property {?string} transform
 * @property {number} weight
 * @property {number} rowCount of which `pairs` may be a part
 * @property {number} count
 * @property {number} outside
 * @property {number} unpaired
 * @property {?number} nse
 * @property {?number} kge
 * @property {?number} rmse
 * @property {?number} bias
 * @property {?number} autocorrelation
 * @property {?string} problem
 * @property {Pair[]} [pairs] if it has a chart
 * @property {{rows: Row[], holds: boolean, isThinned: boolean}} [line] of the model, unless the pairs are of intervals
 *
 * @typedef {{items: Observation[], count: number}} Observations
 */

const MEASURED_COLOUR = "#333333", RESIDUAL_HEIGHT = 120;

/** From the form that `situ report` writes.
 * @type {(packed: {items: any[], count: number}, textAt: (index: number) => string) => Observations} */
function unpackObservations({items, count}, textAt) {
    const records = (index, keys) => {
        const numbers = decodeDoubles(textAt(index));
        return Array.from({length: numbers.length / keys.length}, (_, i) => Object.fromEntries(keys.map((key, k) => [key, numbers[keys.length * i + k]])));
    };
    return {count, items: items.map(item => ({...item,
        pairs: "rows" in item ? records(item.rows, ["time", "end", "measured", "modelled", "residual"]) : undefined,
        line: item.line && {...item.line, rows: records(item.line.points, ["time", "value"])}}))};
}

/** @type {(observation: Observation) => string} */
const errorUnit = ({transform, unit}) => transform ? "" : unit;

/** A mean over an interval is drawn at its middle.
 * @type {(pair: Pair) => number} */
const middleOf = ({time, end}) => Number.isNaN(end) ? time : (time + end) / 2;

/** @type {(pairs: Pair[]) => Span} */
function spanOf(pairs) {
    const {time, end} = pairs[pairs.length - 1];
    return [pairs[0].time, Number.isNaN(end) ? time : end];
}

/** The model's means as steps, with a gap wherever the next row does not follow on.
 * @type {(pairs: Pair[]) => Row[]} */
const meanSteps = pairs => pairs.flatMap(({time, end, modelled}, i) => [{time, value: modelled},
    ...pairs[i + 1]?.time === end ? [] : [{time: end, value: NaN}]]);

/** What the two charts of an observation have in common.
 * @type {(observation: Observation, reading: (pair: Pair) => Content) => Omit<Plot, "rows"|"options"|"caption">} */
function pairPlot({name, pairs, unit, rowCount}, reading) {
    const times = pairs.map(middleOf), cell = value => Number.isNaN(value) ? "" : value, hasEnds = !Number.isNaN(pairs[0].end);
    return {
        times, thinned: pairs.length < rowCount, round: span => roundWithin(span, spanOf(pairs)),
        legend: time => reading(time === null ? null : pairs[lastIndexAtOrBefore(times, time)]),
        table: ([from, to]) => [["time", ...hasEnds ? ["end"] : [], "observation", "measured", "modelled", "unit", "residual"],
            ...pairs.filter((_, i) => times[i] >= from && times[i] <= to).map(({time, end, measured, modelled, residual}) =>
                [formatStamp(time), ...hasEnds ? [formatStamp(end)] : [], name, measured, cell(modelled), unit, cell(residual)])],
    };
}

/** @type {(colour: string, label: string, value: number|undefined, unit: string) => HTMLElement} */
const pairReading = (colour, label, value, unit) => html("span", {"data-reading": label}, swatch(colour), label, " ",
    value !== undefined && (Number.isNaN(value) ? "no value" : estimateText({value, unit})));

/** @type {(observation: Observation) => Object<string, any>} */
const dotOptions = ({pairs}) => ({color: MEASURED_COLOUR, strokeWidth: 0, drawPoints: true, pointSize: pairs.length > 1000 ? 1 : 2});

/** @type {(observation: Observation) => Plot} */
function comparisonPlot(observation) {
    const {pairs, line, unit, rowCount} = observation, {colour} = lineStyle(0), holds = !line || (line.holds && !line.isThinned);
    const model = line ? line.rows : meanSteps(pairs), modelTimes = model.map(({time}) => time);
    const measured = new Map(pairs.map(pair => [middleOf(pair), pair.measured]));
    const lastPaired = pairs.filter(pair => !Number.isNaN(pair.modelled)).map(middleOf).pop();
    const modelAt = time => {
        const row = model[lastIndexAtOrBefore(modelTimes, time)];
        return row && (row.time === time || (holds && time === lastPaired)) ? row.value : null;
    };
    return {
        ...pairPlot(observation, pair => [pairReading(MEASURED_COLOUR, "measured", pair?.measured, unit), pairReading(colour, "model", pair?.modelled, unit)]),
        rows: mergeTimes([modelTimes, [...measured.keys()]]).map(time => [time, measured.get(time) ?? null, modelAt(time)]),
        options: {labels: ["time", "measured", "model"],
            series: {measured: dotOptions(observation), model: {color: colour, strokeWidth: model.length > 2000 ? 1 : 1.4, stepPlot: holds}}},
        caption: [!line && "Each dot and each step is a mean over its interval. ",
            line?.isThinned && "The model's line is thinned to its highest and lowest values. ",
            pairs.length < rowCount && `Thinned to ${formatNumber(pairs.length)} of ${counted(rowCount, "row")}, which keep the extreme ` +
                "measurements and residuals. The scores are of all rows."],
    };
}

/** @type {(observation: Observation) => Plot} */
function residualPlot(observation) {
    const underlayCallback = (context, area, graph) => {
        context.fillStyle = lineStyle(0).colour;
        context.fillRect(area.x, Math.round(graph.toDomYCoord(0)), area.w, 1);
    };
    const reach = roundScale([0, observation.pairs.reduce((most, {residual}) => Math.max(most, Math.abs(residual) || 0), 0) || 1], 4).high;
    const ticker = () => [-reach, 0, reach].map(v => ({v, label: briefNumber(v, 7)}));
    return {
        ...pairPlot(observation, pair => pairReading(MEASURED_COLOUR, "residual", pair?.residual, errorUnit(observation))),
        rows: observation.pairs.map(pair => [middleOf(pair), pair.residual]), caption: "",
        options: {labels: ["time", "residual"], height: RESIDUAL_HEIGHT, valueRange: [-reach, reach], underlayCallback, axes: {y: {ticker}},
            ...dotOptions(observation)},
    };
}

/** @type {(observation: Observation) => ChartGroup} */
function observationCharts(observation) {
    const {name, about, of, unit, transform, pairs} = observation, [from, to] = spanOf(pairs);
    const margin = (to - from) / 100 || 864e5; // or the first and last dots would be cut
    const group = new ChartGroup([from - margin, to + margin]);
    const subject = {about: null};
    group.charts = [
        new Chart(group, {...subject, key: `observed ${name}`, title: `${name}: ${of}`, unit, about}, comparisonPlot(observation)),
        new Chart(group, {...subject, key: `residuals ${name}`, unit: errorUnit(observation),
            title: `Residuals of ${name}: model less measured${transform ? `, after ${transform}` : ""}`}, residualPlot(observation)),
    ];
    return group;
}

/** @type {(observations: Observation[]) => HTMLElement} */
function scoresTable(observations) {
    const row = observation => {
        const {name, by, transform, weight, count, outside, unpaired, problem} = observation;
        const use = [weight ? `by ${by}` : "only scored", weight && weight !== 1 && `weight ${formatNumber(weight)}`, transform && `after ${transform}`];
        const missed = [outside && `${formatNumber(outside)} outside`, unpaired && `${formatNumber(unpaired)} unpaired`];
        const score = (key, unit) => html("td", {class: "number", "data-score": key}, estimateText({value: observation[key], unit}));
        return html("tr", {"data-observation": name},
            html("th", {scope: "row"}, name, problem && html("small", {class: "line alarm"}, `It has no loss: ${problem}.`)),
            html("td", {}, use.filter(Boolean).join(", ")),
            html("td", {class: "number"}, formatNumber(count), html("small", {class: "line"}, missed.filter(Boolean).join(", "))),
            score("nse", ""), score("kge", ""), score("rmse", errorUnit(observation)), score("bias", errorUnit(observation)), score("autocorrelation", ""));
    };
    return html("div", {class: "panel scrolls"},
        table(["Observation", "Use", "#Rows", "#NSE", "#KGE", "#RMSE", "#Bias", "#Autocorrelation"], observations.map(row)));
}

class ObservationsView {
    /** @param {Observations} observations */
    constructor(observations) {
        const {items} = observations;
        this.groups = items.filter(({pairs}) => pairs).map(observationCharts);
        this.element = html("div", {class: "observations"}, showMore(items, 24, "observation", scoresTable), leftOut(observations, "observation"),
            note("NSE and KGE are 1 for a perfect match. The bias is the mean of model less measured. Errors are independent if their " +
                "autocorrelation is near 0. ", html("span", {class: "screen-only"}, "Drag across a chart to zoom, and press 0 on it to see all again.")),
            this.groups.map(({charts}) => html("div", {class: "panel chart-pair"}, charts.map(chart => chart.element))),
            items.length > this.groups.length && note(`The page has room for the charts of ${counted(this.groups.length, "observation")}.`));
    }

    /** Call it once the element is in the page, and again when its width changes.
     * @returns {void} */
    draw() {
        this.clear();
        this.groups.forEach(({charts}) => charts.forEach(chart => chart.draw()));
    }

    /** @returns {void} */
    clear() {
        this.groups.forEach(({charts}) => charts.forEach(chart => chart.clear()));
    }
}
