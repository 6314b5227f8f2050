/* What it takes to repeat a run. */
/* global REPORT, RUNS, STUDY, byId, fill, formatNumber, formatTime, html, leftOut, note, pooled, showMore, table */
/* exported showRepeat, shellWord */

/** @type {(word: string) => string} */
const shellWord = word => /^[\p{L}\d_.,:=/+-]+$/u.test(word) ? word : `'${word.replace(/'/g, "'\\''")}'`;

/** @type {(option: string, values: string[]) => string[]} */
const repeated = (option, values) => values.flatMap(value => [option, value]);

/** @type {(run: Run, words: string[]) => HTMLElement} */
const commandBox = (run, words) => html("pre", {class: "command"},
    ["situ", ...words, "--seed", run.seed, ...(run.answers.count ? ["--answers", "ANSWERS.csv"] : [])].map(shellWord).join(" "));

/** A choice that all situations share was fixed, or had no alternative.
 * @type {(run: Run) => HTMLElement} */
function studyCommand(run) {
    const isFixed = choice => STUDY.count === STUDY.situations.length &&
        STUDY.situations.every(({name}) => name.split(" ").includes(choice));
    const settings = new Set([run, ...RUNS.filter(other => other.situation)].flatMap(other => other.settings));
    return commandBox(run, ["compare", run.file, "--replicates", String(STUDY.replicates),
        ...repeated("--choose", run.choices.filter(isFixed)), ...repeated("--set", [...settings])]);
}

/** Only a study runs later replicates.
 * @type {(run: Run) => HTMLElement} */
const runCommand = run => commandBox(run, [
    ...(run.replicate ? ["compare", run.file, "--replicates", String(run.replicate + 1)] : ["run", run.file]),
    ...repeated("--choose", run.choices), ...repeated("--set", run.settings), ...repeated("--record", run.record),
    ...repeated("--override", run.overrides)]);

/** @type {(analysis: Analysis) => Content} */
const analysisCommand = ({number, seed, details: {words}}) => words &&
    [note(`Analysis ${number}`), html("pre", {class: "command"}, ["situ", ...words, "--seed", seed].map(shellWord).join(" "))];

/** @type {(run: Run) => void} */
function showRepeat(run) {
    const facts = [
        ["Store", `${REPORT.store}, run ${run.number}`], ["Model", run.file], ["Begun", run.created.replace("T", " ").replace("Z", " UTC")],
        ["Version", `Situ ${run.version}`], ["Build", run.build], ["Seed", run.seed],
        ["Replicate", (run.situation || run.replicate) && String(run.replicate)],
        ["Choices", run.choices.join("\n")], ["Settings", run.settings.join("\n") || "none"], ["Recorded", run.record.join(", ")],
        ["Coordinates", run.map.count && run.crs],
    ];
    const row = ({name, sha256, size, isFile}) => html("tr", {}, html("td", {}, name, !isFile && html("small", {}, " (as read)")),
        html("td", {class: "number"}, formatNumber(size)), html("td", {class: "hash"}, html("code", {}, sha256)));
    const analyses = REPORT.analyses.map(analysisCommand).filter(Boolean);
    fill(byId("repeat-body"), analyses, analyses.length > 0 && note(`Run ${run.number}`),
        run.parent ? html("p", {}, `This run is a branch: repeat run ${run.parent} until ${formatTime(run.branched)}, and ` +
            "resume it with the files and settings below.") : [
            run.situation && [note("The study"), studyCommand(run), note("This situation's first replicate")],
            runCommand(run),
            run.answers.count > 0 && note("ANSWERS.csv holds the answers that were given, in the columns time, resource and value."),
        ],
        html("dl", {}, facts.map(([term, text]) => text ? [html("dt", {}, term), html("dd", {}, text)] : null)),
        showMore(run.files.items.map(pooled), 30, "file", shown =>
            html("div", {class: "panel"}, table(["File", "#Bytes", "SHA-256"], shown.map(row)))),
        leftOut(run.files, "file"));
}
