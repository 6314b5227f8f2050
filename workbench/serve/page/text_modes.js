/* How each kind of file is coloured. */
/* global CodeMirror, whenPageStarts */
/* exported modeOfFile */

/** @type {(file: string) => string} */
function modeOfFile(file) {
    const ending = file.match(/\.(\w+)$/)?.[1].toLowerCase();
    const modes = {yaml: "model", yml: "model", clp: "clips", csv: "table", tsv: "table", c: "c", h: "c"};
    return modes[ending] || (file.startsWith("situ:") && !ending ? "model" : "null");
}

const NUMBER_TOKEN = /\d{4}-\d\d-\d\d(?:T[\d:]+)?|\d+\.?\d*(?:e[-+]?\d+)?/i, STRING_TOKEN = /"(?:[^"\\]|\\.)*"?/;

/** A formula is coloured alike with or without quotes, and a description is not coloured as one. */
const MODEL_TOKENS = {
    start: [
        {regex: /\s*#.*/, sol: true, token: "comment"},
        {regex: /\s+#.*/, token: "comment"},
        {regex: /(about|ask|name)(:\s+)("(?:[^"\\]|\\.)*"?|'[^']*'?|(?:[^#}\s,]|,(?!\s*\w+:)|\s(?!#))*)/, token: ["property", null, "string"]},
        {regex: /[\w.[\]*-]*\w\]?(?=:(?:\s|$))/, token: "property"},
        {regex: NUMBER_TOKEN, token: "number"},
        {regex: /(?:and|or|not|as|true|false)\b/, token: "keyword"},
        {regex: /[A-Za-z_]\w*(?=\()/, token: "builtin"},
        {regex: /\w+/, token: null},
        {regex: /[{}[\],:"']/, token: "punctuation"},
    ],
    meta: {lineComment: "#"},
};

const CLIPS_TOKENS = {
    start: [
        {regex: /;.*/, token: "comment"},
        {regex: STRING_TOKEN, token: "string"},
        {regex: /(\()(def\w+)(\s+)([^\s()]+)/, token: ["punctuation", "keyword", null, "def"], indent: true},
        {regex: /(\()(test|not|and|or|exists|forall|declare|assert|retract|bind|if|foreach)(?![\w-])/, token: ["punctuation", "keyword"], indent: true},
        {regex: /(\()([A-Za-z][^\s()]*)?/, token: ["punctuation", "property"], indent: true},
        {regex: /\)/, token: "punctuation", dedent: true, dedentIfLineStart: false},
        {regex: /=>|(?:then|else)\b/, token: "keyword"},
        {regex: /\$?\?[\w*-]*/, token: "builtin"},
        {regex: NUMBER_TOKEN, token: "number"},
        {regex: /[\w-]+/, token: null},
    ],
    meta: {lineComment: ";"},
};

const C_TOKENS = {
    start: [
        {regex: /\/\/.*/, token: "comment"},
        {regex: /\/\*/, token: "comment", next: "comment"},
        {regex: STRING_TOKEN, token: "string"},
        {regex: /#\s*\w+|(?:if|else|for|while|return|static|const|struct|typedef|void|int|double)\b/, token: "keyword"},
        {regex: NUMBER_TOKEN, token: "number"},
        {regex: /\w+/, token: null},
    ],
    comment: [{regex: /.*?\*\//, token: "comment", next: "start"}, {regex: /.*/, token: "comment"}],
    meta: {lineComment: "//"},
};

/** Each column has a colour, so that a cell can be told to its heading.
 * @type {() => object} */
const tableMode = () => ({
    startState: () => ({column: 0, separator: ""}),
    token(stream, row) {
        if (stream.sol() && stream.match(/#.*/))
            return "comment";
        row.column = stream.sol() ? 0 : row.column;
        row.separator = row.separator || ["\t", ";", ","].find(sign => stream.string.includes(sign)) || "";
        if (stream.eat(row.separator)) {
            row.column++;
            return "punctuation";
        }
        if (!stream.match(/"(?:[^"]|"")*"?/) && !stream.eatWhile(character => character !== row.separator))
            stream.next();
        return ["variable", "property", "number", "builtin", "keyword"][row.column % 5];
    },
});

whenPageStarts(() => {
    CodeMirror.defineSimpleMode("model", MODEL_TOKENS);
    CodeMirror.defineSimpleMode("clips", CLIPS_TOKENS);
    CodeMirror.defineSimpleMode("c", C_TOKENS);
    CodeMirror.defineMode("table", tableMode);
}, -10);
