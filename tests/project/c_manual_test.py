"""The program in the manual builds by the manual's command, prints what the manual says, and builds as C++ too."""
import os
import re
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["SITU"]).resolve().parent
manual = (ROOT / "docs/c-api.md").read_text(encoding="utf-8")


def shell(command):
    return subprocess.run(["bash", "-ec", command], check=True, stdout=subprocess.PIPE, text=True,
                          env={**os.environ, "PKG_CONFIG_PATH": "."}).stdout


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    for name, text in re.findall(r"```\w+\n(?://|#) (\S+)\n(.*?)```", manual, re.S):
        Path(name).write_text(text)
    Path("include").symlink_to(ROOT / "include")
    Path("lib").symlink_to(BUILD)
    Path("libsitu.pc").write_text((ROOT / "packaging/libsitu.pc").read_text().replace("@PREFIX@", scratch))
    command, expected = (re.search(f"```{kind}\n(.*?)```", manual, re.S)[1] for kind in ("sh", "text"))
    assert (printed := shell(command)) == expected, printed
    assert shell("g++ -std=c++20 -Wall -Werror -pedantic -xc++ sizes.c $(pkg-config --cflags --libs libsitu) -o sizes && ./sizes") == expected
