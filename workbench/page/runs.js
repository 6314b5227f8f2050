/**
 * @typedef {object} Resource
 * @property {string} path
 * @property {?string} about
 * @property {string} unit
 * @property {"number"|"flag"|"date"|"category"|"geometry"} kind
 * @property {"constant"|"stock"|"instant"|"held"} supply
 * @property {string[]} words
 */
