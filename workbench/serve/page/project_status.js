/* Undo and redo, and what the user must know or decide about the files: whether they are saved, a change made outside, and
 * a module that is not trusted. */
/* global button, commonEnds, fill, html, plainText, project, server, shell, showDialog, state, whenPageStarts */

/** @type {(entry: OpenFile) => Promise<void>} */
async function compareVersions({file, text, saved}) {
    const [own, theirs] = [text, plainText(saved)].map(version => (version ?? "(no such file)").split("\n")), {head, tail} = commonEnds(own, theirs);
    const side = (title, lines) => html("div", {}, html("b", {}, title),
        html("pre", {tabindex: 0}, lines.slice(Math.max(0, head - 2), lines.length - Math.max(0, tail - 2)).join("\n")));
    const choice = await showDialog({title: `${file}, from line ${Math.max(1, head - 1)}`, wide: true,
        body: html("div", {class: "versions"}, side("Yours", own), side("The file's", theirs)),
        buttons: [{label: "Keep mine", value: "own"}, {label: "Take the file's", value: "theirs"}]});
    if (choice)
        await project.settle(file, choice === "own");
}

/** @type {() => Content} */
function describeSaving() {
    const unsaved = project.open.unsaved(), disputed = unsaved.find(({isDisputed}) => isDisputed), {fault, unkept} = project.open;
    if (server.isAway)
        return html("p", {}, "The server has stopped. ", !unkept.size ? "This browser keeps your edits, and saves them" : "Keep this tab open: it saves your edits",
            " once you start ", html("code", {}, `situ serve --port ${location.port}`), ` again in ${server.folder}.`);
    if (disputed)
        return [html("p", {}, `${disputed.file} was changed outside, where you have changed it too. Yours is not saved yet.`),
            button("Compare…", () => compareVersions(disputed)), button("Keep mine", () => project.settle(disputed.file, true)),
            button("Take the file's", () => project.settle(disputed.file, false))];
    return fault && unsaved.length > 0 && [html("p", {}, `Your edit is not saved, and runs do not see it: ${fault.message}`),
        button("Try again", () => project.open.save()), button("Give it up", () => Promise.all(unsaved.map(({file}) => project.settle(file, false))))];
}

/** @type {(question: {file: string, digest: string}) => Promise<boolean>} */
async function askTrust({file, digest}) {
    const isServer = file.includes("://"), text = file.endsWith(".c") ? await project.read(file).catch(() => null) : null;
    const warning = isServer ? "The model's queries run there with your rights, and can send it the project's data." :
        "A module is native code. It runs with all your rights, inside the project's folder and outside it.";
    const answer = await showDialog({title: `Trust ${file}?`, wide: Boolean(text), cancel: "Not now",
        body: [html("p", {}, warning, " Trust it only if you trust the model's author. You are asked again if it changes."),
            text && html("pre", {class: "module-text", tabindex: 0, autofocus: true}, text)],
        buttons: [{label: isServer ? "Trust and connect" : "Trust and load", act: () => server.call("trust", {digest})}]});
    return answer !== null;
}

whenPageStarts(() => {
    /** @type {Map<string, string>} */
    const digests = new Map();
    const review = async (file, digest) => await askTrust({file, digest}) && project.events.emit("change", {files: [file], outside: true});
    const draw = () => shell.setBanner("trust", digests.size > 0 && [html("p", {}, "This model needs your trust before it can load:"),
        [...digests].map(([file, digest]) => button(`Review ${file}…`, () => review(file, digest)))], "caution");
    server.on("untrusted", questions => {
        if (questions.some(({file, digest}) => digests.get(file) !== digest)) {
            questions.forEach(({file, digest}) => digests.set(file, digest));
            draw();
        }
    });
    /* While the user types the banner stays, so that the page does not jump, until a load shows that it is not needed. */
    const forget = () => {
        digests.clear();
        draw();
    };
    project.on("change model", change => change?.typing || forget());
    state.on("outline", () => digests.size > 0 && state.outline?.condition === "sound" && forget());
}, -20);

whenPageStarts(() => {
    const last = steps => steps[steps.length - 1]?.label, mark = html("span", {id: "saved-mark"});
    shell.addCommand({id: "undo", title: "Undo", icon: "undo", keys: "Ctrl+Z", whileTyping: false, menu: "edit",
        enabled: () => project.done.length > 0, run: () => project.undo()});
    shell.addCommand({id: "redo", title: "Redo", icon: "redo", keys: "Ctrl+Shift+Z Ctrl+Y", whileTyping: false, menu: "edit",
        enabled: () => project.undone.length > 0, run: () => project.redo()});
    shell.addCommand({id: "save", title: "Save (each edit is saved at once)", icon: "save", keys: "Ctrl+S", run: () => project.open.save()});
    const undo = shell.addToBar("file", shell.commandButton("undo"), 20), redo = shell.addToBar("file", shell.commandButton("redo"), 21);
    shell.addToBar("file", mark, 22);
    let shown = "";
    const draw = () => {
        const trouble = describeSaving(), words = html("div", {}, trouble).textContent, isSaved = !project.open.unsaved().length;
        if (words !== shown)
            shell.setBanner("saving", describeSaving(), "bad");
        shown = words;
        fill(mark, trouble && !isSaved ? "Not saved" : project.done.length + project.undone.length > 0 && (isSaved ? "Saved" : "Saving"));
        mark.classList.toggle("unsaved", Boolean(trouble) && !isSaved);
        undo.title = ["Undo (Ctrl+Z)", last(project.done)].filter(Boolean).join(": ");
        redo.title = ["Redo (Ctrl+Shift+Z)", last(project.undone)].filter(Boolean).join(": ");
        shell.refresh();
    };
    project.on("saving change", draw);
    server.on("away", draw);
    draw();
}, -20);
