/* The pane Why: one value's explanation at a time, with its inputs to walk down to, and the way back. */
/* global button, emptyState, fill, formatNumber, formatTime, html, icon, overrideValue, project, runner, server, shell, showText, sourceLink, state, whenPageStarts,
   withSourceLinks, withUnit */
/* exported askWhy */

/** @typedef {Object<string, any>} Reason a node of `situ explain --format json`, which running.md describes */

/** Deep enough that a stock's gain and a window come with their inputs. */
const WHY_DEPTH = 3;

/** These cannot be asked about by a path, and so come only as part of their reader's explanation. */
const UNNAMED_ORIGINS = ["gain", "gains", "window", "delay"];

const ORIGIN_PHRASES = {constant: "A constant", initial: "Its initial value", setting: "Set by a slider", data: "Data", gap: "Fills a gap in the data",
    answer: "An answer", override: "An override", process: "Worked out", stock: "A stock: its amount before, and what it gained", gain: "What the stock gained",
    gains: "What the stock gained, at several rates", window: "A window over the past", delay: "A delay", failure: "It got no value, since the run failed",
    inherited: "Taken over from the model before the branch"};
const ORIGIN_ICONS = {constant: "constant", initial: "constant", setting: "sliders", data: "data", gap: "data", answer: "asked", override: "edit", stock: "stock",
    failure: "error", inherited: "branch"};
const EFFECT_PHRASES = {set: "Set by rule", held: "Held by the bound of rule", overruled: "Overruled: rule"};

/** @type {{run: ?RunAccount, trail: Reason[], asking: ?object, pane: ?HTMLElement}} */
const why = {run: null, trail: [], asking: null, pane: null};

/** An answer or an override changes a run in place.
 * @type {(run: ?RunAccount) => string} */
const historyOf = run => String([run?.id, run?.overrides.length, run?.answers.length]);

/** @type {(stamp: string) => string} */
const plainStamp = stamp => stamp.replace(/T00:00:00$/, "").replace(/(T\d\d:\d\d):00$/, "$1").replace("T", " ");

/** @type {(stamp: string) => number} */
const timeOfStamp = stamp => Date.parse(`${stamp.replace(/\.\d+$/, "")}Z`) + 1000 * Number(stamp.match(/\.\d+$/)?.[0] || 0);

/** @type {(reason: Reason) => string} */
const reasonName = ({resource, origin, text}) =>
    origin === "window" ? `${text} of ${resource}` : ["gain", "gains"].includes(origin) ? `gain of ${resource}` : resource;

/** @type {(reason: Reason, digits?: number) => HTMLElement} */
const reasonValue = ({value, unit}, digits = 4) => html("data", {value: String(value), title: String(value)},
    value === null ? "no value" : typeof value === "number" ? withUnit(formatNumber(value, digits), unit) : String(value));

/** @type {(reason: Reason) => string} */
function reasonTime({time, origin, seconds, role}) {
    const [length, unit] = /** @type {[number, string][]} */ ([[86400, "d"], [3600, "h"], [1, "s"]]).find(([least]) => seconds >= least) || [1, "s"];
    return [role !== "previous amount" && role, seconds && `over ${formatNumber(seconds / length)} ${unit}`,
        time && `${seconds || origin === "window" ? "from" : "at"} ${plainStamp(time)}`].filter(Boolean).join(" ");
}

/** @type {(place: {file?: string, line?: number}) => Content} */
const placeLink = ({file, line}) => file && [" ", sourceLink(file, line)];

/** The rules that decided the value come first.
 * @type {(reason: Reason) => Content} */
function ruleAccount({resource, rules = [], not_fired: unfired = []}) {
    const effectOf = rule => rule.effects?.find(effect => effect.resource === resource)?.effect;
    const rank = rule => ["held", "set", "overruled", undefined].indexOf(effectOf(rule));
    const fired = rule => html("li", {}, EFFECT_PHRASES[effectOf(rule)] || (rule.leads ? "Led to by rule" : "Also fired: rule"), " ", html("strong", {}, rule.name),
        placeLink(rule), html("pre", {}, [rule.facts, ...[...rule.concluded || [], ...rule.bounds || []].filter(Boolean).map(text => `⇒ ${text}`)].filter(Boolean).join("\n")));
    const failed = ({name, because, failed: condition}) => html("li", {}, html("strong", {}, name), " did not fire", condition ?
        [placeLink(condition), html("pre", {}, [`needs ${condition.condition}`, ...condition.saw.filter(Boolean).map(text => `saw ${text}`)].join("\n"))] : `: ${because}`);
    return rules.length + unfired.length > 0 && [html("h3", {class: "heading"}, "Rules"),
        html("ul", {class: "plain-list"}, [...rules].sort((a, b) => rank(a) - rank(b)).map(fired), unfired.map(failed))];
}

/** @type {(reason: Reason) => Content} */
function reasonDetails({formulas = [], locals = [], calls = [], draws = [], printed = [], because, short, source, executor}) {
    return [formulas.map(({name, text}) => html("pre", {class: "formula"}, (source || formulas.length > 1) && `${name}: `, text)),
        [short && `The window is short: ${short}.`, because && `It ran because ${because}.`, source && `${executor}: ${source}`,
            ...locals.map(({name, value}) => `${name} was ${value}.`), ...draws.map(({distribution, value}) => `It drew ${value} from ${distribution}.`),
            ...calls.map(({call, answer}) => `It asked ${call}, and got ${answer}`), ...printed.map(({text}) => `It printed: ${text}`),
        ].filter(Boolean).map(text => html("p", {class: "note"}, text))];
}

/** @type {(reason: Reason, choose: () => unknown, attributes?: Attributes) => HTMLElement} */
const reasonRow = (reason, choose, attributes = {}) => button([icon(ORIGIN_ICONS[reason.origin] || (reason.rules ? "rules" : "formulas")),
    html("span", {class: "row-name"}, reasonName(reason), html("small", {}, reasonTime(reason))), reasonValue(reason)], choose,
{class: "row", "data-resource": reason.resource, "data-origin": reason.origin, title: reasonName(reason), ...attributes});

/** @type {(reason: Reason) => HTMLElement} */
function reasonCard(reason) {
    const {resource, origin, time, asked, lapsed, failure, process, step, text, inputs, doubt} = reason, isNamed = !UNNAMED_ORIGINS.includes(origin);
    return html("div", {class: "reason", tabindex: -1, "data-resource": resource, "data-origin": origin},
        html("h2", {}, reasonName(reason)), html("p", {class: "reason-value"}, reasonValue(reason, 7), " ", html("small", {}, reasonTime(reason))),
        failure && html("p", {class: "fault"}, withSourceLinks(failure)), doubt && html("p", {class: "note"}, doubt),
        lapsed ? html("p", {class: "fault"}, `It has no value at ${plainStamp(asked ?? lapsed)}. This one lapsed at ${plainStamp(lapsed)}.`) :
            asked && time && asked !== time && why.trail.length === 1 && html("p", {class: "note"}, `This value still holds at ${plainStamp(asked)}.`),
        html("p", {}, ORIGIN_PHRASES[origin], process && process !== resource && ` ${origin === "failure" ? "in" : "by"} process ${process}`, step && `, step ${step}`,
            text && origin !== "window" && [": ", html("code", {}, text)], ".", origin !== "setting" && placeLink(reason)),
        reasonDetails(reason), ruleAccount(reason),
        inputs.length > 0 && [html("h3", {class: "heading"}, "It comes from"), inputs.map(input => reasonRow(input, () => walkDown(input), {name: "input"}))],
        isNamed && time && html("p", {class: "reason-tools"}, button("Chart it", () => {
            state.select(resource, "resource");
            state.set({cursor: timeOfStamp(time)});
            shell.show("charts");
        }), button("Override…", () => overrideValue(resource, timeOfStamp(asked ?? time)))));
}

/** @type {(takesFocus?: boolean) => void} */
function drawWhy(takesFocus = false) {
    const {trail, pane} = why, [first] = trail, isOld = first && historyOf(why.run) !== historyOf(state.run);
    if (!first) {
        fill(pane, emptyState("help", "Click a point of a chart, or press Enter on it, to see why it has that value."));
        return;
    }
    const card = reasonCard(trail[trail.length - 1]), back = count => () => {
        why.asking = null;
        pane.removeAttribute("aria-busy");
        why.trail = trail.slice(0, count);
        drawWhy(true);
    };
    fill(pane, isOld && html("div", {class: "pane-section run-actions"}, html("p", {class: "note"}, "This is of an earlier run."),
        state.run && button("Ask this run", () => askWhy(first.resource, timeOfStamp(first.asked)))),
    html("div", {class: (isOld || state.stale) && "stale", keydown: event => event.key === "Backspace" && trail.length > 1 && back(-1)()},
        trail.length > 1 && html("nav", {class: "why-trail", "aria-label": "The way here"}, trail.slice(0, -1).map((reason, i) => reasonRow(reason, back(i + 1)))), card));
    if (takesFocus)
        /** @type {HTMLElement} */ (card.querySelector("[name=input]") || card.querySelector(".source-link") || card).focus({preventScroll: true});
    card.scrollIntoView({block: "nearest"});
}

/** As the next step of the trail.
 * @type {(reason: Reason, takesFocus: boolean) => void} */
function showReason(reason, takesFocus) {
    why.trail.push(reason);
    drawWhy(takesFocus);
}

/** Null if another question came first.
 * @type {(path: string, time: number) => Promise<?Reason>} */
async function explainValue(path, time) {
    const asking = why.asking = {};
    why.pane.setAttribute("aria-busy", "true");
    try {
        const reason = await server.call("run_explain", {run: why.run.id, path, time, depth: WHY_DEPTH}, {signal: runner.stopper.signal});
        return asking === why.asking ? reason : null;
    } catch (error) {
        if (asking === why.asking)
            throw error;
        return null;
    } finally {
        if (asking === why.asking)
            why.pane.removeAttribute("aria-busy");
    }
}

/** @type {(reason: Reason) => boolean} */
const lacksInputs = ({cut, repeated, inputs}) => cut || repeated || inputs.some(input => UNNAMED_ORIGINS.includes(input.origin) && lacksInputs(input));

/** A walk that ends at a row of data opens it.
 * @type {(input: Reason) => Promise<void>} */
async function walkDown(input) {
    let reason = input;
    if (why.pane.hasAttribute("aria-busy"))
        return;
    if (lacksInputs(input) && !UNNAMED_ORIGINS.includes(input.origin)) {
        const whole = await explainValue(input.resource, input.time ? timeOfStamp(input.time) : why.run.start);
        if (!whole)
            return;
        reason = whole.value === input.value && whole.time === input.time ? {...whole, role: input.role} :
            {...input, doubt: "It was written again within that instant, so its own explanation is of the later value."};
    }
    showReason(reason, true);
    if (reason.origin === "data" && reason.line && project.files.includes(reason.file))
        await showText(reason.file, reason.line, 1);
}

/** Opens the explanation of a value of `state.run`.
 * @type {(path: string, time: number) => Promise<void>} */
async function askWhy(path, time) {
    const byKeys = Boolean(document.activeElement?.matches(":focus-visible"));
    shell.show("why");
    Object.assign(why, {run: state.run, trail: []});
    fill(why.pane, html("p", {class: "padded note"}, `Finding why ${path} has its value at ${formatTime(time)}…`));
    try {
        const reason = await explainValue(path, time);
        if (reason)
            showReason(reason, byKeys);
    } catch (error) {
        fill(why.pane, html("p", {class: "padded fault"}, error.message));
    }
}

whenPageStarts(() => {
    why.pane = shell.addPane({area: "right", id: "why", title: "Why", order: 20});
    state.on("run stale", () => why.trail.length && drawWhy());
    project.on("model", () => {
        why.trail = [];
        drawWhy();
    });
    shell.addCommand({id: "why", title: "Why this value at the cursor?", icon: "help", keys: "Alt+W", menu: "run",
        enabled: () => Boolean(state.run) && state.item?.kind === "resource", run: () => askWhy(state.item.path, state.cursor)});
    drawWhy();
});
