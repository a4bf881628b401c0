import re
import subprocess
import sys
from pathlib import Path

import pytest

import wci_sim

ROOT = Path(__file__).parent.parent
MANUAL = "".join(page.read_text("utf-8") for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")])


@pytest.mark.parametrize("name", wci_sim.__all__)
def test_each_public_name_loads_and_is_in_the_manual(name):
    assert getattr(wci_sim, name).__name__ == name
    assert re.search(rf"\b{name}\b", MANUAL)


def test_heavy_libraries_load_only_when_used():
    program = """
import sys, wci_sim, wci_sim.cli
session = wci_sim.Session({"/": "<form><button data-wci-id=go>"})
session.open(), session.click("go"), session.distil_json()
heavy = {"hypothesis", "html5lib", "httptools", "rich", "deno", "mcp", "coloraide", "cssselect"}
heavy |= {f"wci_sim.{part}" for part in ("distiller.outline", "dom.person", "dom.css.rules", "session.replaying")}
print(*sorted(heavy & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout.split() == []
