/* Changes the model through the server, which finds the place in the text, and answers the gestures of the other views. */
/* global askChoice, askOutline, askText, button, changeField, counted, describeItem, formatUnit, gestures, html, lastName, outlineIsCurrent,
   parentPath, project, renamedExamples, renamedPositions, shell, showDialog, showNotice, showText, sliders, state, whenPageStarts */
/* exported editModel, setKeys, askForm, askScope, nameFrom, joinPath, fileFrom, readerList */

/**
 * @typedef {{severity: string, text: string}} FieldProblem
 * @typedef {{path: string, file: string, line: number}} Reader
 * @typedef {"object"|"type"|"alternative"} EditScope
 * @typedef {{name: string, file: string, count: number}} OwnType A type of the model's own, which `count` objects have.
 *
 * @typedef {object} Field A resource, process or table of an object. An array is one field.
 * @property {string} path
 * @property {string} name
 * @property {"resources"|"processes"|"tables"|"rasters"} section
 * @property {Object<string, any>} spec its keys, merged over those of its type
 * @property {?string} unit
 * @property {string[]} [elements] of an array
 * @property {FieldProblem[]} problems
 * @property {{text: string|Object<string, string>, file: string, line: number}} [setting] a value from `set` or from a table, which overrules
 *     `spec`. That of an array is by element, and may lack some
 * @property {OwnType} [type] if it comes from one
 * @property {string} [alternative] the chosen one of its object, if that does not speak of it
 * @property {boolean} own whether the object itself speaks of it
 * @property {boolean} inherited whether a type does
 * @property {boolean} input false for what a part of the library works out
 * @property {boolean} needed whether nothing gives it a value yet
 * @property {boolean} written whether a process writes it
 *
 * @typedef {object} Form
 * @property {string} path
 * @property {string} file in which its changes are written
 * @property {OwnType} [type]
 * @property {Object<string, {value: any, problems: FieldProblem[]}>} settings an object's keys, such as `step` or `time.start`
 * @property {Field[]} fields those of an object, or else the one that was asked for
 */

let lastEdit = Promise.resolve();

/** @type {(parent: string, name: string) => string} */
const joinPath = (parent, name) => parent ? `${parent}.${name}` : name;

/** A file of the project, as the file `holder` names it.
 * @type {(holder: string, file: string) => string} */
function fileFrom(holder, file) {
    const from = holder.split("/").slice(0, -1), to = file.split("/");
    let shared = 0;
    while (shared < from.length && from[shared] === to[shared])
        shared++;
    return [...from.slice(shared).map(() => ".."), ...to.slice(shared)].join("/");
}

/** Makes one step of undo of the edits that a call gives, and settles once the outline has them. Edits wait for one another.
 * `more` may add edits, or give null to call it off; the result is then false.
 * @type {(call: string, fields: object, label: string, more?: (answer: any) => Promise<?FileEdit[]>) => Promise<boolean>} */
function editModel(call, fields, label, more = async () => []) {
    const edit = lastEdit.then(async () => {
        const answer = await askOutline(call, fields), further = await more(answer);
        if (further)
            await project.edit([...answer.edits, ...further], label);
        await outlineIsCurrent();
        return Boolean(further);
    });
    lastEdit = edit.then(() => undefined, () => undefined);
    return edit;
}

/** `values` has its keys as `time.start`; null or "" takes one away.
 * @type {(target: {path: string, kind: ?EntryKind, scope?: EditScope}, values: Object<string, any>, label?: string) => Promise<boolean>} */
function setKeys({path, kind, scope}, values, label = `Change ${path || "the model"}`) {
    const changes = Object.entries(values).map(([keys, value]) => ({keys: keys ? keys.split(".") : [], value: value === "" ? null : value}));
    return editModel("edit_set", {path, kind, scope, changes}, label);
}

/** @type {(path: string, kind: ?EntryKind) => Promise<?Form>} */
const askForm = async (path, kind) => (await askOutline("edit_form", {path, kind})).form;

/** How a formula in the object `scope` names a resource.
 * @type {(scope: string, path: string, alias?: string) => Promise<string>} */
const nameFrom = async (scope, path, alias) => (await askOutline("edit_name", {scope, path: path.replace(/\[.*/, ""), alias})).text;

/** @type {(type: OwnType) => string} */
const typeText = ({name, count}) => name ? `the type ${name} (${counted(count, "object")})` : `all ${counted(count, "row")} of its group`;

/** Gives null if the user calls it off.
 * @type {(field: Field) => Promise<?EditScope>} */
async function askScope({path, name, type, setting, alternative}) {
    const object = lastName(parentPath(path)) || "the model";
    if (setting || !(type || alternative))
        return "object";
    return await showDialog({
        title: `Change ${name} for whom?`,
        body: [type && html("p", {}, `${object} has ${name} from ${typeText(type)}. Objects that have a value of their own keep it.`),
            alternative && html("p", {}, `${object} has alternatives, and you are looking at ${alternative}.`)],
        buttons: [...type ? [{label: type.name ? `For the type ${type.name}` : "For all the rows", value: "type"}] : [],
            ...alternative ? [{label: "For all its alternatives", value: "object"}] : [],
            {label: `Only for ${alternative || object}`, value: alternative ? "alternative" : "object", kind: "primary"}],
    });
}

/** @type {(gesture: {path: string, kind: EntryKind}) => Promise<void>} */
async function renameEntry({path: element, kind}) {
    const path = element.replace(/\[.*/, ""), {type} = kind === "object" ? {type: null} : (await askForm(path, kind)).fields[0];
    await askText({
        title: `Rename ${path}`, label: "New name", value: lastName(path), confirm: "Rename",
        help: `It changes wherever the model uses it${type ? `, and in ${typeText(type)}` : ""}.`,
        act: async name => {
            const newPath = joinPath(parentPath(path), name), slid = [...sliders.kept.values()];
            const moved = text => `${text}.`.replace("[", ".").startsWith(`${path}.`) ? newPath + text.slice(path.length) : text;
            await editModel("edit_rename", {path, kind, name}, `Rename ${path}`, async answer => {
                await project.edit([...answer.edits.splice(0), ...await renamedPositions(path, newPath), ...await renamedExamples(moved)],
                    `Rename ${path}`);
                const choices = state.choices.map(choice => choice.split("=").map((side, i) => i ? side : moved(side)).join("="));
                state.set({selection: moved(state.selection), level: moved(state.level), ...String(choices) !== String(state.choices) && {choices}});
                return [];
            });
            await sliders.checked();
            for (const {entry, value} of slid.filter(slider => !sliders.kept.has(slider.entry.path) && moved(slider.entry.path) !== slider.entry.path))
                sliders.set({...entry, path: moved(entry.path)}, value);
        },
    });
}

/** @type {(readers: Reader[]) => HTMLElement} */
const readerList = readers => html("ul", {class: "readers"}, readers.map(({path, file, line}) =>
    html("li", {}, html("code", {}, path), " ", button(`${file}:${line}`, event => {
        /** @type {Element} */ (event.target).closest("dialog").close();
        showText(file, line, 1);
    }, {class: "link"}))));

/** @type {(path: string, readers: Reader[], type: ?OwnType) => Promise<any>} */
function confirmRemoval(path, readers, type) {
    return showDialog({title: `Delete ${path}?`, buttons: [{label: "Delete", kind: "danger"}], body: [
        type && html("p", {}, `It will be deleted from ${typeText(type)}.`),
        readers.length > 0 && [html("p", {}, "These use it, and will need mending:"), readerList(readers)]]});
}

/** @type {(gesture: {path: string, kind: EntryKind}) => Promise<void>} */
async function removeEntry({path: element, kind}) {
    const path = element.replace(/\[.*/, ""), type = kind === "object" ? null : (await askForm(path, kind)).fields[0].type;
    const isDone = await editModel("edit_remove", {path, kind, scope: type ? "type" : "object"}, `Delete ${path}`, async ({readers}) => {
        if ((readers.length || type) && !await confirmRemoval(path, readers, type))
            return null;
        const isGone = other => `${other.replace(/\[.*/, "")}.`.startsWith(`${path}.`), edits = await renamedPositions(path, null);
        state.set({...isGone(state.level) && {level: parentPath(path)},
            ...isGone(state.selection) && {selection: parentPath(path), selectionKind: "object"}});
        return edits;
    });
    const step = project.done[project.done.length - 1];
    if (isDone)
        showNotice(`Deleted ${path}.`, {action: {label: "Undo", run: () => project.done[project.done.length - 1] === step && project.undo()}});
}

/** @type {(to: Field, name: string, kind: EntryKind) => Promise<unknown>} */
async function addToFormula(to, name, kind) {
    const {path, spec} = to, output = Object.keys(spec.formulas || {}).pop();
    const old = output ? spec.formulas[output] : spec.rate ?? spec.formula ?? "", isEmpty = ["", "0"].includes(old);
    if (typeof old !== "string" || (kind === "process" && !output)) {
        shell.show("inspector");
        return showNotice(`Give ${to.name} the input ${name} in the inspector.`);
    }
    const scope = await askScope(to), set = values => setKeys({path, kind, scope}, values);
    if (scope === null)
        return null;
    if (spec.rate !== undefined)
        return showDialog({title: `What does ${name} do to ${to.name}?`, body: html("p", {}, "Its rate is now ", html("code", {}, old), "."),
            buttons: [
            {label: "It takes from it", act: () => set({rate: isEmpty ? `-${name}` : `${old} - ${name}`})},
            {label: "It adds to it", kind: "primary", act: () => set({rate: isEmpty ? name : `${old} + ${name}`})}]});
    return askText({title: `${to.name} reads ${name}`, label: `Formula of ${output || to.name}`, value: isEmpty ? name : `${old} + ${name}`,
        act: text => output ? set({formulas: {...spec.formulas, [output]: text}}) :
            editModel("edit_set", {path, scope, typed: text}, `Change ${path}`)});
}

/** Asks which of the object's inputs is to be the same as the resource. Those that lack a value come first.
 * @type {(from: string, object: string) => Promise<unknown>} */
async function feedInput(from, object) {
    state.select(object, "object");
    const form = await askForm(object, "object");
    const inputs = form.fields.filter(({input, section, spec, path}) => input && section === "resources" && !("rate" in spec) && path !== from)
        .sort((a, b) => Number(b.needed) - Number(a.needed));
    if (!inputs.length)
        return showNotice(`${object} has no input that could take ${from}.`);
    const field = await askChoice(`Which input of ${object} is ${from}?`, text => inputs.filter(({name}) => name.includes(text)).map(value =>
        ({label: value.name, detail: [value.needed && "needed", formatUnit(value.unit || "")].filter(Boolean).join(" · "), value})));
    return field && changeField(form, field, {is: await nameFrom(object, from, field.name)});
}

/** @type {(gesture: {from: string, to: string}) => Promise<unknown>} */
async function addReading({from, to}) {
    const {kind} = await describeItem(to);
    if (kind === "object")
        return feedInput(from, to);
    const [field] = (await askForm(to, kind)).fields, name = await nameFrom(parentPath(to), from);
    state.select(to, kind);
    const {inputs = {}, formulas, track} = field.spec;
    if (!["decide", "rules", "module", "sql"].some(key => field.spec[key]) || formulas || track)
        return addToFormula(field, name, kind);
    const scope = await askScope(field);
    return scope === null || setKeys({path: to, kind, scope}, Array.isArray(inputs) ? {inputs: [...inputs, name]} :
        {[`inputs.${lastName(name)}`]: name});
}

whenPageStarts(() => {
    gestures.on("link", ({from, to}) => editModel("edit_link", {path: from, to}, `Link ${from} to ${to}`));
    gestures.on("unlink", ({from}) => editModel("edit_link", {path: from}, `Unlink ${from}`));
    gestures.on("place", ({path, place}) => setKeys({path, kind: "object"}, {geometry: `POINT (${place.join(" ")})`}, `Place ${path}`));
    gestures.on("rename", renameEntry);
    gestures.on("remove", removeEntry);
    gestures.on("read", addReading);
});
