/* The diagram: the inside of the object at `state.level`. diagram_input.js answers the pointer and the keys. */
/* global DiagramInput, Viewport, arrowMarkers, askOutline, boxAround, button, edgeCourse, edgeShape, emptyState, fill, fillNode, formatNumber,
   gestures, hidesSelection, html, icon, iconButton, innerWorkings, isLayoutFile, isSelectedNode, isWithin, latestOnly, layOutLevel,
   layoutEdits, levelGraph, nodeShape, parentPath, project, readPositions, runValueText, shell, showMenu, showNotice, state, svg,
   valuesAt, whenPageStarts */
/* exported diagram */

const MOST_BOWED_EDGES = 300;
/** @type {DiagramShows} */
const USUAL_SHOWS = {reads: true, constants: true, outside: true, workings: false};

class Diagram {
    constructor() {
        /** @type {?Level} */
        this.level = null;
        /** @type {Map<DiagramNode, SVGElement>} */
        this.nodes = new Map();
        /** @type {Map<DiagramEdge, SVGElement>} */
        this.edges = new Map();
        /** @type {?DiagramEdge} a flow that was clicked */
        this.pickedEdge = null;
        /** @type {?number} the page that the user has turned to */
        this.page = null;
        this.drawn = "";
        this.shows = state.kept("diagram.shows", USUAL_SHOWS);
        this.load = latestOnly(() => this.loadLevel());
        this.showValues = latestOnly(() => this.loadValues());
        this.content = svg("g");
        this.canvas = svg("svg", {id: "diagram", class: "model-view", tabindex: 0, role: "listbox", "aria-label": "Diagram"}, arrowMarkers(), this.content);
        this.viewport = new Viewport(this.canvas, this.content);
        this.crumbs = html("nav", {class: "crumbs", "aria-label": "Level"});
        this.empty = html("div", {class: "diagram-empty"});
        this.pages = html("div", {class: "diagram-pages"});
        this.element = shell.addPane({area: "centre", id: "diagram", title: "Diagram", order: 0,
            shown: () => this.load().then(() => this.revealSelection()), resized: () => this.viewport.follow()});
        this.element.classList.add("filled");
        this.element.append(html("div", {class: "toolbar diagram-bar"}, this.crumbs, this.pages, this.tools()), this.canvas, this.empty);
        this.input = new DiagramInput(this);
    }

    /** @returns {HTMLElement} */
    tools() {
        const within = "#diagram", enabled = () => shell.isShown("diagram");
        const commands = [
            {id: "add", title: "Add to this level…", icon: "plus", keys: "A Insert", run: () => gestures.emit("add", {part: null, parent: state.level})},
            {id: "arrange", title: "Arrange this level afresh", icon: "arrange", run: () => this.arrange()},
            {id: "zoom-out", title: "Zoom out", icon: "zoomOut", keys: "-", run: () => this.viewport.zoomBy(0.8)},
            {id: "zoom-in", title: "Zoom in", icon: "zoomIn", keys: "+ =", run: () => this.viewport.zoomBy(1.25)},
            {id: "fit", title: "Fit the level into view", icon: "fit", keys: "0", run: () => this.viewport.fitAll()},
        ];
        commands.forEach(command => shell.addCommand({...command, id: `diagram-${command.id}`, within, enabled}));
        shell.addCommand({id: "diagram-up", title: "Go up a level", keys: "Backspace Escape", within, enabled: () => Boolean(state.level), run: () => this.goUp()});
        const toggle = (name, label) => ({label, checked: this.shows[name], run: () => this.toggle(name)});
        const more = iconButton("more", "What the diagram shows", () =>
            showMenu([toggle("reads", "All reads"), toggle("constants", "Constants"), toggle("outside", "Neighbours outside this level"),
                toggle("workings", "Inner workings of the library's parts")], more));
        return html("div", {class: "diagram-tools"}, commands.map(({id}) => shell.commandButton(`diagram-${id}`)), more);
    }

    /** @param {keyof DiagramShows} name */
    toggle(name) {
        state.keep("diagram.shows", this.shows = {...this.shows, [name]: !this.shows[name]});
        if (this.level && hidesSelection(this.level, this.shows))
            state.select(state.level, "object");
        this.load();
    }

    /** @param {string} path of the level to go to */
    goUp(path = parentPath(state.level)) {
        const left = state.level.split(".").slice(0, path ? path.split(".").length + 1 : 1).join(".");
        state.set({level: path, selection: left, selectionKind: "object"});
        this.canvas.focus();
    }

    /** Where the nodes of the level stand now. @returns {Map<string, Point>} */
    positions() {
        return new Map([...this.nodes.keys()].filter(({outside}) => !outside).map(({key, x, y}) => [key, {x, y}]));
    }

    /** @returns {Promise<void>} */
    async arrange() {
        const edits = await layoutEdits(positions => [...positions.keys()].forEach(key => parentPath(key) === state.level && positions.delete(key)));
        if (edits.length)
            await project.edit(edits, "Arrange the diagram");
        this.viewport.fit();
    }

    /** @returns {?DiagramNode} */
    selectedNode() {
        return [...this.nodes.keys()].find(isSelectedNode);
    }

    /** @returns {void} */
    revealSelection() {
        this.viewport.follow();
        if (this.selectedNode())
            this.viewport.reveal(boxAround([this.selectedNode()]));
    }

    /** Goes to the level that has the selection, unless that is in view. @returns {void} */
    followSelection() {
        const {selection, level} = state, node = this.level?.path === level && this.selectedNode();
        this.pickedEdge = null;
        this.mark();
        if (node)
            return this.revealSelection();
        if (!selection || selection === level)
            return;
        this.page = null;
        state.set({level: parentPath(selection)});
        this.load();
    }

    /** @returns {Promise<void>} */
    async loadLevel() {
        if (!shell.isShown("diagram"))
            return;
        const {outline, level: path, selection} = state, around = this.page === null && isWithin(selection, path) ? selection : "";
        const {level} = outline ? await askOutline("outline_level", {path, around, page: this.page ?? 0}) : {level: null};
        if (path !== state.level)
            return;
        if (!level && path && outline && outline.condition !== "none")
            return state.set({level: parentPath(path)});
        const positions = !level ? new Map() : await readPositions().catch(error => {
            showNotice(error.message, {kind: "caution"});
            return new Map();
        });
        if (level && hidesSelection(level, this.shows))
            this.shows = {...this.shows, constants: true, workings: this.shows.workings || hidesSelection(level, {...this.shows, constants: true})};
        const drawn = JSON.stringify([outline?.model, outline?.condition === "none", level, [...positions], this.shows]);
        if (drawn !== this.drawn)
            this.draw(level, positions);
        this.drawn = drawn;
        this.canvas.classList.toggle("stale", outline?.condition === "outdated");
        this.showValues();
    }

    /** @param {?Level} level @param {Map<string, Point>} positions */
    draw(level, positions) {
        const {nodes, edges} = level ? levelGraph(level, this.shows) : {nodes: [], edges: []};
        layOutLevel(nodes, edges, positions);
        this.level = level;
        this.page = level?.page ?? null;
        this.pickedEdge = null;
        this.nodes = new Map(nodes.map((node, i) => [node, nodeShape(node, `diagram-node-${i}`)]));
        this.edges = new Map(edges.sort((a, b) => Number(b.kind === "read") - Number(a.kind === "read")).map(edge => [edge, edgeShape(edge)]));
        fill(this.content, [...this.edges.values()], [...this.nodes.values()]);
        this.canvas.classList.toggle("without-reads", !this.shows.reads);
        this.canvas.classList.toggle("has-flows", edges.filter(({kind, from, to}) => kind === "flow" && !from.outside && !to.outside).length > 0);
        this.canvas.dataset.level = level?.path ?? "";
        this.place();
        this.fillDetails(new Map());
        this.viewport.show(`${project.model} ${level?.path} ${level?.page}`, nodes.length ? boxAround(nodes) : null);
        this.revealSelection();
        this.drawBar();
        this.mark();
        fill(this.empty, !nodes.length && state.outline && (level ?
            emptyState("group", "Nothing is here yet. Drag a part from the library, or add one.",
                button("Add…", () => gestures.emit("add", {part: null, parent: state.level}), {class: "primary"})) :
            emptyState("error", "The model cannot be read.", button("Show the problems", () => shell.show("problems")))));
    }

    /** @param {?DiagramNode} only the node that has moved */
    place(only = null) {
        const obstacles = this.edges.size > MOST_BOWED_EDGES ? [] : [...this.nodes.keys()];
        for (const [{x, y, width, height}, shape] of this.nodes)
            shape.setAttribute("transform", `translate(${Math.round(x - width / 2)} ${Math.round(y - height / 2)})`);
        for (const [edge, shape] of this.edges)
            if (!only || edge.from === only || edge.to === only) {
                const {d, middle} = edgeCourse(edge, obstacles);
                shape.querySelectorAll("path").forEach(path => path.setAttribute("d", d));
                shape.querySelector("text").setAttribute("transform", `translate(${middle.x} ${middle.y - 5})`);
            }
    }

    /** @returns {void} */
    drawBar() {
        const names = state.level ? state.level.split(".") : [];
        fill(this.crumbs, ["Model", ...names].map((name, i) => [i > 0 && icon("right"),
            button(name, () => i < names.length ? this.goUp(names.slice(0, i).join(".")) : state.select(state.level, "object"),
                {class: "tool", "aria-current": i === names.length && "location"})]));
        const {count = 0, first = 0, page = 0, nodes = []} = this.level || {}, shown = nodes.filter(({outside}) => !outside).length;
        const workings = this.level && innerWorkings(this.level).size > 0 &&
            button("Inner workings", () => this.toggle("workings"), {id: "diagram-workings", class: "tool", "aria-pressed": String(this.shows.workings),
                title: "Show all that the library's part is made of"});
        const turn = step => {
            this.page = page + step;
            this.canvas.focus();
            this.load();
        };
        const caution = this.level?.leftOut > 0 && html("small", {title: "Select a node to see all of its own in the inspector"}, "Some arrows are left out");
        fill(this.pages, caution, workings, shown < count && [iconButton("left", "The page before", () => turn(-1), {disabled: !first}),
            html("small", {}, `${formatNumber(first + 1)}–${formatNumber(first + shown)} of ${formatNumber(count)}`),
            iconButton("right", "The next page", () => turn(1), {disabled: first + shown === count})]);
    }

    /** Brings out the selection, with what it reads and what reads it. @returns {void} */
    mark() {
        const selected = this.pickedEdge ? null : this.selectedNode(), near = new Set([selected]);
        for (const [edge, shape] of this.edges) {
            const touches = edge.from === selected || edge.to === selected;
            shape.classList.toggle("near", touches);
            shape.classList.toggle("picked", edge === this.pickedEdge);
            if (touches)
                near.add(edge.from).add(edge.to);
        }
        for (const [node, shape] of this.nodes) {
            shape.setAttribute("aria-selected", String(node === selected));
            shape.classList.toggle("near", near.has(node));
        }
        this.canvas.classList.toggle("has-selection", Boolean(selected));
        this.canvas.setAttribute("aria-activedescendant", this.nodes.get(selected)?.id ?? "");
    }

    /** The resource whose value a node shows. An array's node stands for several, and shows none.
     * @param {DiagramNode} node @returns {?Entry} */
    shownResource(node) {
        const entry = node.kind === "resource" ? node : node.headline;
        return entry && !node.outside && !node.label.endsWith("]") ? entry : null;
    }

    /** @param {Map<string, RunValue>} values */
    fillDetails(values) {
        for (const [node, shape] of this.nodes) {
            const entry = this.shownResource(node);
            fillNode(node, shape, runValueText(entry, values.get(entry?.path)));
        }
        this.canvas.classList.toggle("stale-values", state.stale);
    }

    /** @returns {Promise<void>} */
    async loadValues() {
        const entries = [...this.nodes.keys()].map(node => this.shownResource(node)).filter(Boolean);
        if (shell.isShown("diagram"))
            this.fillDetails(await valuesAt(entries.map(({path}) => path)));
    }
}

/** @type {Diagram} */
let diagram;

whenPageStarts(() => {
    diagram = new Diagram();
    state.on("level", () => {
        diagram.page = null;
        diagram.shows = state.kept("diagram.shows", USUAL_SHOWS);
        diagram.load();
    });
    state.on("outline", diagram.load);
    state.on("selection selectionKind", () => diagram.followSelection());
    state.on("run cursor stale", diagram.showValues);
    project.on("change", ({files}) => files.some(isLayoutFile) && diagram.load());
}, -10);
