/* Charts that share a span of time and a cursor. */
/* exported ChartGroup */

class ChartGroup {
    /** @param {Span} whole */
    constructor(whole) {
        /** @type {Span} */
        this.span = whole;
        this.whole = whole;
        /** @type {?number} */
        this.cursor = null;
        /** @type {Chart[]} */
        this.charts = [];
    }

    /** @param {Span} span */
    zoom([from, to]) {
        const width = Math.min(Math.max(to - from, 1), this.whole[1] - this.whole[0]);
        const start = Math.max(Math.min(from, this.whole[1] - width), this.whole[0]);
        if (this.zooming)
            return;
        this.zooming = true; // each chart that follows calls back
        this.span = [start, start + width];
        this.charts.forEach(chart => chart.follow());
        this.zooming = false;
    }

    /** @param {?number} time */
    moveCursor(time) {
        this.cursor = time;
        this.charts.forEach(chart => chart.showCursor());
    }

    /** @returns {void} */
    resize() {
        this.charts.forEach(chart => chart.resize());
    }
}
