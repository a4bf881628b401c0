import pytest

from wci_sim import Session
from wci_sim.fuzz import fuzz

PAGES = {
    "double_click": "<p ondblclick=broken()>Name</p>",
    "right_click": "<button oncontextmenu=broken()>File</button>",
    "drag": "<p draggable=true>Card</p><div ondragover='return false' ondrop=broken()>Bin</div>",
    "scroll": "<div style='height:40px;overflow:auto' onscroll=broken()><p style=height:200px>Rows</div>",
}


@pytest.mark.parametrize("verb", PAGES)
def test_a_fault_behind_a_gesture_is_found(verb):
    (finding,) = fuzz(lambda: Session({"/": PAGES[verb]}, annotate=True, scripts=True), examples=5).findings
    assert "broken" in finding.message
    assert finding.steps[-1]["action"] == verb
