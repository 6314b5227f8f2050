/* What the reader has chosen lasts over a reload. It is kept in the tab's history, which a page on disk may use anywhere. */
/* global RUNS, byId */
/* exported keepState, restoreState */

/** In the order in which they are restored, since one may enable the next. */
const KEPT_CONTROLS = ["search", "map-layer", "map-measure", "map-time", "map-object", "graph-object", "graph-constants"];
const KEEP_AFTER_MILLISECONDS = 200; // browsers limit how often the history may be written

/** @type {{charts: ?ChartsView, timer: number}} It has the charts once the state is restored. */
const keeper = {charts: null, timer: 0};

/** Tells this report from one that has replaced it under the same name.
 * @type {() => string} */
const reportMark = () => RUNS.map(({number, created, reached}) => `${number} ${created} ${reached}`).join();

/** @returns {void} */
function writeState() {
    const {run, keys, overlaid, span} = keeper.charts;
    history.replaceState({mark: reportMark(), run: run.number, keys, overlaid: [...overlaid].map(({number}) => number), span,
        controls: KEPT_CONTROLS.map(byId).map(control => control.type === "checkbox" ? control.checked : control.value)}, "");
}

/** @returns {void} */
function keepState() {
    clearTimeout(keeper.timer);
    if (keeper.charts)
        keeper.timer = setTimeout(writeState, KEEP_AFTER_MILLISECONDS);
}

/** Shows the page as it was left, or else as it opens.
 * @type {(page: {charts: ChartsView, showRun: (run: Run) => void}) => void} */
function restoreState({charts, showRun}) {
    const kept = history.state?.mark === reportMark() ? history.state : null;
    if (kept) {
        Object.assign(charts, {keys: kept.keys, overlaid: new Set(RUNS.filter(({number}) => kept.overlaid.includes(number)))});
        charts.zoom(kept.span);
    }
    showRun(RUNS.find(({number}) => number === kept?.run) || RUNS[0]);
    KEPT_CONTROLS.map(byId).forEach((control, i) => {
        const key = control.type === "checkbox" ? "checked" : "value", value = kept?.controls[i];
        if (kept && control[key] !== value && (!control.options || [...control.options].some(option => option.value === value))) {
            control[key] = value;
            control.dispatchEvent(new Event(control.options || key === "checked" ? "change" : "input"));
        }
    });
    keeper.charts = charts;
    byId("search").addEventListener("input", keepState);
    for (const name of ["hashchange", "beforeunload"]) // a link to a section begins a new entry of the history
        window.addEventListener(name, writeState);
}
