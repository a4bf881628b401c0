"""Recording an old trace again. Its steps go by the old ids, and the new trace must find their nodes today."""

from functools import cache
from typing import cast

from wci_sim.annotator import Annotator
from wci_sim.dom import Element
from wci_sim.dom.navigation import BrowsingContext
from wci_sim.errors import WciError
from wci_sim.forks import forked
from wci_sim.spec.index import AuthoredNodes
from wci_sim.spec.inferred import Target


class UnreachableNodeError(WciError):
    """An old release let a step act on what is no longer a node, such as a button behind a modal dialog."""


@cache
def with_todays_targets(old: type[Annotator]) -> type[Annotator]:
    return type(old.__name__, (_TodaysTargets, old), {})


class _TodaysTargets(Annotator):
    def target_of(self, element: Element) -> Target | None:
        """A page has one annotator, so today's reads a copy."""
        if (old := super().target_of(element)) is None:
            return None
        document = self.document
        twin, copy = forked((element, document), (document.browsing_context, BrowsingContext()))
        authored = AuthoredNodes.of(copy)
        copy.stop_observing(cast("Annotator", authored.annotator))
        authored.annotator = None
        if (target := Annotator.on(copy).target_of(twin)) is None:
            raise UnreachableNodeError(f'a person cannot reach the {old.role} "{old.name}" here: take this step out')
        return target
