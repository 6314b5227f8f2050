"""Random models on a grid of whole hours, as data for the interpreter and as files for Situ."""
import json
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

Keys = dict[str, object]

END, STEP, NEVER = 48, 6, 10**9
WINDOWS = ("mean", "total", "lowest", "highest", "share")
PAST = WINDOWS + ("prev", "ago")


def stamp(hour: int) -> str:
    return (datetime(2021, 1, 1) + timedelta(hours=hour)).isoformat()


@dataclass
class Term:
    """A sum is weighted and taken modulo 7, and a window is floored, so that every value is a whole number."""
    kind: str
    name: str = ""
    size: int = 0
    parts: list["Term"] = field(default_factory=list)

    def walk(self) -> Iterator["Term"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def __str__(self) -> str:
        if self.kind in WINDOWS:
            window = self.name + " > 3" * (self.kind == "share") + f", {self.size}h" * (self.size > 0)
            return f"floor({self.kind}({window}){' / 1 h' * (self.kind == 'total')} * 5 + 0.00137)"
        if self.kind == "sum":
            return f"mod({' + '.join(f'{i} * {part}' for i, part in enumerate(self.parts, 1))}, 7)"
        if self.kind == "above":
            return f"{self.parts[0]} > {self.size}"
        return {"number": str(self.size), "now": self.name, "local": "own", "clock": "((time - start) / 1 h)",
                "prev": f"prev({self.name}, {self.size})",
                "ago": f"ago({self.name}, {self.size}h)"}.get(self.kind, f"({self.kind} / 1 h)")


@dataclass
class Resource:
    kind: str
    initial: int | None
    valid: int | None = None  # of data and on-demand values; 0 is this instant only
    rows: dict[int, int | None] = field(default_factory=dict)  # None is an empty cell


@dataclass
class Step:
    formulas: dict[str, Term]
    until: Term | None = None
    unless: Term | None = None  # it leads to the last step
    wait: int | None = None
    spawn: str | None = None


@dataclass
class Process:
    trigger: str
    steps: list[Step]
    priority: int = 0
    period: int = STEP  # `every`, or `test_every`
    begin: int = 0
    to: int = NEVER
    times: list[int] = field(default_factory=list)
    term: Term | None = None  # its `when`, its `wait` less an hour, or a stock's rate
    initiators: int = 0  # a track that has some is a loop

    def terms(self) -> list[Term]:
        terms = [self.term] + [term for step in self.steps for term in (*step.formulas.values(), step.until, step.unless)]
        return [term for term in terms if term]


class Model:
    """A formula reads the present of only those resources that rank before its output, so no cycle is certain."""

    def __init__(self, seed: int) -> None:
        self.chance = chance = random.Random(seed)
        self.names = chance.sample("abcefgijklopquv", chance.randint(3, 10))
        kinds = ["timed"] * 3 + ["demand"] * 2 + ["data", "when", "stock"] + ["shared"] * chance.choice([0, 3])
        self.resources = {name: self.resource(chance.choice(kinds)) for name in self.names}
        self.shared = [name for name in self.names if self.resources[name].kind == "shared"]
        self.processes: dict[str, Process] = {}
        self.numbers = chance.sample(range(10, 99), 60)
        for rank in range(len(self.names)):
            self.add_producers(rank)
        adders: list[Callable[[int, list[str]], None]] = [self.add_timed, self.add_when, self.add_track, self.add_track]
        for _ in range(chance.randint(1, 3) if self.shared else 0):
            chance.choice(adders)(len(self.names), [chance.choice(self.shared)])
        self.stop = Term("above", size=5, parts=[Term("now", chance.choice(self.names))]) if self.odds(0.1) else None
        self.carried = [name for name in self.names if name in self.processes and self.may_be_carried(name)]

    def may_be_carried(self, stock: str) -> bool:
        """Whether the rate can stand in a formula with no trigger, which must make no difference to anything else."""
        kinds = ("stock", "shared") if self.shared else ("stock", "timed", "data", "when")
        return all(term.kind in ("sum", "number") or (term.kind == "now" and self.resources[term.name].kind in kinds)
                   for term in self.processes[stock].terms()[0].walk())

    def odds(self, probability: float) -> bool:
        return self.chance.random() < probability

    def resource(self, kind: str) -> Resource:
        chance = self.chance
        resource = Resource(kind, chance.randint(0, 6) if kind in ("stock", "shared", "when") or self.odds(0.75) else None)
        if kind == "demand":
            resource.valid = chance.choice([0, 0, 0, 5, 6, 12, NEVER])
        if kind == "data":
            resource.valid = spacing = chance.choice([3, 4, 6])
            present = chance.choice([0.6, 1])
            resource.rows = {hour: chance.randint(0, 6) if self.odds(present) or hour >= END else None
                             for hour in range(-chance.choice([0, 1, spacing, 2 * spacing]), END + spacing, spacing)}
        return resource

    def atom(self, rank: int, place: str) -> Term:
        chance, name = self.chance, self.chance.choice(self.names)
        resource, draw = self.resources[name], chance.random()
        ready = [other for i, other in enumerate(self.names)
                 if i < rank or self.resources[other].kind in ("stock", "shared")]
        if draw < 0.55 and ready:
            return Term("now", chance.choice(ready))
        if draw < 0.68:
            return Term(chance.choice(["clock"] + ["elapsed"] * (place != "track") + ["dt"] * (place == "every")))
        if resource.valid == 0 or (resource.initial is None and name not in ready):
            return Term("number", size=chance.randint(1, 5))
        if draw < 0.75 and resource.initial is not None and resource.kind != "shared":
            return Term("prev", name, chance.randint(1, 2))
        if draw < 0.82 and resource.initial is not None:
            return Term("ago", name, chance.choice([1, 3, 6, 10]))
        return Term(chance.choice(WINDOWS), name, chance.choice([2, 6, 9] + [0, 0] * (place != "track")))

    def formula(self, rank: int, place: str) -> Term:
        return Term("sum", parts=[self.atom(rank, place) for _ in range(self.chance.randint(1, 3))])

    def condition(self, rank: int) -> Term:
        return Term("above", size=self.chance.randint(1, 4), parts=[self.formula(rank, "track")])

    def add(self, trigger: str, rank: int, outputs: list[str], **keys: Any) -> str:
        name = f"p{self.numbers.pop()}"
        self.processes[name] = Process(trigger, [Step({output: self.formula(rank, trigger) for output in outputs})],
                                       self.chance.choice([0, 0, 1, -1]), **keys)
        return name

    def add_timed(self, rank: int, outputs: list[str], **span: int) -> None:
        chance = self.chance
        trigger = chance.choice(["every"] * 4 + ["wait"] + ["at"] * (not span))
        if trigger != "at" and "begin" not in span and self.odds(0.3):
            span["begin"] = chance.choice([1, 4, 7] + [-5] * (trigger == "every"))
        self.add(trigger, rank, outputs, period=chance.choice([2, 3, 6, 6, 8]), **span,
                 times=sorted({chance.choice([0, 0, 0, 2]), *chance.sample(range(END), 4)}),
                 term=Term("now", outputs[0]) if trigger == "wait" else None)

    def add_when(self, rank: int, outputs: list[str]) -> None:
        self.add("when", rank, outputs, term=self.condition(rank), period=self.chance.choice([STEP, 4]))

    def add_track(self, rank: int, outputs: list[str]) -> None:
        chance = self.chance
        steps: list[Step] = []
        for left in reversed(range(chance.randint(1, 3))):
            formula = self.formula(rank, "track")
            formula.parts += [Term("local")] + [Term("remaining")] * (not left and any(step.unless for step in steps))
            step = Step({chance.choice(self.shared + ["own"]): formula} if self.odds(0.8) else {})
            if self.odds(0.4):
                step.until = self.condition(rank)
                step.until.parts[0].parts += [Term("local")] * self.odds(0.3)
            if not left or self.odds(0.6):
                step.wait = chance.choice([1, 3, 6, 6] + [0] * (left > 0))
                step.unless = self.condition(rank) if left and self.odds(0.5) else None
            steps.append(step)
        self.processes[self.add("track", rank, [], initiators=chance.randint(1, 3))].steps = steps
        if self.odds(0.4):
            chance.choice(steps).spawn = child = self.add("track", rank, outputs)
            self.processes[child].steps[0].until = self.condition(rank) if self.odds(0.5) else None

    def add_producers(self, rank: int) -> None:
        chance, name = self.chance, self.names[rank]
        resource = self.resources[name]
        outputs = [name] + ([chance.choice(self.shared)] if self.shared and self.odds(0.25) else [])
        if resource.kind == "timed" and self.odds(0.2):
            change = chance.choice([12, 17])
            self.add_timed(rank, [name], to=change)
            self.add_timed(rank, [name], begin=change)
        elif resource.kind == "timed":
            self.add_timed(rank, outputs, **({"to": 40} if self.odds(0.05) else {}))
        elif resource.kind == "when":
            self.add_when(rank, outputs)
        elif resource.kind == "stock":
            self.processes[name] = Process("every", [Step({})], period=chance.choice([3, 6, 10]),
                                           term=self.formula(len(self.names), "every"))
        elif resource.kind == "demand" or (None in resource.rows.values() and self.odds(0.9)):
            for _ in range(chance.choice([1, 1, 2])):
                self.add("demand", rank, [name])

    def resource_keys(self, name: str) -> Keys:
        resource, stock = self.resources[name], self.processes.get(name)
        lasting = resource.kind == "demand" and resource.valid
        return {"initial": resource.initial, "shared": resource.kind == "shared" or None,
                "valid": ("forever" if resource.valid == NEVER else f"{resource.valid}h") if lasting else None,
                "data": {"file": f"{name}.csv", "column": "value"} if resource.rows else None,
                "every": stock and f"{stock.period}h",
                "rate": stock and f"{f'Via_{name}' if name in self.carried else stock.term} / 1 h"}

    def files(self) -> dict[str, str]:
        def line(keys: Keys) -> str:
            return json.dumps(without_nones(keys), default=str)

        time: Keys = {"start": stamp(0), "end": stamp(END), "step": f"{STEP}h", "stop_when": self.stop}
        lines = ["situ: 1", f"time: {line(time)}", "resources:",
                 *(f"  {name}: {line(self.resource_keys(name))}" for name in self.names),
                 *(f"  Via_{name}: {line({'formula': self.processes[name].term})}" for name in self.carried),
                 "processes:",
                 *(f"  {name}: {line(process_keys(process))}" for name, process in self.processes.items()
                   if name not in self.resources)]
        tables = {f"{name}.csv": ["time,value"] + [f"{stamp(hour)},{'' if value is None else value}"
                                                   for hour, value in resource.rows.items()]
                  for name, resource in self.resources.items() if resource.rows}
        return {name: "\n".join(lines) + "\n" for name, lines in (tables | {"m.yaml": lines}).items()}


def without_nones(keys: Keys) -> Keys:
    return {key: value for key, value in keys.items() if value is not None}


def step_keys(track: Process, index: int) -> Keys:
    step, last = track.steps[index], len(track.steps) - 1
    return without_nones({"name": f"s{index}", "formulas": step.formulas or None, "until": step.until,
                          "wait": None if step.wait is None else f"{step.wait} h", "spawn": step.spawn,
                          "unless": step.unless, "else": step.unless and f"s{last}",
                          "next": "s0" if track.initiators and index == last else None})


def process_keys(process: Process) -> Keys:
    if process.trigger == "track":
        return {"priority": process.priority, "initiators": process.initiators, "local": {"own": 1},
                "track": [step_keys(process, index) for index in range(len(process.steps))]}
    triggers: dict[str, Keys] = {
        "every": {"every": f"{process.period}h"}, "wait": {"wait": f"({process.term} + 1) * 1 h"},
        "at": {"at": [stamp(hour) for hour in process.times]}, "demand": {"on_demand": True},
        "when": {"when": process.term, "test_every": f"{process.period}h"}}
    trigger = triggers[process.trigger]
    return trigger | {"priority": process.priority, "formulas": process.steps[0].formulas,
                      "from": stamp(process.begin) if process.begin else None,
                      "to": stamp(process.to) if process.to < NEVER else None}
