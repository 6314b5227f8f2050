/* Colours that readers with any common colour blindness can tell apart: Okabe and Ito's set, and a ramp that darkens
 * steadily, so that it also works in grey. */
/* exported NO_VALUE_COLOUR, RAMP, rampColour, wordColour, lineStyle, lineDashes, faint, LIMIT_STYLE */

const DISTINCT = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333"];
const FOR_WORDS = ["#cfe3f1", "#e69f00", "#0072b2", "#8c2d04", "#009e73", "#f0e442", "#cc79a7", "#333333"];
const DASHES = [[], [7, 3], [2, 3], [9, 3, 2, 3]];
const RAMP = ["#fdf3b8", "#a8dbb4", "#41b0c0", "#2568ab", "#14215e"];
const NO_VALUE_COLOUR = "#e2e2de";
const LIMIT_STYLE = {colour: "#b3261e", dashes: [5, 4]};

/** `share` is from 0 to 1.
 * @type {(share: number) => string} */
function rampColour(share) {
    const place = Math.min(Math.max(share, 0), 1) * (RAMP.length - 1);
    const below = Math.min(Math.floor(place), RAMP.length - 2);
    const channel = (stop, i) => parseInt(RAMP[stop].slice(1 + 2 * i, 3 + 2 * i), 16);
    const mixed = [0, 1, 2].map(i => channel(below, i) + (channel(below + 1, i) - channel(below, i)) * (place - below));
    return `rgb(${mixed.map(Math.round).join(", ")})`;
}

/** @type {(index: number, count: number) => string} */
const wordColour = (index, count) => count <= FOR_WORDS.length ? FOR_WORDS[index] : rampColour(index / (count - 1));

/** @type {(index: number) => number[]} */
const lineDashes = index => DASHES[index % DASHES.length];

/** @type {(index: number) => LineStyle} */
const lineStyle = index => ({colour: DISTINCT[index % DISTINCT.length], dashes: lineDashes(Math.floor(index / DISTINCT.length))});

/** Mixes a colour of the form #rrggbb with white.
 * @type {(colour: string) => string} */
const faint = colour => `rgb(${[1, 3, 5].map(at => Math.round(255 - 0.38 * (255 - parseInt(colour.slice(at, at + 2), 16)))).join(", ")})`;
