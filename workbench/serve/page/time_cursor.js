/* The time cursor in the bar: `state.cursor`, which the charts, the diagram, the map and the rules all follow. */
/* global formatTime, html, parseTime, shell, state, textField, whenPageStarts */

const CURSOR_STEPS = [864e5, 36e5, 6e4, 1e3, 1], LEAST_CURSOR_STEPS = 48;

/** @type {() => {start: number, end: number, step: number}} */
function cursorScale() {
    const {start, end} = state.run;
    return {start, end, step: CURSOR_STEPS.find(step => (end - start) / step >= LEAST_CURSOR_STEPS) || 1};
}

/** @type {(time: number) => void} */
const moveCursorTo = time => state.set({cursor: Math.min(Math.max(time, state.run.start), state.run.end)});

whenPageStarts(() => {
    const range = /** @type {HTMLInputElement} */ (html("input", {type: "range", id: "cursor-range", min: 0, "aria-label": "Time cursor",
        input: () => moveCursorTo(cursorScale().start + Number(range.value) * cursorScale().step)}));
    const field = textField("", {id: "cursor-time", "aria-label": "Time at the cursor", title: "A time such as 2030-06-30 or 2030-06-30 12:00", change: () => {
        const time = parseTime(field.value);
        if (!Number.isNaN(time)) {
            moveCursorTo(time);
            draw();
        }
        field.setAttribute("aria-invalid", String(Number.isNaN(time)));
    }});
    const draw = () => {
        const {run, cursor} = state;
        range.disabled = field.disabled = !run;
        field.value = run && cursor !== null ? formatTime(cursor) : "";
        field.style.width = `${Math.max(field.value.length, 10) - 0.5}ch`;
        field.removeAttribute("aria-invalid");
        range.setAttribute("aria-valuetext", field.value);
        const {start, end, step} = run ? cursorScale() : {start: 0, end: 1, step: 1};
        range.max = String(Math.ceil((end - start) / step));
        range.value = String(run ? Math.round((cursor - start) / step) : 0);
        range.style.setProperty("--reached", `${run ? 100 * (run.reached - start) / (end - start) : 0}%`);
    };
    shell.addToBar("time", range, 10);
    shell.addToBar("time", field, 20);
    for (const [id, title, keys, sign] of /** @type {[string, string, string, number][]} */ ([
        ["cursor-back", "Move the time cursor back", ",", -1], ["cursor-on", "Move the time cursor on", ".", 1]]))
        shell.addCommand({id, title, keys, enabled: () => Boolean(state.run), run: () => moveCursorTo(state.cursor + sign * cursorScale().step)});
    state.on("run cursor", draw);
    draw();
});
