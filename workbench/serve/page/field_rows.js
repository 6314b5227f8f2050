/* One input of an object in the inspector: its value with the unit, its help, its problems, and the other ways to give it. */
/* global askChoice, askData, askScope, button, describeItem, editModel, entryDetail, entryIcon, fileFrom, fill, findEntries, formField, html, icon,
   iconButton, joinPath, nameFrom, newDecisionTableFor, parentPath, plainAbout, problemLines, savingBox, selectBox, setKeys, shell, showDialog,
   showMenu, showText, state, textBox, withUnit */
/* exported fieldRow, fieldHelp, valueControl, changeField, pickData, pickAlias, splitUnit */

const LONGEST_BESIDE_NAME = 11;

/** A number with its unit, as `[number, unit]`; any other text has no unit.
 * @type {(text: string) => string[]} */
const splitUnit = text => text.match(/^(-?[\d.]+(?:e[-+]?\d+)?) +([^\s\d+*/(-]\S*|1\/\S+)$/i)?.slice(1) || [text, ""];

/** The key that holds what its box shows.
 * @type {(field: Field) => string} */
const valueKey = ({spec}) => "rate" in spec || spec.shared ? "initial" : ["value", "formula", "is"].find(key => key in spec) || "value";

/** The text that gives its value, or for an array perhaps a map of texts.
 * @type {(field: Field) => any} */
function writtenValue(field) {
    const {spec, setting, elements} = field, own = spec[valueKey(field)] ?? "";
    if (!setting || typeof setting.text === "string" || !own || elements?.every(word => setting.text[word]))
        return setting?.text ?? own;
    return typeof own === "string" ? {...setting.text, else: own} : {...own, ...setting.text};
}

/** @type {(field: Field) => EntryKind} */
const kindOf = ({section}) => /** @type {EntryKind} */ ({resources: "resource", processes: "process", tables: "table", rasters: "raster"}[section]);

/** @type {(field: Field) => string} */
function fieldHelp({spec: {about, range}, unit}) {
    const [low, high] = Array.isArray(range) ? range : [], end = number => /^[-\d.e]+$/.test(number) && unit !== "1" ? withUnit(number, unit) :
        number;
    return [plainAbout(about), low && high ? `From ${low} to ${end(high)}.` : high ? `At most ${end(high)}.` :
        low && low !== "0" && `At least ${end(low)}.`].filter(Boolean).join(" ");
}

/** Asks whether it is for the object or its type. `values` are as for setKeys(), and a function gets the file that they will stand in.
 * @type {(form: Form, field: Field, values: Object<string, any>|((file: string) => Object<string, any>)) => Promise<boolean>} */
async function changeField(form, field, values) {
    const scope = await askScope(field);
    return scope !== null && setKeys({path: field.path, kind: kindOf(field), scope},
        typeof values === "function" ? values(scope === "type" ? field.type.file : form.file) : values);
}

/** @type {(form: Form, field: Field) => Promise<boolean>} */
async function pickData(form, field) {
    const keys = await askData(field, form.file);
    return Boolean(keys) && changeField(form, field, holder => {
        if (field.section === "tables")
            return {...keys, file: fileFrom(holder, keys.file)};
        return {...keys, data: {...keys.data, file: fileFrom(holder, keys.data.file)}};
    });
}

/** @type {(form: Form, field: Field) => Promise<boolean>} */
async function pickAlias(form, field) {
    const path = await askChoice(`${field.name} is the same as…`, async text => (await findEntries(text, "resource")).entries
        .filter(entry => entry.path !== field.path).map(entry =>
            ({label: entry.path, detail: entryDetail(entry), icon: entryIcon(entry), value: entry.path})));
    return Boolean(path) && changeField(form, field, {is: await nameFrom(parentPath(field.path), path, field.name)});
}

/** @type {(form: Form, field: Field) => Promise<unknown>} */
function editElements(form, field) {
    const key = valueKey(field) === "is" ? "value" : valueKey(field), old = field.spec[key] ?? "", values = typeof old === "string" ? {else: old} :
        old;
    const boxes = [...field.elements, "else"].map(word => ({word, ...textBox({key: word, value: values[word] ?? "", unit: field.unit})}));
    return showDialog({title: `${field.name}, one by one`,
        body: html("div", {class: "element-boxes"}, boxes.map(({word, element}) => formField(word === "else" ? "Any other" : word, element))),
        buttons: [{label: "OK", kind: "primary", act: () => changeField(form, field,
            {[key]: Object.fromEntries(boxes.map(({word, input}) => [word, input.value.trim()]).filter(([, text]) => text))})}]});
}

/** @type {(form: Form, field: Field, text: string) => Promise<boolean>} */
async function typeInto(form, field, text) {
    if (!text)
        return field.own && field.inherited && setKeys({path: field.path, kind: "resource"}, {"": null});
    const scope = await askScope(field);
    return scope !== null && editModel("edit_set", {path: field.path, scope, typed: text}, `Change ${field.path}`);
}

/** A number that is typed bare keeps the unit that is shown beside it.
 * @type {(form: Form, field: Field, options?: {isLong?: boolean}) => HTMLElement} */
function valueControl(form, field, {isLong = false} = {}) {
    const {spec, name, setting, section} = field, written = writtenValue(field);
    const opener = (iconName, text, click) =>
        button([icon(iconName), html("span", {class: "row-name"}, text)], click, {class: "box-button", "data-key": name, title: text});
    const source = section === "tables" ? spec : spec.data;
    if (source && !setting)
        return opener(section === "tables" ? "table" : "data",
            [source.column, source.file || source.source].filter(Boolean).join(" in ") || "Choose a file…",
            () => source.source || source.variable ? state.select(field.path, kindOf(field)) : pickData(form, field));
    if (field.written || ["decide", "rules", "module", "sql", "ask"].some(key => key in spec))
        return opener(spec.ask ? "asked" : "rules", spec.ask ? "asked during the run" : spec.decide ? "from a decision table" : "from a process", () => {
            state.select(field.path, "resource");
            if (spec.decide || spec.rules)
                shell.show("rules");
        });
    if (typeof written !== "string")
        return opener("data", Object.entries(written).map(pair => pair.join(" ")).join(", "),
            () => setting ? showText(setting.file, setting.line, 1) : field.elements ? editElements(form, field) : state.select(field.path, "resource"));
    const words = Array.isArray(spec.values) ? spec.values : spec.values === "flag" || /^(true|false)$/.test(written) ? ["true", "false"] : [];
    if (words.includes(written))
        return selectBox(name, words.map(word => [word]), written, word => typeInto(form, field, word));
    const [value, ownUnit] = splitUnit(written.trim());
    return savingBox({key: name, label: name, value, unit: ownUnit || field.unit, scope: parentPath(field.path), own: field.path, isLong,
        placeholder: field.needed ? "needed" : ""},
        text => typeInto(form, field, ownUnit && text && Number.isFinite(Number(text)) ? `${text} ${ownUnit}` : text));
}

/** @type {(form: Form, field: Field) => (MenuItem|false)[]} */
function fieldMenu(form, field) {
    const {path, spec, own, inherited, elements, section} = field, kind = kindOf(field),
        isPlain = section === "resources" && valueKey(field) !== "initial";
    const isTyped = !spec.data && !spec.ask && !spec.decide && typeof (spec[valueKey(field)] ?? "") === "string";
    return [
        section === "resources" && !isTyped &&
            {label: "One number or formula", icon: "constant", run: () => changeField(form, field, {[isPlain ? "value" : "initial"]: "0"})},
        (isPlain || section === "tables") && {label: "From a data file…", icon: "data", run: () => pickData(form, field)},
        isPlain && {label: "The same as…", icon: "alias", run: () => pickAlias(form, field)},
        isPlain && !elements && !spec.decide && {label: "From a decision table…", icon: "decide", run: () => newDecisionTableFor(field)},
        Boolean(elements) && {label: spec.over === "substance" ? "For each substance…" : "For each element…", icon: "table",
            run: () => editElements(form, field)},
        own && inherited && {label: "Back to its type's value", icon: "undo", run: () => setKeys({path, kind}, {"": null})},
        {label: "All its settings", icon: "sliders", run: () => state.select(path, kind)},
    ];
}

/** A part has many names of its own, such as `rain`. If the user's text has one that also stands further out, this comes to say so.
 * @type {(form: Form, text: string) => HTMLElement} */
function hiddenNameNote({path, fields}, text) {
    const element = html("small", {class: "hidden-name"});
    const names = text.split(/[^\p{L}\d_.]+/u).filter(word => fields.some(({name, own}) => name === word && !own));
    Promise.all(names.map(name => describeItem(joinPath(parentPath(path), name), "resource"))).then(items => fill(element,
        items.filter(Boolean).map(({name, path: outer}) => `Here ${name} means ${path}.${name}. To use the ${outer} outside, rename that. `)));
    return element;
}

/** @type {(form: Form, field: Field) => HTMLElement} */
function fieldRow(form, field) {
    const {name, path, spec, needed, own, inherited, problems, setting} = field, help = fieldHelp(field);
    const more = iconButton("more", `Other ways to give ${name}`, () => showMenu(fieldMenu(form, field), more),
        {"aria-haspopup": "menu", "data-key": `${name} menu`});
    const lack = spec.is ? `The model has no ${spec.is}. Add that, or give a value here.` : "";
    const text = writtenValue(field), isWide = spec.data || typeof text !== "string" || splitUnit(text)[0].length > LONGEST_BESIDE_NAME;
    const inData = state.problems.filter(({file}) => file && `/${file}`.endsWith(`/${(spec.data ?? spec).file}`)).slice(0, 1);
    const marks = [isWide && "is-wide", needed && "is-needed", inherited && !own && !setting && "is-default",
        problems.some(({severity}) => severity === "error") && "is-wrong"];
    return html("div", {class: ["field-row", ...marks].filter(Boolean).join(" "), "data-field": name},
        button([name.split(/(?<=_)/).map(part => [part, html("wbr")]), valueKey(field) === "initial" && html("small", {}, " at\u00a0start")],
            () => state.select(path, kindOf(field)), {class: "link field-name", tabindex: -1, title: name}),
        valueControl(form, field, {isLong: Boolean(isWide)}), more,
        html("div", {class: "field-notes"}, help && html("small", {title: help}, help),
            setting && html("small", {}, `Its value is set in ${setting.file}.`),
            problemLines(needed && lack ? [{severity: "error", text: lack}] : needed ? [] : [...problems, ...inData]),
            problems.length > 0 && typeof text === "string" && form.path && hiddenNameNote(form, text)));
}
