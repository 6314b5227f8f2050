/* The page's run. `state.run` is a RunAccount, or null; it is replaced whenever the run has gone on, though its id stays.
 * `state.previousRun` is the one to compare it with. `state.stale` says that the model has changed since it was made.
 * A call in the run worker takes `{run: state.run.id}`: see runs.h. */
/* global server, state */
/* exported valuesAt */

/**
 * @typedef {{path: string, time: number, question: ?string, text: string, unit: string, words: string[]}} RunPause
 * @typedef {{name: string, about: ?string, unit: string, value: ?number, nominal: ?number, limit: ?number,
 *     better: ?("lower"|"higher")}} RunCriterion
 * @typedef {{name: string, of: string, unit: string, count: number, nse: ?number, kge: ?number, rmse: ?number, bias: ?number,
 *     problem: ?string}} RunScore
 *
 * @typedef {object} RunAccount
 * @property {string} id
 * @property {"stopped"|"finished"|"paused"|"failed"} state
 * @property {number} start
 * @property {number} end
 * @property {number} reached Every instant before it is done. A finished run has values at it too.
 * @property {?number} [instant] the last that it went through, if it was stopped there
 * @property {number} [seconds] of processor time, for its last advance
 * @property {?number} branched when it took over from another run
 * @property {string[]} settings
 * @property {string[]} choices
 * @property {string[]} overrides
 * @property {?string} failure
 * @property {?RunPause} pause
 * @property {RunCriterion[]} criteria
 * @property {RunScore[]} scores
 * @property {{time: ?number, text: string}[]} warnings
 * @property {string[]} suggested the resources to chart while nothing else is asked for
 * @property {string[]} answers that the page has given, as for --answer
 * @property {?string} answerFile as for --answers
 * @property {string} model its file
 * @property {RunGoal} [goal] to which it was last sent
 * @property {?object} [move] of the slider that made it
 * @property {string} edition the runner's, when the files were read
 *
 * @typedef {object} RunValue
 * @property {Resource} resource of an alias, the one that it stands for; formatValue() takes it
 * @property {?number} value null if it has none then, or is not recorded
 * @property {?number} time when it was written
 * @property {boolean} recorded
 * @property {[number, number]} [range] its least and most in the whole run, if `ranges` was asked for
 * @property {string} [wkt] of a geometry
 */

/** The values of `state.run` at a time, by path. A path that names no single resource of the run is left out.
 * Follow `state.on("run cursor", ...)`. `ranges` reads each whole series, so ask for it once for a run.
 * @type {(paths: string[], options?: {time?: ?number, ranges?: boolean}) => Promise<Map<string, RunValue>>} */
async function valuesAt(paths, {time = state.cursor, ranges = false} = {}) {
    if (!state.run || !paths.length)
        return new Map();
    return new Map(Object.entries((await server.call("run_values", {run: state.run.id, time, paths, ranges})).values));
}
