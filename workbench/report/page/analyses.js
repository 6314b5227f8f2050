/* Puts the report's analyses, its observations and a study's distributions into their sections. */
/* global ObservationsView, REPORT, RUNS, STUDY, analysisTitle, byId, distributionCard, fill, findingsView, html, leftOut, note, pooled,
   unpackObservations */
/* exported AnalysesView */

/** @type {(run: Run) => Content} */
function studyDistributions({distributions = [], situation}) {
    const cards = distributions.map((found, i) => {
        const {terms, beyondLimit, unsure} = situation.criteria[i], {name, unit, limit, percentile} = terms;
        return distributionCard({...found, name, unit, limit, percentile, acceptable: limit === null ? undefined : unsure ? "unsure" : String(!beyondLimit)},
            key => ({...found[key], unit}));
    });
    const hasCurve = card => Boolean(card.querySelector(".curve"));
    return cards.length > 0 && [html("div", {class: "halves"}, cards.filter(hasCurve), cards.filter(card => !hasCurve(card))),
        note(`Over the ${STUDY.replicates} replicates. Each figure has its 95\u00a0% interval below it.`),
        leftOut({items: cards, count: situation.criteria.length}, "distribution")];
}

class AnalysesView {
    constructor() {
        /** @type {ObservationsView[]} of fits whose runs are not on the page */
        this.ofFits = [];
        /** @type {?ObservationsView} */
        this.ofRun = null;
        fill(byId("analyses"), REPORT.analyses.map(analysis => this.section(analysis)));
        byId("map-link").before(...REPORT.analyses.map(analysis => html("a", {href: `#analysis-${analysis.number}`}, analysisTitle(analysis))));
        byId("map-link").before(byId("observations-link"));
        this.ofFits.forEach(view => view.draw());
    }

    /** @param {Analysis} analysis @returns {HTMLElement} */
    section(analysis) {
        const {number, command, run, file, settings = [], choices = [], changed = []} = analysis;
        const observations = analysis.observations && new ObservationsView(unpackObservations(analysis.observations, pooled));
        const isSearch = ["fit", "optimize"].includes(command), found = new Set(analysis.findings.flatMap(([name, quantity]) => [name, quantity]));
        const fixed = [...choices, ...settings].filter(option => !isSearch || !found.has(option.split("=")[0]));
        if (observations)
            this.ofFits.push(observations);
        return html("section", {id: `analysis-${number}`, class: "analysis"},
            html("h2", {}, analysisTitle(analysis), " ",
                html("small", {}, [`situ ${command} ${file || ""}`, ...fixed, `analysis ${number}`, run && `run ${run}`].filter(Boolean).join(" · "))),
            changed.length > 0 && html("div", {class: "notice caution changed"}, html("strong", {}, "It is of another version of the model."),
                ` Between this analysis and run ${RUNS[0].number}, these changed: ${changed.join(", ")}.`),
            findingsView(analysis), observations && observations.element);
    }

    /** @param {Run} run */
    show(run) {
        this.ofRun?.clear();
        this.ofRun = run.observations.count ? new ObservationsView(unpackObservations(run.observations, pooled)) : null;
        byId("observations").hidden = byId("observations-link").hidden = !this.ofRun;
        fill(byId("observations-body"), this.ofRun?.element);
        this.ofRun?.draw();
        byId("distributions").hidden = !fill(byId("distributions-body"), studyDistributions(run)).hasChildNodes();
    }

    /** @returns {void} */
    resize() {
        [...this.ofFits, this.ofRun].forEach(view => view?.groups.forEach(group => group.resize()));
    }

    /** @returns {void} */
    redraw() {
        [...this.ofFits, this.ofRun].forEach(view => view?.draw());
    }
}
