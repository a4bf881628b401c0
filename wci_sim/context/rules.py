"""A site's restrictions in the form that the policy engine enforces."""

from collections.abc import Iterable
from unicodedata import normalize

from msgspec import Struct

# In a list of scopes, stands for all of them.
EVERY_SCOPE = "*"


class Rate(Struct, frozen=True, order=True):
    """At most `count` in any `seconds`."""

    count: int
    seconds: float = 60.0


DEFAULT_ACTION_RATE = Rate(60)
DEFAULT_DISTIL_RATE = Rate(120)


class Subject(Struct, frozen=True, gc=False):
    """One thing that an action works on, by its scope chain."""

    chain: tuple[str, ...]
    # Whether an allow list applies. It does not to an ancestor of the action's target.
    must_be_allowed: bool = True


class Rules(Struct, frozen=True):
    """Scope names are case-folded. Every allow list and every rate must be met, which is how the stricter wins."""

    denied: frozenset[str] = frozenset()
    auth_required: frozenset[str] = frozenset()
    confirmation_required: frozenset[str] = frozenset()
    allow_lists: frozenset[frozenset[str]] = frozenset()
    action_rates: frozenset[Rate] = frozenset()
    distil_rates: frozenset[Rate] = frozenset()

    def __or__(self, other: "Rules") -> "Rules":
        return Rules(
            self.denied | other.denied,
            self.auth_required | other.auth_required,
            self.confirmation_required | other.confirmation_required,
            self.allow_lists | other.allow_lists,
            self.action_rates | other.action_rates,
            self.distil_rates | other.distil_rates,
        )

    @property
    def named(self) -> frozenset[str]:
        return self.denied.union(self.auth_required, self.confirmation_required, *self.allow_lists)

    def named_part(self, subject: Subject) -> Subject:
        """Without the scopes that no rule names, of which there may be any number."""
        return Subject(tuple(sorted(self.named & folded(subject.chain))), subject.must_be_allowed)


def fold(scope: str) -> str:
    """The form in which scope names are compared: editors and keyboards differ in how they write an accent."""
    return (scope if scope.isascii() else normalize("NFKC", scope)).strip().casefold()


def folded(scopes: Iterable[str]) -> frozenset[str]:
    return frozenset(map(fold, scopes))


def distinct(scopes: Iterable[str]) -> tuple[str, ...]:
    """Each scope once, as it was first written."""
    first: dict[str, str] = {}
    for scope in scopes:
        first.setdefault(fold(scope), scope)
    return tuple(first.values())
