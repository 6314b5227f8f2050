/* Answers and budgets. */
/* global REPORT, byId, fill, formatNumber, formatTime, formatUnit, html, leftOut, note, pooled, showMore, table, withUnit */
/* exported showAnswers, showBudgets */

/** @type {(run: Run) => any} */
function overrideTable(run) {
    const row = text => {
        const [, resource, value, from, until] = /^([^=]*)=(.*) at (\S+)(?: until (\S+))?$/.exec(text) ?? ["", text];
        const date = time => html("td", {class: "date"}, time?.replace("T00:00:00", "").replace("T", " "));
        return html("tr", {}, date(from), date(until === "ever" ? "the end" : until ?? "its next value"),
            html("td", {}, resource), html("td", {class: "number"}, value));
    };
    return run.overrides.length > 0 && html("div", {id: "overrides"}, html("h3", {}, "Overrides"),
        showMore(run.overrides, 12, "override", shown =>
            html("div", {class: "panel narrow"}, table(["From", "Until", "Resource", "#Value"], shown.map(row)))));
}

/** @type {(run: Run) => any} */
function changeTable(run) {
    const row = ({time, structure}) => html("tr", {}, html("td", {class: "date"}, formatTime(time)), html("td", {}, structure));
    return run.changes.count > 0 && html("div", {id: "changes"}, html("h3", {}, "Changes of structure"),
        showMore(run.changes.items.map(pooled), 12, "change", shown =>
            html("div", {class: "panel narrow"}, table(["After", "Structure"], shown.map(row)))),
        leftOut(run.changes, "change"));
}

/** @type {(run: Run) => void} */
function showAnswers(run) {
    const row = ({time, resource, value, unit, lasts}) => html("tr", {}, html("td", {class: "date"}, formatTime(time)),
        html("td", {}, resource), html("td", {class: "number"}, withUnit(value, unit), lasts && ` for ${lasts}`));
    fill(byId("answers-body"), !run.answers.count ? note("This run was given no answers.") : [
        showMore(run.answers.items.map(pooled), 12, "answer", shown =>
            html("div", {class: "panel narrow"}, table(["Time", "Resource", "#Answer"], shown.map(row)))),
        leftOut(run.answers, "answer"),
    ], overrideTable(run), changeTable(run));
}

/** @type {(budget: Budget) => HTMLElement} */
function budgetCard({path, unit, first, last, residual, terms}) {
    const largest = terms.reduce((most, {total}) => Math.max(most, Math.abs(total)), 0) || 1;
    const row = (kind, label, value, bar) => html("tr", {class: kind}, html("th", {scope: "row"}, label), html("td", {class: "bar-cell"}, bar),
        html("td", {class: "number"}, html("data", {value, title: value}, bar && value > 0 && "+", formatNumber(value, kind === "residual" ? 2 : 5))));
    const bar = total => html("i", {class: total < 0 ? "loss" : "gain", style: `width: ${50 * Math.abs(total) / largest}%`});
    return html("div", {class: "card budget", "data-stock": path}, html("h3", {}, path, " ", html("small", {}, formatUnit(unit))),
        html("table", {}, html("tbody", {}, row("amount", "At the start", first),
            terms.map(({text, total}) => row("term", html("code", {}, text), total, bar(total))),
            row("amount", "At the end", last), row("residual", "Not accounted for", residual))));
}

/** @type {(run: Run) => Content} */
function budgets(run) {
    const stocks = run.resources.filter(index => pooled(index).supply === "stock").length;
    const command = html("code", {}, `situ budget ${REPORT.store} --run ${run.number}`);
    if (!stocks)
        return note("There are no stocks on this page.");
    if (run.reached === run.start)
        return note("This run has not gone a step yet, so there is nothing to add up.");
    if (run.budgets === null)
        return note("The budgets are left out, because the run could not be repeated",
            run.noBudgets ? [`: ${run.noBudgets}. `, command, " says what to do."] : [". ", command, " says why."]);
    if (!run.budgets)
        return note("This page was made without budgets. ", command, " gives them.");
    return [
        run.site?.count > 0 && html("div", {id: "site-budgets"},
            html("p", {}, "What entered and left the whole site, by part and way. What goes from one part to another by a link is not listed."),
            html("div", {class: "budget-cards"}, run.site.items.map(budgetCard)),
            leftOut(run.site, "balance")),
        html("p", {}, `What each term added to a stock or took from it, from ${formatTime(run.start)} to ${formatTime(run.reached)}.`),
        showMore(run.budgets, 24, "stock", shown => html("div", {class: "budget-cards"}, shown.map(budgetCard))),
        leftOut({items: run.budgets, count: stocks}, "stock"),
    ];
}

/** @type {(run: Run) => void} */
function showBudgets(run) {
    fill(byId("budgets-body"), budgets(run));
}
