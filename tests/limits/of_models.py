"""The limits in docs/model.md, formulas.md, units.md, studies.md, budgets.md and running.md."""
from trial import CRITERION, HEAD, MIB, limit, model, padded, series, stored, write


def formula(text: str, others: str = "") -> list[str]:
    return model(f'resources: {{x: {{formula: "day()", initial: 0}}, y: {{formula: "{text}"}}}}\n{others}')


@limit(64 * MIB, "64 MiB", costly=True)
def model_bytes(n: int) -> list[str]:
    write("model.yaml", padded(HEAD, n, "#"))
    return ["run", "model.yaml"]


@limit(100, "limit of 100 levels")
def yaml_nesting(n: int) -> list[str]:
    return model("objects: " + "{a: {objects: " * (n // 2 - 1) + ("{a: {objects: {}}}" if n % 2 else "{a: {}}") + "}}" * (n // 2 - 1))


@limit(990, "limit of 10000000 keys and values", by=10, costly=True)
def yaml_values_in_ten_thousands(n: int) -> list[str]:
    return model(f"types:\n  t: &t {{resources: {{{series('r@: 1', 5000)}}}}}\n" + series("  t@: *t", n - 1, "\n"))


@limit(32, "deeper than the limit of 32")
def includes(n: int) -> list[str]:
    for number in range(1, n + 1):
        write(f"{number}.yaml", f"include: [{number + 1}.yaml]" if number < n else "resources: {x: 1}")
    return model("include: [1.yaml]")


@limit(2_000_000, "limit of 2000000 objects", costly=True)
def objects(n: int) -> list[str]:
    return model(f"objects: {{a: {{each: {{count: {n - 2}, type: {{}}}}}}}}")  # with `a` and the root


@limit(64, "limit of 64")
def object_nesting(n: int) -> list[str]:
    types = "".join(f"  t{depth}: {{objects: {{a: {{type: t{depth + 1}}}}}}}\n" for depth in range(1, n))
    return model(f"objects: {{a: {{type: t1}}}}\ntypes:\n{types}  t{n}: {{}}")


@limit(64, "limit of 63 others")
def types_on_types(n: int) -> list[str]:
    types = "".join(f"  t{depth}: {{type: t{depth + 1}}}\n" for depth in range(1, n))
    return model(f"objects: {{a: {{type: t1}}}}\ntypes:\n{types}  t{n}: {{}}")


@limit(1000, "the limit is 1000")
def alternatives(n: int) -> list[str]:
    model(f"one_of: {{{series('c@: {}', n)}}}")
    return ["check", "model.yaml"]


@limit(256, "more than 256 structures")
def structures(n: int) -> list[str]:
    model(f"resources: {{x: {{values: [{series('c@', n)}], value: c1}}}}\n"
          f"objects: {{a: {{chosen_by: x, one_of: {{{series('c@: {}', n)}}}}}}}")
    return ["check", "model.yaml"]


@limit(10_000_000, "limit of 10000000 resources", by=2000, costly=True)
def resources(n: int) -> list[str]:
    return model(f"objects: {{a: {{each: {{count: {n // 1000}, type: {{resources: {{{series('r@: 1', 999)}}}}}}}}}}}")


@limit(10_000, "10000")
def category_words(n: int) -> list[str]:
    return model(f"resources: {{x: {{values: [{series('w@', n)}], value: w{n}}}}}")


@limit(10**9, "'priority'")
def priority(n: int) -> list[str]:
    return model(f"resources: {{x: {{formula: 1, priority: {n}}}, y: {{formula: 1, priority: {-n}}}}}")


@limit(500_000, "500000 different priorities", costly=True)
def priorities(n: int) -> list[str]:
    return model(f"objects: {{a: {{each: {{count: {n}, type: {{resources: {{x: {{formula: 1, priority: index}}}}}}}}}}}}")


@limit(10_000, "10000")
def track_steps(n: int) -> list[str]:
    return model(f"processes: {{p: {{track: [{series('{wait: 1 s}', n)}]}}}}")


@limit(1000, "1000")
def track_locals(n: int) -> list[str]:
    return model(f"processes: {{p: {{local: {{{series('v@: 0', n)}}}, track: [{{wait: 1 s}}]}}}}")


@limit(10_000_000, "10000000", costly=True)
def initiators(n: int) -> list[str]:
    return model(f"processes: {{p: {{initiators: {n}, track: [{{wait: 2 d}}]}}}}")


@limit(200, "nest 200 deep")
def formula_nesting(n: int) -> list[str]:
    return formula("(" * n + "x" + ")" * n)


@limit(2000, "chain 2000 operations")
def formula_chain(n: int) -> list[str]:
    return formula("x" + " + x" * n)


@limit(2001, "2001")
def function_arguments(n: int) -> list[str]:
    return formula(f"max({series('x', n)})")


@limit(4000, "4096", by=97)
def process_values(n: int) -> list[str]:
    return model(f"resources: {{{series('r@: {}', n)}}}\nprocesses: {{p: {{formulas: {{{series('r@: day()', n)}}}}}}}")


@limit(1000, "from 1 to 1000")
def stages_of_a_delay(n: int) -> list[str]:
    return formula(f"delay(x, 2 d, {n})")


@limit(10_000_000, "from 1 to 10000000")
def prev_count(n: int) -> list[str]:
    return formula(f"prev(x, {n})")


@limit(50_000_000, "50000000 members", by=10_000, costly=True)
def set_members(n: int) -> list[str]:
    return model("objects:\n  a: {each: {count: 10000, type: {resources: {x: {formula: day()}}}}}\n"
                 f"  b: {{each: {{count: {n // 10_000}, type: {{resources: {{y: {{formula: 'sum(a, x)'}}}}}}}}}}")


@limit(50_000_000, "50000000 members", by=10_000, costly=True)
def members_found_on_the_map(n: int) -> list[str]:
    return model("crs: local\ngeometry: POINT(0 0)\nobjects:\n"
                 "  a: {each: {count: 10000, type: {resources: {x: {formula: day()}}}}}\n"
                 f"  b: {{each: {{count: {n // 10_000}, type: {{resources: {{y: {{formula: 'sum(within(a, 1 m), x)'}}}}}}}}}}")


def counted_loop(n: int, executor: str) -> list[str]:
    return model("processes:\n  p:\n    local: {i: 0}\n"
                 f"    track: [{{name: again, {executor}, next: 'if(i < {n}, again, stop)'}}]")


@limit(5_000_000, "no time passes", by=100, status=1, costly=True)
def steps_at_an_instant(n: int) -> list[str]:
    return counted_loop(n, "formulas: {i: i + 1}")


@limit(200_000, "no time passes", by=100, status=1, costly=True)
def queries_at_an_instant(n: int) -> list[str]:
    return counted_loop(n, "sql: {source: model, query: 'SELECT :was + 1 AS i'}, inputs: {was: i}, outputs: [i]")


@limit(200, "at most 200 bytes")
def unit_bytes(n: int) -> list[str]:
    return model(f"resources: {{x: {{value: 1, unit: '{'1.'.ljust(n - 2, '0')} m'}}}}")


@limit(99, "between -99 and 99")
def unit_power(n: int) -> list[str]:
    return model(f"resources: {{x: {{value: 1, unit: m{n}}}, y: {{value: 1, unit: m-{n}}}}}")


@limit(32, "limit of 32 currencies")
def currencies(n: int) -> list[str]:
    codes = ("AED ARS AUD BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JPY KRW KZT MXN MYR NOK NZD "
             "PLN RUB SEK USD ZAR").split()
    return model(f"resources: {{{', '.join(f'in_{code}: 1 {code}' for code in codes[:n])}}}")


@limit(10_000, "10000", by=100, costly=True)
def situations(n: int) -> list[str]:
    model(f"objects: {{a: {{one_of: {{{series('c@: {}', 100)}}}}}, b: {{one_of: {{{series('c@: {}', n // 100)}}}}}}}{CRITERION}")
    return ["compare", "model.yaml"]


@limit(1_000_000, "limit of 1000000 runs", by=2, costly=True)
def study_runs(n: int) -> list[str]:
    model("one_of: {a: {}, b: {}}" + CRITERION)
    return ["compare", "model.yaml", "--replicates", str(n // 2)]


@limit(1_000_000, "more than 1000000 periods")
def criterion_periods(n: int) -> list[str]:
    model("criteria: {c: {value: 1, per: 1s}}", f"situ: 1\ntime: {{start: 2020-01-01, end: 2020-01-01 + {n} s}}\n")
    return ["compare", "model.yaml"]


@limit(1000, "at most 1000 constants", costly=True)
def correlated_constants(n: int) -> list[str]:
    pairs = ", ".join(f"[c{number - 1}, c{number}, 0.3]" for number in range(1, n))
    constants = ", ".join(f"c{number}: {{value: exponential(1)}}" for number in range(n))
    return model(f"resources: {{{constants}}}\ncorrelations: [{pairs}]")


@limit(1024, "1024", costly=True)
def study_jobs(n: int) -> list[str]:
    model(CRITERION)
    return ["compare", "model.yaml", "--jobs", str(n), "--replicates", str(n)]


@limit(5_000_000, "5000000 balances", costly=True)
def budget_balances(n: int) -> list[str]:
    run = model("resources: {x: {initial: 0, unit: m, rate: 1 m/d}}", f"situ: 1\ntime: {{start: 2020-01-01, end: 2020-01-01 + {n} s}}\n")
    return ["budget", stored(run), "--every", "1s"]


@limit(1000, "1000")
def explain_depth(n: int) -> list[str]:
    chain = "".join(f"  r{number}: {{formula: r{number + 1} + 1}}\n" for number in range(n))
    return ["explain", stored(model(f"resources:\n{chain}  r{n}: 0")), "r0", "2020-01-01", "--depth", str(n)]
