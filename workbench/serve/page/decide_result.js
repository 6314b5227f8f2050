/* Shows one result with the report's own parts, and takes what it found into the model. */
/* global Chart, ChartGroup, ObservationsView, button, chartPlot, fill, findingsView, html, lineKey, note, ranking, selectBox, setRootKeys, showNotice,
   project, state, studyDistributions, unpackObservations, verdict */
/* exported ResultView */

const MOST_RESULT_CHARTS = 6;

/** With its unit, so that it stays right if the model's unit changes. A unit such as 1/d cannot follow a number.
 * @type {(value: number, unit: string) => string|number} */
const settingOf = (value, unit) => /^[\p{L}%]/u.test(unit) ? `${value} ${unit}` : value;

/** @type {(choice: string) => [string, string]} */
const sidesOf = choice => [choice.slice(0, choice.indexOf("=")), choice.slice(choice.indexOf("=") + 1)];

/** @type {(values: Analysis["findings"], choices: [string, string][], label: string) => Promise<void>} */
async function takeValues(values, choices, label) {
    /** @type {[string, string, any][]} */
    const entries = values.map(([path, , value, unit]) => ["set", path, settingOf(Number(value), unit)]);
    choices.forEach(([object, name]) => entries.push(["choose", object, name]));
    await setRootKeys(entries, label);
    if (choices.length)
        state.set({choices: []});
    showNotice(`The result is now under ${[values.length && "'set'", choices.length && "'choose'"].filter(Boolean).join(" and ")} in ${project.model}.`, {action: {label: "Undo", run: () => project.undo()}});
}

class ResultView {
    /** @param {PackedReport} report @param {string[]} varied the paths that have a range */
    constructor(report, varied) {
        this.report = report;
        this.varied = varied;
        [this.run] = report.runs;
        this.group = new ChartGroup([this.run.start, Math.max(report.stops[report.stops.length - 1], this.run.start + 1)]);
        this.zoomControls = this.group.zoomControls();
        /** @type {?ObservationsView} */
        this.observations = null;
        const pickDesign = event => {
            const design = event.target.closest("[data-design]"), list = this.actions.querySelector("select");
            if (design && list)
                list.value = design.getAttribute("data-design");
        };
        this.element = html("div", {class: "decide-result", click: pickDesign});
        this.actions = html("span", {class: "decide-actions"});
    }

    /** Call it while the element is in view.
     * @returns {void} */
    draw() {
        const {report: {study, runs, analyses: [analysis], pooled}, run} = this;
        this.clear();
        this.observations = analysis?.command === "fit" ? new ObservationsView(unpackObservations(run.observations, pooled)) : null;
        const charts = study || (analysis?.command === "optimize" && analysis.method !== "front") ? this.makeCharts() : [];
        const choose = other => {
            const hadFocus = this.element.contains(document.activeElement);
            this.run = other;
            this.draw();
            if (hadFocus)
                document.getElementById(`situation-${other.number}`).focus({preventScroll: true});
        };
        fill(this.element, study ? [verdict(study), ranking(study, {runs, current: run, choose})] : analysis && findingsView(analysis), this.observations?.element,
            charts.length > 0 && [html("div", {class: "controls decide-chart-bar"},
                html("div", {class: "run-key"}, this.runs.map(shown => html("span", {}, study && lineKey(shown.style), shown.title))), this.zoomControls),
            charts.map(chart => chart.element), study?.replicates > 1 && note("A plain line is only the first replicate.")],
            study && studyDistributions(study, run));
        charts.forEach(chart => chart.draw());
        this.group.charts = charts;
        this.observations?.draw();
        fill(this.actions, study ? this.situationButton() : analysis && this.takeButton(analysis));
    }

    /** The chosen situation against the best, or the best against the next.
     * @returns {Run[]} */
    get runs() {
        return [this.run, this.report.runs.find(other => other !== this.run)].filter(Boolean);
    }

    /** The model's own, or else of what the criteria read.
     * @returns {Chart[]} */
    makeCharts() {
        const {run, report: {pooled}} = this;
        /** @type {ChartSpec[]} */
        const specs = pooled(run.charts).length ? pooled(run.charts) :
            run.resources.map(pooled).slice(0, MOST_RESULT_CHARTS).map(({path}) => ({title: path, lines: [{path, isFan: true}]}));
        return specs.map(spec => {
            const plot = chartPlot(spec, this.runs), title = spec.name ?? spec.title;
            return plot && new Chart(this.group, {key: title, title, about: spec.about}, plot);
        }).filter(Boolean);
    }

    /** @returns {Content} */
    situationButton() {
        const {choices, label} = this.run;
        return choices.length > 0 && button(`Work on ${label}`, () => {
            state.set({choices});
            showNotice(`The diagram and the runs are now of ${this.run.title}.`);
        }, {id: "decide-choose", title: "Show and run this situation. The model's text stays as it is."});
    }

    /** @param {Analysis} analysis @returns {Content} */
    takeButton({command, method, findings, hasFailed, choices = []}) {
        const attributes = {id: "decide-take", class: "primary"};
        if (hasFailed || !["fit", "optimize"].includes(command))
            return null;
        if (method !== "front") {
            const noun = command === "fit" ? "fit" : "design";
            return button(`Take the ${noun} into the model`, () => takeValues(findings.filter(([, quantity]) => quantity === "best"),
                command === "optimize" ? choices.map(sidesOf) : [], `Take the ${noun}`), attributes);
        }
        const designs = selectBox("design", [...new Set(findings.map(([name]) => name))].filter(Boolean).map(name => [name, `Design ${name}`]), "");
        designs.setAttribute("aria-label", "Design");
        return [designs, button("Take it into the model", () => {
            const cells = findings.filter(([name, , value]) => name === designs.value && value !== null);
            return takeValues(cells.filter(([, column, value]) => typeof value === "number" && this.varied.includes(column)).map(([, column, value, unit]) => [column, "", value, unit]),
                cells.filter(([, , value]) => typeof value === "string").map(([, column, value]) => [column, String(value)]), `Take design ${designs.value}`);
        }, attributes)];
    }

    /** @returns {void} */
    resize() {
        [this.group, ...this.observations?.groups || []].forEach(group => group.resize());
    }

    /** @returns {void} */
    clear() {
        this.group.charts.splice(0).forEach(chart => chart.clear());
        this.observations?.clear();
    }
}
