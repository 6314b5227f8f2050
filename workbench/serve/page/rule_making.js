/* Adds a resource that a new decision table or rule set gives. */
/* global askChoice, askOutline, button, delimitedRow, fill, findEntries, formField, html, icon, outlineIsCurrent, project, server, showDialog,
    showRules, showText, state */
/* exported newDecisionTable, newRuleSet */

/** @typedef {{name: string, unit: string, words: string[], inputs: {name: string, entry: Entry}[]}} NewOutput */

/** @type {(output: NewOutput) => string} */
function firstTable({name, unit, words, inputs}) {
    const heading = (text, its) => its ? `${text} (${its})` : text;
    return [["rule", ...inputs.map(input => heading(input.name, input.entry.unit)), heading(name, unit)],
        ["always", ...inputs.map(() => "-"), words[0] ?? "0"]].map(cells => `${delimitedRow(cells, ",")}\n`).join("");
}

/** @type {(output: NewOutput) => string} */
function firstRules({name, unit, words, inputs}) {
    const patterns = inputs.map(({entry}) => `  (${entry.name} ?${entry.name})${entry.unit ? `  ; in ${entry.unit}` : ""}\n`).join("");
    return `; A rule fires if all before its => holds, as (test (> ?level 5)) may. ${name} is ${unit ? `in ${unit}` : words.length ? "a word" : "a number"}.\n` +
        `(defrule always\n${patterns}  =>\n  (assert (${name} ${words[0] ?? "0.0"})))\n`;
}

/** In the object that the diagram shows, or that is selected.
 * @type {(kind: "decide"|"rules") => Promise<void>} */
async function newRules(kind) {
    const object = state.item?.kind === "object" ? state.item.path : state.level, prefix = object && `${object}.`;
    const field = attributes => /** @type {HTMLInputElement} */ (html("input", {type: "text", spellcheck: "false", autocomplete: "off", ...attributes}));
    const name = field({required: true, name: "name"}), unit = field({name: "unit"}), list = html("div", {class: "rule-inputs"});
    /** @type {NewOutput["inputs"]} */
    let inputs = [];
    const draw = () => fill(list, inputs.map(input => button([input.name, icon("close")], () => {
        inputs = inputs.filter(other => other !== input);
        draw();
    }, {title: "Take this input out"})), button([icon("plus"), "Input…"], pick, {id: "rules-pick-input"})).lastElementChild;
    const pick = async () => {
        const entry = await askChoice("Which resource?", async text =>
            (await findEntries(text, "resource")).entries.map(value => ({label: value.path, detail: value.about ?? value.unit, value})));
        if (entry && !inputs.some(input => input.entry.path === entry.path))
            inputs.push({name: entry.path.startsWith(prefix) ? entry.path.slice(prefix.length) : entry.path, entry});
        /** @type {HTMLElement} */ (draw()).focus();
    };
    draw();
    const act = async () => {
        const words = unit.value.includes(",") ? unit.value.split(",").map(word => word.trim()).filter(Boolean) : [];
        const output = {name: name.value.trim(), unit: words.length ? "" : unit.value.trim(), words, inputs};
        const own = `${prefix.replace(/\./g, "-")}${output.name}.${kind === "decide" ? "csv" : "clp"}`;
        const ports = Object.fromEntries(inputs.map(input => [input.entry.name, input.name]));
        if (!/^[\p{L}_][\p{L}\p{N}_]*$/u.test(output.name))
            throw new Error("A name has letters, digits and _, and does not begin with a digit.");
        if ((await askOutline("outline_item", {path: prefix + output.name, kind: null})).item)
            throw new Error(`The model already has '${prefix}${output.name}'.`);
        if (kind === "rules" && Object.keys(ports).length < inputs.length)
            throw new Error("Two inputs have one name. Add the second afterwards, under another.");
        const value = {...words.length ? {values: words} : output.unit && {unit: output.unit}, [kind]: own, ...kind === "rules" && inputs.length && {inputs: ports}};
        const {edits} = await server.call("edit_set", {path: object, kind: "object", choices: state.choices, changes: [{keys: ["resources", output.name], value}]});
        const file = edits[0].file.slice(0, edits[0].file.lastIndexOf("/") + 1) + own;
        if (project.files.includes(file))
            throw new Error(`There already is a file '${file}'.`);
        await project.edit([{file, text: (kind === "decide" ? firstTable : firstRules)(output)}, ...edits], `Add ${output.name}`);
        return {process: prefix + output.name, file};
    };
    const made = await showDialog({title: `New ${kind === "decide" ? "decision table" : "rule set"}${object && ` in ${object}`}`,
        buttons: [{label: "Add", kind: "primary", act}], body: [formField("What it decides", name, "The name of a new resource, such as release."),
            formField("Its unit, or its words", unit, "Such as m3/s, or low, medium, high."), html("div", {class: "field"}, html("span", {}, "What it looks at"), list)]});
    if (!made)
        return;
    await outlineIsCurrent();
    await showRules({process: made.process, index: 0, step: null, kind});
    if (kind === "rules")
        showText(made.file, 2, 1);
}

const newDecisionTable = () => newRules("decide"), newRuleSet = () => newRules("rules");
