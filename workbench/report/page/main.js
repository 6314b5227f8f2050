/* Starts the page, and keeps all its parts on one run. */
/* global AnalysesView, ChartsView, GraphView, MapView, REPORT, RUNS, STUDY, byId, fillSelect, namedCharts, replicateText, restoreState, showAnswer,
   showAnswers, showBudgets, showRepeat, showRules */

const analysesView = new AnalysesView();
const chartsView = new ChartsView();
const mapView = new MapView(path => chartsView.reveal(path));
const graphView = new GraphView(path => chartsView.reveal(path));

/** @type {(run: Run) => void} */
function showRun(run) {
    const focused = document.activeElement.id;
    byId("run").value = run.number;
    for (const label of document.querySelectorAll(".of-run"))
        label.textContent = [RUNS.length > 1 && run.title, label.classList.contains("of-replicate") && replicateText(run, STUDY)]
            .filter(Boolean).join(" · ");
    showAnswer(run, showRun);
    for (const view of [analysesView, mapView, chartsView, graphView])
        view.show(run);
    for (const show of [showRules, showAnswers, showBudgets, showRepeat])
        show(run);
    if (byId(focused))
        byId(focused).focus({preventScroll: true});
}

/** Chromium would print a canvas that was drawn in `beforeprint` from its strokes, and loses them.
 * @type {(canvas: HTMLCanvasElement) => void} */
function flatten(canvas) {
    const context = canvas.getContext("2d");
    context.putImageData(context.getImageData(0, 0, canvas.width, canvas.height), 0, 0);
}

/** Charts and the map have sizes in pixels, so they are drawn again at the paper's width.
 * @type {(printing: boolean) => void} */
function setPrinting(printing) {
    document.body.classList.toggle("printing", printing);
    analysesView.redraw();
    chartsView.redraw();
    mapView.fit();
    if (STUDY) {
        const table = byId("ranking");
        table.style.zoom = printing ? Math.min(table.parentElement.clientWidth / table.offsetWidth, 1) : "";
    }
    if (printing)
        document.querySelectorAll("canvas").forEach(flatten);
}

byId("version").textContent = REPORT.version;
byId("run-choice").hidden = RUNS.length < 2;
byId("run-noun").textContent = STUDY ? "Situation" : "Run";
fillSelect(byId("run"), RUNS.map(run => [String(run.number), run.title]));
byId("run").addEventListener("change", event => showRun(RUNS[event.target.selectedIndex]));
window.addEventListener("resize", () => [analysesView, chartsView].forEach(view => view.resize()));
window.addEventListener("beforeprint", () => setPrinting(true));
window.addEventListener("afterprint", () => setPrinting(false));
if (namedCharts(RUNS[0]).length) {
    byId("answer").after(byId("charts"));
    document.querySelector("a[href='#answer']").after(document.querySelector("a[href='#charts']"));
}
restoreState({charts: chartsView, showRun});
