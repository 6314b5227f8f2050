/* The page that opens a model: a new one, one of the project's, or a copy of an example. */
/* global askText, button, formField, html, icon, project, server, shell, showDialog, textBox, whenPageStarts */

const MOST_MODELS_LISTED = 60;

/** @type {(stem: string, isTaken: (name: string) => boolean) => string} */
function unusedName(stem, isTaken) {
    let name = stem;
    for (let number = 2; isTaken(name); number++)
        name = `${stem}-${number}`;
    return name;
}

/** @returns {Promise<unknown>} */
function startFromNothing() {
    const year = new Date().getFullYear() + 1;
    const [title, start, end, step] = [["title", "New model"], ["start", `${year}-01-01`], ["end", `${year + 10}-01-01`], ["step", "1d"]]
        .map(([key, value]) => textBox({key, value, required: true}));
    const act = async () => {
        const [name, ...time] = [title, start, end, step].map(({input}) => input.value.trim());
        if (!time.slice(0, 2).every(text => /^\d{4}-\d\d-\d\d(T\d\d:\d\d)?$/.test(text)) || time[1] <= time[0])
            throw new Error("Write the dates as 2030-01-31, with the end after the start.");
        if (!/^[\d.]+ ?(ms|s|min|h|d|wk|mo|yr)$/.test(time[2]))
            throw new Error("Write the step as 15min, 1h, 1d, 1wk, 1mo or 1yr.");
        const file = `${unusedName("model", stem => project.files.includes(`${stem}.yaml`))}.yaml`;
        const quoted = /^\p{L}[\p{L}\d ]*$/u.test(name) && !/^null$/i.test(name) ? name : JSON.stringify(name);
        await project.edit([{file, version: null, text: `situ: 1\nname: ${quoted}\ntime: {start: ${time[0]}, end: ${time[1]}, step: ${time[2]}}\n`}],
            `Make ${file}`);
        project.done.pop();
        project.openModel(file);
        shell.show("palette");
    };
    const closed = showDialog({title: "A new model", buttons: [{label: "Start", kind: "primary", act}], body: [formField("Title", title.element),
        html("div", {class: "side-by-side"}, formField("Start", start.element), formField("End", end.element), formField("Step", step.element)),
        html("p", {class: "note"}, "You can change all of these later.")]});
    title.input.select();
    return closed;
}

/** @type {(example: string, title: string) => Promise<unknown>} */
const startFromExample = (example, title) => askText({
    title, label: "Copy it into the folder", help: `It will lie in ${server.folder}.`, confirm: "Copy and open",
    value: unusedName(example, name => project.files.some(file => `${file}/`.startsWith(`${name}/`))),
    act: async folder => {
        await server.call("example_copy", {example, folder});
        await project.look();
        project.openModel(`${folder}/model.yaml`);
    },
});

/** Only a model's main file has the key `situ`.
 * @returns {Promise<{file: string, title: string}[]>} */
async function listModels() {
    const models = [], depth = file => file.split("/").length;
    for (const file of project.files.filter(name => /\.ya?ml$/i.test(name)).sort((a, b) => depth(a) - depth(b)).slice(0, MOST_MODELS_LISTED)) {
        const {text} = await server.call("file_read", {file}).catch(() => ({text: ""}));
        if (/^\uFEFF?situ *:/m.test(text))
            models.push({file, title: text.match(/^name: *["']?(.*?)["']? *(#.*)?$/m)?.[1] || file});
    }
    return models;
}

/** @returns {Promise<void>} */
async function showStartPage() {
    const [models, {examples}] = await Promise.all([listModels(), server.call("examples")]);
    const card = (id, iconName, title, text, click) =>
        button([icon(iconName), html("span", {}, html("b", {}, title), html("small", {}, text))], click, {class: "start-card", "data-start": id});
    const example = ({name, readme}) => {
        const [heading, about = ""] = readme.split("\n\n"), title = heading.replace(/^# */, "") || name;
        return card(name, "logo", title, about.replace(/\n/g, " ").replace(/`|\[|\]\(.*?\)/g, ""), () => startFromExample(name, title));
    };
    const first = card("nothing", "plus", "A new model", "Begin with an empty diagram, and drag ponds, rivers and formulas onto it.",
        startFromNothing);
    shell.setCover(html("div", {class: "start-page"}, html("h1", {}, "What would you like to model?"),
        html("p", {class: "note"}, "Your work is saved as you go, in ", html("code", {}, server.folder), ". ",
            project.model && button(`Back to ${project.model}`, () => shell.setCover(null), {class: "link"})),
        html("div", {class: "start-cards"}, first, models.map(({file, title}) =>
            card(file, "folder", title, file, () => file === project.model ? shell.setCover(null) : project.openModel(file)))),
        html("h2", {class: "heading"}, "Or begin from an example"), html("div", {class: "start-cards"}, examples.map(example))));
    first.focus();
}

whenPageStarts(() => {
    shell.addCommand({id: "new-model", title: "New model…", icon: "plus", menu: "file", run: startFromNothing});
    shell.addCommand({id: "start-page", title: "Open a model or an example…", icon: "folder", keys: "Alt+O", menu: "file", run: showStartPage});
    const follow = () => project.model ? shell.setCover(null) : showStartPage();
    project.on("model", follow);
    follow();
});
