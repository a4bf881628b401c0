"""The inferred node that a step acts on, as a trace describes it. Its id may hold a time or a token."""

import msgspec

from wci_sim.dom import Element
from wci_sim.spec.frames import id_prefix
from wci_sim.spec.targets import target_of


class ActedOn(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """An outcome's `target`."""

    role: str
    name: str
    context: str = ""
    frame: str = ""
    """What the ids in its frame begin with."""
    path: str = ""
    """The child indexes that lead to it, which decide between nodes that are described alike."""

    @classmethod
    def of(cls, element: Element | None) -> "ActedOn | None":
        """None for a node that the author has named."""
        if element is None or (target := target_of(element)) is None:
            return None
        path = "/".join([str(index) for _, index in element.flat_position()])
        return cls(*target, id_prefix(element.owner_document), path)
