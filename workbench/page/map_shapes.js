/* The resources that are geometries, drawn over the objects as they stand at the map's time. */
/* global L, counted, formatNumber, formatTime, html, lastIndexAtOrBefore, lastName, swatch */
/* exported ShapeOverlay */

const SHAPE_COLOURS = ["#c2410c", "#7e22ce", "#0e7490", "#be185d", "#4d7c0f", "#854d0e"];

class ShapeOverlay {
    /** Each outline is GeoJSON, and holds from its time on.
     * @param {Results} run
     * @param {{items: {path: string, times: number[], outlines: (?string)[]}[], count: number, thinned: boolean}} shapes */
    constructor(run, shapes) {
        this.run = run;
        this.shapes = shapes;
        this.names = [...new Set(shapes.items.map(shape => lastName(shape.path)))];
        this.group = L.featureGroup();
    }

    /** @param {string} name @returns {string} */
    colour(name) {
        return SHAPE_COLOURS[this.names.indexOf(name) % SHAPE_COLOURS.length];
    }

    /** All that they ever cover. @returns {any} */
    bounds() {
        const outlines = new Set(this.shapes.items.flatMap(shape => shape.outlines).filter(Boolean));
        this.covered = this.covered || L.geoJSON([...outlines].map(outline => JSON.parse(outline))).getBounds();
        return this.covered;
    }

    /** @param {any} map @param {number} time */
    draw(map, time) {
        const {run} = this;
        this.group.clearLayers().addTo(map);
        if (time > run.reached || (time === run.reached && run.state !== "finished"))
            return;
        for (const {path, times, outlines} of this.shapes.items) {
            const i = lastIndexAtOrBefore(times, time);
            if (i < 0 || outlines[i] === null)
                continue;
            const style = {color: this.colour(lastName(path)), weight: 2, fillOpacity: 0.2, className: "changing-shape"};
            const layer = L.geoJSON(JSON.parse(outlines[i]),
                {style, smoothFactor: 0.2, pointToLayer: (_, at) => L.circleMarker(at, {radius: 5})}).addTo(this.group);
            layer.bindTooltip(() => html("span", {}, `${path}, from ${formatTime(times[i])}`), {sticky: true});
            layer.eachLayer(part => {
                if (part.getElement && part.getElement())
                    part.getElement().setAttribute("data-shape", path);
            });
        }
    }

    /** @returns {Content} */
    legend() {
        return this.names.map(name => html("div", {}, swatch(this.colour(name)), name));
    }

    /** @returns {string} */
    note() {
        const {items, count, thinned} = this.shapes;
        return (items.length < count ? `It shows ${formatNumber(items.length)} of ${counted(count, "shape")}. ` : "") +
            (thinned ? "For lack of room it has only some of each shape's times, so a shape may lag: point at its edge for its date. " : "");
    }
}
