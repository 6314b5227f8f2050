"""Write docs/commands.md and packaging/situ.1 from what `situ --help` prints. `make reference` runs this.

usage: reference.py SITU FOLDER
"""
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

# The page that explains each command.
PAGES = {
    "new": "tutorial.md#where-to-go-next", "serve": "workbench.md", "check": "running.md#check", "run": "running.md#run",
    "resume": "running.md#resume", "explain": "running.md#explain", "test": "rules.md#trying-rules-on-examples",
    "compare": "studies.md", "report": "report.md", "graph": "report.md", "export": "export.md",
    "fit": "fitting.md", "optimize": "optimizing.md", "sample": "analysis.md#sample", "sensitivity": "analysis.md#sensitivity",
    "budget": "budgets.md", "runs": "store.md#listing-runs", "publish": "store.md#publishing-to-postgresql",
}
VARIABLES = [
    ("SITU_TIME_LIMIT", "the seconds for one execution of a module, rule set or query", "running.md#limits-on-modules-and-rules"),
    ("SITU_MEMORY_LIMIT", "the megabytes for a run", "running.md#limits-on-modules-and-rules"),
    ("SITU_QUERY_SECONDS", "the seconds for one query", "databases.md#limits"),
    ("CC", "the compiler of modules", "modules.md"),
    ("XDG_CACHE_HOME", "where compiled code is kept", "modules.md"),
    ("XDG_STATE_HOME", "where the record of trusted modules is kept", "modules.md#trust"),
    ("NO_COLOR", "turns colour off", ""),
]
STREAMS = "Results go to standard output, and messages to standard error."


@dataclass
class Command:
    name: str
    operands: str
    summary: str
    options: list[tuple[str, str]]
    details: str


def ask(situ: str, *words: str) -> str:
    return subprocess.run([situ, *words, "--help"], check=True, stdout=subprocess.PIPE, text=True).stdout


def read_command(situ: str, name: str) -> Command:
    usage, summary, listing, *details = ask(situ, name).split("\n\n")
    options = re.findall(r"^ +(-.*?)  +(.*)", listing, re.M)
    return Command(name, usage.removeprefix(f"usage: situ {name} ").removesuffix("[OPTION...]").strip(), summary,
                   [(flag, text[0].lower() + text[1:]) for flag, text in options if flag != "-h, --help"],
                   " ".join(" ".join(details).split()))


def markdown(commands: list[Command], statuses: str) -> str:
    takers: dict[tuple[str, str], list[str]] = {}
    for command in commands:
        for option in command.options:
            takers.setdefault(option, []).append(f"`{command.name}`")
    options = sorted(takers, key=lambda option: option[0].partition("--")[2].split()[0])
    return "\n".join([
        "<!-- Written by `make reference`. -->", "# Commands", "",
        "`situ COMMAND --help` describes one command, and `situ --version` gives the version.", STREAMS, statuses, "",
        "| Command | Does |", "|---|---|",
        *(f"| [`situ {c.name} {c.operands}`]({PAGES[c.name]}) | {c.summary} |" for c in commands),
        "", "## Options", "", "| Option | Of | Meaning |", "|---|---|---|",
        *(f"| `{flag}` | {', '.join(takers[flag, text])} | {text} |" for flag, text in options),
        "", "## Environment", "", "| Variable | Meaning |", "|---|---|",
        *(f"| [`{name}`]({page}) | {text} |" if page else f"| `{name}` | {text} |" for name, text, page in VARIABLES),
        "", "An installation also has `man situ`, and completion for bash.", ""])


def roff(text: str) -> str:
    escaped = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq").replace("~", r"\(ti")
    return r"\&" + escaped if escaped.startswith(".") else escaped


def tagged(tag: str, text: str) -> str:
    return f".TP\n\\fB{roff(tag)}\\fR\n{roff(text)}"


def man_section(command: Command) -> list[str]:
    return [f'.SS "situ {command.name} {command.operands}"', roff(f"{command.summary}. {command.details}".strip()),
            *(tagged(flag, text) for flag, text in command.options)]


def man_page(commands: list[Command], statuses: str) -> str:
    return "\n".join([
        '.\\" Written by `make reference`.', '.TH SITU 1 "" Situ "User Commands"', ".nh", ".ad l",
        ".SH NAME", r"situ \- model mines, plants, ponds, rivers and towns",
        ".SH SYNOPSIS", r"\fBsitu\fR \fICOMMAND\fR [\fIARGUMENT\fR...] [\fIOPTION\fR...]", ".br",
        r"\fBsitu\fR [\fICOMMAND\fR] \fB\-\-help\fR", ".br", r"\fBsitu \-\-version\fR",
        ".SH DESCRIPTION", "Situ runs a model, written in YAML, and keeps its results in a store, which is a GeoPackage.",
        STREAMS, statuses, ".PP", "A model may name modules. They are native code: trust them as you would any program.",
        ".SH COMMANDS", *(line for command in commands for line in man_section(command)),
        ".SH ENVIRONMENT", *(tagged(name, text) for name, text, _ in VARIABLES),
        ".SH SEE ALSO", r"The manual lies in \fIshare/doc/situ/docs\fR of the installation. Begin with \fItutorial.md\fR.", ""])


def main(situ: str, folder: Path) -> None:
    overview = ask(situ)
    commands = [read_command(situ, name) for name in re.findall(r"^  (\w+)  ", overview, re.M)]
    statuses = overview.splitlines()[-1]
    for name, write in ("docs/commands.md", markdown), ("packaging/situ.1", man_page):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(write(commands, statuses), encoding="utf-8")


main(sys.argv[1], Path(sys.argv[2]))
