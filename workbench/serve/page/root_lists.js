/* The model's substances, criteria, observations and ranges, each of which is a list in the inspector with a dialog for an entry. */
/* global addObservation, addRange, addRow, askData, askForm, button, editModel, formField, html, iconButton, keysInFile, problemLines, selectBox,
   showDialog, textBox */
/* exported ROOT_LISTS, editListed, rootList */

/**
 * @typedef {Object<string, any>} Listed
 *
 * @typedef {object} RootList
 * @property {string} key of the root
 * @property {string} title
 * @property {string} noun with its article
 * @property {(names: string[]) => unknown} [add] where a new entry has a dialog of its own
 * @property {{key: string, label: string, help?: string, choices?: string[][], box?: Partial<BoxOptions>}[]} fields
 * @property {(entry: Listed) => string} summary
 * @property {(written: any) => Listed} [read] where the fields are not just the keys
 * @property {(entry: Listed, form: Form, pressed: string) => any} [write] likewise; it may be async
 * @property {string} [button] a second one for an entry that is there
 */

/** @type {(entry: Listed, form: Form, pressed: string) => Promise<Listed>} */
async function withMeasurements(entry, form, pressed) {
    const observed = (await askForm(entry.of, "resource"))?.fields[0];
    if (!observed)
        throw new Error(`The model has no resource ${entry.of}.`);
    if (entry.data && !pressed)
        return entry;
    const keys = await askData({...observed, spec: {unit: observed.unit || undefined, data: entry.data}}, form.file, {isMeasured: true});
    if (!keys)
        throw new Error("No file was chosen.");
    return {...entry, data: keysInFile(form.file, keys).data};
}

/** @type {RootList[]} */
const ROOT_LISTS = [{
    key: "substances", title: "Substances in the water", noun: "a substance",
    summary: ({decay, solubility}) => [decay && `decays at ${decay}`, solubility && `up to ${solubility}`].filter(Boolean).join(", "),
    fields: [{key: "decay", label: "Decay", help: "Its first-order rate. Leave it empty if it does not decay.", box: {unit: "1/d", scope: ""}},
        {key: "solubility", label: "Solubility", help: "The highest concentration that it reaches in a pool.", box: {unit: "mg/L", scope: ""}}],
}, {
    key: "criteria", title: "Criteria", noun: "a criterion", summary: ({value}) => value,
    fields: [{key: "value", label: "Value", help: "Worked out at the end of the run, such as highest(pond.volume).",
        box: {scope: "", required: true}},
        {key: "better", label: "Better is", choices: [["lower"], ["higher"], ["", "neither"]]},
        {key: "limit", label: "Limit", help: "The worst value that can be accepted, with its unit."},
        {key: "nominal", label: "Aim", help: "With a tolerance, this weighs it against other criteria."},
        {key: "tolerance", label: "Tolerance", help: "How far from the aim counts as one step worse."}],
}, {
    key: "observations", title: "Observations", noun: "an observation", summary: ({of}) => of, write: withMeasurements, button: "Change its data…",
    add: names => addObservation({observations: names.map(name => ({name}))}),
    fields: [{key: "of", label: "What was measured", help: "The path of a resource.", box: {scope: "", required: true}},
        {key: "from", label: "Count the rows from", help: "A date, to leave out a warm-up."},
        {key: "by", label: "A fit judges it by", choices: [["", "squared errors"], ["nse", "Nash-Sutcliffe"], ["kge", "Kling-Gupta"]]}],
}, {
    key: "vary", title: "Ranges for fits and searches", noun: "a range", add: () => addRange(), summary: ({low, high}) => `${low} to ${high}`,
    read: written => {
        const {range: [low, high] = [], ...rest} = Array.isArray(written) ? {range: written} : written;
        return {low, high, ...rest};
    },
    write: ({low, high, ...rest}) => Object.keys(rest).length ? {range: [low, high], ...rest} : [low, high],
    fields: [{key: "low", label: "Lowest", help: "A bare number is in the constant's own unit.", box: {required: true}},
        {key: "high", label: "Highest", box: {required: true}}, {key: "scale", label: "Scale", choices: [["", "linear"], ["log", "logarithmic"]]}],
}];

/** @type {(list: RootList, name: string, value: any, label: string) => Promise<boolean>} */
const setListed = ({key}, name, value, label) =>
    editModel("edit_set", {path: "", kind: "object", changes: [{keys: [key, name], value}]}, `${label} ${name}`);

/** @type {(list: RootList, written: any) => Listed} */
const readListed = ({read}, written) => (written && read?.(written)) || written || {};

/** With no `name` it is a new one.
 * @type {(form: Form, list: RootList, name: ?string) => Promise<unknown>} */
function editListed(form, list, name) {
    const {key: section, noun, fields, write} = list, old = readListed(list, name && form.settings[`${section}.${name}`].value);
    const nameBox = textBox({key: "name", required: true});
    const controls = fields.map(({key, choices, box}) => {
        const select = choices && selectBox(key, choices, name ? old[key] ?? "" : choices[0][0]);
        return select ? {input: select, element: select} : textBox({key, value: old[key] ?? "", ...box});
    });
    const act = async (pressed = "") => {
        const newName = name ?? nameBox.input.value.trim(), typed = fields.map(({key}, i) => [key, controls[i].input.value.trim()]);
        if (!name && form.settings[`${section}.${newName}`])
            throw new Error(`${newName} is listed already.`);
        if (!name && !/^\p{L}[\p{L}\d_]*$/u.test(newName))
            throw new Error("Give it a name of letters, digits and _.");
        const entry = Object.fromEntries(Object.entries({...old, ...Object.fromEntries(typed)}).filter(([, value]) => value !== ""));
        return setListed(list, newName, write ? await write(entry, form, pressed) : entry, name ? "Change" : "Add");
    };
    return showDialog({title: name ?? `Add ${noun}`,
        buttons: [...name && list.button ? [{label: list.button, act: () => act(list.button)}] : [],
            {label: name ? "OK" : "Add", kind: "primary", act}],
        body: [!name && formField("Name", nameBox.element), fields.map(({label, help}, i) => formField(label, controls[i].element, help))]});
}

/** @type {(form: Form, list: RootList) => Content} */
function rootList(form, list) {
    const {key: section, title, noun, summary} = list, entries = Object.entries(form.settings).filter(([key]) => key.startsWith(`${section}.`));
    const row = ([key, {value, problems}]) => {
        const name = key.slice(section.length + 1);
        return [html("div", {class: "listed-row"},
            button([html("span", {class: "row-name"}, name), html("small", {}, summary(readListed(list, value)))], () => editListed(form, list, name),
                {class: "row", "data-key": key}),
            iconButton("close", `Delete ${name}`, () => setListed(list, name, null, "Delete"))), problemLines(problems)];
    };
    const add = () => list.add ? list.add(entries.map(([key]) => key.slice(section.length + 1))) : editListed(form, list, null);
    const file = form.settings[section]?.value?.file;
    return [html("h4", {class: "heading"}, title),
        file ? html("small", {}, `They are listed in ${file}.`) : [entries.map(row), addRow(`Add ${noun}`, add)]];
}
