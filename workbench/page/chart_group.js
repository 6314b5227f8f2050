/* Charts that share a span of time and a cursor. */
/* global button, formatTime, html, parseTime, roundWithin */
/* exported ChartGroup */

/**
 * @typedef {object} ChartHandlers
 * @property {(time: number) => void} [cursorSet] by a click or a key. With it the cursor stays there when the pointer leaves.
 * @property {(point: {run: Results, path: string, time: number}) => void} [picked] by a click or Enter, on the nearest line
 * @property {(span: ?Span) => void} [zoomed] null for the whole
 * @property {(key: string) => void} [close] gives each chart a button for that
 */

class ChartGroup {
    /** @param {Span} whole @param {ChartHandlers} handlers */
    constructor(whole, handlers = {}) {
        /** @type {Span} */
        this.span = whole;
        this.whole = whole;
        this.handlers = handlers;
        /** @type {?number} */
        this.cursor = null;
        /** @type {?number} where the cursor is while the pointer is elsewhere */
        this.restingCursor = null;
        /** @type {Chart[]} those that are drawn */
        this.charts = [];
        /** @type {HTMLInputElement[]} */
        this.fields = [];
    }

    /** @returns {boolean} */
    get isZoomed() {
        return String(this.span) !== String(this.whole);
    }

    /** For a run of another length. A zoom stays.
     * @param {Span} whole */
    setWhole(whole) {
        const span = this.isZoomed ? this.span : whole;
        this.whole = whole;
        this.zoom(span);
    }

    /** @param {Span} span */
    zoom([from, to]) {
        const width = Math.min(Math.max(to - from, 1), this.whole[1] - this.whole[0]);
        const start = Math.max(Math.min(from, this.whole[1] - width), this.whole[0]), before = String(this.span);
        if (this.zooming)
            return;
        this.zooming = true; // each chart that follows calls back
        this.span = [start, start + width];
        this.charts.forEach(chart => chart.follow());
        this.zooming = false;
        if (String(this.span) !== before) {
            this.showDates();
            this.handlers.zoomed?.(this.isZoomed ? this.span : null);
        }
    }

    /** For as long as the pointer is there; null when it leaves.
     * @param {?number} time */
    moveCursor(time) {
        this.cursor = time ?? this.restingCursor;
        this.charts.forEach(chart => chart.showCursor());
    }

    /** From outside, so it calls no handler.
     * @param {?number} time */
    setCursor(time) {
        this.restingCursor = time;
        this.moveCursor(time);
    }

    /** By a click or a key.
     * @param {number} time */
    placeCursor(time) {
        if (this.handlers.cursorSet)
            this.restingCursor = time;
        this.moveCursor(time);
        this.handlers.cursorSet?.(time);
    }

    /** Two fields for the dates of the zoom, and a button for the whole. Call it once.
     * @param {Attributes} wholeButton @returns {HTMLElement} */
    zoomControls(wholeButton = {}) {
        const field = label => html("input", {type: "text", size: 10, spellcheck: "false", autocomplete: "off", "aria-label": label,
            placeholder: "2030-06-30", title: "A date such as 2030, 2030-06, 2030-06-30 or 2030-06-30 12:00", change: () => this.takeDates()});
        this.fields = /** @type {HTMLInputElement[]} */ ([field("Zoom from"), field("Zoom to")]);
        this.fault = html("small", {class: "alarm", role: "alert"});
        this.showDates();
        return html("span", {class: "zoom-dates"}, this.fault, this.fields[0], "to", this.fields[1], button("Whole run", () => {
            this.zoom(this.whole);
            this.showDates();
        }, wholeButton));
    }

    /** @param {Span} span */
    showDates(span = roundWithin(this.span, this.whole)) {
        this.fields.forEach((field, i) => {
            field.value = formatTime(span[i]);
            field.size = Math.max(field.value.length, 10);
        });
        this.fault?.replaceChildren();
    }

    /** An empty field stands for that end of the run.
     * @returns {void} */
    takeDates() {
        const [first, last] = this.whole, [from, to] = this.fields.map(({value}, i) => value.trim() ? parseTime(value) : this.whole[i]);
        this.fault.textContent = Number.isNaN(from + to) ? "Type a date as 2030-06-30." :
            from >= last || to <= first ? `The run is from ${formatTime(first)} to ${formatTime(last)}.` :
                to <= from ? "The second date must be the later." : "";
        if (this.fault.textContent)
            return;
        this.zoom([Math.max(from, first), Math.min(to, last)]);
        this.showDates(this.span);
    }

    /** @returns {void} */
    resize() {
        this.charts.forEach(chart => chart.resize());
    }
}
