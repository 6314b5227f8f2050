/* What the views share. Read a field directly, change it with `state.set({cursor})`, and follow it with
 * `state.on("cursor run", draw)`. Times are milliseconds since 1970, on the model's own clock. */
/* exported Emitter, latestOnly, state */

/** For a view that follows the state through calls to the server: `work` runs once at a time, and all the requests that come
 * meanwhile share its next turn. The promise settles after that turn.
 * @type {(work: () => Promise<void>) => () => Promise<void>} */
function latestOnly(work) {
    let last = Promise.resolve(), isWanted = false;
    const turn = () => {
        isWanted = false;
        return work();
    };
    return () => {
        last = isWanted ? last : last.then(turn, turn);
        isWanted = true;
        return last;
    };
}

class Emitter {
    constructor() {
        /** @type {Map<string, Set<(detail?: any) => unknown>>} */
        this.handlers = new Map();
    }

    /** @param {string} names parted by spaces @param {(detail?: any) => unknown} handler @returns {() => void} stops listening */
    on(names, handler) {
        for (const name of names.split(" "))
            this.handlers.set(name, (this.handlers.get(name) || new Set()).add(handler));
        return () => names.split(" ").forEach(name => this.handlers.get(name).delete(handler));
    }

    /** A handler of several of the names runs once.
     * @param {string} names @param {any} [detail] */
    emit(names, detail) {
        for (const handler of new Set(names.split(" ").flatMap(name => [...this.handlers.get(name) || []])))
            handler(detail);
    }
}

const KEPT_FIELDS = ["selection", "selectionKind", "level", "cursor", "choices"];

class State extends Emitter {
    constructor() {
        super();
        /** Null until a model is open. It is replaced after each change of the files or the choices.
         * @type {?Outline} */
        this.outline = null;
        /** @type {Problem[]} */
        this.problems = [];
        /** The situation that is shown and run, as `OBJECT=NAME`. Hand it to every call that loads the model.
         * @type {string[]} */
        this.choices = [];
        /** A path; "" is the model itself. Change it with select().
         * @type {string} */
        this.selection = "";
        /** Tells a process from a resource or object of the same name; null takes whatever has the path.
         * @type {?EntryKind} */
        this.selectionKind = null;
        /** The selection in full. It follows `selection` and `outline`, after one call to the server.
         * @type {?Item} */
        this.item = null;
        /** The path of the object whose inside the diagram shows. */
        this.level = "";
        /** @type {?number} */
        this.cursor = null;
        /** @type {?RunAccount} */
        this.run = null;
        /** @type {?RunAccount} */
        this.previousRun = null;
        /** Whether the model has changed since `run` was made. */
        this.stale = false;
        KEPT_FIELDS.forEach(name => this[name] = this.kept(name, this[name]));
    }

    /** Sets all the fields, and then tells of those that changed.
     * @param {Partial<State>} fields */
    set(fields) {
        const changed = Object.keys(fields).filter(name => !Object.is(this[name], fields[name]));
        Object.assign(this, fields);
        changed.filter(name => KEPT_FIELDS.includes(name)).forEach(name => this.keep(name, this[name]));
        this.emit(changed.join(" "));
    }

    /** @param {string} path @param {?EntryKind} kind */
    select(path, kind = null) {
        this.set({selection: path, selectionKind: kind});
    }

    /** Keeps a view's own setting, which must be JSON, over a reload of this tab.
     * @param {string} key @param {unknown} value */
    keep(key, value) {
        sessionStorage.setItem(`situ.${key}`, JSON.stringify(value));
    }

    /** @template T @param {string} key @param {T} otherwise @returns {T} */
    kept(key, otherwise) {
        const text = sessionStorage.getItem(`situ.${key}`);
        return text === null ? otherwise : JSON.parse(text);
    }
}

const state = new State();
