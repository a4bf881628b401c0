"""The manual's examples run, and its links lead somewhere."""

import re
import shutil
import sys
from inspect import signature
from pathlib import Path
from runpy import run_path
from types import ModuleType

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PYTHON_BLOCK = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)
CODE = re.compile(r"(`+).*?\1", re.DOTALL)


@pytest.mark.parametrize("page", [p for p in PAGES if PYTHON_BLOCK.search(p.read_text("utf-8"))], ids=lambda p: p.name)
def test_examples_run(page, tmp_path, monkeypatch, request):
    shutil.copytree(ROOT / "corpora", tmp_path / "corpora")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    module = ModuleType("manual")
    monkeypatch.setitem(sys.modules, "manual", module)
    text = page.read_text("utf-8")
    for block in PYTHON_BLOCK.finditer(text):
        lines_above = "\n" * text.count("\n", 0, block.start(1))
        exec(compile(lines_above + block[1], str(page), "exec"), vars(module))
    for name, function in list(vars(module).items()):
        if name.startswith("test_"):
            function(*map(request.getfixturevalue, signature(function).parameters))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for name, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", CODE.sub("", page.read_text("utf-8"))):
        target = page.parent / name if name else page
        assert target.exists()
        assert not heading or heading in anchors_of(target), name


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8").lower(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_the_reference_is_that_of_the_docstrings():
    reference = run_path(ROOT / "docs" / "reference.py")
    assert reference["PAGE"].read_text("utf-8") == reference["page"](), "run `make reference`"
