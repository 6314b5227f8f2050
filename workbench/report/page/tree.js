/* The searchable tree that picks what to chart. A chart's key is `chart NAME`, `fan PATH`, or else its resource's path. */
/* global byId, counted, fill, formatUnit, groupBy, html, isWithin, lastName, namedCharts, note, pooled, showMore */
/* exported showTree */

const MOST_TREE_ITEMS = 200;

/** A path without the brackets of an element.
 * @type {(path: string) => string} */
const arrayPath = path => path.split("[")[0];

/** @type {(view: ChartsView, key: string, text: string, subject: {unit: string, about?: ?string}) => HTMLElement} */
const treeLeaf = (view, key, text, {unit, about}) => html("label", {title: about},
    html("input", {type: "checkbox", autocomplete: "off", value: key, checked: view.keys.includes(key),
        change: event => view.toggle(key, event.target.checked)}),
    html("span", {}, text, " ", html("small", {}, formatUnit(unit))));

/** A fold that is filled when it first opens.
 * @type {(title: string, open: boolean, content: () => Content) => HTMLElement} */
function treeFold(title, open, content) {
    const body = html("div", {}, open && content());
    return html("details", {open, toggle: () => body.firstChild || fill(body, content())}, html("summary", {}, title), body);
}

/** @type {(view: ChartsView, array: string, elements: Resource[]) => HTMLElement} */
const treeArray = (view, array, elements) => treeFold(`${lastName(array)}[…]`, view.keys.some(key => arrayPath(key) === array), () =>
    showMore(elements, MOST_TREE_ITEMS, "element", shown =>
        shown.map(element => treeLeaf(view, element.path, lastName(element.path), element))));

/** @type {(view: ChartsView, object: string, resources: Resource[]) => Content} */
function treeBranch(view, object, resources) {
    const depth = object ? object.split(".").length : 0;
    const groups = groupBy(resources, ({path}) => arrayPath(path).split(".").slice(0, depth + 1).join("."));
    const isLeaf = ([path, members]) => arrayPath(members[0].path) === path;
    const rank = group => !isLeaf(group) ? 1 : group[1][0].supply === "constant" ? 2 : 0;
    return showMore([...groups].sort((a, b) => rank(a) - rank(b)), MOST_TREE_ITEMS, "item", shown => shown.map(group => {
        const [path, members] = group;
        if (isLeaf(group) && members[0].path !== path) {
            return treeArray(view, path, members);
        }
        return isLeaf(group) ? treeLeaf(view, path, lastName(path), members[0]) :
            treeFold(lastName(path), view.keys.some(key => isWithin(key, path)), () => treeBranch(view, path, members));
    }));
}

/** @type {(view: ChartsView) => void} */
function showTree(view) {
    const words = byId("search").value.toLowerCase().split(/[\s*]+/).filter(Boolean);
    const matches = ({path, about = ""}) => words.every(word => `${path} ${about || ""}`.toLowerCase().includes(word));
    const resources = view.run.resources.filter((_, i) => view.run.series[i] !== null).map(pooled).filter(matches);
    const fans = (view.run.fans || []).filter(matches);
    const named = namedCharts(view.run).filter(({name, about}) => matches({path: name, about}));
    fill(byId("tree"),
        named.length > 0 && treeFold("The model's charts", true, () =>
            named.map(({name, about}) => treeLeaf(view, `chart ${name}`, name, {unit: "", about}))),
        fans.length > 0 && treeFold("Across replicates", true, () =>
            fans.map(fan => treeLeaf(view, `fan ${fan.path}`, fan.path, fan))),
        !words.length ? treeBranch(view, "", resources) : [
            note(counted(resources.length, "resource matches", "resources match")),
            showMore(resources, MOST_TREE_ITEMS, "resource", shown =>
                shown.map(resource => treeLeaf(view, resource.path, resource.path, resource))),
        ]);
}
