/* Has a new decision table or rule set give a resource, which may be new too. */
/* global askChoice, askOutline, button, delimitedRow, describeItem, fill, findEntries, formField, html, icon, nameFrom, outlineIsCurrent, parentPath,
   project, showDialog, showRules, showText, sliderWords, state */
/* exported askRuleInput, columnHeading, newDecisionTable, newDecisionTableFor, newRuleSet */

/**
 * @typedef {{name: string, port?: string, unit?: string}} RuleInput `name` is as the rules' object reads it
 * @typedef {{name: string, unit: string, words: string[], inputs: RuleInput[]}} NewOutput
 */

/** @type {(column: {name: string, unit?: string}) => string} */
const columnHeading = ({name, unit}) => unit ? `${name} (${unit})` : name;

/** @type {(object: string, options: {offersMonth: boolean, offersPort?: boolean}) => Promise<?RuleInput>} */
async function askRuleInput(object, {offersMonth, offersPort = false}) {
    const {path, name, unit} = await askChoice("What do the rules look at?", async text => [
        ...offersMonth && "month".startsWith(text.toLowerCase()) ? [{label: "month", detail: "the month of the year", value: {name: "month"}}] : [],
        ...(await findEntries(text, "resource")).entries.map(value => ({label: value.path, detail: value.about ?? value.unit, value})),
        ...offersPort && text ? [{label: `“${text}”`, detail: "as it is typed, for a port", value: {name: text}}] : []]) ?? {};
    return path ? {name: await nameFrom(object, path) + (path.match(/\[.*/)?.[0] ?? ""), port: name, unit} : name && {name};
}

/** @type {(output: NewOutput) => string} */
function firstTable({name, unit, words, inputs}) {
    return [["rule", ...inputs.map(columnHeading), columnHeading({name, unit})],
        ["always", ...inputs.map(() => "-"), words[0] ?? "0"]].map(cells => `${delimitedRow(cells, ",")}\n`).join("");
}

/** @type {(output: NewOutput) => string} */
function firstRules({name, unit, words, inputs}) {
    const patterns = inputs.map(input => `  (${input.port} ?${input.port})${input.unit ? `  ; in ${input.unit}` : ""}\n`).join("");
    return `; A rule fires if all before its => holds, as (test (> ?level 5)) may. ${name} is ${unit ? `in ${unit}` : words.length ? "a word" : "a number"}.\n` +
        `(defrule always\n${patterns}  =>\n  (assert (${name} ${words[0] ?? "0.0"})))\n`;
}

/** In the object that the diagram shows, or that is selected, unless it is for the input `given`.
 * @type {(kind: "decide"|"rules", given?: Field) => Promise<void>} */
async function newRules(kind, given = undefined) {
    const object = given ? parentPath(given.path) : state.item?.kind === "object" ? state.item.path : state.level, prefix = object && `${object}.`;
    const field = attributes => /** @type {HTMLInputElement} */ (html("input", {type: "text", spellcheck: "false", autocomplete: "off", ...attributes}));
    const name = field({required: true, name: "name", value: given?.name});
    const unit = field({name: "unit", value: given?.unit, autofocus: Boolean(given)}), list = html("div", {class: "rule-inputs"});
    /** @type {NewOutput["inputs"]} */
    let inputs = [];
    const draw = () => fill(list, inputs.map(input => button([input.name, icon("close")], () => {
        inputs = inputs.filter(other => other !== input);
        draw();
    }, {title: "Take this input out"})), button([icon("plus"), "Input…"], pick, {id: "rules-pick-input"})).lastElementChild;
    const pick = async () => {
        const input = await askRuleInput(object, {offersMonth: kind === "decide"});
        if (input && !inputs.some(other => other.name === input.name))
            inputs.push(input);
        /** @type {HTMLElement} */ (draw()).focus();
    };
    draw();
    const act = async () => {
        const words = unit.value.includes(",") ? unit.value.split(",").map(word => word.trim()).filter(Boolean) : [];
        const output = {name: name.value.trim(), unit: words.length ? "" : unit.value.trim(), words, inputs};
        const own = `${prefix.replace(/\./g, "-")}${output.name}.${kind === "decide" ? "csv" : "clp"}`;
        const ports = Object.fromEntries(inputs.map(input => [input.port, input.name]));
        if (!/^[\p{L}_][\p{L}\p{N}_]*$/u.test(output.name))
            throw new Error("A name has letters, digits and _, and does not begin with a digit.");
        const path = prefix + output.name, old = await describeItem(path);
        const isOpen = old?.kind === "resource" && (path === given?.path || old.source === "asked" || (old.source === "constant" && old.inherited));
        if (old && !isOpen)
            throw new Error(`The model already gives '${path}' a value.`);
        if (old && kind === "rules" && output.unit && output.unit !== old.unit)
            throw new Error(`'${path}' is in ${old.unit || "no unit"}, and so must its rules be.`);
        if (old)
            Object.assign(output, {unit: output.unit || old.unit, words: sliderWords(old)});
        if (kind === "rules" && Object.keys(ports).length < inputs.length)
            throw new Error("Two inputs have one name. Add the second afterwards, under another.");
        const source = {[kind]: own, ...kind === "rules" && inputs.length && {inputs: ports}};
        const {edits} = await askOutline("edit_set", old ?
            {path, kind: "resource", changes: Object.entries(source).map(([key, value]) => ({keys: [key], value}))} :
            {path: object, kind: "object", changes: [{keys: ["resources", output.name],
                value: {...words.length ? {values: words} : output.unit && {unit: output.unit}, ...source}}]});
        const file = edits[0].file.slice(0, edits[0].file.lastIndexOf("/") + 1) + own;
        if (project.files.includes(file))
            throw new Error(`There already is a file '${file}'.`);
        await project.edit([{file, version: null, text: (kind === "decide" ? firstTable : firstRules)(output)}, ...edits], `Add ${output.name}`);
        return {process: path, file};
    };
    const made = await showDialog({title: `New ${kind === "decide" ? "decision table" : "rule set"}${object && ` in ${object}`}`,
        buttons: [{label: "Add", kind: "primary", act}], body: [formField("What it decides", name, "A new name, or an input that has no value of its own yet, such as an outlet's demand."),
            formField("Its unit, or its words", unit, "Such as m3/s, or low, medium, high."), html("div", {class: "field"}, html("span", {}, "What it looks at"), list)]});
    if (!made)
        return;
    await outlineIsCurrent();
    await showRules({process: made.process, index: 0, step: null, kind});
    if (kind === "rules")
        showText(made.file, 2, 1);
}

const newDecisionTable = () => newRules("decide"), newRuleSet = () => newRules("rules");

/** @type {(field: Field) => Promise<void>} */
const newDecisionTableFor = field => newRules("decide", field);
