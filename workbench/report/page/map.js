/* The map, its slider, and the resources of the object that is picked. */
/* global PlaceMap, REPORT, RUNS, ShapeOverlay, button, byId, counted, fill, fillSelect, formatNumber, formatTime, formatValue, html,
   isJudged, keepState, layerLegend, layerScale, listLayers, measureOf, nameAt, note, pooled, resourcesByPlace, showMore, valueElement, wordsOf */
/* exported MapView */

class MapView {
    /** @param {(path: string) => void} chart */
    constructor(chart) {
        this.chart = chart;
        this.places = new PlaceMap({picked: path => {
            byId("map-object").value = path;
            this.paint();
            byId("map-details").parentElement.scrollTop = 0;
            byId("map-object").scrollIntoView({block: "nearest"});
        }});
        byId("map-panel").prepend(this.places.element);
        byId("map-time").max = REPORT.stops.length - 1;
        byId("map-time").value = Math.floor((REPORT.stops.length - 1) / 2);
        byId("map-time").addEventListener("input", () => this.paint());
        byId("map-object").addEventListener("change", () => this.paint());
        for (const id of ["map-layer", "map-measure"])
            byId(id).addEventListener("change", () => this.chooseLayer());
    }

    /** @param {Run} run */
    show(run) {
        const {places, count, simplified} = run.map;
        const moved = !this.places.map || String(this.run.map.places) !== String(places);
        this.run = run;
        this.overlay?.group.remove();
        this.places.overlay = this.overlay = new ShapeOverlay(run, {...run.shapes,
            items: run.shapes.items.map(item => ({...item, outlines: item.outlines.map(index => index === null ? null : pooled(index))}))});
        byId("map").hidden = byId("map-link").hidden = count + run.shapes.count === 0;
        if (byId("map").hidden)
            return;
        this.held = resourcesByPlace(run.resources.map(pooled), places.map(pooled));
        this.layers = listLayers(run, this.held, isJudged);
        fillSelect(byId("map-layer"), this.layers.map(layer => [layer.key, layer.title]));
        const coloured = this.layers.length ? [...this.layers[0].paths] : [];
        fillSelect(byId("map-object"), places.map(pooled).map(({path}) => [path, path || "the whole model"]));
        if (!this.places.map && coloured.length)
            byId("map-object").value = (coloured.find(([, path]) => isJudged(path)) || coloured[0])[0];
        if (moved) {
            this.places.setPlaces(places.map(pooled), run.map.local);
            this.fit();
        }
        fill(byId("map-note"), run.map.local ? "Coordinates are plain metres. " : "North is up. ",
            simplified && "Outlines are simplified. ",
            places.length < count && `It shows ${formatNumber(places.length)} of ${counted(count, "object")} that have a ` +
                "geometry; first those whose resources were chosen. ", this.overlay.note());
        this.chooseLayer();
    }

    /** @returns {void} */
    fit() {
        if (!byId("map").hidden)
            this.places.fit(false);
    }

    /** @returns {void} */
    chooseLayer() {
        this.layer = this.layers.find(layer => layer.key === byId("map-layer").value);
        const measure = byId("map-measure");
        measure.disabled = !this.layer || wordsOf(this.layer.resource).length > 0;
        if (measure.disabled)
            measure.value = "now";
        byId("map-time").disabled = measure.value !== "now" && !this.run.shapes.count;
        this.scale = this.layer && layerScale(this.layer, measure.value, RUNS);
        this.paint();
    }

    /** @returns {void} */
    paint() {
        const {run, layer, scale} = this;
        const time = REPORT.stops[byId("map-time").value], measure = byId("map-measure").value;
        const when = measure === "now" ? formatTime(time) : byId("map-measure").selectedOptions[0].textContent;
        byId("map-date").textContent = formatTime(time);
        byId("map-time").setAttribute("aria-valuetext", formatTime(time));
        const valueAt = path => {
            const row = layer && measureOf(run, layer.paths.get(path), measure, time);
            return row && {colour: scale.colour(row.value), text: formatValue(layer.resource, row.value)};
        };
        this.places.paint({selected: byId("map-object").value, valueAt,
            legend: [layer && layerLegend(layer, scale, when, run.counts.unchosen > 0), this.overlay.legend()]});
        this.overlay.draw(this.places.map, time);
        this.describe(measure, time, when);
        keepState();
    }

    /** @param {string} measure @param {number} time @param {string} when */
    describe(measure, time, when) {
        const feature = this.places.features.find(({place}) => place.path === byId("map-object").value);
        if (!feature)
            return;
        const {path, about} = feature.place, isConstant = resource => resource.supply === "constant";
        const all = this.held.get(path) || [], hasRows = resource => this.run.seriesOf(resource.path);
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
