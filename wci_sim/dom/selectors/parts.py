"""A piece of a selector: its test, and what the cascade needs to know without running it.

A *feature* is something about an element, written as a selector starts it: `div`, `.open`, `#menu`, `[href`, `:hover`.
"""

from enum import IntEnum
from itertools import chain
from typing import Literal, NamedTuple, TypeAlias

from wci_sim.dom.selectors.combinators import LEFTWARDS, in_host
from wci_sim.dom.selectors.matching import Test, all_of, always, any_of, never
from wci_sim.dom.selectors.tokens import UnsupportedSelectorError

# Closures call each other, so this bounds the stack that a match needs.
MAX_COMBINATORS = 128
TAG, CLASS, ID = 1, 1 << 16, 1 << 32
"""What each kind of simple selector adds to the specificity."""

CUSTOM = "*-"
"""The feature of an element whose name has a hyphen."""
TREE = "*tree"
"""Stands for the order and presence of an element's children."""
ANYTHING = "*"
"""Stands for a state that has too many causes to list, such as `:invalid`."""


class Reach(IntEnum):
    """Which elements may start or stop matching when one element's feature changes."""

    ITSELF = 0
    CHILDREN = 1
    BELOW = 2
    """Itself too."""
    BESIDE = 3
    """All that its parent holds."""
    ANYWHERE = 4


Reads: TypeAlias = frozenset[tuple[str, Reach]]
Needs: TypeAlias = tuple[frozenset[str], ...]
"""At least one feature from each of the sets."""

READS_TREE: Reads = frozenset({(TREE, Reach.CHILDREN)})
READS_ANYTHING: Reads = frozenset({(ANYTHING, Reach.ANYWHERE)})


class Crossing(NamedTuple):
    """What a selector matches in another tree than its own."""

    kind: Literal["host", "part", "slotted"]
    origin: Test
    """For the host or the slot."""
    subject: Test = always
    parts: frozenset[str] = frozenset()


class Part(NamedTuple):
    test: Test
    prefilter: str = ""
    specificity: int = 0
    needs: Needs = ()
    """What a matching element must have."""
    reads: Reads = frozenset()
    combinators: int = 0
    """On the longest path through the test's closures."""
    crossing: Crossing | None = None
    is_last: bool = False
    """Whether it matches only an element that no sibling element follows."""

    def reaching(self, reach: Reach) -> Reads:
        return frozenset((feature, max(own, reach)) for feature, own in self.reads)

    def opaque(self, test: Test, reach: Reach = Reach.ITSELF, also: Reads = frozenset()) -> "Part":
        """A part that asks this one, of the same element or of others, and so has no needs of its own."""
        return Part(test, "", self.specificity, reads=self.reaching(reach) | also, combinators=self.combinators)


NOTHING = Part(never, needs=(frozenset(),))


def simple(test: Test, prefilter: str, feature: str, specificity: int) -> Part:
    reads = frozenset({(feature, Reach.ITSELF)})
    return Part(test, prefilter, specificity, (frozenset((feature,)),), reads)


def compound(parts: list[Part]) -> Part:
    if len(parts) == 1:
        return parts[0]
    return Part(
        all_of([part.test for part in parts]),
        "".join(part.prefilter for part in parts),
        sum(part.specificity for part in parts),
        tuple(dict.fromkeys(chain.from_iterable(part.needs for part in parts))),
        frozenset().union(*(part.reads for part in parts)),
        max((part.combinators for part in parts), default=0),
        is_last=any(part.is_last for part in parts),
    )


def combined(left: Part, combinator: str, right: Part) -> Part:
    test = LEFTWARDS[combinator](left.test)
    if combinator in "+~":
        return deepened(compound([right, left.opaque(test, Reach.BESIDE, READS_TREE)]))
    if left.crossing is not None and left.crossing.kind == "host":
        of_host = in_host(left.crossing.origin, is_child=combinator == ">")
        test = of_host if left.test is never else any_of([test, of_host])
    return deepened(compound([right, left.opaque(test, Reach.BELOW)]))


def union(parts: list[Part]) -> Part:
    if len(parts) == 1:
        return parts[0]
    prefilters = dict.fromkeys(part.prefilter for part in parts)
    has_needs = all(part.needs for part in parts)
    return Part(
        any_of([part.test for part in parts]),
        "" if "" in prefilters else ",".join(prefilters),
        max((part.specificity for part in parts), default=0),
        (frozenset().union(*(rarest(part.needs) for part in parts)),) if has_needs else (),
        frozenset().union(*(part.reads for part in parts)),
        max((part.combinators for part in parts), default=0),
    )


def deepened(part: Part, levels: int = 1) -> Part:
    if part.combinators + levels > MAX_COMBINATORS:
        raise UnsupportedSelectorError(f"it chains more than {MAX_COMBINATORS} combinators")
    return part._replace(combinators=part.combinators + levels)


def rarest(needs: Needs) -> frozenset[str]:
    """The need that the fewest elements are likely to meet."""
    return max(needs, key=lambda features: all(feature[0] in ".#" for feature in features))
