/* The charts that are open, and what they share: the runs overlaid, the span of time and the cursor. */
/* global Chart, ChartGroup, LIMIT_STYLE, REPORT, RUNS, STUDY, byId, changes, chartPlot, counted, fill, groupBy, html, isJudged, lastName,
   keepState, leadingResources, lineKey, note, pooled, replicateText, showTree, wordsOf */
/* exported ChartsView, namedCharts */

/** How much chance matters: the mean range from p5 to p95, against the largest figure.
 * @type {(fan: Fan) => number} */
function fanWidth({periods}) {
    const ranges = periods.map(({levels}) => [levels[0], levels[4]]), largest = Math.max(...ranges.flat().map(Math.abs));
    return largest ? ranges.reduce((sum, [low, high]) => sum + high - low, 0) / ranges.length / largest : 0;
}

/** Those that a criterion names, then the widest, and only one of each name.
 * @type {(run: Run) => PackedFan[]} */
function leadingFans(run) {
    const weighed = (run.fans || []).map(fan => ({fan, weight: 2 * Number(isJudged(fan.path)) + fanWidth(run.fanOf(fan.path))}));
    const fans = weighed.sort((a, b) => b.weight - a.weight).map(({fan}) => fan);
    return [...groupBy(fans, fan => lastName(fan.path)).values()].map(([first]) => first);
}

/** Those of the model's `charts` that have something on the page.
 * @type {(run: Run) => ChartSpec[]} */
const namedCharts = run => pooled(run.charts).filter(({lines}) => lines.some(({path, isLimit}) => !isLimit && RUNS.some(other => other.seriesOf(path))));

/** @type {(run: Run) => string[]} */
function firstCharts(run) {
    if (namedCharts(run).length)
        return namedCharts(run).map(({name}) => `chart ${name}`);
    const fans = leadingFans(run).slice(0, 2).map(fan => `fan ${fan.path}`);
    const numbers = leadingResources(run).filter(({path}) => !fans.includes(`fan ${path}`)).slice(0, 3 - fans.length);
    const words = run.resources.map(pooled).filter(resource => wordsOf(resource).length && changes(run, resource.path));
    const chosen = [...numbers, ...words.slice(0, 1)];
    const any = run.resources.filter((_, i) => run.series[i] !== null).slice(0, 1).map(pooled);
    return [...fans, ...(chosen.length ? chosen : any).map(resource => resource.path)];
}

/** In a study, the best against the model's default or else the runner-up.
 * @type {() => Run[]} */
function firstOverlays() {
    if (!STUDY || RUNS.some(run => !run.situation))
        return RUNS.slice(0, 4);
    return [RUNS[0], RUNS.slice(1).find(run => run.situation === STUDY.situations[0]) || RUNS[1]].filter(Boolean);
}

class ChartsView extends ChartGroup {
    constructor() {
        const [first] = REPORT.stops, last = REPORT.stops[REPORT.stops.length - 1];
        super([first, last > first ? last : first + 864e5], {close: key => this.close(key), zoomed: () => keepState()});
        this.keys = firstCharts(RUNS[0]);
        this.overlaid = new Set(firstOverlays());
        byId("search").addEventListener("input", () => showTree(this));
        byId("chart-help").append(this.zoomControls({id: "unzoom"}));
    }

    /** @param {Run} run */
    show(run) {
        this.run = run;
        showTree(this);
        this.showOverlays();
        this.redraw();
    }

    /** @returns {Run[]} */
    get runs() {
        return [this.run, ...RUNS.filter(run => run !== this.run && this.overlaid.has(run))];
    }

    /** @returns {void} */
    showOverlays() {
        const key = html("div", {class: "run-key"});
        const showKey = () => fill(key, this.runs.map(run => html("span", {}, lineKey(run.style), run.title)));
        const choice = run => html("label", {}, html("input", {
            type: "checkbox", autocomplete: "off", value: run.number, checked: this.runs.includes(run), disabled: run === this.run,
            change: event => {
                this.overlaid[event.target.checked ? "add" : "delete"](run);
                showKey();
                this.redraw();
            },
        }), " ", run.title);
        showKey();
        fill(byId("overlays"), RUNS.length > 1 && [key,
            html("details", {class: "screen-only"}, html("summary", {}, "Choose what to overlay"), html("div", {}, RUNS.map(choice)))]);
    }

    /** @param {string} key @returns {?Chart} */
    makeChart(key) {
        const [, kind, name] = key.match(/^(?:(fan|chart) )?(.*)/s);
        const spec = kind === "chart" ? namedCharts(this.run).find(chart => chart.name === name) : {lines: [{path: name, isFan: kind === "fan"}]};
        const plot = spec && chartPlot(spec, this.runs);
        if (!plot)
            return null;
        const runs = this.runs.filter(run => plot.traces.some(trace => trace.path && trace.run === run && trace.style !== LIMIT_STYLE));
        const only = runs.length > 0 && replicateText(runs.find(run => run.replicate) || runs[0], STUDY);
        return new Chart(this, {key, title: kind === "fan" ? `${name} across replicates` : name,
            about: kind ? spec.about : runs[0].resourceOf(name).about, remark: only && `Each line is ${only}. `}, plot);
    }

    /** @returns {void} */
    redraw() {
        for (const chart of this.charts.splice(0))
            chart.clear();
        const charts = this.keys.map(key => this.makeChart(key)).filter(Boolean);
        const hasRows = this.run.series.some(series => series !== null);
        fill(byId("chart-list"), charts.map(chart => chart.element),
            !charts.length && note(hasRows ? "Tick a resource to chart it." : "This run has no results to chart."),
            STUDY && STUDY.fansLeftOut > 0 && note(`The page has no room for ${counted(STUDY.fansLeftOut, "more fan")}.`));
        byId("chart-help").hidden = !charts.length;
        charts.forEach(chart => chart.draw());
        this.charts = charts;
        keepState();
    }

    /** A new chart goes on top, where it is seen.
     * @param {string} key @param {boolean} open */
    toggle(key, open) {
        this.keys = [...(open ? [key] : []), ...this.keys.filter(other => other !== key)];
        for (const box of byId("tree").querySelectorAll("input"))
            box.checked = this.keys.includes(box.value);
        this.redraw();
        if (open)
            this.charts[0]?.element.scrollIntoView({block: "nearest"});
    }

    /** @param {string} key */
    close(key) {
        this.toggle(key, false);
        (this.charts.length ? this.charts[0].frame : byId("search")).focus({preventScroll: true});
    }

    /** @param {string} path */
    reveal(path) {
        this.toggle(path, true);
        this.charts[0].frame.focus({preventScroll: true});
    }
}
