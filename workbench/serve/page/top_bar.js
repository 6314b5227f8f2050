/* The shell's own commands: the main menu, the palette, and showing and hiding the areas. */
/* global askChoice, button, html, icon, shell, showDialog, showMenu, state, table, whenPageStarts */

const MENU_GROUPS = ["file", "edit", "run", "view", "help"];

/** @type {(anchor: Element) => Promise<void>} */
function showMainMenu(anchor) {
    const groups = MENU_GROUPS.map(group => [...shell.commands.values()].filter(({menu}) => menu === group)).filter(group => group.length);
    return showMenu(groups.flatMap(group => [null, ...group.map(command =>
        ({label: command.title, icon: command.icon, keys: command.keys, run: command.run, disabled: !command.enabled()}))]).slice(1), anchor);
}

/** @type {() => Promise<void>} */
async function chooseCommand() {
    const commands = [...shell.commands.values()].filter(({enabled}) => enabled());
    const run = await askChoice("Find a command", text => commands.filter(({title}) => title.toLowerCase().includes(text.toLowerCase()))
        .map(({title, keys, run}) => ({label: title, detail: keys?.split(" ")[0], value: run})));
    await run?.();
}

/** @type {() => Promise<void>} */
function showKeys() {
    const rows = [...shell.commands.values()].filter(({keys}) => keys).map(({title, keys}) =>
        html("tr", {}, html("td", {}, title), html("td", {}, keys.split(" ").map(key => [html("kbd", {}, key), " "]))));
    return showDialog({title: "Keys", body: table(["To", "Press"], rows)});
}

/** @type {(step: number) => void} */
function focusNextArea(step) {
    const open = Object.values(shell.areas).filter(({inView}) => inView);
    const at = open.findIndex(({element}) => element.contains(document.activeElement));
    open[(at + step + open.length) % open.length].inView.tab.focus();
}

/** @type {(name: AreaName, title: string, iconName: string, keys: string) => HTMLElement} */
function areaSwitch(name, title, iconName, keys) {
    const area = shell.areas[name];
    shell.addCommand({id: `area-${name}`, title: `Show or hide ${title}`, icon: iconName, keys, menu: "view",
        run: () => area.change({closed: !area.layout.closed})});
    const element = shell.commandButton(`area-${name}`);
    shell.followers.push(() => element.setAttribute("aria-pressed", String(!area.layout.closed)));
    return element;
}

whenPageStarts(() => {
    const title = html("span", {id: "model-name"}, "Situ");
    const menu = button([html("span", {class: "logo"}, icon("logo")), title, icon("down")], () => showMainMenu(menu),
        {id: "main-menu", "aria-haspopup": "menu", title: "Menu"});
    shell.addToBar("file", menu, 0);
    state.on("outline", () => {
        const name = state.outline?.name || state.outline?.model;
        title.textContent = name || "Situ";
        document.title = name ? `${name} · Situ` : "Situ";
    });
    state.on("outline item run stale", () => shell.refresh());

    const text = areaSwitch("beside", "the text", "text", "Alt+T");
    text.append("Text");
    shell.addToBar("status", html("div", {class: "area-switches"}, text, areaSwitch("left", "the tree", "paneLeft", "Alt+L"),
        areaSwitch("below", "the charts", "paneBelow", "Alt+B"), areaSwitch("right", "the inspector", "paneRight", "Alt+I")), 100);
    shell.addCommand({id: "next-area", title: "Go to the next area", keys: "F6", whileTyping: true, run: () => focusNextArea(1)});
    shell.addCommand({id: "previous-area", title: "Go to the area before", keys: "Shift+F6", whileTyping: true, run: () => focusNextArea(-1)});
    shell.areas.centre.panes.forEach(({id, title}, i) =>
        shell.addCommand({id: `show-${id}`, title: `Go to the tab ${title}`, keys: `Alt+${i + 1}`, run: () => shell.show(id)}));
    shell.addCommand({id: "commands", title: "Find a command…", icon: "search", keys: "Ctrl+K", menu: "help", run: chooseCommand});
    shell.addCommand({id: "keys", title: "Keys", icon: "help", keys: "?", menu: "help", run: showKeys});
}, 100);
