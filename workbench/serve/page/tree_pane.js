/* The tree of the model, and the search that takes its place while there is a text to find. */
/* global PART_TYPE, counted, describeItem, entryDetail, entryIcon, fill, findEntries, formatNumber, gestures, groupBy, html, icon,
   latestOnly, nodeKey, note, openEntry, parentPath, selectEntry, shell, showEntryMenu, state, whenPageStarts */

/**
 * @typedef {object} TreeRow
 * @property {string} label
 * @property {number} depth
 * @property {Entry} [entry] of an array, its first element
 * @property {string} [opens] its key among the opened rows, if it holds any: an object's path, or an array's with `[ ]`
 * @property {() => void} [turn] leads to another page
 */

const TREE_PAGE = 200;

/** @type {(path: string) => string} */
const arrayOf = path => path.replace(/\[.*/, "[ ]");

class TreePane {
    constructor() {
        /** @type {Set<string>} */
        this.opened = new Set(state.kept("tree.opened", []));
        /** @type {Map<string, {first?: number, around?: string}>} the page that is wanted of each object */
        this.pages = new Map();
        /** @type {Map<string, Entries>} */
        this.members = new Map();
        /** @type {TreeRow[]} */
        this.rows = [];
        this.current = -1;
        this.draw = latestOnly(() => this.load());
        this.search = /** @type {HTMLInputElement} */ (html("input", {type: "search", id: "tree-search", placeholder: "Search the model",
            "aria-label": "Search the model", spellcheck: "false", autocomplete: "off", input: this.draw, keydown: event => this.leaveSearch(event)}));
        this.list = html("div", {id: "tree", class: "model-view", role: "tree", tabindex: 0, "aria-label": "The model",
            keydown: event => this.answerKey(event), contextmenu: event => this.offerMenu(event)});
        const pane = shell.addPane({area: "left", id: "tree", title: "Model", order: 0, shown: this.draw});
        pane.classList.add("filled");
        pane.append(html("div", {class: "toolbar"}, this.search), this.list);
    }

    /** @param {string} path @param {number} depth @returns {Promise<TreeRow[]>} */
    async rowsOf(path, depth) {
        const {members} = this;
        if (!members.has(path))
            members.set(path, (await describeItem(path, "object", {count: TREE_PAGE, ...this.pages.get(path)}))?.members);
        const {entries = [], count = 0, first = 0} = members.get(path) || {}, later = count - first - entries.length;
        const turning = (label, to) => ({label, depth, turn: () => this.turn(path, {first: to})});
        /** @type {TreeRow[]} */
        const rows = first ? [turning(`${formatNumber(first)} before…`, Math.max(0, first - TREE_PAGE))] : [];
        for (const elements of groupBy(entries, nodeKey).values()) {
            const [entry] = elements, isArray = entry.name.endsWith("]"), opens = (isArray || entry.size > 0) && arrayOf(entry.path);
            rows.push({entry, label: arrayOf(entry.name), depth, opens});
            if (this.opened.has(opens))
                rows.push(...isArray ? elements.map(each => ({entry: each, label: each.name.replace(/.*\[|]/g, ""), depth: depth + 1})) :
                    await this.rowsOf(entry.path, depth + 1));
        }
        return later > 0 ? [...rows, turning(`${formatNumber(later)} more…`, first + TREE_PAGE)] : rows;
    }

    /** @param {string} path @param {{first?: number, around?: string}} page */
    turn(path, page) {
        this.pages.set(path, page);
        this.members.delete(path);
        this.draw();
    }

    /** @returns {Promise<void>} */
    async load() {
        if (!shell.isShown("tree"))
            return;
        const text = this.search.value.trim(), found = text && state.outline ? await findEntries(text) : null;
        this.isSearching = Boolean(found);
        this.rows = found ? found.entries.map(entry => ({entry, label: entry.path, depth: 0})) : state.outline ? await this.rowsOf("", 0) : [];
        fill(this.list, this.rows.map((row, i) => this.rowElement(row, i)), found && !found.count && note("Nothing matches."),
            found?.count > this.rows.length && note(`These are the best ${this.rows.length} of ${counted(found.count, "match", "matches")}.`));
        this.markSelection();
    }

    /** @param {TreeRow} row @param {number} index @returns {HTMLElement} */
    rowElement({entry, turn, label, depth, opens}, index) {
        const isOpen = this.opened.has(opens), takes = entry?.kind === "object";
        return html("div", {
            id: `tree-row-${index}`, class: `row${entry?.inherited ? " inherited" : ""}${turn ? " turning" : ""}`, role: "treeitem",
            "data-path": entry?.path, "aria-level": depth + 1, "aria-expanded": opens && String(isOpen),
            title: entry && [entry.path, entry.about].filter(Boolean).join("\n"), style: `padding-left: ${depth * 12 + 2}px`,
            click: () => turn ? turn() : this.moveTo(index), dblclick: () => entry && openEntry(entry),
            dragover: event => takes && event.dataTransfer.types.includes(PART_TYPE) && event.preventDefault(),
            drop: event => {
                event.preventDefault();
                gestures.emit("add", {part: event.dataTransfer.getData(PART_TYPE), parent: entry.path});
            },
        }, !this.isSearching && html("span", {class: "twisty", dblclick: event => event.stopPropagation(), click: event => {
            if (opens) {
                event.stopPropagation();
                this.setOpen(opens, !isOpen);
            }
        }}, opens && icon("right")),
        entry && icon(entryIcon(entry)), html("span", {class: "row-name"}, label), entry && html("small", {}, entryDetail(opens ? {...entry, value: null} : entry)));
    }

    /** @param {string} path @param {boolean} isOpen */
    setOpen(path, isOpen) {
        this.opened[isOpen ? "add" : "delete"](path);
        state.keep("tree.opened", [...this.opened]);
        this.draw();
    }

    /** @param {number} index */
    mark(index) {
        const row = this.list.children[this.current = index];
        this.list.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
        this.list.setAttribute("aria-activedescendant", row?.id ?? "");
        row?.setAttribute("aria-selected", "true");
    }

    /** @returns {void} */
    markSelection() {
        const {selection, selectionKind} = state;
        const matches = this.rows.map(({entry}) => entry?.path === selection && entry.kind === (selectionKind ?? entry.kind));
        this.mark(matches[this.current] ? this.current : matches.indexOf(true));
        if (this.current >= 0 && this.revealed !== selection) {
            this.revealed = selection;
            this.list.children[this.current].scrollIntoView({block: "nearest"});
        }
    }

    /** Opens the objects that hold the selection, each at the page that has it. @returns {void} */
    reveal() {
        this.markSelection();
        if (this.current < 0 && state.selection.endsWith("]"))
            this.opened.add(arrayOf(state.selection));
        for (let path = state.selection; this.current < 0 && path; path = parentPath(path)) {
            const parent = parentPath(path);
            if (!this.members.get(parent)?.entries.some(entry => entry.path === path))
                this.turn(parent, {around: path});
            this.setOpen(parent, true);
        }
    }

    /** @param {number} index */
    moveTo(index) {
        const row = this.rows[index = Math.max(0, Math.min(this.rows.length - 1, index))];
        if (row?.entry)
            selectEntry(row.entry);
        this.mark(index);
        this.list.children[index]?.scrollIntoView({block: "nearest"});
    }

    /** @param {KeyboardEvent} event */
    async leaveSearch(event) {
        if (event.key === "Escape" && this.search.value) {
            this.search.value = this.revealed = "";
            await this.draw();
            this.reveal();
        } else if (event.key === "ArrowDown" || event.key === "Enter") {
            event.preventDefault();
            await this.draw();
            this.list.focus();
            this.moveTo(0);
        }
    }

    /** @param {MouseEvent} event */
    offerMenu(event) {
        event.preventDefault();
        const row = /** @type {Element} */ (event.target).closest(".row"), index = row ? [...this.list.children].indexOf(row) : this.current;
        if (this.rows[index]?.entry) {
            this.moveTo(index);
            showEntryMenu(this.rows[index].entry, row ? {x: event.clientX, y: event.clientY} : this.list.children[index]);
        }
    }

    /** @param {KeyboardEvent} event */
    answerKey(event) {
        const {current, rows} = this, {entry, turn, depth, opens} = rows[current] || {};
        const answer = {
            ArrowDown: () => this.moveTo(current + 1),
            ArrowUp: () => current > 0 ? this.moveTo(current - 1) : this.search.focus(),
            Home: () => this.moveTo(0),
            End: () => this.moveTo(rows.length),
            ArrowRight: () => opens && (this.opened.has(opens) ? this.moveTo(current + 1) : this.setOpen(opens, true)),
            ArrowLeft: () => this.opened.has(opens) ? this.setOpen(opens, false) :
                depth > 0 && this.moveTo(rows.slice(0, current).map(row => row.depth).lastIndexOf(depth - 1)),
            Enter: () => turn ? turn() : entry && openEntry(entry),
        }[event.key];
        if (answer && !event.ctrlKey && !event.metaKey && !event.altKey) {
            event.preventDefault();
            answer();
        }
    }
}

whenPageStarts(() => {
    const tree = new TreePane();
    state.on("outline", () => {
        tree.members = new Map();
        tree.reveal();
        tree.draw();
    });
    state.on("selection selectionKind", () => tree.reveal());
    shell.addCommand({id: "search", title: "Search the model", icon: "search", keys: "/", menu: "view", run: () => {
        shell.show("tree");
        tree.search.focus();
        tree.search.select();
    }});
});
