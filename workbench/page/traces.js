/* What a chart of numbers is made of: lines, fans of percentiles, measurements and limits. */
/* global MEASURED_COLOUR, changes, dotOptions, exactValue, formatNumber, formatTime, html, lastIndexAtOrBefore, meanWithin, mergeTimes, middleOf,
   rowAt, rowsWithin, rulingReading, valueElement, withUnit, wordsOf */
/* exported FAN_LEVELS, lineTrace, fanTrace, measuredTrace, limitTrace */

/**
 * @typedef {object} Trace
 * @property {Results} [run]
 * @property {string} [path] of the resource that a click on it asks about
 * @property {string} unit of its axis
 * @property {string} [label]
 * @property {LineStyle} [style] of its key
 * @property {number[]} times of its points
 * @property {ArrayLike<number>} stops where the cursor can stand
 * @property {(time: number) => ?number} point To dygraphs null is a time to pass over, and NaN a gap.
 * @property {((time: number) => ?number)[]} [reach] further values that its axis must hold
 * @property {(time: number) => number} [height] at any time
 * @property {Object<string, any>} options for dygraphs
 * @property {(context: CanvasRenderingContext2D, area: any, x: (time: number) => number, y: (value: number) => number) => void} [paint]
 * @property {(time: ?number, span: Span) => Content} [reading]
 * @property {(span: Span) => any[][]} [rows] time, name, value and unit
 */

const FAN_LEVELS = ["p5", "p25", "p50", "p75", "p95"];

/** @type {(line: {scale?: number, offset?: number}) => (value: number) => number} */
const toAxis = ({scale = 1, offset = 0}) => value => value * scale + offset;

/** @type {(run: Results, line: ChartLine, time: ?number, span: Span) => Content} */
function lineReading(run, line, time, span) {
    const {path} = line, resource = run.resourceOf(path), {supply} = resource;
    const spell = value => valueElement({...resource, unit: line.unit ?? resource.unit}, Number.isFinite(value) ? {value: toAxis(line)(value)} : null);
    if (line.isLimit && !changes(run, path))
        return spell(run.seriesOf(path).least);
    if (time === null)
        return !wordsOf(resource).length && [html("small", {}, "mean "), spell(meanWithin(run, path, span))];
    const row = rowAt(run, path, time), holds = run.seriesOf(path).kept !== "extremes" && !["stock", "instant"].includes(supply);
    return [spell(row?.value), row && row.time < time && !holds && html("small", {}, ` on ${formatTime(row.time)}`),
        row && rulingReading(run, path, time)];
}

/** @type {(run: Results, line: ChartLine, style: LineStyle, isFirst: boolean) => Trace} */
function lineTrace(run, line, style, isFirst) {
    const {path} = line, resource = run.resourceOf(path), {times, values, kept} = run.seriesOf(path), convert = toAxis(line);
    const {supply} = resource, holdsOn = !["stock", "instant"].includes(supply), isThinned = kept === "extremes";
    const stops = mergeTimes([times, [run.reached]]);
    return {
        run, path, style, stops, times: stops, unit: line.unit ?? resource.unit,
        point(time) {
            const i = lastIndexAtOrBefore(times, time);
            return times[i] === time || (holdsOn && i === times.length - 1 && time === run.reached) ? convert(values[i]) : null;
        },
        height: time => convert(rowAt(run, path, time)?.value),
        options: {color: style.colour, strokePattern: style.dashes, stepPlot: supply !== "stock" && !isThinned,
            ...supply === "instant" ? {strokeWidth: 0, drawPoints: true, pointSize: 2} : {
                drawPoints: false, drawGapEdgePoints: values.some(Number.isNaN), pointSize: 1.5,
                strokeWidth: isThinned || times.length > 2000 ? 1 : isFirst && !line.isLimit ? 1.6 : 1.1}},
        reading: (time, span) => lineReading(run, line, time, span),
        rows: span => rowsWithin(run, path, span).map(({time, value}) =>
            [time, path, resource.kind === "number" ? value : exactValue(resource, value), resource.unit]),
    };
}

/** The median, and if it `isShaded` the range from each percentile to its mirror.
 * @type {(run: Results, line: ChartLine, style: LineStyle, isFirst: boolean, isShaded: boolean) => Trace} */
function fanTrace(run, line, style, isFirst, isShaded) {
    const {unit, periods} = run.fanOf(line.path), starts = periods.map(({from}) => from), convert = toAxis(line);
    const levelsAt = time => {
        const period = periods[lastIndexAtOrBefore(starts, time)];
        return period && time < period.to ? period.levels : null;
    };
    const level = i => time => convert(levelsAt(time)?.[i]);
    return {
        run, style, unit: line.unit ?? unit, stops: starts, times: periods.flatMap(({from, to}) => [from, to]),
        point: level(2), reach: isShaded ? [level(0), level(4)] : [],
        options: {color: style.colour, strokePattern: style.dashes, strokeWidth: isFirst ? 1.6 : 1.1, stepPlot: true},
        paint(context, _, x, y) {
            Object.assign(context, {fillStyle: style.colour, globalAlpha: 0.2});
            for (const [low, high] of isShaded ? [[0, 4], [1, 3]] : []) {
                context.beginPath();
                for (const {from, to, levels} of periods)
                    context.rect(x(from), y(convert(levels[high])), x(to) - x(from), y(convert(levels[low])) - y(convert(levels[high])));
                context.fill();
            }
        },
        reading(time) {
            const levels = time !== null && levelsAt(time);
            if (!levels)
                return time !== null && "no value";
            const [low, , median, , high] = levels.map(convert);
            return [html("data", {value: median}, withUnit(formatNumber(median), line.unit ?? unit)),
                html("small", {}, ` ${formatNumber(low, 3)} to ${formatNumber(high, 3)}`)];
        },
        rows: span => periods.filter(({from, to}) => to > span[0] && from < span[1]).flatMap(({from, levels}) =>
            levels.map((value, i) => [from, `${line.path} (${FAN_LEVELS[i]})`, value, unit])),
    };
}

/** @type {(observation: Observation, mark: ChartObservation, colour?: string) => Trace} */
function measuredTrace(observation, mark, colour = MEASURED_COLOUR) {
    const {name, pairs, unit} = observation, measured = new Map(pairs.map(pair => [middleOf(pair), pair.measured]));
    const times = [...measured.keys()], convert = toAxis(mark);
    return {
        times, stops: times, label: name, style: {colour, dashes: [3, 6]}, unit: mark.unit ?? unit,
        point: time => measured.has(time) ? convert(measured.get(time)) : null,
        options: {...dotOptions(observation), color: colour},
        reading(time) {
            const at = time === null ? undefined : times[lastIndexAtOrBefore(times, time)], value = convert(measured.get(at));
            return at === undefined ? html("small", {}, "measured") :
                [html("data", {value}, withUnit(formatNumber(value), mark.unit ?? unit)), at < time && html("small", {}, ` on ${formatTime(at)}`)];
        },
        rows: ([from, to]) => pairs.filter(pair => middleOf(pair) >= from && middleOf(pair) <= to)
            .map(pair => [middleOf(pair), `${name} (measured)`, pair.measured, unit]),
    };
}

/** @type {(limit: ChartLimit, style: LineStyle) => Trace} */
const limitTrace = ({label, value, unit}, style) => ({
    label, style, unit, times: [], stops: [], point: () => value, options: {strokeWidth: 0, drawPoints: false, color: "transparent"},
    paint(context, area, _, y) {
        Object.assign(context, {strokeStyle: style.colour, fillStyle: style.colour, font: "11px sans-serif", textAlign: "right"});
        context.setLineDash(style.dashes);
        context.beginPath();
        context.moveTo(area.x, Math.round(y(value)) + 0.5);
        context.lineTo(area.x + area.w, Math.round(y(value)) + 0.5);
        context.stroke();
        context.fillText(label, area.x + area.w - 4, y(value) + (y(value) < area.y + 16 ? 13 : -4));
    },
    reading: () => html("data", {value}, withUnit(formatNumber(value), unit)),
});
