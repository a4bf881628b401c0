"""Hypothesis strategies that draw from a session's page as it is at the time of the draw."""

from typing import Any

from hypothesis import reject
from hypothesis import strategies as st

from wci_sim.dom import Element
from wci_sim.fuzz.controls import Values, as_sent, values_of
from wci_sim.fuzz.moves import FormField, gestures_on, moves_on
from wci_sim.session import Session
from wci_sim.session.steps import Fields
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.wire import PERSON_VERBS

_WRONG_VERBS = ("type", "tap", "set", "input", "choose", "toggle", "goto", "Click", "FILL", "")
_WRONG_VALUES: tuple[Any, ...] = (None, True, "yes", "on", 0, 1.5, "two", [], ["a", "b"], {"text": "a"}, "/tmp/a.txt")


def values(control: Element, *, boundaries: bool = True) -> st.SearchStrategy[Any]:
    """A value for this input, select or textarea. With `boundaries=False`, every value is valid."""
    return _drawn_from(values_of(control), boundaries).map(as_sent)


@st.composite
def actions(draw: st.DrawFn, session: Session, *, boundaries: bool = True, mistakes: bool = False) -> Fields:
    """One action for the current page. With `mistakes`, some have the wrong id, verb or type, as a model's do."""
    links, presses, fields, within_reach = moves_on(session.document)
    kinds: list[list[Any]] = [[*presses], [field for field in fields if field.is_open], [*links], [*within_reach]]
    if not (offered := [kind for kind in kinds if kind]):
        reject()
    move: Any = draw(st.sampled_from(draw(st.sampled_from(offered))))
    if isinstance(move, FormField):
        request = move.step(draw(_drawn_from(move.values(), boundaries)))
    elif isinstance(move, str):
        request = draw(st.sampled_from(gestures_on(move)))
    else:
        request = move.step
    return draw(_mistaken(session, request)) if mistakes and draw(st.booleans()) else request


@st.composite
def submissions(draw: st.DrawFn, session: Session, *, boundaries: bool = True) -> list[Fields]:
    """Actions that fill a form and send it. At most two fields get a boundary value, so most forms are accepted."""
    if not (presses := moves_on(session.document).presses):
        reject()
    press = draw(st.sampled_from(presses))
    fields = [field for field in press.fields if field.is_open]
    probed = draw(st.sets(st.integers(0, len(fields) - 1), max_size=2)) if fields else set()
    requests = []
    for number, field in enumerate(fields):
        known = field.values()
        ordinary = (
            known._replace(usual=known.usual[:1], valid=None) if known.usual and known.valid is not None else known
        )
        value = draw(_drawn_from(known, boundaries) if number in probed else _drawn_from(ordinary, False))
        requests += [] if field.has(value) else [field.step(value)]
    return [*requests, press.step]


def _drawn_from(known: Values, boundaries: bool) -> st.SearchStrategy[Any]:
    listed = [st.sampled_from(each) for each in (known.usual, known.boundaries if boundaries else ()) if each]
    return st.one_of(*listed, *([known.valid] if known.valid is not None else []))


def _mistaken(session: Session, request: Fields) -> st.SearchStrategy[Fields]:
    node_id = request["nodeId"]
    near_ids = [f"#{node_id}", node_id.upper(), node_id.replace("-", "_") + "_", node_id[:-1], f"{node_id}-button", 1]
    changes: dict[str, list[Any]] = {
        "nodeId": [*near_ids, *NodeIndex.of(session.document).targets],
        "action": [*_WRONG_VERBS, *PERSON_VERBS],
        "value": [*_WRONG_VALUES],
    }
    renamed = {"node_id" if key == "nodeId" else key: value for key, value in request.items()}
    changed = (st.sampled_from([{**request, key: each} for each in wrong]) for key, wrong in changes.items())
    return st.one_of(*changed, st.just(renamed))
