/* Lists the criteria, observations, ranges and alternatives that a study reads, and adds those that a model lacks. */
/* global ROOT_LISTS, askChoice, askData, askForm, button, editListed, editModel, entryDetail, entryIcon, fileFrom, findEntries, formField, html, icon,
   lastName, project, showDialog, showMore, showText, textBox */
/* exported addObservation, addRange, keyLists, setRootKeys */

const MOST_NAMES_SHOWN = 12;

/** Sets entries of the root's maps in the model's own file, as one step of undo.
 * @type {(entries: [string, string, any][], label: string) => Promise<boolean>} */
const setRootKeys = (entries, label) =>
    editModel("edit_yaml", {file: project.model, changes: entries.map(([section, name, value]) => ({op: "set", path: [section, name], value}))}, label);

/** @type {(title: string, isWanted: (entry: Entry) => boolean) => Promise<?Entry>} */
const askResource = (title, isWanted) => askChoice(title, async text => (await findEntries(text, "resource")).entries
    .filter(entry => entry.values === "number" && isWanted(entry)).map(entry => ({label: entry.path, detail: entryDetail(entry), icon: entryIcon(entry), value: entry})));

/** @returns {Promise<void>} */
async function addRange() {
    const entry = await askResource("Which constant may vary?", ({source}) => source === "constant" || source === "stock");
    if (!entry)
        return;
    const {path, unit, value = 0, range = [null, null]} = entry;
    const guesses = value ? [value / 2, value * 2].sort((a, b) => a - b) : [0, 1];
    const boxes = [Math.max(guesses[0], range[0] ?? -Infinity), Math.min(guesses[1], range[1] ?? Infinity)].map(
        (end, i) => textBox({key: i ? "high" : "low", value: String(Number(end.toPrecision(6))), unit, required: true}));
    const ticks = /** @type {HTMLInputElement[]} */ (["log", "whole"].map(name => html("input", {type: "checkbox", name})));
    const act = () => {
        const ends = boxes.map(({input}) => input.value.trim()).map(text => Number.isFinite(Number(text)) ? Number(text) : text);
        if (ends.every(end => typeof end === "number") && ends[0] >= ends[1])
            throw new Error("The lowest value must be less than the highest.");
        const more = {...ticks[0].checked && {scale: "log"}, ...ticks[1].checked && {whole: true}};
        return setRootKeys([["vary", path, Object.keys(more).length ? {range: ends, ...more} : ends]], `Give ${path} a range`);
    };
    await showDialog({title: `The range of ${path}`, buttons: [{label: "Add", kind: "primary", act}], body: [
        formField("Lowest", boxes[0].element), formField("Highest", boxes[1].element),
        html("label", {class: "line"}, ticks[0], " Each power of ten weighs the same"), html("label", {class: "line"}, ticks[1], " Whole numbers only")]});
}

/** @param {{observations: {name: string}[]}} keys @returns {Promise<void>} */
async function addObservation({observations}) {
    const entry = await askResource("Which resource was measured?", ({source}) => source !== "constant");
    const field = /** @type {Field} */ (entry && {name: entry.name, unit: entry.unit, section: "resources", spec: /** @type {Object<string, any>} */ ({unit: entry.unit})});
    const read = field && await askData(field, project.model, {isMeasured: true});
    if (!read)
        return;
    const stem = `measured_${lastName(entry.path).replace(/[^\p{L}\d_]+/gu, "_").replace(/_$/, "")}`;
    let name = stem;
    for (let number = 2; observations.some(other => other.name === name); number++)
        name = `${stem}_${number}`;
    const data = {...read.data, file: fileFrom(project.model, read.data.file)};
    await setRootKeys([["observations", name, {of: entry.path, data}]], `Add ${name}`);
}

/** With no name it adds one.
 * @type {(name?: string) => Promise<unknown>} */
const editCriterion = async name => editListed(await askForm("", "object"), ROOT_LISTS.find(({key}) => key === "criteria"), name);

/** @type {Record<KeyList, {title: string, noun?: string, add?: (keys: DecideKeys) => unknown, edit?: (name: string) => unknown}>} */
const KEY_LISTS = {
    criteria: {title: "Criteria", noun: "a criterion", add: () => editCriterion(), edit: editCriterion},
    observations: {title: "Observations", noun: "an observation", add: addObservation},
    vary: {title: "Ranges", noun: "a range", add: addRange},
    alternatives: {title: "Alternatives at"},
};

/** @type {(lists: KeyList[], keys: DecideKeys) => HTMLElement} */
const keyLists = (lists, keys) => html("div", {class: "decide-keys"}, lists.filter(list => keys[list].length || KEY_LISTS[list].add).map(list => {
    const {title, noun, add, edit} = KEY_LISTS[list];
    const link = ({name, file, line}) => button(name, () => edit ? edit(name) : showText(file, line, 1), {class: "link"});
    return [html("span", {}, title), html("div", {"data-list": list}, keys[list].length > 0 && showMore(keys[list], MOST_NAMES_SHOWN, "name", shown => shown.map(link)),
        add && button([icon("plus"), `Add ${noun}`], () => add(keys), {class: "tool", id: `decide-add-${list}`}))];
}));
