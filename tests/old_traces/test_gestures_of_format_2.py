from pathlib import Path

import pytest

from tests.old_traces.format_2.record_gestures import PAGE
from wci_sim.session import DivergenceError, replay


def test_a_trace_from_before_the_gestures_replays_with_its_own_person():
    path = Path(__file__).with_name("format_2") / "without-gestures.jsonl"
    replay(path, {"/": PAGE.format(title="Jobs")})
    with pytest.raises(DivergenceError, match="Chores"):
        replay(path, {"/": PAGE.format(title="Chores")})
