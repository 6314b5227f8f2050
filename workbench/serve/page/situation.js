/* The choice of the situation that is shown and run: an alternative for each `one_of`. */
/* global button, fill, formField, html, icon, note, shell, showDialog, state, whenPageStarts */
/* exported chooseAlternative */

const MOST_CHOICE_FIELDS = 200;

/** The choices within the object go, since they were those of its old alternative.
 * @type {(object: string, name: string) => void} */
function chooseAlternative(object, name) {
    const others = state.choices.filter(choice => !choice.startsWith(`${object}=`) && !(object && choice.startsWith(`${object}.`)));
    state.set({choices: [...others, `${object}=${name}`]});
}

/** @type {(choice: OutlineChoice, label: string) => HTMLElement} */
function alternativeField({object, names, chosen, changing}, label) {
    return formField(label, html("select", {"data-choice": object, disabled: changing, change: event => chooseAlternative(object, event.target.value)},
        names.map(name => html("option", {value: name, selected: name === chosen}, name))), changing && "The run makes this choice, and starts with this one.");
}

/** Draws again after each load, and keeps the focus on its field.
 * @type {(element: HTMLElement, content: Content) => void} */
function fillChoices(element, content) {
    const focused = element.contains(document.activeElement) ? document.activeElement.getAttribute("data-choice") : null;
    fill(element, content);
    [...element.querySelectorAll("select")].find(select => select.dataset.choice === focused)?.focus();
}

/** @type {() => Promise<void>} */
async function showSituation() {
    const body = html("div", {class: "situation"});
    const draw = () => fillChoices(body, [note("The page shows and runs these alternatives. The model's files stay as they are."),
        state.outline.choices.slice(0, MOST_CHOICE_FIELDS).map(choice => alternativeField(choice, choice.object || "The model"))]);
    const stop = state.on("outline", draw);
    draw();
    await showDialog({title: "Situation", body, cancel: "", buttons: [{label: "As the model has it", act: () => state.set({choices: []})},
        {label: "Done", kind: "primary"}]});
    stop();
}

/** An edit may take away an alternative that the page has chosen, which must not pass for an error in the model.
 * @type {() => void} */
function dropLostChoices() {
    const isLost = choice => state.problems.some(({file, text}) => {
        const [object, name] = choice.split("=");
        return file === `--choose ${choice}` || text.includes(`${object && `'${object}'`} has no alternative '${name}'`);
    });
    if (state.choices.some(isLost))
        state.set({choices: state.choices.filter(choice => !isLost(choice))});
}

whenPageStarts(() => {
    const opener = button("", showSituation, {id: "situation", class: "tool", hidden: true}), section = shell.addSection("inspector", 1);
    const open = () => state.outline?.choices.filter(({changing}) => !changing) ?? [];
    shell.addToBar("file", opener, 80);
    shell.addCommand({id: "situation", title: "Choose the situation…", icon: "branch", keys: "Alt+C", menu: "view", enabled: () => open().length > 0, run: showSituation});
    state.on("outline", () => {
        opener.hidden = !open().length;
        opener.title = ["Choose the situation (Alt+C)", ...open().slice(0, 20).map(({object, chosen}) => `${object}: ${chosen}`)].join("\n");
        fill(opener, icon("branch"), html("span", {}, open().slice(0, 20).map(({chosen}) => chosen).join(" · ")));
        dropLostChoices();
    });
    state.on("item", () => {
        const choice = state.item?.kind === "object" && state.outline?.choices.find(({object}) => object === state.item.path);
        fillChoices(section, choice && alternativeField(choice, "Alternative"));
    });
});
