/* Line icons on a square of 20 units. They take the colour of the text around them. */
/* global button, svg */
/* exported ICONS, icon, iconButton */

const RING = "M10 3a7 7 0 1 0 0 14a7 7 0 0 0 0-14z", PANES = "M3 4h14v12H3z";

/** @type {Object<string, string>} */
const ICONS = {
    logo: "M3 7.5q3.5-3.5 7 0t7 0M3 13q3.5-3.5 7 0t7 0",
    menu: "M3 5h14M3 10h14M3 15h14",
    more: "M4.5 10h.5M9.75 10h.5M15 10h.5",
    undo: "M7 4L3 8l4 4M3 8h9a4 4 0 0 1 0 8H9",
    redo: "M13 4l4 4-4 4M17 8H8a4 4 0 0 0 0 8h3",
    play: "M6 4l10 6-10 6z",
    pause: "M7 4v12M13 4v12",
    stop: "M5 5h10v10H5z",
    step: "M4 5l8 5-8 5zM15.5 5v10",
    rewind: "M16 5l-8 5 8 5zM4.5 5v10",
    branch: "M6 3v14M6 12c0-4 8-2 8-8M11.5 6L14 3.5 16.5 6",
    search: "M9 3.5a5.5 5.5 0 1 0 0 11a5.5 5.5 0 0 0 0-11zM13 13l4 4",
    zoomIn: "M9 3.5a5.5 5.5 0 1 0 0 11a5.5 5.5 0 0 0 0-11zM13 13l4 4M6.5 9h5M9 6.5v5",
    zoomOut: "M9 3.5a5.5 5.5 0 1 0 0 11a5.5 5.5 0 0 0 0-11zM13 13l4 4M6.5 9h5",
    close: "M5 5l10 10M15 5L5 15",
    plus: "M10 4v12M4 10h12",
    minus: "M4 10h12",
    check: "M4 10.5l4 4L16 6",
    down: "M6 8l4 4 4-4",
    up: "M6 12l4-4 4 4",
    right: "M8 6l4 4-4 4",
    left: "M12 6l-4 4 4 4",
    fit: "M3 7V3h4M13 3h4v4M17 13v4h-4M7 17H3v-4",
    arrange: "M2.5 8h4v4h-4zM13.5 3h4v4h-4zM13.5 13h4v4h-4zM6.5 10H10M13.5 5H10v10h3.5",
    link: "M3 10h13M12 6l4 4-4 4",
    pin: "M10 17.5s5-5 5-9.5A5 5 0 0 0 5 8c0 4.5 5 9.5 5 9.5zM10 7.5v1",
    edit: "M4 16l1-4 8.5-8.5 3 3L8 15z",
    remove: "M4 6h12M8 6V3.5h4V6M5.5 6l1 11h7l1-11",
    save: "M10 3v10M6 9l4 4 4-4M4 17h12",
    folder: "M2.5 5h5l2 2h8v9h-15z",
    text: "M7 6l-4 4 4 4M13 6l4 4-4 4",
    chart: "M3 3v14h14M6 12l3-4 3 2 4-5",
    sliders: "M3 6h14M3 14h14M7 3.5v5M13 11.5v5",
    help: `${RING}M8 8a2 2 0 1 1 2.8 1.8c-.6.3-.8.7-.8 1.4M10 13.8v.2`,
    error: `${RING}M10 6.5v4M10 13.3v.2`,
    warning: "M10 3l8 14H2zM10 8.5v3.5M10 14.4v.2",
    paneLeft: `${PANES}M8 4v12`,
    paneRight: `${PANES}M12 4v12`,
    paneBelow: `${PANES}M3 12h14`,

    object: "M10 2.5l7 3.5v8l-7 3.5L3 14V6zM3 6l7 3.5L17 6M10 9.5v8",
    group: "M3 7h10v10H3zM7 7V3h10v10h-4",
    source: "M10 2.5s5 5.5 5 9.5a5 5 0 0 1-10 0c0-4 5-9.5 5-9.5z",
    catchment: "M1.5 16l6-11 4 7 2-3 5 7z",
    pool: "M3 4v10a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2V4M3 9q1.75-1.5 3.5 0t3.5 0 3.5 0 3.5 0",
    reach: "M2 7q2-2.5 4 0t4 0 4 0 4 0M2 13q2-2.5 4 0t4 0 4 0 4 0",
    treatment: "M3 4h14l-5.5 6.5V17l-3-2v-4.5z",
    path: "M2 6h16M3 12h2M8 12h2M13 12h4M14.5 9.5L17 12l-2.5 2.5",
    outlet: "M3 6v8l14-8v8zM10 10V4M7.5 4h5",
    bed: "M2 6h16M6 9v6M4 13l2 2 2-2M14 9v6M12 13l2 2 2-2",
    weather: "M6 12.5a3.2 3.2 0 0 1-.3-6.4a4.5 4.5 0 0 1 8.6.4a3 3 0 0 1-.3 6zM7 15l-.7 2M10.5 15l-.7 2M14 15l-.7 2",
    stack: "M3 17V9l4 2V9l4 2V3h4v14z",

    stock: "M3.5 4.5h13v11h-13zM3.5 10h13M6 12.7h8",
    constant: "M5 8h10M5 12h10",
    data: "M3 4h14v12H3zM3 8h14M8 8v8",
    table: "M3 3v14h14M5.5 14.5C11 14.5 13 12 16 5",
    raster: "M3 3h14v14H3zM3 7.7h14M3 12.3h14M7.7 3v14M12.3 3v14",
    asked: "M6.5 7a3.5 3.5 0 1 1 5 3.1c-1 .5-1.5 1.2-1.5 2.4M10 16v.3",
    shared: "M3 16l7-11 7 11zM6.5 11h7",
    alias: "M4 16c0-6 3-8 11-8M11.5 4l4 4-4 4",
    formulas: "M13.5 4c-2.5-1-3.3.5-3.7 2.5l-1.3 7C8 16 7 17 5 16M6.5 8.5h6",
    decide: "M3 4h14v12H3zM3 8h14M3 12h14M12 4v12",
    rules: "M10 2.5l7.5 7.5-7.5 7.5L2.5 10zM7.5 10l2 2 3-3.5",
    module: "M6 6h8v8H6zM8.5 3v3M11.5 3v3M8.5 14v3M11.5 14v3M3 8.5h3M3 11.5h3M14 8.5h3M14 11.5h3",
    sql: "M4 5.5c0-3.3 12-3.3 12 0s-12 3.3-12 0v9c0 3.3 12 3.3 12 0v-9M4 10c0 3.3 12 3.3 12 0",
    track: "M4 9V8a3 3 0 0 1 3-3h9M13.5 2.5L16 5l-2.5 2.5M16 11v1a3 3 0 0 1-3 3H4M6.5 12.5L4 15l2.5 2.5",
};

/** @type {(name: string) => SVGElement} */
const icon = name => svg("svg", {class: `icon icon-${name}`, viewBox: "0 0 20 20", width: 16, height: 16, "aria-hidden": "true"},
    svg("path", {d: ICONS[name] || ICONS.object}));

/** @type {(name: string, label: string, click: EventListener, attributes?: Attributes) => HTMLElement} */
const iconButton = (name, label, click, attributes = {}) =>
    button(icon(name), click, {class: "tool", title: label, "aria-label": label, ...attributes});
