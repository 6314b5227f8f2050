"""The guides hold: their files are written out in the order of the page, and their commands print what it shows."""
import os
import re
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GUIDES = ["README", "docs/tutorial", "docs/rules", "docs/budgets", "docs/why"]
REFERENCE_PAGES = ["docs/analysis", "docs/arrays", "docs/model", "docs/formulas", "docs/data", "docs/structure", "docs/design-study",
                   "docs/solvers", "docs/library"]


def as_steps(console):
    """A command that is shown with an error must fail with it. A case leaves out empty lines, so the output does too.

    Output that ends with `...` is the first lines only, and its numbers need agree only to three digits.
    """
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", console, re.M):
        if ": error: " in shown:
            yield f"$ {command} 2>&1 | sed -n 1,{len(shown.splitlines())}p\n? 2\n{shown}"
        elif shown.endswith("\n...\n"):
            lines = [re.sub(" +", ",", line) for line in shown.splitlines()[:-1] if line]
            yield f"$ {command} | sed '/^$/d' | sed -n 1,{len(lines)}p | tr -s ' ' ,\n~ 1e-3\n" + "".join(f"{line}\n" for line in lines)
        else:
            yield f"$ {command} | sed '/^$/d'\n{shown}"


def as_case(page, has_fragments):
    """A reference page also shows fragments of models, which have no file name and cannot be run."""
    blocks = re.findall(r"(?:^`(\S+)`\n)?^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)
    script = files = ""
    for number, (name, kind, text) in enumerate(blocks):
        if text.startswith("make "):  # .ci/run calls these itself
            continue
        if has_fragments and not name and kind != "console":
            continue
        assert name or kind == "console", f"a block of {page.name} is not tested: {text}"
        script += f"$ cp block-{number} {name}\n" if name else "".join(as_steps(text))
        files += f"-- block-{number} --\n{text}" if name else ""
    assert "$ situ " in script, f"{page.name} runs nothing"
    return script + files


def check_quotations(page, example):
    """The page's fragments are parts of the example's files."""
    texts = [file.read_text(encoding="utf-8") for file in example.glob("*.yaml")]
    for fragment in re.findall(r"^```yaml\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M):
        assert any(fragment in text for text in texts), f"{page.name} quotes what {example.name} does not have: {fragment}"


check_quotations(ROOT / "docs/design-study.md", ROOT / "examples/pond")
with tempfile.TemporaryDirectory() as scratch:
    for page in GUIDES + REFERENCE_PAGES:
        case = as_case(ROOT / f"{page}.md", has_fragments=page in REFERENCE_PAGES)
        Path(scratch, f"{Path(page).name}.case").write_text(case, encoding="utf-8")
    subprocess.run([ROOT / "tests/run-cases", os.environ["SITU"], scratch], check=True)
