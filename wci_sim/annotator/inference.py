"""What the annotator reports of its work."""

from typing import Any

import msgspec

from wci_sim.dom import Element
from wci_sim.spec.wire import Role, Verb


class Inference(msgspec.Struct, frozen=True):
    """One element that was given annotations."""

    element: Element
    id: str
    role: Role
    desc: str
    action: Verb | None
    attributes: dict[str, str]
    """Those that were added; the author's own are not among them."""
    confidence: float
    """From 0 to 1: how firm the weakest piece of evidence is. It is a rank, not a measured probability."""
    evidence: list[str]

    def to_dict(self) -> dict[str, Any]:
        fields = msgspec.structs.asdict(self)
        del fields["element"]
        return {**fields, "tag": self.element.local_name, "line": self.element.source_line}
