/* How every view names an entry of the outline, and what the user can do with one. */
/* global askChoice, button, findEntries, formatPeriod, formatUnit, formatValue, gestures, html, icon, parentPath, placeOnMap, shell,
   showMenu, showText, state, whenPageStarts */
/* exported entryIcon, entryKindText, entryDetail, entryValue, entryResource, entryRow, showEntryMenu, openEntry, executorText, canJoin, joinEntries,
   selectEntry, runValueText, plainAbout */

const EXECUTOR_WORDS = {formulas: "formulas", decide: "decision table", rules: "rules", module: "C module", sql: "SQL query", track: "track"};
const SOURCE_WORDS = {constant: "constant", stock: "stock", data: "data", asked: "asked for", shared: "shared resource", alias: "alias"};

/** The library's descriptions put names between backticks.
 * @type {(about: ?string) => string} */
const plainAbout = about => (about || "").trim().replace(/`/g, "");

/** @type {(executor: string) => string} */
const executorText = executor => EXECUTOR_WORDS[executor] || executor;

/** @type {(entry: Entry) => string} */
const executorOf = ({trigger, executor}) => trigger === "track" ? "track" : executor || "formulas";

/** @type {(entry: Entry) => string} */
function entryIcon(entry) {
    const {kind, water, type, children, size, source, executor} = entry;
    if (kind === "object")
        return water || type?.match(/(weather|stack)$/)?.[0] || (children && children * 2 > size ? "group" : "object");
    if (kind === "resource")
        return source === "computed" ? executor || "formulas" : source || "asked";
    return kind === "process" ? executorOf(entry) : kind;
}

/** What it is, in a few words.
 * @type {(entry: Entry) => string} */
function entryKindText(entry) {
    const {kind, path, type, source, executor, trigger, clock} = entry;
    if (kind === "object")
        return path ? type || (entryIcon(entry) === "group" ? "group" : "object") : "model";
    if (kind !== "process" && source !== "computed")
        return SOURCE_WORDS[source] || kind;
    if (kind === "resource" && !executor)
        return "written by a process";
    const when = {every: /^[\d.]+ ?[a-z]+$/.test(clock) && `each ${formatPeriod(clock)}`, on_demand: "on demand", when: "on a condition",
        wait: "after each wait", at: "at set times"}[trigger];
    return [kind === "resource" && executor === "formulas" ? "formula" : executorText(executorOf(entry)), when].filter(Boolean).join(", ");
}

/** As the formats of text.js take it.
 * @type {(entry: Entry) => Resource} */
const entryResource = ({path, values = "number", unit = "", words = []}) => /** @type {Resource} */ ({path, kind: values, unit, words});

/** @type {(entry: Entry, value: ?number) => string} */
const entryValue = (entry, value) => Number.isFinite(value) && entry.values !== "geometry" ? formatValue(entryResource(entry), value) : "";

/** In the run's own unit, which an edit since may have changed. A constant has one only if the run gave it another, as by a slider.
 * @type {(entry: ?Entry, found: ?RunValue) => string} */
function runValueText(entry, found) {
    const isAsWritten = entry?.value !== undefined && (state.stale || found?.value === entry.value);
    return !isAsWritten && Number.isFinite(found?.value) && found.resource.kind !== "geometry" ? formatValue(found.resource, found.value) : "";
}

/** What stands beside its name while there is no run.
 * @type {(entry: Entry) => string} */
function entryDetail(entry) {
    if (entry.kind === "resource")
        return entryValue(entry, entry.value) || formatUnit(entry.unit || "") || (entry.values === "number" ? "" : entry.values || "");
    return entry.kind === "object" ? entry.type || "" : entry.kind === "process" ? executorText(executorOf(entry)) : entry.kind;
}

/** @type {?Entry} */
let pickedEntry = null;

/** @type {(entry: Entry) => void} */
function selectEntry(entry) {
    pickedEntry = entry;
    state.select(entry.path, entry.kind);
}

/** A row that selects it.
 * @type {(entry: Entry, label: string) => HTMLElement} */
const entryRow = (entry, label) => button(
    [icon(entryIcon(entry)), html("span", {class: "row-name"}, label), html("small", {}, entryDetail(entry))],
    () => selectEntry(entry), {class: "row", "data-path": entry.path, title: entry.about || entry.path});

/** Shows the inside of an object, or else goes to the inspector.
 * @type {(entry: Entry) => void} */
function openEntry({path, kind}) {
    state.select(path, kind);
    if (kind !== "object")
        return gestures.emit("edit", {path, kind});
    state.set({level: path});
    shell.show("diagram");
}

/** An object may flow to another, and a resource, a process or an object may read a resource.
 * @type {(from: Entry, to: Entry) => boolean} */
const canJoin = (from, to) => from.path !== to.path &&
    (from.kind === "object" ? to.kind === "object" : from.kind === "resource" && ["resource", "process", "object"].includes(to.kind));

/** @type {(from: Entry, to: Entry) => void} */
const joinEntries = (from, to) => gestures.emit(from.kind === "object" ? "link" : "read", {from: from.path, to: to.path});

/** Its neighbours come first.
 * @type {(from: Entry) => Promise<void>} */
async function askWhereTo(from) {
    const isObject = from.kind === "object", isNear = ({path}) => Number(parentPath(path) === parentPath(from.path));
    const to = await askChoice(isObject ? `${from.name} flows to…` : `${from.name} is read by…`, async text =>
        (await findEntries(text || (isObject ? "" : parentPath(from.path)), isObject ? "object" : null)).entries
            .filter(entry => canJoin(from, entry)).sort((a, b) => text ? 0 : isNear(b) - isNear(a))
            .map(entry => ({label: entry.path, detail: entryDetail(entry), icon: entryIcon(entry), value: entry})));
    if (to)
        joinEntries(from, to);
}

/** @type {{id: string, title: string, icon: string, keys?: string, fits: (entry: Entry) => unknown, run: (entry: Entry) => unknown}[]} */
const ENTRY_ACTIONS = [
    {id: "open", title: "Look inside", icon: "group", fits: ({kind}) => kind === "object", run: openEntry},
    {id: "edit", title: "Edit in the inspector", icon: "sliders", keys: "E", fits: () => true,
        run: ({path, kind}) => gestures.emit("edit", {path, kind})},
    {id: "text", title: "Show in the text", icon: "text", keys: "T", fits: ({file}) => file, run: ({file, line}) => showText(file, line, 1)},
    {id: "add", title: "Add something inside…", icon: "plus", fits: ({kind}) => kind === "object",
        run: ({path}) => gestures.emit("add", {part: null, parent: path})},
    {id: "link", title: "Let it flow to…", icon: "link", keys: "L", fits: ({kind, path}) => kind === "object" && path, run: askWhereTo},
    {id: "read", title: "Have it read by…", icon: "link", keys: "L", fits: ({kind}) => kind === "resource", run: askWhereTo},
    {id: "unlink", title: "Remove its link", icon: "close", keys: "U", fits: ({flowsTo}) => flowsTo,
        run: ({path}) => gestures.emit("unlink", {from: path})},
    {id: "place", title: "Place on the map", icon: "pin", keys: "P", fits: ({kind, path}) => kind === "object" && path,
        run: ({path}) => placeOnMap(path)},
    {id: "rename", title: "Rename…", icon: "edit", keys: "F2", fits: ({path}) => path, run: ({path, kind}) => gestures.emit("rename", {path, kind})},
    {id: "remove", title: "Delete", icon: "remove", keys: "Delete", fits: ({path}) => path,
        run: ({path, kind}) => gestures.emit("remove", {path, kind})},
];

/** @type {(entry: Entry, at: Element|Point) => Promise<void>} */
const showEntryMenu = (entry, at) => showMenu(ENTRY_ACTIONS.filter(({fits}) => fits(entry))
    .map(({title, icon, keys, run}) => ({label: title, icon, keys, run: () => run(entry)})), at);

/** A key may come before the selection has been described, and must not act on the one before.
 * @type {() => ?Entry} */
function selectedEntry() {
    const {item, selection, selectionKind} = state;
    return [item, pickedEntry].find(entry => entry?.path === selection && entry.kind === (selectionKind ?? entry.kind));
}

whenPageStarts(() => {
    for (const {id, title, icon, keys, fits, run} of ENTRY_ACTIONS)
        shell.addCommand({id: `selection-${id}`, title: `Selection: ${title[0].toLowerCase()}${title.slice(1)}`, icon, keys,
            within: ".model-view", enabled: () => Boolean(selectedEntry() && fits(selectedEntry())), run: () => run(selectedEntry())});
});
