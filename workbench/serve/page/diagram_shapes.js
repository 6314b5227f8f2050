/* Draws the diagram's nodes and edges. */
/* global ICONS, counted, entryDetail, entryIcon, entryKindText, executorText, fill, lastName, svg */
/* exported sizeNode, nodeShape, edgeShape, edgeCourse, arrowMarkers, fillNode */

const MOST_LABEL_CHARACTERS = 26, LONGEST_FULL_SIZE_VALUE = 12, BADGE_STEP = 15;

/** @type {?CanvasRenderingContext2D} */
let labelRuler = null;

/** @type {(text: string) => string} */
const shortened = text => text.length > MOST_LABEL_CHARACTERS ? `${text.slice(0, MOST_LABEL_CHARACTERS - 1)}…` : text;

/** @type {(node: DiagramNode) => string} */
function nodeDetail(node) {
    if (node.kind === "object" && !node.type)
        return node.children ? counted(node.children, "object") : "object";
    return shortened(entryDetail(node.label.endsWith("]") ? {...node, value: null} : node));
}

/** It leaves room for a value under the name.
 * @type {(node: DiagramNode) => {width: number, height: number}} */
function sizeNode(node) {
    labelRuler = labelRuler ||
        Object.assign(document.createElement("canvas").getContext("2d"), {font: `600 13px ${getComputedStyle(document.body).fontFamily}`});
    const isCard = node.kind === "object" && !node.outside;
    const widthOf = text => labelRuler.measureText(shortened(text)).width, isBrief = node.source === "constant" || node.kind === "process";
    const text = Math.max(widthOf(node.label), node.outside ? 0 : Math.max(widthOf(nodeDetail(node)) * 0.82, isBrief ? 40 : 92, widthOf(node.headline?.name ?? "") * 0.76));
    return {width: Math.ceil(text / 4) * 4 + (isCard ? 44 : 36), height: isCard ? 52 : node.outside ? 26 : 36};
}

/** @type {(name: string, x: number, y: number, size: number, title?: string) => SVGElement} */
const glyph = (name, x, y, size, title) => svg("g", {class: `glyph glyph-${name}`, transform: `translate(${x} ${y}) scale(${size / 20})`},
    title && [svg("title", {}, title), svg("circle", {cx: 10, cy: 10, r: 13})], svg("path", {d: ICONS[name] || ICONS.object}));

/** Marks on an object's top edge tell of its stocks, and of its executors other than formulas.
 * @type {(node: DiagramNode) => SVGElement[]} */
function nodeBadges({executors = {}, stocks, width}) {
    const kinds = Object.keys(executors).filter(kind => kind && kind !== "formulas");
    const marks = [...stocks ? [["stock", counted(stocks, "stock")]] : [], ...kinds.map(kind => [kind, executorText(kind)])];
    return marks.map(([name, title], i) => glyph(name, width - 20 - i * (BADGE_STEP + 2), -6, 12, title));
}

/** @type {(node: DiagramNode, id: string) => SVGElement} */
function nodeShape(node, id) {
    const {kind, source, water, outside, width, height, label, path, about} = node, isCard = kind === "object" && !outside;
    const radius = source === "stock" || kind === "process" ? 3 : kind === "object" ? 8 : height / 2, left = isCard ? 36 : 28;
    const classes = ["diagram-node", `is-${kind}`, source && `is-${source}`, water && "is-water", outside && "is-outside"];
    return svg("g", {id, class: classes.filter(Boolean).join(" "), role: "option", "data-path": path, "aria-label": `${label}, ${entryKindText(node)}`},
        svg("title", {}, `${path}: ${entryKindText(node)}${about ? `\n${about}` : ""}`),
        isCard && node.children > 0 && svg("rect", {class: "under", x: 3, y: 3, width, height, rx: radius}),
        svg("rect", {class: "body", width, height, rx: radius}),
        glyph(entryIcon(node), 9, (height - (isCard ? 20 : 14)) / 2, isCard ? 20 : 14),
        svg("g", {class: "words", transform: `translate(${left} ${height / 2})`}, svg("text", {class: "name", y: outside ? 4 : -3}, shortened(label)),
            !outside && svg("text", {class: "detail", y: isCard ? 12 : 11}), isCard && svg("text", {class: "value", y: 26})),
        isCard && nodeBadges(node),
        (kind === "object" || kind === "resource") && svg("g", {class: "handle", transform: `translate(${width} ${height / 2})`},
            svg("title", {}, kind === "object" ? "Drag to where it flows" : "Drag to what is to read it"),
            svg("circle", {r: 11, class: "reach"}), svg("circle", {r: 6.5}), svg("path", {d: "M-3 0h6M.5-2.5L3 0 .5 2.5"})));
}

/** A resource's value takes the place of its unit. An object shows its headline's, under that resource's name.
 * @type {(node: DiagramNode, shape: SVGElement, value: string) => void} */
function fillNode(node, shape, value) {
    const detail = shape.querySelector(".detail"), hasOwnLine = Boolean(node.headline && value);
    if (!detail)
        return;
    fill(detail, hasOwnLine ? shortened(node.headline.name) : value || nodeDetail(node)).classList.toggle("value", Boolean(value) && !hasOwnLine);
    shape.classList.toggle("has-value", hasOwnLine);
    if (node.kind === "object")
        fill(detail.nextElementSibling, value).classList.toggle("is-long", value.length > LONGEST_FULL_SIZE_VALUE);
}

/** Where an edge leaves `node` for `other`, and in which direction. `shift` parts two edges that join the same nodes.
 * @type {(node: DiagramNode, other: DiagramNode, shift: number) => Point & {dx: number, dy: number}} */
function edgeEnd(node, other, shift) {
    const across = other.x - node.x, down = other.y - node.y;
    if (Math.abs(across) > (node.width + other.width) / 2 + 12) {
        const slide = Math.max(-0.3, Math.min(0.3, down / 300)) * node.height;
        return {x: node.x + Math.sign(across) * (node.width / 2 + 1), y: node.y + slide + shift, dx: Math.sign(across), dy: 0};
    }
    const side = Math.sign(down) || 1, slide = Math.max(-0.3, Math.min(0.3, across / 300)) * node.width;
    return {x: node.x + slide + shift, y: node.y + side * (node.height / 2 + 1), dx: 0, dy: side};
}

/** @type {(points: Point[], t: number) => Point} */
function alongCurve([a, b, c, d], t) {
    const mix = axis => (1 - t) ** 3 * a[axis] + 3 * (1 - t) ** 2 * t * b[axis] + 3 * (1 - t) * t ** 2 * c[axis] + t ** 3 * d[axis];
    return {x: mix("x"), y: mix("y")};
}

/** A curve between its nodes, as the `d` of a path. It bows as little as will keep it clear of the `obstacles`.
 * @type {(edge: DiagramEdge, obstacles: DiagramNode[]) => {d: string, middle: Point}} */
function edgeCourse({kind, from, to, isMutual}, obstacles) {
    const shift = isMutual ? (from.key < to.key ? -6 : 6) : 0, start = edgeEnd(from, to, shift), end = edgeEnd(to, from, shift);
    const reach = Math.max(16, Math.abs(start.dx ? end.x - start.x : end.y - start.y) * 0.4);
    const curve = bow => {
        const pull = ({x, y, dx, dy}) => ({x: x + dx * (bow ? reach / 2 : reach) + (dx ? 0 : bow), y: y + dy * reach + (dx ? bow : 0)});
        return [start, pull(start), pull(end), end];
    };
    const others = obstacles.filter(node => node !== from && node !== to);
    const hits = points => Array.from({length: 19}, (_, i) => alongCurve(points, (i + 1) / 20)).filter(({x, y}) =>
        others.some(node => Math.abs(x - node.x) < node.width / 2 + 5 && Math.abs(y - node.y) < node.height / 2 + 5)).length;
    let best = curve(0), least = others.length ? hits(best) : 0;
    for (const bow of [30, 50, 75, ...kind === "read" ? [] : [105, 140, 180]].flatMap(size => [size, -size])) {
        const count = least ? hits(curve(bow)) : 0;
        if (count < least)
            [best, least] = [curve(bow), count];
    }
    const [first, ...rest] = best.map(({x, y}) => `${x.toFixed(1)} ${y.toFixed(1)}`);
    return {d: `M${first}C${rest.join(" ")}`, middle: alongCurve(best, 0.5)};
}

/** A flow that starts deeper than its node, as from an outlet, bears that name.
 * @type {(edge: DiagramEdge) => SVGElement} */
function edgeShape({kind, from, to, via, isIndirect}) {
    const meaning = {
        flow: `${via.join(", ")} flows to ${to.path}`,
        gain: `${from.path} adds to the stock ${to.path}`,
        loss: `${to.path} takes from the stock ${from.path}`,
        read: `${to.path} reads ${[...new Set(via)].join(", ")}${isIndirect ? ", through the inner workings" : ""}`,
    }[kind];
    const deeper = kind === "flow" && !from.outside ? via.filter(path => path !== from.path).map(lastName) : [];
    return svg("g", {class: `diagram-edge is-${kind}${isIndirect ? " is-indirect" : ""}`, "data-from": from.path, "data-to": to.path},
        svg("title", {}, meaning),
        svg("path", {class: "reach"}), svg("path", {class: "course"}), svg("text", {}, deeper.length > 2 ? `${deeper[0]}, …` : deeper.join(", ")));
}

/** @type {() => SVGElement} */
const arrowMarkers = () => svg("defs", {}, ["flow", "read", "near"].map(name =>
    svg("marker", {id: `arrow-${name}`, viewBox: "0 0 10 10", refX: 8.5, refY: 5, markerUnits: "userSpaceOnUse", orient: "auto",
        markerWidth: name === "flow" ? 11 : 8, markerHeight: name === "flow" ? 11 : 8}, svg("path", {d: "M0 .5L10 5 0 9.5 2 5z"}))));
