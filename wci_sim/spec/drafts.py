"""What the annotator can say of an element before it has an id, which is all that an outline needs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from typing import NamedTuple

import msgspec

from wci_sim.dom import Document, Element, ElementKey, Observer
from wci_sim.spec.wire import Role, State, Verb


class Kind(NamedTuple):
    """What an element is to an agent."""

    role: Role
    noun: str
    """The last word of an id."""
    action: Verb | None
    priority: int
    evidence: str
    confidence: float = 1.0


class Draft(msgspec.Struct, gc=False):
    """One inferred node. It never changes once it is made, so forks share it."""

    kind: Kind
    name: str
    source: str
    """What gave the name."""
    confidence: float
    priority: int
    action: Verb | None = None
    state: State = {}
    options: list[str] | None = None
    required: bool = False
    question: str = ""
    """The name of the group in which a radio is an answer."""
    has_button: bool = False
    """Whether it is a form that a shown button submits."""
    reach: object = None
    """What it means for the elements inside it. They are drafted again when this changes."""

    @property
    def role(self) -> Role:
        """As in a node."""
        return self.kind.role

    @property
    def full_name(self) -> str:
        """What tells a reader who does not see the page around it."""
        return f"{self.name} ({self.question})" if self.question else self.name


class DraftSource(Observer, ABC):
    """The annotator, as the layers below it know it."""

    is_written = False
    """Whether `write_out` has ever run."""

    @staticmethod
    def on(document: Document) -> DraftSource | None:
        """The document's own, if it is being annotated."""
        return next((each for each in document.observers if isinstance(each, DraftSource)), None)

    @abstractmethod
    def draft(self, element: Element) -> Draft | None:
        """None unless the element is an inferred node. After a change to the page, call `write_out` first."""

    @abstractmethod
    def beyond_plain_links(self) -> list[ElementKey]:
        """At least every control and landmark, but for plain links and for what only its cursor makes a control."""

    @abstractmethod
    def authored(self) -> Collection[ElementKey]:
        """The elements that have annotations of the page's own."""

    @abstractmethod
    def given_ids(self) -> Mapping[ElementKey, str]:
        """The id of each element of the page that is an inferred node, or was one before it was hidden."""

    @abstractmethod
    def write_out(self) -> None:
        """Give ids and write the attributes, where that has been put off or is out of date."""


def former_node(document: Document, node_id: str) -> Element | None:
    """The element that had this inferred id when it was last shown, if it is still in the page."""
    source = DraftSource.on(document)
    keys = (key for key, name in (source.given_ids().items() if source else ()) if name == node_id)
    return next(map(document.element_for, keys), None)
