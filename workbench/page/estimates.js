/* Figures with their 95 % intervals: as text, as ranked bars, and against a limit. Each takes its data, and gives elements. */
/* global formatNumber, formatUnit, html, note, roundScale, showMore, withUnit */
/* exported estimateText, rankedBars, limitGauge */

/** An end is undefined if there is no interval, and null if the replicates are too few to bound it.
 * @typedef {{value: any, unit: string, low?: ?number, high?: ?number}} Estimate */

const MOST_BARS = 12;

/** @type {(estimate: Estimate) => boolean} */
const hasInterval = ({low, high}) => low !== undefined && (low !== high || low === null);

/** @type {(estimate?: Estimate, digits?: number) => Content} */
function estimateText(estimate, digits = 4) {
    if (!estimate || estimate.value === null)
        return "–";
    const {value, unit, low, high} = estimate;
    if (typeof value === "string")
        return value;
    return [html("data", {value, title: value}, withUnit(formatNumber(value, digits), unit)), hasInterval(estimate) &&
        html("small", {class: "line"}, [low, high].map(end => end === null ? "?" : formatNumber(end, digits)).join(" to "))];
}

/** @type {(scale: NumberScale, kind: string, from: number, to?: number) => HTMLElement} */
function scaleMark(scale, kind, from, to = undefined) {
    const place = value => 100 * Math.min(Math.max(scale.share(value), 0), 1);
    return html("i", {class: kind, style: `left: ${place(from)}%${to === undefined ? "" : `; width: ${place(to) - place(from)}%`}`});
}

/** The factors by the size of their first estimate, each with a bar for each series. `reach` is always on the scale.
 * @type {(ranking: {title: string, unit: string, series: string[], reach: number[], factors: {name: string, estimates: Estimate[]}[]})
 *     => HTMLElement} */
function rankedBars({title, unit, series, reach, factors}) {
    const size = ({estimates}) => Math.abs(estimates[0].value ?? 0), ranked = factors.slice().sort((a, b) => size(b) - size(a));
    const ends = factors.flatMap(({estimates}) => estimates.flatMap(({value, low, high}) => [value, low, high])).filter(Number.isFinite);
    const round = roundScale([0, ...reach, ...ends]);
    const low = ends.reduce((a, b) => Math.min(a, b), Math.min(0, ...reach));
    const scale = {...round, share: value => (value - low) / (round.high - low)};
    const bar = (estimate, i) => html("div", {class: `bar-track series-${i}`}, scaleMark(scale, "zero", 0), estimate.value !== null && [
        scaleMark(scale, "length", Math.min(estimate.value, 0), Math.max(estimate.value, 0)),
        hasInterval(estimate) && scaleMark(scale, "whisker", estimate.low ?? -Infinity, estimate.high ?? Infinity)]);
    const row = ({name, estimates}) => html("tr", {"data-factor": name}, html("th", {scope: "row"}, name),
        html("td", {class: "bar-tracks"}, estimates.map(bar)),
        estimates.map(estimate => html("td", {class: "number"}, estimateText({...estimate, unit: ""}, 3))));
    const heading = html("tr", {}, html("th", {scope: "col"}, "Factor"), html("td"),
        series.map((name, i) => html("th", {scope: "col", class: `number series-${i}`}, html("span", {class: "swatch"}), name)));
    return html("figure", {class: "card ranked", "data-output": title}, html("h3", {}, title, unit && html("small", {}, ` ${formatUnit(unit)}`)),
        ends.every(end => end === 0) ? note(ends.length ? "No factor changes it." : "It has no figures.") :
            showMore(ranked, MOST_BARS, "factor", shown => html("table", {}, html("thead", {}, heading.cloneNode(true)), html("tbody", {}, shown.map(row)))));
}

/** Gauges that share one scale, as those of a study's ranking.
 * @type {(estimates: Estimate[], limit: number) => HTMLElement[]} */
function limitGauge(estimates, limit) {
    const scale = roundScale([limit, ...estimates.flatMap(({value, low, high}) => [value, low, high])]);
    return estimates.map(estimate => html("span", {class: "gauge wide", role: "img", "aria-label": `against the limit of ${formatNumber(limit)}`},
        hasInterval(estimate) && scaleMark(scale, "interval", estimate.low ?? -Infinity, estimate.high ?? Infinity),
        scaleMark(scale, "limit", limit), scaleMark(scale, "value", estimate.value)));
}
