/* The boxes in which values and formulas are typed. */
/* global entryDetail, entryIcon, fill, findEntries, formatUnit, html, icon, nameFrom */
/* exported textBox, savingBox, selectBox, problemLines, refillKeepingFocus */

/**
 * @typedef {object} BoxOptions
 * @property {string} key tells it from the others of its form
 * @property {string} [label]
 * @property {string} [value]
 * @property {?string} [unit] shown at its end
 * @property {string} [placeholder]
 * @property {string} [scope] the object from which it completes the names of resources
 * @property {string} [own] the path of the resource that it is for, which it does not offer
 * @property {boolean} [isLong] it grows with its text
 * @property {boolean} [required]
 *
 * @typedef {{element: HTMLElement, input: HTMLInputElement}} TextBox
 */

const MOST_OFFERED_NAMES = 6;

let isRefilling = false;

/** Offers the resources whose names hold the word before the caret. Tab takes the first, and the arrows and Enter any.
 * @type {(input: HTMLInputElement, options: BoxOptions, fail: (error: Error) => void) => HTMLElement} */
function completionsFor(input, {scope, own}, fail) {
    let entries = [], current = -1;
    const list = html("div", {class: "completions", role: "listbox", hidden: true, pointerdown: event => event.preventDefault()});
    const wordBefore = () => input.value.slice(0,
        input.selectionStart).match(/(?:^|[-+*/^(,<>=]|\b(?:and|or|not) )\s*([\p{L}_][\p{L}\d_.]*)$/u)?.[1] || "";
    const show = (found, index) => {
        [entries, current] = [found, index];
        fill(list, entries.map((entry, i) => html("div", {class: "row", role: "option", "aria-selected": String(i === current), click: () => take(i)},
            icon(entryIcon(entry)), html("span", {class: "row-name"}, entry.path), html("small", {}, entryDetail(entry))))).hidden = !entries.length;
    };
    const take = index => {
        const {path} = entries[index], end = input.selectionStart, start = end - wordBefore().length;
        show([], -1);
        nameFrom(scope, path).then(name => input.setRangeText(name, start, end, "end"), fail);
    };
    input.addEventListener("input", async () => {
        const word = wordBefore(), isUnit = /\d\s*[\p{L}\d]+\/[\p{L}\d/]*$/u.test(input.value.slice(0, input.selectionStart));
        const found = word.length > 1 && !isUnit ? (await findEntries(word, "resource")).entries : [];
        const paths = new Map(found.map(entry => [entry.path.replace(/\[.*/, ""), entry]));
        const offered = [...paths].filter(([path]) => path !== own && path.toLowerCase().includes(word.toLowerCase())).map(([path, entry]) =>
            ({...entry, path}));
        const isWhole = offered.some(({path}) => `.${path}`.endsWith(`.${word}`) && `.${scope}.`.startsWith(`.${path.slice(0, -word.length)}`));
        if (word === wordBefore() && document.activeElement === input)
            show(isWhole ? [] : offered.slice(0, MOST_OFFERED_NAMES), -1);
    });
    input.addEventListener("blur", () => show([], -1));
    input.addEventListener("keydown", event => {
        const step = {ArrowDown: 1, ArrowUp: -1}[event.key], takes = event.key === "Tab" || (event.key === "Enter" && current >= 0);
        if (!entries.length || !(step || takes || event.key === "Escape"))
            return;
        event.preventDefault();
        event.stopImmediatePropagation();
        if (takes)
            take(Math.max(current, 0));
        else
            show(step ? entries : [], step ? (Math.max(current, step < 0 ? 0 : -1) + step + entries.length) % entries.length : -1);
    });
    return list;
}

/** @type {(options: BoxOptions) => TextBox} */
function textBox(options) {
    const {key, label, value = "", unit, placeholder, scope, isLong, required} = options;
    const input = /** @type {HTMLInputElement} */ (html(isLong ? "textarea" : "input",
        {"data-key": key, "aria-label": label, placeholder, required, spellcheck: "false", autocomplete: "off", rows: isLong && 1,
            type: !isLong && "text"}));
    input.defaultValue = value;
    const unitLabel = unit && formatUnit(unit) && html("span", {class: "box-unit"}, formatUnit(unit)), fault = html("p", {class: "fault", role: "alert"});
    const mirror = html("div", {class: "box-text"}, input);
    const follow = () => {
        mirror.dataset.text = isLong ? `${input.value} ` : "";
        if (unitLabel)
            unitLabel.hidden = /^\s*-?[\d.]+(e[-+]?\d+)?\s*[^-+*/\d.\se]/i.test(input.value);
    };
    input.addEventListener("input", follow);
    follow();
    const list = scope !== undefined && completionsFor(input, options, error => fill(fault, error.message));
    return {input, element: html("div", {class: "box-holder"}, html("div", {class: scope === undefined ? "box" : "box is-code"}, mirror, unitLabel),
        list, fault)};
}

/** It saves at Enter, or when the focus leaves. Escape, or a `save` that gives false, brings the old text back.
 * @type {(options: BoxOptions, save: (text: string) => Promise<unknown>) => HTMLElement} */
function savingBox(options, save) {
    const {input, element} = textBox(options), fault = element.querySelector(".fault");
    const restore = () => {
        input.value = input.defaultValue = options.value || "";
        input.dispatchEvent(new Event("input"));
    };
    const commit = async () => {
        if (isRefilling || input.value === input.defaultValue)
            return;
        input.defaultValue = input.value;
        try {
            fill(fault);
            if (await save(input.value.trim()) === false)
                restore();
        } catch (error) {
            fill(fault, `Not saved: ${error.message}`);
        }
    };
    input.addEventListener("blur", () => document.hasFocus() && commit());
    input.addEventListener("keydown", event => {
        if (event.key === "Escape")
            restore();
        if (event.key === "Enter" && !event.shiftKey) {
            event.preventDefault();
            commit();
        }
    });
    return element;
}

/** @type {(key: string, choices: string[][], value: string, change?: (value: string) => unknown) => HTMLSelectElement} */
const selectBox = (key, choices, value, change) =>
    /** @type {HTMLSelectElement} */ (html("select", {"data-key": key, change: event => change?.(event.target.value)},
    choices.map(([word, text = word]) => html("option", {value: word, selected: word === value}, text))));

/** @type {(problems: (FieldProblem & {line?: number})[]) => Content} */
const problemLines = problems => problems.map(({severity, text, line}) =>
    html("p", {class: `problem-line is-${severity}`}, icon(severity), html("span", {}, line ? `Line ${line}: ` : "", text)));

/** The control that has the same key gets the focus back, with what was being typed.
 * @type {(element: HTMLElement, content: Content) => void} */
function refillKeepingFocus(element, content) {
    const old = /** @type {HTMLInputElement} */ (document.activeElement), key = element.contains(old) && old.dataset.key;
    isRefilling = true;
    fill(element, content);
    const heir = /** @type {HTMLInputElement} */ (key && element.querySelector(`[data-key="${CSS.escape(key)}"]`));
    heir?.focus?.({preventScroll: true});
    if (heir && typeof old.selectionStart === "number" && typeof heir.selectionStart === "number") {
        if (old.value !== old.defaultValue) {
            heir.value = old.value;
            heir.dispatchEvent(new Event("input"));
        }
        heir.setSelectionRange(old.selectionStart, old.selectionEnd);
    }
    isRefilling = false;
}
