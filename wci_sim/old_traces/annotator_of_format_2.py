"""The styles, nodes and names of wci-sim 0.2, whose text, ids and states a trace of format 2 holds.

They can mislead a reader, and must never change.
"""

from wci_sim.annotator import Annotator
from wci_sim.dom import Element
from wci_sim.dom.css.clues import Clue
from wci_sim.dom.css.matcher import Matcher
from wci_sim.dom.css.styles import Styles
from wci_sim.semantics.clickables import ROVING_ITEM
from wci_sim.semantics.contexts import Contexts
from wci_sim.semantics.inferrer import Inferrer
from wci_sim.semantics.places import Place
from wci_sim.spec.inferred import InferredNode


class _Matcher(Matcher):
    def _look_closer(self, element: Element, clues: Clue, position: str) -> list[str]:
        """It read no generated text and no line through a text, and showed every box."""
        return []


class StylesOfFormat2(Styles):
    matcher_class = _Matcher


class ContextsOfFormat2(Contexts):
    def column_of(self, field: Element) -> str:
        return ""

    def _heads_columns(self, row: Element, cells: list[Element]) -> bool:
        return False


class InferrerOfFormat2(Inferrer):
    contexts_class: type[Contexts] = ContextsOfFormat2

    def _adjust_for_widgets(self, element: Element, place: Place, node: InferredNode) -> InferredNode | None:
        node.state.pop("indeterminate", None)
        return None if node.kind is ROVING_ITEM or self._is_empty_stop(node) else node


class AnnotatorOfFormat2(Annotator):
    inferrer_class: type[Inferrer] = InferrerOfFormat2
