"""The limits in docs/solvers.md."""
from trial import limit, model


@limit(100_000, "100000 adaptive stocks", costly=True)
def adaptive_stocks(n: int) -> list[str]:
    stock = "{resources: {x: {initial: 1, method: adaptive, rate: -x / 9 d}}}"
    return model(f"objects: {{a: {{each: {{count: {n}, type: {stock}}}}}}}")


@limit(10, "2 million steps", by=290, status=1, costly=True)
def solver_steps_in_thousands_of_radians(n: int) -> list[str]:
    """An oscillator takes some ten steps for each radian."""
    return model(f"method: adaptive\nresources: {{x: {{initial: 0, rate: {n}e3 * y / 1 d}}, y: {{initial: 1, rate: -{n}e3 * x / 1 d}}}}")
