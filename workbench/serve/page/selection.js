/* The inspector's heading, which says what is selected, and its list of what that reads and what reads it. */
/* global button, counted, entryIcon, entryKindText, entryRow, fill, formatNumber, formatTime, groupBy, html, icon, iconButton, isWithin, latestOnly,
   nodeKey, note, parentPath, plainAbout, runValueText, shell, showEntryMenu, showMore, showText, state, valuesAt, whenPageStarts */

const CONNECTIONS_AT_FIRST = 12;

/** They may lie below a long list of values.
 * @type {() => void} */
function goToConnections() {
    const first = document.querySelector(".connections");
    first.scrollIntoView({block: "start"});
    first.querySelector("button").focus({preventScroll: true});
}

/** @type {(item: Item) => Content} */
function selectionHeading(item) {
    const {path, name, about, file, line} = item, parent = parentPath(path), {counts} = state.outline;
    const more = iconButton("more", "What can be done with it", () => showEntryMenu(item, more), {id: "selection-menu", "aria-haspopup": "menu"});
    return [
        html("div", {class: "selection-title"}, html("span", {class: `selection-icon${item.water ? " is-water" : ""}`}, icon(entryIcon(item))),
            html("div", {}, html("h3", {id: "selection-name"}, path ? name : state.outline.name || state.outline.model),
                html("small", {}, path ? entryKindText(item) : `${counted(counts.objects, "object")}, ${counted(counts.resources, "resource")}`,
                    parent && [" · in ", button(parent, () => state.select(parent, "object"), {class: "link"})])), more),
        about && html("p", {class: "selection-about"}, plainAbout(about)),
        html("div", {class: "selection-place"},
            file && button([icon("text"), `${file}:${line}`], () => showText(file, line, 1), {class: "link", id: "selection-line", title: "Show it in the text (T)"}),
            html("span", {id: "selection-value"}),
            item.reads.count + item.readers.count + item.upstream.count + item.downstream.count > 0 &&
                button(["Reads and links", icon("down")], goToConnections, {class: "link", id: "selection-jump"})),
    ];
}

/** The elements of an array share a row.
 * @type {(item: Item) => Content} */
function selectionConnections(item) {
    const scope = item.kind === "object" ? "" : parentPath(item.path);
    const row = elements => {
        const [entry] = elements;
        const label = scope && isWithin(entry.path, scope) ? entry.path.slice(scope.length + 1) : entry.path;
        return elements.length > 1 ? entryRow({...entry, value: null}, label.replace(/\[.*/, "[ ]")) : entryRow(entry, label);
    };
    const list = (id, title, {entries, count}) => count > 0 && html("div", {id, class: "connections"}, html("h4", {class: "heading"}, title),
        showMore([...groupBy(entries, nodeKey).values()], CONNECTIONS_AT_FIRST, "name", shown => shown.map(row)),
        count > entries.length && note(`${formatNumber(count - entries.length)} more are not listed.`));
    const lists = [
        list("selection-upstream", "Flows from", item.upstream), list("selection-downstream", "Flows to", item.downstream),
        list("selection-reads", item.kind === "object" ? "Reads outside it" : "Reads", item.reads),
        list("selection-readers", item.kind === "process" ? "Writes" : "Read by", item.readers),
    ];
    return [lists, item.path && !item.readers.count && item.kind !== "process" && note(`No formula or process${item.kind === "object" ? " outside it" : ""} reads it.`)];
}

/** A resource's value at the cursor.
 * @type {(heading: HTMLElement) => Promise<void>} */
async function showSelectedValue(heading) {
    const {item, run, cursor} = state, place = heading.querySelector("#selection-value");
    const isWanted = run && item?.kind === "resource";
    const value = isWanted ? runValueText(item, (await valuesAt([item.path])).get(item.path)) : "";
    if (place)
        fill(place, value && html("b", {title: `At ${formatTime(cursor)}`}, value)).classList.toggle("stale", state.stale);
}

whenPageStarts(() => {
    const heading = shell.addSection("inspector", 0), connections = shell.addSection("inspector", 50);
    const showValue = latestOnly(() => showSelectedValue(heading));
    state.on("item", () => {
        const {item, selection, outline} = state, hadFocus = [heading, connections].some(part => part.contains(document.activeElement));
        fill(heading, item ? selectionHeading(item) : outline && selection && note(`The model has no ${selection}.`));
        fill(connections, item && selectionConnections(item));
        if (hadFocus)
            (connections.querySelector("button") || heading.querySelector("button"))?.focus({preventScroll: true});
    });
    state.on("item run cursor stale", showValue);
}, -10);
