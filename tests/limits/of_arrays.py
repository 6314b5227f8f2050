"""The limits in docs/arrays.md."""
from trial import limit, model, series, write


def dimensions(**counts: int) -> str:
    return "dimensions:\n" + "".join(f"  {name}: [{series('e@', count)}]\n" for name, count in counts.items())


@limit(3, "the limit is 3")
def dimensions_of_an_array(n: int) -> list[str]:
    return model(dimensions(d1=2, d2=2, d3=2, d4=2) + f"resources: {{x: {{over: [{series('d@', n)}], value: 1}}}}")


@limit(10_000, "from 1 to 10000")
def elements_of_a_dimension(n: int) -> list[str]:
    return model(dimensions(a=n) + "resources: {x: {over: a, value: 1}}")


@limit(1000, "the limit is 1000000", costly=True)
def elements_of_an_array_in_thousands(n: int) -> list[str]:
    return model(dimensions(a=n, b=1000) + "resources: {x: {over: [a, b], initial: 0, rate: 1 / 1 d}}")


@limit(1000, "limit of 10000000 terms", costly=True)
def terms_of_a_sum_in_ten_thousands(n: int) -> list[str]:
    return model(dimensions(a=n, b=10_000) + 'resources: {x: {over: b, formula: day()}, y: {over: a, formula: "sum(b, x)"}}')


@limit(1000, "1000 elements in all")
def elements_in_ports(n: int) -> list[str]:
    write("copy.clp", "(defrule copy (x ?a ?x) => (assert (y ?a ?x)))")
    return model(dimensions(a=n) + "resources: {x: {over: a, value: 1 t}, y: {over: a, unit: t, range: [0, 5]}}\n"
                 "processes: {p: {rules: copy.clp, inputs: [x], outputs: [y as kg]}}")
