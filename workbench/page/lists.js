/* Paths, and searching and grouping lists. */
/* exported lastIndexAtOrBefore, parentPath, lastName, isWithin, groupBy */

/** -1 if there is none.
 * @type {(times: ArrayLike<number>, time: number) => number} */
function lastIndexAtOrBefore(times, time) {
    let low = 0, high = times.length;
    while (low < high) {
        const middle = (low + high) >> 1;
        if (times[middle] <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low - 1;
}

/** @type {(path: string) => string} */
const parentPath = path => path.slice(0, Math.max(path.lastIndexOf("."), 0));

/** @type {(path: string) => string} */
const lastName = path => path.slice(path.lastIndexOf(".") + 1);

/** @type {(path: string, object: string) => boolean} */
const isWithin = (path, object) => object === "" || path.startsWith(`${object}.`);

/** @type {<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key) => Map<Key, Item[]>} */
function groupBy(items, keyOf) {
    const groups = new Map();
    for (const item of items) {
        const key = keyOf(item);
        if (!groups.has(key))
            groups.set(key, []);
        groups.get(key).push(item);
    }
    return groups;
}
