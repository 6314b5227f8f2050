/* Puts the report's analyses, its observations and a study's distributions into their sections. */
/* global ObservationsView, REPORT, RUNS, STUDY, analysisTitle, byId, fill, findingsView, html, pooled, studyDistributions,
   unpackObservations */
/* exported AnalysesView */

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
        byId("distributions").hidden = !fill(byId("distributions-body"), STUDY && studyDistributions(STUDY, run)).hasChildNodes();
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
