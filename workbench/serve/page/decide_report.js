/* The dialog that saves a report into the project. */
/* global formField, formatNumber, html, project, selectBox, server, showDialog, showNotice, state, textBox */
/* exported saveReport */

/** The first of the results is offered first. A plain run is always on offer.
 * @type {(results: {title: string, run: number}[], answers?: string) => Promise<void>} */
async function saveReport(results, answers) {
    const subject = selectBox("subject", [...results.map(({title, run}) => [String(run), title]), ["", "A new run of the model"]], String(results[0]?.run ?? ""));
    const name = textBox({key: "file", value: `${project.model.replace(/\.[^./]*$/, "")}.html`, required: true});
    const [others, budgets] = /** @type {HTMLInputElement[]} */ (["others", "budgets"].map(key => html("input", {type: "checkbox", name: key, checked: true})));
    const status = html("p", {class: "note", role: "status"}), abort = new AbortController(), {signal} = abort;
    name.input.autofocus = true;
    const act = async () => {
        const file = name.input.value.trim();
        status.textContent = "Making the report…";
        try {
            const run = Number(subject.value) || (await server.call("decide_start", {kind: "run", choices: state.choices, answers}, {signal})).run;
            const {size} = await server.call("decide_save_report", {run, file, withOthers: others.checked, withBudgets: budgets.checked}, {signal});
            showNotice(`Saved ${server.folder}/${file} (${formatNumber(size / 1e6, 2)} MB). It opens in any browser, without Situ.`);
        } finally {
            status.textContent = "";
        }
    };
    await showDialog({title: "Save the report", buttons: [{label: "Save", kind: "primary", act}], body: [
        formField("Of", subject), formField("File", name.element, "In the project's folder. It replaces only an earlier report."),
        html("label", {class: "line"}, others, " With the latest of each other analysis"),
        html("label", {class: "line"}, budgets, " With budgets, for which the runs are repeated"), status]});
    abort.abort();
}
