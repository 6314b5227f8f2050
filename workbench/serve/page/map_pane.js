/* The workbench's map: the objects that have a geometry, coloured by one resource at the cursor. An object is placed here. */
/* global PART_TYPE, PlaceMap, ShapeOverlay, askOutline, button, counted, emptyState, entryResource, entryValue, fill, fillSelect, formatTime, formatUnit,
   gestures, html, icon, iconButton, isWithin, latestOnly, layerLegend, rangeScale, shell, state, valuesAt, whenPageStarts */
/* exported placeOnMap */

/** @typedef {{resource: Entry, places: number[], constants: (?number)[], main: number}} MapLayer `main` counts the places of which it says most. */

const SITE_ZOOM = 13; // an empty map is some kilometres wide
const WATER_COLOUR = "#a9d0e8"; // while no resource colours the map

class MapPane {
    constructor() {
        /** @type {Place[]} */
        this.places = [];
        /** @type {Map<string, MapLayer>} */
        this.layers = new Map();
        /** @type {?Outline} of which the places are */
        this.outline = null;
        /** @type {?string} the object that the next click places */
        this.placing = null;
        /** The least and most of a layer in a whole run, so that the colours of two times can be compared. */
        this.range = {layer: null, run: null, ends: []};
        this.draw = latestOnly(() => this.load());
        this.view = new PlaceMap({wheelZooms: true, picked: path => this.placing === null && state.select(path, "object"), clicked: at => this.put(at)});
        this.picker = /** @type {HTMLSelectElement} */ (html("select", {id: "map-layer", "aria-label": "Colour by", change: () => {
            state.keep("map.layer", this.picker.value);
            this.draw();
        }}));
        this.hint = html("div", {class: "map-hint"});
        this.empty = html("div", {class: "diagram-empty"});
        this.element = shell.addPane({area: "centre", id: "map", title: "Map", order: 10, shown: this.draw, resized: () => this.view.resize()});
        this.element.classList.add("filled");
        this.view.element.classList.add("model-view");
        this.element.append(html("div", {class: "toolbar"}, html("label", {}, "Colour by ", this.picker), this.hint,
            iconButton("fit", "Show all objects", () => this.view.fit(true))), this.view.element, this.empty);
        this.element.addEventListener("keydown", event => this.answerKey(event));
        this.element.addEventListener("dragover", event => event.dataTransfer.types.includes(PART_TYPE) && event.preventDefault());
        this.element.addEventListener("drop", event => this.dropPart(event));
    }

    /** @returns {Promise<void>} */
    async load() {
        if (!shell.isShown("map") || !state.outline)
            return;
        if (this.outline !== state.outline) {
            this.outline = state.outline;
            this.setPlaces(await askOutline("outline_map"));
        }
        this.view.resize();
        this.drawHint();
        await this.drawShapes();
        await this.paint();
    }

    /** The resources that are geometries, as they stand at the cursor. @returns {Promise<void>} */
    async drawShapes() {
        const found = [...await valuesAt(this.shapePaths)].filter(([, {wkt}]) => wkt);
        const {outlines = []} = found.length ? await askOutline("outline_shapes", {texts: found.map(([, {wkt}]) => wkt)}) : {};
        const items = found.map(([path, {time}], i) => ({path, times: [time], outlines: [outlines[i]]}));
        this.view.overlay?.group.remove();
        this.view.overlay = items.length ? new ShapeOverlay(/** @type {any} */ (state.run), {items, count: items.length, thinned: false}) : null;
        this.view.overlay?.draw(this.view.map, state.cursor);
    }

    /** @param {{places: (Place & {isWater: boolean})[], layers: Object<string, MapLayer>, shapes: string[], local: boolean}} map */
    setPlaces({places, layers, shapes, local}) {
        const isNew = this.model !== this.outline.model || (!this.places.length && !this.hasPlaced);
        if (!this.view.map || JSON.stringify(places) !== JSON.stringify(this.places) || local !== this.view.local)
            this.view.setPlaces(places, local);
        if (isNew)
            this.view.fit(false);
        if (isNew && !places.length && !local)
            this.view.map.setZoom(SITE_ZOOM, {animate: false});
        this.model = this.outline.model;
        this.places = places;
        this.shapePaths = shapes;
        this.waters = new Set(places.filter(({isWater}) => isWater).map(({path}) => path));
        this.layers = new Map(Object.entries(layers).sort(([, a], [, b]) => b.main - a.main || a.resource.name.localeCompare(b.resource.name)));
        const title = ({name, unit = ""}) => unit ? `${name}, ${formatUnit(unit)}` : name, kept = state.kept("map.layer", null);
        fillSelect(this.picker, [["", "nothing"], ...[...this.layers].map(([key, {resource}]) => /** @type {[string, string]} */ ([key, title(resource)]))]);
        this.picker.value = kept === "" || this.layers.has(kept) ? kept : [...this.layers.keys()][0] ?? "";
    }

    /** @param {MapLayer} layer @returns {Promise<Map<string, number>>} by the path of the place */
    async valuesOf(layer) {
        const {resource: {name, unit}, places, constants} = layer, {run} = state, isNew = this.range.layer !== layer || this.range.run !== run;
        const holders = places.map(index => this.places[index].path), paths = holders.map(path => path ? `${path}.${name}` : name);
        const found = await valuesAt(paths.filter((_, i) => constants[i] === null || !state.stale), {ranges: isNew});
        found.forEach((each, path) => each.resource.unit === unit || found.delete(path));
        if (isNew) {
            const all = paths.flatMap((path, i) => found.get(path)?.range ?? found.get(path)?.value ?? constants[i]).filter(Number.isFinite).sort((a, b) => a - b);
            this.range = {layer, run, ends: [all[0], all[all.length - 1]]};
        }
        return new Map(holders.map((holder, i) => /** @type {[string, number]} */ ([holder, found.get(paths[i])?.value ?? constants[i]]))
            .filter(([, value]) => Number.isFinite(value)));
    }

    /** @returns {Promise<void>} */
    async paint() {
        const layer = this.layers.get(this.picker.value), values = layer ? await this.valuesOf(layer) : new Map();
        const changes = layer?.constants.includes(null), [low, high] = this.range.ends;
        const when = changes && state.run ? formatTime(state.cursor) : "constant";
        const resource = values.size ? entryResource(layer.resource) : null, scale = resource && rangeScale(resource, low, high);
        const holders = this.places.filter(({path}) => path === state.selection || isWithin(state.selection, path));
        this.view.paint({
            selected: state.selection ? holders[holders.length - 1]?.path : null,
            valueAt: path => values.has(path) ? {colour: scale.colour(values.get(path)), text: entryValue(layer.resource, values.get(path))} :
                !scale && this.waters.has(path) ? {colour: WATER_COLOUR, text: ""} : null,
            legend: [scale && layerLegend({title: this.picker.selectedOptions[0].text, resource}, scale, when, false), this.view.overlay?.legend()],
        });
        this.view.element.classList.toggle("stale", Boolean(state.stale && changes && scale));
    }

    /** @returns {void} */
    drawHint() {
        const {item} = state, {places} = this.outline.counts, isPlacing = this.placing !== null;
        const offer = item?.kind === "object" && item.path &&
            button([icon("pin"), `${item.placed ? "Move" : "Place"} ${item.name}`], () => this.begin(item.path), {id: "map-place"});
        fill(this.hint, isPlacing ? [html("span", {role: "status"}, `Click where ${this.placing} lies, or press Enter for the cross.`),
            button("Cancel", () => this.begin(null))] :
            [places > this.places.length && html("small", {}, `It shows ${counted(this.places.length, "object")} of ${places}.`), offer]);
        this.element.classList.toggle("placing", isPlacing);
        fill(this.empty, !this.places.length && !this.shapePaths.length && !isPlacing &&
            emptyState("pin", "No object has a place yet. Select one and place it, or drag a part from the library to here."));
    }

    /** @param {?string} path the object to place; null gives that up */
    async begin(path) {
        this.placing = path;
        shell.show("map");
        await this.draw();
        this.view.canvas.focus();
    }

    /** In the model's coordinates, with no more digits than a pointer can tell.
     * @param {Point} at @returns {Promise<MapPoint>} */
    async locate(at) {
        this.hasPlaced = true;
        const {x, y, degrees} = await askOutline("outline_locate", at);
        return [Number(x.toFixed(degrees ? 6 : 1)), Number(y.toFixed(degrees ? 6 : 1))];
    }

    /** @param {Point} at */
    async put(at) {
        const path = this.placing;
        if (path === null)
            return;
        this.begin(null);
        gestures.emit("place", {path, place: await this.locate(at)});
    }

    /** @param {DragEvent} event */
    async dropPart(event) {
        event.preventDefault();
        const part = event.dataTransfer.getData(PART_TYPE), {lng, lat} = this.view.map.mouseEventToLatLng(event);
        if (part)
            gestures.emit("add", {part, parent: state.level, place: await this.locate({x: lng, y: lat})});
    }

    /** Leaflet pans and zooms by the keys.
     * @param {KeyboardEvent} event */
    answerKey({key, target}) {
        if (this.placing !== null && key === "Escape")
            this.begin(null);
        else if (key === "Enter" && target === this.view.canvas)
            this.put({x: this.view.map.getCenter().lng, y: this.view.map.getCenter().lat});
    }
}

/** @type {MapPane} */
let mapPane;

/** Has the user point at the object's place.
 * @type {(path: string) => Promise<void>} */
const placeOnMap = path => mapPane.begin(path);

whenPageStarts(() => {
    mapPane = new MapPane();
    state.on("outline item run cursor stale", mapPane.draw);
});
