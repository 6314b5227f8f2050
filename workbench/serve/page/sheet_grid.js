/* The grid in which a decision table is edited, by pointer or by keyboard. It marks gaps, overlaps and what the rows did. */
/* global askText, button, fill, html, icon, refill, showMenu, showNotice */
/* exported SheetGrid, columnName */

/**
 * @typedef {{fired: boolean, input: ?string, note: string}} RowMark What a row did; `input` is the first whose cell did not hold.
 * @typedef {{sheet: Sheet, outputs: string[], marks: ?RowMark[], problems: Problem[], isFixed: boolean}} SheetView
 */

/** A heading or a port, without its unit and its letter case.
 * @type {(heading: string) => string} */
const columnName = heading => heading.replace(/\s*\(.*\)$| \[.*\]$/, "").toLowerCase().replace(/[\s-]+/g, "_");

class SheetGrid {
    /** @param {(label: string, make: (sheet: Sheet) => SheetChange) => unknown} change `make` gets the sheet as it is by then */
    constructor(change) {
        this.change = change;
        /** @type {?SheetView} */
        this.view = null;
        this.at = {row: 0, column: 0};
        /** @type {?HTMLInputElement} */
        this.editor = null;
        /** What is typed while a row is being added. It is for that row, and not for the cell that still has the focus. @type {?string} */
        this.typedAhead = null;
        this.head = html("thead");
        this.body = /** @type {HTMLTableSectionElement} */ (html("tbody", {
            keydown: event => this.answerKey(event), paste: event => this.paste(event), focusin: event => this.follow(event.target),
            dblclick: event => event.target.matches("td") && this.edit(), contextmenu: event => this.offerRowActions(event)}));
        this.gaps = html("tfoot");
        this.element = html("table", {class: "sheet", role: "grid", "aria-label": "Decision table"}, this.head, this.body, this.gaps);
    }

    /** @param {string} heading @returns {"name"|"output"|"input"} */
    roleOf(heading) {
        const name = columnName(heading);
        return this.view.outputs.map(columnName).includes(name) ? "output" : ["rule", "about"].includes(name) ? "name" : "input";
    }

    /** The cells stay in place, so that one which is being edited keeps its editor.
     * @param {SheetView} view */
    show(view) {
        const {headings, rows, faults} = view.sheet, hadFocus = this.body.contains(document.activeElement);
        if (this.view?.sheet.headings.length !== headings.length)
            fill(this.body);
        this.view = view;
        const roles = headings.map(heading => this.roleOf(heading));
        refill(this.head, html("tr", {}, html("th"), headings.map((heading, i) => html("th", {scope: "col", class: roles[i]},
            html("small", {}, {name: "", input: "when", output: "then"}[roles[i]]),
            button(heading, event => this.offerColumnActions(i, event.currentTarget), {class: "link", disabled: view.isFixed}))), html("th")));
        while (this.body.rows.length > rows.length)
            this.body.lastChild.remove();
        while (this.body.rows.length < rows.length)
            this.body.append(html("tr", {}, html("th", {scope: "row"}), headings.map(() => html("td", {tabindex: -1})), html("th", {class: "remark"})));
        [...this.body.rows].forEach((line, row) => this.drawRow(line, row, roles));
        refill(this.gaps, faults.filter(({kind}) => kind === "gap").map(({cells}) => html("tr", {class: "gap"}, html("th", {}, icon("warning")),
            cells.map(cell => html("td", {}, cell)), html("th", {class: "remark"}, "No row covers this. ",
                !view.isFixed && button("Add it", () => this.addRow(Infinity, cells), {class: "link"})))));
        this.moveTo(this.at.row, this.at.column, hadFocus && !this.editor?.isConnected);
    }

    /** @param {HTMLTableRowElement} line @param {number} row @param {string[]} roles */
    drawRow(line, row, roles) {
        const {sheet, marks, problems} = this.view, mark = marks?.[row], {cells} = sheet.rows[row];
        const fault = sheet.faults.find(other => other.kind !== "gap" && (other.row === row || (other.kind === "overlap" && other.above === row)));
        const problem = problems.find(other => other.line === sheet.rows[row].line);
        const where = fault?.cells.flatMap((cell, i) => cell && cell !== "-" ? `${sheet.headings[i]} ${cell}` : []).join(" and ");
        line.className = fault ? fault.kind : problem ? "wrong" : mark?.fired ? "fired" : "";
        fill(line.cells[0], fault || problem ? icon("error") : mark?.fired ? icon("check") : row + 1);
        cells.forEach((text, i) => {
            const cell = line.cells[i + 1];
            cell.className = mark?.input === columnName(sheet.headings[i]) ? `${roles[i]} failed` : roles[i];
            if (!cell.contains(this.editor) && cell.textContent !== text)
                cell.textContent = text;
        });
        const remark = fill(line.cells[cells.length + 1], !fault ? problem?.text.split("\n")[0] ?? mark?.note : fault.kind === "hidden" ? "It can never win." :
            `Overlaps row ${(fault.row === row ? fault.above : fault.row) + 1}${where && ` at ${where}`}.`);
        remark.title = remark.textContent;
    }

    /** @returns {?HTMLTableCellElement} */
    get cell() {
        return this.body.rows[this.at.row]?.cells[this.at.column + 1];
    }

    /** @param {number} row @param {number} column @param {boolean} focus */
    moveTo(row, column, focus = true) {
        const within = (number, count) => Math.max(0, Math.min(count - 1, number));
        this.body.querySelector("[tabindex='0']")?.setAttribute("tabindex", "-1");
        this.at = {row: within(row, this.view.sheet.rows.length), column: within(column, this.view.sheet.headings.length)};
        this.cell.tabIndex = 0;
        if (focus)
            this.cell.focus();
    }

    /** @param {any} target */
    follow(target) {
        if (target.matches("td"))
            this.moveTo(target.parentElement.sectionRowIndex, target.cellIndex - 1, false);
    }

    /** @param {KeyboardEvent} event */
    answerKey(event) {
        const {key, altKey, ctrlKey, metaKey, shiftKey} = event, {row, column} = this.at;
        const step = {ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1]}[key];
        if (event.target === this.editor || (key === "Enter" && (ctrlKey || metaKey)))
            return;
        if (this.typedAhead !== null && !ctrlKey && !metaKey)
            this.typedAhead += key.length === 1 ? key : "";
        else if (step && altKey && step[0])
            this.moveRow(step[0]);
        else if (step)
            this.moveTo(row + step[0], column + step[1]);
        else if (key === "Enter" && shiftKey)
            this.addRow(row + 1);
        else if (key === "Delete" && shiftKey)
            this.removeRow();
        else if (key === "Delete" || key === "Backspace")
            this.setCells([[""]]);
        else if (key === "Enter" || key === "F2")
            this.edit();
        else if (key.length === 1 && !ctrlKey && !metaKey)
            this.edit(key);
        else
            return;
        event.preventDefault();
    }

    /** @param {string} text */
    edit(text = this.cell.textContent) {
        if (this.view.isFixed)
            return;
        const {cell, at} = this, before = cell.textContent;
        const finish = keeps => {
            if (this.editor !== editor)
                return;
            this.editor = null;
            cell.textContent = keeps ? editor.value.trim() : before;
            if (cell.textContent !== before)
                this.setCells([[cell.textContent]], at);
        };
        const keydown = event => {
            const step = {Enter: [1, 0], ArrowDown: [1, 0], ArrowUp: [-1, 0], Tab: [0, event.shiftKey ? -1 : 1], Escape: [0, 0]}[event.key];
            if (!step)
                return;
            event.preventDefault();
            event.stopPropagation();
            finish(event.key !== "Escape");
            this.moveTo(at.row + step[0], at.column + step[1]);
        };
        const editor = /** @type {HTMLInputElement} */ (html("input", {type: "text", spellcheck: "false", autocomplete: "off",
            "aria-label": this.view.sheet.headings[at.column], keydown, blur: () => finish(true)}));
        cell.append(this.editor = editor);
        editor.value = text;
        editor.focus();
    }

    /** Cells that were copied from a spreadsheet.
     * @param {ClipboardEvent} event */
    paste(event) {
        if (event.target === this.editor)
            return;
        event.preventDefault();
        this.setCells(event.clipboardData.getData("text/plain").replace(/\r?\n$/, "").split(/\r?\n/).map(line => line.split("\t").map(cell => cell.trim())));
    }

    /** @param {string[][]} block @param {{row: number, column: number}} at */
    setCells(block, {row, column} = this.at) {
        this.change("Edit the table", ({headings, rows, isSelected}) => {
            if (block.some(cells => column + cells.length > headings.length))
                throw new Error("The table has too few columns for these cells.");
            const fresh = rows[rows.length - 1].cells.map((cell, k) => isSelected && this.roleOf(headings[k]) === "input" ? cell : "");
            const merged = block.map((cells, i) => headings.map((_, k) => cells[k - column] ?? rows[row + i]?.cells[k] ?? fresh[k]));
            const added = merged.slice(rows.length - row);
            return {set: merged.slice(0, rows.length - row).map((cells, i) => [row + i, cells]),
                insert: added.length ? {before: rows.length, rows: added} : undefined};
        });
    }

    /** A cell that `cells` leaves null is as in the row above if it is an input's, since `where` may select the rows by it.
     * @param {number} before @param {(?string)[]} cells */
    async addRow(before, cells = []) {
        let row = 0;
        this.typedAhead = "";
        try {
            await this.change("Add a row", ({headings, rows}) => {
                row = Math.min(before, rows.length);
                const above = rows[Math.max(0, row - 1)].cells;
                return {insert: {before: row, rows: [headings.map((heading, i) => cells[i] ?? (this.roleOf(heading) === "input" ? above[i] : ""))]}};
            });
            this.moveTo(row, cells.length ? this.view.sheet.headings.findIndex(heading => this.roleOf(heading) === "output") : 0);
            if (this.typedAhead)
                this.edit(this.typedAhead);
        } finally {
            this.typedAhead = null;
        }
    }

    /** @returns {void} */
    removeRow() {
        const {row} = this.at;
        if (this.view.sheet.rows.length > 1)
            this.change("Delete a row", () => ({remove: row}));
        else
            showNotice("A table needs at least one row.");
    }

    /** @param {number} step */
    moveRow(step) {
        const {row, column} = this.at;
        if (!this.view.sheet.rows[row + step])
            return;
        this.change("Move a row", ({rows}) => ({set: [[row, rows[row + step].cells], [row + step, rows[row].cells]]}));
        this.moveTo(row + step, column);
    }

    /** @param {string} label @param {(cells: string[], isHeading: boolean) => string[]} rewrite */
    changeColumns(label, rewrite) {
        this.change(label, ({headings, rows}) => ({headings: rewrite(headings, true), set: rows.map(({cells}, row) => [row, rewrite(cells, false)])}));
    }

    /** A new input stands before the first output.
     * @param {string} heading */
    addColumn(heading) {
        const place = Math.max(0, this.view.sheet.headings.findIndex(other => this.roleOf(other) === "output"));
        this.changeColumns("Add a column", (cells, isHeading) => [...cells.slice(0, place), isHeading ? heading : "-", ...cells.slice(place)]);
    }

    /** @param {number} column @param {any} at */
    offerColumnActions(column, at) {
        const rename = async () => {
            const heading = await askText({title: "Change the heading", label: "Heading", value: this.view.sheet.headings[column],
                help: "The name of an input or an output. A unit may follow in brackets, as in level (m)."});
            if (heading)
                this.changeColumns("Change a heading", (cells, isHeading) => cells.map((cell, i) => isHeading && i === column ? heading : cell));
        };
        showMenu([{label: "Change the heading…", icon: "edit", run: rename},
            {label: "Delete the column", icon: "remove", run: () => this.changeColumns("Delete a column", cells => cells.filter((_, i) => i !== column))}], at);
    }

    /** @param {MouseEvent} event */
    offerRowActions(event) {
        if (this.view.isFixed || event.target === this.editor)
            return;
        event.preventDefault();
        showMenu([{label: "Add a row above", run: () => this.addRow(this.at.row)},
            {label: "Add a row below", icon: "plus", keys: "Shift+Enter", run: () => this.addRow(this.at.row + 1)},
            {label: "Move up", icon: "up", keys: "Alt+↑", run: () => this.moveRow(-1)},
            {label: "Move down", icon: "down", keys: "Alt+↓", run: () => this.moveRow(1)}, null,
            {label: "Delete the row", icon: "remove", keys: "Shift+Delete", run: () => this.removeRow()}], {x: event.clientX, y: event.clientY});
    }
}
