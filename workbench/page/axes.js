/* A frame with two axes of numbers, for the pictures that are not over time. It is SVG, so it needs no redrawing. */
/* global briefNumber, svg */
/* exported roundScale, axesFrame */

/**
 * @typedef {{low: number, high: number, ticks: number[], share: (value: number) => number}} NumberScale
 * @typedef {{x: (value: number) => number, y: (value: number) => number, picture: SVGElement}} Frame
 */

const FRAME = {width: 540, height: 250, left: 66, right: 24, top: 22, bottom: 42};

/** From one round number to another, with all the values between them.
 * @type {(values: number[], steps?: number) => NumberScale} */
function roundScale(values, steps = 5) {
    const finite = values.filter(Number.isFinite);
    let least = finite.reduce((a, b) => Math.min(a, b), finite[0] ?? 0), most = finite.reduce((a, b) => Math.max(a, b), least);
    if (most - least <= 1e-9 * Math.abs(most))
        [least, most] = [least - (Math.abs(least) / 10 || 1), most + (Math.abs(most) / 10 || 1)];
    const rough = (most - least) / steps;
    const step = [1, 2, 5, 10].map(digit => digit * 10 ** Math.floor(Math.log10(rough))).find(size => size >= 0.999 * rough);
    const first = Math.floor(least / step + 1e-9), last = Math.ceil(most / step - 1e-9), low = first * step, high = last * step;
    return {low, high, ticks: Array.from({length: last - first + 1}, (_, i) => (first + i) * step), share: value => (value - low) / (high - low)};
}

/** Append the marks to its picture.
 * @type {(label: string, across: {title: string, scale: NumberScale}, up: {title: string, scale: NumberScale}, height?: number) => Frame} */
function axesFrame(label, across, up, height = FRAME.height) {
    const {width, left, right, top, bottom} = FRAME, floor = height - bottom;
    const x = value => left + across.scale.share(value) * (width - left - right);
    const y = value => floor - up.scale.share(value) * (floor - top);
    const picture = svg("svg", {class: "axes", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label},
        up.scale.ticks.map(tick => [svg("path", {class: "grid", d: `M${left} ${y(tick)}H${width - right}`}),
            svg("text", {x: left - 7, y: y(tick) + 4, "text-anchor": "end"}, briefNumber(tick, 10))]),
        across.scale.ticks.map(tick => [svg("path", {class: "grid", d: `M${x(tick)} ${floor}v4`}),
            svg("text", {x: x(tick), y: floor + 17, "text-anchor": "middle"}, briefNumber(tick, 10))]),
        svg("text", {x: (left + width - right) / 2, y: height - 5, "text-anchor": "middle"}, across.title),
        svg("text", {transform: `translate(11 ${(top + floor) / 2}) rotate(-90)`, "text-anchor": "middle"}, up.title));
    return {x, y, picture};
}
