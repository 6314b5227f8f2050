/* The inspector's form for an object or the model itself, and what keeps the form in step with the selection. */
/* global askChoice, askForm, button, editModel, fieldRow, findEntries, formField, gestures, html, icon, iconButton, latestOnly, memberForm, placeOnMap,
   parentPath, problemLines, project, refillKeepingFocus, savingBox, selectBox, setKeys, shell, showDialog, state, textBox, whenPageStarts */

/** @type {(form: Form, key: string, label: string, options?: Partial<BoxOptions>) => HTMLElement} */
function settingRow({path, settings}, key, label, options = {}) {
    const {value = "", problems = []} = settings[key] || {};
    return html("div", {class: `field-row is-setting${problems.length ? " is-wrong" : ""}`, "data-field": key}, html("span", {class: "field-name"}, label),
        savingBox({key, label, value: String(value ?? "").trim(), ...options}, text => setKeys({path, kind: "object"}, {[key]: text})),
        html("div", {class: "field-notes"}, problemLines(problems)));
}

/** @type {(label: string, click: () => unknown) => HTMLElement} */
const addRow = (label, click) => button([icon("plus"), label], click, {class: "tool add-row", "data-key": label});

/**
 * @typedef {object} RootList A key of the root whose entries are edited in a dialog.
 * @property {string} key
 * @property {string} title
 * @property {string} noun
 * @property {(entry: Object<string, any>) => string} summary
 * @property {{key: string, label: string, help?: string, choices?: string[][], box?: Partial<BoxOptions>}[]} fields
 */

/** @type {RootList[]} */
const ROOT_LISTS = [{
    key: "substances", title: "Substances in the water", noun: "substance",
    summary: ({decay, solubility}) => [decay && `decays at ${decay}`, solubility && `up to ${solubility}`].filter(Boolean).join(", "),
    fields: [{key: "decay", label: "Decay", help: "Its first-order rate. Leave it empty if it does not decay.", box: {unit: "1/d", scope: ""}},
        {key: "solubility", label: "Solubility", help: "The highest concentration that it reaches in a pool.", box: {unit: "mg/L", scope: ""}}],
}, {
    key: "criteria", title: "Criteria", noun: "criterion", summary: ({value}) => value,
    fields: [{key: "value", label: "Value", help: "Worked out at the end of the run, such as highest(pond.volume) or total(pond.spill).", box: {scope: "", required: true}},
        {key: "better", label: "Better is", choices: [["lower"], ["higher"], ["", "neither"]]},
        {key: "limit", label: "Limit", help: "The worst value that can be accepted, with its unit."},
        {key: "nominal", label: "Aim", help: "With a tolerance, this weighs it against other criteria."},
        {key: "tolerance", label: "Tolerance", help: "How far from the aim counts as one step worse."}],
}];

/** With no `name` it is a new one.
 * @type {(form: Form, list: RootList, name?: string) => Promise<unknown>} */
function editListed({settings}, {key: section, noun, fields}, name = undefined) {
    const old = settings[`${section}.${name}`]?.value || {}, nameBox = textBox({key: "name", required: true});
    const controls = fields.map(({key, choices, box}) => {
        const select = choices && selectBox(key, choices, name ? old[key] ?? "" : choices[0][0]);
        return select ? {input: select, element: select} : textBox({key, value: old[key] ?? "", ...box});
    });
    const act = () => {
        const newName = name ?? nameBox.input.value.trim(), typed = fields.map(({key}, i) => [key, controls[i].input.value.trim()]);
        if (!/^\p{L}[\p{L}\d_]*$/u.test(newName) || (!name && settings[`${section}.${newName}`]))
            throw new Error(`Give it a new name of letters, digits and _.`);
        const entry = Object.fromEntries(Object.entries({...old, ...Object.fromEntries(typed)}).filter(([, value]) => value !== ""));
        return setKeys({path: "", kind: "object"}, {[`${section}.${newName}`]: entry}, `${name ? "Change" : "Add"} ${newName}`);
    };
    return showDialog({title: name ? `The ${noun} ${name}` : `Add a ${noun}`, buttons: [{label: name ? "OK" : "Add", kind: "primary", act}],
        body: [!name && formField("Name", nameBox.element), fields.map(({label, help}, i) => formField(label, controls[i].element, help))]});
}

/** @type {(form: Form, list: RootList) => Content} */
function rootList(form, list) {
    const {key: section, title, noun, summary} = list, entries = Object.entries(form.settings).filter(([key]) => key.startsWith(`${section}.`));
    const row = ([key, {value, problems}]) => {
        const name = key.slice(section.length + 1);
        return [html("div", {class: "listed-row"},
            button([html("span", {class: "row-name"}, name), html("small", {}, summary(value || {}))], () => editListed(form, list, name), {class: "row", "data-key": key}),
            iconButton("close", `Delete ${name}`, () => setKeys({path: "", kind: "object"}, {[key]: null}, `Delete ${name}`))), problemLines(problems)];
    };
    const file = form.settings[section]?.value?.file;
    return [html("h4", {class: "heading"}, title), file ? html("small", {}, `They are listed in ${file}.`) : [entries.map(row), addRow(`Add a ${noun}`, () => editListed(form, list))]];
}

/** @type {(form: Form) => Content} */
function inputRows(form) {
    const inputs = form.fields.filter(({input}) => input), isStock = ({spec}) => Number("rate" in spec);
    return inputs.length > 0 && [html("h4", {class: "heading"}, "Values"), inputs.sort((a, b) => isStock(a) - isStock(b)).map(field => fieldRow(form, field))];
}

/** @type {(form: Form) => Content} */
const modelForm = form => [
    settingRow(form, "name", "Title"), settingRow(form, "time.start", "Start", {placeholder: "2030-01-01"}),
    settingRow(form, "time.end", "End", {placeholder: "2040-01-01"}), settingRow(form, "time.step", "Step", {placeholder: "1d"}),
    inputRows(form), ROOT_LISTS.map(list => rootList(form, list)), html("h4", {class: "heading"}, "Other settings"),
    settingRow(form, "seed", "Random seed", {placeholder: "1"}), settingRow(form, "crs", "Coordinates", {placeholder: "EPSG:4326"}),
    settingRow(form, "about", "Description", {isLong: true}),
];

/** @type {(bed: string) => Promise<unknown>} */
async function askSeepage(bed) {
    const to = await askChoice(`${parentPath(bed)} seeps to…`, async text => [...(await findEntries(text, "object")).entries
        .filter(({path, water}) => ["pool", "reach", "treatment", "path"].includes(water) && path !== parentPath(bed))
        .map(({path, water}) => ({label: path, icon: water, value: path})), {label: "Out of the site", icon: "close", value: ""}]);
    return to !== null && editModel("edit_link", {path: bed, to: to || null}, `Link the seepage of ${parentPath(bed)}`);
}

/** @type {(form: Form, item: Item) => Content} */
function objectForm(form, {path, water, members}) {
    const {geometry, flows_to: link} = form.settings, bed = members.entries.find(entry => entry.water === "bed");
    const place = typeof geometry?.value === "string" ? geometry.value : geometry?.value?.file || "";
    const opener = (label, text, click) => html("div", {class: "field-row is-setting"}, html("span", {class: "field-name"}, label),
        button(html("span", {class: "row-name"}, text), click, {class: "box-button", "data-key": label}));
    return [
        link && problemLines(link.problems), inputRows(form),
        html("div", {class: "add-rows"}, water === "pool" && addRow("Add an outlet", () => gestures.emit("add", {part: "outlet", parent: path})),
            addRow("Add inside…", () => gestures.emit("add", {part: null, parent: path}))),
        html("h4", {class: "heading"}, "Settings"),
        bed && opener("Seeps to", bed.flowsTo || "out of the site", () => askSeepage(bed.path)),
        settingRow(form, "step", "Own step", {placeholder: "as around it"}),
        place.startsWith("POINT") ? settingRow(form, "geometry", "Place") : opener("Place", place || "Put on the map…", () => placeOnMap(path)),
        settingRow(form, "about", "Description", {isLong: true}),
    ];
}

whenPageStarts(() => {
    const section = shell.addSection("inspector", 10);
    let released = Promise.resolve(), wantsFocus = false;
    section.id = "entry-form";
    /* A button that is replaced between the press and the release would lose its click. */
    section.addEventListener("pointerdown", event => {
        if (event.target instanceof Element && event.target.closest("button"))
            released = new Promise(resolve => ["pointerup", "pointercancel"].forEach(name => addEventListener(name, () => setTimeout(resolve), {once: true})));
    });
    const draw = latestOnly(async () => {
        const {item, outline} = state, form = item && project.model && await askForm(item.path, item.kind);
        await released;
        if (item !== state.item)
            return;
        if (section.dataset.path !== item?.path && section.contains(document.activeElement))
            /** @type {HTMLElement} */ (document.activeElement).blur();
        section.dataset.path = item?.path ?? "";
        refillKeepingFocus(section, form && (outline.condition === "outdated" ? html("small", {}, "Mend the text first: it cannot be read as it is.") :
            item.kind !== "object" ? memberForm(form) : item.path ? objectForm(form, item) : modelForm(form)));
        const box = wantsFocus && item?.path === state.selection && (section.querySelector(".is-needed input") || section.querySelector("input, textarea, button"));
        if (box instanceof HTMLElement) {
            wantsFocus = false;
            box.focus();
        }
    });
    state.on("item", draw);
    gestures.on("edit", ({path, kind}) => {
        state.select(path, kind);
        shell.show("inspector");
        wantsFocus = true;
        draw();
    });
});
