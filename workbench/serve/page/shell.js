/* The frame of the page, into which each view plugs itself from its own file:
 *
 *     whenPageStarts(() => {
 *         const pane = shell.addPane({area: "below", id: "charts", title: "Charts", order: 10, shown: draw, resized: draw});
 *         shell.addCommand({id: "run", title: "Run", keys: "Ctrl+Enter", icon: "play", menu: "run", run: runModel});
 *         shell.addToBar("run", shell.commandButton("run"));
 *         state.on("run", () => shell.isShown("charts") && draw());
 *     });
 *
 *     bar:  file | run | time | status
 *     left | centre | beside | right
 *          | below           |
 *
 * dialogs.js has dialogs, menus and notices, icons.js the icons, and controls.css the classes for forms and lists. A promise that
 * fails with nobody to catch it shows its message as a notice. */
/* global Area, byId, fill, html, iconButton, showNotice */
/* exported shell */

/**
 * @typedef {object} Command It is listed in the palette of commands, and answers to its keys.
 * @property {string} id
 * @property {string} title
 * @property {() => unknown} run
 * @property {string} [keys] such as "Ctrl+Shift+Z" or "F2 Enter" for either; Ctrl also stands for a Mac's Cmd
 * @property {boolean} [whileTyping] whether its keys also count in a field of text; by default those with Ctrl or Alt do
 * @property {string} [within] a selector: its keys count only while the focus lies in such an element
 * @property {() => boolean} [enabled]
 * @property {string} [icon]
 * @property {"file"|"edit"|"run"|"view"|"help"} [menu] its group in the main menu, if it belongs there
 */

/** @type {(event: KeyboardEvent) => string} */
function keysOf({ctrlKey, metaKey, altKey, shiftKey, key, code}) {
    const plain = altKey && /^(Key|Digit)/.test(code) ? code.slice(-1) : key.length === 1 ? key.toUpperCase() : key;
    const isSign = plain.length === 1 && !/[A-Z ]/.test(plain);
    return [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && !isSign && "Shift", plain === " " ? "Space" : plain]
        .filter(Boolean).join("+");
}

/** @type {(parent: Element, element: HTMLElement, order: number) => void} */
function insertInOrder(parent, element, order) {
    element.dataset.order = String(order);
    parent.insertBefore(element, [...parent.children].find(other => Number(other.getAttribute("data-order")) > order) || null);
}

class Shell {
    constructor() {
        /** @type {Object<string, Area>} */
        this.areas = {};
        /** @type {Map<string, Pane>} */
        this.panes = new Map();
        /** @type {Map<string, Command>} */
        this.commands = new Map();
        /** @type {(() => void)[]} */
        this.followers = [];
    }

    /** Gives the pane's element, which scrolls unless it has the class `filled`.
     * @param {PaneOptions} options @returns {HTMLElement} */
    addPane(options) {
        this.panes.set(options.id, this.areas[options.area].add(options));
        return this.panes.get(options.id).element;
    }

    /** The place for a pane's own buttons, in its strip of tabs.
     * @param {string} id @returns {HTMLElement} */
    toolsOf(id) {
        return this.panes.get(id).tools;
    }

    /** A part of a pane that several views fill. The pane `inspector` has the selection's heading at 0, and its connections at 50.
     * @param {string} id @param {number} order @returns {HTMLElement} */
    addSection(id, order) {
        const section = html("div", {class: "pane-section"});
        insertInOrder(this.panes.get(id).element, section, order);
        return section;
    }

    /** Opens the pane's area, and brings it to the front.
     * @param {string} id */
    show(id) {
        this.areas[this.panes.get(id).area].change({front: id, closed: false});
    }

    /** @param {string} id @returns {boolean} */
    isShown(id) {
        return this.panes.has(id) && this.areas[this.panes.get(id).area].inView?.id === id;
    }

    /** A count or a mark on a pane's tab; "" takes it away.
     * @param {string} id @param {string|number} text */
    setBadge(id, text) {
        const {tab, title} = this.panes.get(id);
        fill(tab, title, text ? html("span", {class: "count"}, text) : null);
    }

    /** @param {"file"|"run"|"time"|"status"} slot @param {HTMLElement} element @param {number} order @returns {HTMLElement} */
    addToBar(slot, element, order = 50) {
        insertInOrder(byId(`bar-${slot}`), element, order);
        return element;
    }

    /** A strip under the bar that stays until it is set to null, as for a pause's question.
     * @param {string} id @param {Content} content @param {"info"|"caution"|"bad"} kind */
    setBanner(id, content, kind = "info") {
        byId(`banner-${id}`)?.remove();
        if (content)
            byId("banners").append(html("div", {id: `banner-${id}`, class: `banner ${kind}`, role: "alert"}, content));
    }

    /** Shows this in place of all the areas, as a start page does; null brings them back.
     * @param {Content} content */
    setCover(content) {
        fill(byId("cover"), content).hidden = !content;
        byId("areas").hidden = Boolean(content);
        document.body.classList.toggle("covered", Boolean(content));
    }

    /** @param {Command} command */
    addCommand(command) {
        this.commands.set(command.id, {enabled: () => true, ...command});
    }

    /** A button with the command's icon. Call refresh() when its `enabled` may have changed.
     * @param {string} id @returns {HTMLElement} */
    commandButton(id) {
        const {icon, title, keys, run, enabled} = this.commands.get(id);
        const element = iconButton(icon, title, () => run(), {id: `command-${id}`, title: keys ? `${title} (${keys.split(" ")[0]})` : title});
        this.followers.push(() => element.toggleAttribute("disabled", !enabled()));
        return element;
    }

    /** @returns {void} */
    refresh() {
        this.followers.forEach(follow => follow());
    }

    /** @param {KeyboardEvent} event */
    answerKeys(event) {
        if (event.defaultPrevented || !event.key || document.querySelector("dialog[open]"))
            return;
        const pressed = keysOf(event), target = /** @type {Element} */ (event.target);
        const isTyping = target.matches("textarea, select, input:not([type=range], [type=checkbox], [type=radio]), [contenteditable]");
        const command = [...this.commands.values()].find(({keys, whileTyping, within, enabled}) =>
            keys?.split(" ").includes(pressed) && (!within || target.closest(within)) &&
            (!isTyping || (whileTyping ?? /Ctrl|Alt/.test(pressed))) && enabled());
        if (command) {
            event.preventDefault();
            command.run();
        }
    }

    /** @returns {void} */
    build() {
        for (const name of /** @type {AreaName[]} */ (["left", "centre", "beside", "below", "right"]))
            this.areas[name] = new Area(name, () => this.refresh());
        this.addPane({area: "right", id: "inspector", title: "Inspector", order: 0});
        document.addEventListener("keydown", event => this.answerKeys(event));
        window.addEventListener("unhandledrejection", event => {
            if (event.reason?.isAway)
                event.preventDefault(); // a banner says that the server has stopped
            else
                showNotice(event.reason?.message || String(event.reason), {kind: "bad"});
        });
    }

    /** @returns {void} */
    restore() {
        Object.values(this.areas).forEach(area => area.draw());
    }
}

const shell = new Shell();
