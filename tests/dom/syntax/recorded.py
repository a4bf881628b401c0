"""Generated inputs with the answers of Chromium 156, and text that no reader may choke on."""

import json
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st

CHROMIUM = json.loads(Path(__file__).with_name("chromium.json").read_text(encoding="utf-8"))
ROUGH = [
    "\0",
    "\ud800",
    "9" * 1_000_000,
    "1e" + "9" * 5000,
    "(" * 100_000,
    "a@" + "a-" * 500_000,
    "٣",
    " " * 1_000_000 + "x",
]

seeded = settings(derandomize=True, deadline=None, database=None)
finite_floats = st.floats(allow_nan=False, allow_infinity=False)


def disagreements(table, answer):
    return [(given, expected, got) for given, expected in CHROMIUM[table] if (got := answer(given)) != expected]
