"""The scheduling of docs/model.md, done the slow and obvious way: hour by hour, by recursion, with all history kept."""
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

from models import END, NEVER, PAST, STEP, WINDOWS, Model, Process, Term, stamp

MOST_STEPS_AT_ONCE = 1000
HELD = WINDOWS + ("prev", "dt", "elapsed")  # in a rate, from one tick to the next

T = TypeVar("T")
Turn = tuple[int | str, ...]
Values = dict[str, int]


class Missing(Exception):
    """No producer can give a value."""


class Endless(Exception):
    """A cycle, or a loop in which no time passes."""


@dataclass
class Write:
    hour: int
    value: int
    lapse: float


@dataclass(eq=False)
class Initiator:
    track: str
    serial: int
    due: int
    step: int = 0
    own: int = 1
    remaining: int = 0


@dataclass(eq=False)
class Condition:
    kind: str
    term: Term
    process: str  # empty for `stop_when`
    turn: Turn
    initiator: Initiator | None
    watched: set[str]
    test_periods: set[int]
    called: bool = True
    held: bool = False


def known(value: T | None) -> T:
    assert value is not None
    return value


def next_tick(process: Process, hour: int) -> int:
    if process.trigger == "at":
        return min((time for time in process.times if time >= hour), default=NEVER)
    tick = max(process.begin, hour + (process.begin - hour) % process.period)
    return tick if tick < process.to else NEVER


class Interpreter:
    def __init__(self, model: Model) -> None:
        self.resources, self.processes = model.resources, model.processes
        self.order = sorted(self.processes, key=lambda name: (-self.processes[name].priority, name))
        self.producers = {name: [p for p in self.order if name in self.processes[p].steps[0].formulas]
                          for name in self.resources}
        self.history = {
            name: [Write(0, known(resource.initial), NEVER)] if resource.kind in ("stock", "shared") else
            [Write(hour, value, hour + known(resource.valid)) for hour, value in resource.rows.items()
             if hour < 0 and value is not None] for name, resource in self.resources.items()}
        self.next = {name: process.begin if process.trigger == "wait" else next_tick(process, 0)
                     for name, process in self.processes.items() if process.trigger in ("every", "wait", "at")}
        self.now = self.counter = self.shared_writes = self.steps = 0
        self.stopping = False
        self.last_run: dict[str, int] = {}
        self.gains: Values = {}  # by stock, since its last tick
        self.rates: Values = {}
        self.held: dict[int, int] = {}  # by a term's id
        self.changed: set[str] = set()
        self.trace: list[str] = []
        self.active: list[str] = []
        self.due: list[str] = []
        self.conditions: list[Condition] = []
        self.agenda: list[tuple[int, int, str, int, Initiator | None]] = []
        self.whens = {name: self.watch("when", known(process.term), name, (-process.priority, 0, name))
                      for name, process in self.processes.items() if process.trigger == "when"}
        if model.stop:
            self.watch("stop", model.stop, "", (NEVER,))
        self.initiators = [Initiator(name, self.count(), 0)
                           for name, process in self.processes.items() for _ in range(process.initiators)]
        self.kept_up = sorted({
            term.name for name, process in self.processes.items() for whole in process.terms() for term in whole.walk()
            if term.kind in WINDOWS or (term.kind in PAST and self.resources[term.name].valid
                                        and self.producers[term.name] and name not in self.producers[term.name])})

    def count(self) -> int:
        self.counter += 1
        return self.counter

    def upstream(self, whole: Term) -> tuple[set[str], list[Process], bool]:
        """The resources that it watches, the `when` processes among their producers, and whether it reads the clock."""
        watched: set[str] = set()
        whens: set[str] = set()
        clock, terms = False, list(whole.walk())
        for term in terms:
            clock |= term.kind in PAST + ("clock", "elapsed")
            if term.name and term.name not in watched:
                watched.add(term.name)
                kind = self.resources[term.name].kind
                for name in self.producers[term.name] if kind in ("demand", "data", "when") else []:
                    terms += [part for other in self.processes[name].terms() for part in other.walk()]
                    whens |= {name} if kind == "when" else set()
        return watched, [self.processes[name] for name in whens], clock

    def watch(self, kind: str, term: Term, process: str, turn: Turn, initiator: Initiator | None = None) -> Condition:
        watched, whens, clock = self.upstream(term)
        periods = {when.period for when in whens if self.upstream(known(when.term))[2]}
        periods |= {self.processes[process].period if kind == "when" else STEP} if clock else set()
        self.conditions.append(Condition(kind, term, process, turn, initiator, watched, periods))
        return self.conditions[-1]

    def call_tests(self, name: str) -> None:
        self.changed.add(name)
        for condition in self.conditions:
            condition.called |= name in condition.watched

    def put(self, name: str, value: int, lapse: float) -> None:
        self.history[name] = [old for old in self.history[name] if old.hour < self.now] + [Write(self.now, value, lapse)]

    def present(self, name: str) -> int | None:
        if self.history[name]:
            return self.history[name][-1].value if self.now < self.history[name][-1].lapse else None
        return self.resources[name].initial if self.resources[name].valid is None else None

    def make_ready(self, name: str) -> None:
        kind, producers = self.resources[name].kind, self.producers[name]
        if kind == "timed":
            for producer in producers:
                if producer in self.due and self.last_run.get(producer) != self.now:
                    self.activate(producer, f"for {name}")
            first = min(producers, key=lambda producer: self.next[producer])
            if not self.history[name] and self.present(name) is None and self.processes[first].trigger != "at":
                self.activate(first, f"for {name}")
        elif kind == "when" and (self.whens[producers[0]].called or producers[0] in self.active):
            self.test_when(self.whens[producers[0]])
        for producer in producers if kind in ("demand", "data") else []:
            try:
                if self.present(name) is None:
                    self.activate(producer, f"for {name}")
            except Missing:
                pass
        if self.present(name) is None:
            raise Missing

    def gather(self, terms: Iterable[Term]) -> None:
        names = {term.name for whole in terms for term in whole.walk() if term.kind == "now"}
        ranks = {name: self.order.index(self.producers[name][0]) if self.producers[name] else NEVER for name in names}
        writes = None
        while writes != self.shared_writes:
            writes = self.shared_writes
            for name in sorted(names, key=lambda name: (ranks[name], name)):
                self.make_ready(name)

    def in_force(self, name: str, hour: int) -> int:
        writes = [write for write in self.history[name] if write.hour <= hour]
        stands = self.resources[name].kind == "demand" and name not in self.kept_up
        if writes and hour >= writes[-1].lapse and not stands:
            raise Missing
        return writes[-1].value if writes else known(self.resources[name].initial)

    def window(self, term: Term, process: str) -> int | Fraction:
        begin = self.now - term.size if term.size else self.last_run.get(process, 0)
        first = self.history[term.name][0].hour if self.history[term.name] else NEVER
        values = [self.in_force(term.name, hour) for hour in range(max(begin, first), self.now)]
        if term.kind in ("total", "share"):
            return sum(values) if term.kind == "total" else Fraction(sum(v > 3 for v in values), len(values) or 1)
        if values:
            extreme = min(values) if term.kind == "lowest" else max(values)
            return Fraction(sum(values), len(values)) if term.kind == "mean" else extreme
        if (initial := self.resources[term.name].initial) is not None:
            return initial
        self.make_ready(term.name)
        return known(self.present(term.name))

    def value(self, term: Term, process: str, initiator: Initiator | None, new: Values) -> int:
        if id(term) in self.held:
            return self.held[id(term)]
        parts = [self.value(part, process, initiator, new) for part in term.parts]
        if term.kind in WINDOWS:
            return math.floor(self.window(term, process) * 5 + Fraction("0.00137"))
        if term.kind == "prev":
            values = [write.value for write in self.history[term.name] if write.hour < self.now]
            return values[-term.size] if len(values) >= term.size else known(self.resources[term.name].initial)
        kinds: dict[str, Callable[[], int]] = {
            "number": lambda: term.size,
            "now": lambda: new.get(term.name, self.present(term.name) or 0),  # lapsed only if it will start again
            "ago": lambda: self.in_force(term.name, self.now - term.size),
            "local": lambda: known(initiator).own,
            "remaining": lambda: known(initiator).remaining,
            "sum": lambda: sum(weight * part for weight, part in enumerate(parts, 1)) % 7,
            "above": lambda: parts[0] > term.size,
            "clock": lambda: self.now,
            "elapsed": lambda: self.now - self.last_run.get(process, self.now),
            "dt": lambda: min(self.next[process], self.processes[process].to, END) - self.now}
        return kinds[term.kind]()

    def evaluate(self, formulas: dict[str, Term], process: str, initiator: Initiator | None = None) -> Values:
        """Starts again if a producer that it started wrote a shared resource."""
        while True:
            self.gather(formulas.values())
            writes = self.shared_writes
            new: Values = {}
            for name, term in formulas.items():
                new[name] = self.value(term, process, initiator, new)
            if writes == self.shared_writes:
                return new

    def evaluate_once(self, formulas: dict[str, Term], process: str) -> Values:
        if process in self.active:
            raise Endless
        self.active.append(process)
        try:
            return self.evaluate(formulas, process)
        finally:
            self.active.pop()

    def write_shared(self, name: str, value: int) -> None:
        self.put(name, value, NEVER)
        self.shared_writes += 1
        self.call_tests(name)
        for other, resource in self.resources.items():
            if resource.valid == 0 and self.present(other) is not None and name in self.upstream(Term("now", other))[0]:
                self.history[other][-1].lapse = self.now

    def write(self, process: str, new: Values, cause: str) -> None:
        self.steps += 1
        if self.steps > MOST_STEPS_AT_ONCE:
            raise Endless
        for name, value in new.items():
            valid = self.resources[name].valid
            if self.resources[name].kind == "shared":
                self.write_shared(name, value)
            else:
                self.put(name, value, self.processes[process].to if valid is None else self.now + (valid or 0.5))
        self.trace.append(f"{stamp(self.now)} {process} {cause}")

    def activate(self, name: str, cause: str) -> None:
        process = self.processes[name]
        formulas = {"rate": known(process.term)} if name in self.resources else process.steps[0].formulas
        to_hold = [term for term in known(process.term).walk() if term.kind in HELD] if name in self.resources else []
        for term in to_hold:
            self.held.pop(id(term), None)
        new = self.evaluate_once(formulas, name)
        self.held |= {id(term): self.value(term, name, None, {}) for term in to_hold}
        if name in self.resources:
            self.rates[name] = new.pop("rate")
        if name in self.whens:
            self.whens[name].called = False
            self.changed |= new.keys()
        self.write(name, new, cause)
        self.last_run[name] = self.now
        if process.trigger == "wait" and name in self.due:
            due = self.now + new[known(process.term).name] + 1
            self.next[name] = due if due < process.to else NEVER

    def test_when(self, condition: Condition) -> None:
        holds = bool(self.evaluate_once({"test": condition.term}, condition.process)["test"])
        if holds and not condition.held:
            self.activate(condition.process, "condition")
        else:
            condition.called = False
        condition.held = holds

    def test(self, condition: Condition) -> None:
        if condition.kind == "when":
            return self.test_when(condition)
        initiator, writes = condition.initiator, self.shared_writes
        holds = bool(self.evaluate({"test": condition.term}, condition.process, initiator)["test"])
        if holds and initiator and condition.kind == "until":
            self.gather(self.processes[initiator.track].steps[initiator.step].formulas.values())
        condition.called = initiator is not None and writes != self.shared_writes
        self.stopping |= holds and condition.kind == "stop"
        if holds and initiator and not condition.called:
            if condition.kind == "unless":
                initiator.remaining = initiator.due - self.now
                initiator.step = len(self.processes[initiator.track].steps) - 1
                self.agenda = [turn for turn in self.agenda if turn[-1] is not initiator]
            self.walk(initiator, released=condition.kind == "until")

    def leave(self, initiator: Initiator) -> None:
        self.conditions = [condition for condition in self.conditions if condition.initiator is not initiator]

    def join_late(self, initiator: Initiator) -> None:
        self.agenda.append((-self.processes[initiator.track].priority, 1, "", self.count(), initiator))

    def walk(self, initiator: Initiator, released: bool = False) -> None:
        name, track = initiator.track, self.processes[initiator.track]
        self.leave(initiator)
        initiator.due = NEVER
        while initiator.step < len(track.steps):
            step = track.steps[initiator.step]
            if step.until and not released:
                self.watch("until", step.until, name, (-track.priority, 1, self.count()), initiator)
                return
            new = self.evaluate(step.formulas, name, initiator)
            initiator.own = new.pop("own", initiator.own)
            self.write(name, new, "condition" if released else "clock")
            if step.spawn:
                self.initiators.append(Initiator(step.spawn, self.count(), self.now))
                self.join_late(self.initiators[-1])
            initiator.step, released = (initiator.step + 1) % (len(track.steps) if track.initiators else NEVER), False
            if step.wait is not None:
                initiator.due = self.now + step.wait
                if step.unless:
                    self.watch("unless", step.unless, name, (-track.priority, 1, self.count()), initiator)
                if step.wait == 0:
                    self.join_late(initiator)
                return

    def serve(self) -> None:
        while (called := [condition for condition in self.conditions if condition.called]) or self.agenda:
            if called:
                self.test(min(called, key=lambda condition: condition.turn))
                continue
            self.agenda.sort()
            _, _, name, _, initiator = self.agenda.pop(0)
            if initiator:
                self.walk(initiator)
            elif self.last_run.get(name) != self.now:
                self.activate(name, "clock")

    def open_instant(self) -> None:
        self.changed = {name for name, writes in self.history.items() if writes and writes[-1].lapse == self.now}
        self.steps, self.due = 0, [name for name, hour in self.next.items() if hour == self.now]
        for name in self.due:
            process = self.processes[name]
            self.agenda.append((-process.priority, 0, name, 0, None))
            if process.trigger != "wait":
                self.next[name] = next_tick(process, self.now + 1)
            if name in self.resources:
                self.put(name, known(self.present(name)) + self.gains.pop(name, 0), NEVER)
            self.call_tests(next((output for output in process.steps[0].formulas
                                  if self.resources[output].kind == "timed"), name))
        for name, resource in self.resources.items():
            if (row := resource.rows.get(self.now)) is not None:
                self.put(name, row, self.now + known(resource.valid))
                self.call_tests(name)
            elif self.history[name] and self.history[name][-1].lapse == self.now and self.producers[name]:
                self.call_tests(name)
        for initiator in self.initiators:
            if initiator.due == self.now:
                self.leave(initiator)
                self.agenda.append((-self.processes[initiator.track].priority, 0, initiator.track, initiator.serial,
                                    initiator))
        for condition in self.conditions:
            condition.called |= any(self.now % period == 0 for period in condition.test_periods)

    def keep_up(self) -> None:
        for name in self.kept_up:
            first_lies_ahead = not self.history[name] and (
                self.resources[name].kind == "data" or self.processes[self.producers[name][0]].trigger == "at")
            if self.present(name) is None and not first_lies_ahead:
                self.make_ready(name)

    def lag_changes(self, term: Term) -> bool:
        then, writes = self.now - term.size, [write for write in self.history[term.name] if write.hour < self.now]
        in_force = [write for write in writes if write.hour <= then]
        return bool(in_force) and then in (in_force[-1].hour, in_force[-1].lapse)

    def has_changed(self, whole: Term) -> bool:
        for term in whole.walk():
            if term.kind == "now" and self.resources[term.name].valid == 0:
                if any(self.has_changed(other) for name in self.producers[term.name]
                       for other in self.processes[name].terms()):
                    return True
            elif self.lag_changes(term) if term.kind == "ago" else term.kind in ("now", "prev") and term.name in self.changed:
                return True
        return False

    def follow_rates(self) -> None:
        for name in self.rates:
            rate = known(self.processes[name].term)
            if not self.has_changed(rate):
                continue
            for term in rate.walk():
                if term.kind == "prev" and self.history[term.name] and self.history[term.name][-1].hour == self.now:
                    del self.held[id(term)]
                    self.held[id(term)] = self.value(term, name, None, {})
            self.rates[name] = self.evaluate_once({"rate": rate}, name)["rate"]

    def run(self) -> None:
        """Leaves `now` at the first hour that is not done."""
        while self.now < END and not self.stopping:
            self.open_instant()
            self.serve()
            self.keep_up()
            self.serve()
            self.follow_rates()
            self.gains = {name: self.gains.get(name, 0) + rate for name, rate in self.rates.items()}
            self.now += 1
        if not self.stopping:
            for name, gain in self.gains.items():
                self.put(name, known(self.present(name)) + gain, NEVER)
            self.now += 1

    def rows(self) -> Iterator[str]:
        for name, resource in sorted(self.resources.items()):
            first = {0: resource.initial} if resource.valid is None and resource.initial is not None else {}
            values = first | {write.hour: write.value for write in self.history[name]}
            yield from (f"{stamp(hour)},{name},{value}," for hour, value in values.items() if 0 <= hour < self.now)
