"""The list of commands, the man page and the completion agree with --help."""
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SITU = os.environ["SITU"]


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout


def completions(*words):
    script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _situ "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"'
    return set(output("bash", "-c", script, ROOT / "packaging/situ.bash", SITU, *words).split())


with tempfile.TemporaryDirectory() as scratch:
    subprocess.run([sys.executable, ROOT / "tools/reference.py", SITU, scratch], check=True)
    for name in "docs/commands.md", "packaging/situ.1":
        assert (ROOT / name).read_bytes() == Path(scratch, name).read_bytes(), f"{name} is stale: run `make reference`"

assert output("groff", "-man", "-ww", "-z", ROOT / "packaging/situ.1") == ""
man = output("groff", "-man", "-Tascii", "-P-cbou", ROOT / "packaging/situ.1")
listing = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
commands = set(re.findall(r"X\((\w+)\)", (ROOT / "workbench/cli/main.c").read_text()))
assert completions("") == commands | {"--help", "--version"}
for command in commands:
    flags = set(re.findall(r"--[\w-]+", output(SITU, command, "--help").split("\n\n")[2]))
    assert completions(command, "--") == flags, command
    section = re.search(rf"^   situ {command}\b.*?(?=^ {{0,3}}\S)", man, re.M | re.S)[0]
    for flag in flags - {"--help"}:
        assert flag in section and re.search(rf"^\| `(-., )?{flag}\b[^|]*\|[^|]*`{command}`", listing, re.M), (command, flag)
assert completions("new", "--from", "co") == {"complex"} and completions("run", "mod") == set()
