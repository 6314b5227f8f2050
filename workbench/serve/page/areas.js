/* One area of the page: a strip of tabs over the pane that is in front. shell.js is the way to it. */
/* global button, byId, html, iconButton, state */
/* exported Area */

/**
 * @typedef {"left"|"centre"|"beside"|"below"|"right"} AreaName
 *
 * @typedef {object} PaneOptions
 * @property {AreaName} area
 * @property {string} id Its element gets the id `pane-ID`, and its tab `tab-ID`.
 * @property {string} title
 * @property {number} [order] of its tab, 50 by default
 * @property {() => unknown} [shown] Called whenever it comes into view, the first time too. A hidden pane need not draw.
 * @property {() => unknown} [resized] Called while it is in view.
 *
 * @typedef {PaneOptions & {element: HTMLElement, tab: HTMLElement, tools: HTMLElement}} Pane
 */

/** The edge by which an area is resized, and its size at first and at least.
 * @type {Object<string, {edge: "left"|"right"|"top", size: number, least: number, closed?: boolean}>} */
const AREA_SHAPES = {
    left: {edge: "right", size: 224, least: 160},
    right: {edge: "left", size: 304, least: 240},
    below: {edge: "top", size: Math.round(window.innerHeight * 0.32), least: 120},
    beside: {edge: "left", size: Math.round(window.innerWidth * 0.33), least: 240, closed: true},
};
const RESIZE_STEP = 24;

class Area {
    /** @param {AreaName} name @param {() => void} changed */
    constructor(name, changed) {
        this.name = name;
        this.changed = changed;
        this.shape = AREA_SHAPES[name];
        /** @type {Pane[]} */
        this.panes = [];
        /** @type {?Pane} */
        this.inView = null;
        this.layout = state.kept(`area.${name}`, {front: "", size: this.shape?.size, closed: Boolean(this.shape?.closed)});
        this.tabs = html("div", {class: "tabs", role: "tablist", keydown: event => this.moveAmongTabs(event)});
        this.tools = html("div", {class: "area-tools"});
        this.element = byId(`area-${name}`);
        this.element.append(html("div", {class: "area-head"}, this.tabs, this.tools,
            name === "beside" && iconButton("close", "Hide the text", () => this.change({closed: true}))));
        if (this.shape)
            this.element.append(this.splitter());
        new ResizeObserver(() => this.inView?.resized?.()).observe(this.element);
    }

    /** @param {PaneOptions} options @returns {Pane} */
    add(options) {
        const {id, title} = options;
        const pane = {order: 50, ...options,
            element: html("div", {class: "pane", id: `pane-${id}`, role: "tabpanel", "aria-labelledby": `tab-${id}`, hidden: true}),
            tab: button(title, () => this.change({front: id}), {id: `tab-${id}`, role: "tab", "aria-controls": `pane-${id}`}),
            tools: html("div", {class: "pane-tools", hidden: true})};
        this.panes = [...this.panes, pane].sort((a, b) => a.order - b.order);
        this.tabs.append(...this.panes.map(({tab}) => tab));
        this.tools.append(pane.tools);
        this.element.append(pane.element);
        return pane;
    }

    /** @param {{front?: string, size?: number, closed?: boolean}} fields */
    change(fields) {
        Object.assign(this.layout, fields);
        state.keep(`area.${this.name}`, this.layout);
        this.draw();
    }

    /** @returns {void} */
    draw() {
        const front = this.panes.find(({id}) => id === this.layout.front) || this.panes[0], before = this.inView;
        this.element.hidden = this.layout.closed || !front;
        this.element.style.flexBasis = this.shape ? `${this.layout.size}px` : "";
        for (const pane of this.panes) {
            pane.element.hidden = pane.tools.hidden = pane !== front;
            pane.tab.setAttribute("aria-selected", String(pane === front));
            pane.tab.tabIndex = pane === front ? 0 : -1;
        }
        this.inView = this.element.hidden ? null : front;
        this.changed();
        if (this.inView !== before)
            this.inView?.shown?.();
    }

    /** @param {KeyboardEvent} event */
    moveAmongTabs(event) {
        const step = {ArrowLeft: -1, ArrowRight: 1}[event.key], count = this.panes.length;
        if (!step)
            return;
        const {id, tab} = this.panes[(this.panes.indexOf(this.inView) + step + count) % count];
        this.change({front: id});
        tab.focus();
    }

    /** @returns {HTMLElement} */
    splitter() {
        const {edge, least} = this.shape, upright = edge !== "top", sign = edge === "right" ? 1 : -1;
        const resize = size => this.change({size: Math.round(Math.max(least, size))});
        const box = () => this.element.getBoundingClientRect();
        return html("div", {
            class: `splitter splitter-${edge}`, role: "separator", tabindex: 0, "aria-label": "Resize",
            "aria-orientation": upright ? "vertical" : "horizontal",
            pointerdown: event => {
                event.preventDefault();
                event.target.setPointerCapture(event.pointerId);
            },
            pointermove: event => {
                if (event.target.hasPointerCapture(event.pointerId))
                    resize({right: event.clientX - box().left, left: box().right - event.clientX, top: box().bottom - event.clientY}[edge]);
            },
            keydown: event => {
                const step = (upright ? {ArrowLeft: -1, ArrowRight: 1} : {ArrowUp: -1, ArrowDown: 1})[event.key];
                if (step)
                    resize((upright ? box().width : box().height) + step * sign * RESIZE_STEP);
            },
        });
    }
}
