/* Keeps the page's texts and the files alike. An edit is saved at once, over no version but the one last seen, and until then
 * the browser keeps it as a draft. project.js is the way to it. */
/* global mergeTexts, plainText, savedText, server */
/* exported OpenFiles */

/**
 * @typedef {object} OpenFile A text is null if there is no such file.
 * @property {string} file
 * @property {?string} text as the page has it
 * @property {?string} base the text from which that was edited
 * @property {?string} saved the bytes of the file when it was last seen
 * @property {?string} version of those
 * @property {boolean} isDisputed Both were changed in the same lines, so it is not saved until the user has chosen.
 */

/** In a login, a connection string or a key. A browser writes its drafts to disk, so a text that may hold one gets none. */
const PASSWORD = /:[^\s:@]+@|password["']? *[=:]/i;

class OpenFiles {
    /** @param {(files: string[]) => void} changedOutside @param {() => void} savingChanged */
    constructor(changedOutside, savingChanged) {
        this.changedOutside = changedOutside;
        this.savingChanged = savingChanged;
        /** @type {Map<string, OpenFile>} */
        this.entries = new Map();
        /** Reading and saving take turns, so that no answer is older than what the page knows. */
        this.turn = Promise.resolve();
        /** Why the last save failed. @type {?CallError} */
        this.fault = null;
        /** The files that have no draft, for lack of room or because of a password. @type {Set<string>} */
        this.unkept = new Set();
    }

    /** @template T @param {() => Promise<T>} work @returns {Promise<T>} */
    inTurn(work) {
        const done = this.turn.then(work);
        this.turn = done.then(() => undefined, () => undefined);
        return done;
    }

    /** @returns {OpenFile[]} */
    unsaved() {
        return [...this.entries.values()].filter(({text, base, isDisputed}) => text !== base || isDisputed);
    }

    /** @param {string} file @returns {Promise<OpenFile>} */
    async open(file) {
        return this.entries.get(file) || this.inTurn(async () => this.entries.get(file) || this.load(file));
    }

    /** Takes in the file as it is now, and keeps the page's own changes. Call it in turn.
     * @param {string} file @returns {Promise<OpenFile>} */
    async load(file) {
        const {text: saved, version} = await server.send("file_read", {file}), theirs = plainText(saved);
        if (!this.entries.has(file))
            this.entries.set(file, {file, text: theirs, base: theirs, saved, version, isDisputed: false});
        const entry = this.entries.get(file);
        if (entry.version === version)
            return entry;
        const merged = mergeTexts(entry.base, entry.text, theirs);
        Object.assign(entry, {saved, version, isDisputed: merged === undefined}, merged !== undefined && {text: merged, base: theirs});
        this.keepDraft(entry);
        this.changedOutside([file]);
        return entry;
    }

    /** @param {string} file @returns {Promise<OpenFile>} */
    reload(file) {
        return this.inTurn(() => this.load(file));
    }

    /** @returns {string} */
    get draftPrefix() {
        return `situ.draft ${server.folder}\n`;
    }

    /** Each tab has drafts of its own, so that none replaces another's.
     * @param {OpenFile} entry */
    keepDraft({file, text, base}) {
        const key = `${this.draftPrefix}${server.tab}\n${file}`;
        this.unkept.delete(file);
        localStorage.removeItem(key);
        if (text === base)
            return;
        if ([text, base].some(version => PASSWORD.test(version))) {
            this.unkept.add(file);
            return;
        }
        try {
            localStorage.setItem(key, JSON.stringify({file, text, base}));
        } catch {
            this.unkept.add(file);
        }
    }

    /** Takes over what other pages could not save. A draft waits for a later visit if one before it is still unsaved.
     * @returns {Promise<void>} */
    async restoreDrafts() {
        for (const [key, draft] of Object.entries(localStorage).filter(([name]) => name.startsWith(this.draftPrefix))) {
            const {file, text, base} = JSON.parse(draft);
            if (this.unsaved().some(entry => entry.file === file))
                continue;
            this.entries.set(file, {file, text, base, saved: null, version: "draft", isDisputed: false});
            await this.reload(file).then(() => localStorage.removeItem(key), () => this.entries.delete(file));
            await this.save();
        }
    }

    /** @param {OpenFile[]} entries @returns {{file: string, text: ?string, version: ?string}[]} */
    toSave(entries = this.unsaved()) {
        return entries.filter(({isDisputed}) => !isDisputed).map(({file, text, saved, version}) => ({file, text: savedText(text, saved), version}));
    }

    /** Never fails: it sets `fault`, and the next call tries again.
     * @returns {Promise<void>} */
    save() {
        return this.inTurn(async () => {
            try {
                while (await this.saveOnce(this.unsaved()));
                this.fault = null;
            } catch (error) {
                this.fault = error;
                for (const entry of error.isAway ? [] : this.unsaved()) // one that cannot be written must not hold up the rest
                    await this.saveOnce([entry]).catch(() => null);
            }
            this.savingChanged();
        });
    }

    /** @param {OpenFile[]} entries @returns {Promise<boolean>} whether there was anything to save */
    async saveOnce(entries) {
        const files = this.toSave(entries);
        if (!files.length)
            return false;
        const {versions, changed} = await server.send("file_save", {files, tab: server.tab});
        for (const file of changed)
            if ((await this.load(file)).version === files.find(sent => sent.file === file).version)
                throw new Error(`'${file}' keeps changing`);
        for (const {file, text} of files.filter(({file}) => file in versions))
            this.keepDraft(Object.assign(this.entries.get(file), {saved: text, base: plainText(text), version: versions[file]}));
        return true;
    }

    /** As the tab closes. A browser sends only a small request then, so the drafts stay too. */
    saveAtOnce() {
        const files = this.toSave();
        this.unsaved().forEach(entry => this.keepDraft(entry)); // a later tab may have taken them over
        if (files.length)
            server.post("file_save", {files, tab: server.tab, closing: true}, {keepalive: true}).catch(() => null);
    }
}
