/* The three things that a chart can draw: lines, bands of words, and a fan of percentiles. Each gives what dygraphs
 * needs, the reading under the cursor, and its rows for CSV. */
/* global Dygraph, REPORT, decodeDoubles, exactValue, formatNumber, formatPeriod, formatStamp, formatTime, html, lastIndexAtOrBefore,
   meanWithin, pooled, roundSpan, rowAt, rowsWithin, rulingReading, runName, seriesOf, STUDY, swatch, valueElement, withUnit, wordColour, wordsOf */
/* exported mergeTimes, seriesPlot, fanPlot, fanOf, fanWidth */

/**
 * @typedef {object} Plot
 * @property {Run[]} runs the first is the current one, if it has the resource
 * @property {number[]} times where the cursor can stand
 * @property {(?number)[][]} rows for dygraphs
 * @property {Object<string, any>} options likewise
 * @property {(span: Span) => Span} round gives the span that the next two take for a zoom
 * @property {(run: Run, time: ?number, span: Span) => Content} [reading] for each of `runs`
 * @property {(time: ?number) => Content} [legend] in place of those, if its lines are not runs
 * @property {(span: Span) => (string|number)[][]} table
 * @property {boolean} thinned
 * @property {Content} caption
 */

const BAND_HEIGHT = 26, MOST_SHADED_FANS = 3;
const FAN_LEVELS = ["p5", "p25", "p50", "p75", "p95"];

/** The last columns of a chart's CSV. A study's runs are known to its readers by rank and situation. */
const RUN_HEADINGS = STUDY ? ["rank", "situation", "run"] : ["run"];

/** @type {(run: Run) => (string|number)[]} */
const runCells = ({number, situation}) =>
    STUDY ? [situation && situation.rank || "", situation ? situation.name : "", number] : [number];

/** Runs may differ in where a resource comes from.
 * @type {(run: Run, resource: Resource) => Resource["supply"]} */
const supplyIn = (run, {path}) => run.byPath.get(path).resource.supply;

/** @type {(lists: ArrayLike<number>[]) => number[]} */
const mergeTimes = lists => [...new Set(lists.flatMap(times => Array.from(times)))].sort((a, b) => a - b);

/** @type {(run: Run, isFirst: boolean) => {color: string, strokePattern: number[], strokeWidth: number}} */
const lineOptions = (run, isFirst) =>
    ({color: run.style.colour, strokePattern: run.style.dashes, strokeWidth: isFirst ? 1.6 : 1.1});

/** To dygraphs null is a time to pass over, and NaN a gap.
 * @type {(run: Run, resource: Resource, times: number[]) => (?number)[]} */
function columnOf(run, resource, times) {
    const series = seriesOf(run, resource.path), last = series.times.length - 1;
    const holdsOn = !["stock", "instant"].includes(supplyIn(run, resource));
    return times.map(time => {
        const i = lastIndexAtOrBefore(series.times, time);
        return series.times[i] === time || (holdsOn && i === last && time === run.reached) ? series.values[i] : null;
    });
}

/** The first run is drawn last, on top.
 * @type {(runs: Run[], resource: Resource, times: number[]) => Pick<Plot, "rows"|"options">} */
function lines(runs, resource, times) {
    const order = runs.slice().reverse(), columns = order.map(run => columnOf(run, resource, times));
    const styles = order.map(run => {
        const series = seriesOf(run, resource.path), thinned = series.kept === "extremes";
        const style = {...lineOptions(run, run === runs[0]), stepPlot: supplyIn(run, resource) !== "stock" && !thinned};
        if (supplyIn(run, resource) === "instant")
            return {...style, strokeWidth: 0, drawPoints: true, pointSize: 2};
        return {...style, drawGapEdgePoints: series.values.some(Number.isNaN), pointSize: 1.5,
            strokeWidth: thinned || series.times.length > 2000 ? 1 : style.strokeWidth};
    });
    return {
        rows: times.map((time, i) => [time, ...columns.map(column => column[i])]),
        options: {labels: ["time", ...order.map(runName)], series: Object.fromEntries(order.map((run, i) => [runName(run), styles[i]]))},
    };
}

/** A strip for each run.
 * @type {(runs: Run[], resource: Resource, times: number[]) => Pick<Plot, "rows"|"options">} */
function bands(runs, resource, times) {
    const count = wordsOf(resource).length;
    const underlayCallback = (context, area, graph) => runs.forEach((run, lane) => {
        const series = seriesOf(run, resource.path), height = area.h / runs.length;
        const lastsAnInstant = supplyIn(run, resource) === "instant";
        const x = time => Math.min(Math.max(graph.toDomXCoord(time), area.x), area.x + area.w);
        const [from, to] = graph.xAxisRange();
        for (let i = 0, next = 1; i < series.times.length; i = next++) {
            while (!lastsAnInstant && series.values[next] === series.values[i])
                next++;
            const begins = series.times[i], ends = lastsAnInstant ? begins :
                next < series.times.length ? series.times[next] : run.reached;
            if (Number.isNaN(series.values[i]) || ends < from || begins > to)
                continue;
            const left = Math.round(x(begins));
            context.fillStyle = wordColour(series.values[i], count);
            context.fillRect(left, area.y + lane * height + 2, Math.max(Math.round(x(ends)) - left, 1), height - 4);
        }
    });
    const ticker = () => runs.length > 1 ? runs.map((run, lane) => ({v: runs.length - lane - 0.5, label: runName(run)})) : [];
    return {
        rows: [[times[0], 0], [times[times.length - 1], 0]],
        options: {labels: ["time", "none"], strokeWidth: 0, valueRange: [0, runs.length], yRangePad: 0, drawGrid: false,
            height: 26 + BAND_HEIGHT * runs.length, underlayCallback, axes: {y: {ticker}}},
    };
}

/** @type {(resource: Resource, runs: Run[]) => Content} */
function seriesCaption(resource, runs) {
    const words = wordsOf(resource), kept = runs.map(run => seriesOf(run, resource.path).kept);
    return [
        words.map((word, i) => html("span", {class: "word"}, swatch(wordColour(i, words.length)), word)),
        kept.includes("extremes") && `Thinned to the lowest, highest and last value of each ${formatPeriod(REPORT.period)}. `,
        kept.includes("changes") && "Rows that repeat a value are left out. ",
    ];
}

/** @type {(resource: Resource, runs: Run[]) => Plot} */
function seriesPlot(resource, runs) {
    const all = runs.map(run => seriesOf(run, resource.path));
    const times = mergeTimes([...all.map(series => series.times), runs.map(run => run.reached)]);
    const isWords = wordsOf(resource).length > 0;
    return {
        runs, times, ...(isWords ? bands : lines)(runs, resource, times),
        thinned: all.some(series => series.kept !== "all"),
        caption: seriesCaption(resource, runs),
        round: span => roundSpan(span, all.some(series => series.kept === "extremes")),
        reading(run, time, span) {
            if (time === null) {
                const mean = meanWithin(run, resource.path, span);
                return !isWords && [html("small", {}, "mean "), valueElement(resource, Number.isNaN(mean) ? null : {value: mean})];
            }
            const row = rowAt(run, resource.path, time);
            const holds = seriesOf(run, resource.path).kept !== "extremes" && !["stock", "instant"].includes(supplyIn(run, resource));
            return [valueElement(resource, row), row && row.time < time && !holds && html("small", {}, ` on ${formatTime(row.time)}`),
                row && rulingReading(run, resource.path, time)];
        },
        table: span => [["time", "resource", "value", "unit", ...RUN_HEADINGS], ...runs.flatMap(run =>
            rowsWithin(run, resource.path, span).map(({time, value}) => [formatStamp(time), resource.path,
                resource.kind === "number" ? value : exactValue(resource, value), resource.unit, ...runCells(run)]))],
    };
}

/** @type {(run: Run, path: string) => Fan|undefined} */
const fanOf = (run, path) => (run.fans || []).find(fan => fan.path === path);

/** @type {(fan: Fan) => {from: number, to: number, middle: number, levels: number[]}[]} */
function periodsOf(fan) {
    const bounds = decodeDoubles(pooled(fan.periods)), levels = decodeDoubles(pooled(fan.levels));
    return Array.from({length: bounds.length / 2}, (_, i) => ({
        from: bounds[2 * i], to: bounds[2 * i + 1], middle: (bounds[2 * i] + bounds[2 * i + 1]) / 2,
        levels: Array.from(levels.subarray(FAN_LEVELS.length * i, FAN_LEVELS.length * (i + 1))),
    }));
}

/** How much chance matters: the mean range from p5 to p95, against the largest figure.
 * @type {(fan: Fan) => number} */
function fanWidth(fan) {
    const ranges = periodsOf(fan).map(({levels}) => [levels[0], levels[4]]);
    const largest = Math.max(...ranges.flat().map(Math.abs));
    return largest ? ranges.reduce((sum, [low, high]) => sum + high - low, 0) / ranges.length / largest : 0;
}

/** Shades the range from each percentile to its mirror.
 * @type {(periods: ReturnType<typeof periodsOf>, colour: string) => Function} */
const fanPainter = (periods, colour) => (context, area, graph) => {
    context.save();
    context.beginPath();
    context.rect(area.x, area.y, area.w, area.h);
    context.clip();
    Object.assign(context, {fillStyle: colour, globalAlpha: 0.2});
    for (const [low, high] of [[0, 4], [1, 3]]) {
        context.beginPath();
        for (const {from, to, levels} of periods) {
            const [left, top] = graph.toDomCoords(from, levels[high]), [right, bottom] = graph.toDomCoords(to, levels[low]);
            context.rect(left, top, right - left, bottom - top);
        }
        context.fill();
    }
    context.restore();
};

/** The medians of all runs, and the percentiles of all if they are few, or else of the first.
 * @type {(path: string, runs: Run[]) => Plot} */
function fanPlot(path, runs) {
    const unit = fanOf(runs[0], path).unit, periods = new Map(runs.map(run => [run, periodsOf(fanOf(run, path))]));
    const starts = new Map(runs.map(run => [run, periods.get(run).map(period => period.from)]));
    const periodAt = (run, time) => {
        const period = periods.get(run)[lastIndexAtOrBefore(starts.get(run), time)];
        return period && time < period.to ? period : null;
    };
    const level = (run, time, i) => periodAt(run, time) ? periodAt(run, time).levels[i] : NaN;
    const order = runs.slice().reverse(), unseen = {plotter: Dygraph.Plotters.fillPlotter};
    const shaded = runs.length > MOST_SHADED_FANS ? runs.slice(0, 1) : runs;
    const outermost = (pick, time, i) => pick(...shaded.map(run => level(run, time, i)).filter(Number.isFinite));
    const bounds = mergeTimes([...periods.values()].map(list => list.flatMap(({from, to}) => [from, to])));
    return {
        runs, times: mergeTimes([...starts.values()]), thinned: false, round: span => roundSpan(span, false),
        rows: bounds.map(time =>
            [time, ...[outermost(Math.min, time, 0), outermost(Math.max, time, 4)].map(end => Number.isFinite(end) ? end : NaN),
                ...order.map(run => level(run, time, 2))]),
        options: {
            labels: ["time", "low", "high", ...order.map(runName)], stepPlot: true,
            series: {low: unseen, high: unseen,
                ...Object.fromEntries(order.map(run => [runName(run), lineOptions(run, run === runs[0])]))},
            underlayCallback: (...canvas) => shaded.forEach(run => fanPainter(periods.get(run), run.style.colour)(...canvas)),
        },
        caption: `Each step is a mean over its period. Lines are medians of ${REPORT.study.replicates} replicates; the shades ` +
            `hold the middle 50\u00a0% and 90\u00a0%${shaded === runs ? "" : ` of ${runName(runs[0])}`}.`,
        reading(run, time) {
            const period = time !== null && periodAt(run, time);
            if (!period)
                return time !== null && "no value";
            const [low, , median, , high] = period.levels;
            return [html("data", {value: median}, withUnit(formatNumber(median), unit)),
                html("small", {}, ` ${formatNumber(low, 3)} to ${formatNumber(high, 3)}`)];
        },
        table: span => [["from", "to", "resource", ...FAN_LEVELS, "unit", ...RUN_HEADINGS], ...runs.flatMap(run =>
            periods.get(run).filter(({from, to}) => to > span[0] && from < span[1]).map(
                ({from, to, levels}) => [formatStamp(from), formatStamp(to), path, ...levels, unit, ...runCells(run)]))],
    };
}
