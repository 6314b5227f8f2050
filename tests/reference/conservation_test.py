"""Random linked networks, with mixed clocks, loops and pools that run dry, conserve water and each substance.

The audit is made of stocks of the model's own, which add up only what crosses the site's boundary. `situ budget --site`
must agree with it. MODELS sets how many are tried, and FIRST the seed of the first."""
import csv
import json
import os
import random
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

SITU = os.environ["SITU"]
FIRST, MODELS = int(os.environ.get("FIRST", 0)), int(os.environ.get("MODELS", 8))
END = "2030-01-25T00:00:00"
HOURS = [1, 3, 5, 24, 24, 24, 36]
# All that the chain's members lose is made into the next, so the three together are conserved whatever `decay` says.
SUBSTANCES = {"salt": {"solubility": "40 mg/L"}, "silt": {}, "a": {"decay": "0.3 1/d", "into": {"b": 1}},
              "b": {"decay": "0.6 1/d", "into": {"c": 1}, "solubility": "5 mg/L"}, "c": {}}
GROUPS = {"water": ["water"], "salt": ["salt"], "silt": ["silt"], "chain": ["a", "b", "c"]}


class Network:
    """A spill or seepage goes only to a later part. Outlets and paths go anywhere, and so make the loops."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.kinds = ["tank"] + self.chance.choices(["tank", "tank", "path", "reach", "treatment"], k=self.chance.randint(2, 6))
        self.entering, self.leaving, self.held = defaultdict(list), defaultdict(list), []
        self.objects = {"weather": {"resources": {"rain_and_melt": {"unit": "mm/d", "value": 1}, "evaporation": "9 mm/d"}}}
        for i, kind in enumerate(self.kinds):
            hours = self.chance.choice(HOURS)
            self.objects[f"n{i}"] = {"type": kind, "step": f"{hours}h", **getattr(self, kind)(i, hours)}
        for i in range(self.chance.randint(1, 3)):
            self.objects[f"s{i}"] = self.source(f"s{i}", 0 if i == 0 else self.chance.randrange(len(self.kinds)))

    def each_substance(self, high):
        return {name: round(self.chance.uniform(0, high), 3) for name in SUBSTANCES}

    def link(self, targets, flow, load):
        if targets and self.chance.random() < 0.8:
            return {"flows_to": f"n{self.chance.choice(targets)}"}
        self.leaving["water"].append(flow)
        for name in SUBSTANCES:
            self.leaving[name].append(f"{load}[{name}]")
        return {}

    def onward(self, i, flow="outflow"):
        return self.link(range(i + 1, len(self.kinds)), f"n{i}.{flow}", f"n{i}.{flow}_load")

    def elsewhere(self, i):
        return [other for other in range(len(self.kinds)) if other != i]

    def holds(self, i, fastest=5):
        self.held.append(f"n{i}")
        self.leaving["silt"].append(f"n{i}.decay[silt]")
        return {"decay_rate": {"value": {"silt": self.chance.choice([0, 0.1, fastest]), "else": 0}}}

    def source(self, name, target):
        self.entering["water"].append(f"{name}.flow")
        for substance in SUBSTANCES:
            self.entering[substance].append(f"{name}.flow * {name}.concentration[{substance}]")
        flow = f"if(mod(day(), {self.chance.randint(5, 12)}) < 3, uniform(0, size), 0)"
        return {"type": "source", "step": f"{self.chance.choice(HOURS)}h", "flows_to": f"n{target}",
                "resources": {"flow": {"formula": flow}, "concentration": {"value": self.each_substance(60)},
                              "size": "400 m3/d"}}

    def tank(self, i, hours):
        self.entering["water"].append(f"n{i}.rain")
        self.leaving["water"].append(f"n{i}.evaporation")
        capacity = self.chance.choice([300, 1000])
        outlets = {f"o{k}": {"type": "outlet", **self.link(self.elsewhere(i), f"n{i}.outlets.o{k}.flow", f"n{i}.outlets.o{k}.load"),
                             "resources": {"demand": f"{self.chance.uniform(5, 90):.1f} m3/d", "priority": self.chance.randint(0, 1)}}
                   for k in range(self.chance.randint(0, 2))}
        return {**self.onward(i, "spill"), "objects": {"bed": self.onward(i, "seepage"), "outlets": {"objects": outlets}},
                "resources": {"capacity": capacity, "surface": self.chance.choice([0, 2000, 20000]), "seepage_rate": self.chance.choice([0, 8]),
                              "volume": {"initial": self.chance.choice([0, capacity / 2, capacity])},
                              "mass": {"initial": self.each_substance(10)}, "turnover": {"range": [0, None]},
                              **self.holds(i, fastest=23 / hours)}}  # a pool refuses a faster decay of what comes between its ticks

    def path(self, i, hours):
        return {**self.link(self.elsewhere(i), f"n{i}.outflow", f"n{i}.outflow_load"),
                "resources": {"travel_time": f"{self.chance.choice([0.3, 1, 2.6, 7]) * hours} h", "stages": self.chance.choice([0, 0, 1, 4]),
                              **self.holds(i)}}

    def reach(self, i, hours):
        return {**self.onward(i), "resources": {"travel_time": f"{self.chance.uniform(0.65, 2.4) * hours:.2f} h", "initial_flow": "50 m3/d",
                                                "initial_concentration": 2, **self.holds(i)}}

    def treatment(self, i, hours):
        for name in SUBSTANCES:
            self.leaving[name].append(f"n{i}.removed[{name}]")
        return {**self.onward(i), "resources": {"capacity": "100 m3/d", "removal": {"value": self.each_substance(1)}, "floor": 1}}

    def text(self):
        audit = {f"{side}_{name}": {"unit": "m3" if name == "water" else "kg", "initial": 0, "rate": " + ".join(ways[name]) or "0",
                                    "as_written": True}
                 for side, ways in (("in", self.entering), ("out", self.leaving)) for name in ["water", *SUBSTANCES]}
        return json.dumps({"situ": 1, "time": {"start": "2030-01-01", "end": END}, "substances": SUBSTANCES, "objects": self.objects,
                           "include": [f"situ:{part}" for part in ("pool", "path", "reach", "treatment", "source")], "resources": audit,
                           "record": ["*.volume", "*.mass", "in_*", "out_*"]}, indent=1)


def situ(folder, *words):
    done = subprocess.run([SITU, *words], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, f"situ {' '.join(words)}: {done.stderr}"
    return list(csv.DictReader(done.stdout.splitlines()))


def check_audit(network, rows, budget):
    """Returns whether a pool that had held water ran dry."""
    series = defaultdict(list)
    for row in rows:
        series[row["resource"]].append(float(row["value"]))
    for group, names in GROUPS.items():
        stocks = [series[f"{part}.volume" if name == "water" else f"{part}.mass[{name}]"] for part in network.held for name in names]
        first, last = sum(stock[0] for stock in stocks), sum(stock[-1] for stock in stocks)
        entered, left = (sum(series[f"{side}_{name}"][-1] for name in names) for side in ("in", "out"))
        tolerance = 1e-9 * (first + entered)
        assert entered > 0 and abs(first + entered - left - last) <= tolerance, f"{group}: {first} + {entered} - {left} is not {last}"
        assert min(map(min, stocks)) >= -tolerance, f"{group}: a stock is negative"
        own = [row for row in budget if row["stock"] in names]
        assert abs(sum(float(row["value"]) for row in own if row["entry"] == "added" and row["term"] != "made") - entered) <= tolerance, group
        for name in names:
            residuals = [abs(float(row["value"])) for row in own if row["stock"] == name and row["entry"] == "residual"]
            assert residuals and max(residuals) <= tolerance, f"{name} has the residuals {residuals}"
    volumes = [series[f"n{i}.volume"] for i, kind in enumerate(network.kinds) if kind == "tank"]
    return any(before > 1 and after < 1e-6 for volume in volumes for before, after in zip(volume, volume[1:]))


def try_network(seed, folder):
    network = Network(seed)
    Path(folder, "m.yaml").write_text(network.text())
    situ(folder, "run", "m.yaml", "-o", "whole.gpkg")
    rows = situ(folder, "export", "whole.gpkg")
    ran_dry = check_audit(network, rows, situ(folder, "budget", "whole.gpkg", "--site", "--every", "100h"))
    pause = f"2030-01-{network.chance.randint(2, 20):02}T{network.chance.choice([0, 7, 12]):02}:00"
    situ(folder, "run", "m.yaml", "-o", "split.gpkg", "--until", pause)
    if seed % 2:
        situ(folder, "resume", "split.gpkg")
        assert situ(folder, "export", "split.gpkg") == rows, f"a resume at {pause} gives other rows"
    else:
        situ(folder, "resume", "split.gpkg", "--set", "s0.size=150")
        check_audit(network, situ(folder, "export", "split.gpkg"), situ(folder, "budget", "split.gpkg", "--site"))
    return ran_dry


def main():
    dry = 0
    for seed in range(FIRST, FIRST + MODELS):
        with tempfile.TemporaryDirectory() as folder:
            try:
                dry += try_network(seed, folder)
            except AssertionError as error:
                raise AssertionError(f"seed {seed}: {error}") from None
    assert dry or MODELS < 4, "no pool ran dry"


if __name__ == "__main__":
    main()
