"""0.1 and 0.2 kept inferred states in attributes, and erased them when a node was hidden or covered by a dialog.

What was lost in that way says nothing about the site, so it is left out of both sides of a comparison.
"""

import re
from collections.abc import Iterator
from typing import Any

from wci_sim.annotator import Annotator
from wci_sim.dom import Document
from wci_sim.spec.index import NodeIndex, id_prefix

_LEFT_BY_ACTIONS = frozenset(("awaits", "clicked", "focused", "navigating", "submitted"))
# A line is no JSON once a secret in it has been masked.
_MARK = re.compile(rf"""(?:, |(?<=\{{))"(?:{"|".join(sorted(_LEFT_BY_ACTIONS))})": (?:true|false|"(?:[^"\\]|\\.)*")""")


def without_erased_states(outcome: dict[str, Any], out_of_sight: set[str]) -> dict[str, Any]:
    """For an annotated page. `out_of_sight` has the ids of `authors_nodes_out_of_sight`, before the step and after."""
    outcome = dict(outcome)
    if isinstance(outcome.get("state"), dict):
        outcome["state"] = _lasting(outcome["state"])
    effects = outcome.pop("sideEffects", {})
    if effects := {name: _lasting(state) for name, state in effects.items() if name not in out_of_sight}:
        outcome["sideEffects"] = effects
    if "states" in outcome.get("page", ()):
        lines = (_MARK.sub("", line).replace("{, ", "{") for line in outcome["page"]["states"])
        kept = [line for line in lines if not line.endswith(": {}") and line.partition(": {")[0] not in out_of_sight]
        outcome["page"] = outcome["page"] | {"states": kept}
    return outcome


def _lasting(state: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in state.items() if name not in _LEFT_BY_ACTIONS}


def authors_nodes_out_of_sight(top: Document) -> Iterator[str]:
    """Those whose state was inferred."""
    for document in top.documents():
        if isinstance(index := NodeIndex.of(document), Annotator):
            table = index.table()
            for key, name in table.marks.nodes.items():
                was_inferred = key in table.history.hidden or table.reading.node_block(key) is not None
                if was_inferred and not table.marks.elements.get(key) and table.offered(key) is None:
                    yield id_prefix(document) + name
