// Debian has no type declarations for the libraries that the page embeds.
declare const L: any;
declare const Dygraph: any;
declare const dagre: any;
declare const CodeMirror: any;
