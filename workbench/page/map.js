/* The map, its slider, and the resources of the object that is picked. */
/* global L, NO_VALUE_COLOUR, REPORT, ShapeOverlay, button, byId, counted, fill, fillSelect, formatNumber, formatTime, formatValue, html,
   isJudged, lastName, layerScale, legend, listLayers, measureOf, nameAt, note, placeLabels, pooled, resourcesByPlace,
   showMore, valueElement, wordsOf */
/* exported MapView */

const MOST_LABELLED_PLACES = 30;
const MOST_VECTOR_PLACES = 1500; // more are drawn on a canvas

/** @typedef {{place: Place, shape: any, isLine: boolean, label: ?HTMLElement}} Feature `shape` is Leaflet's. */

/** @type {(features: Feature[]) => any} */
const boundsOf = features => L.featureGroup(features.map(feature => feature.shape)).getBounds();

/** @type {(bounds: any) => number} */
const extentOf = bounds => (bounds.getEast() - bounds.getWest()) * (bounds.getNorth() - bounds.getSouth());

/** All but a first that dwarfs the others, as a catchment does a plant.
 * @type {(features: Feature[]) => Feature[]} */
function foreground(features) {
    const others = features.slice(1), extent = others.length >= 4 ? extentOf(boundsOf(others)) : 0;
    return extent > 0 && extentOf(boundsOf(features)) > 4 * extent ? others : features;
}

class MapView {
    /** @param {(path: string) => void} chart */
    constructor(chart) {
        this.chart = chart;
        /** @type {any} */
        this.map = null;
        /** @type {Feature[]} the largest first, so that they hide nothing */
        this.features = [];
        byId("map-time").max = REPORT.stops.length - 1;
        byId("map-time").value = Math.floor((REPORT.stops.length - 1) / 2);
        byId("map-time").addEventListener("input", () => this.paint());
        byId("map-object").addEventListener("change", () => this.paint());
        byId("map-whole").addEventListener("click", () => this.fit(true));
        for (const id of ["map-layer", "map-measure"])
            byId(id).addEventListener("change", () => this.chooseLayer());
    }

    /** @param {Run} run */
    show(run) {
        const {places, count, simplified} = run.map;
        const moved = !this.map || String(this.run.map.places) !== String(places);
        this.run = run;
        if (this.overlay)
            this.overlay.group.remove();
        this.overlay = new ShapeOverlay(run);
        byId("map").hidden = byId("map-link").hidden = count + run.shapes.count === 0;
        if (byId("map").hidden)
            return;
        this.held = resourcesByPlace(run);
        this.layers = listLayers(run, this.held);
        fillSelect(byId("map-layer"), this.layers.map(layer => [layer.key, layer.title]));
        const coloured = this.layers.length ? [...this.layers[0].paths] : [];
        fillSelect(byId("map-object"), places.map(pooled).map(({path}) => [path, path || "the whole model"]));
        if (!this.map && coloured.length)
            byId("map-object").value = (coloured.find(([, path]) => isJudged(path)) || coloured[0])[0];
        if (moved)
            this.draw();
        fill(byId("map-note"), run.map.local ? "Coordinates are plain metres. " : "North is up. ",
            simplified && "Outlines are simplified. ",
            places.length < count && `It shows ${formatNumber(places.length)} of ${counted(count, "object")} that have a ` +
                "geometry; first those whose resources were chosen. ", this.overlay.note());
        this.chooseLayer();
    }

    /** @returns {boolean} */
    get isCrowded() {
        return this.run.map.places.length > MOST_VECTOR_PLACES;
    }

    /** @returns {void} */
    draw() {
        const {places, local} = this.run.map;
        if (this.map)
            this.map.remove();
        this.map = L.map("map-canvas", {
            crs: local ? L.CRS.Simple : L.CRS.EPSG3857, minZoom: local ? -20 : 0, maxZoom: local ? 8 : 22, zoomSnap: 0.1,
            attributionControl: false, scrollWheelZoom: false, zoomAnimation: false,
            preferCanvas: this.isCrowded,
        });
        L.control.scale({imperial: false, position: "bottomright", maxWidth: 140}).addTo(this.map);
        const order = ({shape, isLine}) => -extentOf(shape.getBounds()) * (isLine ? 1e-9 : 1);
        this.features = places.map(index => this.makeFeature(pooled(index), places.length <= MOST_LABELLED_PLACES))
            .sort((a, b) => order(a) - order(b));
        this.fit(false);
        for (const feature of this.features)
            feature.shape.addTo(this.map).eachLayer(part => {
                if (part.getElement && part.getElement())
                    part.getElement().setAttribute("data-object", feature.place.path);
            });
        this.map.on("moveend", () => this.spaceLabels());
    }

    /** @param {Place} place @param {boolean} labelled @returns {Feature} */
    makeFeature(place, labelled) {
        const geometry = JSON.parse(place.shape), isLine = geometry.type.endsWith("LineString");
        const shape = L.geoJSON(geometry, {className: isLine ? "line-place" : "",
            pointToLayer: (_, at) => L.circleMarker(at, {radius: labelled ? 7 : this.isCrowded ? 3 : 5})});
        shape.on("click", () => {
            byId("map-object").value = place.path;
            this.paint();
        });
        const label = labelled && place.path ? html("span") : null;
        if (label)
            shape.bindTooltip(label, {permanent: true, className: "place-label", opacity: 1, direction: "center"});
        else
            shape.bindTooltip(() => html("span", {}, place.path || "the whole model"), {sticky: true});
        return {place, shape, isLine, label};
    }

    /** @param {boolean} whole */
    fit(whole) {
        if (!this.map || byId("map").hidden)
            return;
        const bounds = boundsOf(whole ? this.features : foreground(this.features));
        if (this.overlay.bounds().isValid())
            bounds.extend(this.overlay.bounds());
        this.map.invalidateSize();
        if (!bounds.isValid())
            this.map.setView([0, 0], 0);
        else if (bounds.getSouthWest().equals(bounds.getNorthEast()))
            this.map.setView(bounds.getCenter(), this.run.map.local ? -3 : 12);
        else
            this.map.fitBounds(bounds, {padding: [60, 30], animate: false});
    }

    /** @returns {void} */
    spaceLabels() {
        const order = ({place, label}) => (place.path === byId("map-object").value ? 0 : 2) - label.childElementCount;
        placeLabels(this.map, this.features.filter(feature => feature.label).sort((a, b) => order(a) - order(b)));
    }

    /** @returns {void} */
    chooseLayer() {
        this.layer = this.layers.find(layer => layer.key === byId("map-layer").value);
        const measure = byId("map-measure");
        measure.disabled = !this.layer || wordsOf(this.layer.resource).length > 0;
        if (measure.disabled)
            measure.value = "now";
        byId("map-time").disabled = measure.value !== "now" && !this.run.shapes.count;
        this.scale = this.layer && layerScale(this.layer, measure.value);
        this.paint();
    }

    /** @returns {void} */
    paint() {
        const {run, layer, scale} = this;
        const time = REPORT.stops[byId("map-time").value], measure = byId("map-measure").value;
        const when = measure === "now" ? formatTime(time) : byId("map-measure").selectedOptions[0].textContent;
        byId("map-date").textContent = formatTime(time);
        byId("map-time").setAttribute("aria-valuetext", formatTime(time));
        for (const {place, shape, isLine, label} of this.features) {
            const row = layer && measureOf(run, layer.paths.get(place.path), measure, time);
            const colour = row ? scale.colour(row.value) : NO_VALUE_COLOUR, picked = place.path === byId("map-object").value;
            shape.setStyle(isLine ? {color: row ? colour : "#b4b8ba", weight: picked ? 8 : 5} :
                {fillColor: colour, fillOpacity: row ? 0.95 : 0.7, color: picked ? "#111" : "#7b858c",
                    weight: picked ? 2.5 : this.isCrowded ? 0 : 1});
            if (label) {
                fill(label, lastName(place.path), row && html("b", {}, formatValue(layer.resource, row.value)));
                shape.getTooltip().update();
            }
        }
        this.spaceLabels();
        this.overlay.draw(this.map, time);
        byId("map-legend").hidden = !layer && !run.shapes.count;
        fill(byId("map-legend"), layer && legend(layer, scale, when, run.counts.unchosen > 0), this.overlay.legend());
        this.describe(measure, time, when);
    }

    /** @param {string} measure @param {number} time @param {string} when */
    describe(measure, time, when) {
        const feature = this.features.find(({place}) => place.path === byId("map-object").value);
        if (!feature)
            return;
        const {path, about} = feature.place, isConstant = resource => resource.supply === "constant";
        const all = this.held.get(path) || [], hasRows = resource => this.run.byPath.get(resource.path).series !== null;
        const resources = all.filter(resource => hasRows(resource) && (measure === "now" || !wordsOf(resource).length))
            .sort((a, b) => Number(isConstant(a)) - Number(isConstant(b)));
        const others = all.filter(resource => !hasRows(resource) && resource.kind !== "geometry")
            .map(resource => nameAt(resource.path, path));
        const line = resource => {
            const row = measureOf(this.run, resource.path, measure, time), name = nameAt(resource.path, path);
            return html("tr", {"data-resource": resource.path, class: isConstant(resource) && "constant"},
                html("th", {scope: "row", title: resource.about},
                    row && !isConstant(resource) ? button(name, () => this.chart(resource.path), {class: "link"}) : name),
                html("td", {class: "number"}, valueElement(resource, row), row && row.time < time &&
                    resource.supply === "instant" && html("small", {class: "line"}, `on ${formatTime(row.time)}`)));
        };
        fill(byId("map-details"), about && html("p", {}, about),
            note(resources.length ? `${when[0].toUpperCase()}${when.slice(1)}` : "The page has no values of this object."),
            showMore(resources, 100, "resource", shown => html("table", {}, html("tbody", {}, shown.map(line)))),
            others.length > 0 && html("details", {class: "note"},
                html("summary", {}, `${counted(others.length, "resource")} not recorded`), others.join(", ")));
    }
}
