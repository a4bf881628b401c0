"""A compiled selector."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING

from wci_sim import limits
from wci_sim.dom.selectors.grammar import Grammar
from wci_sim.dom.selectors.matching import MatchRun, Test
from wci_sim.dom.selectors.parts import Part, union
from wci_sim.dom.selectors.tokens import InvalidSelectorError, Tokens, UnsupportedSelectorError
from wci_sim.errors import DomError

if TYPE_CHECKING:
    from wci_sim.dom import Element


@dataclass(frozen=True, slots=True)
class Selector:
    """`scope` is the element that `:scope` means; with None it means the root."""

    _test: Test
    prefilter: str
    """A plain selector list with which the native parser finds a superset of the matches in unmodified markup."""
    _is_last: bool

    def matches(self, element: Element, scope: Element | None) -> bool:
        """Test one element. For several, use `matcher`: a loop over this is quadratic in wide or deep trees."""
        return self._test(element, MatchRun(scope))

    def matcher(self, scope: Element | None) -> Callable[[Element], bool]:
        """The test for one whole query. It remembers what it learns, so drop it before the page changes."""
        test, run = self._test, MatchRun(scope)
        return lambda element: test(element, run)

    def among(self, candidates: Iterable[Element], scope: Element | None) -> Iterator[Element]:
        """Those that match, of elements that come in tree order."""
        if self._is_last:  # Of neighbours only the last needs a test, which spares a long list most of them.
            candidates = (deque(run, maxlen=1)[0] for _, run in groupby(candidates, attrgetter("_parent")))
        return filter(self.matcher(scope), candidates)


@lru_cache(maxsize=512)
def compile_selector(text: str, quirks: bool = False) -> Selector:
    """Compile a selector list, or raise a `DomError` named SyntaxError. In quirks mode, ids and classes ignore case."""
    try:
        if len(text) > limits.SELECTOR_CHARACTERS:
            raise UnsupportedSelectorError(f"it is longer than {limits.SELECTOR_CHARACTERS:,} characters")
        compiled = union(Grammar(Tokens(text), quirks).whole())
    except (InvalidSelectorError, UnsupportedSelectorError) as error:
        shown = text if len(text) <= 80 else text[:77] + "..."
        raise DomError("SyntaxError", f"cannot use the selector {shown!r}: {error}") from None
    return Selector(compiled.test, compiled.prefilter or "*", compiled.is_last)


def compile_list(
    text: str, quirks: bool, outer: Part | None = None, *, is_scoped: bool = False, is_strict: bool = False
) -> list[Part] | None:
    """Each selector of a style rule, which may be nested in `outer`; None if a browser would drop the rule."""
    try:
        return Grammar(Tokens(text), quirks, outer, is_scoped, is_strict).whole()
    except (InvalidSelectorError, UnsupportedSelectorError):
        return None
