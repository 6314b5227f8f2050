/* A study's verdict and ranking. */
/* global button, columnFormat, counted, formatNumber, formatUnit, html, joining, leftOut, note, showMore, withUnit */
/* exported verdict, ranking, situationName */

/**
 * @typedef {{name: string, about: ?string, formula: string, unit: string, percentile: ?number, better: number,
 *     nominal: ?number, tolerance: ?number, limit: ?number, per: ?string, across: ?number}} Terms
 * @typedef {{terms: Terms, value: ?number, deviation: ?number, beyondLimit: boolean, unsure: boolean,
 *     interval: ?Array<?number>}} Criterion An end of the interval is null if the replicates are too few to bound it.
 * @typedef {{name: string, run: number, rank: number, score: ?number, acceptable: boolean, unsure: boolean, matchedBy: number,
 *     firstShare: ?number, unfinished: number, cause: ?string, criteria: Criterion[]}} Situation
 * @typedef {{replicates: number, ranked: boolean, count: number, acceptable: number, situations: Situation[],
 *     clearShare: number, enoughReplicates: number, rankedBy: ?string, isTie: boolean, fansLeftOut?: number}} Study
 * @typedef {{runs: Run[], current: Run, choose: (run: Run) => void}} RunChoice Only a situation that has one of `runs` can be chosen.
 */

const MOST_CHOICE_COLUMNS = 6;
const GAUGE_REACH = 2; // past the nominal value and the limit, in their distance from each other

/** The alternative that it takes at each object.
 * @type {(situation: Situation) => Map<string, string>} */
const choicesOf = situation => new Map(situation.name.split(" ").filter(Boolean).map(
    pair => [pair.slice(0, pair.indexOf("=")) || "model", pair.slice(pair.indexOf("=") + 1)]));

/** @type {(situation: Situation) => string} */
const situationName = situation =>
    [...choicesOf(situation)].map(([object, name]) => `${object}: ${name}`).join(", ") || "the model as written";

/** @type {(study: Study) => Situation[]} */
const byRank = study => study.situations.slice().sort((a, b) => a.rank - b.rank);

/** @type {(study: Study) => boolean} */
const hasScore = study => byRank(study)[0].criteria.some(({terms}) => terms.nominal !== null);

/** @type {(share: number) => string} */
function percent(share) {
    const rounded = Math.round(100 * share);
    return `${rounded === 0 && share > 0 ? "<1" : rounded === 100 && share < 1 ? ">99" : rounded}\u00a0%`;
}

/** The criteria whose limits it passes; or, if it is unsure, those that it may pass.
 * @type {(situation: Situation) => string} */
const limitsPassed = situation =>
    situation.criteria.filter(criterion => situation.unsure ? criterion.unsure : criterion.beyondLimit).map(({terms}) => terms.name).join(" and ");

/** @type {(situation: Situation) => Content} */
function choiceTiles(situation) {
    const tiles = [...choicesOf(situation)].map(([object, name]) => html("span", {}, html("small", {class: "line"}, object), name));
    return tiles.length ? tiles : "The model as written";
}

/** @type {(study: Study) => HTMLElement} */
function verdict(study) {
    const [best, second] = byRank(study);
    const box = (kind, lead, name, ...sentences) => html("div", {class: `verdict ${kind}`},
        html("div", {}, html("p", {class: "lead"}, lead), name && html("p", {class: "winner"}, name)),
        html("p", {}, sentences.filter(Boolean).join(" ")));
    if (!study.ranked)
        return box("caution", "This study is not ranked yet", null, "Some of its runs are missing. Run situ compare again.");
    const unfinished = study.situations.filter(situation => situation.unfinished).length;
    const gaps = unfinished > 0 && `${counted(unfinished, "situation has", "situations have")} runs that did not finish.`;
    if (best.unfinished)
        return box("bad", "No situation could be scored", null, gaps);
    const isTie = study.isTie;
    const isResampled = second && best.firstShare !== null;
    const isUnclear = isResampled && !isTie && best.firstShare < study.clearShare;
    const isScant = isResampled && study.replicates < study.enoughReplicates;
    const resamplings = isResampled && `${percent(best.firstShare)} of resamplings of the ${study.replicates} replicates`;
    const doubts = [
        isTie && "The first place is a tie, broken by name.",
        isUnclear ? `The first place is not clear: it ranks first in only ${resamplings}.` :
            isResampled && `It stays first in ${resamplings}.`,
        isScant && `Caution: ${study.replicates} replicates are too few to be sure of that. Run at least ${study.enoughReplicates}.`,
        gaps,
    ];
    if (best.unsure)
        return box("caution", second ? "No situation is surely acceptable. The best is" : "It is not sure to be acceptable", choiceTiles(best),
            `The limit on ${limitsPassed(best)} lies inside the 95\u00a0% interval. More replicates may settle it.`, ...doubts);
    if (!best.acceptable)
        return box("bad", !second ? "It is not acceptable" : `No situation is acceptable. The best ${hasScore(study) ? "score is that of" : "is"}`, choiceTiles(best),
            `It is beyond the limit on ${limitsPassed(best)}.`, ...doubts);
    if (!second)
        return box("good", best.criteria.some(({terms}) => terms.limit !== null) ? "Within every limit" : "The only situation",
            choiceTiles(best), hasScore(study) && `It scores ${formatNumber(best.score, 3)}; lower is better.`);
    return box(isTie || isUnclear || isScant ? "caution" : "good", "Ranks first", choiceTiles(best),
        !hasScore(study) && (study.rankedBy ? `The ranking is by ${study.rankedBy}.` : "No criterion has a nominal value, so only the limits count."),
        hasScore(study) && `It scores ${formatNumber(best.score, 3)}` +
            (second.acceptable ? `, against ${formatNumber(second.score, 3)} for the next` : "") +
            "; lower is better.",
        `${study.acceptable} of ${counted(study.count, "situation")} ${study.acceptable === 1 ? "keeps" : "keep"} ` +
            "within every limit.",
        ...doubts);
}

/** Makes the marks of a criterion's gauges. Values far past the limit would squeeze it against the nominal value, so they
 * become arrows at the end.
 * @type {(study: Study, column: number) => (kind: string, value: number, until?: number) => HTMLElement} */
function gaugeMarker(study, column) {
    const all = study.situations.map(({criteria}) => criteria[column]), terms = all.map(criterion => criterion.terms);
    const marks = terms.flatMap(({nominal, limit}) => [nominal, limit]).filter(Number.isFinite);
    const values = [...marks, ...all.flatMap(({value, interval}) => [value, ...interval || []]).filter(Number.isFinite)];
    const spread = Math.max(...marks) - Math.min(...marks), reach = GAUGE_REACH * spread;
    const low = Math.max(Math.min(...values), spread > 0 ? Math.min(...marks) - reach : -Infinity);
    const high = Math.min(Math.max(...values), spread > 0 ? Math.max(...marks) + reach : Infinity);
    const place = value => high > low ? 100 * Math.min(Math.max((value - low) / (high - low), 0), 1) : 50;
    return (kind, value, until) => html("i", {class: `${kind}${value < low ? " below" : value > high ? " above" : ""}`,
        style: `left: ${place(value)}%${until === undefined ? "" : `; width: ${place(until) - place(value)}%`}`});
}

/** @type {(study: Study, column: number) => (criterion: Criterion) => HTMLElement} */
function criterionCells(study, column) {
    const mark = gaugeMarker(study, column), spell = columnFormat(study.situations.map(({criteria}) => criteria[column].value));
    return ({terms, value, deviation, beyondLimit, unsure, interval}) => {
        const {nominal, limit} = terms;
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

/** @type {(study: Study, column: number) => HTMLElement} */
function criterionHeading(study, column) {
    const all = study.situations.map(({criteria}) => criteria[column].terms);
    const {name, unit, about, formula} = all[0];
    const figure = key => all.every(terms => terms[key] === all[0][key]) ? formatNumber(all[0][key]) : "varies";
    return html("th", {scope: "col", title: about || formula}, name, unit && html("small", {}, ` ${formatUnit(unit)}`),
        html("small", {class: "line"},
            ["nominal", "limit"].filter(key => all[0][key] !== null).map(key => `${key} ${figure(key)}`).join(", ")));
}

/** A column for each object at which the situations differ, or one for all if they are many.
 * @type {(study: Study) => {title: string, text: (situation: Situation) => string}[]} */
function choiceColumns(study) {
    const all = study.situations.map(choicesOf);
    const objects = [...new Set(all.flatMap(choices => [...choices.keys()]))]
        .filter(object => all.some(choices => choices.get(object) !== all[0].get(object)));
    if (!objects.length || objects.length > MOST_CHOICE_COLUMNS)
        return [{title: "Situation", text: situationName}];
    return objects.map(object => ({title: object, text: situation => choicesOf(situation).get(object) || "–"}));
}

/** The heading of its part of the ranking; the first part needs none.
 * @type {(study: Study, situation?: Situation) => string} */
function standing(study, situation) {
    if (!situation || !study.ranked || situation.acceptable)
        return "";
    if (situation.unsure)
        return "Unsure: a limit lies inside the 95\u00a0% interval";
    return situation.unfinished ? "Not scored" : "Not acceptable: beyond a limit";
}

/** @type {(study: Study, terms: Terms) => HTMLElement} */
const definition = (study, terms) => html("li", {}, html("strong", {}, terms.name), " ",
    terms.about && `${terms.about.trim().replace(/\.$/, "")}. `, html("code", {}, terms.formula),
    terms.per && ` for each ${terms.per}, ${joining(terms.across)} of the periods`,
    study.replicates > 1 && `, ${joining(terms.percentile)} of the replicates`,
    terms.tolerance !== null && `; tolerance ${withUnit(formatNumber(terms.tolerance), terms.unit)}`,
    terms.better !== 0 && `; ${terms.better < 0 ? "lower" : "higher"} is better`, ".");

/** @type {(study: Study, situations: Situation[], choice: RunChoice) => HTMLElement} */
function rankingTable(study, situations, {runs, current, choose}) {
    const choices = choiceColumns(study), cells = byRank(study)[0].criteria.map((_, column) => criterionCells(study, column));
    const spellScore = columnFormat(study.situations.map(({score}) => score));
    const resampled = study.situations.length > 1 && study.situations.some(({firstShare}) => firstShare !== null);
    const heading = (text, kind) => html("th", {scope: "col", class: kind}, text);
    const headings = [heading("No.", "number"), ...choices.map(({title}) => heading(title)), hasScore(study) && heading("Score", "number"),
        resampled && heading("First in", "number"), ...cells.map((_, column) => criterionHeading(study, column))].filter(Boolean);
    const figures = ({unfinished, cause, score, firstShare, criteria}) => unfinished ?
        html("td", {class: "alarm", colspan: headings.length - choices.length - 1},
            `${counted(unfinished, "run")} did not finish: ${cause || "no cause was given"}`) : [
            hasScore(study) && html("td", {class: "number"}, html("data", {value: score}, spellScore(score))),
            resampled && html("td", {class: "number"}, firstShare === null ? "–" : percent(firstShare)),
            criteria.map((criterion, column) => cells[column](criterion)),
        ];
    const row = (situation, i) => {
        const run = runs.find(shown => shown.situation === situation), rank = situation.rank || "–";
        const title = `${situationName(situation)}: run ${situation.run}` +
            (situation.matchedBy ? `. No. ${situation.matchedBy} is at least as good on every criterion` : "");
        return [
            standing(study, situation) !== standing(study, situations[i - 1]) &&
                html("tr", {class: "group"}, html("th", {colspan: headings.length, scope: "rowgroup"}, standing(study, situation))),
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

/** @type {(study: Study, choice: RunChoice) => Content} */
function ranking(study, choice) {
    const key = kind => html("span", {class: "gauge key-mark"}, html("i", {class: kind}));
    return [
        showMore(byRank(study), 24, "situation", shown => html("div", {class: "panel scrolls"}, rankingTable(study, shown, choice))),
        leftOut({items: byRank(study), count: study.count}, "situation"),
        note(key("value"), "value ", html("span", {class: "beyond"}, key("value")), "beyond the limit ",
            html("span", {class: "beyond"}, key("value above")), "off the scale ", key("nominal"), "nominal ", key("limit"),
            "limit", study.replicates > 1 && [" ", key("interval"), "95\u00a0% interval"],
            html("span", {class: "screen-only hint"}, "Click a situation to see it below.")),
        html("ul", {class: "definitions"}, byRank(study)[0].criteria.map(({terms}) => definition(study, terms)),
            hasScore(study) && html("li", {}, html("strong", {}, "Score"), " The root mean square of the distances from nominal, in " +
                "tolerances. A value on the better side of nominal counts as 0."),
            study.replicates > 1 && study.situations.length > 1 && html("li", {}, html("strong", {}, "First in"),
                " How often it ranks first when the replicates are resampled.")),
    ];
}
