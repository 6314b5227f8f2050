"""The limits in docs/library.md."""
from trial import limit, model, series

POND = "include: [situ:pool]\nobjects: {pond: {type: tank, resources: {capacity: 1, surface: 0, mass: 1}}}\n"


@limit(10_000, "from 1 to 10000", costly=True)
def substances(n: int) -> list[str]:
    return model(f"{POND}substances: {{{series('s@: {}', n)}}}")


@limit(64, "limit of 64 substances")
def substances_in_a_chain(n: int) -> list[str]:
    parents = "".join(f"s{number}: {{decay: 1, into: {{s{number + 1}: 1}}}}, " for number in range(1, n))
    return model(f"{POND}substances: {{{parents}s{n}: {{}}}}")


@limit(255, "or 255 links")
def links_in_a_chain(n: int) -> list[str]:
    pairs = [(parent, daughter) for parent in range(23, -1, -1) for daughter in range(parent + 1, 25)][:n]
    daughters = {parent: ", ".join(f"s{daughter}: 0.01" for its, daughter in pairs if its == parent) for parent in range(25)}
    return model("substances: {" + ", ".join(f"s{parent}: {{decay: 1, into: {{{into}}}}}" for parent, into in daughters.items()) + "}")


@limit(1000, "1000")
def stages_of_a_path(n: int) -> list[str]:
    return model(f"include: [situ:path]\nobjects: {{pipe: {{type: path, resources: {{travel_time: 1 yr, stages: {n}}}}}}}")
