/* The palette of what can be added: the library's parts, the model's own types, and plain values and processes. */
/* global BASIC_PARTS, PART_TYPE, addPart, askChoice, askOutline, fill, gestures, html, icon, latestOnly, shell, state, whenPageStarts */

/** The library's parts in the order in which water passes them. Any other comes after. */
const PART_ORDER = ["source", "catchment", "tank", "pool", "outlet", "treatment", "path", "reach", "weather", "random_weather"];

/** @type {() => Promise<{title: string, parts: Part[]}[]>} */
async function listParts() {
    /** @type {{parts: {type: string, include?: string, about?: string, water?: string}[]}} */
    const {parts} = await askOutline("edit_parts"), rank = ({type}) => (PART_ORDER.indexOf(type) + 1) || PART_ORDER.length + 1;
    const isHidden = ({type, include = undefined}) => include && parts.some(other => other.type === type && !other.include);
    const pick = fits => parts.filter(part => !isHidden(part) && fits(part)).sort((a, b) => rank(a) - rank(b) || a.type.localeCompare(b.type))
        .map(({type, include, about = "", water}) =>
            ({id: type, include, about: about.trim(), title: include ? type[0].toUpperCase() + type.slice(1).replace(/_/g, " ") : type,
            icon: water || (include === "situ:weather" ? "weather" : include === "situ:stack" ? "stack" : "object")}));
    return [{title: "Water", parts: pick(({include, water}) => include && water)}, {title: "Values and processes", parts: BASIC_PARTS},
        {title: "Weather, air and costs", parts: pick(({include, water}) => include && !water)},
            {title: "This model's types", parts: pick(({include}) => !include)}];
}

/** @type {(gesture: Gestures["add"]) => Promise<unknown>} */
async function answerAdd({part: id, ...where}) {
    const commands = ["new-table", "new-rules"].map(name => shell.commands.get(name)).filter(Boolean);
    const options = listParts().then(groups => [
        ...groups.flatMap(group => group.parts).map(part =>
            ({id: part.id, label: part.title, detail: part.about, icon: part.icon, value: () => addPart(part, where)})),
        ...commands.map(({id, title, icon, run}) => ({id, label: title, detail: "", icon, value: run}))]);
    const find = async text => {
        const all = await options, matching = key => all.filter(option => option[key].toLowerCase().includes(text.toLowerCase()));
        return [...new Set([...matching("label"), ...matching("detail")])];
    };
    const add = id ? (await options).find(option => option.id === id)?.value : await askChoice(`Add to ${where.parent || "the model"}…`, find);
    return add?.();
}

/** @type {(part: Part) => HTMLElement} */
function paletteItem({id, title, about, icon: iconName}) {
    const add = () => gestures.emit("add", {part: id, parent: state.level});
    const keydown = event => {
        const items = [...document.querySelectorAll(".palette-item")], step = {ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1}[event.key];
        if (step)
            /** @type {?HTMLElement} */ (items[items.indexOf(event.target) + step])?.focus();
        else if (event.key === "Enter" || event.key === " ")
            add();
        else
            return;
        event.preventDefault();
    };
    /* Firefox drags no button. */
    return html("div", {class: "palette-item", role: "button", tabindex: 0, draggable: "true", title: about, "data-part": id, click: add, keydown,
        dragstart: event => event.dataTransfer.setData(PART_TYPE, id)}, icon(iconName), html("span", {}, title));
}

whenPageStarts(() => {
    let drawn = "";
    const draw = latestOnly(async () => {
        const groups = shell.isShown("palette") && state.outline && (await listParts()).filter(({parts}) => parts.length);
        if (!groups || JSON.stringify(groups) === drawn)
            return;
        drawn = JSON.stringify(groups);
        fill(pane, html("div", {class: "padded"},
            groups.map(({title, parts}) => [html("h4", {class: "heading"}, title), html("div", {class: "palette"}, parts.map(paletteItem))]),
            html("p", {class: "note"}, "Drag one onto the diagram or the map, or click it.")));
    });
    const pane = shell.addPane({area: "left", id: "palette", title: "Parts", order: 10, shown: draw});
    state.on("outline", draw);
    gestures.on("add", answerAdd);
    shell.addCommand({id: "add", title: "Add to the model…", icon: "plus", keys: "Alt+A", menu: "edit", enabled: () => Boolean(state.outline),
        run: () => gestures.emit("add", {part: null, parent: state.level})});
});
