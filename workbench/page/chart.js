/* One chart: its heading, readings, cursor and CSV. What it shares with the others is in the view that it is given. */
/* global Dygraph, RUNS, briefNumber, button, fill, formatTime, formatUnit, html, lastIndexAtOrBefore, note, runName,
   runTitle, svg */
/* exported Chart, lineKey */

const CHART_HEIGHT = 200, TICK_SPACING = 80, PRINT_PIXEL_RATIO = 2.5, YEAR = 365.25 * 864e5;

/** @type {(run: Run) => SVGElement} */
const lineKey = run => svg("svg", {class: "line-key", viewBox: "0 0 22 6", "aria-hidden": "true"},
    svg("path", {d: "M0 3H22", stroke: run.style.colour, "stroke-dasharray": run.style.dashes.join(" ")}));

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
    /**
     * @param {ChartGroup & {close?: (key: string) => void}} view
     * @param {{key: string, title: string, unit: string, about: ?string, isDate: boolean, remark: Content}} subject
     * @param {Plot} plot
     */
    constructor(view, subject, plot) {
        this.view = view;
        this.subject = subject;
        this.plot = plot;
        this.readings = html("p", {class: "readings"});
        this.canvas = html("div");
        this.cursor = html("div", {class: "cursor", hidden: true});
        this.frame = html("div", {
            class: "plot", tabindex: 0, role: "group", "aria-label": `Chart of ${subject.title}`, "aria-describedby": "chart-help",
            mousemove: event => this.point(event), mouseleave: () => view.moveCursor(null),
            keydown: event => this.press(event),
        }, this.canvas, this.cursor);
        const file = `${subject.key.replace(" ", "-")}${plot.thinned ? "-thinned" : ""}.csv`;
        this.element = html("figure", {class: "chart panel", "data-chart": subject.key},
            html("figcaption", {},
                html("h3", {}, subject.title, subject.unit && html("small", {}, ` ${formatUnit(subject.unit)}`)),
                button("Save CSV", () => saveCsv(file, plot.table(this.span)), {class: "save"}),
                view.close && button("×", () => view.close(subject.key), {"aria-label": `Close ${subject.title}`})),
            subject.about && note(subject.about), this.readings, this.frame, note(plot.caption, subject.remark));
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
        const label = this.subject.isDate ? value => formatTime(Math.round(value / 864e8) * 864e5) : value => briefNumber(value, 7);
        this.graph = new Dygraph(this.canvas, rows, {
            height: CHART_HEIGHT, width: this.frame.clientWidth, dateWindow: this.view.span, labelsUTC: true,
            pixelRatio: document.body.classList.contains("printing") ? PRINT_PIXEL_RATIO : null,
            legend: "never", connectSeparatedPoints: true, highlightCircleSize: 0, yRangePad: 9, rightGap: 18,
            gridLineColor: "#cfd4d7", axisLineColor: "#c3c8cb", axisLabelFontSize: 12, ...options,
            axes: {
                x: {ticker: timeTicks, axisLabelFormatter: (date, ...rest) => Dygraph.dateAxisLabelFormatter(date, ...rest),
                    drawGrid: false, pixelsPerLabel: TICK_SPACING, axisLabelWidth: 70},
                y: {axisLabelFormatter: label, axisLabelWidth: 66, pixelsPerLabel: 27, ...(options.axes || {}).y},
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
        this.graph.resize(this.frame.clientWidth, this.plot.options.height || CHART_HEIGHT);
    }

    /** @returns {void} */
    follow() {
        if (String(this.graph.xAxisRange()) !== String(this.view.span))
            this.graph.updateOptions({dateWindow: this.view.span});
        this.showCursor();
    }

    /** @returns {void} */
    showCursor() {
        const time = this.view.cursor, [from, to] = this.view.span, {span} = this;
        this.cursor.hidden = time === null || time < from || time > to;
        this.cursor.style.left = `${this.graph.toDomXCoord(time)}px`;
        fill(this.readings, this.plot.legend?.(time), this.plot.runs.map(run => html("span", {hidden: time === null && this.plot.options.height > 0, "data-run": run.number, title: runTitle(run)},
            RUNS.length > 1 && [!this.plot.options.height && lineKey(run), `${runName(run)} `], this.plot.reading(run, time, span))),
        html("time", {}, time === null ? html("small", {}, span.map(formatTime).join(" to ")) : formatTime(time)));
    }

    /** @param {MouseEvent} event */
    point(event) {
        const time = this.graph.toDataXCoord(event.clientX - this.frame.getBoundingClientRect().left), {times} = this.plot;
        const i = Math.max(lastIndexAtOrBefore(times, time), 0);
        this.view.moveCursor(times[i + 1] - time < time - times[i] ? times[i + 1] : times[i]);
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
            view.moveCursor(time);
        };
        const scale = factor => view.zoom([now - (now - from) * factor, now + (to - now) * factor]);
        const action = {
            ArrowLeft: () => go(here - stride), ArrowRight: () => go(view.cursor === null ? here : here + stride),
            Home: () => go(0), End: () => go(Infinity),
            "+": () => scale(0.5), "=": () => scale(0.5), "-": () => scale(2), 0: () => view.zoom(view.whole),
        }[event.key];
        if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
            event.preventDefault();
            action();
        }
    }
}
