/* A study's verdict and ranking. */
/* global RUNS, STUDY, button, choicesOf, columnFormat, counted, formatNumber, formatUnit, html, joining, leftOut, note, pooled,
   showMore, situationName, withUnit */
/* exported verdict, ranking */

const RANKED = STUDY ? STUDY.situations.slice().sort((a, b) => a.rank - b.rank) : [];
const HAS_SCORE = RANKED.length > 0 && RANKED[0].criteria.some(({terms}) => pooled(terms).nominal !== null);
const MOST_CHOICE_COLUMNS = 6;
const GAUGE_REACH = 2; // past the nominal value and the limit, in their distance from each other

/** @type {(share: number) => string} */
function percent(share) {
    const rounded = Math.round(100 * share);
    return `${rounded === 0 && share > 0 ? "<1" : rounded === 100 && share < 1 ? ">99" : rounded}\u00a0%`;
}

/** The criteria whose limits it passes; or, if it is unsure, those that it may pass.
 * @type {(situation: Situation) => string} */
const limitsPassed = situation =>
    situation.criteria.filter(criterion => situation.unsure ? criterion.unsure : criterion.beyondLimit).map(({terms}) => pooled(terms).name).join(" and ");

/** @type {(situation: Situation) => Content} */
function choiceTiles(situation) {
    const tiles = [...choicesOf(situation)].map(([object, name]) => html("span", {}, html("small", {class: "line"}, object), name));
    return tiles.length ? tiles : "The model as written";
}

/** @type {() => HTMLElement} */
function verdict() {
    const [best, second] = RANKED;
    const box = (kind, lead, name, ...sentences) => html("div", {class: `verdict ${kind}`},
        html("div", {}, html("p", {class: "lead"}, lead), name && html("p", {class: "winner"}, name)),
        html("p", {}, sentences.filter(Boolean).join(" ")));
    if (!STUDY.ranked)
        return box("caution", "This study is not ranked yet", null, "Some of its runs are missing. Run situ compare again.");
    const unfinished = STUDY.situations.filter(situation => situation.unfinished).length;
    const gaps = unfinished > 0 && `${counted(unfinished, "situation has", "situations have")} runs that did not finish.`;
    if (best.unfinished)
        return box("bad", "No situation could be scored", null, gaps);
    const isTie = STUDY.isTie;
    const isResampled = second && best.firstShare !== null;
    const isUnclear = isResampled && !isTie && best.firstShare < STUDY.clearShare;
    const isScant = isResampled && STUDY.replicates < STUDY.enoughReplicates;
    const resamplings = isResampled && `${percent(best.firstShare)} of resamplings of the ${STUDY.replicates} replicates`;
    const doubts = [
        isTie && "The first place is a tie, broken by name.",
        isUnclear ? `The first place is not clear: it ranks first in only ${resamplings}.` :
            isResampled && `It stays first in ${resamplings}.`,
        isScant && `Caution: ${STUDY.replicates} replicates are too few to be sure of that. Run at least ${STUDY.enoughReplicates}.`,
        gaps,
    ];
    if (best.unsure)
        return box("caution", second ? "No situation is surely acceptable. The best is" : "It is not sure to be acceptable", choiceTiles(best),
            `The limit on ${limitsPassed(best)} lies inside the 95\u00a0% interval. More replicates may settle it.`, ...doubts);
    if (!best.acceptable)
        return box("bad", !second ? "It is not acceptable" : `No situation is acceptable. The best ${HAS_SCORE ? "score is that of" : "is"}`, choiceTiles(best),
            `It is beyond the limit on ${limitsPassed(best)}.`, ...doubts);
    if (!second)
        return box("good", best.criteria.some(({terms}) => pooled(terms).limit !== null) ? "Within every limit" : "The only situation",
            choiceTiles(best), HAS_SCORE && `It scores ${formatNumber(best.score, 3)}; lower is better.`);
    return box(isTie || isUnclear || isScant ? "caution" : "good", "Ranks first", choiceTiles(best),
        !HAS_SCORE && (STUDY.rankedBy ? `The ranking is by ${STUDY.rankedBy}.` : "No criterion has a nominal value, so only the limits count."),
        HAS_SCORE && `It scores ${formatNumber(best.score, 3)}` +
            (second.acceptable ? `, against ${formatNumber(second.score, 3)} for the next` : "") +
            "; lower is better.",
        `${STUDY.acceptable} of ${counted(STUDY.count, "situation")} ${STUDY.acceptable === 1 ? "keeps" : "keep"} ` +
            "within every limit.",
        ...doubts);
}

/** Makes the marks of a criterion's gauges. Values far past the limit would squeeze it against the nominal value, so they
 * become arrows at the end.
 * @type {(column: number) => (kind: string, value: number, until?: number) => HTMLElement} */
function gaugeMarker(column) {
    const all = RANKED.map(({criteria}) => criteria[column]), terms = all.map(criterion => pooled(criterion.terms));
    const marks = terms.flatMap(({nominal, limit}) => [nominal, limit]).filter(Number.isFinite);
    const values = [...marks, ...all.flatMap(({value, interval}) => [value, ...interval || []]).filter(Number.isFinite)];
    const spread = Math.max(...marks) - Math.min(...marks), reach = GAUGE_REACH * spread;
    const low = Math.max(Math.min(...values), spread > 0 ? Math.min(...marks) - reach : -Infinity);
    const high = Math.min(Math.max(...values), spread > 0 ? Math.max(...marks) + reach : Infinity);
    const place = value => high > low ? 100 * Math.min(Math.max((value - low) / (high - low), 0), 1) : 50;
    return (kind, value, until) => html("i", {class: `${kind}${value < low ? " below" : value > high ? " above" : ""}`,
        style: `left: ${place(value)}%${until === undefined ? "" : `; width: ${place(until) - place(value)}%`}`});
}

/** @type {(column: number) => (criterion: Criterion) => HTMLElement} */
function criterionCells(column) {
    const mark = gaugeMarker(column), spell = columnFormat(RANKED.map(({criteria}) => criteria[column].value));
    return ({terms, value, deviation, beyondLimit, unsure, interval}) => {
        const {nominal, limit} = pooled(terms);
        if (value === null)
            return html("td", {}, "–");
        const title = nominal === null ? `${value}` : `${value}: nominal ${nominal}, off by ${formatNumber(deviation, 3)} tolerances`;
        return html("td", {class: beyondLimit ? "beyond" : unsure && "unsure", title}, html("div", {class: "measure"},
            html("data", {value}, spell(value)),
            html("span", {class: "gauge", role: "img", "aria-label": beyondLimit ? "beyond the limit" : unsure ? "unsure" : "within limits"},
                interval && mark("interval", interval[0] ?? -Infinity, interval[1] ?? Infinity),
                nominal !== null && mark("nominal", nominal), limit !== null && mark("limit", limit), mark("value", value))),
        interval && html("small", {class: "line"}, interval.map(end => end === null ? "?" : spell(end)).join(" to ")));
    };
}

/** @type {(column: number) => HTMLElement} */
function criterionHeading(column) {
    const all = RANKED.map(({criteria}) => pooled(criteria[column].terms));
    const {name, unit, about, formula} = all[0];
    const figure = key => all.every(terms => terms[key] === all[0][key]) ? formatNumber(all[0][key]) : "varies";
    return html("th", {scope: "col", title: about || formula}, name, unit && html("small", {}, ` ${formatUnit(unit)}`),
        html("small", {class: "line"},
            ["nominal", "limit"].filter(key => all[0][key] !== null).map(key => `${key} ${figure(key)}`).join(", ")));
}

/** A column for each object at which the situations differ, or one for all if they are many.
 * @type {() => {title: string, text: (situation: Situation) => string}[]} */
function choiceColumns() {
    const all = STUDY.situations.map(choicesOf);
    const objects = [...new Set(all.flatMap(choices => [...choices.keys()]))]
        .filter(object => all.some(choices => choices.get(object) !== all[0].get(object)));
    if (!objects.length || objects.length > MOST_CHOICE_COLUMNS)
        return [{title: "Situation", text: situationName}];
    return objects.map(object => ({title: object, text: situation => choicesOf(situation).get(object) || "–"}));
}

/** The heading of its part of the ranking; the first part needs none.
 * @type {(situation?: Situation) => string} */
function standing(situation) {
    if (!situation || !STUDY.ranked || situation.acceptable)
        return "";
    if (situation.unsure)
        return "Unsure: a limit lies inside the 95\u00a0% interval";
    return situation.unfinished ? "Not scored" : "Not acceptable: beyond a limit";
}

/** @type {(terms: Terms) => HTMLElement} */
const definition = terms => html("li", {}, html("strong", {}, terms.name), " ",
    terms.about && `${terms.about.trim().replace(/\.$/, "")}. `, html("code", {}, terms.formula),
    terms.per && ` for each ${terms.per}, ${joining(terms.across)} of the periods`,
    STUDY.replicates > 1 && `, ${joining(terms.percentile)} of the replicates`,
    terms.tolerance !== null && `; tolerance ${withUnit(formatNumber(terms.tolerance), terms.unit)}`,
    terms.better !== 0 && `; ${terms.better < 0 ? "lower" : "higher"} is better`, ".");

/** @type {(situations: Situation[], current: Run, choose: (run: Run) => void) => HTMLElement} */
function rankingTable(situations, current, choose) {
    const choices = choiceColumns(), cells = RANKED[0].criteria.map((_, column) => criterionCells(column));
    const spellScore = columnFormat(RANKED.map(({score}) => score));
    const resampled = RANKED.length > 1 && RANKED.some(({firstShare}) => firstShare !== null);
    const heading = (text, kind) => html("th", {scope: "col", class: kind}, text);
    const headings = [heading("No.", "number"), ...choices.map(({title}) => heading(title)), HAS_SCORE && heading("Score", "number"),
        resampled && heading("First in", "number"), ...cells.map((_, column) => criterionHeading(column))].filter(Boolean);
    const figures = ({unfinished, cause, score, firstShare, criteria}) => unfinished ?
        html("td", {class: "alarm", colspan: headings.length - choices.length - 1},
            `${counted(unfinished, "run")} did not finish: ${cause || "no cause was given"}`) : [
            HAS_SCORE && html("td", {class: "number"}, html("data", {value: score}, spellScore(score))),
            resampled && html("td", {class: "number"}, firstShare === null ? "–" : percent(firstShare)),
            criteria.map((criterion, column) => cells[column](criterion)),
        ];
    const row = (situation, i) => {
        const run = RUNS.find(shown => shown.situation === situation), rank = situation.rank || "–";
        const title = `${situationName(situation)}: run ${situation.run}` +
            (situation.matchedBy ? `. No. ${situation.matchedBy} is at least as good on every criterion` : "");
        return [
            standing(situation) !== standing(situations[i - 1]) &&
                html("tr", {class: "group"}, html("th", {colspan: headings.length, scope: "rowgroup"}, standing(situation))),
            html("tr", {class: run === current ? "current" : run && "choosable", "data-run": situation.run, title,
                click: run && (() => choose(run))},
            html("th", {scope: "row", class: "number"},
                run ? button(rank, null, {class: "link", id: `situation-${run.number}`, "aria-label": `Show ${title}`}) :
                    [html("small", {}, `run ${situation.run} · `), rank]),
            choices.map(({text}) => html("td", {}, text(situation))), figures(situation)),
        ];
    };
    return html("table", {id: "ranking"}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, situations.map(row)));
}

/** @type {(current: Run, choose: (run: Run) => void) => Content} */
function ranking(current, choose) {
    const key = kind => html("span", {class: "gauge key-mark"}, html("i", {class: kind}));
    return [
        showMore(RANKED, 24, "situation", shown => html("div", {class: "panel scrolls"}, rankingTable(shown, current, choose))),
        leftOut({items: RANKED, count: STUDY.count}, "situation"),
        note(key("value"), "value ", html("span", {class: "beyond"}, key("value")), "beyond the limit ",
            html("span", {class: "beyond"}, key("value above")), "off the scale ", key("nominal"), "nominal ", key("limit"),
            "limit", STUDY.replicates > 1 && [" ", key("interval"), "95\u00a0% interval"],
            html("span", {class: "screen-only hint"}, "Click a situation to see it below.")),
        html("ul", {class: "definitions"}, RANKED[0].criteria.map(({terms}) => definition(pooled(terms))),
            HAS_SCORE && html("li", {}, html("strong", {}, "Score"), " The root mean square of the distances from nominal, in " +
                "tolerances. A value on the better side of nominal counts as 0."),
            STUDY.replicates > 1 && RANKED.length > 1 && html("li", {}, html("strong", {}, "First in"),
                " How often it ranks first when the replicates are resampled.")),
    ];
}
