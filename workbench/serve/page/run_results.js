/* Fetches a run's series, in the form that the shared charts draw. */
/* global roundWithin, server, unpackObservations, unpackSeries */
/* exported loadResults */

/**
 * @typedef {Results & {named: Map<string, {paths: string[], count: number}>, unrecorded: Set<string>, isThinned: boolean}} LoadedResults
 *     `named` gives, for each path that was asked for, the first of the `count` resources that it stands for.
 * @typedef {{paths: string[], span: ?Span, brief: boolean, observations: boolean}} ResultsWanted
 *     A long series is thinned less within `span`, and more if it is to be `brief`.
 */

/** The last that was fetched of each state of a run.
 * @type {WeakMap<RunAccount, {key: string, results: LoadedResults}>} */
const loadedResults = new WeakMap();

/** @type {(run: RunAccount, wanted: ResultsWanted) => Promise<LoadedResults>} */
async function loadResults(run, {paths, span, brief, observations}) {
    const [from, to] = span ? roundWithin(span, [run.start, run.end]) : [], known = loadedResults.get(run);
    const keyOf = isThinned => JSON.stringify([paths, observations, isThinned && [from, to, brief]]);
    if (known && known.key === keyOf(known.results.isThinned))
        return known.results;
    const answer = await server.call("run_series", {run: run.id, paths, from, to, brief, observations}), pooled = index => answer.pool[index];
    /** @type {Map<string, {resource: Resource, recorded: boolean, series: ?Series}>} */
    const byPath = new Map(answer.named.flatMap(({elements}) => elements).map(({resource, recorded, series}) =>
        [resource.path, {resource, recorded, series: series === null || resource.kind === "geometry" ? null : unpackSeries(pooled(series), pooled)}]));
    const named = new Map(paths.map((path, i) => [path, {paths: answer.named[i].elements.map(({resource}) => resource.path), count: answer.named[i].count}]));
    const find = path => byPath.get(path) || (named.get(path)?.count === 1 ? byPath.get(named.get(path).paths[0]) : null);
    const measured = observations ? unpackObservations(answer.observations, pooled).items : [];
    const results = {
        number: 1, label: "this run", state: run.state, start: run.start, end: run.end, reached: run.reached, stops: answer.stops, period: answer.period, named,
        unrecorded: new Set([...byPath.keys()].filter(path => !byPath.get(path).recorded)),
        isThinned: [...byPath.values()].some(({series}) => series && series.kept !== "all"),
        resourceOf: path => find(path)?.resource, seriesOf: path => find(path)?.series ?? null,
        observationOf: name => measured.find(observation => observation.name === name),
    };
    loadedResults.set(run, {key: keyOf(results.isThinned), results});
    return results;
}
