"""The limits in docs/analysis.md."""
from trial import CRITERION, limit, model, series

DRAWN = 'resources: {x: {value: "uniform(0, 1)"}}' + CRITERION


@limit(100_000_000, "100000000")
def runs_of_an_analysis(n: int) -> list[str]:
    return ["sample", model(DRAWN)[1], "--replicates", "2", "--runs", str(n)]


@limit(1833, "limit for Sobol's indices is 1833", costly=True)
def factors_of_sobol(n: int) -> list[str]:
    file = model(f"resources: {{{series('x@: 0', n)}}}\nvary: {{{series('x@: [0, 1]', n)}}}" + CRITERION)[1]
    return ["sensitivity", file, "--runs", str(2 * n + 4)]
