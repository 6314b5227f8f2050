/* Draws the sliders: those that the user has kept, and one for each constant of the selection. */
/* global askChoice, button, canSlide, describeItem, fill, findEntries, formatNumber, formatUnit, html, icon, iconButton, latestOnly, note, runner, shell,
   sliderWords, sliders, state, textField, valuesAt, withUnit */
/* exported addSlider, startSliderRows */

const SLIDER_STEPS = 200, MOST_OFFERED_SLIDERS = 6;

/** The constant's range where it has one, and otherwise from 0 to twice its value. It widens to hold a value that was typed.
 * @type {(entry: Entry, value: number) => {min: number, max: number, step: number}} */
function sliderScale({value: own, range: [low, high] = [null, null]}, value) {
    const reach = 2 * own || (high > 0 || low === null || low >= 0 ? 1 : -1);
    const [from, to] = low !== null && high !== null ? [low, high] :
        [Math.max(Math.min(0, reach), low ?? -Infinity), Math.min(Math.max(0, reach), high ?? Infinity)];
    const least = value < from ? Math.max(2 * value - own, low ?? -Infinity) : from, most = value > to ? Math.min(2 * value - own, high ?? Infinity) : to;
    const step = 10 ** Math.ceil(Math.log10((most - least || 1) / SLIDER_STEPS / 2)), tidy = steps => Number((steps * step).toPrecision(12));
    return {min: tidy(Math.ceil(least / step - 1e-9)), max: tidy(Math.floor(most / step + 1e-9)), step};
}

class SliderRow {
    /** @param {Entry} entry */
    constructor(entry) {
        const {path, unit = "", about} = entry, words = sliderWords(entry);
        this.entry = entry;
        /** Stands for one move, by pointer or by keys. */
        this.move = {};
        /** What the run has, since other sliders move a constant that is worked out from theirs. @type {?number} */
        this.derived = null;
        this.shown = NaN;
        this.field = /** @type {HTMLInputElement} */ (words.length ?
            html("select", {"aria-label": path, change: () => this.take(Number(this.field.value), {})}, words.map((word, value) => html("option", {value}, word))) :
            textField("", {"aria-label": `Value of ${path}`, inputmode: "decimal", change: () => this.takeText()}));
        this.range = /** @type {HTMLInputElement} */ (html("input", {type: "range", "aria-label": path, hidden: words.length > 0,
            pointerdown: () => this.move = {}, pointerup: () => this.release(), blur: () => this.move = {},
            input: () => this.slide(), change: () => this.release()}));
        this.reset = iconButton("undo", `Back to the model's ${words[entry.value] ?? withUnit(formatNumber(entry.value), unit)}`, () => this.take(entry.value, {}), {name: "reset"});
        this.write = iconButton("save", "Write this value into the model", () => sliders.write(path), {name: "write"});
        this.drop = iconButton("close", "Remove the slider", () => {
            const wasMoved = this.value !== entry.value;
            sliders.remove(path);
            if (wasMoved)
                runner.rerun();
        }, {name: "remove"});
        this.element = html("div", {class: "slider", "data-path": path},
            html("span", {class: "row-name", title: [path, about].filter(Boolean).join("\n")}, path), html("label", {}, this.field, html("small", {}, formatUnit(unit))),
            this.range, html("span", {class: "slider-tools"}, this.reset, this.write, this.drop));
        Object.assign(this.range, sliderScale(entry, this.value));
    }

    /** @returns {number} */
    get value() {
        return sliders.kept.get(this.entry.path)?.value ?? this.entry.value;
    }

    /** @returns {void} */
    draw() {
        const isMoved = this.value !== this.entry.value, value = isMoved ? this.value : this.derived ?? this.value;
        const short = Number(value.toPrecision(isMoved ? 12 : 4));
        if (value !== this.shown) {
            this.field.value = String(short).length > 7 && short.toExponential().length < String(short).length ? short.toExponential().replace("e+", "e") : String(short);
            this.field.title = String(this.shown = value);
            this.field.removeAttribute("aria-invalid");
        }
        this.range.value = String(value);
        this.element.classList.toggle("moved", isMoved);
        this.reset.toggleAttribute("disabled", !isMoved);
        this.write.toggleAttribute("disabled", !isMoved);
        this.drop.toggleAttribute("disabled", !sliders.kept.has(this.entry.path));
    }

    /** A slow model waits for the release.
     * @returns {void} */
    slide() {
        sliders.isMoving = true;
        sliders.set(this.entry, Number(this.range.value));
        if (runner.isQuick)
            runner.rerun(this.move);
    }

    /** A slider that is let go where it began has no `change`.
     * @returns {void} */
    release() {
        if (!sliders.isMoving)
            return;
        sliders.isMoving = false;
        runner.judge();
        sliders.events.emit("release");
        if (state.stale || !state.run)
            runner.rerun(this.move);
    }

    /** @param {number} value @param {object} move */
    take(value, move) {
        this.shown = NaN;
        Object.assign(this.range, sliderScale(this.entry, value));
        sliders.set(this.entry, value);
        runner.rerun(move);
    }

    /** @returns {void} */
    takeText() {
        const text = this.field.value.trim().replace("−", "-"), value = text ? Number(text) : this.entry.value;
        if (Number.isFinite(value))
            this.take(value, {});
        else
            this.field.setAttribute("aria-invalid", "true");
    }
}

/** With no path it asks for one.
 * @type {(path?: string) => Promise<void>} */
async function addSlider(path = "") {
    const entry = path ? await describeItem(path, "resource") : await askChoice("Add a slider for which constant?", async text =>
        (await findEntries(text, "resource")).entries.filter(canSlide).map(value =>
            ({label: value.path, icon: "constant", detail: sliderWords(value)[value.value] ?? withUnit(formatNumber(value.value), value.unit), value})));
    if (!canSlide(entry))
        return;
    sliders.set(entry, sliders.kept.get(entry.path)?.value ?? null);
    shell.show("run");
    const row = [...document.querySelectorAll(".slider")].find(element => element.getAttribute("data-path") === entry.path);
    /** @type {HTMLElement} */ (row.querySelector("[type=range]:not([hidden]), select")).focus();
}

/** A row stays the same element while its constant does, so that a drag goes on over a redrawing.
 * @type {(section: HTMLElement) => void} */
function startSliderRows(section) {
    /** @type {Map<string, SliderRow>} */
    let rows = new Map(), layout = null;
    const keyOf = ({path, value, unit, range, words}) => JSON.stringify([path, value, unit, range, words]);
    const draw = () => {
        const {item} = state, own = (item?.kind === "object" ? item.members.entries : [item]).filter(canSlide);
        const rank = entry => Number(Boolean(entry.inherited)) + 2 * Number(entry.value === 0);
        const isWorkedOut = entry => entry.inherited && item.kind === "object" && /[*(]/.test(entry.text ?? "");
        const offered = own.filter(entry => !isWorkedOut(entry)).sort((a, b) => rank(a) - rank(b)).slice(0, MOST_OFFERED_SLIDERS);
        const others = [...sliders.kept.values()].map(({entry}) => entry).filter(({path}) => !offered.some(entry => entry.path === path));
        const keys = JSON.stringify([others, offered].map(entries => entries.map(keyOf)));
        if (keys !== layout) {
            layout = keys;
            rows = new Map([...others, ...offered].map(entry => [keyOf(entry), rows.get(keyOf(entry)) || new SliderRow(entry)]));
            const elements = entries => entries.map(entry => rows.get(keyOf(entry)).element);
            fill(section, html("h3", {class: "heading"}, "Sliders", button([icon("plus"), "Add…"], () => addSlider(), {class: "tool", id: "add-slider"})),
                elements(others), others.length > 0 && offered.length > 0 && html("h3", {class: "heading"}, `Of ${item.name || "the model"}`), elements(offered),
                !rows.size && note("Select a constant or an object, or add a slider. The model runs again as you move it."));
        }
        rows.forEach(row => row.draw());
    };
    const followRun = latestOnly(async () => {
        const unmoved = [...rows.values()].filter(({value, entry}) => value === entry.value), {run} = state;
        const isDerived = run?.settings.length > 0 && !state.stale;
        const values = await valuesAt(isDerived ? unmoved.map(({entry}) => entry.path) : [], {time: run?.branched ?? run?.start}).catch(() => new Map());
        rows.forEach(row => row.derived = values.get(row.entry.path)?.value ?? null);
        draw();
    });
    sliders.events.on("change", draw);
    sliders.events.on("release", followRun);
    state.on("item", draw);
    state.on("item run", () => sliders.isMoving || followRun());
    draw();
}
