/* The charts that are open, and what they share: the runs overlaid, the span of time and the cursor. */
/* global Chart, ChartGroup, REPORT, RUNS, STUDY, byId, changes, counted, fanOf, fanPlot, fanWidth, fill, groupBy, html, isJudged,
   lastName, leadingResources, lineKey, lineStyle, note, pooled, replicateText, runName, runTitle, seriesOf, seriesPlot,
   showTree, wordsOf */
/* exported ChartsView */

/** Those that a criterion names, then the widest, and only one of each name.
 * @type {(run: Run) => Fan[]} */
function leadingFans(run) {
    const weighed = (run.fans || []).map(fan => ({fan, weight: 2 * Number(isJudged(fan.path)) + fanWidth(fan)}));
    const fans = weighed.sort((a, b) => b.weight - a.weight).map(({fan}) => fan);
    return [...groupBy(fans, fan => lastName(fan.path)).values()].map(([first]) => first);
}

/** @type {(run: Run) => string[]} */
function firstCharts(run) {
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
        super([first, last > first ? last : first + 864e5]);
        this.keys = firstCharts(RUNS[0]);
        this.overlaid = new Set(firstOverlays());
        byId("search").addEventListener("input", () => showTree(this));
        byId("unzoom").addEventListener("click", () => this.zoom(this.whole));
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
        const showKey = () => {
            this.runs.forEach((run, i) => run.style = lineStyle(i));
            fill(key, this.runs.map(run => html("span", {}, lineKey(run), runTitle(run))));
        };
        const choice = run => html("label", {}, html("input", {
            type: "checkbox", autocomplete: "off", value: run.number, checked: this.runs.includes(run), disabled: run === this.run,
            change: event => {
                this.overlaid[event.target.checked ? "add" : "delete"](run);
                showKey();
                this.redraw();
            },
        }), " ", runTitle(run));
        showKey();
        fill(byId("overlays"), RUNS.length > 1 && [key,
            html("details", {class: "screen-only"}, html("summary", {}, "Choose what to overlay"), html("div", {}, RUNS.map(choice)))]);
    }

    /** @param {string} key @returns {?Chart} */
    makeChart(key) {
        const isFan = key.startsWith("fan "), path = key.replace("fan ", "");
        const find = run => isFan ? fanOf(run, path) : seriesOf(run, path) && run.byPath.get(path).resource;
        /** @type {{unit: string, about?: string, kind?: string}} */
        const found = this.runs.map(find).find(Boolean);
        if (!found)
            return null;
        const typeOf = thing => String([thing.kind, thing.unit, thing.words]);
        const runs = this.runs.filter(run => find(run) && typeOf(find(run)) === typeOf(found));
        const others = this.runs.filter(run => !runs.includes(run)).map(runName);
        const remark = [
            !isFan && replicateText(runs[0]) && `Each line is ${replicateText(runs.find(run => run.replicate) || runs[0])}. `,
            others.length > 0 && ` ${others.join(", ")}: not recorded, or in another unit.`,
        ];
        const title = isFan ? `${path} across replicates` : path;
        return new Chart(this, {key, title, unit: found.unit, about: found.about, isDate: found.kind === "date", remark},
            isFan ? fanPlot(path, runs) : seriesPlot(runs[0].byPath.get(path).resource, runs));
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
    }

    /** A new chart goes on top, where it is seen.
     * @param {string} key @param {boolean} open */
    toggle(key, open) {
        this.keys = [...(open ? [key] : []), ...this.keys.filter(other => other !== key)];
        for (const box of byId("tree").querySelectorAll("input"))
            box.checked = this.keys.includes(box.value);
        this.redraw();
    }

    /** @param {string} key */
    close(key) {
        this.toggle(key, false);
        (this.charts.length ? this.charts[0].frame : byId("search")).focus({preventScroll: true});
    }

    /** @param {string} path */
    reveal(path) {
        this.toggle(path, true);
        byId("charts").scrollIntoView();
        this.charts[0].frame.focus({preventScroll: true});
    }
}
