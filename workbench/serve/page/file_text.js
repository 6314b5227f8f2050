/* The text of a file, apart from how it is saved: the page sees LF and no byte order mark. */
/* exported plainText, savedText, mergeTexts, commonEnds */

const BYTE_ORDER_MARK = "\uFEFF";

/** @type {(saved: ?string) => ?string} */
const plainText = saved => saved === null ? null : saved.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");

/** How many items two lists or texts share at their start, and how many of the rest at their end.
 * @type {<T>(a: ArrayLike<T>, b: ArrayLike<T>) => {head: number, tail: number}} */
function commonEnds(a, b) {
    const most = Math.min(a.length, b.length);
    let head = 0, tail = 0;
    while (head < most && a[head] === b[head])
        head++;
    while (tail < most - head && a[a.length - 1 - tail] === b[b.length - 1 - tail])
        tail++;
    return {head, tail};
}

/** The text as it is to replace `old`. A line that stays keeps its own end, and a new one gets that of the first line.
 * @type {(text: ?string, old: ?string) => ?string} */
function savedText(text, old) {
    if (text === null || !old)
        return text;
    const mark = old.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
    if (!old.includes("\r"))
        return mark + text;
    const ends = old.match(/\r\n?|\n/g), oldLines = plainText(old).split("\n"), lines = text.split("\n");
    const {head, tail} = commonEnds(oldLines, lines), shift = oldLines.length - lines.length;
    const endsBetween = new Map(oldLines.slice(head, oldLines.length - tail).map((line, i) => [line, ends[head + i]]));
    const endOf = i => i < head ? ends[i] : i >= lines.length - tail ? ends[i + shift] : shift ? endsBetween.get(lines[i]) : ends[i];
    return mark + lines.map((line, i) => i === lines.length - 1 ? line : line + (endOf(i) || ends[0])).join("");
}

/** Makes two changes of `base` into one. Undefined unless an unchanged line lies between them.
 * @type {(base: ?string, one: ?string, other: ?string) => ?string|undefined} */
function mergeTexts(base, one, other) {
    if (one === other || other === base)
        return one;
    if (one === base)
        return other;
    if ([base, one, other].includes(null))
        return undefined;
    const old = base.split("\n");
    const [first, second] = [one, other].map(text => {
        const lines = text.split("\n"), {head, tail} = commonEnds(old, lines);
        return {from: head, to: old.length - tail, lines: lines.slice(head, lines.length - tail)};
    }).sort((a, b) => a.from - b.from);
    if (first.to >= second.from)
        return undefined;
    return [old.slice(0, first.from), first.lines, old.slice(first.to, second.from), second.lines, old.slice(second.to)].flat().join("\n");
}
