/* What the map can be coloured by. A layer is the resources of one name and type, each at the object that holds it. */
/* global NO_VALUE_COLOUR, RAMP, briefNumber, changes, formatTime, formatUnit, groupBy, html, parentPath, rampColour, rowAt, swatch,
   wordColour, wordsOf */
/* exported resourcesByPlace, listLayers, layerScale, rangeScale, measureOf, layerLegend, nameAt */

/**
 * @typedef {{key: string, title: string, name: string, resource: Resource, paths: Map<string, string>}} Layer
 *     `paths` gives the resource of each place.
 * @typedef {{colour: (value: number) => string, ticks: number[], logarithmic: boolean, openBelow: boolean}} Scale
 */

const LOGARITHMIC_RATIO = 50; // of the highest value to the lowest mean

/** @type {(path: string, place: string) => string} */
const nameAt = (path, place) => path.slice(place ? place.length + 1 : 0);

/** An object with no geometry lies where its parent does.
 * @type {(resources: Resource[], all: Place[]) => Map<string, Resource[]>} */
function resourcesByPlace(resources, all) {
    const places = new Set(all.map(({path}) => path));
    const groups = groupBy(resources, resource => {
        let place = parentPath(resource.path);
        while (place && !places.has(place))
            place = parentPath(place);
        return place;
    });
    return new Map([...groups].filter(([place]) => places.has(place)));
}

/** Those that a criterion names come first, then those that change in most places.
 * @type {(run: Results, held: Map<string, Resource[]>, isJudged?: (path: string) => boolean) => Layer[]} */
function listLayers(run, held, isJudged = () => false) {
    const entries = [...held].flatMap(([place, resources]) => resources
        .filter(resource => run.seriesOf(resource.path))
        .map(resource => ({place, resource, name: nameAt(resource.path, place)})));
    const groups = groupBy(entries, ({name, resource}) => [name, resource.kind, resource.unit, ...resource.words].join(" "));
    const layers = [...groups].map(([key, members]) => {
        const {name, resource} = members[0];
        return {
            key, name, resource,
            title: resource.unit ? `${name}, ${formatUnit(resource.unit)}` : name,
            paths: new Map(members.map(member => [member.place, member.resource.path])),
            judged: Number(members.some(member => isJudged(member.resource.path))),
            changing: members.filter(member => changes(run, member.resource.path)).length,
        };
    });
    return layers.sort((a, b) => b.judged - a.judged || b.changing - a.changing || a.title.localeCompare(b.title));
}

/** `measure` is `now`, `mean` or `most`.
 * @type {(run: Results, path: string, measure: string, time: number) => ?Row} */
function measureOf(run, path, measure, time) {
    return measure === "now" || !run.seriesOf(path) ? rowAt(run, path, time) : {time, value: run.seriesOf(path)[measure]};
}

/** One scale serves all times and runs, so that their colours can be compared.
 * @type {(layer: Layer, measure: string, runs: Results[]) => Scale} */
function layerScale(layer, measure, runs) {
    let low = Infinity, high = -Infinity, leastMean = Infinity;
    for (const run of runs)
        for (const path of layer.paths.values()) {
            const series = run.seriesOf(path);
            if (series && run.resourceOf(path).unit === layer.resource.unit) {
                low = Math.min(low, series[measure === "now" ? "least" : measure]);
                high = Math.max(high, series[measure === "now" ? "most" : measure]);
                leastMean = series.mean > 0 ? Math.min(leastMean, series.mean) : leastMean;
            }
        }
    return rangeScale(layer.resource, low, high, leastMean);
}

/** It is logarithmic if the least of the places' means that is above 0 lies far below `high`.
 * @type {(resource: Resource, low: number, high: number, leastMean?: number) => Scale} */
function rangeScale(resource, low, high, leastMean = Infinity) {
    const words = wordsOf(resource);
    if (words.length)
        return {colour: value => wordColour(value, words.length), ticks: [], logarithmic: false, openBelow: false};
    const logarithmic = low >= 0 && high / leastMean > LOGARITHMIC_RATIO;
    const floor = logarithmic ? Math.max(low, 10 ** Math.floor(Math.log10(Math.max(leastMean, high / 1e6)))) : low;
    const warp = logarithmic ? value => Math.log(Math.max(value, floor)) : Number;
    return {
        colour: value => rampColour(high > floor ? (warp(value) - warp(floor)) / (warp(high) - warp(floor)) : 0.5),
        ticks: high > floor ? [floor, logarithmic ? Math.sqrt(floor * high) : (floor + high) / 2, high] : [floor],
        logarithmic, openBelow: floor > low,
    };
}

/** @type {(layer: {title: string, resource: Resource}, scale: Scale, when: string, isPartial: boolean) => Content} */
function layerLegend(layer, scale, when, isPartial) {
    const words = wordsOf(layer.resource);
    const spell = value => layer.resource.kind === "date" ? formatTime(Math.round(value / 1000)) : briefNumber(value, 3);
    const ramp = scale.ticks.length > 1 ? `linear-gradient(to right, ${RAMP.join(", ")})` : rampColour(0.5);
    return [
        html("strong", {}, layer.title), html("div", {}, when, scale.logarithmic && ", logarithmic"),
        words.length ? words.map((word, i) => html("div", {}, swatch(scale.colour(i)), word)) : [
            html("div", {class: "ramp", style: `background: ${ramp}`}),
            html("div", {class: "ticks"}, scale.ticks.map((tick, i) => html("span", {}, !i && scale.openBelow && "≤ ", spell(tick)))),
        ],
        html("div", {}, swatch(NO_VALUE_COLOUR), isPartial ? "no value, or left out of this page" : "no value"),
    ];
}
