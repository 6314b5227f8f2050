/* Which nodes and edges the diagram draws for a level. */
/* global groupBy, nodeKey, sizeNode, state */
/* exported levelGraph, innerWorkings, hidesSelection, isSelectedNode */

/**
 * @typedef {Entry & {outside: boolean, headline?: Entry, executors?: Object<string, true>, stocks?: number, key: string, label: string,
 *     x: number, y: number, width: number, height: number}} DiagramNode `x` and `y` are of its centre.
 *
 * @typedef {object} DiagramEdge
 * @property {"flow"|"gain"|"loss"|"read"} kind A flow is a `flows_to`. A gain or loss is a term of a stock's rate, and runs as the amount does.
 * @property {DiagramNode} from
 * @property {DiagramNode} to
 * @property {string[]} via some of the entries that it starts from
 * @property {boolean} [isMutual] another edge runs the other way
 * @property {boolean} [isIndirect] it passes through nodes that are hidden, and shows only while one of its ends is selected
 *
 * @typedef {object} Level as `outline_level` gives it
 * @property {string} path
 * @property {DiagramNode[]} nodes
 * @property {{kind: "flow"|"read", from: number, to: number, via: string[]}[]} edges
 * @property {number} count of the nodes inside, on all its pages
 * @property {number} page
 * @property {number} first
 * @property {number} leftOut how many links and reads are not among the edges, for lack of room
 *
 * @typedef {{reads: boolean, constants: boolean, outside: boolean, workings: boolean}} DiagramShows
 */

/** @type {(path: string) => string} */
const withoutElement = path => path.replace(/\[.*/, "");

/** @type {(node: Entry) => boolean} */
const isSelectedNode = ({path, kind}) => withoutElement(path) === withoutElement(state.selection) && kind === (state.selectionKind ?? kind);

/** The sign of each name that is a whole term of a rate such as `inflow - spill - 0.1 * volume`.
 * @type {(rate: string) => Map<string, "gain"|"loss">} */
function rateTerms(rate) {
    let flat = rate.trim();
    while (/\([^()]*\)/.test(flat))
        flat = flat.replace(/\([^()]*\)/g, "#");
    const terms = [...flat.matchAll(/(?:^([+-]?)|(?<![-+*/^\s])\s*([+-]))\s*([A-Za-z_][\w.]*)(?=\s*(?:[+-]|$))/g)];
    return new Map(terms.map(([, first, sign, name]) => [name, (first || sign) === "-" ? "loss" : "gain"]));
}

/** @type {(term: DiagramNode, stock: DiagramNode) => ?("gain"|"loss")} */
function termKind(term, stock) {
    const terms = stock.source === "stock" && term.kind === "resource" ? rateTerms(stock.text ?? "") : null;
    return terms?.get(withoutElement(term.name)) ?? terms?.get(withoutElement(term.path));
}

/** The members that only the library speaks of, but for its stocks and what a plain stock gains and loses.
 * @type {(level: Level) => Set<number>} */
function innerWorkings({nodes, edges}) {
    const terms = new Set(edges.filter(({from, to}) => !nodes[to].name.endsWith("]") && termKind(nodes[from], nodes[to])).map(({from}) => from));
    const isHidden = ({kind, outside, inherited, file, source}, i) =>
        kind !== "object" && !outside && inherited && file?.startsWith("situ:") && source !== "stock" && !terms.has(i);
    return new Set(nodes.flatMap((node, i) => isHidden(/** @type {any} */ (node), i) ? [i] : []));
}

/** @type {(level: Level, shows: DiagramShows) => Set<number>} */
function hiddenNodes(level, shows) {
    const hidden = shows.workings ? new Set() : innerWorkings(level);
    level.nodes.forEach(({source, outside}, i) => ((source === "constant" && !shows.constants) || (outside && !shows.outside)) && hidden.add(i));
    return hidden;
}

/** @type {(level: Level, shows: DiagramShows) => boolean} */
const hidesSelection = (level, shows) => [...hiddenNodes(level, shows)].some(i => !level.nodes[i].outside && isSelectedNode(level.nodes[i]));

/** A read that passes through hidden nodes inside the level joins the nodes at its ends.
 * @type {(edges: DiagramEdge[], hidden: Set<DiagramNode>) => DiagramEdge[]} */
function bridgeHidden(edges, hidden) {
    const onward = groupBy(edges.filter(({kind}) => kind === "read"), ({from}) => from);
    const bridges = [...onward].filter(([from]) => !hidden.has(from)).flatMap(([from, own]) => {
        const direct = new Set(own.map(({to}) => to)), reached = new Set(direct);
        reached.forEach(node => hidden.has(node) && !node.outside && onward.get(node)?.forEach(({to}) => reached.add(to)));
        return [...reached].filter(to => to !== from && !direct.has(to) && !(from.outside && to.outside))
            .map(to => /** @type {DiagramEdge} */ ({kind: "read", from, to, via: [from.path], isIndirect: true}));
    });
    return [...edges, ...bridges].filter(({from, to}) => !hidden.has(from) && !hidden.has(to));
}

/** A read between two nodes that a flow joins is left out, since it would only cover the flow.
 * @type {(level: Level, shows: DiagramShows) => {nodes: DiagramNode[], edges: DiagramEdge[]}} */
function levelGraph(level, shows) {
    const all = level.nodes.map(entry => {
        const label = (entry.outside ? entry.path : entry.name).replace(/\[.*/, "[ ]"), node = {...entry, label, key: nodeKey(entry)};
        return Object.assign(node, sizeNode(node));
    });
    const hidden = new Set([...hiddenNodes(level, shows)].map(i => all[i]));
    const every = bridgeHidden(level.edges.map(({kind, from, to, via}) => ({kind, via, from: all[from], to: all[to]})), hidden).map(edge => {
        const kind = edge.kind === "read" && !edge.isIndirect && termKind(edge.from, edge.to);
        return kind === "loss" ? {...edge, kind, from: edge.to, to: edge.from} : {...edge, kind: kind || edge.kind};
    });
    const pair = (from, to) => `${from.key} ${to.key}`;
    const flowing = new Set(every.filter(({kind}) => kind !== "read").flatMap(({from, to}) => [pair(from, to), pair(to, from)]));
    const edges = every.filter(({kind, from, to}) => kind !== "read" || !flowing.has(pair(from, to)));
    const pairs = new Set(edges.map(({from, to}) => pair(from, to))), joined = new Set(edges.filter(({isIndirect}) => !isIndirect).flatMap(({from, to}) => [from, to]));
    const nodes = new Set(all.filter(node => !hidden.has(node) && (!node.outside || joined.has(node))));
    return {nodes: [...nodes], edges: edges.filter(({from, to}) => nodes.has(from) && nodes.has(to))
        .map(edge => ({...edge, isMutual: pairs.has(pair(edge.to, edge.from))}))};
}
