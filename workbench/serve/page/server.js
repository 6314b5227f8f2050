/* The page's way to the server. */
/* global Emitter, project */
/* exported server */

/**
 * @typedef {{progress?: (progress: any) => unknown, signal?: AbortSignal}} CallOptions
 * @typedef {{place: string, count: number, why: ?string}} Loss
 */

/** `isAway` if the server cannot be reached, or does not know this page. */
class CallError extends Error {
    /** @param {string} text @param {{messages?: Problem[], isAway?: boolean, name?: string}} fields */
    constructor(text, {messages = [], isAway = false, name = "Error"} = {}) {
        super(text);
        this.messages = messages;
        this.isAway = isAway;
        this.name = name;
    }
}

/** Gives the last line of a reply, and hands those before it to `progress`.
 * @type {(response: Response, progress?: (progress: any) => unknown) => Promise<any>} */
async function readReply(response, progress) {
    const reader = response.body.getReader(), decoder = new TextDecoder();
    let unfinished = "", last = null;
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
        const lines = decoder.decode(part.value, {stream: true}).split("\n");
        lines[0] = unfinished + lines[0];
        unfinished = lines.pop();
        for (const line of lines.filter(Boolean).map(text => JSON.parse(text)))
            if ("progress" in line)
                queueMicrotask(() => progress?.(line.progress));
            else
                last = line;
    }
    return last;
}

/** Its events are `lost`, with {place, why}; `read`, with the files that a model has read; `untrusted`, with a list of
 * {file, digest}; and `away`, when `isAway` changes. Call it only once the page has started. */
class Server {
    constructor() {
        const given = location.hash.match(/^#([0-9a-f]{32})$/);
        if (given) {
            sessionStorage.setItem("situ.token", given[1]);
            history.replaceState(null, "", location.pathname);
        }
        this.token = sessionStorage.getItem("situ.token") || "";
        this.answeredToken = this.token;
        this.tab = crypto.getRandomValues(new Uint32Array(2)).join("-");
        this.count = 0;
        this.folder = "";
        this.isAway = false;
        /** The worker that does each call. @type {Object<string, string>} */
        this.places = {};
        /** @type {Object<string, number>} */
        this.losses = {};
        /** A browser keeps only six connections, so each worker gets one call at a time. @type {Object<string, Promise<unknown>>} */
        this.turns = {};
        /** @type {?Emitter} */
        this.events = null;
    }

    /** @param {string} names @param {(detail?: any) => unknown} handler @returns {() => void} */
    on(names, handler) {
        return this.events.on(names, handler);
    }

    /** @returns {Promise<?string>} the model that the server was started with */
    async start() {
        this.events = new Emitter();
        window.addEventListener("hashchange", () => /^#[0-9a-f]{32}$/.test(location.hash) && location.reload());
        const {folder, model, places, losses} = await this.send("server");
        Object.assign(this, {folder, places});
        losses.forEach(({place, count}) => this.losses[place] = count);
        localStorage.setItem(`situ.token ${folder}`, this.token);
        return model;
    }

    /**
     * Saves the edits first, and adds `model`. The answer, or else the error, has `messages`. A call that is cancelled
     * still gives its answer if the worker has one, and otherwise fails with the name "AbortError".
     * @param {string} name @param {object} fields @param {CallOptions} options @returns {Promise<any>}
     */
    call(name, fields = {}, options = {}) {
        const place = this.places[name] || "server", {signal} = options, model = project.model;
        const cancelled = () => new CallError("the call was cancelled", {name: "AbortError"});
        return new Promise((resolve, reject) => {
            const leaveQueue = () => reject(cancelled());
            const perform = async () => {
                await project.saved();
                signal?.removeEventListener("abort", leaveQueue);
                if (signal?.aborted)
                    throw cancelled();
                return this.send(name, {model, ...fields}, options);
            };
            signal?.addEventListener("abort", leaveQueue);
            const before = place === "server" ? null : this.turns[place];
            this.turns[place] = Promise.resolve(before).then(perform).then(resolve, reject);
        });
    }

    /** @param {string} name @param {object} fields @param {{id?: string, keepalive?: boolean}} options @returns {Promise<Response>} */
    post(name, fields, {id = "", keepalive = false} = {}) {
        return fetch(`/api/${name}`, {method: "POST", keepalive, body: JSON.stringify(fields), headers: {"Situ-Token": this.token, "Situ-Call": id}});
    }

    /** A call that waits for nothing.
     * @param {string} name @param {object} fields @param {CallOptions} options @returns {Promise<any>} */
    async send(name, fields = {}, {progress, signal} = {}) {
        const id = `${this.tab}-${++this.count}`, cancel = () => this.send("cancel", {id}).catch(() => null);
        const response = await this.post(name, fields, {id}).catch(() => null);
        if (signal?.aborted)
            cancel();
        signal?.addEventListener("abort", cancel);
        const reply = response && await readReply(response, progress).catch(() => null);
        signal?.removeEventListener("abort", cancel);
        this.noteAway(!reply || response.status === 403);
        if (this.isAway)
            throw new CallError(reply?.error || "the server does not answer", {isAway: true});
        const {answer, error, messages = [], read, untrusted} = reply;
        if (read?.length && name in this.places && this.places[name] !== "server")
            this.events.emit("read", read);
        if (untrusted?.length)
            this.events.emit("untrusted", untrusted.map(line => ({digest: line.split(" ")[0], file: line.slice(line.indexOf(" ") + 1)})));
        if (answer)
            return {messages, ...answer};
        if (!reply.messages && name !== "losses")
            await this.askForLosses();
        throw new CallError(error, {messages, name: signal?.aborted ? "AbortError" : "Error"});
    }

    /** A new server for the same folder has told its own tab the token, and this tab takes that over.
     * @param {boolean} isAway */
    noteAway(isAway) {
        if (isAway && this.folder) {
            this.token = localStorage.getItem(`situ.token ${this.folder}`) || this.token;
            sessionStorage.setItem("situ.token", this.token);
        }
        if (isAway === this.isAway)
            return;
        this.isAway = isAway;
        this.events.emit("away");
        if (isAway || this.token === this.answeredToken)
            return;
        this.answeredToken = this.token;
        for (const place of Object.keys(this.losses)) {
            this.losses[place] = 0;
            this.events.emit("lost", {place, why: "the server was started again"});
        }
    }

    /** @returns {Promise<void>} */
    async askForLosses() {
        for (const {place, count, why} of /** @type {Loss[]} */ ((await this.send("losses")).losses)) {
            const isNew = count > this.losses[place];
            this.losses[place] = count;
            if (isNew)
                this.events.emit("lost", {place, why});
        }
    }
}

const server = new Server();
