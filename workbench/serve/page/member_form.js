/* The inspector's form for one resource, process or table. */
/* global askText, button, changeField, fieldHelp, formField, html, icon, iconButton, parentPath, pickAlias, pickData, problemLines, savingBox,
   selectBox, splitUnit, valueControl */
/* exported memberForm, TRIGGERS */

const RESOURCE_SOURCES = [["value", "A constant"], ["formula", "A formula"], ["rate", "A stock, which adds up a rate"], ["data", "A data file"],
    ["is", "The same as another"], ["ask", "Asked during the run"], ["shared", "Shared by several processes"], ["", "Written by a process"]];

/** Each with its label, and with a text to begin from. */
const TRIGGERS = [["", "Every step"], ["every", "Every…", "1d"], ["when", "When a condition turns true…", "false"], ["at", "At set times…", "start"],
    ["wait", "After each wait of…", "1 d"], ["on_demand", "When its result is needed", "true"]];

const EXECUTOR_KEYS = ["decide", "rules", "module", "sql"];

/** A box for one key of the field.
 * @type {(form: Form, field: Field, key: string, options?: Partial<BoxOptions>) => HTMLElement} */
const keyBox = (form, field, key, options = {}) =>
    savingBox({key, value: [field.spec[key] ?? ""].flat().join(", "), ...options}, text => changeField(form, field, {[key]: text}));

/** @type {(form: Form, field: Field, source: string) => Promise<boolean>} */
function changeSource(form, field, source) {
    const {spec, unit} = field, old = [spec.value, spec.initial, spec.formula].find(text => typeof text === "string") ?? "0";
    const amount = spec.formula ? "0" : old, kept = unit && !spec.unit && {unit};
    if (source === "data" || source === "is")
        return (source === "data" ? pickData : pickAlias)(form, field);
    const values = {value: {value: amount}, formula: {formula: spec.rate ?? old}, rate: {initial: amount, rate: "0"},
        shared: {shared: "true", initial: amount},
        ask: {ask: `What is ${field.name}?`}}[source] ??
            Object.fromEntries([...RESOURCE_SOURCES.map(([key]) => key), "every"].filter(Boolean).map(key => [key, null]));
    return changeField(form, field, {...kept, ...values});
}

/** The number of a constant stays as it is when its unit is changed, unless the number states one itself.
 * @type {(form: Form, field: Field) => HTMLElement} */
function unitBox(form, field) {
    const {spec, unit} = field, [number, ownUnit] = splitUnit(typeof spec.value === "string" ? spec.value : "");
    return savingBox({key: "unit", value: spec.unit ?? unit ?? "", placeholder: "none"},
        text => changeField(form, field, ownUnit && !spec.unit ? {value: `${number} ${text}`.trim()} : {unit: text}));
}

/** @type {(form: Form, field: Field) => HTMLElement} */
function rangeBoxes(form, field) {
    const range = Array.isArray(field.spec.range) ? field.spec.range : [null, null];
    return html("div", {class: "side-by-side"}, ["Lowest", "Highest"].map((label, end) => formField(label,
        savingBox({key: label, value: range[end] ?? "", unit: field.unit, placeholder: "any"}, text => {
            const ends = range.map((old, i) => i === end ? text || null : old);
            return changeField(form, field, {range: ends.some(Boolean) ? ends : null});
        }))));
}

/** @type {(form: Form, field: Field) => Content} */
function triggerFields(form, field) {
    const [key, label] = TRIGGERS.find(([key]) => key in field.spec) || TRIGGERS[0];
    const change = chosen => changeField(form, field, chosen ? {[chosen]: TRIGGERS.find(([key]) => key === chosen)[2]} : {[key]: null});
    const box = key === "at" ? savingBox({key, label, value: [field.spec.at].flat().join(", ")},
        text => changeField(form, field, {at: text.split(/\s*,\s*/)})) :
        keyBox(form, field, key, {label, scope: parentPath(field.path), isLong: true});
    return html("div", {class: "field"}, html("span", {}, "Runs"),
        Object.assign(selectBox("trigger", TRIGGERS, key, change), {ariaLabel: "Runs"}), key && key !== "on_demand" && box);
}

/** A map of names to formulas, with a row for each. A list of ports is shown as the map that it stands for.
 * @type {(form: Form, field: Field, key: string, title: string, noun: string) => Content} */
function formulaRows(form, field, key, title, noun) {
    const written = field.spec[key] ?? {}, scope = parentPath(field.path), isMap = typeof written === "object" && !Array.isArray(written);
    const map = isMap ? written : Object.fromEntries([written].flat().map(text => [text.split(" ")[0].split(".").pop(), text]));
    const set = (name, text) => changeField(form, field, isMap && !name.includes(".") ? {[`${key}.${name}`]: text} :
        {[key]: Object.fromEntries(Object.entries({...map, [name]: text}).filter(([, value]) => value))});
    const add = () => askText({title: `Add ${noun}`, label: key === "formulas" ? "The resource that it gives" : "The name of the port",
        confirm: "Add",
        act: name => set(name, key === "formulas" ? "0" : name)});
    return [html("h4", {class: "heading"}, title), Object.entries(map).map(([name, text]) => html("div", {class: "formula-row"},
        html("code", {}, `${name} =`), iconButton("close", `Take ${name} away`, () => set(name, null)),
        savingBox({key: `${key}.${name}`, label: name, value: String(text).trim(), scope, isLong: true}, typed => set(name, typed)))),
    button([icon("plus"), `Add ${noun}`], add, {class: "tool add-row", "data-key": `add ${key}`})];
}

/** @type {(form: Form, field: Field) => Content} */
function executorFields(form, field) {
    const key = EXECUTOR_KEYS.find(name => name in field.spec);
    if (!key)
        return field.section === "processes" && formulaRows(form, field, "formulas", "Formulas", "a formula");
    return [typeof field.spec[key] === "string" && formField("File", keyBox(form, field, key)),
        formulaRows(form, field, "inputs", "Inputs", "an input"),
            field.section === "processes" && formulaRows(form, field, "outputs", "Outputs", "an output")];
}

/** @type {(form: Form, field: Field) => Content} */
function resourceFields(form, field) {
    const {spec} = field, scope = parentPath(field.path), hasExecutor = EXECUTOR_KEYS.some(key => key in spec), isNumber = !spec.values;
    const source = ["rate", "shared", "data", "is", "ask", "formula", "value"].find(key => key in spec) ?? "";
    const select = selectBox("source", RESOURCE_SOURCES, source, async chosen => await changeSource(form, field, chosen) || (select.value = source));
    const label = {rate: "Amount at the start", shared: "Amount at the start", formula: "Formula", data: "Data", is: "The same as"}[source] ||
        "Value";
    const isText = key => typeof spec[key] === "string";
    return [
        !hasExecutor && !field.needed && formField("It is", select),
        source === "formula" && isText("formula") ?
            formField(label, keyBox(form, field, "formula", {scope, own: field.path, isLong: true, value: spec.formula.trim()})) :
            source === "ask" ? formField("Question", keyBox(form, field, "ask", {isLong: true})) :
                !field.written && !hasExecutor &&
                    formField(label, valueControl(form, field, {isLong: true}), field.setting && `Its value is set in ${field.setting.file}.`),
        isText("rate") && formField("Rate", keyBox(form, field, "rate", {scope, isLong: true, value: spec.rate.trim()}),
            "What it gains, less what it loses, in a unit of time."),
        problemLines(field.problems),
        field.needed && button([icon("data"), "From a data file…"], () => pickData(form, field), {class: "tool add-row"}),
        isNumber ? formField("Unit", unitBox(form, field), "A number that states no unit is in this one.") : Array.isArray(spec.values) &&
            formField("Words", savingBox({key: "values", value: spec.values.join(", ")},
                text => changeField(form, field, {values: text.split(/\s*,\s*/)}))),
        field.written && formField("Until it is first written", keyBox(form, field, "initial", {scope, unit: field.unit, placeholder: "no value"})),
        (source === "formula" || hasExecutor) && triggerFields(form, field), hasExecutor && executorFields(form, field),
        isNumber && rangeBoxes(form, field),
    ];
}

/** @type {(form: Form) => Content} */
function memberForm(form) {
    const [field] = form.fields, {section, spec} = field;
    const fields = section === "resources" ? resourceFields(form, field) : [
        section === "tables" && formField("Rows", valueControl(form, field), fieldHelp(field)),
        section === "processes" && (spec.track ? html("p", {class: "note"}, "The steps of a track are edited in the text.") :
            [triggerFields(form, field), executorFields(form, field)]),
        problemLines(field.problems)];
    return [fields, formField("Description", keyBox(form, field, "about", {isLong: true, value: spec.about?.trim()}))];
}
