/* Makes the page's elements. Text always goes in as text, so that nothing from a model can become markup. */
/* global counted, exactValue, formatValue */
/* exported byId, html, svg, fill, refill, button, table, fillSelect, note, leftOut, valueElement, swatch, showMore */

/**
 * @typedef {Node|string|number|boolean|null|undefined|Array<any>} Content An array holds more content.
 * @typedef {Object<string, string|number|boolean|((event: any) => any)|null|undefined>} Attributes
 */

/** @type {(id: string) => any} */
const byId = id => document.getElementById(id);

/** Replaces the element's children.
 * @type {<E extends Element>(element: E, ...content: Content[]) => E} */
function fill(element, ...content) {
    element.textContent = "";
    for (const child of content.flat(Infinity))
        if (child || child === 0)
            element.append(child);
    return element;
}

/** The same, but children that would look the same stay, with their listeners, so that a click or the focus on one is not lost.
 * @type {(element: Element, ...content: Content[]) => void} */
function refill(element, ...content) {
    const fresh = fill(/** @type {Element} */ (element.cloneNode()), content);
    if (!fresh.isEqualNode(element))
        fill(element, [...fresh.childNodes]);
}

/** A function listens to the event of its name.
 * @type {(element: HTMLElement|SVGElement, attributes: Attributes) => any} */
function withAttributes(element, attributes) {
    for (const [name, value] of Object.entries(attributes))
        if (typeof value === "function")
            element.addEventListener(name, value);
        else if (name === "style")
            element.style.cssText = String(value || ""); // a content policy forbids the attribute
        else if (value || value === 0 || value === "")
            element.setAttribute(name, String(value));
    return element;
}

/** @type {(tag: string, attributes?: Attributes, ...content: Content[]) => HTMLElement} */
const html = (tag, attributes = {}, ...content) =>
    fill(withAttributes(document.createElement(tag), attributes), content);

/** @type {(tag: string, attributes?: Attributes, ...content: Content[]) => SVGElement} */
const svg = (tag, attributes = {}, ...content) =>
    fill(withAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), content);

/** @type {(content: Content, click: EventListener, attributes?: Attributes) => HTMLElement} */
const button = (content, click, attributes = {}) => html("button", {type: "button", click, ...attributes}, content);

/** @type {(...content: Content[]) => HTMLElement} */
const note = (...content) => html("p", {class: "note"}, content);

/** @type {(colour: string) => HTMLElement} */
const swatch = colour => html("span", {class: "swatch", style: `background: ${colour}`});

/** A heading that begins with `#` is that of numbers.
 * @type {(headings: string[], rows: Content) => HTMLElement} */
function table(headings, rows) {
    const cells = headings.map(heading =>
        html("th", {scope: "col", class: heading.startsWith("#") && "number"}, heading.replace(/^#/, "")));
    return html("table", {}, html("thead", {}, html("tr", {}, cells)), html("tbody", {}, rows));
}

/** Keeps the choice if it is still there.
 * @type {(select: HTMLSelectElement, options: [string, string][]) => void} */
function fillSelect(select, options) {
    const chosen = select.value;
    fill(select, options.map(([value, text]) => html("option", {value, selected: value === chosen}, text)));
}

/** @type {(listing: {items: unknown[], count: number}, noun: string) => Content} */
const leftOut = ({items, count}, noun) =>
    count > items.length && note(`The page has room for the first ${counted(items.length, noun)} of ${count}.`);

/** Rounded; the pointer shows it in full.
 * @type {(resource: Resource, row: ?{value: number}) => HTMLElement} */
function valueElement(resource, row) {
    const exact = row && exactValue(resource, row.value);
    return html("data", {value: exact, title: exact}, row ? formatValue(resource, row.value) : "no value");
}

/**
 * Shows the first `most` items, with a button for the rest.
 * @type {<Item>(items: Item[], most: number, noun: string, render: (items: Item[]) => Content) => HTMLElement}
 */
function showMore(items, most, noun, render) {
    const box = html("div", {}, render(items.slice(0, most)));
    if (items.length > most)
        box.append(note(`These are the first ${most} of ${counted(items.length, noun)}. `,
            button("Show all", () => fill(box, render(items)))));
    return box;
}
