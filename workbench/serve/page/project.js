/* The project's files, and the history of their edits. */
/* global Emitter, OpenFiles, mergeTexts, plainText, server, state */
/* exported project */

/**
 * @typedef {{file: string, text: ?string, version?: ?string}} FileEdit A null text deletes the file. A call's edit has the version that it read.
 * @typedef {{label: string, typing: boolean, time: number, files: {file: string, before: ?string, after: ?string}[]}} UndoStep
 */

const WATCH_MILLISECONDS = 500, TYPING_PAUSE_MILLISECONDS = 1200, MOST_UNDO_STEPS = 300;

/** Its events are `change`, with {files, outside, typing}; `model` and `files`, when those fields change; and `saving`. */
class Project {
    constructor() {
        /** @type {?string} */
        this.model = null;
        /** @type {string[]} */
        this.files = [];
        /** The files that the model has read. @type {Set<string>} */
        this.used = new Set();
        /** @type {UndoStep[]} */
        this.done = [];
        /** @type {UndoStep[]} */
        this.undone = [];
        /** @type {Object<string, string>} */
        this.stamps = {};
        this.stamp = "";
        /** @type {?Emitter} */
        this.events = null;
        /** @type {?OpenFiles} */
        this.open = null;
    }

    /** @param {string} names @param {(detail?: any) => unknown} handler @returns {() => void} */
    on(names, handler) {
        return this.events.on(names, handler);
    }

    /** @returns {Promise<void>} */
    async start() {
        this.events = new Emitter();
        this.open = new OpenFiles(files => this.events.emit("change", {files, outside: true}), () => this.events.emit("saving"));
        const first = await server.start();
        server.on("read", files => files.forEach(file => this.used.add(file)));
        await this.open.restoreDrafts();
        await this.look();
        const kept = state.kept("model", {token: "", model: null});
        this.model = kept.token === server.token && (!kept.model || this.files.includes(kept.model)) ? kept.model : first;
        window.addEventListener("pagehide", () => this.open.saveAtOnce());
        window.addEventListener("beforeunload", event => this.open.unkept.size && event.preventDefault());
        this.watch();
    }

    /** @param {?string} file */
    openModel(file) {
        this.model = file;
        this.used.clear();
        state.keep("model", {token: server.token, model: file});
        this.events.emit("model");
    }

    /** @param {string} file @returns {Promise<string>} */
    async read(file) {
        const {text} = await this.open.open(file);
        if (text === null)
            throw new Error(`there is no file '${file}'`);
        return text;
    }

    /** Of a file that has been read; null if it is gone.
     * @param {string} file @returns {?string} */
    textOf(file) {
        return this.open.entries.get(file).text;
    }

    /** Why a file that has been read cannot be edited, or "".
     * @param {string} file @returns {string} */
    whyFixed(file) {
        if (file.startsWith("situ:"))
            return "ships with Situ, and cannot be changed";
        return this.open.entries.get(file).version?.startsWith("inexact") ? "is not in UTF-8, and cannot be changed here" : "";
    }

    /** Settles once each edit so far has been saved, or has failed to be.
     * @returns {Promise<void>} */
    saved() {
        return this.open.turn;
    }

    /** One step of undo, which goes on while the user is `typing`. The texts of files that have been read change before it returns.
     * @param {FileEdit[]} edits @param {string} label @param {{typing?: boolean}} options @returns {Promise<void>} */
    async edit(edits, label, {typing = false} = {}) {
        const isKnown = ({file, version = undefined}) => this.open.entries.has(file) && [undefined, this.open.entries.get(file).version].includes(version);
        if (!edits.every(isKnown))
            await Promise.all(edits.filter(edit => !isKnown(edit)).map(({file}) => this.open.reload(file)));
        const fixed = edits.find(({file}) => this.whyFixed(file));
        if (fixed)
            throw new Error(`'${fixed.file}' ${this.whyFixed(fixed.file)}`);
        const overtaken = edits.find(edit => !isKnown(edit) || ("version" in edit && this.open.unsaved().some(({file}) => file === edit.file)));
        if (overtaken)
            throw new Error(`'${overtaken.file}' has changed meanwhile, so this edit was not made`);
        const files = edits.map(({file, text}) => ({file, before: this.open.entries.get(file).text, after: plainText(text)}))
            .filter(({before, after}) => before !== after);
        if (!files.length)
            return;
        this.remember({label, typing, time: performance.now(), files});
        await this.change(files.map(({file, after}) => ({file, text: after})), typing);
    }

    /** @param {UndoStep} step */
    remember(step) {
        const last = this.done[this.done.length - 1], [change] = step.files;
        const goesOn = step.typing && last?.typing && !this.undone.length && step.time - last.time < TYPING_PAUSE_MILLISECONDS &&
            step.files.length === 1 && last.files[0].file === change.file && last.files[0].after === change.before;
        if (goesOn)
            change.before = this.done.pop().files[0].before;
        this.done = [...this.done.slice(1 - MOST_UNDO_STEPS), step];
        this.undone = [];
    }

    /** @param {FileEdit[]} edits @param {boolean} typing @returns {Promise<void>} */
    async change(edits, typing = false) {
        edits.forEach(({file, text}) => this.open.keepDraft(Object.assign(this.open.entries.get(file), {text})));
        const saving = this.open.save();
        const absent = edits.filter(({text}) => text === null).map(({file}) => file);
        this.setFiles([...new Set([...this.files, ...edits.map(({file}) => file)])].filter(file => !absent.includes(file)));
        this.events.emit("change saving", {files: edits.map(({file}) => file), outside: false, typing});
        await saving;
    }

    /** @returns {Promise<void>} */
    undo() {
        return this.takeStep(this.done, this.undone, "after", "before");
    }

    /** @returns {Promise<void>} */
    redo() {
        return this.takeStep(this.undone, this.done, "before", "after");
    }

    /** Keeps what has been changed outside since.
     * @param {UndoStep[]} source @param {UndoStep[]} target @param {"before"|"after"} from @param {"before"|"after"} to @returns {Promise<void>} */
    async takeStep(source, target, from, to) {
        const step = source.pop();
        if (!step)
            return;
        const edits = step.files.map(change => ({file: change.file, text: mergeTexts(change[from], change[to], this.open.entries.get(change.file).text)}));
        const blocked = edits.find(({text}) => text === undefined);
        if (blocked) {
            source.length = 0;
            this.events.emit("saving");
            throw new Error(`'${blocked.file}' has been changed outside since “${step.label}”, and that change stays`);
        }
        target.push({...step, typing: false});
        await this.change(edits);
    }

    /** Ends a dispute between the page's text and the file. Undo brings the other one back.
     * @param {string} file @param {boolean} keepsOwn @returns {Promise<void>} */
    settle(file, keepsOwn) {
        const entry = this.open.entries.get(file), theirs = plainText(entry.saved);
        const [before, after] = keepsOwn ? [theirs, entry.text] : [entry.text, theirs];
        Object.assign(entry, {isDisputed: false, base: theirs});
        this.remember({label: `Choose a version of ${file}`, typing: false, time: 0, files: [{file, before, after}]});
        return this.change([{file, text: after}]);
    }

    /** @param {string[]} files */
    setFiles(files) {
        if (files.sort().join("\n") === this.files.join("\n"))
            return;
        this.files = files;
        this.events.emit("files");
    }

    /** Takes in what has changed outside the page. A file that the model does not read, such as a store, is no change.
     * @returns {Promise<void>} */
    async look() {
        const changed = await this.open.inTurn(async () => {
            const {stamp, files} = await server.send("file_list", {stamp: this.stamp}), before = this.stamps;
            if (!files)
                return [];
            Object.assign(this, {stamp, stamps: files});
            const unsaved = this.open.unsaved().filter(({text}) => text !== null).map(({file}) => file);
            this.setFiles([...new Set([...Object.keys(files), ...unsaved])]);
            return Object.keys({...before, ...files}).filter(file => before[file] !== files[file]);
        });
        const others = changed.filter(file => !this.open.entries.has(file) && (this.used.has(file) || file === this.model));
        if (others.length)
            this.events.emit("change", {files: others, outside: true});
        for (const file of changed.filter(name => this.open.entries.has(name)))
            await this.open.reload(file).catch(error => error.isAway ? this.stamp = this.stamps[file] = "" : this.events.emit("change", {files: [file], outside: true}));
    }

    /** A large folder is looked at less often.
     * @returns {Promise<void>} */
    async watch() {
        for (let took = 0; ;) {
            await new Promise(resolve => setTimeout(resolve, Math.min(WATCH_MILLISECONDS + 5 * took, 6 * WATCH_MILLISECONDS)));
            const began = performance.now();
            try {
                await this.look();
                took = performance.now() - began;
                await server.askForLosses();
            } catch (error) {
                if (!error.isAway)
                    console.error(error);
            }
            if (this.open.fault ? this.open.fault.isAway : this.open.unsaved().length)
                await this.open.save();
        }
    }
}

const project = new Project();
