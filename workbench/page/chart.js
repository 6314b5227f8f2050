/* One chart: its heading, readings, cursor and CSV. What it shares with the others is in the view that it is given. */
/* global Dygraph, briefNumber, button, fill, formatTime, formatUnit, html, lastIndexAtOrBefore, note */
/* exported Chart */

/**
 * @typedef {object} ChartSubject
 * @property {string} key
 * @property {string} title
 * @property {string} [unit] by default that of the plot's left axis
 * @property {?string} [about]
 * @property {Content} [remark]
 * @property {Content} [tools] further buttons in its heading
 * @property {number} [height] of the plot, in pixels
 */

const CHART_HEIGHT = 200, TICK_SPACING = 80, PRINT_PIXEL_RATIO = 2.5, YEAR = 365.25 * 864e5, CLICK_SLIP = 3;

// Its legend is not used, and sets styles in a way that a content policy forbids.
Dygraph.PLUGINS = Dygraph.PLUGINS.filter(plugin => plugin !== Dygraph.Plugins.Legend);

/** Text that a spreadsheet would take for a formula gets an apostrophe.
 * @type {(cell: string|number) => string} */
function csvCell(cell) {
    if (typeof cell === "number")
        return String(cell);
    const text = /^[=+\-@\t\r]/.test(cell) ? `'${cell}` : cell;
    return /[",\r\n]/.test(text) ? `"${text.replace(/"/g, "\"\"")}"` : text;
}

/** @type {(name: string, rows: (string|number)[][]) => void} */
function saveCsv(name, rows) {
    const href = URL.createObjectURL(new Blob(rows.map(row => `${row.map(csvCell).join(",")}\n`), {type: "text/csv"}));
    html("a", {href, download: name}).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** Left to itself, dygraphs goes from every year straight to every tenth.
 * @type {(from: number, to: number, pixels: number, ...rest: unknown[]) => {v: number, label: string}[]} */
function timeTicks(from, to, pixels, ...rest) {
    const least = (to - from) / YEAR / (pixels / TICK_SPACING);
    if (least <= 1)
        return Dygraph.dateTicker(from, to, pixels, ...rest);
    const step = [1, 2, 5, 10].map(digit => digit * 10 ** Math.floor(Math.log10(least))).find(years => years >= least);
    const first = Math.ceil(new Date(from).getUTCFullYear() / step) * step;
    return Array.from({length: Math.ceil((to - from) / YEAR / step) + 1}, (_, i) => first + i * step)
        .map(year => ({v: new Date(0).setUTCFullYear(year), label: String(year)})).filter(({v}) => v >= from && v <= to);
}

class Chart {
    /** @param {ChartGroup} view @param {ChartSubject} subject @param {Plot} plot */
    constructor(view, subject, plot) {
        this.view = view;
        this.subject = subject;
        this.plot = plot;
        this.readings = html("p", {class: "readings"});
        this.canvas = html("div");
        this.cursor = html("div", {class: "cursor", hidden: true});
        this.frame = html("div", {
            class: "plot", tabindex: 0, role: "group", "aria-label": `Chart of ${subject.title}`, "aria-describedby": "chart-help",
            mousemove: event => view.moveCursor(this.timeAt(event)), mouseleave: () => view.moveCursor(null),
            pointerdown: event => this.pressedAt = event.clientX, click: event => this.click(event), keydown: event => this.press(event),
        }, this.canvas, this.cursor);
        this.unit = html("small");
        this.caption = note();
        const save = () => saveCsv(`${subject.key.replace(/ /g, "-")}${this.plot.thinned ? "-thinned" : ""}.csv`, this.plot.table(this.span));
        this.element = html("figure", {class: "chart panel", "data-chart": subject.key},
            html("figcaption", {}, html("h3", {}, subject.title, this.unit), subject.tools, button("Save CSV", save, {class: "save"}),
                view.handlers.close && button("×", () => view.handlers.close(subject.key), {"aria-label": `Close ${subject.title}`})),
            subject.about && note(subject.about), this.readings, this.frame, this.caption);
        this.describe();
    }

    /** @returns {void} */
    describe() {
        const unit = this.subject.unit ?? this.plot.units?.[0];
        fill(this.unit, unit && ` ${formatUnit(unit)}`);
        fill(this.caption, this.plot.caption, this.subject.remark);
    }

    /** Shows other data in the same element, as a slider needs.
     * @param {Plot} plot */
    update(plot) {
        const {labels, series, axes, height, underlayCallback} = plot.options, old = this.plot.options;
        const isAlike = JSON.stringify([labels, series, axes, height]) === JSON.stringify([old.labels, old.series, old.axes, old.height]);
        this.plot = plot;
        this.describe();
        if (this.graph && isAlike) {
            this.graph.updateOptions({file: plot.rows, underlayCallback});
            this.showCursor();
        } else if (this.graph) {
            this.clear();
            this.draw();
        }
    }

    /** @returns {number} */
    get height() {
        return this.plot.options.height || this.subject.height || CHART_HEIGHT;
    }

    /** The span that its dates, means and CSV are of.
     * @returns {Span} */
    get span() {
        return this.plot.round(this.view.span);
    }

    /** Call it once the element is in the page.
     * @returns {void} */
    draw() {
        const {options, rows} = this.plot;
        const label = this.plot.isDate ? value => formatTime(Math.round(value / 864e8) * 864e5) : value => briefNumber(value, 7);
        const numbers = {axisLabelFormatter: label, axisLabelWidth: 66, pixelsPerLabel: 27};
        this.graph = new Dygraph(this.canvas, rows, {
            height: this.height, width: this.frame.clientWidth, dateWindow: this.view.span, labelsUTC: true,
            pixelRatio: document.body.classList.contains("printing") ? PRINT_PIXEL_RATIO : null,
            legend: "never", connectSeparatedPoints: true, highlightCircleSize: 0, yRangePad: 9, rightGap: 18,
            gridLineColor: "#cfd4d7", axisLineColor: "#c3c8cb", axisLabelFontSize: 12, ...options,
            axes: {
                x: {ticker: timeTicks, axisLabelFormatter: (date, ...rest) => Dygraph.dateAxisLabelFormatter(date, ...rest),
                    drawGrid: false, pixelsPerLabel: TICK_SPACING, axisLabelWidth: 70},
                y: {...numbers, ...options.axes?.y}, y2: {...numbers, ...options.axes?.y2},
            },
            drawCallback: (graph, isFirst) => isFirst || this.view.zoom(graph.xAxisRange()),
        });
        this.showCursor();
    }

    /** Frees what draw() made.
     * @returns {void} */
    clear() {
        this.graph?.destroy();
        this.graph = null;
        this.canvas.removeAttribute("style"); // or dygraphs would keep the old size
    }

    /** @returns {void} */
    resize() {
        this.graph?.resize(this.frame.clientWidth, this.height);
    }

    /** @returns {void} */
    follow() {
        if (this.graph && String(this.graph.xAxisRange()) !== String(this.view.span))
            this.graph.updateOptions({dateWindow: this.view.span});
        this.showCursor();
    }

    /** @returns {void} */
    showCursor() {
        const time = this.view.cursor, [from, to] = this.view.span, {span} = this;
        this.cursor.hidden = time === null || time < from || time > to;
        this.cursor.style.left = `${this.graph?.toDomXCoord(time)}px`;
        fill(this.readings, this.plot.legend(time, span),
            html("time", {}, time === null ? html("small", {}, span.map(formatTime).join(" to ")) : formatTime(time)));
    }

    /** The nearest at which the cursor can stand.
     * @param {MouseEvent} event @returns {number} */
    timeAt(event) {
        const time = this.graph.toDataXCoord(event.clientX - this.frame.getBoundingClientRect().left), {times} = this.plot;
        const i = Math.max(lastIndexAtOrBefore(times, time), 0);
        return times[i + 1] - time < time - times[i] ? times[i + 1] : times[i];
    }

    /** @param {MouseEvent} event */
    click(event) {
        if (Math.abs(event.clientX - this.pressedAt) > CLICK_SLIP) // it ends a drag
            return;
        const time = this.timeAt(event);
        this.view.placeCursor(time);
        this.pick(time, event.clientY - this.frame.getBoundingClientRect().top);
    }

    /** Of the line that is nearest to `y`, or else of the first.
     * @param {number} time @param {number} [y] in pixels */
    pick(time, y) {
        const {traces = [], units} = this.plot;
        const distance = trace => {
            const gap = Math.abs(this.graph.toDomYCoord(trace.height(time), units.indexOf(trace.unit)) - y);
            return Number.isNaN(gap) ? Number.MAX_VALUE : gap;
        };
        const [nearest] = traces.filter(({run, path}) => path && !run.isPrevious).sort((a, b) => distance(a) - distance(b));
        if (nearest)
            this.view.handlers.picked?.({run: nearest.run, path: nearest.path, time});
    }

    /** @param {KeyboardEvent} event */
    press(event) {
        const {view, plot: {times}} = this, [from, to] = view.span;
        const now = view.cursor === null ? from : view.cursor, here = lastIndexAtOrBefore(times, now);
        const stride = event.shiftKey ? Math.ceil(times.length / 20) : 1;
        const go = index => {
            const time = times[Math.min(Math.max(index, 0), times.length - 1)];
            const shift = Math.min(time - from, 0) + Math.max(time - to, 0);
            view.zoom([from + shift, to + shift]);
            view.placeCursor(time);
        };
        const scale = factor => view.zoom([now - (now - from) * factor, now + (to - now) * factor]);
        const action = {
            ArrowLeft: () => go(here - stride), ArrowRight: () => go(view.cursor === null ? here : here + stride),
            Home: () => go(0), End: () => go(Infinity), Enter: () => this.pick(now),
            "+": () => scale(0.5), "=": () => scale(0.5), "-": () => scale(2), 0: () => view.zoom(view.whole),
        }[event.key];
        if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
            event.preventDefault();
            action();
        }
    }
}
