"""Includes and calls point one way, no files call each other in a circle, and each outside library is known to one part of the code."""
import os
import re
import subprocess
import sys
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["SITU"]).parent
# A layer may use only those before it. `model` itself is the struct, and TOP_OF_MODEL puts its stages together.
LAYERS = ["kernel", "base", "units", "gis", "tables", "db", "expert", "model", "model/yaml", "model/data", "model/tree", "model/formula",
          "model/lower", "model/top", "executors", "engine", "workbench"]
TOP_OF_MODEL = ("model/load.", "model/parameters.")
# The files of each group share one recursion, and so count as one file.
RECURSIONS = [
    [f"model/formula/{name}.c" for name in ("formula", "names", "constants", "root_keys", "elements", "sets")],  # a name may stand for a formula
    ("units/parse.c", "units/words.c"),  # a unit's word may be defined by other units
    ("engine/replay.c", "engine/build_check.c"),  # another build's run is checked by replaying it
    ("kernel/schedule/scan.c", "kernel/fast/tape.c"),  # a tape and the scan hand conditions to each other
]
FOLDERS = [layer for layer in LAYERS if "/" not in layer]
HOMES = {
    r"clips": "expert/",
    r"geos": "gis/",
    r"gdal|ogr|cpl_|proj\.h": "gis/gdal/",
    r"sqlite3|libpq": "db/",
    r"csv\.h|minizip": "tables/",
    r"yaml\.h": "model/yaml/",
    r"xlsxwriter": "workbench/export/",
    r"udunits": "units/",
}
NOT_IN_THE_KERNEL = r"glib|gio|gmodule|jansson"


def level(path):
    if path.startswith(TOP_OF_MODEL):
        return LAYERS.index("model/top")
    if path == "model/yaml/node.h":  # the struct's objects hold nodes
        return LAYERS.index("model")
    return max(index for index, layer in enumerate(LAYERS) if path.startswith(layer + "/"))


def is_wrong(path, quote, header):
    target = header.removeprefix("embedded/")
    if target.split("/")[0] in FOLDERS:
        return quote == "<" or ".." in header or level(target) > level(path)
    if quote == '"' and not header.startswith(("embedded/", "include/", "situ/")):
        return True
    if path.startswith("kernel/") and re.match(NOT_IN_THE_KERNEL, header):
        return True
    return any(re.match(library, header) and not path.startswith(home) for library, home in HOMES.items())


def symbols(files, *options):
    """Pairs of a file and one of its symbols."""
    listing = subprocess.run(["nm", "--portability", "--print-file-name", *options, *files], cwd=BUILD, check=True, capture_output=True, text=True)
    return re.findall(r"^(\S+): (\S+)", listing.stdout, re.M)


def find_calls(files):
    """For each C file, the files whose functions and data it uses."""
    sources = {file.removesuffix(".c") + ".o": file for file in files}
    homes = {name: sources[file] for file, name in symbols(sources, "--defined-only", "--extern-only")}
    calls = {file: set() for file in files}
    for file, name in symbols(sources, "--undefined-only"):
        if name in homes:
            calls[sources[file]].add(homes[name])
    return calls


def find_cycle(calls):
    try:
        TopologicalSorter(calls).prepare()
    except CycleError as error:
        return error.args[1][::-1]
    return None


def type_names(header):
    """The types that it defines. `typedef struct Name Name;` only announces one."""
    text = re.sub(r"/\*.*?\*/| SMALL_ENUM\b", "", header, flags=re.S)
    tags = set(re.findall(r"\b(?:struct|union|enum) (\w+) \{", text))
    while (flat := re.sub(r"\{[^{}]*\}", "", text) if "typedef" in text else text) != text:
        text = flat
    aliases = re.findall(r"\btypedef (?!struct (\w+) \1;)[^;(]*?(?:\(\*?(\w+)\)[^;]*|(\w+)(?:\[[^;]*)?);", text)
    return tags | {function or name for _, function, name in aliases}


assert is_wrong("kernel/a.c", '"', "base/arena.h") and is_wrong("gis/a.c", '"', "db/store/store.h")
assert is_wrong("kernel/a.c", "<", "glib.h") and is_wrong("model/a.c", "<", "clips/clips.h")
assert is_wrong("model/tree/a.c", '"', "model/formula/term.h") and is_wrong("model/lower/a.c", '"', "model/load.h")
assert not is_wrong("model/a.c", '"', "db/store/store.h")
assert find_cycle({"a": {"b"}, "b": {"c"}, "c": {"a"}}) and not find_cycle({"a": {"b"}})
assert type_names("typedef struct { union { int a; }; } A; typedef struct B B; struct C { int c; }; typedef int (*D)(A a);") == {"A", "C", "D"}

texts = {str(file.relative_to(ROOT)): file.read_text(encoding="utf-8") for folder in FOLDERS for file in sorted((ROOT / folder).rglob("*.[ch]"))}
wrong = [f"{file} may not include {header}" for file, text in texts.items()
         for quote, header in re.findall(r'^\s*#\s*include\s*(["<])([^">]+)', text, re.M) if is_wrong(file, quote, header)]

calls = find_calls([file for file in texts if file.endswith(".c")])
assert "kernel/run.c" in calls["engine/advance.c"]
wrong += [f"{file} may not call {other}" for file in calls for other in sorted(calls[file]) if level(other) > level(file)]
merged = {file: group[0] for group in RECURSIONS for file in group}
for file, first in merged.items():
    calls[first] = calls[first] | calls.pop(file)
calls = {file: {merged.get(other, other) for other in others} - {file} for file, others in calls.items()}
while cycle := find_cycle(calls):
    wrong.append("these files form a call cycle: " + " -> ".join(cycle))
    calls[cycle[0]].remove(cycle[1])

headers = defaultdict(list)
for file in texts:
    for name in type_names(texts[file]) if file.endswith(".h") else []:
        headers[name].append(file)
assert headers["Plan"] == ["kernel/plan.h"]
wrong += [f"the type {name} is defined in {' and '.join(files)}" for name, files in headers.items() if len(files) > 1]

exported = {name for _, name in symbols(["libsitu.so"], "--dynamic", "--defined-only")}
declared = set(re.findall(r"^\w.*?\b(situ_\w+)\(", (ROOT / "include/situ/situ.h").read_text(encoding="utf-8"), re.M))
wrong += [f"libsitu.so and situ.h differ in {name}" for name in sorted(exported ^ declared)]
sys.exit("\n".join(wrong) or None)
