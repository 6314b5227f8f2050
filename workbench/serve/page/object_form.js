/* The inspector's form for an object or the model itself, and what keeps the form in step with the selection. */
/* global ROOT_LISTS, askChoice, askForm, askText, button, describeItem, entryIcon, fieldRow, findEntries, gestures, html, icon, latestOnly,
   memberForm,
   placeOnMap, problemLines, project, refillKeepingFocus, rootList, savingBox, setKeys, shell, state, whenPageStarts */
/* exported addRow */

/** @type {(form: Form, key: string, label: string, options?: Partial<BoxOptions>) => HTMLElement} */
function settingRow({path, settings}, key, label, options = {}) {
    const {value = "", problems = []} = settings[key] || {};
    return html("div", {class: `field-row is-setting${problems.length ? " is-wrong" : ""}`, "data-field": key},
        html("span", {class: "field-name"}, label),
        savingBox({key, label, value: String(value ?? "").trim(), ...options}, text => setKeys({path, kind: "object"}, {[key]: text})),
        html("div", {class: "field-notes"}, problemLines(problems)));
}

/** @type {(label: string, click: () => unknown) => HTMLElement} */
const addRow = (label, click) => button([icon("plus"), label], click, {class: "tool add-row", "data-key": label});

/** @type {(form: Form) => Content} */
function inputRows(form) {
    const inputs = form.fields.filter(({input}) => input), isStock = ({spec}) => Number("rate" in spec);
    return inputs.length > 0 && [html("h4", {class: "heading"}, "Values"),
        inputs.sort((a, b) => isStock(a) - isStock(b)).map(field => fieldRow(form, field))];
}

/** @type {(form: Form) => Content} */
const modelForm = form => [
    settingRow(form, "name", "Title"), settingRow(form, "time.start", "Start", {placeholder: "2030-01-01"}),
    settingRow(form, "time.end", "End", {placeholder: "2040-01-01"}), settingRow(form, "time.step", "Step", {placeholder: "1d"}),
    inputRows(form), ROOT_LISTS.map(list => rootList(form, list)), html("h4", {class: "heading"}, "Other settings"),
    settingRow(form, "seed", "Seed", {placeholder: "1"}), settingRow(form, "crs", "Coordinates", {placeholder: "EPSG:4326"}),
    settingRow(form, "about", "Description", {isLong: true}),
];

/** Water goes only to what takes it.
 * @type {(from: Entry) => Promise<unknown>} */
async function askLink({path: from, water: role}) {
    const takes = ({path, water = ""}) => path && path !== from && (!role || !water || ["pool", "reach", "treatment", "path"].includes(water));
    const to = await askChoice(`${from} flows to…`, async text => [...(await findEntries(text, "object")).entries.filter(takes)
        .sort((a, b) => Number(!a.water) - Number(!b.water)).filter(({path}) => !/\.(outlets|cells)$/.test(path))
        .map(entry => ({label: entry.path, detail: entry.type, icon: entryIcon(entry), value: entry.path})),
            {label: "Out of the site", icon: "close", value: ""}]);
    return to !== null && (to ? gestures.emit("link", {from, to}) : gestures.emit("unlink", {from}));
}

/** @type {(label: Content, key: string, text: string, click: () => unknown) => HTMLElement} */
const openerRow = (label, key, text, click) => html("div", {class: "field-row is-setting"}, html("span", {class: "field-name"}, label),
    button([html("span", {class: "row-name"}, text), icon("down")], click, {class: "box-button", "data-key": key}));

/** @type {(item: Item, outlets: Entry[]) => Content} */
function linkRows(item, outlets) {
    const bed = item.members.entries.find(({water}) => water === "bed"), isPool = item.water === "pool";
    const row = (label, from) => openerRow(label, `link ${from.name}`, from.flowsTo || (from.water ? "out of the site" : "nothing"),
        () => askLink(from));
    return [html("h4", {class: "heading"}, item.water ? "Where its water goes" : "Link"), row(isPool ? "Spill" : "Flows to", item),
        bed && row("Seepage", bed),
        outlets.map(outlet => row(button(outlet.name, () => state.select(outlet.path, "object"), {class: "link"}), outlet)),
        isPool && addRow("Add an outlet", () => gestures.emit("add", {part: "outlet", parent: item.path}))];
}

/** The first that is added leaves the object as it is under the name `present`.
 * @type {(path: string) => Promise<unknown>} */
function addAlternative(path) {
    const names = state.outline.choices.find(({object}) => object === path)?.names;
    return askText({title: `An alternative for ${path}`, label: "Its name", confirm: "Add",
        help: "Then change the values in which it differs. A study compares all the alternatives.",
        act: async name => {
            if (!/^\p{L}[\p{L}\d_]*$/u.test(name) || (names ?? ["present"]).includes(name))
                throw new Error("Give it a new name of letters, digits and _.");
            await setKeys({path, kind: "object"}, {...!names && {"one_of.present": {}}, [`one_of.${name}`]: {}}, `Add ${name}`);
            state.set({choices: [...state.choices.filter(choice => !choice.startsWith(`${path}=`)), `${path}=${name}`]});
        }});
}

/** @type {(form: Form, item: Item, outlets: Entry[]) => Content} */
function objectForm(form, item, outlets) {
    const {path, water} = item, {geometry, flows_to: link} = form.settings, links = [linkRows(item, outlets), link && problemLines(link.problems)];
    const place = typeof geometry?.value === "string" ? geometry.value : geometry?.value?.file || "";
    return [
        inputRows(form), (water || link) && links, html("h4", {class: "heading"}, "Settings"),
        settingRow(form, "step", "Own step", {placeholder: "as around it"}),
        place.startsWith("POINT") ? settingRow(form, "geometry", "Place") :
            openerRow("Place", "place", place || "Put on the map…", () => placeOnMap(path)),
        settingRow(form, "about", "Description", {isLong: true}),
        addRow("Add inside…", () => gestures.emit("add", {part: null, parent: path})), addRow("Add an alternative", () => addAlternative(path)),
    ];
}

whenPageStarts(() => {
    const section = shell.addSection("inspector", 10);
    let released = Promise.resolve(), wantsFocus = false;
    section.id = "entry-form";
    /* A button that is replaced between the press and the release would lose its click. */
    section.addEventListener("pointerdown", event => {
        if (event.target instanceof Element && event.target.closest("button"))
            released = new Promise(resolve =>
                ["pointerup", "pointercancel"].forEach(name => addEventListener(name, () => setTimeout(resolve), {once: true})));
    });
    const draw = latestOnly(async () => {
        const {item, outline} = state, form = item && project.model && await askForm(item.path, item.kind);
        const outlets = item?.water === "pool" ? (await describeItem(`${item.path}.outlets`, "object"))?.members.entries.filter(({water}) => water) ??
            [] : [];
        await released;
        if (item !== state.item)
            return;
        if (section.dataset.path !== item?.path && section.contains(document.activeElement))
            /** @type {HTMLElement} */ (document.activeElement).blur();
        if (section.dataset.path !== item?.path)
            section.parentElement.scrollTop = 0;
        section.dataset.path = item?.path ?? "";
        refillKeepingFocus(section, form &&
            (outline.condition === "outdated" ? html("small", {}, "Mend the text first: it cannot be read as it is.") :
            item.kind !== "object" ? memberForm(form) : item.path ? objectForm(form, item, outlets) : modelForm(form)));
        section.setAttribute("aria-busy", String(outline !== state.outline));
        const box = wantsFocus && item?.path === state.selection &&
            (section.querySelector(".is-needed input") || section.querySelector("input, textarea, button"));
        if (box instanceof HTMLElement) {
            wantsFocus = false;
            box.focus();
        }
    });
    state.on("outline selection", () => state.item && section.setAttribute("aria-busy", "true"));
    state.on("item", draw);
    gestures.on("edit", ({path, kind}) => {
        state.select(path, kind);
        shell.show("inspector");
        wantsFocus = true;
        draw();
    });
});
