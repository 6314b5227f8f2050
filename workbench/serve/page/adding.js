/* The dialogs that add a part, an object, a resource or a process. */
/* global TRIGGERS, askChoice, askData, askForm, askOutline, button, describeItem, editModel, fieldHelp, fileFrom, fill, findEntries, formField, html,
   icon, iconButton, joinPath, parentPath, plainAbout, positionEdits, readerList, selectBox, showDialog, state, textBox */
/* exported addPart, keysInFile, BASIC_PARTS */

/**
 * @typedef {object} Part What the palette offers.
 * @property {string} id a type's name, or `:` and a word
 * @property {string} title
 * @property {string} icon
 * @property {string} about
 * @property {string} [include] the library's file that has the type
 *
 * @typedef {{parent: string, at?: Point, place?: MapPoint}} Destination
 * @typedef {{key: string, label: string, help?: string, isCode?: boolean, box?: Partial<BoxOptions>}} Prompt
 */

/** @type {Prompt} */
const UNIT_PROMPT = {key: "unit", label: "Unit", box: {placeholder: "such as m3/d; empty for a plain number"}};

/** @type {(Part & {prompts?: Prompt[]})[]} */
const BASIC_PARTS = [
    {id: ":constant", title: "Constant", icon: "constant", about: "A number with its unit.",
        prompts: [{key: "value", label: "Value", box: {placeholder: "such as 12 km2", required: true}}]},
    {id: ":formula", title: "Formula", icon: "formulas", about: "A value that is worked out from others at each step.",
        prompts: [UNIT_PROMPT, {key: "formula", label: "Formula", isCode: true, box: {placeholder: "0"},
            help: "You can also drag the values that it reads onto it later."}]},
    {id: ":stock", title: "Stock", icon: "stock", about: "An amount that adds up a rate.",
        prompts: [{...UNIT_PROMPT, box: {placeholder: "such as m3"}},
            {key: "initial", label: "Amount at the start", isCode: true, box: {placeholder: "0"}},
            {key: "rate", label: "Rate", isCode: true, box: {placeholder: "0"},
                help: "What it gains, less what it loses. You can also drag its flows onto it later."}]},
    {id: ":data", title: "Data series", icon: "data", about: "A record from a CSV file or a workbook.", prompts: [UNIT_PROMPT]},
    {id: ":table", title: "Curve", icon: "table", about: "A curve from a file, which formulas call like a function.", prompts: []},
    {id: ":process", title: "Process", icon: "track", about: "Formulas that run on a clock or a condition of their own."},
    {id: ":object", title: "Object", icon: "object", about: "Holds values, processes and other objects."},
];

/** @type {(parent: string, stem: string) => Promise<string>} */
async function freeName(parent, stem) {
    let name = stem;
    for (let number = 2; await describeItem(joinPath(parent, name), null, {count: 0}); number++)
        name = `${stem}${number}`;
    return name;
}

/** It is then selected, unless another object is to be.
 * @type {(where: Destination, fields: {kind: EntryKind, name: string, body: object|string, include?: string, typed?: object},
 *     selected?: string) => Promise<void>} */
async function addEntry({parent, at}, fields, selected = undefined) {
    const path = joinPath(parent, fields.name);
    await editModel("edit_add", {parent, ...fields}, `Add ${path}`, async ({readers}) => {
        if (readers.length && !await showDialog({title: `Hide the outer ${fields.name}?`, buttons: [{label: "Add it", kind: "primary"}],
            body: [html("p", {}, `These now use a ${fields.name} that lies further out. They would use ${path} instead:`), readerList(readers)]}))
            throw new Error("Choose another name.");
        return at ? positionEdits({[fields.kind === "process" ? `${path}()` : path]: at}) : [];
    });
    state.select(selected ?? path, fields.kind);
}

/** @type {(part: Part, where: Destination, name: string, body: Content, act: (name: string) => Promise<unknown>) => Promise<unknown>} */
function showAddDialog({title, about, id}, {parent}, name, body, act) {
    const nameBox = textBox({key: "name", value: name, required: true});
    return showDialog({title: `New ${title.toLowerCase()}${parent && ` in ${parent}`}`,
        body: [html("p", {class: "dialog-about"}, plainAbout(about)), formField("Name", nameBox.element), body],
        buttons: [{label: [":data", ":table"].includes(id) ? "Choose the file…" : "Add", kind: "primary",
            act: () => act(nameBox.input.value.trim().replace(/[\s-]+/g, "_"))}]});
}

/** @type {(part: Part & {prompts?: Prompt[]}, where: Destination) => Promise<unknown>} */
async function addResource(part, where) {
    const boxes = part.prompts.map(({key, isCode, box}) => textBox({key, scope: isCode ? where.parent : undefined, ...box}));
    const act = async name => {
        const typed = part.prompts.map(({key, isCode}, i) => [key, boxes[i].input.value.trim() || (isCode ? "0" : "")]);
        const spec = Object.fromEntries(typed.filter(([, text]) => text)), isTable = part.id === ":table", kind = isTable ? "table" : "resource";
        if (!isTable && part.id !== ":data")
            return addEntry(where, {kind, name, body: spec.value ?? spec});
        const {form} = await askOutline("edit_add", {parent: where.parent, kind, name, body: spec}), keys = await askData(form.fields[0], form.file);
        if (!keys)
            throw new Error("No file was chosen.");
        return addEntry(where, {kind, name, body: {...spec, ...keysInFile(form.file, keys)}});
    };
    return showAddDialog(part, where, await freeName(where.parent, part.id === ":table" ? "curve" : part.id.slice(1)),
        part.prompts.map(({label, help}, i) => formField(label, boxes[i].element, help)), act);
}

/** What askData() gave, as it is written in that file.
 * @type {(holder: string, keys: Object<string, any>) => Object<string, any>} */
function keysInFile(holder, keys) {
    const given = Object.fromEntries(Object.entries(keys).filter(([, value]) => value));
    return given.data ? {...given, data: {...given.data, file: fileFrom(holder, given.data.file)}} : {...given, file: fileFrom(holder, given.file)};
}

/** The resource that it writes is added too, if the object lacks it.
 * @type {(part: Part, where: Destination) => Promise<unknown>} */
async function addProcess(part, where) {
    const scope = where.parent, when = textBox({key: "when", label: "When", scope}), output = textBox({key: "output", required: true});
    const formula = textBox({key: "formula", scope, required: true}), unit = textBox({key: "unit", ...UNIT_PROMPT.box});
    const trigger = selectBox("trigger", TRIGGERS, "", key => {
        when.element.hidden = ["", "on_demand"].includes(key);
        when.input.value = key === "when" ? "" : TRIGGERS.find(([word]) => word === key)[2] ?? "";
    });
    when.element.hidden = true;
    const act = async name => {
        const [result, text] = [output.input.value.trim(), when.input.value.trim()], key = trigger.value;
        const body = {...key && {[key]: key === "at" ? text.split(/\s*,\s*/) : text}, formulas: {[result]: formula.input.value.trim()}};
        await askOutline("edit_add", {parent: scope, kind: "process", name, body});
        if (!result.includes(".") && !await askForm(joinPath(scope, result), "resource"))
            await addEntry({parent: scope}, {kind: "resource", name: result,
                body: {...unit.input.value.trim() && {unit: unit.input.value.trim()}, ...["when", "at"].includes(key) && {initial: "0"}}});
        return addEntry(where, {kind: "process", name, body});
    };
    return showAddDialog(part, where, await freeName(scope, "process"), [formField("Runs", trigger), html("div", {class: "field"}, when.element),
        formField("It gives the resource", output.element, "If there is none of this name, it is added."),
            formField("Unit, if the resource is new", unit.element),
        formField("Formula", formula.element)], act);
}

/** A box for an input that a new part lacks, or else the file that was picked for it.
 * @type {(field: Field, holder: string, scope: string) => {field: Field, element: HTMLElement, text: () => string, keys: () => ?object}} */
function inputPrompt(field, holder, scope) {
    let keys = null;
    const box = textBox({key: field.name, label: field.name, unit: field.unit, scope,
        placeholder: field.spec.is && `from ${field.spec.is.split(".")[0]}, if empty`});
    const place = html("div", {class: "prompt-control"});
    const pick = async () => {
        keys = await askData(field, holder) ?? keys;
        draw();
        place.querySelector("button").focus();
    };
    const draw = () => fill(place, keys || field.section === "tables" ?
        button([icon("data"), html("span", {class: "row-name"}, keys ? [keys.data?.column, (keys.data ?? keys).file].filter(Boolean).join(" in ") :
            "Choose a file…")],
            pick, {class: "box-button", "data-key": field.name}) :
        [box.element, iconButton("data", `Take ${field.name} from a data file`, pick, {"data-key": `${field.name} file`})]);
    draw();
    return {field, text: () => keys ? "" : box.input.value.trim(), keys: () => keys && keysInFile(holder, keys),
        element: html("div", {class: "prompt"}, html("span", {class: "field-name"}, field.name.split(/(?<=_)/).map(part => [part, html("wbr")])),
            place, html("small", {}, fieldHelp(field)))};
}

/** The group of outlets that a new one goes into; or null.
 * @type {(parent: string) => Promise<?string>} */
async function findOutlets(parent) {
    if (parent.endsWith(".outlets"))
        return parent;
    const near = [await describeItem(parent, "object", {count: 0}), state.item].find(item => item?.water === "pool");
    const pool = near?.path ?? await askChoice("The outlet takes its water from…", async text => (await findEntries(text, "object")).entries
        .filter(({water}) => water === "pool").map(({path}) => ({label: path, icon: "pool", value: path})));
    return pool && joinPath(pool, "outlets");
}

/** @type {(part: Part, destination: Destination) => Promise<unknown>} */
async function addObject(part, destination) {
    const type = part.id === ":object" ? null : part.id, {include} = part, isOutlet = part.icon === "outlet";
    /* A pool takes all that stands among its outlets for one, so any other part goes beside the pool. */
    const parent = isOutlet ? await findOutlets(destination.parent) : destination.parent.replace(/(^|\.)[^.]+\.outlets$/, "");
    if (parent === null)
        return null;
    const where = {...destination, parent, at: parent === destination.parent ? destination.at : undefined};
    const stem = part.icon === "weather" ? "weather" : type ?? "object", suggested = await freeName(parent, stem);
    /* With a link in the model, the inputs that links supply are not asked for. */
    const {form} = await askOutline("edit_add", {parent, kind: "object", name: suggested, include, body: {...type && {type}, flows_to: null}});
    const prompts = /** @type {Form} */ (form).fields.filter(({needed}) => needed).map(field => inputPrompt(field, form.file, parent));
    const act = name => {
        const picked = section => Object.fromEntries(prompts.filter(prompt => prompt.field.section === section &&
            prompt.keys()).map(({field, keys}) => [field.name, keys()]));
        const sections = ["tables", "resources"].map(section => [section, picked(section)]).filter(([, members]) => Object.keys(members).length);
        const body = {...type && {type}, ...where.place && {geometry: `POINT (${where.place.join(" ")})`}, ...Object.fromEntries(sections)};
        const typed = Object.fromEntries(prompts.filter(({text}) => text()).map(({field, text}) => [field.name, text()]));
        return addEntry(where, {kind: "object", name, body, include, typed}, isOutlet && state.level !== parent ? parentPath(parent) : undefined);
    };
    return showAddDialog(part, where, suggested,
        prompts.length > 0 && [html("h4", {class: "heading"}, "What it needs"), prompts.map(({element}) => element),
        html("p", {class: "note"}, "Type a number, with another unit if you like, or a formula. What you leave empty can be given later.")], act);
}

/** @type {(part: Part & {prompts?: Prompt[]}, where: Destination) => Promise<unknown>} */
const addPart = (part, where) => (part.prompts ? addResource : part.id === ":process" ? addProcess : addObject)(part, where);
