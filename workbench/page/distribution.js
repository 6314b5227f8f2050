/* How one criterion is distributed over replicates, against its limit. It takes its data, and gives an element. */
/* global axesFrame, estimateText, formatNumber, formatUnit, html, joining, leftOut, limitGauge, note, roundScale, svg, withUnit */
/* exported distributionCard, isSpread, studyDistributions */

/**
 * @typedef {object} Distribution
 * @property {string} name
 * @property {string} unit
 * @property {number[]} quantiles at equal steps of probability, from the least value to the greatest
 * @property {boolean} isCondition its values are 0 and 1, and its limit is on their mean
 * @property {?number} limit
 * @property {boolean} highIsBad
 * @property {Estimate} [beyond] the probability that a replicate is beyond the limit
 * @property {string} [acceptable] "true", "false" or "unsure"
 * @property {?number} percentile by which that is judged, or null for the mean
 */

/** @type {Object<string, string[]>} */
const LIMIT_VERDICTS = {true: ["good", "acceptable"], false: ["bad", "not acceptable"], unsure: ["caution", "unsure"]};

/** @type {(distribution: Distribution) => boolean} */
const isSpread = ({quantiles}) => quantiles[0] < quantiles[quantiles.length - 1];

/** @type {(estimate: Estimate) => Estimate} */
const asPercent = ({value, low, high}) => ({value: 100 * value, low: low && 100 * low, high: high && 100 * high, unit: "%"});

/** @type {(distribution: Distribution) => SVGElement} */
function cumulativeCurve({name, unit, quantiles, limit, highIsBad}) {
    const scale = roundScale([...quantiles, limit]), steps = quantiles.length - 1;
    const {x, y, picture} = axesFrame(`Distribution of ${name}`, {title: unit ? `${name}, ${formatUnit(unit)}` : name, scale},
        {title: "% of replicates at or below", scale: roundScale([0, 100])});
    if (limit !== null) {
        const [from, to] = highIsBad ? [limit, scale.high] : [scale.low, limit], share = scale.share(limit);
        picture.append(svg("rect", {class: "beyond-limit", x: x(from), width: x(to) - x(from), y: y(100), height: y(0) - y(100)}),
            svg("path", {class: "limit", d: `M${x(limit)} ${y(0)}V${y(100) - 4}`}),
            svg("text", {class: "limit", x: x(limit), y: y(100) - 8, "text-anchor": share > 0.85 ? "end" : "middle"},
                `limit ${withUnit(formatNumber(limit), unit)}`));
    }
    const points = quantiles.map((value, i) => `${x(value)} ${y(100 * i / steps)}`);
    picture.append(svg("path", {class: "curve", d: `M${x(scale.low)} ${y(0)}L${points.join("L")}H${x(scale.high)}`}),
        ...quantiles.map((value, i) => svg("circle", {class: "spot", cx: x(value), cy: y(100 * i / steps), r: 4},
            svg("title", {}, `percentile ${formatNumber(100 * i / steps, 3)}: ${withUnit(formatNumber(value), unit)}`))));
    return picture;
}

/** `estimateOf` takes mean, p5, p50 and p95.
 * @type {(distribution: Distribution, estimateOf: (quantity: string) => Estimate) => HTMLElement} */
function distributionCard(distribution, estimateOf) {
    const {name, unit, quantiles, limit, isCondition, beyond, acceptable, percentile} = distribution, mean = estimateOf("mean");
    const [kind, verdict] = LIMIT_VERDICTS[acceptable] || [];
    const figure = (label, estimate, digits) => html("div", {}, html("small", {class: "line"}, label), estimateText(estimate, digits));
    const limitFigure = limit !== null && figure("limit", isCondition ? asPercent({value: limit, unit}) : {value: limit, unit}, 4);
    const body = isCondition && percentile === null ? [
        html("div", {class: "figures"}, figure("probability", asPercent(mean), 3), limitFigure), limit !== null && limitGauge([mean], limit),
    ] : !isSpread(distribution) ? [
        html("div", {class: "figures"}, figure("value", {value: quantiles[0], unit}, 4), limitFigure), note("It is the same in every replicate."),
    ] : [
        html("div", {class: "figures"}, beyond && figure("beyond the limit", asPercent(beyond), 3),
            ["mean", "p5", "p50", "p95"].map(quantity => figure(quantity, estimateOf(quantity), 3))),
        cumulativeCurve(distribution),
    ];
    return html("figure", {class: "card distribution", "data-criterion": name},
        html("figcaption", {}, html("h3", {}, name), verdict &&
            html("span", {class: `badge ${kind}`}, verdict, html("small", {}, ` by its ${joining(percentile)}`))), body);
}

/** @type {(study: Study, run: Run) => Content} */
function studyDistributions(study, {distributions = [], situation}) {
    const cards = distributions.map((found, i) => {
        const {terms, beyondLimit, unsure} = situation.criteria[i], {name, unit, limit, percentile} = terms;
        return distributionCard({...found, name, unit, limit, percentile, acceptable: limit === null ? undefined : unsure ? "unsure" : String(!beyondLimit)},
            key => ({...found[key], unit}));
    });
    const hasCurve = card => Boolean(card.querySelector(".curve"));
    return cards.length > 0 && [html("div", {class: "halves"}, cards.filter(hasCurve), cards.filter(card => !hasCurve(card))),
        note(`Over the ${study.replicates} replicates. Each figure has its 95\u00a0% interval below it.`),
        leftOut({items: cards, count: situation.criteria.length}, "distribution")];
}
