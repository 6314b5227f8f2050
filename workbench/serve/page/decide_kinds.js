/* The five ways to decide: what each answers, what it needs of a model, and its options. */
/* exported DECIDE_KINDS */

/**
 * @typedef {{name: string, file: ?string, line: number}} KeyName
 * @typedef {{criteria: KeyName[], observations: KeyName[], vary: KeyName[], alternatives: KeyName[], draws: number}} DecideKeys
 * @typedef {"criteria"|"observations"|"vary"|"alternatives"} KeyList
 * @typedef {{key: "replicates"|"runs"|"method"|"front", label: string, usual?: string, methods?: string[][]}} DecideOption
 *
 * @typedef {object} DecideKind
 * @property {string} command
 * @property {string} title
 * @property {string} question
 * @property {KeyList[]} lists that it reads
 * @property {(keys: DecideKeys) => string|false} lack what the model must get before it can start
 * @property {(keys: DecideKeys) => string|false} [hint] what would make it tell more
 * @property {boolean} takesSituation whether it works on the situation that the page shows, rather than on all
 * @property {DecideOption[]} options
 */

/** @type {DecideOption} */
const MOST_RUNS_OPTION = {key: "runs", label: "Most runs", usual: "auto"};
const NEEDS_CRITERION = "Add a criterion: a figure by which a run is judged, such as its cost or its highest concentration.";

/** @type {DecideKind[]} */
const DECIDE_KINDS = [{
    command: "compare", title: "Compare", question: "Which situation is best? It runs every combination of alternatives, and ranks them by the criteria.",
    lists: ["alternatives", "criteria"], takesSituation: false, options: [{key: "replicates", label: "Replicates", usual: "1"}],
    lack: ({criteria}) => !criteria.length && NEEDS_CRITERION,
    hint: ({alternatives}) => !alternatives.length && "The model has only one situation. To get more, give an object a one_of in the text, such as " +
        "one_of: {small: {resources: {capacity: 10 ML}}, large: {resources: {capacity: 30 ML}}}",
}, {
    command: "fit", title: "Fit", question: "Which values match the measurements best? It searches the ranges, and says how well each value is determined.",
    lists: ["observations", "vary"], takesSituation: true, options: [MOST_RUNS_OPTION],
    lack: ({observations, vary}) => !observations.length ? "Add an observation: a file of measurements of one resource." :
        !vary.length && "Add a range for each constant that is to be fitted.",
}, {
    command: "sample", title: "Risk", question: "How likely is it that a limit is passed? It runs one situation many times, and gives each criterion's distribution.",
    lists: ["criteria"], takesSituation: true,
    options: [{key: "replicates", label: "Replicates", usual: "1000"}, {key: "method", label: "Method", methods: [["latin", "Latin hypercube"], ["random", "random"]]}],
    lack: ({criteria}) => !criteria.length && NEEDS_CRITERION,
    hint: ({draws}) => !draws && "No constant is uncertain. To make one so, give it a value such as uniform(5, 9) or triangular(5, 6, 9).",
}, {
    command: "sensitivity", title: "Sensitivity", question: "Which uncertain values matter most? Its factors are the constants that are drawn or have a range.",
    lists: ["vary", "criteria", "observations"], takesSituation: true,
    options: [{key: "method", label: "Method", methods: [["sobol", "Sobol's indices"], ["morris", "Morris's screening"]]}, MOST_RUNS_OPTION],
    lack: ({criteria, observations, vary, draws}) => !criteria.length && !observations.length ? NEEDS_CRITERION :
        !vary.length && !draws && "Add a range for each constant that is uncertain.",
}, {
    command: "optimize", title: "Optimize", question: "Which design does best within the limits? It searches the ranges and the alternatives.",
    lists: ["vary", "alternatives", "criteria"], takesSituation: false,
    options: [{key: "replicates", label: "Replicates", usual: "1"}, MOST_RUNS_OPTION, {key: "front", label: "Show the trade-off"}],
    lack: ({criteria, vary, alternatives}) => !criteria.length ? NEEDS_CRITERION :
        !vary.length && !alternatives.length && "Add a range for each constant that you are free to choose.",
}];
