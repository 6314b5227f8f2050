/* What the page knows of the model. `state.outline` is a summary, and the rest is asked for by path, so that a large model
 * costs no more than what is in view. A file is named from the project's folder, or as `situ:NAME` if it ships with Situ. */
/* global isLayoutFile, latestOnly, project, server, state, whenPageStarts */
/* exported loadOutline, outlineIsCurrent, askOutline, describeItem, findEntries */

/**
 * @typedef {{severity: "error"|"warning"|"note", file: ?string, line: number, column: number, text: string}} Problem
 * @typedef {{object: string, names: string[], chosen: string, changing: boolean}} OutlineChoice `changing` if it has `chosen_by`
 *
 * @typedef {object} Outline
 * @property {string} model its file
 * @property {"sound"|"partial"|"outdated"|"none"} condition Only a sound model runs. A partial one has errors, but its objects and
 *     their members are as the text has them. If even those cannot be read, the last outline stays, and is outdated.
 * @property {?string} name
 * @property {?number} start
 * @property {?number} end
 * @property {?string} crs
 * @property {OutlineChoice[]} choices
 * @property {{objects: number, resources: number, processes: number, places: number}} counts
 *
 * @typedef {"object"|"resource"|"process"|"table"|"raster"} EntryKind
 *
 * @typedef {object} Entry A field that does not apply is left out.
 * @property {EntryKind} kind
 * @property {string} path "" for the model itself
 * @property {string} name
 * @property {string} [about]
 * @property {string} [file] where its name is last written: in the object if that mentions it, or else in its type
 * @property {number} [line]
 * @property {string} [type] of an object
 * @property {string} [water] what a part does with water: source, catchment, outlet, bed, pool, reach, treatment or path
 * @property {string} [flowsTo] a path
 * @property {boolean} [placed] whether it has a geometry of its own
 * @property {number} [children] how many objects it holds
 * @property {number} [size] how many objects and members it holds
 * @property {"constant"|"stock"|"data"|"asked"|"shared"|"alias"|"computed"} [source] of a resource; `asked` if nothing gives it
 * @property {string} [unit]
 * @property {Resource["kind"]} [values]
 * @property {string[]} [words]
 * @property {number} [value] of a constant, in `unit`
 * @property {[?number, ?number]} [range]
 * @property {string} [text] its formula, rate, value or target as it is written, if that is one text
 * @property {string} [target] the path of the resource that an alias stands for
 * @property {boolean} [inherited] whether only the object's type speaks of it
 * @property {string} [executor] formulas, decide, rules, module or sql; a track has each of its kinds, parted by spaces
 * @property {string} [trigger]
 * @property {string} [clock]
 * @property {string} [origin] its module, rule files or query
 *
 * @typedef {{entries: Entry[], count: number, first?: number}} Entries some of `count`
 *
 * @typedef {Entry & {members: Entries, reads: Entries, readers: Entries, upstream: Entries, downstream: Entries,
 *     main: string[]}} Item An object's `reads` and `readers` lie outside it.
 *     `main` lists the resources that are best charted for it.
 */

let outlineLoading = Promise.resolve(), outlineIsWanted = false;

/** Every call about the outline names the model and the choices, so that a worker which was started again can load it.
 * @type {(name: string, fields?: object) => Promise<any>} */
const askOutline = (name, fields = {}) => server.call(name, {choices: state.choices, ...fields});

/** Null if nothing has the path. It lists up to `count` members, from number `first` on, or those among which `around` lies.
 * @type {(path: string, kind?: ?EntryKind, page?: {first?: number, count?: number, around?: string}) => Promise<?Item>} */
const describeItem = async (path, kind = null, page = {}) => (await askOutline("outline_item", {path, kind, ...page})).item;

/** Those whose path, type or description holds each word of the text, the best first.
 * @type {(text: string, kind?: ?EntryKind) => Promise<Entries>} */
const findEntries = (text, kind = null) => askOutline("outline_find", {text, kind});

/** Settles once `state.outline` is that of the last change.
 * @type {() => Promise<void>} */
const outlineIsCurrent = () => outlineLoading;

/** Changes that come during one load share the next.
 * @type {() => Promise<void>} */
function loadOutline() {
    if (outlineIsWanted)
        return outlineLoading;
    outlineIsWanted = true;
    return outlineLoading = outlineLoading.then(async () => {
        outlineIsWanted = false;
        if (!project.model)
            return state.set({outline: null, problems: [], item: null});
        try {
            const {outline, problems} = await askOutline("outline");
            state.set({outline, problems});
        } catch (error) {
            state.set({outline: state.outline && {...state.outline, condition: "outdated"},
                problems: [{severity: "error", file: null, line: 0, column: 0, text: error.message}]});
        }
    });
}

/** @type {() => Promise<void>} */
async function loadItem() {
    const {outline, selection, selectionKind} = state;
    if (!outline || outline.condition === "none")
        return state.set({item: null});
    const item = await describeItem(selection, selectionKind);
    if (outline === state.outline && selection === state.selection && selectionKind === state.selectionKind)
        state.set({item});
}

whenPageStarts(() => {
    project.on("change", ({files}) => files.every(isLayoutFile) || loadOutline());
    project.on("model", () => {
        state.set({outline: null, item: null, choices: [], selection: "", selectionKind: null, level: "", cursor: null});
        loadOutline();
    });
    state.on("choices", loadOutline);
    state.on("outline selection selectionKind", latestOnly(loadItem));
});
