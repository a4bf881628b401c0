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
"""Stands for the order and presence of nodes."""
ANYTHING = "*"
"""Stands for a state that has too many causes to list, such as `:invalid`."""


class Reach(IntEnum):
    """Which elements may start or stop matching when one element's feature changes."""

    ITSELF = 0
    BELOW = 1
    ANYWHERE = 2


Reads: TypeAlias = frozenset[tuple[str, Reach]]
Needs: TypeAlias = tuple[frozenset[str], ...]
"""At least one feature from each of the sets."""

READS_TREE: Reads = frozenset({(TREE, Reach.ANYWHERE)})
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
    needs_above: Needs = ()
    """What must be found among its ancestors."""
    is_plain: bool = False
    """Whether meeting those needs is enough, so that the test need not be run."""
    reads: Reads = frozenset()
    combinators: int = 0
    """On the longest path through the test's closures."""
    crossing: Crossing | None = None

    def reaching(self, reach: Reach) -> Reads:
        return frozenset((feature, max(own, reach)) for feature, own in self.reads)

    def opaque(self, test: Test, reach: Reach = Reach.ITSELF, also: Reads = frozenset()) -> "Part":
        """A part that asks this one, of the same element or of others, and so has no needs of its own."""
        return Part(test, "", self.specificity, reads=self.reaching(reach) | also, combinators=self.combinators)


NOTHING = Part(never, needs=(frozenset(),))


def simple(test: Test, prefilter: str, feature: str, specificity: int, *, is_plain: bool = True) -> Part:
    reads = frozenset({(feature, Reach.ITSELF)})
    return Part(test, prefilter, specificity, (frozenset((feature,)),), (), is_plain, reads)


def compound(parts: list[Part]) -> Part:
    if len(parts) == 1:
        return parts[0]
    return Part(
        all_of([part.test for part in parts]),
        "".join(part.prefilter for part in parts),
        sum(part.specificity for part in parts),
        tuple(dict.fromkeys(chain.from_iterable(part.needs for part in parts))),
        tuple(dict.fromkeys(chain.from_iterable(part.needs_above for part in parts))),
        all(part.is_plain for part in parts),
        frozenset().union(*(part.reads for part in parts)),
        max((part.combinators for part in parts), default=0),
    )


def combined(left: Part, combinator: str, right: Part) -> Part:
    if left.crossing is not None and left.crossing.kind == "host" and combinator in " >":
        test = in_host(left.crossing.origin, is_child=combinator == ">")
        return deepened(compound([right, left.opaque(test, Reach.BELOW)]))
    is_sibling = combinator in "+~"
    relation = Part(
        LEFTWARDS[combinator](left.test),
        "",
        left.specificity,
        needs_above=left.needs_above if is_sibling else left.needs + left.needs_above,
        is_plain=combinator == " " and left.is_plain and len(left.needs) == 1 and not left.needs_above,
        reads=left.reaching(Reach.ANYWHERE) | READS_TREE if is_sibling else left.reaching(Reach.BELOW),
        combinators=left.combinators,
    )
    return deepened(compound([right, relation]))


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
        (),
        all(part.is_plain and len(part.needs) == 1 and not part.needs_above for part in parts),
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
