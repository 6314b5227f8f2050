/* How numbers, times, units and names are spelt. */
/* exported formatNumber, briefNumber, columnFormat, formatStamp, formatTime, parseTime, formatPeriod, formatUnit, withUnit,
   formatValue, exactValue, wordsOf, counted, joining */

/** Rounded, with narrow spaces between thousands.
 * @type {(number: ?number, digits?: number) => string} */
function formatNumber(number, digits = 4) {
    if (!Number.isFinite(number))
        return "–";
    const size = Math.abs(number);
    let text = Number(number.toPrecision(digits)).toExponential().replace("e+", "e");
    if (size === 0 || (size >= 1e-4 && size < 1e12)) {
        const rounded = size >= 10 ** digits ? Math.round(number) : Number(number.toPrecision(digits));
        text = String(rounded).replace(/\d{5,}/, (run, at, all) =>
            all[at - 1] === "." ? run : run.replace(/\B(?=(\d{3})+$)/g, "\u202f"));
    }
    return text.replace(/-/g, "−");
}

/** For an axis or a legend, where long numbers would not fit.
 * @type {(value: number, digits: number) => string} */
function briefNumber(value, digits) {
    const size = Math.abs(value);
    if (size < 1e6 || size >= 1e12)
        return formatNumber(Number(value.toPrecision(digits)), digits);
    return size < 1e9 ? `${formatNumber(value / 1e6, digits)}\u00a0M` : `${formatNumber(value / 1e9, digits)}\u00a0bn`;
}

/** Gives these values the same decimals, so that they line up, except where one would lose its digits.
 * @type {(values: number[]) => (value: ?number) => string} */
function columnFormat(values) {
    const places = 3 - Math.floor(Math.log10(Math.max(...values.filter(Number.isFinite).map(Math.abs))));
    return value => Number.isFinite(value) && places > 0 && places < 7 && (value === 0 || Math.abs(value) >= 10 ** (1 - places)) ?
        value.toFixed(places).replace("-", "−") : formatNumber(value);
}

/** As `situ export` spells it.
 * @type {(time: number) => string} */
function formatStamp(time) {
    const seconds = Math.floor(time / 1000);
    const micros = Math.round((time - seconds * 1000) * 1000);
    const fraction = `.${String(micros).padStart(6, "0")}`.replace(/\.?0*$/, "");
    return new Date(seconds * 1000).toISOString().replace(/^\+0*/, "").slice(0, -5) + fraction;
}

/** @type {(time: ?number) => string} */
function formatTime(time) {
    if (time === null)
        return "–";
    return formatStamp(time).replace(/T00:00:00$/, "").replace(/(T\d\d:\d\d):00$/, "$1").replace("T", " ");
}

/** Of a year, a month, a day or a time of day, as formatTime() spells them. NaN for any other text, such as 2030-02-30.
 * @type {(text: string) => number} */
function parseTime(text) {
    const parts = text.trim().match(/^(\d{4,6})(?:[-/](\d\d?)(?:[-/](\d\d?)(?:[T ]+(\d\d?):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?)?)?)?$/);
    const [year, month = 1, day = 1, hour = 0, minute = 0, second = 0] = (parts || []).slice(1).map(part => part && Number(part));
    const date = new Date(new Date(0).setUTCFullYear(year, month - 1, day));
    return date.getUTCMonth() === month - 1 && hour < 24 ? date.getTime() + 1000 * (3600 * hour + 60 * minute + second) : NaN;
}

/** To follow "each": `2wk` gives "2 weeks", and `1d` "day".
 * @type {(period: string) => string} */
function formatPeriod(period) {
    const names = {ms: "millisecond", s: "second", min: "minute", h: "hour", d: "day", wk: "week", mo: "month", yr: "year"};
    const [, count, unit] = period.match(/^([\d.]+) ?(.*)/);
    return count === "1" ? names[unit] : `${count} ${names[unit]}s`;
}

/** @type {(unit: string) => string} */
const formatUnit = unit => unit.replace(/^1$/, "").replace(/\b([kcm]?m)([23])\b/g, (_, length, power) => length + "²³"[power - 2])
    .replace(/\bu([gm])\b/g, "µ$1").replace(/\bdeg([CF])\b/g, "°$1");

/** @type {(text: string, unit: string) => string} */
const withUnit = (text, unit) => unit && unit !== "1" ? `${text}${/^\d/.test(unit) ? " × " : "\u00a0"}${formatUnit(unit)}` : text;

/** Empty for a number or a date.
 * @type {(resource: Resource) => string[]} */
const wordsOf = resource => resource.kind === "flag" ? ["false", "true"] : resource.words;

/** As `situ export` spells it.
 * @type {(resource: Resource, value: number) => string} */
function exactValue(resource, value) {
    if (resource.kind === "number")
        return String(value);
    return resource.kind === "date" ? formatStamp(value / 1000) : wordsOf(resource)[value];
}

/** @type {(resource: Resource, value: number) => string} */
function formatValue(resource, value) {
    if (resource.kind === "number")
        return withUnit(formatNumber(value), resource.unit);
    return resource.kind === "date" ? formatTime(Math.round(value / 1000)) : wordsOf(resource)[value];
}

/** @type {(count: number, one: string, many?: string) => string} */
const counted = (count, one, many = `${one}s`) => `${formatNumber(count)} ${count === 1 ? one : many}`;

/** @type {(percentile: ?number) => string} */
function joining(percentile) {
    if (percentile === null)
        return "mean";
    return percentile === 0 ? "lowest" : percentile === 100 ? "highest" : `percentile ${percentile}`;
}
