/* Turns what a chart should show, and the runs to show it of, into what dygraphs needs, the readings and the rows for CSV. */
/* global Dygraph, FAN_LEVELS, LIMIT_STYLE, fanTrace, faint, formatPeriod, formatStamp, formatUnit, html, limitTrace, lineDashes, lineStyle,
   lineTrace, measuredTrace, roundSpan, svg, swatch, wordColour, wordsOf */
/* exported mergeTimes, lineKey, chartPlot */

/**
 * A line, an observation or a limit goes on the axis of its `unit`, which is its own by default, as value × scale + offset.
 * @typedef {{path: string, unit?: string, scale?: number, offset?: number, isFan?: boolean, isLimit?: boolean, label?: string}} ChartLine
 *     A fan is drawn as a line where a run has none.
 * @typedef {{name: string, of?: string, unit?: string, scale?: number, offset?: number}} ChartObservation
 * @typedef {{label: string, value: number, unit: string}} ChartLimit
 * @typedef {{name?: string, title?: string, about?: ?string, lines: ChartLine[], observations?: ChartObservation[], limits?: ChartLimit[],
 *     isLogarithmic?: boolean}} ChartSpec
 *
 * @typedef {object} Plot
 * @property {number[]} times where the cursor can stand
 * @property {(?number)[][]} rows for dygraphs
 * @property {Object<string, any>} options likewise
 * @property {Trace[]} [traces]
 * @property {string[]} [units] of the left axis and perhaps the right
 * @property {boolean} [isDate] whether its values are dates
 * @property {(span: Span) => Span} round gives the span that the next two take for a zoom
 * @property {(time: ?number, span: Span) => Content} legend
 * @property {(span: Span) => (string|number)[][]} table
 * @property {boolean} thinned
 * @property {Content} caption
 */

const BAND_HEIGHT = 26, MOST_SHADED_FANS = 3;

/** @type {(lists: ArrayLike<number>[]) => number[]} */
function mergeTimes(lists) {
    const all = new Float64Array(lists.reduce((count, {length}) => count + length, 0)), merged = [];
    for (let i = 0, at = 0; i < lists.length; at += lists[i++].length)
        all.set(lists[i], at);
    for (const time of all.sort())
        if (time !== merged[merged.length - 1])
            merged.push(time);
    return merged;
}

/** @type {(style: LineStyle) => SVGElement} */
const lineKey = ({colour, dashes}) => svg("svg", {class: "line-key", viewBox: "0 0 22 6", "aria-hidden": "true"},
    svg("path", {d: "M0 3H22", stroke: colour, "stroke-dasharray": dashes.join(" ")}));

/** @type {(run: Results) => Object<string, string|number>} */
const columnsOf = run => run.columns ?? {run: run.label};

/** Where runs are compared, the colour tells the run and the dashes the resource. Otherwise the colour tells the resource.
 * @type {(spec: ChartSpec, line: ChartLine, runs: Results[], run: Results) => LineStyle} */
function styleOf(spec, line, runs, run) {
    const lines = spec.lines.filter(({isLimit}) => !isLimit), index = lines.indexOf(line), own = run.style ?? lineStyle(runs.indexOf(run));
    const isCompared = runs.filter(({isPrevious}) => !isPrevious).length > 1;
    const style = line.isLimit ? LIMIT_STYLE : lines.length === 1 ? run.isPrevious ? runs[0].style ?? lineStyle(0) : own :
        isCompared ? {colour: own.colour, dashes: lineDashes(index)} : lineStyle(index);
    return run.isPrevious ? {...style, colour: faint(style.colour)} : style;
}

/** Those runs that have the line, as the first of them has it. A limit is drawn of the first alone.
 * @type {(spec: ChartSpec, line: ChartLine, runs: Results[]) => (Trace & {line: ChartLine, fan: ?Fan})[]} */
function tracesOfLine(spec, line, runs) {
    const {path} = line, isFan = line.isFan && runs.some(run => run.fanOf?.(path));
    const find = run => isFan ? run.fanOf?.(path) : run.seriesOf(path) && run.resourceOf(path);
    const typeOf = thing => String([thing.kind, thing.unit, thing.words]), first = runs.map(find).find(Boolean);
    const having = runs.filter(run => find(run) && typeOf(find(run)) === typeOf(first)).slice(0, line.isLimit ? 1 : undefined);
    return having.map((run, i) => {
        const style = styleOf(spec, line, runs, run), isShaded = !i || having.length * spec.lines.filter(other => other.isFan).length <= MOST_SHADED_FANS;
        const isNamed = line.isLimit || spec.lines.filter(({isLimit}) => !isLimit).length > 1 || (spec.name && runs.length === 1);
        const label = [isNamed && (line.label ?? path), (line.isLimit ? runs.filter(other => !other.isPrevious) : runs).length > 1 && run.label].filter(Boolean).join(" · ");
        return {...isFan ? fanTrace(run, line, style, !i, isShaded) : lineTrace(run, line, style, !i), label, line, fan: isFan ? find(run) : null};
    });
}

/** The first trace is drawn last, on top.
 * @type {(traces: Trace[], units: string[], isLogarithmic: boolean) => Pick<Plot, "rows"|"options">} */
function drawnAsLines(traces, units, isLogarithmic) {
    const axisOf = trace => units.indexOf(trace.unit), unseen = {plotter: Dygraph.Plotters.fillPlotter};
    const columns = traces.slice().reverse().flatMap(trace => [...(trace.reach || []).map(point => ({point, options: unseen})), trace]
        .map(({point, options}) => ({point, options: {...options, axis: axisOf(trace) ? "y2" : "y"}})));
    const underlayCallback = (context, area, graph) => traces.forEach(trace => {
        context.save();
        context.beginPath();
        context.rect(area.x, area.y, area.w, area.h);
        context.clip();
        trace.paint?.(context, area, time => graph.toDomXCoord(time),
            value => isLogarithmic && value <= 0 ? area.y + area.h : graph.toDomYCoord(value, axisOf(trace)));
        context.restore();
    });
    const shown = value => isLogarithmic && value !== null && value <= 0 ? NaN : value;
    return {
        rows: mergeTimes(traces.map(({times}) => times)).map(time => [time, ...columns.map(({point}) => shown(point(time)))]),
        options: {labels: ["time", ...columns.map((_, i) => `line${i}`)], underlayCallback,
            series: Object.fromEntries(columns.map(({options}, i) => [`line${i}`, options])),
            axes: {y: {logscale: isLogarithmic}, y2: {logscale: isLogarithmic, independentTicks: true}}},
    };
}

/** A strip for each trace, of words.
 * @type {(traces: Trace[]) => Pick<Plot, "rows"|"options">} */
function drawnAsBands(traces) {
    const underlayCallback = (context, area, graph) => traces.forEach(({run, path}, lane) => {
        const {times, values} = run.seriesOf(path), resource = run.resourceOf(path), height = area.h / traces.length;
        const lastsAnInstant = resource.supply === "instant", [from, to] = graph.xAxisRange();
        const x = time => Math.min(Math.max(graph.toDomXCoord(time), area.x), area.x + area.w);
        for (let i = 0, next = 1; i < times.length; i = next++) {
            while (!lastsAnInstant && values[next] === values[i])
                next++;
            const begins = times[i], ends = lastsAnInstant ? begins : next < times.length ? times[next] : run.reached;
            if (Number.isNaN(values[i]) || ends < from || begins > to)
                continue;
            const left = Math.round(x(begins));
            context.fillStyle = wordColour(values[i], wordsOf(resource).length);
            context.fillRect(left, area.y + lane * height + 2, Math.max(Math.round(x(ends)) - left, 1), height - 4);
        }
    });
    const asMarkup = text => html("span", {}, text).innerHTML; // dygraphs takes a label as markup
    const ticker = () => traces.length > 1 ? traces.map(({run}, lane) => ({v: traces.length - lane - 0.5, label: asMarkup(run.label)})) : [];
    const times = mergeTimes(traces.map(trace => trace.times));
    return {
        rows: [[times[0], 0], [times[times.length - 1], 0]],
        options: {labels: ["time", "none"], strokeWidth: 0, valueRange: [0, traces.length], yRangePad: 0, drawGrid: false,
            height: 26 + BAND_HEIGHT * traces.length, underlayCallback, axes: {y: {ticker}}},
    };
}

/** @type {(traces: (Trace & {line?: ChartLine, fan?: Fan})[], span: Span) => (string|number)[][]} */
function traceTable(traces, span) {
    const listed = traces.filter(({rows}) => rows), headings = Object.keys(columnsOf(listed[0].run));
    const cells = run => run ? Object.values(columnsOf(run)) : headings.map(() => "");
    if (listed.every(({fan}) => fan))
        return [["from", "to", "resource", ...FAN_LEVELS, "unit", ...headings], ...listed.flatMap(({run, line, fan}) =>
            fan.periods.filter(({from, to}) => to > span[0] && from < span[1]).map(
                ({from, to, levels}) => [formatStamp(from), formatStamp(to), line.path, ...levels, fan.unit, ...cells(run)]))];
    return [["time", "resource", "value", "unit", ...headings],
        ...listed.flatMap(({rows, run}) => rows(span).map(([time, ...rest]) => [formatStamp(time), ...rest, ...cells(run)]))];
}

/** Null if no run has any of its lines. The first run is the current one. Words are drawn as bands, and only by themselves.
 * @type {(spec: ChartSpec, runs: Results[]) => ?Plot} */
function chartPlot(spec, runs) {
    const found = spec.lines.flatMap(line => tracesOfLine(spec, line, runs));
    if (found.every(({line}) => line.isLimit))
        return null;
    const wordsIn = trace => trace.path ? wordsOf(trace.run.resourceOf(trace.path)) : [], words = wordsIn(found[0]);
    const fitting = found.filter(trace => words.length ? trace.line === found[0].line : !wordsIn(trace).length);
    const units = [...new Set(fitting.map(({unit}) => unit))].slice(0, 2), lines = fitting.filter(({unit}) => units.includes(unit));
    const marks = (spec.observations || []).map(mark => ({mark, observation: runs[0].observationOf?.(mark.name)}));
    const dots = marks.filter(({observation}) => observation?.pairs).map(({mark, observation}) => measuredTrace(observation, mark,
        new Set(marks.map(other => other.mark.of)).size > 1 ? lines.find(({line}) => line.path === mark.of)?.style.colour : undefined));
    const extras = [...dots, ...(spec.limits || []).map(limit => limitTrace(limit, LIMIT_STYLE))].filter(({unit}) => units.includes(unit));
    const traces = [...lines, ...extras], kept = lines.filter(({path}) => path).map(({run, path}) => run.seriesOf(path).kept);
    const fan = lines.find(trace => trace.fan)?.fan, [{run: first}] = lines;
    const absent = spec.lines.filter(line => !lines.some(trace => trace.line === line)).map(({path}) => path);
    const lacking = runs.filter(run => !run.isPrevious && !lines.some(trace => trace.run === run)).map(({label}) => label);
    return {
        traces, units, times: mergeTimes(traces.map(({stops}) => stops)), thinned: kept.some(how => how !== "all"),
        isDate: first.resourceOf(lines[0].line.path)?.kind === "date",
        ...words.length ? drawnAsBands(traces) : drawnAsLines([...extras, ...lines], units, Boolean(spec.isLogarithmic)),
        round: span => roundSpan(span, runs, kept.includes("extremes")),
        table: span => traceTable(traces, span),
        legend: (time, span) => traces.map(({run, label, style, unit, reading}) =>
            html("span", {hidden: time === null && words.length > 0, "data-run": run?.number, title: run?.title},
                label && [!words.length && lineKey(style), `${label}${units.indexOf(unit) ? " (right)" : ""} `], reading(time, span))),
        caption: [
            words.map((word, i) => html("span", {class: "word"}, swatch(wordColour(i, words.length)), word)),
            kept.includes("extremes") && `Thinned to the lowest, highest and last value of each ${formatPeriod(first.period)}. `,
            kept.includes("changes") && "Rows that repeat a value are left out. ",
            fan && `Each step is a mean over its period. Lines are medians of ${fan.replicates} replicates; the shades hold the middle ` +
                `50\u00a0% and 90\u00a0%${lines.some(trace => trace.fan && !trace.reach.length) ? ` of ${first.label}` : ""}. `,
            spec.isLogarithmic && "The scale is logarithmic, and leaves out values of 0 or less. ",
            units.length > 1 && `The right axis ${units[1] ? `is in ${formatUnit(units[1])}` : "has no unit"}. `,
            lacking.length + absent.length > 0 && `${[...lacking, ...absent].join(", ")}: not recorded, or in another unit. `,
            marks.filter(({observation}) => !observation?.pairs).map(({mark}) => `The page lacks the measurements of ${mark.name}. `),
        ],
    };
}
