/* The pane Decide: starts a study or an analysis, follows it, and shows the latest result of each kind. */
/* global DECIDE_KINDS, ResultView, askOutline, button, emptyState, fill, html, icon, keyLists, latestOnly, project, saveReport, selectBox,
   server, shell, showNotice, state, unpackReport, whenPageStarts, withSourceLinks */

/** @typedef {{kind: DecideKind, abort: AbortController, began: number, done: ?number}} DecideJob */

/** @type {(seconds: number) => string} */
const roughDuration = seconds => seconds < 90 ? `${Math.round(seconds)} s` : seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;

class DecidePane {
    constructor() {
        this.kind = DECIDE_KINDS.find(({command}) => command === state.kept("decide.kind", "")) || DECIDE_KINDS[0];
        /** What was typed, as `COMMAND.OPTION`. The seed and the answers are common to all.
         * @type {Object<string, any>} */
        this.typed = state.kept("decide.options", {});
        /** By command, the result that this tab asked for. It may be an old one that the store had, and counts until the store gains a later.
         * @type {Object<string, {run: number, latest: number}>} */
        this.asked = state.kept("decide.runs", {});
        /** @type {Object<string, number>} */
        this.latest = {};
        /** By command, what its last start said.
         * @type {Object<string, Problem[]>} */
        this.said = {};
        /** @type {?DecideKeys} */
        this.keys = null;
        /** @type {?DecideJob} */
        this.job = null;
        /** @type {?ResultView} */
        this.view = null;
        this.viewKey = "";
        this.refresh = latestOnly(() => this.load());
        this.intro = html("div", {id: "decide-intro"});
        this.form = html("div", {id: "decide-form"});
        this.status = html("div", {id: "decide-status"});
        this.messages = html("div", {id: "decide-messages"});
        this.bar = html("div", {id: "decide-bar"});
        this.body = html("div", {id: "decide-body"});
        this.startButton = html("button", {type: "submit", class: "primary", id: "decide-start"}, icon("play"), "Start");
        this.tabs = html("div", {class: "segmented", id: "decide-kinds"}, DECIDE_KINDS.map(kind =>
            button(kind.title, () => this.choose(kind), {"data-kind": kind.command, title: `situ ${kind.command}`})));
        const submit = event => {
            event.preventDefault();
            return this.start();
        };
        shell.addPane({area: "centre", id: "decide", title: "Decide", order: 40, shown: () => this.refresh(), resized: () => this.view?.resize()})
            .append(html("div", {class: "toolbar"}, this.tabs, button([icon("save"), "Save the report"], () => this.save(), {class: "tool", id: "decide-save"})),
                html("div", {class: "padded"}, this.intro, html("form", {submit}, this.form), this.status, this.messages, this.bar, this.body));
        this.drawForm();
    }

    /** @param {DecideKind} kind @returns {Promise<void>} */
    choose(kind) {
        this.kind = kind;
        state.keep("decide.kind", kind.command);
        this.drawForm();
        this.setView(null, "");
        return this.refresh();
    }

    /** @param {string} command @returns {number|undefined} */
    runOf(command) {
        const asked = this.asked[command];
        return asked && asked.latest === this.latest[command] ? asked.run : this.latest[command];
    }

    /** @param {string} key @param {DecideOption} option @returns {HTMLElement} */
    optionField(key, {label, usual, methods}) {
        const keep = value => state.keep("decide.options", Object.assign(this.typed, {[key]: value})), name = key.replace(/.*\./, "");
        if (methods)
            return html("label", {}, label, selectBox(name, methods, this.typed[key], keep));
        return usual ? html("label", {}, label, html("input", {type: "text", inputmode: "numeric", pattern: name === "seed" ? " *\\d+ *" : " *0*[1-9]\\d{0,8} *",
            title: "A whole number", "data-key": name, value: this.typed[key], placeholder: usual, autocomplete: "off", input: event => keep(event.target.value.trim())})) :
            html("label", {}, html("input", {type: "checkbox", "data-key": name, checked: this.typed[key], change: event => keep(event.target.checked)}), label);
    }

    /** @returns {string[]} */
    get tables() {
        return project.files.filter(file => /\.(csv|tsv|txt|xlsx)$/i.test(file));
    }

    /** @returns {string|undefined} */
    get answers() {
        return this.tables.includes(this.typed.answers) ? this.typed.answers : undefined;
    }

    /** @returns {void} */
    drawForm() {
        const {command, options} = this.kind;
        [...this.tabs.children].forEach(tab => tab.setAttribute("aria-pressed", String(tab.getAttribute("data-kind") === command)));
        fill(this.form, this.startButton, options.map(option => this.optionField(`${command}.${option.key}`, option)),
            this.optionField("seed", {key: "runs", label: "Seed", usual: "model's"}),
            this.tables.length > 0 && this.optionField("answers", {key: "method", label: "Answers", methods: [["", "none"], ...this.tables.map(file => [file])]}));
        this.drawIntro();
    }

    /** @returns {void} */
    drawIntro() {
        const {kind, keys} = this, isSound = state.outline?.condition === "sound", lack = keys && kind.lack(keys), focused = document.activeElement.id;
        const advice = !isSound ? ["The model has errors. ", button("See the problems", () => shell.show("problems"), {class: "link"})] : lack || (keys && kind.hint?.(keys));
        fill(this.intro, html("p", {}, kind.question, kind.takesSituation && state.choices.length > 0 && ` It works on ${state.choices.join(", ")}.`),
            keys && keyLists(kind.lists, keys), advice && html("p", {class: `decide-advice${!isSound || lack ? " is-needed" : ""}`}, advice));
        if (focused.startsWith("decide-add-"))
            document.getElementById(focused)?.focus();
        this.startButton.toggleAttribute("disabled", !isSound || !keys || Boolean(lack) || Boolean(this.job));
        fill(this.messages, (this.said[kind.command] || []).map(({severity, text}) =>
            html("p", {class: `decide-message is-${severity}`, role: severity === "error" && "alert"}, withSourceLinks(text))));
    }

    /** @returns {Promise<void>} */
    async load() {
        if (!project.model || !state.outline || !shell.isShown("decide"))
            return;
        const {command} = this.kind;
        this.keys = state.outline.condition === "none" ? null : await askOutline("decide_keys");
        this.drawIntro();
        try {
            this.latest = (await server.call("decide_latest")).latest;
            const run = this.runOf(command), key = `${project.model} ${run}`;
            const data = run && key !== this.viewKey && await server.call("decide_result", {run});
            const {changed} = run ? await server.call("decide_changed", {run}) : {changed: []};
            if (command !== this.kind.command || !shell.isShown("decide"))
                return;
            if (data || !run)
                this.setView(data ? new ResultView(unpackReport(data), this.keys?.vary.map(({name}) => name) ?? []) : null, key);
            fill(this.bar, this.view && [html("h3", {}, "Result"), changed.length > 0 &&
                html("span", {class: "decide-outdated"}, `It is from before ${changed.join(", ")} changed.`), this.view.actions]);
            this.body.classList.toggle("outdated", changed.length > 0);
            this.view?.resize();
        } catch (error) {
            this.setView(null, "");
            fill(this.body, emptyState("warning", `The results cannot be read: ${error.message}`));
        }
    }

    /** @param {?ResultView} view @param {string} key */
    setView(view, key) {
        this.view?.clear();
        Object.assign(this, {view, viewKey: view ? key : ""});
        fill(this.bar);
        fill(this.body, view?.element);
        view?.draw();
    }

    /** @returns {void} */
    drawProgress() {
        const {job} = this, spent = job ? (performance.now() - job.began) / 1000 : 0;
        shell.setBadge("decide", !job ? "" : job.done ? `${Math.floor(100 * job.done)} %` : "…");
        if (!job) {
            fill(this.status);
            return;
        }
        if (!this.status.firstChild)
            fill(this.status, html("progress", {"aria-label": job.kind.title}), html("span"), button([icon("stop"), "Cancel"], () => job.abort.abort(), {id: "decide-cancel"}));
        const [bar, text] = this.status.children;
        if (job.done)
            bar.setAttribute("value", String(job.done));
        text.textContent = `${job.kind.title}: ${roughDuration(spent)} so far${job.done > 0.02 && spent > 2 ? `, about ${roughDuration(spent * (1 - job.done) / job.done)} left` : ""}`;
    }

    /** @returns {Promise<void>} */
    async start() {
        if (this.startButton.hasAttribute("disabled"))
            return;
        const {kind} = this, {command} = kind, {model} = project, job = this.job = {kind, abort: new AbortController(), began: performance.now(), done: null};
        const fields = {kind: command, choices: kind.takesSituation ? state.choices : [], seed: this.typed.seed || undefined, answers: this.answers};
        for (const {key, usual} of kind.options)
            fields[key] = (usual ? Number(this.typed[`${command}.${key}`]) : this.typed[`${command}.${key}`]) || undefined;
        this.said[command] = [];
        this.drawProgress();
        document.getElementById("decide-cancel").focus();
        this.drawIntro();
        const progress = ({done}) => {
            job.done = done;
            this.drawProgress();
        };
        const {run, messages} = await server.call("decide_start", fields, {signal: job.abort.signal, progress}).catch(error => ({run: 0, messages:
            error.name === "AbortError" ? [{severity: "note", text: "Cancelled. The runs so far are kept, and the same start goes on from there."}] :
                error.messages?.length ? error.messages : [{severity: "error", text: error.message}]}));
        const latest = run && (await server.call("decide_latest").catch(() => null))?.latest[command];
        const hadFocus = this.status.contains(document.activeElement);
        this.job = null;
        this.drawProgress();
        if (model === project.model)
            this.said[command] = messages;
        if (model === project.model && run) {
            state.keep("decide.runs", Object.assign(this.asked, {[command]: {run, latest}}));
            this.viewKey = "";
        }
        this.drawIntro();
        if (hadFocus)
            this.startButton.focus({preventScroll: true});
        await this.refresh();
        if (kind === this.kind && shell.isShown("decide"))
            (run ? this.bar : this.messages).scrollIntoView({block: run ? "start" : "nearest"});
        else if (!job.abort.signal.aborted)
            showNotice(`${kind.title} ${run ? "has its result" : "has failed"}.`, {kind: run ? "info" : "bad", action: {label: "Show", run: () => this.open(kind)}});
    }

    /** @param {DecideKind} kind @returns {Promise<void>} */
    open(kind) {
        shell.show("decide");
        return this.choose(kind);
    }

    /** @returns {Promise<void>} */
    async save() {
        if (this.job)
            return showNotice(`The report can be saved once ${this.job.kind.title} has ended.`, {kind: "caution"});
        this.latest = (await server.call("decide_latest")).latest;
        const kinds = [...new Set([this.kind, ...DECIDE_KINDS])].filter(({command}) => this.runOf(command));
        return saveReport(kinds.map(({command, title}) => ({title: `The result of ${title}`, run: this.runOf(command)})), this.answers);
    }

    /** @returns {void} */
    forgetModel() {
        this.job?.abort.abort();
        Object.assign(this, {asked: {}, latest: {}, said: {}, keys: null});
        state.keep("decide.runs", {});
        this.setView(null, "");
    }
}

/** Results need the height, so the area below makes way while the pane is in front. The user may still open it.
 * @returns {void} */
function makeRoomForResults() {
    const isShown = shell.isShown("decide"), room = state.kept("decide.room", {isShown: false, wasOpen: false}), {below} = shell.areas;
    if (isShown === room.isShown || !shell.areas.centre.inView)
        return;
    state.keep("decide.room", {isShown, wasOpen: !below.layout.closed});
    if (isShown || room.wasOpen)
        below.change({closed: isShown});
}

whenPageStarts(() => {
    const pane = new DecidePane(), enabled = () => Boolean(project.model);
    shell.followers.push(makeRoomForResults);
    state.on("outline", () => pane.refresh());
    project.on("files", () => pane.form.contains(document.activeElement) || pane.drawForm());
    project.on("model", () => pane.forgetModel());
    window.addEventListener("beforeunload", event => pane.job && event.preventDefault());
    for (const kind of DECIDE_KINDS)
        shell.addCommand({id: `decide-${kind.command}`, title: `Decide: ${kind.title} (situ ${kind.command})`, enabled, run: () => pane.open(kind)});
    shell.addCommand({id: "save-report", title: "Save the report…", icon: "save", menu: "file", enabled, run: () => pane.save()});
});
