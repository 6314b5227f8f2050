/* Where the diagram's nodes stand. Beside `model.yaml`, `model.layout.json` has a line for each node that was placed by hand.
 * No run reads it. A key is a path, with `()` after that of a process. */
/* global diagram, isWithin, project */
/* exported isLayoutFile, readPositions, positionEdits, renamedPositions, layoutEdits, nodeKey */

/** @type {(file: string) => boolean} */
const isLayoutFile = file => file.endsWith(".layout.json");

/** @type {() => string} */
const layoutFile = () => `${project.model.replace(/\.ya?ml$/i, "")}.layout.json`;

/** All elements of an array share one node.
 * @type {(entry: {path: string, kind: ?EntryKind}) => string} */
const nodeKey = ({path, kind}) => path.replace(/\[.*/, "") + (kind === "process" ? "()" : "");

/** It fails if the file is not as we write it, so that no edit is lost under ours.
 * @type {() => Promise<Map<string, Point>>} */
async function readPositions() {
    const file = layoutFile(), text = project.files.includes(file) ? await project.read(file) : "";
    try {
        const pairs = Object.entries(JSON.parse(text.trim() || "{}"));
        if (pairs.every(([, at]) => Array.isArray(at) && at.length === 2 && at.every(Number.isFinite)))
            return new Map(pairs.map(([key, [x, y]]) => [key, {x, y}]));
    } catch (error) {
        throw new Error(`${file} is not JSON: mend it or delete it (${error.message})`);
    }
    throw new Error(`each line of ${file} must be like "pond": [120, 40]; mend it or delete it`);
}

/** `change` alters the positions in place.
 * @type {(change: (positions: Map<string, Point>) => unknown) => Promise<{file: string, text: ?string}[]>} */
async function layoutEdits(change) {
    const positions = await readPositions();
    const spell = () => [...positions.keys()].sort().map(key =>
        `  ${JSON.stringify(key)}: [${Math.round(positions.get(key).x)}, ${Math.round(positions.get(key).y)}]`).join(",\n");
    const before = spell();
    change(positions);
    const after = spell();
    return after === before ? [] : [{file: layoutFile(), text: after ? `{\n${after}\n}\n` : null}];
}

/** The edits that put these nodes there. The others in view are kept where they stand.
 * @type {(points: Object<string, ?Point>) => Promise<{file: string, text: ?string}[]>} */
function positionEdits(points) {
    const given = Object.keys(points).filter(key => points[key]), standing = diagram.positions();
    return layoutEdits(positions => {
        if (given.length)
            standing.forEach((at, key) => positions.set(key, at));
        given.forEach(key => positions.set(key, points[key]));
    });
}

/** The edits that take the positions of an entry, and of all in it, to its new path; or with null away.
 * @type {(path: string, newPath: ?string) => Promise<{file: string, text: ?string}[]>} */
function renamedPositions(path, newPath) {
    const [old, fresh] = [path, newPath].map(each => each?.replace(/\[.*/, ""));
    return layoutEdits(positions => {
        for (const [key, at] of [...positions].filter(([key]) => key === old || key === `${old}()` || isWithin(key, old))) {
            positions.delete(key);
            if (fresh)
                positions.set(fresh + key.slice(old.length), at);
        }
    });
}
