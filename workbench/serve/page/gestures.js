/* What the user asks of the model through the diagram, the map and the tree. Those views only emit these, by pointer and by
 * keyboard alike; whoever edits the model listens, as with `gestures.on("link", ({from, to}) => ...)`. */
/* global Emitter, whenPageStarts */
/* exported gestures, PART_TYPE */

/**
 * @typedef {{x: number, y: number}} Point on the diagram
 * @typedef {[number, number]} MapPoint x and y in the model's own coordinate system
 *
 * @typedef {object} Gestures
 * @property {{from: string, to: string}} link Two objects: `from` is to flow to `to`.
 * @property {{from: string}} unlink The object is to flow nowhere.
 * @property {{from: string, to: string}} read The resource, process or object `to` is to read the resource `from`.
 * @property {{part: ?string, parent: string, at?: Point, place?: MapPoint}} add Something new in the object `parent`. `part` is what
 *     was dragged, or null if the user has yet to say what. Put `await positionEdits({[path]: at})` into the same undo step.
 * @property {{path: string, place: MapPoint}} place The object is to lie here on the map.
 * @property {{path: string, kind: EntryKind}} rename The listener asks for the new name, and adds `await renamedPositions(path, newPath)`.
 * @property {{path: string, kind: EntryKind}} remove The listener may add `await renamedPositions(path, null)`.
 * @property {{path: string, kind: EntryKind}} edit The inspector is to take the focus.
 */

/** The type under which a palette puts the name of a part into a drag's `dataTransfer`. */
const PART_TYPE = "application/x-situ-part";

/** @type {{on: <Name extends keyof Gestures>(name: Name, handler: (gesture: Gestures[Name]) => unknown) => () => void,
 *     emit: <Name extends keyof Gestures>(name: Name, gesture: Gestures[Name]) => void}} */
let gestures;

whenPageStarts(() => gestures = new Emitter(), -100);
