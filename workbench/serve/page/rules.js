/* The pane of rules: one rule set or decision table at a time, with what each rule did at the time cursor. */
/* global SheetGrid, askChoice, askOutline, askRuleInput, askText, button, columnHeading, columnName, delimitedRow, emptyState, fill, formatTime,
   html, icon, latestOnly, newDecisionTable, newRuleSet, note, openProblem, outlineIsCurrent, parentPath, project, refill, renderExamples,
   renderRuleList, roundedText, ruleNote, saveExample, server, sheetEdits, shell, showMenu, showText, state, tryExamples, whenPageStarts */
/* exported showRules */

/**
 * @typedef {{process: string, index: number, step: ?string, kind: "decide"|"rules"}} RuleStep `step` is its name in a track
 * @typedef {{name: string, file: string, line: number}} WrittenRule
 * @typedef {{kind: "decide"|"rules", file: string, line: number, outputs: string[], rules: WrittenRule[], sheet: ?Sheet}} WrittenStep
 *
 * @typedef {{effect: "set"|"held"|"overruled", resource: string, value: any, unit: string}} RuleEffect
 * @typedef {{name: string, fired: boolean, because?: string, failed?: {condition: string, file: string, line: number, saw: string[]},
 *     firings?: {matched: string[], concluded: string[], bounds: string[], effects: RuleEffect[]}[]}} JudgedRule
 * @typedef {{time: string, step?: string, failure?: string, gave_way?: boolean, rules: JudgedRule[]}} Verdict as `situ explain --json` has it
 * @typedef {{verdict?: Verdict, example?: RuleExample, why?: string}} Judgement `why` there is no verdict
 */

class RulesPane {
    constructor() {
        /** @type {?RuleStep} */
        this.step = state.kept("rules", null);
        /** @type {?WrittenStep} */
        this.written = null;
        /** @type {Judgement} */
        this.judgement = {};
        /** @type {TriedFile[]} */
        this.examples = [];
        this.editing = Promise.resolve();
        this.grid = new SheetGrid((label, make) => this.changeSheet(label, make));
        this.load = latestOnly(() => this.fetchStep());
        this.judge = latestOnly(() => this.fetchVerdict());
        this.test = latestOnly(() => this.fetchExamples());
        this.parts = {bar: html("div", {class: "toolbar"}), instant: html("div", {id: "rules-instant", "aria-live": "polite"}),
            rules: html("div", {id: "rules-body"}), problems: html("div", {id: "rules-problems"}), examples: html("div", {id: "rules-examples"})};
        const {bar, ...rest} = this.parts;
        const element = shell.addPane({area: "centre", id: "rules", title: "Rules", order: 30, shown: () => this.followSelection()});
        element.classList.add("filled");
        element.append(bar, html("div", {class: "rules-scroll padded"}, Object.values(rest)));
    }

    /** @param {?RuleStep} step @returns {Promise<void>} */
    open(step) {
        if (step?.process !== this.step?.process || step?.index !== this.step?.index)
            Object.assign(this, {written: null, judgement: {}, examples: []});
        state.keep("rules", this.step = step);
        return this.refresh();
    }

    /** @returns {Promise<void>} */
    async refresh() {
        if (!shell.isShown("rules"))
            return;
        await this.load();
        await Promise.all([this.judge(), this.test()]);
    }

    /** Stays with its step if the selection has none, or has that one too.
     * @returns {Promise<void>} */
    async followSelection() {
        if (!shell.isShown("rules") || !project.model)
            return;
        const {steps} = await askOutline("rule_steps", {of: state.selection});
        const stays = !steps.length || steps.some(({process, index}) => process === this.step?.process && index === this.step.index);
        await this.open(stays ? this.step : steps[0]);
    }

    /** @returns {Promise<void>} */
    async fetchStep() {
        await outlineIsCurrent();
        const describe = async step => step && (await askOutline("rule_step", step)).found;
        let {step} = this, written = project.model && await describe(step);
        if (!written && project.model && state.outline?.condition === "sound" && step === this.step)
            written = await describe(this.step = step = (await askOutline("rule_steps")).steps[0] || null);
        if (step === this.step)
            this.written = written;
        this.draw();
    }

    /** @returns {Promise<void>} */
    async fetchVerdict() {
        const {step} = this, {run, cursor} = state;
        const judgement = !step || !run ? {} : await server.call("rule_verdict", {run: run.id, process: step.process, time: cursor ?? run.start})
            .catch(error => ({why: error.message}));
        if (step === this.step)
            this.judgement = judgement.verdict?.step && judgement.verdict.step !== step.step ?
                {why: `The last step with rules that ran by then was '${judgement.verdict.step}'.`} : judgement;
        this.draw();
    }

    /** @returns {Promise<void>} */
    async fetchExamples() {
        const {step} = this, examples = step && state.outline?.condition === "sound" ? await tryExamples(step) : [];
        if (step === this.step)
            this.examples = examples;
        refill(this.parts.examples, renderExamples(this.examples));
    }

    /** Each change waits until the one before has been read back, since it needs the rows' lines.
     * @param {string} label @param {(sheet: Sheet) => SheetChange} make @returns {Promise<void>} */
    changeSheet(label, make) {
        const {step} = this;
        const change = async () => {
            try {
                const {sheet} = (await askOutline("rule_step", step)).found || {sheet: null};
                if (!sheet || state.outline.condition === "outdated" || this.isFixed(sheet))
                    throw new Error("The grid cannot change this table now. Edit it as text.");
                await project.edit(await sheetEdits(sheet, make(sheet)), label);
                await outlineIsCurrent();
            } finally {
                if (this.editing === settled)
                    await this.load();
            }
        };
        const done = this.editing.then(change), settled = this.editing = done.catch(() => null);
        return done;
    }

    /** @param {Sheet} sheet @returns {boolean} */
    isFixed(sheet) {
        return sheet.form === "workbook" || sheet.file.startsWith("situ:");
    }

    /** @returns {void} */
    draw() {
        const {written, parts} = this, verdict = state.stale ? null : this.judgement.verdict;
        const files = new Set(written?.sheet ? [written.sheet.file] : written?.rules.map(({file}) => file));
        const problems = state.problems.filter(({file}) => files.has(file) || (!written?.rules.length && state.outline?.condition !== "sound"));
        const judged = new Map(verdict?.rules.map(rule => [rule.name, rule]));
        this.drawBar();
        refill(parts.instant, written && this.describeInstant());
        if (written?.sheet) {
            const marks = verdict && written.rules.map(({name}) => judged.get(name)).map(rule => rule &&
                {fired: rule.fired, note: ruleNote(rule).split(`set ${parentPath(this.step.process)}.`).join("set "),
                    input: rule.failed ? columnName(rule.failed.condition.split(": ")[0]) : null});
            this.grid.show({sheet: written.sheet, outputs: written.outputs, marks, isFixed: this.isFixed(written.sheet),
                problems: problems.filter(({file}) => files.has(file))});
            if (!this.grid.element.isConnected)
                fill(parts.rules, this.grid.element);
        } else {
            refill(parts.rules, written ? renderRuleList(written.rules, judged, this.step.process) :
                state.outline?.condition !== "sound" ? note("Mend the model's errors to see its rules.") :
                    emptyState("rules", "This model has no rules yet. A decision table says what to do under which conditions.",
                        button("New decision table…", () => newDecisionTable(), {class: "primary"})));
        }
        refill(parts.problems, problems.filter(({severity}) => severity !== "note").map(problem => button([icon(problem.severity), html("span", {}, problem.text)],
            () => openProblem(problem), {class: `row ${problem.severity}`, title: `${problem.file}:${problem.line}:${problem.column}`})));
    }

    /** @returns {Content} */
    describeInstant() {
        const {verdict, example, why} = this.judgement;
        if (!state.run || state.stale)
            return note(state.run ? "The model has changed. Run it again" : "Run the model", " to see what each rule does at the time cursor.");
        if (!verdict)
            return why && note(state.run.state !== "finished" && state.cursor >= state.run.reached ? "The run has not got past the time cursor." : why);
        const listed = values => Object.entries(values).filter(([, value]) => value !== null)
            .map(([name, value]) => html("span", {class: "given", title: value}, name, " ", html("b", {}, roundedText(String(value)))));
        return [html("p", {}, html("time", {}, formatTime(Date.parse(`${verdict.time}Z`))), listed(example.given), listed(example.calls),
            icon("right"), listed(example.expect), verdict.gave_way && "It gave way to the next producer."),
        verdict.failure && html("p", {class: "fault"}, verdict.failure)];
    }

    /** @returns {void} */
    drawBar() {
        const {step, written, judgement} = this, sheet = written?.sheet, isOpen = sheet && !this.isFixed(sheet);
        const source = sheet || written?.rules[0] || written, focused = this.parts.bar.contains(document.activeElement) && document.activeElement.id;
        const news = [{label: "New decision table…", icon: "decide", run: newDecisionTable}, {label: "New rule set…", icon: "rules", run: newRuleSet}];
        refill(this.parts.bar,
            step && written && button([icon(step.kind), html("span", {class: "row-name"}, this.nameOf(step)), icon("down")], () => this.chooseStep(), {id: "rules-step", title: "Show other rules"}),
            isOpen && [button([icon("plus"), "Row"], () => this.grid.addRow(Infinity), {id: "rules-add-row"}),
                button([icon("plus"), "Input"], () => this.addInput(), {id: "rules-add-input"})],
            sheet?.form === "workbook" ? button("Copy to a CSV file, to edit it here…", () => this.copySheet(), {id: "rules-copy"}) :
                source && button([icon("text"), "Text"], () => showText(source.file, source.line, 1), {id: "rules-text", title: `${source.file}:${source.line}`}),
            written && button([icon("save"), "Save as an example…"], async () => await saveExample(this.step, this.judgement, this.examples) && this.test(),
                {id: "rules-save", disabled: state.stale || !judgement.verdict}),
            button([icon("plus"), "New"], event => showMenu(news, /** @type {Element} */ (event.currentTarget)), {id: "rules-new"}));
        if (focused)
            document.getElementById(focused)?.focus();
    }

    /** @param {RuleStep} step @returns {string} */
    nameOf({process, step}) {
        return step ? `${process}: ${step}` : process;
    }

    /** @returns {Promise<void>} */
    async chooseStep() {
        const step = await askChoice("Which rules?", async text => (await askOutline("rule_steps", {text})).steps.map(value =>
            ({label: this.nameOf(value), icon: value.kind, detail: value.kind === "decide" ? "decision table" : "rule set", value})));
        if (step)
            await showRules(step);
    }

    /** @returns {Promise<void>} */
    async addInput() {
        const input = await askRuleInput(parentPath(this.step.process), {offersMonth: true, offersPort: true});
        if (input)
            this.grid.addColumn(columnHeading(input));
    }

    /** The workbook stays as it is, and the model reads the copy.
     * @returns {Promise<void>} */
    async copySheet() {
        const {sheet, file} = this.written, folder = file.slice(0, file.lastIndexOf("/") + 1);
        if (sheet.isSelected)
            throw new Error(`The model picks these rows from others. Save ${sheet.file} as CSV in your spreadsheet, and name that file in the text.`);
        await askText({title: "Copy the table", label: "Name of the CSV file", value: sheet.file.replace(/^.*\/|\.\w+$/g, "") + ".csv", act: async name => {
            if (project.files.includes(folder + name))
                throw new Error(`There already is a file '${folder}${name}'.`);
            const {edits} = await server.call("edit_yaml", {file, changes: [{op: "set", path: sheet.keys, value: name}]});
            const text = [sheet.headings, ...sheet.rows.map(({cells}) => cells)].map(cells => `${delimitedRow(cells, ",")}\n`).join("");
            await project.edit([{file: folder + name, version: null, text}, ...edits], "Copy the table");
        }});
    }
}

/** @type {RulesPane} */
let rulesPane;

/** @type {(step: RuleStep) => Promise<void>} */
function showRules(step) {
    rulesPane.open(step);
    state.select(step.process);
    shell.show("rules");
    return rulesPane.refresh();
}

whenPageStarts(() => {
    rulesPane = new RulesPane();
    state.on("selection", () => rulesPane.followSelection());
    state.on("outline", () => rulesPane.editing.then(() => rulesPane.refresh()));
    state.on("run cursor stale", () => shell.isShown("rules") && rulesPane.judge());
    shell.addCommand({id: "new-table", title: "New decision table…", icon: "decide", menu: "edit", run: newDecisionTable, enabled: () => Boolean(state.outline)});
    shell.addCommand({id: "new-rules", title: "New rule set…", icon: "rules", menu: "edit", run: newRuleSet, enabled: () => Boolean(state.outline)});
});
