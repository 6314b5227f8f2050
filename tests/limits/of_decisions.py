"""The limits in docs/decisions.md."""
from trial import limit, model, write


@limit(5000, "5000 rows and 100 columns")
def rows_of_a_decision_table(n: int) -> list[str]:
    write("t.csv", "x,out\n" + "".join(f"< {i},{i}\n" for i in range(n)))
    return model("resources: {x: {formula: day()}, out: {decide: t.csv, hit: first, defaults: {out: 0}}}")


@limit(100, "5000 rows and 100 columns")
def columns_of_a_decision_table(n: int) -> list[str]:
    write("t.csv", "".join(f"x{i}," for i in range(n - 1)) + "out\n" + "> 0," * (n - 1) + "1\n")
    return model("resources: {" + "".join(f"x{i}: 1, " for i in range(n - 1)) + "out: {decide: t.csv, defaults: {out: 0}}}")


@limit(200, "200 different bounds")
def moving_bounds_of_a_decision_table(n: int) -> list[str]:
    write("t.csv", "x,out\n" + "".join(f"< month() + {i},{i}\n" for i in range(n)))
    return model("resources: {x: {formula: day()}, out: {decide: t.csv, hit: first}}")
