/* The pane Run: the sliders, the criteria and scores beside those of the run before, and what the run was made with. Also the
 * inspector's buttons for the selection's value. */
/* global addSlider, askWhy, branchRun, button, canSlide, fill, formatNumber, formatTime, formatUnit, html, note, overrideValue, runModel, runner,
   shell, showMore, sliders, startSliderRows, state, table, whenPageStarts, withSourceLinks, withUnit */
/* exported runDifferences */

const MOST_LISTED_FIGURES = 20;

/** @type {(value: ?number, unit?: string) => HTMLElement} */
const figureOf = (value, unit = "") => html("data", {value, title: value}, value === null || value === undefined ? "–" : withUnit(formatNumber(value), unit));

/** @type {(criterion: RunCriterion) => HTMLElement} */
function criterionRow({name, about, unit, value, nominal, limit, better}) {
    const before = state.previousRun?.criteria.find(other => other.name === name && other.unit === unit)?.value ?? null;
    const excess = other => value === null || other === null || !better ? 0 : (value - other) * (better === "lower" ? 1 : -1);
    const aims = [nominal !== null && `aim ${formatNumber(nominal)}`, limit !== null && `${excess(limit) > 0 ? "beyond the " : ""}limit ${formatNumber(limit)}`];
    return html("tr", {"data-criterion": name, title: about},
        html("td", {}, name, html("small", {class: excess(limit) > 0 && "alarm"}, [formatUnit(unit), ...aims].filter(Boolean).join(" · "))),
        html("td", {class: "number"}, figureOf(value), excess(before) !== 0 &&
            html("small", {class: excess(before) > 0 ? "alarm" : "better"}, excess(before) > 0 ? "worse" : "better")),
        state.previousRun && html("td", {class: "number before"}, figureOf(before)));
}

/** @type {(score: RunScore) => Content} */
function scoreRows(score) {
    const before = state.previousRun?.scores.find(({name}) => name === score.name);
    const row = (key, label, unit) => html("tr", {"data-score": `${score.name} ${key}`}, html("td", {}, label), html("td", {class: "number"}, figureOf(score[key], unit)),
        state.previousRun && html("td", {class: "number before"}, figureOf(before?.unit === score.unit ? before[key] : null, unit)));
    return [html("tr", {}, html("td", {colspan: 3}, button(score.name, () => state.select(score.of, "resource"), {class: "link"}),
        html("small", {class: score.problem && "alarm"}, score.problem || `${score.of}, ${formatNumber(score.count)} pairs`))),
    row("nse", "NSE"), row("kge", "KGE"), row("rmse", "RMSE", score.unit), row("bias", "Bias")];
}

/** @type {(run: RunAccount) => Content} */
function runFigures({criteria, scores, state: outcome}) {
    const listing = (title, items, render) => items.length > 0 && showMore(items, MOST_LISTED_FIGURES, title.toLowerCase(), some =>
        table([title, "#This run", ...state.previousRun ? ["#Before"] : []], some.map(render)));
    return [listing("Criterion", criteria, criterionRow), criteria.length > 0 && outcome !== "finished" && note("Criteria have values once the run has finished."),
        listing("Score", scores, scoreRows)];
}

/** @type {(run: RunAccount) => string[]} */
const runDifferences = ({choices, settings, overrides, answers, answerFile, branched}) => [...choices, ...settings,
    ...answerFile ? [`answers from ${answerFile}`] : [],
    ...branched === null ? [] : [`branched at ${formatTime(branched)}`], ...overrides.map(text => `override ${text}`), ...answers.map(text => `answer ${text}`)];

/** @type {(run: RunAccount, previous: ?RunAccount) => Content} */
function runOrigins(run, previous) {
    const list = texts => showMore(texts, MOST_LISTED_FIGURES, "line", some => html("ul", {class: "plain-list"}, some.map(text => html("li", {}, text))));
    const hold = html("input", {type: "checkbox", id: "hold-previous", checked: runner.holdsPrevious, change: event => runner.holdsPrevious = event.target.checked});
    return [
        run.warnings.length > 0 && [html("h3", {class: "heading"}, "Warnings"),
            list(run.warnings.map(({time, text}) => [time !== null && `${formatTime(time)}: `, withSourceLinks(text)]))],
        runDifferences(run).length > 0 && [html("h3", {class: "heading"}, "This run",
            run.answerFile && button("Drop the answers", () => runner.useAnswers(null), {class: "tool", id: "drop-answers"})), list(runDifferences(run))],
        previous && [html("h3", {class: "heading"}, "The run before", button("Forget", () => {
            runner.holdsPrevious = false;
            state.set({previousRun: null});
        }, {class: "tool"})), list(runDifferences(previous)), html("label", {}, hold, " Keep comparing with it")]];
}

/** @type {(section: HTMLElement) => void} */
function drawSelectionButtons(section) {
    const {item, run} = state, isValue = run && item?.kind === "resource";
    const slid = sliders.settings().filter(text => item?.path && text.replace(/[=[]/, ".").startsWith(`${item.path}.`));
    fill(section, slid.length > 0 && button(`Runs take the ${slid.length > 1 ? "sliders" : "slider"} ${slid.join(", ")}`, () => shell.show("run"),
        {class: "link slid"}), canSlide(item) && button("Add a slider", () => addSlider(item.path)),
        isValue && button("Why this value?", () => askWhy(item.path, state.cursor)),
        isValue && item.source !== "constant" && button("Override…", () => overrideValue(item.path)));
}

whenPageStarts(() => {
    const draw = () => {
        const {run, previousRun, stale} = state;
        shell.setBadge("run", run?.warnings.length || "");
        fill(figures, run && runFigures(run)).classList.toggle("stale", stale);
        fill(origins, run && runOrigins(run, previousRun));
        fill(actions, stale && !runner.job && runner.filesHaveChanged && [note("The model has changed since this run."),
            button("Run again", () => runModel()), button("Go on from the cursor…", branchRun)]);
    };
    shell.addPane({area: "right", id: "run", title: "Run", order: 10}).classList.add("run-pane");
    startSliderRows(shell.addSection("run", 20));
    const [actions, figures, origins] = [10, 30, 40].map(order => shell.addSection("run", order));
    actions.classList.add("run-actions");
    state.on("run previousRun stale", draw);
    shell.addCommand({id: "add-slider", title: "Add a slider…", icon: "sliders", menu: "run", enabled: () => Boolean(state.outline), run: () => addSlider()});
    const buttons = shell.addSection("inspector", 5);
    buttons.classList.add("at-cursor");
    state.on("item run", () => drawSelectionButtons(buttons));
    sliders.events.on("change", () => drawSelectionButtons(buttons));
});
