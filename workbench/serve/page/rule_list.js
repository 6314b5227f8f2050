/* The rules of a rule set, each with what it did at the time cursor. */
/* global button, formatNumber, html, icon, iconButton, runUntilFired, showMore, showText, withUnit */
/* exported renderRuleList, roundedText, ruleNote */

const MOST_RULES_SHOWN = 200;

/** Long numbers keep enough digits to be told from a bound that a person would write.
 * @type {(text: string) => string} */
const roundedText = text => text.replace(/\b\d+\.\d{7,}\b/g, number => {
    const rounded = Number(Number(number).toPrecision(7));
    return rounded === Number(rounded.toPrecision(4)) ? number : String(rounded);
});

/** @type {(effect: RuleEffect) => string} */
function effectWords({effect, resource, value, unit}) {
    const shown = value === null ? resource : `${resource} = ${typeof value === "number" ? withUnit(formatNumber(value), unit) : value}`;
    return {set: `set ${shown}`, held: `its bound held: ${shown}`, overruled: `overruled: ${shown}`}[effect];
}

/** What a rule did, or what it saw that kept it from firing.
 * @type {(rule: JudgedRule) => string} */
const ruleNote = ({firings = [], failed, because}) => failed ? roundedText(failed.saw.join(", ")) :
    because ?? [...new Set(firings.flatMap(({effects}) => effects.map(effectWords)))].join("; ");

/** @type {(rule: JudgedRule) => Content} */
function describeJudged(rule) {
    const {firings, failed} = rule, facts = key => [...new Set(firings.flatMap(firing => firing[key]))].join(" ");
    if (failed)
        return [button(html("code", {}, failed.condition), () => showText(failed.file, failed.line, 1), {class: "link failed"}), " did not hold",
            failed.saw.length > 0 && html("small", {}, "It saw ", html("code", {}, ruleNote(rule)))];
    return [ruleNote(rule) || (firings?.[0].bounds.length ? "its bound did not decide the value" : "fired"), firings && html("small", {},
        firings.length > 1 && `${firings.length} times. `, facts("matched") && ["It matched ", html("code", {}, facts("matched")), " "],
        facts("concluded") && ["It concluded ", html("code", {}, facts("concluded")), " "], facts("bounds") && `It stated ${facts("bounds")}`)];
}

/** @type {(rules: WrittenRule[], judged: Map<string, JudgedRule>, process: string) => Content} */
function renderRuleList(rules, judged, process) {
    const row = ({name, file, line}) => {
        const rule = judged.get(name), effects = rule?.firings?.flatMap(firing => firing.effects) || [];
        const isOverruled = effects.length > 0 && effects.every(({effect}) => effect === "overruled");
        return html("tr", {"data-rule": name, class: isOverruled ? "overruled" : rule?.fired && "fired"},
            html("td", {class: "mark", "aria-label": rule && (rule.fired ? "fired" : "did not fire")}, rule?.fired && icon("check")),
            html("th", {scope: "row"}, button(name, () => showText(file, line, 1), {class: "link", title: `${file}:${line}`})), html("td", {}, rule && describeJudged(rule)),
            html("td", {class: "mark"}, iconButton("step", `Run until ${name} of ${process} fires`, () => runUntilFired(name, process))));
    };
    return showMore(rules, MOST_RULES_SHOWN, "rule", shown => html("table", {class: "rule-list"}, html("tbody", {}, shown.map(row))));
}
