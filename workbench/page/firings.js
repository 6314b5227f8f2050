/* When rules fired and to what effect, and the words for what they made of a resource at some time. */
/* global formatTime, html, lastIndexAtOrBefore */
/* exported decodeFirings, lastFiring, activationAt, rulingWords, rulingReading */

/**
 * @typedef {{effect: string, path: string}} Ruling
 * @typedef {object} Timeline The firings of one rule that had the same effects. A null rule is for activations that fired none.
 * @property {?string} rule
 * @property {Ruling[]} rulings
 * @property {number} start
 * @property {number} unit in microseconds, of `firsts`, which count from `start`, and of `steps`
 * @property {number[]} firsts of each stretch of evenly spaced times
 * @property {number[]} steps
 * @property {number[]} counts
 *
 * @typedef {{process: string, until: ?number, timelines: Timeline[], outputs: string[]}} ProcessFirings The page lacks those from `until` on.
 * @typedef {{time: number, fired: Timeline[]}} RuleActivation
 */

/** @type {(packed: {rule: ?string, rulings: ?string, unit: number, stretches: number[]}, start: number) => Timeline} */
function decodeTimeline({rule, rulings, unit, stretches}, start) {
    const firsts = [], steps = [], counts = [];
    for (let i = 0, last = 0; i < stretches.length; i += 3) {
        const [gap, step, count] = stretches.slice(i, i + 3);
        firsts.push(last + gap);
        steps.push(step);
        counts.push(count);
        last += gap + step * (count - 1);
    }
    const parted = (rulings ? rulings.split("\n").reverse() : []).map(line => line.match(/^(\w+) (.*)/));
    return {rule, rulings: parted.map(([, effect, path]) => ({effect, path})), start, unit, firsts, steps, counts};
}

/** By process.
 * @type {(processes: PackedRun["firings"]["processes"], pooled: (index: number) => any, start: number) => Map<string, ProcessFirings>} */
const decodeFirings = (processes, pooled, start) => new Map(processes.map(({process, until, timelines: indices}) => {
    const timelines = indices.map(index => decodeTimeline(pooled(index), start));
    const outputs = [...new Set(timelines.flatMap(({rulings}) => rulings.map(({path}) => path)))];
    return [process, {process, until, timelines, outputs}];
}));

/** At or before the time; -Infinity if there is none.
 * @type {(timeline: Timeline, time: number) => number} */
function lastFiring({start, unit, firsts, steps, counts}, time) {
    const units = Math.floor(Math.round((time - start) * 1000) / unit), i = lastIndexAtOrBefore(firsts, units);
    if (i < 0)
        return -Infinity;
    const taken = steps[i] ? Math.min(Math.floor((units - firsts[i]) / steps[i]), counts[i] - 1) : 0;
    return start + (firsts[i] + taken * steps[i]) * unit / 1000;
}

/** The last at or before the time. Null if there is none, or the page lacks it.
 * @type {(firings: ProcessFirings, time: number) => ?RuleActivation} */
function activationAt({until, timelines}, time) {
    const lasts = timelines.map(timeline => lastFiring(timeline, time)), latest = lasts.reduce((a, b) => Math.max(a, b), -Infinity);
    if (latest === -Infinity || (until !== null && time >= until))
        return null;
    return {time: latest, fired: timelines.filter(({rule}, i) => rule !== null && lasts[i] === latest)};
}

/** @type {(activation: RuleActivation, path: string) => Content} */
function rulingWords({fired}, path) {
    const rulesThat = wanted => [...new Set(fired.filter(({rulings}) => rulings.some(ruling => ruling.effect === wanted && ruling.path === path))
        .map(({rule}) => rule))].map((rule, i) => [i > 0 && ", ", html("strong", {}, rule)]);
    const parts = [["held by ", rulesThat("held")], ["set by ", rulesThat("set")], ["overruling ", rulesThat("overruled")]]
        .filter(([, rules]) => rules.length);
    return parts.length ? parts.map((part, i) => [i > 0 && ", ", part]) : "no rule gave it a value";
}

/** For a chart's reading: what the latest activation of rules made of the resource, if rules ever give it.
 * @type {(run: Results, path: string, time: number) => Content} */
function rulingReading(run, path, time) {
    const [latest] = [...run.ruleFirings?.().values() ?? []].filter(({outputs}) => outputs.includes(path))
        .map(firings => activationAt(firings, time)).filter(Boolean).sort((a, b) => b.time - a.time);
    return latest && time < run.reached &&
        html("small", {class: "ruling"}, " ", rulingWords(latest, path), latest.time < time && ` on ${formatTime(latest.time)}`);
}
