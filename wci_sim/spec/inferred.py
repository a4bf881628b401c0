"""What can be said of a plain element without comparing it with the others, which is all that an outline needs."""

from typing import NamedTuple

import msgspec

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


class InferredNode(msgspec.Struct, gc=False):
    """It never changes once it is made."""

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

    @property
    def role(self) -> Role:
        return self.kind.role

    @property
    def full_name(self) -> str:
        """What tells a reader who does not see the page around it."""
        return f"{self.name} ({self.question})" if self.question else self.name


class Target(NamedTuple):
    """What a person would call an inferred node, by which it can be found again when its id has changed."""

    role: str
    """Such as `button`, `link` or `field`."""
    name: str
    context: str
    """The row, card or heading that it is under. Empty if no other node has its name."""
