/* Gives a place to each node of a level that has none. Water runs from left to right, and the rest is set below it.
 * What lies outside the level stands at its sides. */
/* global dagre, groupBy */
/* exported layOutLevel, boxAround */

/** @typedef {{left: number, top: number, right: number, bottom: number}} Extent */

const NODE_GAP = 16, RANK_GAP = 36, FLOW_GAP = 64, BLOCK_GAP = 28, LEVEL_ASPECT = 1.9;
const MOST_RANKED_EDGES = 220; // dagre would take over a second

/** @type {(nodes: DiagramNode[]) => Extent} */
const boxAround = nodes => ({
    left: Math.min(...nodes.map(({x, width}) => x - width / 2)), right: Math.max(...nodes.map(({x, width}) => x + width / 2)),
    top: Math.min(...nodes.map(({y, height}) => y - height / 2)), bottom: Math.max(...nodes.map(({y, height}) => y + height / 2)),
});

/** @type {(nodes: DiagramNode[], left: number, top: number) => void} */
function moveBlock(nodes, left, top) {
    const box = boxAround(nodes);
    nodes.forEach(node => Object.assign(node, {x: node.x + left - box.left, y: node.y + top - box.top}));
}

/** The groups that the edges join, the largest first.
 * @type {(nodes: DiagramNode[], edges: DiagramEdge[]) => DiagramNode[][]} */
function joinedGroups(nodes, edges) {
    const leaders = new Map(nodes.map(node => [node, node]));
    const leaderOf = node => leaders.get(node) === node ? node : leaderOf(leaders.get(node));
    edges.forEach(({from, to}) => leaders.set(leaderOf(from), leaderOf(to)));
    return [...groupBy(nodes, leaderOf).values()].sort((a, b) => b.length - a.length);
}

/** @type {(nodes: DiagramNode[], edges: DiagramEdge[]) => DiagramEdge[]} */
function edgesAmong(nodes, edges) {
    const among = new Set(nodes);
    return edges.filter(({from, to}) => among.has(from) && among.has(to));
}

/** A rank that is far too tall, as where fifty wells feed one pool, is folded into several columns, and a chain that is far too
 * long into several rows. A branching network stays as it is, since its edges would cross.
 * @type {(nodes: DiagramNode[], edges: DiagramEdge[]) => void} */
function foldRanks(nodes, edges) {
    const ranks = [...groupBy(nodes, ({x}) => Math.round(x))].sort(([a], [b]) => a - b).map(([, rank]) => rank.sort((a, b) => a.y - b.y));
    const most = Math.max(12, Math.ceil(Math.sqrt(nodes.length) * 1.4));
    const isChain = ranks.length > 16 && nodes.length < 2 * ranks.length;
    const isFan = ranks.some(rank => rank.length > most) && ["from", "to"].some(end => new Set(edges.map(edge => edge[end])).size <= 3);
    if (!isChain && !isFan)
        return;
    const columns = ranks.flatMap(rank => Array.from({length: Math.ceil(rank.length / most)}, (_, i) => rank.slice(i * most, (i + 1) * most)));
    const width = Math.max(...nodes.map(node => node.width)) + RANK_GAP, height = Math.max(...nodes.map(node => node.height)) + NODE_GAP;
    const across = columns.length > 16 ? 10 : 16, tallest = Math.max(...columns.map(column => column.length));
    columns.forEach((column, i) => {
        const row = Math.floor(i / across), place = row % 2 ? across - 1 - i % across : i % across;
        column.forEach((node, j) => Object.assign(node, {x: place * width, y: (row * (tallest + 0.6) + j - column.length / 2) * height}));
    });
}

/** Leaves out the edges that would close a loop. A part's own `flows_to` is the last to go, and a read the first.
 * @type {(edges: DiagramEdge[]) => DiagramEdge[]} */
function withoutLoops(edges) {
    const weakness = ({kind, from, via}) => kind === "read" ? 2 + Number(from.source === "stock") : Number(kind === "flow" && !via.includes(from.path));
    const onward = new Map(edges.flatMap(({from, to}) => [[from, []], [to, []]]));
    const leads = (from, to) => {
        const reached = new Set([from]);
        reached.forEach(node => onward.get(node).forEach(next => reached.add(next)));
        return reached.has(to);
    };
    return [...edges].sort((a, b) => weakness(a) - weakness(b)).slice(0, MOST_RANKED_EDGES)
        .filter(({from, to}) => !leads(to, from) && onward.get(from).push(to));
}

/** @type {(nodes: DiagramNode[], edges: DiagramEdge[]) => void} */
function rankNodes(nodes, edges) {
    const hasFlows = edges.some(({kind}) => kind === "flow"), names = new Map(nodes.map((node, i) => [node, `n${i}`]));
    const graph = new dagre.graphlib.Graph().setGraph({rankdir: "LR", nodesep: NODE_GAP, ranksep: hasFlows ? FLOW_GAP : RANK_GAP, edgesep: 0});
    nodes.forEach(node => graph.setNode(names.get(node), {width: node.width, height: node.height}));
    withoutLoops(edges).forEach(({kind, from, to}) => graph.setEdge(names.get(from), names.get(to), {weight: kind === "read" ? 1 : 4}));
    dagre.layout(graph);
    nodes.forEach(node => Object.assign(node, {x: graph.node(names.get(node)).x, y: graph.node(names.get(node)).y}));
    foldRanks(nodes, edges);
    closeGaps(nodes);
}

/** dagre keeps lanes for its own edges, which ours do not need. This takes out the bands that hold no node.
 * @type {(nodes: DiagramNode[]) => void} */
function closeGaps(nodes) {
    let bottom = -Infinity, lift = 0;
    for (const node of [...nodes].sort((a, b) => a.y - a.height / 2 - (b.y - b.height / 2))) {
        lift += Number.isFinite(bottom) ? Math.max(0, node.y - node.height / 2 - bottom - NODE_GAP) : 0;
        bottom = Math.max(bottom, node.y + node.height / 2);
        node.y -= lift;
    }
}

/** Sets blocks side by side, in rows.
 * @type {(blocks: DiagramNode[][]) => void} */
function packBlocks(blocks) {
    const sizes = blocks.map(boxAround).map(({left, right, top, bottom}) => ({width: right - left, height: bottom - top}));
    const area = sizes.reduce((sum, {width, height}) => sum + (width + NODE_GAP) * (height + NODE_GAP), 0);
    const room = Math.max(Math.sqrt(area * LEVEL_ASPECT), 480, ...sizes.map(({width}) => width));
    let left = 0, top = 0, bottom = 0;
    blocks.forEach((block, i) => {
        const gap = block.length > 1 ? BLOCK_GAP : NODE_GAP, before = blocks[i - 1];
        const isOtherSort = before?.length === 1 && (before[0].kind === "object") !== (block[0].kind === "object");
        if (left + sizes[i].width > room || isOtherSort)
            [left, top] = [0, bottom];
        moveBlock(block, left, top);
        left += sizes[i].width + gap;
        bottom = Math.max(bottom, top + sizes[i].height + gap);
    });
}

/** Where water joins the objects, it alone orders them, and the other nodes stand in rows below. Nor does a read
 * order what a stock gains and loses.
 * @type {(nodes: DiagramNode[], edges: DiagramEdge[]) => void} */
function arrangeAll(nodes, edges) {
    const flows = edges.filter(({kind}) => kind === "flow");
    const flowing = new Set(edges.filter(({kind}) => kind !== "read").flatMap(({from, to}) => [from, to]));
    const ranking = flows.length > 1 ? flows :
        edges.filter(({kind, from, to, isIndirect}) => kind !== "read" || !(isIndirect || (flowing.has(from) && flowing.has(to))));
    const blocks = joinedGroups(nodes, ranking);
    for (const block of blocks)
        if (block.length > 1)
            rankNodes(block, edgesAmong(block, ranking));
        else
            Object.assign(block[0], {x: 0, y: 0});
    packBlocks(blocks);
}

/** Moves it down until it covers none of the others.
 * @type {(node: DiagramNode, others: DiagramNode[]) => void} */
function findRoom(node, others) {
    const covers = other => Math.abs(node.x - other.x) < (node.width + other.width) / 2 + 8 &&
        Math.abs(node.y - other.y) < (node.height + other.height) / 2 + 8;
    for (let other; (other = others.find(covers));)
        node.y = other.y + (node.height + other.height) / 2 + NODE_GAP;
}

/** @type {(node: DiagramNode, placed: DiagramNode[], edges: DiagramEdge[]) => void} */
function placeByNeighbour(node, placed, edges) {
    const edge = edges.find(({from, to}) => (from === node && placed.includes(to)) || (to === node && placed.includes(from)));
    const box = boxAround(placed), other = edge && (edge.to === node ? edge.from : edge.to);
    Object.assign(node, other ? {x: other.x + (edge.to === node ? 1 : -1) * ((node.width + other.width) / 2 + RANK_GAP), y: other.y} :
        {x: box.left + node.width / 2, y: box.bottom + BLOCK_GAP + node.height / 2});
    findRoom(node, placed);
}

/** Those that mostly give stand at the left, and those that take at the right, each as high as its neighbours.
 * @type {(outside: DiagramNode[], box: Extent, edges: DiagramEdge[]) => void} */
function placeOutside(outside, box, edges) {
    const gap = edges.some(({kind, from, to}) => kind === "flow" && (from.outside || to.outside)) ? FLOW_GAP + NODE_GAP : RANK_GAP;
    for (const node of outside) {
        const own = edges.filter(({from, to}) => from === node || to === node);
        const gives = own.reduce((sum, {kind, from}) => sum + (from === node ? 1 : -1) * (kind === "flow" ? 1000 : 1), 0) > 0;
        node.x = gives ? box.left - gap - node.width / 2 : box.right + gap + node.width / 2;
        node.y = own.reduce((sum, {from, to}) => sum + (from === node ? to : from).y, 0) / own.length;
    }
    outside.sort((a, b) => a.y - b.y).forEach((node, i) => findRoom(node, outside.slice(0, i)));
}

/** Each node outside must have an edge.
 * @type {(nodes: DiagramNode[], edges: DiagramEdge[], positions: Map<string, Point>) => void} */
function layOutLevel(nodes, edges, positions) {
    const inside = nodes.filter(({outside}) => !outside), placed = inside.filter(({key}) => positions.has(key));
    placed.forEach(node => Object.assign(node, positions.get(node.key)));
    if (!placed.length)
        arrangeAll(inside, edgesAmong(inside, edges));
    for (const node of placed.length ? inside.filter(({key}) => !positions.has(key)) : []) {
        placeByNeighbour(node, placed, edges);
        placed.push(node);
    }
    placeOutside(nodes.filter(({outside}) => outside), boxAround(inside), edges);
}
