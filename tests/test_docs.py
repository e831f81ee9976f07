"""The manual agrees with the product."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from textcat.cli.app import build_app

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("[cs]*/README.md")]


def read(page):
    return page.read_text("utf-8")


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", read(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_reference_has_every_option_and_no_other():
    command = get_command(build_app([]))
    parameters = [p for one in (command, *command.commands.values()) for p in one.params]
    real = {name for parameter in parameters for name in parameter.opts if name.startswith("--")}
    reference = "".join(read(ROOT / f"docs/{n}.md") for n in ("commands", "labelling", "serving"))
    assert set(re.findall(r"`(--[a-z-]+)", reference)) == real | {"--help"}


def test_the_python_examples_run(sample, tmp_path):
    shutil.copytree(sample, tmp_path / "corpora/sample")
    code = "\n".join(re.findall(r"(?s)```python\n(.*?)```", read(ROOT / "docs/python.md")))
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert "'wheat'" in printed
