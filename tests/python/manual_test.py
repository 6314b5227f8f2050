#!/usr/bin/python3
"""docs/python.md holds: its files are written out, and its Python prints what the page shows."""
import doctest
import os
import re
import tempfile
from pathlib import Path

from support import ROOT

page = ROOT / "docs/python.md"
examples = ""
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    for name, kind, text in re.findall(r"(?:^`(\S+)`\n)?^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M):
        assert name or kind == "pycon", f"a block of {page.name} is not tested: {text}"
        if name:
            Path(name).write_text(text, encoding="utf-8")
        else:
            examples += f"{text}\n"
    test = doctest.DocTestParser().get_doctest(examples, {}, page.name, None, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS).run(test)
    assert tried and not failed
