/* The part of the diagram that is in view. Until the user moves it, it follows the whole level. */
/* global state */
/* exported Viewport */

const LEAST_ZOOM = 0.1, LEAST_READABLE_ZOOM = 0.5, MOST_ZOOM = 3, MOST_FITTED_ZOOM = 1.1, VIEW_MARGIN = 18;

class Viewport {
    /** @param {Element} frame @param {SVGElement} content */
    constructor(frame, content) {
        this.frame = frame;
        this.content = content;
        this.key = "";
        /** @type {?Extent} */
        this.extent = null;
        this.view = {x: 0, y: 0, zoom: 1, isMoved: false};
    }

    /** Each `key` has a view of its own, which outlasts a reload.
     * @param {string} key @param {?Extent} extent */
    show(key, extent) {
        this.extent = extent;
        if (key !== this.key)
            this.view = state.kept(`view.${key}`, {x: 0, y: 0, zoom: 1, isMoved: false});
        this.key = key;
        this.follow();
    }

    /** @returns {void} */
    follow() {
        if (this.view.isMoved)
            this.set(this.view);
        else
            this.fit();
    }

    /** @param {{x?: number, y?: number, zoom?: number, isMoved?: boolean}} fields */
    set(fields) {
        const {x, y, zoom} = this.view = {...this.view, isMoved: true, ...fields};
        this.content.setAttribute("transform", `translate(${x} ${y}) scale(${zoom})`);
        state.keep(`view.${this.key}`, this.view);
    }

    /** What could not be read at the size that fits is shown from its left edge.
     * @param {number} least zoom */
    fit(least = LEAST_READABLE_ZOOM) {
        const {width, height} = this.frame.getBoundingClientRect(), {left, right, top, bottom} = this.extent || {left: 0, right: 1, top: 0, bottom: 1};
        const room = Math.min((width - 2 * VIEW_MARGIN) / (right - left), (height - 2 * VIEW_MARGIN) / (bottom - top));
        const zoom = Math.max(least, Math.min(MOST_FITTED_ZOOM, room));
        const x = Math.max((width - (right - left) * zoom) / 2, VIEW_MARGIN) - left * zoom;
        this.set({zoom, x, y: (height - (top + bottom) * zoom) / 2, isMoved: false});
    }

    /** @returns {void} */
    fitAll() {
        this.fit(LEAST_ZOOM);
        this.set({isMoved: this.view.zoom < LEAST_READABLE_ZOOM});
    }

    /** The diagram's point under a point of the window.
     * @param {{clientX: number, clientY: number}} event @returns {Point} */
    pointAt({clientX, clientY}) {
        const {left, top} = this.frame.getBoundingClientRect(), {x, y, zoom} = this.view;
        return {x: (clientX - left - x) / zoom, y: (clientY - top - y) / zoom};
    }

    /** @returns {{clientX: number, clientY: number}} */
    middle() {
        const {left, top, width, height} = this.frame.getBoundingClientRect();
        return {clientX: left + width / 2, clientY: top + height / 2};
    }

    /** @param {number} factor @param {{clientX: number, clientY: number}} about stays where it is */
    zoomBy(factor, about = this.middle()) {
        const at = this.pointAt(about), {x, y, zoom} = this.view, next = Math.max(LEAST_ZOOM, Math.min(MOST_ZOOM, zoom * factor));
        this.set({zoom: next, x: x + at.x * (zoom - next), y: y + at.y * (zoom - next)});
    }

    /** Pans as little as brings it into view.
     * @param {Extent} extent */
    reveal({left, right, top, bottom}) {
        const {width, height} = this.frame.getBoundingClientRect(), {x, y, zoom} = this.view;
        const within = (offset, low, high, size) => Math.max(Math.min(offset, size - 8 - high * zoom), 8 - low * zoom);
        const next = {x: within(x, left, right, width), y: within(y, top, bottom, height)};
        if (width && (next.x !== x || next.y !== y))
            this.set(next);
    }
}
