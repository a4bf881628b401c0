"""The other half of `js/sheets.js` and `js/media.js`: what scripts ask of CSS, and the rules that they give it."""

from __future__ import annotations

import re
from functools import cached_property
from typing import cast

from wci_sim.dom import Element, Node
from wci_sim.dom.css.clues import PSEUDO_ELEMENTS
from wci_sim.dom.css.cssom import StyleSheet
from wci_sim.dom.css.loading import PageSheets
from wci_sim.dom.css.properties import INHERITED_LOOKS, INITIAL_LOOKS
from wci_sim.dom.css.sheets import Rule, Sheet
from wci_sim.dom.css.values import known_properties
from wci_sim.dom.ids import TreeScope
from wci_sim.dom.selectors.selector import compile_list
from wci_sim.errors import DomError
from wci_sim.scripts.remote_objects import shaped
from wci_sim.scripts.service import Service

_NOT_MADE = "the sheet was not made with `new CSSStyleSheet`"
_INITIAL_FOR_PSEUDO = INITIAL_LOOKS | {"content": "none", "display": "inline", "visibility": "visible"}
_IN_APOSTROPHES = re.compile("^'([^'\"]*)'$")


class Sheets(Service):
    @cached_property
    def of_page(self) -> PageSheets:
        """With `styles=False`, scripts get sheets all the same, which count for nothing."""
        document = self.realm.document
        return document.styles.sheets or PageSheets(document, lambda url: b"", None)

    # What scripts call

    def listed(self, root: Node) -> list[StyleSheet]:
        shown = (each for each in self.of_page.owners(root) if not self.realm.loader.parser.hides(each))
        return list(filter(None, map(self.of_page.editable, shown)))

    def owned(self, owner: Element) -> StyleSheet | None:
        return self.of_page.editable(owner)

    def pseudo_value(self, element: Element, pseudo: str, name: str) -> str:
        """What `getComputedStyle` gives for a pseudo-element."""
        styles, pseudo = element.owner_document.styles, f"::{pseudo.lstrip(':').lower()}"
        winner = styles.winners(element, frozenset((pseudo, name))).get(name) if pseudo in PSEUDO_ELEMENTS else None
        if winner is not None:
            return _IN_APOSTROPHES.sub(r'"\1"', winner.value) if name == "content" else winner.value
        if name.startswith("--") or name in INHERITED_LOOKS:
            return styles.value(element, name)
        return _INITIAL_FOR_PSEUDO.get(name, "")

    def create(self) -> StyleSheet:
        return StyleSheet(self.of_page)

    def adopted(self, root: Node) -> list[StyleSheet]:
        return list(getattr(root, "adopted_sheets", ()))

    def adopt(self, root: Node, handles: object) -> None:
        found = [self.realm.calls.remote.objects.get(each) for each in shaped(handles, list[int])]
        sheets = tuple(each for each in found if isinstance(each, StyleSheet))
        if len(sheets) < len(found) or any(sheet.owner_node is not None for sheet in sheets):
            raise DomError("NotAllowedError", _NOT_MADE)
        for sheet in sheets:
            sheet.is_adopted = True
        cast("TreeScope", root).adopted_sheets = sheets
        self.realm.document.styles.sheets_changed(root)

    def rules(self, sheet: StyleSheet) -> list[Rule]:
        return sheet.rules

    def parse_rule(self, text: str) -> Rule:
        rules = list(Sheet(text).rules())
        if len(rules) != 1 or _is_for_another_browser(rules[0]):
            raise DomError("SyntaxError", "the rule could not be parsed")
        return rules[0]

    def insert(self, sheet: StyleSheet, text: str, index: int) -> Rule:
        if not 0 <= index <= len(sheet.rules):
            raise DomError("IndexSizeError", f"the sheet has no place {index}")
        sheet.splice(index, 0, (rule := self.parse_rule(text),))
        return rule

    def splice(self, sheet: StyleSheet, start: int, count: int, text: str) -> None:
        sheet.splice(start, count, tuple(Sheet(text).rules()))

    def replace(self, sheet: StyleSheet, text: str) -> None:
        if sheet.owner_node is not None:
            raise DomError("NotAllowedError", _NOT_MADE)
        sheet.splice(0, len(sheet.rules), tuple(rule for rule in Sheet(text).rules() if rule.keyword != "import"))

    def matches_media(self, queries: str) -> bool:
        return self.of_page.matches_media(queries)

    def supports(self, condition: str) -> bool:
        from wci_sim.dom.css.conditions import supports

        return supports(condition) or supports(f"({condition})")

    def supports_value(self, name: str, value: str) -> bool:
        from wci_sim.dom.css.conditions import supports_value

        return supports_value(name, value)

    def property_names(self) -> list[str]:
        return sorted(known_properties())

    def viewport(self) -> tuple[int, int]:
        screen = self.realm.document.screen
        return screen.width, screen.height


def _is_for_another_browser(rule: Rule) -> bool:
    """Libraries offer each browser's prefixed selectors, and expect the others to be refused."""
    return not rule.keyword and ":-" in rule.prelude and not compile_list(rule.prelude, False)
