/* What the pointer and the keys do on the diagram. */
/* global PART_TYPE, canJoin, gestures, joinEntries, openEntry, positionEdits, project, selectEntry, showEntryMenu, showMenu, state, svg */
/* exported DiagramInput */

const LEAST_DRAG = 4, GRID_STEP = 4, KEY_STEP = 16;
const ARROW_DIRECTIONS = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]};

/** @typedef {{move: (event: PointerEvent) => void, end?: (event: PointerEvent) => unknown, cancel?: () => void}} Drag */

/** @type {(at: Point) => Point} */
const onGrid = ({x, y}) => ({x: Math.round(x / GRID_STEP) * GRID_STEP, y: Math.round(y / GRID_STEP) * GRID_STEP});

class DiagramInput {
    /** @param {Diagram} view */
    constructor(view) {
        this.view = view;
        /** @type {?{from: PointerEvent, begin: () => Drag, drag?: Drag}} */
        this.pressed = null;
        this.saving = Promise.resolve();
        const handlers = {
            pointerdown: event => this.press(event), pointermove: event => this.move(event), pointerup: event => this.release(event),
            pointercancel: () => this.cancel(), dblclick: event => this.openAt(event), contextmenu: event => this.offerMenu(event),
            wheel: event => this.roll(event), keydown: event => this.answerKey(event),
        };
        Object.entries(handlers).forEach(([name, handler]) => view.canvas.addEventListener(name, handler, {passive: false}));
        view.element.addEventListener("dragover", event => event.dataTransfer.types.includes(PART_TYPE) && event.preventDefault());
        view.element.addEventListener("drop", event => this.dropPart(event));
    }

    /** @template Thing @param {Map<Thing, SVGElement>} shapes @param {EventTarget} target @returns {?Thing} */
    holding(shapes, target) {
        return [...shapes].find(([, shape]) => shape.contains(/** @type {Node} */ (target)))?.[0];
    }

    /** @param {PointerEvent} event */
    press(event) {
        if (event.button === 2)
            return;
        const {view} = this, node = event.button ? null : this.holding(view.nodes, event.target);
        const isHandle = node && /** @type {Element} */ (event.target).closest(".handle");
        this.pressed = {from: event, begin: () => isHandle ? this.dragLink(node) : node && !node.outside ? this.dragNode(node, event) : this.pan(event)};
        if (node)
            this.select(node);
    }

    /** @param {DiagramNode} node */
    select(node) {
        this.view.pickedEdge = null;
        selectEntry(node);
        this.view.mark();
    }

    /** @param {PointerEvent} event */
    move(event) {
        const {pressed} = this;
        if (pressed && !event.buttons)
            return this.cancel();
        if (!pressed || (!pressed.drag && Math.hypot(event.clientX - pressed.from.clientX, event.clientY - pressed.from.clientY) < LEAST_DRAG))
            return;
        this.view.canvas.setPointerCapture(event.pointerId);
        pressed.drag = pressed.drag || pressed.begin();
        pressed.drag.move(event);
    }

    /** @param {PointerEvent} event */
    release(event) {
        const {pressed, view} = this;
        this.pressed = null;
        if (pressed?.drag)
            return void pressed.drag.end?.(event);
        if (!pressed || event.button || this.holding(view.nodes, pressed.from.target))
            return;
        const edge = this.holding(view.edges, event.target);
        if (edge?.kind !== "flow")
            state.select(state.level, "object");
        view.pickedEdge = edge?.kind === "flow" ? edge : null;
        view.mark();
    }

    /** @returns {void} */
    cancel() {
        this.pressed?.drag?.cancel?.();
        this.pressed = null;
    }

    /** @param {PointerEvent} start @returns {Drag} */
    pan(start) {
        const {viewport} = this.view, {x, y} = viewport.view;
        return {move: event => viewport.set({x: x + event.clientX - start.clientX, y: y + event.clientY - start.clientY})};
    }

    /** @param {DiagramNode} node @param {PointerEvent} start @returns {Drag} */
    dragNode(node, start) {
        const {view} = this, grip = view.viewport.pointAt(start), {x, y} = node;
        return {
            move: event => {
                const at = view.viewport.pointAt(event);
                view.place(Object.assign(node, onGrid({x: x + at.x - grip.x, y: y + at.y - grip.y})));
            },
            end: () => this.savePlace(node),
            cancel: () => view.place(Object.assign(node, {x, y})),
        };
    }

    /** The view stays as it is, or the node would not lie where it was dropped.
     * @param {DiagramNode} node @param {boolean} typing whether it joins the last undo step */
    savePlace({key, label, x, y}, typing = false) {
        this.view.viewport.set({});
        const save = async () => project.edit(await positionEdits({[key]: {x, y}}), `Move ${label}`, {typing});
        this.saving = this.saving.then(save, save);
    }

    /** @param {DiagramNode} from @returns {Drag} */
    dragLink(from) {
        const {view} = this, line = svg("path", {class: `new-link is-${from.kind}`});
        const targetAt = ({clientX, clientY}) => {
            const node = this.holding(view.nodes, document.elementFromPoint(clientX, clientY));
            return node && canJoin(from, node) ? node : null;
        };
        const markTarget = target => view.nodes.forEach((shape, node) => shape.classList.toggle("target", node === target));
        const cancel = () => {
            line.remove();
            markTarget(null);
            view.canvas.classList.remove("linking");
        };
        view.content.append(line);
        view.canvas.classList.add("linking");
        view.nodes.forEach((shape, node) => shape.classList.toggle("joinable", node === from || canJoin(from, node)));
        return {
            cancel,
            move: event => {
                const {x, y} = view.viewport.pointAt(event), left = from.x + from.width / 2;
                line.setAttribute("d", `M${left} ${from.y}Q${left + 40} ${from.y} ${x} ${y}`);
                markTarget(targetAt(event));
            },
            end: event => {
                cancel();
                if (targetAt(event))
                    joinEntries(from, targetAt(event));
            },
        };
    }

    /** @param {MouseEvent} event */
    openAt(event) {
        const node = this.holding(this.view.nodes, event.target);
        if (node)
            this.open(node);
        else
            this.add(null, event);
    }

    /** @param {DiagramNode} node */
    open(node) {
        if (node.outside && node.kind !== "object")
            state.set({level: node.path.split(".").slice(0, -1).join(".")});
        else
            openEntry(node);
    }

    /** @param {?string} part @param {MouseEvent} event */
    add(part, event) {
        this.view.viewport.set({});
        gestures.emit("add", {part, parent: state.level, at: onGrid(this.view.viewport.pointAt(event))});
    }

    /** @param {DragEvent} event */
    dropPart(event) {
        event.preventDefault();
        if (event.dataTransfer.getData(PART_TYPE))
            this.add(event.dataTransfer.getData(PART_TYPE), event);
    }

    /** @param {DiagramEdge} edge @returns {MenuItem[]} */
    unlinkItems({via}) {
        return via.map(from => ({label: `Remove the link from ${from}`, icon: "close", run: () => gestures.emit("unlink", {from})}));
    }

    /** The keyboard's menu key gives the canvas as the target, and no button.
     * @param {MouseEvent} event */
    offerMenu(event) {
        event.preventDefault();
        const {view} = this, edge = this.holding(view.edges, event.target), at = {x: event.clientX, y: event.clientY};
        const node = event.button === 2 ? this.holding(view.nodes, event.target) : view.selectedNode();
        if (node) {
            this.select(node);
            showEntryMenu(node, event.button === 2 ? at : view.nodes.get(node));
        } else {
            showMenu(edge?.kind === "flow" ? this.unlinkItems(edge) : [{label: "Add here…", icon: "plus", run: () => this.add(null, event)},
                {label: "Arrange afresh", icon: "arrange", run: () => view.arrange()},
                state.level !== "" && {label: "Go up a level", icon: "up", keys: "Backspace", run: () => view.goUp()}], at);
        }
    }

    /** @param {WheelEvent} event */
    roll(event) {
        event.preventDefault();
        this.view.viewport.zoomBy(2 ** (-event.deltaY * (event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002)), event);
    }

    /** The nearest node in that direction. With none selected, the first.
     * @param {?DiagramNode} from @param {number[]} direction @returns {?DiagramNode} */
    neighbour(from, [dx, dy]) {
        const nodes = [...this.view.nodes.keys()];
        if (!from)
            return nodes.filter(({outside}) => !outside).sort((a, b) => a.x + a.y - b.x - b.y)[0];
        const ahead = ({x, y}) => (x - from.x) * dx + (y - from.y) * dy, aside = ({x, y}) => Math.abs((x - from.x) * dy + (y - from.y) * dx);
        const cost = node => ahead(node) + 2.5 * aside(node);
        return nodes.filter(node => ahead(node) > 1).sort((a, b) => cost(a) - cost(b))[0];
    }

    /** The rest of its keys are commands of the shell.
     * @param {KeyboardEvent} event */
    answerKey(event) {
        const {view} = this, node = view.selectedNode(), direction = !event.altKey && ARROW_DIRECTIONS[event.key];
        if (direction && event.shiftKey && node && !node.outside) {
            view.place(Object.assign(node, onGrid({x: node.x + direction[0] * KEY_STEP, y: node.y + direction[1] * KEY_STEP})));
            this.savePlace(node, true);
        } else if (direction) {
            const next = this.neighbour(node, direction);
            if (next)
                this.select(next);
        } else if (event.key === "Enter" && node && !event.ctrlKey && !event.metaKey) {
            this.open(node);
        } else if (event.key === "Escape" && this.pressed) {
            this.cancel();
        } else if (event.key === "Delete" && view.pickedEdge) {
            const items = this.unlinkItems(view.pickedEdge);
            void (items.length === 1 ? items[0].run() : showMenu(items, view.edges.get(view.pickedEdge)));
        } else if (event.key !== "Delete" || node) {
            return; // with no node selected, Delete must not remove the level itself
        }
        event.preventDefault();
    }
}
