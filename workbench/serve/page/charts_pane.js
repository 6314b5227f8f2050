/* The pane Charts: draws the chosen charts of `state.run`, over those of the run before. */
/* global Chart, ChartChoice, ChartGroup, askWhy, button, chartPlot, emptyState, fill, html, icon, iconButton, latestOnly, loadResults, note, runModel, runner,
   shell, sliders, state, whenPageStarts */
/* exported chartsPane */

const LEAST_PLOT_HEIGHT = 100, MOST_PLOT_HEIGHT = 320, CHART_MARGIN = 7;

/** An array has a line for each of its elements.
 * @type {(chart: ChosenChart, results: LoadedResults) => ChosenChart} */
const withElements = (chart, {named}) => ({...chart, lines: chart.lines.flatMap(line =>
    named.get(line.path).count > 1 ? named.get(line.path).paths.map(path => ({...line, path, label: path.match(/\[(.*)\]/)?.[1]})) : [line])});

class ChartsPane {
    constructor() {
        this.pane = shell.addPane({area: "below", id: "charts", title: "Charts", order: 10, shown: () => this.refresh(), resized: () => this.resize()});
        this.grid = html("div", {class: "chart-grid"});
        this.empty = html("div", {class: "chart-empty"});
        this.choice = new ChartChoice(() => this.refresh());
        /** By key. @type {Map<string, {chart: Chart, title: string}>} */
        this.drawn = new Map();
        /** @type {?RunAccount} */
        this.drawnRun = null;
        this.runCount = 0;
        /** @type {?Span} */
        this.zoom = state.kept("zoom", null);
        this.refresh = latestOnly(() => this.load());
        this.group = new ChartGroup([0, 1], {
            cursorSet: cursor => state.set({cursor}),
            picked: ({path, time}) => askWhy(path, time),
            zoomed: span => {
                state.keep("zoom", this.zoom = span);
                this.refresh();
            },
        });
        this.tools = html("span", {class: "pane-tools", hidden: true}, this.group.zoomControls({id: "whole-run"}),
            button([icon("plus"), "Chart…"], () => this.choice.addLine(), {class: "tool", id: "add-chart"}));
        shell.toolsOf("charts").append(this.tools);
        this.pane.append(this.empty, this.grid, html("p", {id: "chart-help", hidden: true},
            "The arrows move the time cursor, Enter asks why, + and − zoom, and 0 shows the whole run."));
        state.on("run previousRun", () => this.refresh());
        state.on("stale", () => this.grid.classList.toggle("stale", state.stale));
        state.on("cursor", () => this.group.setCursor(state.cursor));
        sliders.events.on("release", () => this.refresh());
    }

    /** Each chart takes the pane's height, however many lines its readings need.
     * @returns {void} */
    resize() {
        for (const chart of this.group.charts) {
            const room = this.pane.clientHeight - (chart.frame.offsetTop - chart.element.offsetTop) - CHART_MARGIN;
            chart.subject.height = Math.min(Math.max(room, LEAST_PLOT_HEIGHT), MOST_PLOT_HEIGHT);
            if (chart.canvas.offsetHeight !== chart.height || chart.canvas.offsetWidth !== chart.frame.clientWidth)
                chart.resize();
        }
    }

    /** @returns {Promise<void>} */
    async load() {
        if (!shell.isShown("charts"))
            return;
        const {run, previousRun} = state, charts = run ? this.choice.charts : [];
        const wanted = {paths: [...new Set(charts.flatMap(({lines}) => lines.map(({path}) => path)))], span: this.zoom, brief: sliders.isMoving,
            observations: charts.some(({observations}) => observations?.length)};
        try {
            const [now, before] = await Promise.all([run && loadResults(run, wanted),
                run && previousRun && loadResults(previousRun, {...wanted, observations: false}).catch(() => null)]);
            this.draw(run, charts, [now, before && {...before, number: 2, label: "before", isPrevious: true}].filter(Boolean));
        } catch (error) {
            this.draw(null, [], []);
            fill(this.empty, state.run && emptyState("error", error.message));
        }
    }

    /** @param {ChosenChart} chart @returns {Content} */
    toolsOf(chart) {
        const current = () => this.choice.charts.find(({key}) => key === chart.key);
        return !chart.name && [iconButton("plus", "Add a line", () => this.choice.addLine(chart.key), {name: "add"}),
            iconButton("pin", "Keep this chart in the model", () => this.choice.keep(current()), {name: "keep"}),
            iconButton("close", `Close ${chart.title}`, () => this.choice.close(chart.key), {name: "close"})];
    }

    /** What stands for a chart with no line.
     * @param {ChosenChart} chart @param {string[]} unrecorded @param {boolean} isKnown @returns {HTMLElement} */
    placeholder(chart, unrecorded, isKnown) {
        return html("figure", {class: "chart", "data-chart": chart.key}, html("figcaption", {}, html("h3", {}, chart.title), this.toolsOf(chart)),
            unrecorded.length ? this.recordOffer(unrecorded) : note(isKnown ? "It has no values in this run so far." : "This run does not have it."));
    }

    /** @param {string[]} paths @returns {HTMLElement} */
    recordOffer(paths) {
        return html("span", {class: "record-offer"}, `The model's “record” leaves out ${paths.join(", ")}. `, button("Record and run again", () => {
            runner.record = [...new Set([...runner.record, ...paths])];
            return runner.rerun(null, false);
        }));
    }

    /** A chart that is there already is updated in place, which is quick and keeps the focus.
     * @param {?RunAccount} run @param {ChosenChart[]} charts @param {LoadedResults[]} results */
    draw(run, charts, results) {
        const [now] = results, before = this.drawn, {zoom} = this;
        this.drawn = new Map();
        const elements = charts.map(chart => {
            const plot = chartPlot(withElements(chart, now), results), named = chart.lines.map(({path}) => ({path, ...now.named.get(path)}));
            const unrecorded = named.filter(({paths}) => paths.some(path => now.unrecorded.has(path))).map(({path}) => path);
            if (!plot || !plot.traces.some(trace => trace.run === now))
                return this.placeholder(chart, unrecorded, named.some(({count}) => count));
            if (results.length > 1)
                plot.traces.forEach(trace => trace.label = trace.run?.isPrevious ? trace.run.label : trace.label?.replace(` · ${now.label}`, ""));
            const {key, title} = chart, old = before.get(key);
            const remark = [named.filter(({paths, count}) => count > paths.length).map(({path, paths, count}) => `These are ${paths.length} of the ${count} elements of ${path}. `),
                unrecorded.length > 0 && this.recordOffer(unrecorded)];
            const drawn = old?.title === title ? old.chart : new Chart(this.group, {key, title, remark, tools: this.toolsOf(chart)}, plot);
            if (drawn === old?.chart) {
                drawn.subject.remark = remark;
                drawn.update(plot);
            }
            this.drawn.set(key, {chart: drawn, title});
            return drawn.element;
        });
        this.group.charts = [...this.drawn.values()].map(({chart}) => chart);
        [...before.values()].filter(({chart}) => !this.group.charts.includes(chart)).forEach(({chart}) => chart.clear());
        const isRearranged = elements.length !== this.grid.children.length || elements.some((element, i) => element !== this.grid.children[i]);
        if (isRearranged)
            fill(this.grid, elements);
        this.tools.hidden = !run;
        this.drawnRun = run;
        fill(this.empty, !run ? emptyState("chart", "Run the model to see its results.", button("Run", () => runModel(), {class: "primary"})) :
            !charts.length && emptyState("chart", "Select a value or an object to chart it."));
        if (run && String(this.group.whole) !== String([run.start, run.end])) {
            this.group.whole = [run.start, run.end];
            this.group.zoom(zoom && zoom[0] < run.end && zoom[1] > run.start ? zoom : this.group.whole);
        }
        this.group.setCursor(state.cursor);
        const fresh = this.group.charts.filter(({graph}) => !graph);
        fresh.forEach(chart => chart.draw());
        if (isRearranged || !sliders.isMoving || results.length !== this.runCount)
            this.resize();
        this.runCount = results.length;
        if (fresh[0]?.element === elements[0])
            this.pane.scrollTop = 0;
    }
}

/** @type {ChartsPane} */
let chartsPane;

// It starts early, so that of all the views that follow a run it asks the worker first.
whenPageStarts(() => chartsPane = new ChartsPane(), -10);
