/* Puts each label on its shape if it fits there, or else on the side where it covers nothing. */
/* exported placeLabels */

const LABEL_GAP = 3, LEAST_SHAPE_SIZE = 16;

/** @typedef {{x: number, y: number, width: number, height: number}} Box In pixels, about its centre. */

/** @type {(a: Box, b: Box) => boolean} */
const overlap = (a, b) => Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < (a.height + b.height) / 2;

/** A line takes up only the point to which its label is tied.
 * @type {(map: any, feature: Feature) => Box} */
function shapeBox(map, {shape, isLine}) {
    const bounds = shape.getBounds(), anchor = shape.getTooltip().getLatLng();
    const [a, b] = (isLine ? [anchor, anchor] : [bounds.getNorthWest(), bounds.getSouthEast()]).map(at => map.latLngToContainerPoint(at));
    return {x: (a.x + b.x) / 2, y: (a.y + b.y) / 2,
        width: Math.max(Math.abs(a.x - b.x), LEAST_SHAPE_SIZE), height: Math.max(Math.abs(a.y - b.y), LEAST_SHAPE_SIZE)};
}

/** The earlier have first pick, and a label that finds no room is hidden.
 * @type {(map: any, features: Feature[]) => void} */
function placeLabels(map, features) {
    const all = features.map(feature => {
        const {label} = feature, shape = shapeBox(map, feature), size = {width: label.offsetWidth, height: label.offsetHeight};
        return {label, shape, size, anchor: map.latLngToContainerPoint(feature.shape.getTooltip().getLatLng()),
            fits: shape.width > 1.3 * size.width && shape.height > 1.3 * size.height};
    });
    const small = all.filter(({fits}) => !fits).map(({shape}) => shape);
    /** @type {Box[]} */
    const taken = [];
    for (const {label, shape, size, anchor, fits} of all) {
        const across = (shape.width + size.width) / 2 + LABEL_GAP, down = (shape.height + size.height) / 2 + LABEL_GAP;
        const sides = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 0.7], [-1, 0.7], [1, -0.7], [-1, -0.7]].map(
            ([right, below]) => ({...size, x: shape.x + right * across, y: shape.y + below * down}));
        const inner = [0, 1, -1].map(below => ({...size, x: anchor.x, y: anchor.y + below * size.height}));
        const free = [...(fits ? inner : []), ...sides].filter(box => !taken.some(other => overlap(box, other)));
        const box = free.find(candidate => !small.some(other => overlap(candidate, other))) || free[0];
        label.style.visibility = box ? "" : "hidden";
        if (box) {
            label.style.transform = `translate(${Math.round(box.x - anchor.x)}px, ${Math.round(box.y - anchor.y)}px)`;
            taken.push(box);
        }
    }
}
