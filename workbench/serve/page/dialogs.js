/* Dialogs, menus and notices. Each gives the focus back to where it was. */
/* global button, byId, fill, html, icon, iconButton */
/* exported showDialog, askText, askChoice, showMenu, showNotice, formField, emptyState */

/**
 * @typedef {object} DialogButton
 * @property {string} label
 * @property {any} [value] what the dialog gives; its label by default
 * @property {"primary"|"danger"} [kind] Enter presses the first button that has a kind.
 * @property {() => any} [act] May be async. What it gives becomes the value. If it throws, the dialog stays and shows the message.
 *
 * @typedef {{label: string, run: () => unknown, icon?: string, keys?: string, disabled?: boolean, checked?: boolean}} MenuItem
 * @typedef {{label: Content, detail?: Content, icon?: string, value: any}} Option
 */

const NOTICE_MILLISECONDS = 6000, MOST_NOTICES = 3;

/** Removes the dialog once it closes. A click outside it closes it if it `isLight`.
 * @type {(dialog: any, isLight: boolean) => Promise<void>} */
function openModal(dialog, isLight) {
    document.body.append(dialog);
    dialog.showModal();
    if (isLight)
        dialog.addEventListener("pointerdown", event => event.target === dialog && dialog.close());
    return new Promise(resolve => dialog.addEventListener("close", () => resolve(dialog.remove())));
}

/** Gives the value of the button that was pressed, or null after Cancel or Escape. `cancel` is the label of that button, or "" for none.
 * @type {(options: {title: string, body?: Content, buttons?: DialogButton[], cancel?: string, wide?: boolean}) => Promise<any>} */
async function showDialog({title, body, buttons = [], cancel = buttons.length ? "Cancel" : "Close", wide = false}) {
    let result = null;
    const fault = html("p", {class: "fault", role: "alert"}), first = buttons.find(({kind}) => kind);
    const press = async ({label, value = label, act = undefined}) => {
        if (dialog.hasAttribute("aria-busy"))
            return;
        dialog.setAttribute("aria-busy", "true");
        try {
            result = (act && await act()) ?? value;
            dialog.close();
        } catch (error) {
            fill(fault, error.message);
        }
        dialog.removeAttribute("aria-busy");
    };
    const submit = event => {
        event.preventDefault();
        if (first)
            press(first);
    };
    /** @type {any} */
    const dialog = html("dialog", {class: wide ? "dialog wide" : "dialog", "aria-label": title}, html("form", {submit},
        html("h2", {}, title), html("div", {class: "dialog-body"}, body), fault,
        html("div", {class: "dialog-buttons"}, cancel && button(cancel, () => dialog.close()), buttons.map(choice => choice === first ?
            html("button", {type: "submit", class: choice.kind}, choice.label) : button(choice.label, () => press(choice), {class: choice.kind})))));
    const closed = openModal(dialog, false);
    (dialog.querySelector("[autofocus]") || dialog.querySelector("input, select, textarea") || dialog.querySelector("[type=submit]"))?.focus();
    dialog.querySelector("input:focus")?.select();
    await closed;
    return result;
}

/** @type {(label: Content, control: Content, help?: Content) => HTMLElement} */
const formField = (label, control, help) => html("label", {class: "field"}, html("span", {}, label), control, help && html("small", {}, help));

/** What a pane shows while it has nothing: a sentence, and perhaps a button that mends that.
 * @type {(iconName: string, text: Content, ...actions: Content[]) => HTMLElement} */
const emptyState = (iconName, text, ...actions) => html("div", {class: "empty-state"}, icon(iconName), html("p", {}, text), actions);

/** Gives the text, or null. `act` is as in a DialogButton.
 * @type {(options: {title: string, label: string, value?: string, help?: Content, confirm?: string, act?: (text: string) => any}) => Promise<?string>} */
function askText({title, label, value = "", help, confirm = "OK", act}) {
    const input = /** @type {HTMLInputElement} */ (html("input", {type: "text", value, required: true, spellcheck: "false", autocomplete: "off"}));
    return showDialog({title, body: formField(label, input, help), buttons: [{label: confirm, kind: "primary", act: async () => {
        await act?.(input.value.trim());
        return input.value.trim();
    }}]});
}

/** A list that narrows as the user types. Gives the value of the option that was taken, or null.
 * @type {(title: string, find: (text: string) => Option[]|Promise<Option[]>) => Promise<any>} */
async function askChoice(title, find) {
    let options = [], current = 0, result = null, searching = Promise.resolve();
    const list = html("div", {class: "choices", role: "listbox", id: "choice-list"});
    const take = index => {
        result = options[index] ? options[index].value : null;
        dialog.close();
    };
    const mark = index => {
        current = Math.max(0, Math.min(options.length - 1, index));
        [...list.children].forEach((row, i) => row.setAttribute("aria-selected", String(i === current)));
        list.children[current]?.scrollIntoView({block: "nearest"});
        input.setAttribute("aria-activedescendant", `choice-${current}`);
    };
    const search = () => searching = searching.then(async () => {
        options = await find(input.value.trim());
        fill(list, options.map((option, i) => html("div", {class: "row", role: "option", id: `choice-${i}`, click: () => take(i)},
            option.icon && icon(option.icon), html("span", {class: "row-name"}, option.label), html("small", {}, option.detail))));
        mark(0);
    });
    const keydown = async event => {
        const step = {ArrowDown: 1, ArrowUp: -1, Enter: 0}[event.key];
        if (step === undefined)
            return;
        event.preventDefault();
        await searching;
        if (step)
            mark(current + step);
        else if (options.length)
            take(current);
    };
    /** @type {any} */
    const input = html("input", {type: "text", placeholder: title, "aria-label": title, role: "combobox", "aria-controls": "choice-list",
        "aria-expanded": "true", spellcheck: "false", autocomplete: "off", input: search, keydown});
    /** @type {any} */
    const dialog = html("dialog", {class: "chooser", "aria-label": title}, html("div", {}, input, list));
    search();
    await openModal(dialog, true);
    return result;
}

/** Opens under an element, or at a point of the window. null draws a line between items, and false is left out.
 * @type {(items: (MenuItem|null|false)[], at: Element|{x: number, y: number}) => Promise<void>} */
async function showMenu(items, at) {
    /** @type {any} */
    let chosen = null;
    const row = item => button([item.checked ? icon("check") : item.icon ? icon(item.icon) : html("span", {class: "icon"}),
        html("span", {class: "row-name"}, item.label), item.keys && html("kbd", {}, item.keys.split(" ")[0])], () => {
        chosen = item;
        menu.close();
    }, {class: "row", role: "menuitem", disabled: item.disabled});
    const keydown = event => {
        const rows = [...menu.querySelectorAll("button:enabled")], step = {ArrowDown: 1, ArrowUp: -1}[event.key];
        if (step) {
            event.preventDefault();
            rows[(rows.indexOf(document.activeElement) + step + rows.length) % rows.length].focus();
        }
    };
    /** @type {any} */
    const menu = html("dialog", {class: "menu", keydown, contextmenu: event => event.preventDefault()},
        html("div", {role: "menu"}, items.map(item => item ? row(item) : item === false ? null : html("hr"))));
    const closed = openModal(menu, true);
    const {x, y} = at instanceof Element ? {x: at.getBoundingClientRect().left, y: at.getBoundingClientRect().bottom + 4} : at;
    menu.style.left = `${Math.max(4, Math.min(x, window.innerWidth - menu.offsetWidth - 4))}px`;
    menu.style.top = `${Math.max(4, Math.min(y, window.innerHeight - menu.offsetHeight - 4))}px`;
    await closed;
    await chosen?.run();
}

/** A short message in the corner. A bad one stays until it is closed.
 * @type {(text: string, options?: {kind?: "info"|"caution"|"bad", action?: {label: string, run: () => unknown}}) => void} */
function showNotice(text, {kind = "info", action} = {}) {
    const notice = html("div", {class: `toast ${kind}`}, html("p", {}, text), action && button(action.label, () => {
        notice.remove();
        action.run();
    }), iconButton("close", "Close", () => notice.remove()));
    const others = [...byId("notices").children];
    others.filter((other, i) => other.firstChild.textContent === text || i <= others.length - MOST_NOTICES).forEach(other => other.remove());
    byId("notices").append(notice);
    if (kind !== "bad")
        setTimeout(() => notice.remove(), NOTICE_MILLISECONDS);
}
