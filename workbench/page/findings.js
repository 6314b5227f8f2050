/* What one analysis has found. It takes its data, and gives elements. */
/* global counted, distributionCard, estimateText, formatNumber, frontView, groupBy, html, isSpread, limitGauge, note,
   rankedBars, showMore, table */
/* exported analysisTitle, findingsView */

/**
 * @typedef {object} Analysis
 * @property {number} number
 * @property {string} command
 * @property {string} method
 * @property {string} seed
 * @property {boolean} isFinished
 * @property {boolean} hasFailed
 * @property {number} run 0 for none; then it lacks the optional keys
 * @property {[string, string, number|string|null, string][]} findings name, quantity, value and unit
 * @property {number} leftOut findings
 * @property {string[]} remarks
 * @property {any} details
 * @property {string} [file]
 * @property {string[]} [settings]
 * @property {string[]} [choices]
 * @property {string[]} [changed] the files that differ from those of the page's first run
 * @property {{items: any[], count: number}} [observations] of a fit whose run is not on the page
 *
 * @typedef {Map<string, Map<string, Estimate>>} Figures by name and quantity
 */

/** @type {(analysis: Analysis) => string} */
const analysisTitle = ({command, method}) =>
    ({fit: "Fit", sample: "Risk", sensitivity: "Sensitivity", optimize: method === "front" ? "Front" : "Best design"})[command] || command;

/** The columns of a front are named by the model, so none of them is the end of an interval.
 * @type {(analysis: Analysis) => Figures} */
function figuresOf({findings, method}) {
    const figures = new Map([["", new Map()]]);
    for (const [name, quantity, value, unit] of findings) {
        if (!figures.has(name))
            figures.set(name, new Map());
        const [, owner, end] = method !== "front" && quantity.match(/^(.*)_(low|high)$/) || [];
        if (end)
            figures.get(name).get(owner)[end] = value;
        else
            figures.get(name).set(quantity, {value, unit});
    }
    return figures;
}

/** @type {(figures: Figures, quantity: string) => [string, Map<string, Estimate>][]} */
const having = (figures, quantity) => [...figures].filter(([name, own]) => name && own.has(quantity));

/** @type {(figures: Figures) => Content} */
function parameterTable(figures) {
    const rows = [...having(figures, "best"), ...having(figures, "choice")], hasSd = having(figures, "sd").length > 0;
    const doubts = own => [own.get("at_bound")?.value === "true" && "on a bound of its range", own.get("determined")?.value === "false" && "not determined"].filter(Boolean);
    const hasDoubts = rows.some(([, own]) => doubts(own).length);
    const row = ([name, own]) => html("tr", {"data-parameter": name}, html("th", {scope: "row"}, name),
        html("td", {class: "number best"}, estimateText(own.get("best") || own.get("choice"), 5)),
        hasSd && html("td", {class: "number"}, estimateText(own.get("sd"), 2)), hasDoubts && html("td", {class: "alarm"}, doubts(own).join("; ")));
    return rows.length > 0 && showMore(rows, 40, "parameter", shown =>
        html("div", {class: "panel"}, table(["Parameter", "#Best", ...hasSd ? ["#Standard deviation"] : [], ...hasDoubts ? ["Caution"] : []], shown.map(row))));
}

/** @type {(figures: Figures, limits: Object<string, number>) => Content} */
function criteriaTable(figures, limits) {
    const rows = having(figures, "value"), keys = having(figures, "fresh").length ? ["value", "fresh"] : ["value"];
    const row = ([name, own]) => {
        const estimates = keys.map(key => own.get(key)), hasLimit = Object.keys(limits).includes(name);
        const gauges = hasLimit ? limitGauge(estimates, limits[name]) : [];
        return html("tr", {"data-criterion": name}, html("th", {scope: "row"}, name),
            html("td", {class: "number"}, estimateText(hasLimit ? {value: limits[name], unit: estimates[0].unit} : undefined)),
            estimates.map((estimate, i) => html("td", {class: "number"}, estimateText(estimate), gauges[i])));
    };
    return html("div", {class: "panel"},
        table(["Criterion", "#Limit", ...keys.length > 1 ? ["#In the search", "#On fresh replicates"] : ["#Value"]], rows.map(row)));
}

/** For findings that are named OUTPUT:FACTOR.
 * @type {(figures: Figures, quantities: Object<string, string>, reach: number[], skipsIdle?: boolean) => HTMLElement[]} */
function factorBars(figures, quantities, reach, skipsIdle = false) {
    const keys = Object.keys(quantities), outputs = groupBy(having(figures, keys[0]), ([name]) => name.slice(0, name.indexOf(":")));
    const isIdle = rows => rows.every(([, own]) => own.get(keys[0]).value === 0);
    return [...outputs].filter(([, rows]) => !skipsIdle || !isIdle(rows)).sort(([, a], [, b]) => Number(isIdle(a)) - Number(isIdle(b)))
        .map(([title, rows]) => rankedBars({title, unit: rows[0][1].get(keys[0]).unit, series: Object.values(quantities), reach,
            factors: rows.map(([name, own]) => ({name: name.slice(title.length + 1), estimates: keys.map(key => own.get(key))}))}));
}

/** @type {(cards: HTMLElement[]) => HTMLElement} */
const cardGrid = cards => html("div", {class: "halves"}, cards);

/** @type {(figures: Figures, details: any) => Content} */
function sampleViews(figures, details) {
    const distributions = (details.distributions || []).filter(({name}) => figures.has(name));
    const card = distribution => {
        const own = figures.get(distribution.name);
        return distributionCard({...distribution, beyond: own.get("beyond_limit"), acceptable: own.get("acceptable")?.value},
            quantity => own.get(quantity));
    };
    const bars = factorBars(figures, {rank_correlation: "rank correlation"}, [-1, 1], true);
    return distributions.length > 0 && [
        cardGrid([...distributions.filter(isSpread).map(card), ...bars, ...distributions.filter(other => !isSpread(other)).map(card)]),
        note("Each figure has its 95\u00a0% interval below it.",
        bars.length > 0 && " A rank correlation says how closely a criterion follows a drawn constant, from −1 to 1.")];
}

/** @type {(figures: Figures, analysis: Analysis) => Content} */
function mainViews(figures, {command, method, details}) {
    if (method === "front") {
        const designs = new Map([...figures].filter(([name]) => name));
        return designs.size > 0 && [html("p", {}, `${counted(designs.size, "design keeps", "designs keep")} within the limits, and no other is better by every criterion.`),
            frontView({aims: details.aims, designs})];
    }
    if (command === "sample")
        return sampleViews(figures, details);
    if (figures.size === 1) // no run finished
        return null;
    if (command === "sensitivity" && method === "morris")
        return [cardGrid(factorBars(figures, {mu_star: "mu_star", sigma: "sigma"}, [])), note("mu_star is the mean size of a factor's effect over " +
            "its whole range. sigma is how much that effect varies: it is 0 for a straight line.")];
    if (command === "sensitivity")
        return [cardGrid(factorBars(figures, {total: "total", first: "first"}, [1])), note("Sobol's indices, with their 95\u00a0% intervals. " +
            "The first is the share of the variance that would go if this factor alone were known. The total is the share that would stay if all the others were.")];
    return html("div", {class: "halves"}, parameterTable(figures), command === "optimize" && criteriaTable(figures, details.limits || {}));
}

/** @type {(analysis: Analysis) => Content} */
function findingsView(analysis) {
    if (!analysis.isFinished)
        return html("div", {class: "notice caution"}, html("strong", {}, "It has no result."),
            ` It is under way, was interrupted, or had no run that finished. The same situ ${analysis.command} goes on, or says why not.`);
    const figures = figuresOf(analysis), whole = key => figures.get("").get(key)?.value;
    const lead = {true: "The design is acceptable.", false: "The design is not acceptable.", unsure: "The design is not sure to be acceptable."}[whole("acceptable")];
    const isDoubtful = whole("acceptable") === "unsure" || whole("converged") === "false" || whole("failed") > 0 ||
        having(figures, "best").some(([, own]) => own.get("at_bound")?.value === "true" || own.get("determined")?.value === "false");
    const kind = analysis.hasFailed || whole("acceptable") === "false" ? "bad" : isDoubtful ? "caution" : "good";
    const totals = [`${counted(whole("runs"), "run")}${whole("failed") ? `, of which ${formatNumber(whole("failed"))} failed or paused` : ""}`,
        ...["loss", "score"].filter(key => Number.isFinite(whole(key))).map(key => `${key} ${formatNumber(whole(key))}`), `seed ${analysis.seed}`];
    return [
        (lead || analysis.remarks.length > 0) && html("div", {class: `notice remarks ${kind}`}, lead && html("strong", {}, lead),
            analysis.remarks.map(remark => html("p", {}, remark))),
        mainViews(figures, analysis),
        analysis.leftOut > 0 && note(`The page has no room for ${counted(analysis.leftOut, "more figure")}, which may include the largest. The store's view findings has all.`),
        html("p", {class: "note totals"}, totals.join(" · ")),
    ];
}
