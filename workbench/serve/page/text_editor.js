/* CodeMirror, with the keys, the completion and the marks of errors that Situ's files want. */
/* global CodeMirror, byId, findCompletions, html, icon, project */
/* exported newEditor, markProblems */

const MOST_COMPLETIONS = 80, MOST_MARKS = 200;

/** A new line keeps the indent, and goes further in after a key that has no value yet.
 * @type {(editor: any) => void} */
function breakLine(editor) {
    const mode = editor.getMode().name, {line, ch} = editor.getCursor("from"), before = editor.getLine(line).slice(0, ch);
    if (mode === "clips")
        return editor.execCommand("newlineAndIndent");
    const indent = mode === "table" ? "" : " ".repeat(before.match(/^ *(- (?=\w+:))?/)[0].length);
    if (mode === "model" && /: $/.test(before) && !editor.somethingSelected())
        editor.replaceRange("", {line, ch: ch - 1}, {line, ch}, "+input");
    editor.replaceSelection(`\n${indent}${mode === "model" && /:( +[|>]-?)? *$/.test(before) ? "  " : ""}`, "end", "+input");
}

/** Lists what can be written at the caret. Unless it `isAsked` for, that needs a start, and one that is not whole already.
 * @type {(editor: any, isAsked: boolean) => void} */
function showCompletions(editor, isAsked) {
    const file = editor.getDoc().file;
    let options = [], from = editor.getCursor();
    const hint = async () => {
        const to = editor.getCursor(), before = editor.getRange({line: 0, ch: 0}, to);
        const found = await findCompletions(file, before, editor.getValue()).catch(() => ({start: "", options: []}));
        const isWanted = isAsked || ((found.start || before.endsWith(".")) && !found.options.some(({name}) => name === found.start));
        if (!isWanted || CodeMirror.cmpPos(to, editor.getCursor()) || !editor.hasFocus())
            return null;
        from = {line: to.line, ch: to.ch - found.start.length};
        options = found.options.slice(0, MOST_COMPLETIONS);
        return {from, to, list: options.map(option => ({
            render: element => element.append(option.icon ? icon(option.icon) : html("span", {class: "icon"}),
                html("b", {}, option.name), html("small", {title: option.detail}, option.detail)),
            hint: () => {
                const end = editor.getCursor(), after = option.after?.[0] === editor.getLine(end.line)[end.ch] ? "" : option.after || "";
                editor.replaceRange(option.name + after, from, end, "complete");
                if (after === "()")
                    editor.execCommand("goCharLeft");
            },
        }))};
    };
    /* The list may lag behind quick typing, and Enter must not then take what the user has typed past. */
    const pickOrBreak = (_, list) => {
        const typed = editor.getRange(from, editor.getCursor());
        if (options.some(({name}) => name.toLowerCase().startsWith(typed.toLowerCase())) && (isAsked || !options.some(({name}) => name === typed)))
            return list.pick();
        list.close();
        breakLine(editor);
    };
    editor.showHint({hint, completeSingle: false, closeCharacters: /[\s()[\]{};:,+]/, extraKeys: {Enter: pickOrBreak, Home: false, End: false}});
}

/** @type {(parent: HTMLElement) => any} */
function newEditor(parent) {
    CodeMirror.commands.undo = CodeMirror.commands.undoSelection = () => project.undo();
    CodeMirror.commands.redo = CodeMirror.commands.redoSelection = () => project.redo();
    const editor = CodeMirror(parent, {
        lineNumbers: true, lineWrapping: true, indentUnit: 2, tabSize: 4, smartIndent: true, electricChars: false, matchBrackets: true,
        styleActiveLine: true, dragDrop: false, theme: "situ", screenReaderLabel: "The text of the file", cursorScrollMargin: 24,
        extraKeys: {
            "Enter": breakLine,
            "Tab": () => editor.somethingSelected() ? editor.execCommand("indentMore") :
                editor.replaceSelection(editor.getMode().name === "table" ? "\t" : "  ", "end", "+input"),
            "Shift-Tab": "indentLess",
            "Esc": () => byId("text-open").focus(),
            "Ctrl-Space": () => showCompletions(editor, true),
            "Ctrl-/": () => editor.toggleComment({indent: true}),
            "Cmd-/": () => editor.toggleComment({indent: true}),
            "Ctrl-F": "findPersistent",
            "Cmd-F": "findPersistent",
            "Ctrl-H": "replace",
            "Ctrl-D": false,
        },
    });
    editor.on("inputRead", (_, {origin, text}) => origin === "+input" && /[\w./%?]$/.test(text.join("\n")) &&
        !editor.state.completionActive?.widget && showCompletions(editor, false));
    /* A long line goes on under its own start, so that the levels of a model stay plain. */
    editor.on("renderLine", (_, {text}, element) => {
        const indent = Math.min(text.match(/^ */)[0].length + 4, 24);
        Object.assign(element.style, {textIndent: `-${indent}ch`, paddingLeft: `calc(${indent}ch + 6px)`});
    });
    return editor;
}

/** Underlines each problem's word, and colours its line's number.
 * @type {(doc: any, problems: Problem[]) => void} */
function markProblems(doc, problems) {
    doc.unmark?.forEach(unmark => unmark());
    doc.unmark = problems.filter(({line}) => line > 0).slice(0, MOST_MARKS).map(problem => {
        const line = Math.min(problem.line, doc.lineCount()) - 1, text = doc.getLine(line), className = `text-${problem.severity}`;
        const column = [...text].slice(0, Math.max(0, problem.column - 1)).join("").length, ch = Math.max(0, Math.min(column, text.length - 1));
        const length = problem.column ? text.slice(ch).match(/^[\w.]+/)?.[0].length || 1 : text.length;
        const mark = doc.markText({line, ch}, {line, ch: ch + length}, {className, attributes: {title: problem.text}});
        const handle = doc.addLineClass(line, "wrap", `${className}-line`);
        return () => {
            mark.clear();
            if (doc.getLineNumber(handle) !== null)
                doc.removeLineClass(handle, "wrap", `${className}-line`);
        };
    });
}
