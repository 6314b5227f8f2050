/* Starts, advances and steers `state.run`, one job at a time, and knows whether it is stale. */
/* global Emitter, formatStamp, project, server, showNotice, sliders, state, whenPageStarts */
/* exported runner */

/**
 * @typedef {{through?: number, step?: boolean, condition?: string, rule?: string, process?: string}} RunGoal the end, if it is empty
 * @typedef {{controller: AbortController, time: ?number, move: ?object, done: Promise<unknown>}} RunJob `time` is how far it has come
 */

/** A run is judged by its processor time, since a busy machine makes no model slow. Waiting, as for a database, counts for a tenth. */
const QUICK_RUN_SECONDS = 0.3, SHARE_OF_WAITING = 0.1;

/** Its events are `job`, when one begins, goes on or ends; and `trouble`, with an Error that kept a run from being made, or null. */
class Runner {
    constructor() {
        /** @type {?Emitter} */
        this.events = null;
        /** @type {?RunJob} */
        this.job = null;
        /** For loads. A worker that is cancelled in one may be ended, with all its runs, so only the user's Stop does that. */
        this.stopper = new AbortController();
        /** The worker reads the model's files again when this changes. */
        this.edition = "";
        /** Whether a whole run is short enough to follow a slider. */
        this.isQuick = true;
        this.filesHaveChanged = false;
        /** The paths that are recorded besides the model's own. @type {string[]} */
        this.record = [];
        /** That every new run is given. @type {?string} */
        this.answerFile = null;
        /** The id of a run whose file of answers has changed. */
        this.outdatedByAnswers = "";
        /** Whether `state.previousRun` stays, whatever is run next. */
        this.holdsPrevious = false;
        this.isRerunWanted = false;
    }

    /** @returns {boolean} */
    get canGoOn() {
        return state.run?.state === "stopped" && !state.stale;
    }

    /** Ends the job under way, and then does this one. A cancel is no error.
     * @param {(signal: AbortSignal) => Promise<unknown>} work @param {?object} move @returns {Promise<unknown>} */
    perform(work, move = null) {
        const before = this.job, controller = new AbortController();
        before?.controller.abort();
        const done = Promise.resolve(before?.done).catch(() => null).then(() => work(controller.signal)).catch(error => {
            if (error.name !== "AbortError")
                throw error;
        }).finally(() => {
            if (this.job?.controller === controller)
                this.job = null;
            this.events.emit("job");
        });
        this.job = {controller, time: null, move, done};
        this.events.emit("job");
        return done;
    }

    /** @returns {void} */
    cancel() {
        this.isRerunWanted = false;
        this.job?.controller.abort();
        this.stopper.abort();
        this.stopper = new AbortController();
    }

    /** What a run of the model as it is now is made with.
     * @returns {Promise<object>} */
    async options() {
        await sliders.checked();
        return {edition: this.edition, choices: state.choices, settings: sliders.settings(), parameters: sliders.parameters(), record: this.record,
            answerFile: this.answerFile, keeps: [state.previousRun, state.run].filter(Boolean).map(({id}) => id)};
    }

    /** @param {string} name of a call that makes a run @param {object} fields @returns {Promise<RunAccount>} */
    async make(name, fields = {}) {
        const {model} = project, {signal} = this.stopper;
        const options = await this.options(), account = await server.call(name, {...options, ...fields}, {signal, progress: now => this.tellProgress(now)});
        return {...account, model, edition: options["edition"], answerFile: options["answerFile"], answers: fields["answers"] || []};
    }

    /** @param {{time: number}} progress */
    tellProgress({time}) {
        if (this.job)
            this.job.time = time;
        this.events.emit("job");
    }

    /** @param {RunAccount} run @param {number} from where it stood before @param {number} waited in milliseconds @param {boolean} wasStopped */
    noteSpeed({start, end, reached, seconds}, from, waited, wasStopped = false) {
        const share = (reached - from) / (end - start), took = Math.max(seconds, SHARE_OF_WAITING * waited / 1000);
        if (share > 0.5 || wasStopped || took > QUICK_RUN_SECONDS)
            this.isQuick = took < share * QUICK_RUN_SECONDS;
    }

    /** @param {RunAccount} run @param {RunGoal} goal @param {AbortSignal} signal @returns {Promise<RunAccount>} */
    async advance(run, goal, signal) {
        const began = performance.now();
        const account = {...run, ...await server.call("run_advance", {run: run.id, ...goal}, {signal, progress: now => this.tellProgress(now)})};
        this.noteSpeed(account, run.reached, performance.now() - began, signal.aborted);
        const isThere = !goal.condition && !goal.rule && account.reached > goal.through;
        return {...account, goal, instant: account.instant ?? (isThere ? goal.through : null)};
    }

    /** Makes it `state.run`. The one before is kept for comparison if it `isCompared`.
     * @param {RunAccount} run @param {boolean} isCompared */
    show(run, isCompared = false) {
        if (run.model !== project.model)
            return;
        const before = state.run, isWorthKeeping = isCompared && before && before.id !== run.id && before.state !== "failed" && before.reached > before.start;
        const cursor = run.instant ?? (run.state === "failed" ? run.reached : state.cursor ?? (run.state === "finished" ? run.reached : run.start));
        if (before?.id !== run.id && run.edition !== before?.edition)
            this.filesHaveChanged = false;
        state.set({run, previousRun: isWorthKeeping && !this.holdsPrevious ? before : state.previousRun, stale: this.isStale(run),
            cursor: Math.min(Math.max(cursor, run.start), run.end)});
        this.events.emit("trouble", null);
        if (run.edition !== this.edition)
            this.checkFiles();
    }

    /** Goes on with the run if it can reach the goal, and otherwise starts again from the files.
     * @param {RunGoal} goal @param {{afresh?: boolean}} options @returns {Promise<unknown>} */
    run(goal = {}, {afresh = false} = {}) {
        return this.perform(async signal => {
            const {run, stale} = state;
            if (!afresh && this.canGoOn && !(goal.through < run.reached))
                return this.goOn(run, goal, signal);
            this.edition = server.tab + performance.now();
            const isDifferent = stale || run?.branched !== null || run.overrides.length + run.answers.length > 0;
            await this.startRun({}, goal, signal, isDifferent);
        });
    }

    /** A run that another job has cut short is not shown.
     * @param {{answers?: string[], overrides?: string[]}} fields @param {RunGoal} goal @param {AbortSignal} signal @param {boolean} isCompared
     * @returns {Promise<void>} */
    async startRun(fields, goal, signal, isCompared) {
        const {move} = this.job, isAtOnce = move && this.isQuick && state.run?.state === "finished", began = performance.now();
        const run = isAtOnce ? await this.make("run_whole", fields) : await this.advance(await this.make("run_start", fields), goal, signal);
        if (isAtOnce)
            this.noteSpeed(run, run.start, performance.now() - began);
        if (this.job.controller.signal === signal)
            this.show({...run, move}, isCompared && !(move && move === state.run?.move));
    }

    /** A condition that cannot be tested fails the call, though the run may have gone on.
     * @param {RunAccount} run @param {RunGoal} goal @param {AbortSignal} signal @returns {Promise<void>} */
    async goOn(run, goal, signal) {
        try {
            this.show(await this.advance(run, goal, signal), true);
        } catch (error) {
            const account = await server.call("run_account", {run: run.id}).catch(() => null);
            if (account)
                this.show({...run, ...account, instant: null}, true);
            throw error;
        }
    }

    /** Runs from the start for the sliders, with the answers and overrides that the run has had. The calls of one `move` of a slider
     * share runs, which are all compared with the run from before it.
     * @param {?object} move @param {boolean} isCompared @returns {Promise<void>} */
    async rerun(move = null, isCompared = true) {
        if (move && move === this.job?.move && this.isQuick) {
            this.isRerunWanted = true;
            return;
        }
        await this.perform(signal => {
            const {answers = [], overrides = []} = state.run || {};
            return this.startRun({answers, overrides}, {}, signal, isCompared);
        }, move).catch(error => this.events.emit("trouble", error));
        const isWanted = this.isRerunWanted && !this.job && (state.stale || !state.run);
        this.isRerunWanted = false;
        if (isWanted)
            await this.rerun(move);
    }

    /** Supplies what a paused run lacks, and goes on.
     * @param {string} value @param {string} lasts a duration, or "" @returns {Promise<unknown>} */
    answer(value, lasts) {
        const {id, pause, answers, goal = {}} = state.run, text = `${value} at ${formatStamp(pause.time)}${lasts && ` for ${lasts}`}`;
        return this.perform(async signal => {
            const account = await server.call("run_answer", {run: id, value: text});
            await this.goOn({...state.run, ...account, answers: [...answers, `${pause.path}=${text}`]}, goal, signal);
        });
    }

    /** Runs again with a file of answers, or with none.
     * @param {?string} file @returns {Promise<void>} */
    async useAnswers(file) {
        const before = this.answerFile;
        this.answerFile = file;
        await this.run({}, {afresh: true}).catch(error => {
            this.answerFile = file && before;
            throw error;
        });
    }

    /** Makes a run from the present one, and gives it as soon as that is done. It then goes on to its end.
     * @param {() => Promise<RunAccount>} make @returns {Promise<unknown>} */
    steer(make) {
        return new Promise((resolve, reject) => this.perform(async signal => {
            const run = await make();
            resolve(run);
            await this.goOn(run, {}, signal).catch(error => error.name === "AbortError" || this.events.emit("trouble", error));
        }).then(resolve, reject));
    }

    /** @param {{path: string, value: string, time: number, lasts: string}} override @returns {Promise<unknown>} */
    override(override) {
        return this.steer(async () => ({...state.run, move: null,
            ...await server.call("run_override", {run: state.run.id, ...override}, {signal: this.stopper.signal})}));
    }

    /** The model as it is now takes over from the run.
     * @param {number} time @returns {Promise<unknown>} */
    branch(time) {
        this.edition = server.tab + performance.now();
        return this.steer(async () => ({...await this.make("run_branch", {run: state.run.id, time}),
            answers: state.run.answers, answerFile: state.run.answerFile}));
    }

    /** @param {?RunAccount} run @returns {boolean} */
    isStale(run) {
        const differ = (some, others) => String([...some].sort()) !== String([...others].sort());
        return Boolean(run) && (this.filesHaveChanged || differ(run.choices, state.choices) || differ(run.settings, sliders.settings()));
    }

    /** @returns {void} */
    judge() {
        state.set({stale: this.isStale(state.run)});
    }

    /** The files are compared with what the run read, so an undo makes it current again.
     * @returns {Promise<void>} */
    async checkFiles() {
        const {run} = state, answer = run && await server.call("run_check_files", {run: run.id}).catch(() => ({changed: true}));
        if (run && run.id === state.run?.id) {
            this.filesHaveChanged = answer.changed || this.outdatedByAnswers === run.id;
            this.judge();
        }
    }

    /** @returns {void} */
    forget() {
        this.holdsPrevious = false;
        state.set({run: null, previousRun: null, stale: false});
    }

    /** After a reload of the tab, the worker may still have its runs.
     * @returns {Promise<void>} */
    async restore() {
        const {model, runs, record, isQuick} = state.kept("runs", {model: null, runs: [], record: [], isQuick: true});
        if (model !== project.model)
            return;
        const [run = null, previousRun = null] = await Promise.all(runs.map(kept =>
            kept && server.call("run_account", {run: kept.id}).then(account => ({...kept, ...account, model}), () => null)));
        Object.assign(this, {record, isQuick, answerFile: run?.answerFile ?? null});
        if (run && !state.run) {
            state.set({run, previousRun});
            await this.checkFiles();
        }
    }

    /** @returns {void} */
    start() {
        this.events = new Emitter();
        this.edition = server.tab;
        project.on("change", ({files}) => {
            if (files.includes(state.run?.answerFile))
                this.outdatedByAnswers = state.run.id;
            this.edition = server.tab + performance.now();
            this.checkFiles();
        });
        project.on("model", () => {
            this.cancel();
            Object.assign(this, {record: [], answerFile: null, isQuick: true});
            this.forget();
            this.events.emit("trouble", null);
        });
        server.on("lost", ({place, why}) => {
            if (place !== server.places.run_start)
                return;
            if (state.run && !this.job)
                showNotice(`The runs are lost: ${why}`, {kind: "caution"});
            this.forget();
        });
        this.events.on("trouble", () => this.judge());
        state.on("choices", () => this.judge());
        state.on("run previousRun", () => state.keep("runs", {model: project.model, record: this.record, isQuick: this.isQuick,
            runs: [state.run, state.previousRun].map(run => run && {id: run.id, answers: run.answers, answerFile: run.answerFile, instant: run.instant, edition: run.edition})}));
        this.restore();
    }
}

const runner = new Runner();

whenPageStarts(() => runner.start(), -50);
