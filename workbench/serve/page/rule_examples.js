/* Saves an instant as an example for `situ test`, and tries the examples of a process. */
/* global button, counted, formField, formatTime, html, icon, lastName, project, server, showDialog, showText, state */
/* exported renamedExamples, renderExamples, saveExample, tryExamples */

/**
 * @typedef {{given: Object<string, string>, calls: Object<string, any>, expect: Object<string, ?string>, fires: string[]}} RuleExample
 * @typedef {{file: string, choose: Object<string, string>, error?: string, results: {name: string, line: number, failures: string}[]}} TriedFile
 */

/** The model's files of examples; only those of a step, if one is given.
 * @type {(step?: {process: string, step: ?string}) => Promise<{file: string, choose: Object<string, string>, keys: any}[]>} */
async function findExamples(step = undefined) {
    const files = project.files.filter(file => /\.test\.ya?ml$/.test(file));
    return files.length ? (await server.call("examples_find", {...step, files})).found : [];
}

/** The edits by which examples follow a rename: in their process, their choices and the paths that they give. A name with no dot may be
 * a port's, which stays. `moved` gives the new path for an old one.
 * @type {(moved: (path: string) => string) => Promise<FileEdit[]>} */
async function renamedExamples(moved) {
    const renames = (path, map, rename) => Object.keys(map ?? {}).filter(key => rename(key) !== key)
        .map(key => ({op: "rename", path: [...path, key], value: rename(key)}));
    const edits = await Promise.all((await findExamples()).map(async ({file, keys: {process, choose, examples}}) => {
        if (typeof process !== "string" || !Array.isArray(examples))
            return [];
        const changes = [...moved(process) === process ? [] : [{op: "set", path: ["process"], value: moved(process)}], ...renames(["choose"], choose, moved),
            ...examples.flatMap((example, i) => [...renames(["examples", `${i}`, "given"], example?.given, key => key.includes(".") ? moved(key) : key),
                ...renames(["examples", `${i}`, "expect"], example?.expect, key => key === lastName(process) ? lastName(moved(process)) : key)])];
        return changes.length ? (await server.call("edit_yaml", {file, changes})).edits : [];
    }));
    return edits.flat();
}

/** @type {(step: RuleStep) => Promise<TriedFile[]>} */
async function tryExamples({process, step}) {
    return Promise.all((await findExamples({process, step})).map(async ({file, choose}) =>
        ({file, choose, ...await server.call("examples_try", {file}).catch(error => ({error: error.message, results: []}))})));
}

/** @type {(files: TriedFile[]) => Content} */
const renderExamples = files => files.map(({file, error, results}) => [
    html("h3", {class: "heading"}, `Examples in ${file}`, !error && `: ${results.filter(({failures}) => !failures).length} of ${results.length} pass`),
    error && html("p", {class: "fault"}, error),
    results.map(({name, line, failures}) => [button([icon(failures ? "error" : "check"), html("span", {class: "row-name"}, name)],
        () => showText(file, line, 1), {class: failures ? "row error" : "row passed", title: `${file}:${line}`}), failures && html("p", {class: "fault"}, failures)])]);

/** The file of this step and situation that exists, or else the name and the keys of a new one beside the model.
 * @type {(step: RuleStep, files: TriedFile[]) => {file: string, head: ?object}} */
function fileOfExamples({process, step}, files) {
    const choose = Object.fromEntries(state.run.choices.map(choice => choice.split("=")));
    const spell = choices => JSON.stringify(Object.entries(choices).sort()), known = files.find(other => spell(other.choose) === spell(choose));
    if (known)
        return {file: known.file, head: null};
    const start = project.model.lastIndexOf("/") + 1, stem = project.model.slice(0, start) + process.replace(/[^\p{L}\p{N}_.-]+/gu, "-");
    let file = `${stem}.test.yaml`;
    for (let number = 2; project.files.includes(file); number++)
        file = `${stem}-${number}.test.yaml`;
    return {file, head: {situ: 1, model: project.model.slice(start), process, ...step && {step}, ...state.run.choices.length && {choose}}};
}

/** The user may correct the outputs, so that the example says what the rules should have done. Gives whether it was saved.
 * @type {(step: RuleStep, judgement: Judgement, files: TriedFile[]) => Promise<boolean>} */
async function saveExample(step, {verdict, example}, files) {
    const {file, head} = fileOfExamples(step, files);
    const input = attributes => /** @type {HTMLInputElement} */ (html("input", {type: "text", spellcheck: "false", autocomplete: "off", ...attributes}));
    const name = input({value: formatTime(Date.parse(`${verdict.time}Z`)), required: true});
    const outputs = Object.entries(example.expect).map(([port, value]) => ({port, value, field: input({value, name: port})}));
    const keepsFirings = input({type: "checkbox", checked: !verdict.failure});
    const act = async () => {
        const expected = outputs.filter(({field, value}) => field.value.trim() || (value === null && !verdict.failure))
            .map(({port, field}) => [port, field.value.trim() || null]);
        const parts = {given: example.given, calls: example.calls, expect: Object.fromEntries(expected), fires: keepsFirings.checked ? example.fires : []};
        if (!expected.length && !parts.fires.length)
            throw new Error("Give at least one output, or the example checks nothing.");
        const value = {name: name.value.trim(), ...Object.fromEntries(Object.entries(parts).filter(([, part]) => Object.keys(part).length))};
        const edits = head ? [{file, version: null, text: (await server.call("examples_write", {keys: {...head, examples: [value]}})).text}] :
            (await server.call("edit_yaml", {file, changes: [{op: "set", path: ["examples", "-"], value}]})).edits;
        await project.edit(edits, "Save an example");
    };
    return Boolean(await showDialog({title: "Save this instant as an example", buttons: [{label: "Save", kind: "primary", act}], body: [
        formField("Name", name, `It goes into ${file}, with its ${counted(Object.keys(example.given).length, "input")}.`),
        outputs.map(({port, field}) => formField(`Expected ${port}`, field, "Correct it if the rules should have given another.")),
        example.fires.length > 0 && html("label", {}, keepsFirings, ` These must fire: ${example.fires.join(", ")}`)]}));
}
