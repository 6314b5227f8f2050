/* The designs that no other beats, as points against two criteria and as a table. It takes its data, and gives an element. */
/* global axesFrame, estimateText, fill, formatNumber, formatUnit, html, lineStyle, note, roundScale, showMore, svg, swatch, withUnit */
/* exported frontView */

/**
 * @typedef {object} Front
 * @property {{name: string, better: string}[]} aims
 * @property {Map<string, Map<string, Estimate>>} designs by number, each with its parameters, choices and criteria
 */

/** @type {(front: Front) => HTMLElement} */
function frontView({aims, designs}) {
    const all = [...designs].map(([number, cells]) => ({number, cells}));
    const columns = [...new Set(all.flatMap(({cells}) => [...cells.keys()]))];
    const unitOf = column => all.find(({cells}) => cells.has(column)).cells.get(column).unit;
    const choices = cells => [...cells].filter(([, {value}]) => typeof value === "string").map(([name, {value}]) => `${name}: ${value}`).join(", ");
    const situations = [...new Set(all.map(({cells}) => choices(cells)))];
    const colourOf = situation => lineStyle(situations.indexOf(situation)).colour;
    const element = html("div", {class: "front"}), plot = html("div"), shown = [0, Math.min(1, aims.length - 1)];
    const light = number => element.querySelectorAll("[data-design]").forEach(
        part => part.classList.toggle("lit", part.getAttribute("data-design") === number));
    const links = number => ({"data-design": number, mouseenter: () => light(number), focus: () => light(number)});
    const describe = cells => [...cells].filter(([, {value}]) => value !== null)
        .map(([name, {value, unit}]) => `${name}: ${typeof value === "string" ? value : withUnit(formatNumber(value), unit)}`).join("\n");
    const draw = () => {
        const [across, up] = shown.map(i => aims[i]).map(({name, better}) => ({
            name, title: `${[name, formatUnit(unitOf(name))].filter(Boolean).join(", ")} (${better} is better)`,
            scale: roundScale(all.map(({cells}) => cells.get(name).value)),
        }));
        const {x, y, picture} = axesFrame(`The front of ${up.name} against ${across.name}`, across, up, 340);
        picture.append(...all.map(({number, cells}) => svg("circle", {
            class: "design", cx: x(cells.get(across.name).value), cy: y(cells.get(up.name).value), r: 4, fill: colourOf(choices(cells)),
            ...links(number), click: () => element.querySelector(`tr[data-design="${number}"]`)?.scrollIntoView({block: "nearest"}),
        }, svg("title", {}, `Design ${number}\n${describe(cells)}`))));
        fill(plot, picture);
    };
    const axisChoice = (label, axis) => html("label", {}, `${label} `, html("select", {autocomplete: "off", change: event => {
        shown[axis] = event.target.selectedIndex;
        draw();
    }}, aims.map(({name}, i) => html("option", {selected: i === shown[axis]}, name))));
    const row = ({number, cells}) => html("tr", {tabindex: 0, ...links(number)}, html("th", {scope: "row", class: "number"}, number),
        columns.map(column => html("td", {class: "number"}, estimateText(cells.has(column) ? {...cells.get(column), unit: ""} : undefined))));
    const list = rows => html("table", {}, html("thead", {}, html("tr", {}, html("th", {scope: "col", class: "number"}, "No."),
        columns.map(column => html("th", {scope: "col", class: "number"}, column, html("small", {class: "line"}, formatUnit(unitOf(column))))))),
    html("tbody", {}, rows.map(row)));
    draw();
    return fill(element,
        html("figure", {class: "card"}, aims.length > 2 && html("div", {class: "controls"}, axisChoice("Across", 0), axisChoice("Up", 1)), plot,
            situations.length > 1 && note(situations.slice(0, 24).map(situation => html("span", {class: "word"}, swatch(colourOf(situation)), situation))),
            aims.length > 2 && note("A design that seems beaten here is better by a criterion that is not on these axes.")),
        html("div", {class: "panel designs"}, showMore(all, 100, "design", list)));
}
