/* Lays out and draws the graph of processes and resources. */
/* global button, byId, counted, dagre, fill, fillSelect, foldGraph, formatNumber, html, keepState, lastName, manner, note, parentPath,
   pooled, svg */
/* exported GraphView */

const MOST_NODES = 60, MOST_EDGES = 200, MOST_LINE_CHARACTERS = 34, LINE_HEIGHT = 15, LEAST_GRAPH_SCALE = 0.7;

/** @type {(text: string) => string} */
const clipped = text => [...text].length > MOST_LINE_CHARACTERS ? `${[...text].slice(0, MOST_LINE_CHARACTERS - 1).join("")}…` : text;

/** @type {(lines: string[]) => {width: number, height: number}} */
function nodeSize(lines) {
    const ruler = document.createElement("canvas").getContext("2d"), family = getComputedStyle(document.body).fontFamily;
    const widths = lines.map((line, i) => {
        ruler.font = `${i ? "11px" : "600 13px"} ${family}`;
        return ruler.measureText(clipped(line)).width;
    });
    return {width: Math.max(...widths) + 24, height: lines.length * LINE_HEIGHT + 14};
}

/** @type {(nodes: GraphNode[], edges: GraphEdge[], rankdir: string) => any} */
function layOut(nodes, edges, rankdir) {
    const layout = new dagre.graphlib.Graph().setGraph({rankdir, nodesep: 16, edgesep: 12, ranksep: 40, marginx: 16, marginy: 16});
    nodes.forEach(node => layout.setNode(node.id, nodeSize(node.lines)));
    edges.forEach(({from, to}) => layout.setEdge(from, to, {}));
    dagre.layout(layout);
    return layout;
}

/** dagre's own size leaves out the arrows that go round the outside.
 * @type {(layout: any) => {left: number, top: number, width: number, height: number}} */
function frameOf(layout) {
    const points = layout.edges().flatMap(edge => layout.edge(edge).points);
    const extent = (values, size) => [Math.min(0, ...values), Math.max(size, ...values)];
    const [left, right] = extent(points.map(({x}) => x), layout.graph().width);
    const [top, bottom] = extent(points.map(({y}) => y), layout.graph().height);
    return {left, top, width: right - left, height: bottom - top};
}

/** Rounds the corners of a line.
 * @type {(points: {x: number, y: number}[]) => string} */
function curveThrough(points) {
    const at = ({x, y}) => `${x} ${y}`, between = (a, b) => `${(a.x + b.x) / 2} ${(a.y + b.y) / 2}`;
    const bends = points.slice(1, -1).map((point, i) => `Q${at(point)} ${between(point, points[i + 2])}`);
    return `M${at(points[0])}L${between(points[0], points[1])}${bends.join("")}L${at(points[points.length - 1])}`;
}

/** The object and those above it, the root first.
 * @type {(object: string) => string[]} */
const lineage = object => object ? [...lineage(parentPath(object)), object] : [""];

class GraphView {
    /** @param {(path: string) => void} chart */
    constructor(chart) {
        this.chart = chart;
        byId("graph-object").addEventListener("change", () => this.draw());
        byId("graph-constants").addEventListener("change", () => this.draw());
    }

    /** @param {Run} run */
    show(run) {
        this.run = run;
        const objects = new Set(["", ...[...run.resources, ...run.processes].flatMap(index => lineage(parentPath(pooled(index).path)))]);
        fillSelect(byId("graph-object"), [...objects].map(path => [path, path || "the whole model"]));
        this.draw();
    }

    /** @param {string} object */
    open(object) {
        byId("graph-object").value = object;
        this.draw();
        byId("graph-trail").lastElementChild.focus();
    }

    /** @returns {void} */
    draw() {
        const focus = byId("graph-object").value, all = foldGraph(this.run, focus, byId("graph-constants").checked);
        const nodes = all.nodes.slice().sort((a, b) => Number(a.outside) - Number(b.outside)).slice(0, MOST_NODES);
        const ids = new Set(nodes.map(node => node.id));
        const edges = all.edges.filter(({from, to}) => ids.has(from) && ids.has(to)).slice(0, MOST_EDGES);
        fill(byId("graph-trail"), lineage(focus).map(path => [path && " › ",
            button(lastName(path) || "Whole model", () => this.open(path), {class: "link", "aria-current": path === focus && "location"})]));
        fill(byId("graph-canvas"), nodes.length ? this.picture(nodes, edges) : note("Nothing here changes."));
        fill(byId("graph-details"));
        keepState();
        const {processes, counts} = this.run;
        fill(byId("graph-note"), (nodes.length < all.nodes.length || edges.length < all.edges.length) &&
            `This view has room for ${nodes.length} of ${counted(all.nodes.length, "node")} and ${edges.length} of ` +
            `${counted(all.edges.length, "arrow")}: open an object to see its own. `,
        processes.length < counts.processes &&
            `The page has ${formatNumber(processes.length)} of the model's ${counted(counts.processes, "process", "processes")}.`);
    }

    /** @param {GraphNode[]} nodes @param {GraphEdge[]} edges @returns {SVGElement} */
    picture(nodes, edges) {
        const room = byId("graph-canvas").clientWidth, fits = layout => layout.graph().width * 0.85 <= room;
        const across = layOut(nodes, edges, "LR"), down = fits(across) ? across : layOut(nodes, edges, "TB");
        const layout = down.graph().width < across.graph().width ? down : across, {left, top, width, height} = frameOf(layout);
        const arrows = edges.map(edge => svg("path",
            {class: "edge", d: curveThrough(layout.edge(edge.from, edge.to).points), "marker-end": "url(#arrow)",
                "marker-start": edge.mutual && "url(#arrow)"},
            svg("title", {}, [...edge.carries].slice(0, 20).join("\n"))));
        const light = id => arrows.forEach((arrow, i) => arrow.classList.toggle("lit", edges[i].from === id || edges[i].to === id));
        return svg("svg", {viewBox: `${left} ${top} ${width} ${height}`,
            style: `max-width: ${width}px; min-width: ${width * LEAST_GRAPH_SCALE}px`},
            svg("marker", {id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 8, markerHeight: 8,
                markerUnits: "userSpaceOnUse", orient: "auto-start-reverse"}, svg("path", {d: "M0 0.5L8 4L0 7.5z"})),
            arrows, nodes.map(node => this.box(node, layout.node(node.id), light)));
    }

    /**
     * @param {GraphNode} node
     * @param {{x: number, y: number, width: number, height: number}} place
     * @param {(id: ?string) => void} light
     * @returns {SVGElement}
     */
    box(node, {x, y, width, height}, light) {
        const click = () => node.kind === "object" ? this.open(node.path) : this.describe(node);
        const keydown = event => {
            if (event.key === "Enter" || event.key === " ") {
                event.preventDefault();
                click();
            }
        };
        const enter = () => light(node.id), leave = () => light(null);
        return svg("g", {
            class: `node ${node.kind}${node.outside ? " outside" : ""}`, "data-node": node.id, tabindex: 0, role: "button",
            transform: `translate(${x} ${y - height / 2})`, click, keydown, mouseenter: enter, mouseleave: leave, focus: enter, blur: leave,
        }, svg("rect", {x: -width / 2, width, height, rx: node.kind === "resource" ? 14 : 4}),
        node.lines.map((line, i) => svg("text", {y: 18 + i * LINE_HEIGHT, class: i === 0 && "name"}, clipped(line))));
    }

    /** @param {GraphNode} node */
    describe({path, resource, processes}) {
        const line = (label, text) => text && html("p", {}, html("small", {}, `${label} `), text);
        const paths = list => list.map(index => pooled(index).path).join(", ");
        fill(byId("graph-details"),
            html("h3", {}, path, " ", resource && this.run.seriesOf(path) && button("Chart it", () => this.chart(path))),
            [...new Set([resource, ...processes].map(thing => thing && thing.about))].map(about => about && html("p", {}, about)),
            processes.map(process => [line("Runs as", manner(process)), line("From", process.origin),
                line("Reads", paths(process.inputs)), line("Writes", paths(process.outputs))]));
        byId("graph-details").scrollIntoView({block: "nearest"});
    }
}
