/* Writes a change of a decision table's grid into its file. Only the rows that change are written again. */
/* global project, server */
/* exported sheetEdits, delimitedRow */

/**
 * @typedef {{kind: "gap"|"overlap"|"hidden", row: number, above: number, cells: (?string)[]}} SheetFault
 *
 * @typedef {object} Sheet A decision table as it is written.
 * @property {"text"|"workbook"|"list"} form
 * @property {string} file
 * @property {number} line of the heading, or of the list
 * @property {string} separator of a text
 * @property {?string[]} keys that lead to its `decide` in the model, unless it is a text
 * @property {string[]} headings
 * @property {{line: number, cells: string[]}[]} rows
 * @property {SheetFault[]} faults
 * @property {boolean} hasOtherRows in its file, which the grid does not show
 * @property {boolean} isSelected whether `where` or a placeholder picks its rows
 *
 * @typedef {object} SheetChange Its numbers are those of the rows before it.
 * @property {string[]} [headings]
 * @property {[number, string[]][]} [set]
 * @property {{before: number, rows: string[][]}} [insert]
 * @property {number} [remove]
 */

/** A first cell that starts with `#` would make a comment of its row.
 * @type {(cells: string[], separator: string) => string} */
const delimitedRow = (cells, separator) => cells.map(cell =>
    /["\n]|^#/.test(cell) || cell.includes(separator) || (!cell && separator === " ") ? `"${cell.replace(/"/g, "\"\"")}"` : cell).join(separator);

/** @type {(sheet: Sheet, change: SheetChange) => Promise<{file: string, text: string}[]>} */
async function delimitedEdits(sheet, {headings, set = [], insert, remove}) {
    if (headings && headings.length !== sheet.headings.length && sheet.hasOtherRows)
        throw new Error(`${sheet.file} has rows that the grid does not show, so add or delete its columns in the text.`);
    if (project.open.unsaved().some(({file}) => file === sheet.file))
        throw new Error(`The last edit of ${sheet.file} is not saved, so the grid does not show it.`);
    const lines = (await project.read(sheet.file)).split("\n").map(line => [line]);
    const heightOf = cells => cells.join("").split("\n").length;
    /** @type {(row: {line: number, cells: string[]}, rows: string[][]) => void} */
    const replace = ({line, cells}, rows) => {
        const old = lines.slice(line - 1, line - 1 + heightOf(cells));
        if (!cells.every(cell => old.join("\n").includes(cell.replace(/"/g, "\"\"")) || old.join("\n").includes(cell)))
            throw new Error(`Line ${line} of ${sheet.file} is not as the grid shows it, so edit it as text.`);
        old.forEach(part => part.pop());
        old[0].push(...rows.map(row => delimitedRow(row, sheet.separator)));
    };
    if (headings)
        replace({line: sheet.line, cells: sheet.headings}, [headings]);
    set.forEach(([row, cells]) => replace(sheet.rows[row], [cells]));
    if (remove !== undefined)
        replace(sheet.rows[remove], []);
    if (insert) {
        const above = sheet.rows[insert.before - 1], added = insert.rows.map(row => delimitedRow(row, sheet.separator));
        if (above)
            lines[above.line - 2 + heightOf(above.cells)].push(...added);
        else
            lines[sheet.rows[0].line - 1].unshift(...added);
    }
    return [{file: sheet.file, text: lines.flat().join("\n")}];
}

/** A list can only grow at its end, so the rows after a new one each move down by one.
 * @type {(sheet: Sheet, change: SheetChange) => Promise<{file: string, text: string}[]>} */
async function listEdits(sheet, {headings = sheet.headings, set = [], insert, remove}) {
    const twin = headings.find((heading, i) => headings.indexOf(heading) < i);
    if (twin !== undefined)
        throw new Error(`The table has a column '${twin}' already.`);
    const rows = sheet.rows.map(({cells}) => cells), count = rows.length;
    set.forEach(([row, cells]) => rows[row] = cells);
    if (insert)
        rows.splice(insert.before, 0, ...insert.rows);
    const changed = rows.map((_, row) => row).filter(row => set.some(([other]) => other === row) || row >= (insert?.before ?? Infinity));
    // A column with no text would vanish if its cells were left out.
    const entriesOf = cells => headings.map((heading, i) => [heading, cells[i] || "-"]).filter((_, i) => cells[i] || rows.every(row => !row[i]));
    const changes = [...changed.map(row => ({op: "set", path: [...sheet.keys, row < count ? String(row) : "-"], value: Object.fromEntries(entriesOf(rows[row]))})),
        ...remove === undefined ? [] : [{op: "delete", path: [...sheet.keys, String(remove)]}]];
    return (await server.call("edit_yaml", {file: sheet.file, changes})).edits;
}

/** @type {(sheet: Sheet, change: SheetChange) => Promise<{file: string, text: string}[]>} */
const sheetEdits = (sheet, change) => (sheet.form === "list" ? listEdits : delimitedEdits)(sheet, change);
