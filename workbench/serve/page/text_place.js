/* Where a place in a model's text lies. It reads only the text before the place, and takes what is half typed. */
/* exported placeInYaml, ownerOfKeys */

/**
 * @typedef {object} YamlPlace
 * @property {string[]} keys those around the place, from the root; "-" stands for an item of a list
 * @property {"key"|"value"|"comment"} part
 * @property {string} written the key or the value, up to the place
 *
 * @typedef {object} KeyOwner What some keys describe, as text_calls.c takes it.
 * @property {?string} type
 * @property {string[]} objects
 * @property {?string} member
 * @property {?EntryKind} kind of the member
 */

const YAML_KEY = /^("[^"]*"|'[^']*'|[^\s#{["'][^#]*?) *:(?: +|$)/;
/** A sign, a comment, a scalar in quotes, or a plain one with the spaces after it. */
const FLOW_TOKEN = /[{}[\],]|:(?=\s|$)|#.*|"(?:[^"\\]|\\.)*"?|'[^']*'?|[^{}[\],\s](?:[^{}[\],:\s]|:(?=\S)|\s(?!#))*/g;

/** @type {(text: string) => string} */
const unquoted = text => text.trim().replace(/^(["'])(.*)\1$/, "$2");

class YamlWalk {
    constructor() {
        /** @type {{indent: number, key: string}[]} */
        this.blocks = [];
        /** The open brackets. A map's `key` is null until its colon. @type {{isMap: boolean, key: ?string}[]} */
        this.flows = [];
        /** Lines that are indented more than this go on with a value. */
        this.valueIndent = Infinity;
        /** @type {YamlPlace["part"]} */
        this.part = "key";
        this.written = "";
    }

    /** @param {string} text */
    readFlow(text) {
        for (const token of text.match(FLOW_TOKEN) || []) {
            const inner = this.flows[this.flows.length - 1];
            if (token.startsWith("#")) {
                this.part = "comment";
                return;
            }
            if (token === "{" || token === "[")
                this.flows.push({isMap: token === "{", key: token === "{" ? null : "-"});
            else if (token === "}" || token === "]")
                this.flows.pop();
            else if (inner?.isMap && (token === "," || token === ":"))
                inner.key = token === "," ? null : inner.key ?? unquoted(this.written);
            this.written = /^[{}[\],:]$/.test(token) ? "" : token;
        }
        this.part = this.flows[this.flows.length - 1]?.key === null ? "key" : "value";
    }

    /** @param {string} line */
    readLine(line) {
        let rest = line.trimStart(), indent = line.length - rest.length;
        if (this.flows.length)
            return this.readFlow(rest);
        Object.assign(this, {part: rest.startsWith("#") ? "comment" : "value", written: rest});
        if (indent > this.valueIndent || this.part === "comment")
            return;
        this.valueIndent = Infinity;
        const isItem = /^-( |$)/.test(rest);
        this.blocks = this.blocks.filter(block => block.indent < indent || (isItem && block.indent === indent && block.key !== "-"));
        for (let dash; (dash = rest.match(/^-( +|$)/)); rest = rest.slice(dash[0].length), indent += dash[0].length)
            this.blocks.push({indent, key: "-"});
        const key = rest.match(YAML_KEY);
        if (key)
            this.blocks.push({indent, key: unquoted(key[1])});
        rest = rest.slice(key ? key[0].length : 0).replace(/^&\S+ */, "");
        if (/^[{[]/.test(rest))
            return this.readFlow(rest);
        Object.assign(this, {part: /^#|^[^"'].* #/.test(rest) ? "comment" : key ? "value" : "key", written: rest});
        if (key && rest && !rest.startsWith("#"))
            this.valueIndent = indent;
    }
}

/** @type {(before: string) => YamlPlace} */
function placeInYaml(before) {
    const walk = new YamlWalk(), lines = before.split("\n");
    let first = lines.length - 1;
    while (first > 0 && !/^\w/.test(lines[first]))
        first--;
    lines.slice(first).filter((line, i) => line.trim() || first + i === lines.length - 1).forEach(line => walk.readLine(line));
    return {keys: [...walk.blocks, ...walk.flows].map(({key}) => key).filter(key => key !== null), part: walk.part, written: walk.written};
}

/** @type {(keys: string[]) => KeyOwner} */
function ownerOfKeys(keys) {
    const type = keys[0] === "types" && keys[1] || null, objects = [];
    let at = type ? 2 : 0;
    for (; at + 1 < keys.length; at += 2)
        if (keys[at] === "objects")
            objects.push(keys[at + 1]);
        else if (keys[at] === "each" && keys[at + 1] === "type" && at + 2 < keys.length)
            objects.push("*");
        else if (keys[at] !== "one_of")
            break;
    const kind = /** @type {?EntryKind} */ ({resources: "resource", processes: "process", tables: "table", rasters: "raster"}[keys[at]] || null);
    return {type, objects, member: kind && keys[at + 1] || null, kind};
}
