"""A style sheet that a script can change: https://drafts.csswg.org/cssom/#the-cssstylesheet-interface"""

from __future__ import annotations

from functools import lru_cache
from itertools import takewhile
from typing import TYPE_CHECKING

from wci_sim import limits
from wci_sim.dom.css.cascade import Imported
from wci_sim.dom.css.sheets import Rule, Sheet
from wci_sim.forks import Forkable, Shallow

if TYPE_CHECKING:
    from wci_sim.dom.css.loading import PageSheets
    from wci_sim.dom.element import Element

_RULES_IN_A_PART = 64
"""The cascade takes a changed sheet in parts, so that one more rule does not make it read all the others again."""


class StyleSheet(Forkable):
    """That of a `style` or `link`, or without an owner one that a script has made."""

    rules: Shallow[list[Rule]]
    is_adopted = False
    _is_disabled = False
    _media = ""

    def __init__(self, sheets: PageSheets, owner_node: Element | None = None, loaded: Imported | None = None) -> None:
        loaded = loaded or Imported(Sheet(()))
        self._sheets, self.owner_node = sheets, owner_node
        self.rules = [rule for rule in loaded.sheet.rules() if rule.keyword != "charset"]
        self._parts: tuple[Imported, ...] | None = (loaded,)
        self._head = Imported(Sheet(self._statements()), loaded.imports)

    @property
    def href(self) -> str | None:
        owner = self.owner_node
        return (
            owner.owner_document.resolve_url(owner.attr("href") or "") if owner and owner.tag_name == "LINK" else None
        )

    @property
    def disabled(self) -> bool:
        return self._is_disabled

    @disabled.setter
    def disabled(self, is_disabled: bool) -> None:
        self._is_disabled = is_disabled
        self._changed()

    @property
    def media_text(self) -> str:
        return self._media if self.owner_node is None else self.owner_node.attr("media") or ""

    @media_text.setter
    def media_text(self, text: str) -> None:
        self._media = text
        if self.owner_node is not None:
            self.owner_node.set_attribute("media", text)
        self._changed()

    def splice(self, start: int, count: int, rules: tuple[Rule, ...]) -> None:
        """Put `rules` in the place of `count` others."""
        self.rules[start : start + count] = rules
        self._parts = None
        self._changed()

    def parts(self) -> tuple[Imported, ...]:
        """What the cascade takes for it."""
        if self._parts is None:
            if (statements := self._statements()) != tuple(self._head.sheet.rules()):
                self._head = self._sheets.with_own_imports(Sheet(statements), self.href)
            starts = range(len(statements), len(self.rules), _RULES_IN_A_PART)
            rest = [_part_with(tuple(self.rules[start : start + _RULES_IN_A_PART])) for start in starts]
            self._parts = (self._head, *rest) if statements else tuple(rest)
        return () if self._is_disabled else self._parts

    def _statements(self) -> tuple[Rule, ...]:
        return tuple(takewhile(lambda rule: rule.content is None, self.rules))

    def _changed(self) -> None:
        styles = self._sheets.document.styles
        if self.owner_node is not None:
            styles.sheets_changed(self.owner_node.get_root_node())
        elif self.is_adopted:
            styles.sheets_changed()


@lru_cache(maxsize=8 * limits.KEPT_SHEETS)
def _part_with(rules: tuple[Rule, ...]) -> Imported:
    return Imported(Sheet(rules))
