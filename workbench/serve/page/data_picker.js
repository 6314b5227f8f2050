/* The dialog that picks a data file for a series or a table, and shows how Situ reads it. */
/* global Chart, ChartGroup, askOutline, button, chartPlot, counted, fill, formField, formatNumber, formatPeriod, formatTime, formatUnit, html, icon,
   latestOnly, plainSeries, problemLines, project, selectBox, server, showDialog, textBox, withUnit */
/* exported askData */

const DATA_FILES = /\.(csv|tsv|txt|dat|tab|xlsx|xlsm)$/i, LARGEST_UPLOAD = 45 << 20, PREVIEW_ROWS = 40;

/** The keys of a series that have a box. Those that are rare stand behind a click.
 * @type {{key: string, label: string, choices?: string[][], placeholder?: string, isRare?: boolean, isOfFile?: boolean}[]} */
const DATA_KEYS = [
    {key: "unit", label: "Unit of the column", placeholder: "as the file says"},
    {key: "total", label: "Each row is", choices: [["", "a value at its time"], ["true", "the total over its interval"]]},
    {key: "gaps", label: "Missing rows",
        choices: [["", "pause the run"], ["hold", "keep the last value"], ["linear", "are interpolated"], ["0", "count as 0"]]},
    {key: "repeat", label: "After the record", choices: [["", "there is no value"], ["true", "it repeats"]]},
    {key: "where", label: "Only the rows where", placeholder: "such as site = W1", isRare: true, isOfFile: true},
    {key: "valid", label: "A value lasts", placeholder: "until the next row is due", isRare: true},
    {key: "format", label: "Form of the dates", placeholder: "such as %d/%m/%y", isRare: true},
    {key: "duplicates", label: "Rows of one time", choices: [["", "are refused"], ["mean", "give their mean"], ["last", "give the last"]],
        isRare: true},
    {key: "below_limit", label: "Factor for <limit", placeholder: "such as 0.5", isRare: true},
    {key: "missing", label: "Code for no value", placeholder: "such as -999", isRare: true, isOfFile: true},
    {key: "decimal", label: "Decimal mark", choices: [["", "as it seems"], [".", "point"], [",", "comma"]], isRare: true, isOfFile: true},
    {key: "heading", label: "Line of the heading", placeholder: "as it seems", isRare: true, isOfFile: true},
    {key: "separator", label: "Separator", placeholder: "as it seems", isRare: true, isOfFile: true},
    {key: "encoding", label: "Encoding", placeholder: "UTF-8", isRare: true, isOfFile: true},
];

/** A name in the file `holder`, as the project names it.
 * @type {(holder: string, file: string) => string} */
const fileInProject = (holder, file) => [...holder.split("/").slice(0, -1), ...file.split("/")]
    .reduce((parts, part) => part === ".." ? parts.slice(0, -1) : part === "." ? parts : [...parts, part], []).join("/");

/** Copies it beside the model, under a name that is free, and gives that.
 * @type {(file: File) => Promise<string>} */
async function uploadFile(file) {
    if (file.size > LARGEST_UPLOAD)
        throw new Error(`A file of more than ${LARGEST_UPLOAD >> 20} MiB must be copied into ${server.folder} by hand.`);
    const wanted = fileInProject(project.model, file.name), reader = new FileReader();
    let name = wanted;
    for (let number = 2; project.files.includes(name); number++)
        name = wanted.replace(/(\.[^./]*)?$/, `-${number}$1`);
    await new Promise((onload, onerror) => Object.assign(reader, {onload, onerror}).readAsDataURL(file));
    await server.call("file_upload", {file: name, bytes: String(reader.result).replace(/^[^,]*,?/, "")});
    await project.look();
    return name;
}

class DataPicker {
    /** @param {Field} field @param {string} holder the file that has its keys @param {boolean} isMeasured whether it is for an observation */
    constructor(field, holder, isMeasured) {
        this.isMeasured = isMeasured;
        this.field = field;
        this.isTable = field.section === "tables";
        /** As they will be written, but for `file`, which is named from the project. @type {Object<string, any>} */
        this.keys = {...this.isTable ? field.spec : field.spec.data, ...field.spec.valid && {valid: field.spec.valid}};
        this.keys.file = this.keys.file && fileInProject(holder, this.keys.file);
        /** @type {?{rows: {line: number, cells: string[]}[], count: number, sheets: string[]}} */
        this.cells = null;
        /** @type {(FieldProblem & {line?: number})[]} */
        this.problems = [];
        this.choices = html("div", {class: "data-choices"});
        this.preview = html("div", {class: "data-preview", "aria-live": "polite"});
        this.read = latestOnly(() => this.readFile());
        this.element = html("div", {class: "data-picker", dragover: event => event.preventDefault(), drop: event => {
            event.preventDefault();
            this.upload(event.dataTransfer.files[0]);
        }}, html("div", {}, this.choices, this.options()), this.preview);
    }

    /** @param {Object<string, any>} values @returns {Promise<void>} */
    change(values) {
        Object.assign(this.keys, values);
        return this.read();
    }

    /** @param {string} file @returns {Promise<void>} */
    open(file) {
        return this.change({file, sheet: "", column: "", time: ""});
    }

    /** @param {?File} file @returns {Promise<unknown>} */
    async upload(file) {
        return file && uploadFile(file).then(name => this.open(name),
            ({message}) => fill(this.preview, problemLines([{severity: "error", text: message}])));
    }

    /** @returns {Content} */
    options() {
        const control = ({key, label, choices = undefined, placeholder = undefined}) => {
            const value = key === "where" ? Object.entries(this.keys.where || {}).map(pair => pair.join(" = ")).join("; ") : this.keys[key] ?? "";
            const box = !choices && textBox({key, value: String(value), placeholder});
            const typed = text => key === "where" && text ? Object.fromEntries(text.split(/\s*;\s*/).map(pair => `${pair}=`.split(/\s*=\s*/, 2))) :
                text;
            if (box)
                box.input.addEventListener("change", () => this.change({[key]: typed(box.input.value.trim())}));
            const all = choices && (choices.some(([word]) => word === value) ? choices : [...choices, [value]]);
            return formField(label, box ? box.element : selectBox(key, all, value, word => this.change({[key]: word})));
        };
        const offered = DATA_KEYS.filter(({isOfFile}) => isOfFile || !this.isTable)
            .filter(({key}) => !this.isMeasured || !["gaps", "repeat", "valid"].includes(key));
        return [offered.filter(({isRare}) => !isRare).map(control),
            html("details", {}, html("summary", {}, "More"), offered.filter(({isRare}) => isRare).map(control))];
    }

    /** The column of one of a table's axes, and what follows it, such as ` as m3`.
     * @param {string} key @returns {string[]} */
    columnOf(key) {
        return String(this.keys[key] ?? "").match(this.isTable ? /^(.*?)( as \S+)?$/ : /^(.*)()$/).slice(1).map(text => text || "");
    }

    /** Where the keys name no column of the file, it takes the likeliest.
     * @param {string[]} headings */
    guessColumns(headings) {
        const like = word => headings.find(heading => word && heading.toLowerCase().includes(word.toLowerCase().slice(0, 4)));
        const lacks = key => !headings.some(heading => heading.toLowerCase() === this.columnOf(key)[0].toLowerCase());
        if (!this.isTable && lacks("column"))
            this.keys.column = like(this.field.name) ?? headings[1] ?? headings[0];
        for (const [i, key] of this.isTable ? ["x", "y"].entries() : [])
            if (lacks(key))
                this.keys[key] = (like(this.columnOf(key)[0]) ?? headings[i] ?? "") + this.columnOf(key)[1];
    }

    /** @param {string[]} headings */
    drawChoices(headings) {
        const {file = "", sheet = ""} = this.keys, files = project.files.filter(name => DATA_FILES.test(name) || name === file),
            sheets = this.cells?.sheets || [];
        const chooser = html("input", {type: "file", hidden: true, id: "data-upload", change: event => this.upload(event.target.files[0])});
        const column = (key, label, first = []) => formField(label, selectBox(key, [...first, ...headings.map(heading => [heading])],
            headings.find(heading => heading.toLowerCase() === this.columnOf(key)[0].toLowerCase()) ?? "",
                word => this.change({[key]: word + this.columnOf(key)[1]})));
        const focused = this.choices.contains(document.activeElement) && document.activeElement.getAttribute("data-key");
        fill(this.choices,
            formField("File", selectBox("file", [...file ? [] : [["", files.length ? "Choose…" : "The project has none yet"]],
                ...files.map(name => [name])], file, name => this.open(name))),
            button([icon("folder"), "Copy a file in…"], () => chooser.click(), {class: "upload", "data-key": "upload"}), chooser,
            sheets.length > 1 && formField("Sheet", selectBox("sheet", sheets.map(name => [name]), sheet, name => this.change({sheet: name}))),
            headings.length > 0 && (this.isTable ? [column("x", "Given this column"), column("y", "it looks up this one")] :
                [column("column", "Values"), column("time", "Dates",
                    [["", Array.isArray(this.keys.time) ? this.keys.time.join(", ") : `the first column`]])]));
        /** @type {?HTMLElement} */ (this.choices.querySelector(`[data-key="${focused}"]`))?.focus();
    }

    /** The keys that the resource or the table is to get.
     * @returns {Object<string, any>} */
    result() {
        const {valid, ...keys} = this.keys, given = Object.fromEntries(Object.entries(keys).filter(([, value]) => value));
        const unit = !this.field.spec.unit && (this.field.unit || (!keys.total && keys.unit));
        return this.isTable ? {file: keys.file, ...Object.fromEntries(Object.entries(keys).filter(([key, value]) =>
            value !== this.field.spec[key]))} : {...unit && {unit}, data: given, valid: valid || null};
    }

    /** @returns {Promise<void>} */
    async readFile() {
        const {field: {name, section, spec}, keys} = this;
        let series = null;
        this.cells = null;
        try {
            const {file, sheet, heading, separator, encoding} = keys;
            this.cells = file ? await askOutline("data_cells",
                Object.fromEntries(Object.entries({file, sheet, heading, separator, encoding}).filter(([, text]) => text))) : null;
            if (this.cells) {
                keys.sheet = keys.sheet || (this.cells.sheets.length > 1 ? this.cells.sheets[0] : "");
                this.guessColumns(this.cells.rows[0].cells);
                const tried = Object.entries({...this.isTable ? spec : {unit: spec.unit, values: spec.values, range: spec.range}, ...this.result()})
                    .filter(([, value]) => value);
                /* Measurements may have gaps and lie at any times. */
                if (this.isMeasured)
                    tried.push(["ask", "?"], ["valid", keys.total || keys.mean ? null : "1s"]);
                ({series, problems: this.problems} = await askOutline("data_reading", {section, name, spec: Object.fromEntries(tried)}));
            }
        } catch (error) {
            this.problems = [{severity: "error", text: error.message}];
        }
        this.drawChoices(this.cells?.rows[0].cells || []);
        this.drawPreview(series);
    }

    /** @param {{rows: number[][]}} series @param {string} unit @returns {Chart} */
    chartOf({rows}, unit) {
        const path = this.field.name, start = rows[0][0], end = Math.max(rows[rows.length - 1][0], start + 1),
            drawn = plainSeries(rows.map(row => row[0]), rows.map(row => row[1]));
        /** @type {Results} */
        const record = {number: 0, label: path, state: "finished", start, end, reached: end, seriesOf: () => drawn,
            resourceOf: () => ({path, about: null, unit, kind: "number", supply: "held", words: []})};
        const group = new ChartGroup([start, end]),
            chart = new Chart(group, {key: path, title: path, height: 140}, chartPlot({lines: [{path}]}, [record]));
        group.charts = [chart];
        return chart;
    }

    /** @param {?{rows: number[][], count: number, lasts: string, least: number, most: number}} series */
    drawPreview(series) {
        const unit = this.field.spec.unit || this.field.unit || this.result().unit || "", [heading, ...rows] = this.cells?.rows || [];
        const read = new Map(series?.rows.map(([time, value, line]) => [line, {time, value}]).reverse().map(pair =>
            /** @type {[number, any]} */ (pair)));
        const used = (this.isTable ? ["x", "y"] : ["column", "time"]).map(key => (this.columnOf(key)[0] || heading?.cells[0] || "").toLowerCase());
        const cell = (tag, text, i) => html(tag, {class: used.includes(heading.cells[i].toLowerCase()) && "is-used"}, text);
        const readCells = line => series &&
            (read.has(line) ? [formatTime(read.get(line).time), formatNumber(read.get(line).value, 6)] : ["not used", ""])
            .map(text => html("td", {class: "is-read"}, text));
        const chart = series?.count > 1 && this.chartOf(series, unit);
        fill(this.preview, !this.keys.file ?
            html("div", {class: "empty-state"}, icon("data"), html("p", {}, "Choose a CSV file or a workbook, or drop one here.")) : [
            series && html("p", {id: "data-summary"},
                `${counted(series.count, "value")} from ${formatTime(series.rows[0][0])} to ${formatTime(series.rows[series.rows.length - 1][0])}, `,
                `between ${formatNumber(series.least)} and ${withUnit(formatNumber(series.most), unit)}. `,
                !this.isMeasured && `Each lasts for ${formatPeriod(series.lasts).replace(/^(?=\D)/, "one ")}.`),
            this.isTable && !this.problems.length && html("p", {id: "data-summary"}, `A curve through ${counted(this.cells.count, "row")}.`),
            problemLines(this.problems.slice(0, 3)), chart && chart.element,
            heading && html("div", {class: "data-cells", tabindex: 0}, html("table", {},
                html("thead", {}, html("tr", {}, html("th", {}, "Line"),
                    series && ["Read as", formatUnit(unit)].map(text => html("th", {class: "is-read"}, text)),
                    heading.cells.map((text, i) => cell("th", text, i)))),
                html("tbody", {}, rows.slice(0, PREVIEW_ROWS).map(({line, cells}) =>
                    html("tr", {}, html("td", {}, line), readCells(line), cells.map((text, i) => cell("td", text, i)))))))]);
        if (chart && this.preview.isConnected)
            chart.draw();
    }
}

/** Gives the keys for the resource or table, with `file` named from the project; or null. It takes only what can be read.
 * @type {(field: Field, holder: string, options?: {isMeasured?: boolean}) => Promise<?Object<string, any>>} */
function askData(field, holder, {isMeasured = false} = {}) {
    const picker = new DataPicker(field, holder, isMeasured);
    picker.drawChoices([]);
    picker.read();
    return showDialog({title: `Data for ${field.name}${field.unit ? `, in ${formatUnit(field.unit)}` : ""}`, wide: true, body: picker.element,
        buttons: [{label: "Use it", kind: "primary", act: async () => {
            await picker.read();
            if (!picker.keys.file || picker.problems.some(({severity}) => severity === "error"))
                throw new Error(picker.keys.file ? "The file cannot be read in this way." : "Choose a file.");
            return picker.result();
        }}]});
}
