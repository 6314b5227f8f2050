/* The text beside the diagram. The selection moves the text, and the caret selects. */
/* global CodeMirror, askChoice, askOutline, askText, button, commonEnds, fill, html, icon, iconButton, markProblems, modeOfFile, newEditor,
   outlineIsCurrent, ownerOfKeys, placeInYaml, project, shell, state, whenPageStarts */
/* exported showText */

const TEXT_FILES = /\.(ya?ml|clp|csv|tsv|txt|md|c|h|sql|json|geojson|wkt|asc|awk|py)$/i, CARET_MILLISECONDS = 120;

class TextPane {
    constructor() {
        const pane = shell.addPane({area: "beside", id: "text", title: "Text", order: 0, shown: () => this.shown()});
        this.tabs = html("div", {class: "file-tabs", role: "group", "aria-label": "Open files"});
        this.body = html("div", {class: "text-body"});
        this.foot = html("div", {class: "text-foot", role: "status"});
        pane.classList.add("filled");
        pane.append(this.body, this.foot);
        shell.toolsOf("text").append(this.tabs, iconButton("folder", "Open a file (Ctrl+P)", () => this.chooseFile(), {id: "text-open"}));
        /** @type {any} */
        this.editor = null;
        /** CodeMirror's documents, by file. @type {Map<string, any>} */
        this.docs = new Map();
        /** @type {string[]} */
        this.files = state.kept("text.files", []).filter(file => project.files.includes(file));
        /** A file that only the selection has opened. The next such file takes its tab. @type {?string} */
        this.passing = null;
        /** @type {?string} */
        this.file = null;
        this.followed = "";
        this.turn = 0;
        this.caretTimer = 0;
    }

    /** @returns {Promise<void>} */
    async shown() {
        if (this.turn === 0 && project.model)
            await this.reveal([state.kept("text.file", ""), project.model].find((file, i) => i || this.files.includes(file)));
        await this.followSelection();
    }

    /** @returns {any} */
    startEditor() {
        const editor = newEditor(this.body);
        new ResizeObserver(() => {
            editor.refresh();
            if (editor.hasFocus()) // a long message at the foot must not hide the caret
                editor.scrollIntoView(null);
        }).observe(this.body);
        editor.on("changes", (_, changes) => changes.some(({origin}) => origin !== "file") && this.typed());
        editor.on("cursorActivity", () => {
            this.drawFoot();
            clearTimeout(this.caretTimer);
            this.caretTimer = setTimeout(() => editor.hasFocus() && this.selectAtCaret(), CARET_MILLISECONDS);
        });
        return editor;
    }

    /** @returns {Promise<void>} */
    typed() {
        if (this.file === this.passing)
            this.listFile(this.file, false);
        return project.edit([{file: this.file, text: this.editor.getValue()}], `Type in ${this.file}`, {typing: true});
    }

    /** @param {string} file @param {boolean} isPassing */
    listFile(file, isPassing) {
        if (!isPassing && !this.files.includes(file))
            this.files.push(file);
        this.passing = !this.files.includes(file) ? file : this.passing === file ? null : this.passing;
        state.keep("text.files", this.files);
        this.drawTabs();
    }

    /** Lines and columns count from 1. Gives false if something else has been asked for meanwhile.
     * @param {string} file @param {{line?: number, column?: number, isPassing?: boolean}} options @returns {Promise<boolean>} */
    async reveal(file, {line = 0, column = 0, isPassing = false} = {}) {
        const turn = ++this.turn, text = await project.read(file);
        if (turn !== this.turn)
            return false;
        const editor = this.editor = this.editor || this.startEditor();
        if (!this.docs.has(file))
            this.docs.set(file, Object.assign(new CodeMirror.Doc(text, modeOfFile(file)), {file}));
        if (editor.getDoc() !== this.docs.get(file))
            editor.swapDoc(this.docs.get(file));
        editor.setOption("readOnly", Boolean(project.whyFixed(file)));
        editor.setOption("lineWrapping", modeOfFile(file) !== "table");
        editor.setOption("autoCloseBrackets", ["model", "clips"].includes(modeOfFile(file)) && {pairs: "()[]{}\"\"", explode: ""});
        state.keep("text.file", this.file = file);
        this.listFile(file, isPassing);
        this.drawProblems();
        if (line) {
            const ch = column ? [...editor.getLine(line - 1) || ""].slice(0, column - 1).join("").length : editor.getLine(line - 1)?.search(/\S|$/);
            editor.setCursor({line: line - 1, ch}, null, {scroll: false});
            editor.scrollIntoView(null, this.body.clientHeight / 4);
        }
        clearTimeout(this.caretTimer); // only the user's own moves select
        return true;
    }

    /** @param {string} file @returns {Promise<void>} */
    async close(file) {
        this.files = this.files.filter(other => other !== file);
        this.passing = this.passing === file ? null : this.passing;
        this.docs.delete(file);
        state.keep("text.files", this.files);
        this.drawTabs();
        const next = [...this.files].reverse().find(other => project.files.includes(other)) || project.model;
        if (file === this.file && project.files.includes(next))
            await this.reveal(next);
    }

    /** Takes in what has changed elsewhere, and keeps the caret and the scroll.
     * @param {{files: string[], outside: boolean}} change @returns {Promise<void>} */
    async takeChange({files, outside}) {
        for (const file of files.filter(name => this.docs.has(name))) {
            const doc = this.docs.get(file), old = doc.getValue(), text = project.textOf(file);
            if (text === null)
                await this.close(file);
            if (text === null || text === old)
                continue;
            const {head, tail} = commonEnds(old, text);
            doc.replaceRange(text.slice(head, text.length - tail), doc.posFromIndex(head), doc.posFromIndex(old.length - tail), "file");
            if (!outside && file === this.file)
                this.editor.setCursor(doc.posFromIndex(text.length - tail));
        }
    }

    /** @returns {Promise<void>} */
    async followSelection() {
        const {item} = state, key = item ? `${item.kind} ${item.path}` : this.followed;
        if (key === this.followed || !shell.isShown("text"))
            return;
        this.followed = key;
        if (item.file && item.path && !this.editor?.hasFocus())
            await this.reveal(item.file, {line: item.line, isPassing: true});
    }

    /** A caret within or before a key counts as being in its value.
     * @returns {Promise<void>} */
    async selectAtCaret() {
        const {editor, file} = this, caret = editor.getCursor(), text = editor.getLine(caret.line);
        const ch = caret.ch + (text.slice(caret.ch).match(/^[\s-]*[\w."']*:/)?.[0].length || 0);
        await outlineIsCurrent();
        let question = {name: "text_reader", fields: /** @type {object} */ ({file})};
        if (modeOfFile(file) === "model") {
            const owner = ownerOfKeys(placeInYaml(editor.getRange({line: 0, ch: 0}, {line: caret.line, ch})).keys);
            if (!text.trim() || !(owner.type || owner.objects.length || owner.member))
                return;
            question = {name: "text_entry", fields: owner};
        }
        const {entry} = await askOutline(question.name, {...question.fields, near: state.selection}).catch(() => ({entry: null}));
        if (entry && editor.hasFocus() && file === this.file && !CodeMirror.cmpPos(caret, editor.getCursor())) {
            this.followed = `${entry.kind} ${entry.path}`;
            state.select(entry.path, entry.kind);
        }
    }

    /** @returns {Promise<void>} */
    async chooseFile() {
        const files = [...new Set([...project.used, ...project.files])].filter(file => TEXT_FILES.test(file) && project.files.includes(file));
        const chosen = await askChoice("Open a file", text => [
            ...files.filter(file => file.toLowerCase().includes(text.toLowerCase())).slice(0, 200)
                .map(file => ({label: file, value: file, icon: "text", detail: project.used.has(file) && "in the model"})),
            {label: "New file…", icon: "plus", value: {name: text}},
        ]);
        const file = typeof chosen === "string" || !chosen ? chosen : await askText({
            title: "New file", label: "Name", value: chosen.name, confirm: "Make it", help: "Rules end in .clp, a table in .csv and a model in .yaml.",
            act: name => project.files.includes(name) || project.edit([{file: name, text: "", version: null}], `Make ${name}`),
        });
        if (file)
            await showText(file);
    }

    /** @returns {void} */
    drawTabs() {
        const faulty = new Set(state.problems.filter(({severity}) => severity === "error").map(({file}) => file));
        fill(this.tabs, [...this.files, this.passing].filter(Boolean).map(file => html("span", {
            class: `file-tab${file === this.passing ? " passing" : ""}${faulty.has(file) ? " faulty" : ""}`, "aria-current": file === this.file && "true",
        }, button(file.split("/").pop(), () => showText(file), {title: file}), file !== project.model && iconButton("close", `Close ${file}`, () => this.close(file)))));
        this.tabs.querySelector("[aria-current]")?.scrollIntoView({block: "nearest", inline: "nearest"});
    }

    /** @returns {void} */
    drawProblems() {
        if (!this.editor)
            return;
        this.editor.operation(() => markProblems(this.editor.getDoc(), state.problems.filter(({file}) => file === this.file)));
        this.drawTabs();
        this.drawFoot();
    }

    /** The problem at the caret, or else the one to mend first.
     * @returns {void} */
    drawFoot() {
        const at = this.editor.getCursor().line + 1, own = state.problems.filter(({file}) => file === this.file);
        const isError = ({severity}) => severity === "error";
        const problem = own.find(({line}) => line === at) || own.find(isError) || state.problems.find(isError);
        const place = problem?.file && (problem.file === this.file ? `Line ${problem.line}` : `${problem.file}:${problem.line}`);
        fill(this.foot, problem ? button([icon(isError(problem) ? "error" : "warning"), html("span", {}, place && html("b", {}, place, " "), problem.text)],
            () => problem.file && showText(problem.file, problem.line, problem.column), {class: `text-problem ${problem.severity}`}) :
            html("p", {}, this.file && project.whyFixed(this.file) ? `This file ${project.whyFixed(this.file)}.` : "Ctrl+Space lists what can be written here."));
    }
}

/** @type {?TextPane} */
let textPane = null;

/** Opens the text at that place, and gives it the focus.
 * @type {(file: string, line?: number, column?: number) => Promise<void>} */
async function showText(file, line = 0, column = 0) {
    textPane.turn++;
    textPane.followed = state.item ? `${state.item.kind} ${state.item.path}` : "";
    shell.show("text");
    if (await textPane.reveal(file, {line, column}))
        textPane.editor.focus();
}

/** @type {() => Promise<void>} */
function showNextProblem() {
    const placed = state.problems.filter(({file}) => file), at = (textPane.editor?.getCursor().line ?? -1) + 1;
    const {file, line, column} = placed.find(problem => problem.file === textPane.file && problem.line > at) ||
        placed.find(problem => problem.file > textPane.file) || placed[0];
    return showText(file, line, column);
}

whenPageStarts(() => {
    const pane = textPane = new TextPane(), isOpen = () => Boolean(project.model);
    project.on("change", change => pane.takeChange(change));
    project.on("model", () => pane.editor && project.model && pane.reveal(project.model));
    state.on("item", () => pane.followSelection());
    state.on("problems", () => pane.drawProblems());
    shell.addCommand({id: "show-text", title: "Go to the selection's text", icon: "text", keys: "Ctrl+E", menu: "view", enabled: isOpen,
        run: () => state.item?.file && state.item.path ? showText(state.item.file, state.item.line) : showText(pane.file || project.model)});
    shell.addCommand({id: "open-file", title: "Open a file as text…", icon: "folder", keys: "Ctrl+P", menu: "file", enabled: isOpen, run: () => pane.chooseFile()});
    shell.addCommand({id: "next-problem", title: "Go to the next problem", icon: "error", keys: "F8", whileTyping: true, menu: "view",
        enabled: () => state.problems.some(({file}) => file), run: showNextProblem});
}, -5);
