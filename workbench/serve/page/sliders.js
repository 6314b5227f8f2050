/* The constants that have sliders, and the values to which those are moved. slider_rows.js draws them. */
/* global Emitter, askForm, describeItem, editModel, outlineIsCurrent, project, runner, showNotice, state, whenPageStarts */
/* exported sliders, canSlide, sliderWords */

/** @typedef {{entry: Entry, value: ?number}} Slider `value` is in the entry's unit, and null while it is the model's own. */

/** @type {(entry: Entry) => string[]} */
const sliderWords = ({values, words = []}) => values === "flag" ? ["false", "true"] : words;

/** @type {(entry: ?Entry) => boolean} */
const canSlide = entry => entry?.source === "constant" && entry.value !== undefined && !["date", "geometry"].includes(entry.values);

/** An array's `value`, with the element that these words name set to the text, and the others as they were.
 * @type {(old: any, words: string[], text: string) => any} */
function withElement(old, [word, ...rest], text) {
    const map = typeof old === "string" ? {else: old} : old ?? {};
    return word === undefined ? text : {...map, [word]: withElement(map[word] ?? map.else, rest, text)};
}

/** Its events are `change`, and `release` when a slider is let go. */
class Sliders {
    constructor() {
        /** @type {?Emitter} */
        this.events = null;
        /** By path. @type {Map<string, Slider>} */
        this.kept = new Map();
        /** @type {Promise<unknown>} */
        this.checking = Promise.resolve();
        this.isMoving = false;
    }

    /** As for --set. A bare number is in the constant's unit.
     * @returns {string[]} */
    settings() {
        return [...this.kept.values()].filter(({value}) => value !== null).map(({entry, value}) => `${entry.path}=${sliderWords(entry)[value] ?? value}`);
    }

    /** A parameter must be in every structure, so a model that changes its structure is loaded for each run instead.
     * @returns {string[]} */
    parameters() {
        return state.outline?.choices.some(({changing}) => changing) ? [] : [...this.kept.keys()];
    }

    /** @param {Entry} entry @param {?number} value */
    set(entry, value) {
        this.kept.set(entry.path, {entry, value: value === entry.value ? null : value});
        this.tell();
    }

    /** @param {string} path */
    remove(path) {
        this.kept.delete(path);
        this.tell();
    }

    /** @returns {void} */
    tell() {
        state.keep("sliders", {model: project.model, sliders: [...this.kept.values()]});
        if (!this.isMoving || !runner.isQuick) // a run that follows at once never shows as stale
            runner.judge();
        this.events.emit("change");
    }

    /** Settles once the sliders agree with the last edit.
     * @returns {Promise<void>} */
    async checked() {
        await outlineIsCurrent();
        await this.checking;
    }

    /** An edit of a constant counts over its slider, and a constant that is gone loses it.
     * @returns {Promise<void>} */
    async check() {
        for (const path of state.outline?.condition === "sound" ? [...this.kept.keys()] : []) {
            const item = await describeItem(path, "resource").catch(() => undefined), slider = this.kept.get(path);
            if (!slider || item === undefined)
                continue;
            const isSame = item?.value === slider.entry.value && item.unit === slider.entry.unit && String(item.words) === String(slider.entry.words);
            const {kind, name, about, source, unit, values, words, value, range} = item || slider.entry;
            if (canSlide(item))
                this.kept.set(path, {entry: {kind, path, name, about, source, unit, values, words, value, range}, value: isSame ? slider.value : null});
            else
                this.kept.delete(path);
        }
        this.tell();
    }

    /** Makes the slider's value the model's own.
     * @param {string} path @returns {Promise<void>} */
    async write(path) {
        const {entry, value} = this.kept.get(path), unit = /^(?!1\/)\d/.test(entry.unit) ? "" : entry.unit; // "1000 m3" cannot follow a number
        const text = sliderWords(entry)[value] ?? [value, unit].filter(part => part || part === 0).join(" ");
        const words = path.match(/\[(.*)\]$/)?.[1].split(/, */), old = words && (await askForm(path, "resource")).fields[0].spec.value;
        await editModel("edit_set", {path, kind: "resource", changes: [{keys: ["value"], value: withElement(old, words ?? [], text)}]}, `Set ${path} to ${text}`);
        await this.checked();
        const now = this.kept.get(path);
        if (now && Math.abs(now.entry.value - value) > 1e-12 * Math.abs(value))
            showNotice(`The model still gives ${path} another value. See whether its key “set” names it.`, {kind: "caution"});
        else if (runner.isQuick)
            await runner.rerun(null, false);
    }

    /** @returns {void} */
    start() {
        this.events = new Emitter();
        const kept = state.kept("sliders", {model: null, sliders: []});
        this.kept = new Map(kept.model === project.model ? kept.sliders.map(slider => [slider.entry.path, slider]) : []);
        project.on("model", () => {
            this.kept.clear();
            this.tell();
        });
        state.on("outline", () => this.checking = this.checking.then(() => this.check()));
    }
}

const sliders = new Sliders();

whenPageStarts(() => sliders.start(), -60);
