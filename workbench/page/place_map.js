/* The map of a model's objects. A page has at most one. It knows nothing of runs: it is told the colour of each place. */
/* global L, NO_VALUE_COLOUR, button, fill, html, lastName, placeLabels */
/* exported PlaceMap */

const MOST_LABELLED_PLACES = 30;
const MOST_VECTOR_PLACES = 1500; // more are drawn on a canvas

/**
 * @typedef {{path: string, about?: ?string, type?: ?string, shape: string}} Place `shape` is GeoJSON, in degrees or local metres.
 * @typedef {{place: Place, shape: any, isLine: boolean, label: ?HTMLElement}} Feature `shape` is Leaflet's.
 *
 * @typedef {object} MapOptions
 * @property {(path: string) => void} picked
 * @property {(at: {x: number, y: number}) => void} [clicked] anywhere, after `picked`, in the coordinates of the shapes
 * @property {boolean} [wheelZooms]
 */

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

class PlaceMap {
    /** @param {MapOptions} options */
    constructor(options) {
        this.options = options;
        /** @type {any} Leaflet's */
        this.map = null;
        /** @type {Feature[]} the largest first, so that they hide nothing */
        this.features = [];
        /** @type {?ShapeOverlay} */
        this.overlay = null;
        this.selected = "";
        this.canvas = html("div", {id: "map-canvas", "aria-label": "Map of the objects"});
        this.legend = html("div", {id: "map-legend", hidden: true});
        this.element = html("div", {class: "map-frame"}, this.canvas, this.legend, button("Show all objects", () => this.fit(true), {id: "map-whole"}));
    }

    /** @param {boolean} local */
    makeMap(local) {
        this.map?.remove();
        this.local = local;
        this.map = L.map(this.canvas, {
            crs: local ? L.CRS.Simple : L.CRS.EPSG3857, minZoom: local ? -20 : 0, maxZoom: local ? 8 : 22, zoomSnap: 0.1,
            attributionControl: false, scrollWheelZoom: Boolean(this.options.wheelZooms), zoomAnimation: false, preferCanvas: this.isCrowded,
        });
        L.control.scale({imperial: false, position: "bottomright", maxWidth: 140}).addTo(this.map);
        this.map.on("moveend", () => this.spaceLabels());
        this.map.on("click", ({latlng}) => this.options.clicked?.({x: latlng.lng, y: latlng.lat}));
    }

    /** Call it while the element is in the page, and then paint(). The view stays as it is, unless the map is new.
     * @param {Place[]} places @param {boolean} local whether the coordinates are plain metres */
    setPlaces(places, local) {
        const isCrowded = places.length > MOST_VECTOR_PLACES, isNew = !this.map || local !== this.local || isCrowded !== this.isCrowded;
        this.isCrowded = isCrowded;
        this.features.splice(0).forEach(({shape}) => shape.remove());
        if (isNew)
            this.makeMap(local);
        const order = ({shape, isLine}) => -extentOf(shape.getBounds()) * (isLine ? 1e-9 : 1);
        const features = places.map(place => this.makeFeature(place, places.length <= MOST_LABELLED_PLACES)).sort((a, b) => order(a) - order(b));
        if (isNew)
            this.fit(false, features);
        this.features = features;
        for (const {shape, place} of features)
            shape.addTo(this.map).eachLayer(part => part.getElement?.()?.setAttribute("data-object", place.path));
    }

    /** @param {Place} place @param {boolean} labelled @returns {Feature} */
    makeFeature(place, labelled) {
        const geometry = JSON.parse(place.shape), isLine = geometry.type.endsWith("LineString");
        const shape = L.geoJSON(geometry, {className: isLine ? "line-place" : "",
            pointToLayer: (_, at) => L.circleMarker(at, {radius: labelled ? 7 : this.isCrowded ? 3 : 5})});
        shape.on("click", () => this.options.picked(place.path));
        const label = labelled && place.path ? html("span") : null;
        if (label)
            shape.bindTooltip(label, {permanent: true, className: "place-label", opacity: 1, direction: "center"});
        else
            shape.bindTooltip(() => html("span", {}, place.path || "the whole model"), {sticky: true});
        return {place, shape, isLine, label};
    }

    /** @param {boolean} whole @param {Feature[]} features */
    fit(whole, features = this.features) {
        if (!this.map)
            return;
        const bounds = boundsOf(whole ? features : foreground(features));
        if (this.overlay?.bounds().isValid())
            bounds.extend(this.overlay.bounds());
        this.resize();
        if (!bounds.isValid())
            this.map.setView([0, 0], this.local ? -1 : 1);
        else if (bounds.getSouthWest().equals(bounds.getNorthEast()))
            this.map.setView(bounds.getCenter(), this.local ? -3 : 12);
        else
            this.map.fitBounds(bounds, {padding: [60, 30], animate: false});
    }

    /** @returns {void} */
    resize() {
        this.map?.invalidateSize();
    }

    /** @returns {void} */
    spaceLabels() {
        const order = ({place, label}) => (place.path === this.selected ? 0 : 2) - label.childElementCount;
        placeLabels(this.map, this.features.filter(feature => feature.label).sort((a, b) => order(a) - order(b)));
    }

    /** @param {{selected: ?string, valueAt?: (path: string) => ?{colour: string, text: string}, legend?: Content}} look */
    paint({selected, valueAt, legend}) {
        this.selected = selected;
        for (const {place, shape, isLine, label} of this.features) {
            const value = valueAt?.(place.path), picked = place.path === selected;
            shape.setStyle(isLine ? {color: value ? value.colour : "#b4b8ba", weight: picked ? 8 : 5} :
                {fillColor: value ? value.colour : NO_VALUE_COLOUR, fillOpacity: value ? 0.95 : 0.7, color: picked ? "#111" : "#7b858c",
                    weight: picked ? 2.5 : this.isCrowded ? 0 : 1});
            if (label) {
                fill(label, lastName(place.path), value && html("b", {}, value.text));
                shape.getTooltip().update();
            }
        }
        this.spaceLabels();
        this.legend.hidden = !fill(this.legend, legend).hasChildNodes();
    }
}
