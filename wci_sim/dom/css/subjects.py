"""A sheet's rules, sorted by the subjects of their selectors without reading either selectors or declarations.

A page uses few of a framework's rules, and only those are ever read.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TypeAlias

from wci_sim.dom.css.properties import names_in
from wci_sim.dom.css.sheets import Rule, Sheet, without_comments
from wci_sim.dom.text import ascii_lower

Groups: TypeAlias = tuple[tuple[str, str], ...]
"""The keyword and prelude of each at-rule around a rule, innermost first."""
Filed: TypeAlias = tuple[int, tuple[str, ...], Groups, str, str, tuple[Rule | str, ...] | None]
"""A rule's position, subjects and groups, and then its fields. A plain tuple costs the garbage collector nothing."""

STATEMENT = "@"
"""Among the names that a rule declares, it stands for a layer or an import, which matter to every property."""

_NAME = r"[^\0-,./:-@\[-^`{-\x7f]"
_SUBJECTS = re.compile(rf"(?:[^,]*[ \t\n\r\f>+~])?(?:[^,]*(?=[.#]))?([.#]{_NAME}++|[a-z][a-z\d-]*+(?!{_NAME})|)[^,]*+,")
"""In the last compound of each selector: the last class or id, or else the tag."""
_IDS = re.compile(rf"#{_NAME}++").findall
_WITHOUT_BRACKETS = partial(re.compile(r"\[[^][]*+\]|\((?:[^()]++|\([^()]*+\))*+\)").sub, ":_")
_CROSSING = re.compile(":(?:host|part|slotted)", re.IGNORECASE).search
_ODD = re.compile(r"""[][()\\/"'|&]""").search
# An escaped mark hides among the surrogates while the marks that mean something are looked for.
_ESCAPES = partial(re.compile(r"\\([!-/:-@\[-`{-~])").sub, lambda found: chr(0xD800 + ord(found[1])))
_UNHIDDEN = {0xD800 + code: code for code in range(0x80)}
_RESET_OR_ESCAPE = re.compile(r"""all(?<![\w-]all)\s*+[:/]|\\.[^\\:/;{}"'(),]*+[:/]""", re.DOTALL).search


class RulesBySubject:
    def __init__(self, sheet: Sheet, quirks: bool) -> None:
        self.filed: defaultdict[str, list[Filed]] = defaultdict(list)
        """Under a class, id or tag that an element must have. What has none, or is hard to read, is under ""."""
        self.ids: set[str] = set()
        """Those anywhere in the selectors of the rules that have a subject."""
        self._quirks, self._count, texts = quirks, 0, list[str]()
        self._file(sheet.rules(), (), texts)
        self._declarations = ";".join(texts).lower()
        self._may_set_anything = _RESET_OR_ESCAPE(self._declarations) is not None
        self._names: dict[int, frozenset[str]] = {}

    def may_set(self, names: Iterable[str]) -> bool:
        """False if no rule declares any of these."""
        return self._may_set_anything or any(name.lower() in self._declarations for name in names)

    def names(self, filed: Filed) -> frozenset[str]:
        """What one rule declares."""
        if filed[0] not in self._names:
            self._names[filed[0]] = frozenset(declared_by(Rule(*filed[3:])))
        return self._names[filed[0]]

    def _file(self, content: Iterable[Rule | str], groups: Groups, texts: list[str]) -> None:
        for item in content:
            if isinstance(item, str):
                continue
            keyword, prelude, block = item
            self._count += 1
            if not keyword and block and len(block) == 1 and isinstance(block[0], str):
                texts.append(block[0])
                subjects = tuple(self._subjects(prelude))
                filed = self._count, subjects, groups, keyword, prelude, block
                for subject in subjects:
                    self.filed[subject].append(filed)
            elif block and (keyword in ("container", "media", "supports") or (keyword == "layer" and _is_named(item))):
                if keyword == "layer":
                    self.filed[""].append((self._count, ("",), groups, keyword, prelude, ()))
                self._file(block, ((keyword, prelude), *groups), texts)
            elif keyword in ("", "import", "layer", "property", "scope"):
                texts += (f"{name}:" for name in declared_by(item))
                self.filed[""].append((self._count, ("",), groups, keyword, prelude, block))

    def _subjects(self, selectors: str) -> list[str]:
        text = ascii_lower(selectors) if self._quirks else selectors
        is_escaped, is_odd = "\\" in text, _ODD(text)
        text = _ESCAPES(text) if is_escaped else text
        if (":" in text and _CROSSING(text)) or (is_odd and _ODD(text := _WITHOUT_BRACKETS(text))):
            return [""]
        if "#" in text:
            self.ids.update(each.translate(_UNHIDDEN) for each in _IDS(text))
        found = _SUBJECTS.findall(text + ",")
        return [each.translate(_UNHIDDEN) for each in found] if is_escaped else found


def declared_by(item: Rule | str) -> Iterator[str]:
    """The names of the properties that it sets or registers, at any depth."""
    if isinstance(item, str):
        yield from names_in(item)
        return
    if item.keyword in ("import", "layer"):
        yield STATEMENT
    elif item.keyword == "property":
        yield without_comments(item.prelude).strip()
    for each in item.content or ():
        yield from declared_by(each)


def _is_named(layer: Rule) -> bool:
    return bool(without_comments(layer.prelude).strip())
