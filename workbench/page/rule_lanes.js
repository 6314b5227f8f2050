/* A lane for each rule, and what the rules decided at the time that is pointed at. */
/* global activationAt, button, counted, fill, formatNumber, formatStamp, formatTime, groupBy, html, lastFiring, note, rowAt, rulingWords,
   showMore, svg, swatch, table, valueElement */
/* exported RulesView */

/**
 * @typedef {object} LaneOptions
 * @property {(process: string, time: number) => Content} why leads to the explanation of an activation
 * @property {(time: number) => void} [cursorSet] by a click, a key or a date. reveal() sets the cursor from outside.
 * @property {?number} [untimed] up to when only the counts of the firings are known
 * @property {boolean} [isPartial] whether the times of some firings are missing
 */

/** @typedef {{process: string, rule: string, count: number, first: ?number, last: ?number, bins: number[]}} Firings */

const FIRING_BINS = 64, LANE_COLUMNS = 400, LANE_HEIGHT = 16, MOST_OUTPUTS_READ = 8, WEEK = 7 * 864e5;
/** They differ in height too, so that they can be told apart in grey. */
const LANE_MARKS = [
    {effect: "fired", about: "fired, and decided no value", colour: "#c3c8cb", top: 5, height: 6},
    {effect: "set", about: "set the value", colour: "#0072b2", top: 0, height: 16},
    {effect: "held", about: "its bound held", colour: "#e69f00", top: 0, height: 11},
    {effect: "overruled", about: "was overruled", colour: "#333333", top: 12, height: 4},
    {effect: "counted", about: "fired about then, but the page lacks the details", colour: "#cfe3f1", top: 3, height: 10},
];

/** @type {(timelines: Timeline[]) => string[]} */
const effectsOf = timelines => [...new Set(timelines.flatMap(({rulings}) => rulings.length ? rulings.map(({effect}) => effect) : "fired"))];

class RulesView {
    /** @param {Results} run @param {Firings[]} rules at least one @param {LaneOptions} options */
    constructor(run, rules, options) {
        this.run = run;
        this.rules = rules;
        this.options = {untimed: null, ...options};
        this.firings = run.ruleFirings();
        this.process = this.rules[0].process;
        /** @type {Span} */
        this.whole = this.span = [run.start, run.reached > run.start ? run.reached : run.start + 864e5];
        /** @type {?number} */
        this.cursor = null;
        /** @type {{rule: Firings, lane: HTMLElement, state: HTMLElement}[]} */
        this.rows = [];
        // Its height is fixed, or the lanes would move under the pointer.
        const outputs = Math.min(Math.max(1, ...[...this.firings.values()].map(firings => firings.outputs.length)), MOST_OUTPUTS_READ);
        this.reading = html("div", {id: "rules-reading", "aria-live": "polite", style: `--lines: ${outputs + 2}`});
        this.axis = html("span", {class: "lane-axis"});
        this.date = /** @type {HTMLInputElement} */ (html("input", {type: "date", id: "rules-date",
            change: event => event.target.value && this.place(event.target.valueAsNumber)}));
    }

    /** @returns {Content} */
    render() {
        const zoom = (text, factor) => button(text, () => this.zoom(factor));
        const marks = LANE_MARKS.filter(({effect}) => effect !== "counted" || this.options.isPartial);
        return [
            html("div", {class: "controls screen-only"}, html("label", {}, "Date ", this.date),
                html("span", {}, zoom("Zoom in", 1 / 4), " ", zoom("Zoom out", 4))),
            html("div", {class: "controls lane-key"}, marks.map(({about, colour}) => html("span", {}, swatch(colour), about))),
            html("div", {}, this.reading, showMore(this.rules, 60, "rule", shown => this.renderTable(shown))),
        ];
    }

    /** @param {Firings[]} shown */
    renderTable(shown) {
        this.rows = [];
        const element = table(["Rule", "#Firings", "When", "", "First", "Last"], [...groupBy(shown, rule => rule.process)].map(
            ([process, members]) => [html("tr", {class: "group"}, html("th", {colspan: 6, scope: "rowgroup"}, process)),
                members.map(rule => this.renderRow(rule))]));
        fill(element.querySelector("thead th:nth-child(3)"), this.axis);
        this.draw();
        return html("div", {class: "panel lanes", tabindex: 0, role: "group", "aria-label": "When the rules fired",
            keydown: event => this.press(event)}, element);
    }

    /** @param {Firings} rule */
    renderRow(rule) {
        const lane = html("div", {class: "lane"}), state = html("td", {class: "state"});
        const point = event => {
            const {left, width} = lane.getBoundingClientRect(), [from, to] = this.span;
            this.process = rule.process;
            this.moveCursor(from + (to - from) * Math.min(Math.max((event.clientX - left) / width, 0), 1));
        };
        if (rule.count)
            this.rows.push({rule, lane, state});
        return html("tr", {"data-rule": rule.rule, class: !rule.count && "never"}, html("th", {scope: "row"}, rule.rule),
            html("td", {class: "number"}, formatNumber(rule.count)),
            rule.count ? [html("td", {class: "when", mousemove: point, click: event => {
                point(event);
                this.place(this.cursor);
            }}, lane), state,
                html("td", {class: "date"}, formatTime(rule.first)), html("td", {class: "date"}, formatTime(rule.last))] :
                html("td", {colspan: 4}, "never fired"));
    }

    /** Each column shows all that a rule did in it, and what was still in force as it began.
     * @returns {void} */
    draw() {
        const [from, to] = this.span, edge = column => from + (to - from) * column / LANE_COLUMNS;
        const {start, end} = this.run, binOf = time => Math.floor(FIRING_BINS * (time - start) / (end - start));
        const columns = Array.from({length: LANE_COLUMNS}, (_, column) => column);
        const inForce = new Map([...new Set(this.rows.map(({rule}) => this.firings.get(rule.process)))].filter(Boolean).map(firings =>
            [firings, columns.map(column => activationAt(firings, edge(column))?.time ?? edge(column))]));
        for (const {rule, lane} of this.rows) {
            const firings = this.firings.get(rule.process), own = (firings?.timelines || []).filter(timeline => timeline.rule === rule.rule);
            const isCounted = time => !firings || time >= (firings.until ?? Infinity) || time <= (this.options.untimed ?? -Infinity);
            const marker = effect => {
                const timelines = own.filter(timeline => effectsOf([timeline]).includes(effect));
                return column => isCounted(edge(column)) ? effect === "counted" && rule.bins[binOf(edge(column))] > 0 :
                    timelines.some(timeline => lastFiring(timeline, edge(column + 1) - 0.001) >= inForce.get(firings)[column]);
            };
            const path = ({effect, top, height}) => columns.filter(marker(effect)).map(column => `M${column} ${top}h1v${height}h-1z`).join("");
            fill(lane, svg("svg", {class: "strip", viewBox: `0 0 ${LANE_COLUMNS} ${LANE_HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": "true"},
                LANE_MARKS.map(mark => svg("path", {d: path(mark), fill: mark.colour, "data-effect": mark.effect}))));
        }
        const unit = to - from > WEEK ? 864e5 : to - from > 36e5 ? 6e4 : 1;
        fill(this.axis, [from, (from + to) / 2, to].map(time => html("span", {}, formatTime(Math.round(time / unit) * unit))));
        this.showCursor();
    }

    /** @param {number} factor */
    zoom(factor) {
        const [from, to] = this.span;
        this.showSpan(this.cursor ?? (from + to) / 2, Math.max((to - from) * factor, 1));
    }

    /**
     * @param {number} middle
     * @param {number} length
     */
    showSpan(middle, length) {
        const [first, last] = this.whole, from = Math.max(Math.min(middle - length / 2, last - length), first);
        this.span = length >= last - first ? this.whole : [from, from + length];
        this.draw();
    }

    /** @param {number} time */
    reveal(time) {
        const [from, to] = this.span;
        this.cursor = Math.min(Math.max(time, this.whole[0]), this.whole[1]);
        if (time < from || time > to)
            this.showSpan(time, to - from);
        this.showCursor();
    }

    /** @param {number} time */
    place(time) {
        this.reveal(time);
        this.options.cursorSet?.(this.cursor);
    }

    /** @param {number} time */
    moveCursor(time) {
        this.cursor = time;
        this.date.value = formatStamp(time).slice(0, 10);
        this.showCursor();
    }

    /** The first activation of the process after this time, or else the time itself.
     * @param {number} time */
    nextActivation(time) {
        const firings = this.firings.get(this.process), isLater = until => activationAt({...firings, until: null}, until)?.time > time;
        let low = time, high = this.whole[1];
        if (!isLater(high))
            return time;
        for (let i = 0; i < 64; i++)
            [low, high] = isLater((low + high) / 2) ? [low, (low + high) / 2] : [(low + high) / 2, high];
        return activationAt({...firings, until: null}, high).time;
    }

    /** @param {KeyboardEvent} event */
    press(event) {
        const firings = this.firings.get(this.process), now = this.cursor ?? this.span[0] - 1;
        const before = time => activationAt(firings, time)?.time ?? time;
        const go = time => {
            this.moveCursor(time);
            this.place(time);
        };
        const action = firings && {
            ArrowLeft: () => go(before(before(now) - 0.001)), ArrowRight: () => go(this.nextActivation(now)),
            "+": () => this.zoom(1 / 2), "=": () => this.zoom(1 / 2), "-": () => this.zoom(2), 0: () => this.zoom(Infinity),
        }[event.key];
        if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
            event.preventDefault();
            action();
        }
    }

    /** @returns {void} */
    showCursor() {
        const {cursor} = this, [from, to] = this.span;
        const activations = new Map([...this.firings].map(([process, firings]) => [process, cursor !== null && activationAt(firings, cursor)]));
        for (const {rule, lane, state} of this.rows) {
            const activation = activations.get(rule.process);
            lane.style.setProperty("--at", `${100 * (cursor - from) / (to - from)}%`);
            lane.classList.toggle("pointed", cursor !== null && cursor >= from && cursor <= to);
            fill(state, activation && effectsOf(activation.fired.filter(timeline => timeline.rule === rule.rule)).join(", "));
        }
        fill(this.reading, cursor === null ?
            note("Point at a lane, or pick a date, to see which rule set each value and which it overruled. ",
                "The arrow keys step through the activations.") :
            this.describe(activations.get(this.process)));
    }

    /** @param {?RuleActivation} activation */
    describe(activation) {
        const {run, process, cursor} = this, firings = this.firings.get(process);
        const command = time => this.options.why(process, time);
        if (!activation)
            return !firings || cursor >= (firings.until ?? Infinity) || this.options.untimed !== null ?
                note("The page lacks the firings of that time. This gives them: ", command(Math.floor(cursor))) :
                note(`${process} had not yet run.`);
        const value = path => {
            const series = run.seriesOf(path), row = series && series.kept !== "extremes" && rowAt(run, path, activation.time);
            return row && [" = ", valueElement(run.resourceOf(path), row)];
        };
        const more = firings.outputs.length - MOST_OUTPUTS_READ;
        return [
            html("p", {}, html("time", {}, formatTime(activation.time)), ` in ${process}`,
                run.state === "failed" && activation.time === run.reached && ", where the run failed"),
            firings.outputs.slice(0, MOST_OUTPUTS_READ).map(path =>
                html("p", {"data-output": path}, path, value(path), ": ", rulingWords(activation, path))),
            note(more > 0 && `It has ${counted(more, "more output")}. `, "Why, and why not: ", command(activation.time)),
        ];
    }
}
