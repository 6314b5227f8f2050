/* Which charts the pane shows: those of the selection, with any lines that the user has added, and the model's named ones. */
/* global askChoice, askOutline, askText, editModel, findEntries, project, runner, state, valuesAt */
/* exported ChartChoice */

/** @typedef {ChartSpec & {key: string}} ChosenChart It has a `name` if the model has it. */

const MOST_SELECTION_CHARTS = 4;

class ChartChoice {
    /** @param {() => unknown} changed */
    constructor(changed) {
        this.changed = changed;
        /** @type {ChartSpec[]} */
        this.named = [];
        /** For each of the selection's charts, its paths. They stay while something is selected that has no chart, such as a constant.
         * @type {string[][]} */
        this.selected = state.kept("charts", []);
        this.selection = state.kept("charted", "");
        state.on("item", () => this.followSelection());
        state.on("outline", () => this.readNamed());
        project.on("model", () => this.select([]));
    }

    /** @returns {ChosenChart[]} */
    get charts() {
        const selected = this.selected.length || this.named.length ? this.selected : (state.run?.suggested || []).map(path => [path]);
        const observedOf = paths => (state.run?.scores || []).filter(({of}) => paths.includes(of)).map(({name, of}) => ({name, of}));
        return [...selected.map(paths => ({key: paths[0], title: paths.join(", "), lines: paths.map(path => ({path})), observations: observedOf(paths)})),
            ...this.named.map(spec => ({...spec, key: `chart ${spec.name}`, title: spec.title || spec.name}))];
    }

    /** @param {string[][]} selected */
    select(selected) {
        this.selected = selected;
        state.keep("charts", selected);
        this.changed();
    }

    /** Of an object's values, those that the run has recorded come first. The quality of its water comes second.
     * @returns {Promise<void>} */
    async followSelection() {
        const {item} = state, varies = entry => entry.kind === "resource" && entry.source !== "constant" && entry.values !== "geometry";
        if (!item || item.path === this.selection)
            return;
        state.keep("charted", this.selection = item.path);
        const paths = item.kind === "resource" ? [item].filter(varies).map(({path}) => path) :
            [...new Set([...item.main, ...item.members.entries.filter(entry => varies(entry) && !entry.inherited && !entry.target).map(({path}) => path)])];
        const quality = item.water && item.members.entries.find(entry => varies(entry) && entry.name.startsWith("concentration["));
        const asked = quality ? [...paths, quality.path] : paths;
        const found = await valuesAt(asked.length > 1 ? asked : []).catch(() => new Map()), recorded = paths.filter(path => found.get(path)?.recorded);
        const [first, ...others] = recorded.length ? recorded : paths;
        const shown = !quality || found.get(quality.path)?.recorded === false ? [first, ...others] :
            [first, `${item.path}.concentration`, ...others].filter(path => !path?.includes(".concentration["));
        if (item.path && paths.length && item.path === this.selection)
            this.select(shown.slice(0, MOST_SELECTION_CHARTS).map(path => [path]));
    }

    /** @returns {Promise<void>} */
    async readNamed() {
        if (state.outline && state.outline.condition !== "sound")
            return;
        const charts = state.outline ? (await askOutline("chart_list").catch(() => ({charts: this.named}))).charts : [];
        if (JSON.stringify(charts) !== JSON.stringify(this.named)) {
            this.named = charts;
            this.changed();
        }
    }

    /** The paths of each chart that the model does not have, with those of one replaced.
     * @param {string} key @param {(paths: string[]) => string[]} change @returns {string[][]} */
    altered(key, change) {
        return this.charts.filter(({name}) => !name).map(({lines}) => lines.map(({path}) => path))
            .map(paths => paths[0] === key ? change(paths) : paths).filter(paths => paths.length);
    }

    /** To the chart with this key, or else as a new chart.
     * @param {string} [key] @returns {Promise<void>} */
    async addLine(key) {
        const path = await askChoice("Chart which value?", async text => {
            const entries = (await findEntries(text, "resource")).entries.filter(({values}) => values !== "geometry");
            const units = new Map(entries.flatMap(({path: own, unit}) => [[own.replace(/\[.*\]$/, ""), unit], [own, unit]]));
            return [...units].map(([value, unit]) => ({label: value, detail: unit, icon: "chart", value}));
        });
        if (path)
            this.select(key ? this.altered(key, paths => [...new Set([...paths, path])]) : [[path], ...this.altered(path, () => [])]);
    }

    /** @param {string} key */
    close(key) {
        this.select(this.altered(key, () => []));
    }

    /** Writes it under the model's `charts`.
     * @param {ChosenChart} chart @returns {Promise<void>} */
    async keep({key, lines, observations}) {
        const wasCurrent = !state.stale && state.run.state === "finished" && state.run.branched === null;
        const name = await askText({title: "Keep this chart in the model", label: "Name", confirm: "Keep", value: key,
            help: "It is written under the key “charts”. The workbench and the report then open with it.", act: async typed => {
                if (this.named.some(chart => chart.name === typed))
                    throw new Error(`The model has a chart called ${typed}.`);
                const value = {show: lines.map(({path}) => path), ...observations.length && {observations: observations.map(mark => mark.name)}};
                await editModel("edit_yaml", {file: project.model, changes: [{op: "set", path: ["charts", typed], value}]}, `Keep the chart ${typed}`);
            }});
        if (!name)
            return;
        this.close(key);
        if (wasCurrent && runner.isQuick)
            await runner.rerun(null, false);
    }
}
