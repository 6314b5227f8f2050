/* Starts the page. Every other script only defines things, and hands its start to whenPageStarts(). */
/* global emptyState, loadOutline, project, shell */
/* exported whenPageStarts, pageStarted */

/**
 * Any script may call this at its top level, since the scripts are joined into one and a function's declaration is hoisted.
 * `start` runs once all of them are defined and the project is open. Lower orders come first; one that gives a promise is not waited for.
 * @param {() => unknown} start
 * @param {number} order
 */
function whenPageStarts(start, order = 0) {
    const queue = /** @type {{starts?: {start: () => unknown, order: number}[]}} */ (whenPageStarts);
    queue.starts = [...queue.starts || [], {start, order}];
}

/** @returns {Promise<void>} */
async function startPage() {
    const {starts} = /** @type {{starts?: {start: () => unknown, order: number}[]}} */ (whenPageStarts);
    shell.build();
    try {
        await project.start();
    } catch (error) {
        return shell.setCover(emptyState("error", `The workbench cannot start: ${error.message}.`));
    }
    for (const {start} of starts.sort((a, b) => a.order - b.order))
        start();
    shell.restore();
    await loadOutline();
}

const pageStarted = startPage();
