/* What can be written at the caret: keys, paths, functions, units, types, files and the words of rules. */
/* global askOutline, describeItem, modeOfFile, ownerOfKeys, placeInYaml, project, server, state */
/* exported findCompletions, COMMON_UNITS */

/**
 * @typedef {{name: string, after?: string, detail?: string, icon?: string}} Completion `after` is written after the name.
 * @typedef {{start: string, options: Completion[]}} Completions Each takes the place of `start`, which is written already.
 */

/** Any other that UDUNITS knows can be typed. */
const COMMON_UNITS = {
    length: "m mm cm km ft in", area: "m2 ha km2 acre", volume: "m3 L ML GL hm3 AF", time: "s min h d wk mo yr",
    mass: "kg g mg ug t Mt", flow: "m3/s m3/h m3/d m3/yr L/s ML/d cfs", speed: "mm/d mm/h mm/yr m/s m/d km/h",
    concentration: "mg/L ug/L g/m3 ug/m3 mg/kg g/t ppm", load: "kg/d kg/yr g/s t/d t/yr", density: "kg/m3 t/m3", share: "%",
    rate: "1/d 1/yr", temperature: "degC K delta_degC", pressure: "Pa kPa MPa bar", power: "W kW MW", energy: "kWh MWh GJ",
    angle: "deg", money: "EUR USD",
};
const RULE_WORDS = {
    CLIPS: "defrule deffacts deffunction deftemplate declare salience test not and or exists forall assert retract bind if then else " +
        "foreach println min max abs sqrt exp log log10 round mod eq neq length$",
    Situ: "at-most at-least value value-of during moment neighbours similar self nearest children touching within distance area overlap " +
        "intersects contains point buffer wkt sql-value sql-column sql-facts now random",
};
const FILE_ENDINGS = {include: /\.ya?ml$/, rules: /\.clp$/, module: /\.(c|so)$/, decide: /\.(csv|tsv|xlsx)$/, file: /^(?!.*\.(ya?ml|clp|c|md|html)$)/};
const NOT_FORMULAS = ["about", "ask", "name", "query", "column", "time", "format", "sheet", "layer", "crs", "source", "encoding", "geometry", "values"];
const CLOCK_WORDS = ["time", "start", "end", "dt", "elapsed", "upstream", "downstream"];

/** @type {?{schema: any, functions: string[]}} */
let modelLanguage = null;

/** @type {(groups: Object<string, string>) => Completion[]} */
const wordsOfGroups = groups => Object.entries(groups).flatMap(([detail, names]) => names.split(" ").map(name => ({name, detail})));

/** A schema with all that it refers to.
 * @type {(schema: any) => any[]} */
function schemaParts(schema) {
    if (!schema || typeof schema !== "object")
        return [];
    const referred = schema.$ref && modelLanguage.schema.definitions[schema.$ref.split("/").pop()];
    return [schema, ...[referred, ...schema.allOf || [], ...schema.anyOf || []].flatMap(schemaParts)];
}

/** @type {(keys: string[]) => any[]} */
const schemasAt = keys => keys.reduce((schemas, key) => schemas.flatMap(({items, properties = {}, additionalProperties}) =>
    schemaParts(key === "-" ? items : Object.keys(properties).includes(key) ? properties[key] : additionalProperties)), [modelLanguage.schema]);

/** @type {(keys: string[], written: string, own?: boolean) => Promise<Entry[]>} */
const namesAt = async (keys, written, own = false) =>
    Object.values((await askOutline("text_names", {...ownerOfKeys(keys), near: state.selection, written, own})).names);

/** @type {(entry: Entry) => Completion} */
const entryCompletion = ({name, kind, source, unit, type, about}) => ({
    name, after: kind === "table" || kind === "raster" ? "()" : "", detail: [unit, type, about].filter(Boolean).join(" · "),
    icon: kind !== "resource" ? kind : !source || source === "computed" ? "formulas" : source,
});

/** @type {(keys: string[], written: string) => Promise<Completions>} */
async function completeKey(keys, written) {
    const last = keys[keys.length - 1];
    if (keys.length === 1 && ["set", "vary", "choose"].includes(last))
        return {start: written.split(".").pop(), options: (await namesAt([], written)).map(entryCompletion)};
    const options = schemasAt(keys).flatMap(({properties = {}}) =>
        Object.entries(properties).map(([name, {description}]) => ({name, after: ": ", detail: description})));
    if (last !== "resources" || options.length)
        return {start: written, options};
    const inherited = (await namesAt(keys, written, true)).filter(entry => entry.kind === "resource" && entry.inherited);
    return {start: written, options: inherited.map(entry => ({...entryCompletion(entry), after: ": "}))};
}

/** After a sign, the rest of a compound unit is completed.
 * @type {(written: string) => Completions} */
function completeUnit(written) {
    const units = wordsOfGroups(COMMON_UNITS), head = written.match(/^.*[/*(]/)?.[0] || "";
    const compounds = head ? units.filter(({name}) => !name.includes("/")).map(({name, detail}) => ({name: head + name, detail})) : [];
    return {start: written, options: [...units, ...compounds]};
}

/** @type {(file: string, ending: RegExp, written: string) => Completions} */
function completeFile(file, ending, written) {
    const folder = file.slice(0, file.lastIndexOf("/") + 1), up = "../".repeat(folder.split("/").length - 1);
    return {start: written, options: project.files.filter(other => other !== file && ending.test(other))
        .map(other => ({name: other.startsWith(folder) ? other.slice(folder.length) : up + other, icon: "text"}))};
}

/** @type {(keys: string[], written: string) => Promise<Completions>} */
async function completeFormula(keys, written) {
    const unit = written.match(/(?:(?<![\w.])\d+\.?\d*(?:e[-+]?\d+)? |\bas )([\w%/*^]*)$/);
    if (unit)
        return completeUnit(unit[1]);
    const path = written.match(/[\w.]*$/)[0], start = path.split(".").pop();
    if (/^[\d.]/.test(path))
        return {start, options: []};
    const entries = await namesAt(keys, path);
    if (keys[keys.length - 1] === "flows_to")
        return {start, options: entries.filter(({kind}) => kind === "object").map(entryCompletion)};
    const builtIn = [...modelLanguage.functions.map(name => ({name, after: "()", detail: "function"})), ...CLOCK_WORDS.map(name => ({name}))];
    return {start, options: [...entries.map(entryCompletion), ...path === start ? builtIn : []]};
}

/** @type {(file: string, before: string) => Promise<Completions>} */
async function completeModel(file, before) {
    if (!modelLanguage)
        await server.call("text_language").then(language => modelLanguage = language);
    const place = placeInYaml(before), {keys, part} = place, written = place.written.replace(/^["']/, "");
    const schemas = schemasAt(keys), named = keys.filter(key => key !== "-");
    if (part === "key" && (keys[keys.length - 1] !== "-" || schemas.some(({properties}) => properties)))
        return completeKey(keys, written);
    const isMember = ownerOfKeys(keys).member && !ownerOfKeys(keys.slice(0, -1)).member, key = isMember ? "value" : named[named.length - 1];
    const words = schemas.flatMap(schema => schema.enum || (schema.type === "boolean" ? ["true", "false"] : []));
    if (part === "comment" || words.length || NOT_FORMULAS.includes(key))
        return {start: written, options: part === "comment" ? [] : words.map(name => ({name}))};
    if (key === "unit")
        return completeUnit(written);
    if (Object.keys(FILE_ENDINGS).includes(key))
        return completeFile(file, FILE_ENDINGS[key], written);
    if (key === "type")
        return {start: written, options: Object.entries((await askOutline("text_types")).types)
            .filter(([name]) => !name.startsWith("_")).map(([name, detail]) => ({name, detail, icon: "object"}))};
    return completeFormula(keys, written);
}

/** The inputs of what has these rules or this table, and else what lies beside it.
 * @type {(file: string, start: string) => Promise<Completion[]>} */
async function namesForFile(file, start) {
    const {entry} = await askOutline("text_reader", {file, near: state.selection});
    const item = entry && await describeItem(entry.path, entry.kind);
    if (!item)
        return [];
    const {names} = await askOutline("text_names", {objects: entry.path.split(".").slice(0, -1), written: start});
    return [...item.reads.entries, ...Object.values(names)].filter(({kind}) => kind === "resource").map(entryCompletion);
}

/** @type {(file: string, before: string, whole: string) => Promise<Completions>} */
async function completeRules(file, before, whole) {
    const line = before.slice(before.lastIndexOf("\n") + 1), start = line.match(/\??[\w-]*$/)[0];
    if (/;|^(?:[^"]*"[^"]*")*[^"]*"[^"]*$/.test(line) || /^[-\d]/.test(start))
        return {start, options: []};
    const used = (whole.slice(0, before.length - start.length) + whole.slice(before.length)).replace(/;.*/g, "").match(/\??[A-Za-z][\w-]*/g) || [];
    return {start, options: [...await namesForFile(file, start), ...wordsOfGroups(RULE_WORDS), ...used.map(name => ({name}))]};
}

/** @type {(file: string, before: string) => Promise<Completions>} */
async function completeTable(file, before) {
    const line = before.slice(before.lastIndexOf("\n") + 1), start = line.match(/\w*$/)[0];
    const unit = line.match(before.includes("\n") ? /\d ([\w%/]*)$/ : / [([]([\w%/]*)$/);
    return unit ? completeUnit(unit[1]) : {start, options: /^\d/.test(start) ? [] : await namesForFile(file, start)};
}

/** `before` is the text up to the caret.
 * @type {(file: string, before: string, whole: string) => Promise<Completions>} */
async function findCompletions(file, before, whole) {
    const complete = {model: completeModel, clips: completeRules, table: completeTable}[modeOfFile(file)];
    const {start, options} = complete ? await complete(file, before, whole) : {start: "", options: []}, seen = new Set();
    const fitting = options.filter(({name}) => name.toLowerCase().startsWith(start.toLowerCase()) && !seen.has(name) && seen.add(name));
    return {start, options: [...fitting.filter(({name}) => name.startsWith(start)), ...fitting.filter(({name}) => !name.startsWith(start))]};
}
