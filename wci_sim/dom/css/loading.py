"""The sheets that a page brings: from `<style>`, `<link>` and `@import`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from wci_sim import limits
from wci_sim.dom import charsets, urls
from wci_sim.dom.css.cascade import Imported
from wci_sim.dom.css.cssom import StyleSheet
from wci_sim.dom.css.properties import SHOWING
from wci_sim.dom.css.rules import Conditions, index_of
from wci_sim.dom.css.sheets import Rule, Sheet, sheet_of
from wci_sim.dom.css.variables import read_registration
from wci_sim.dom.ids import TreeScope
from wci_sim.dom.search import Search
from wci_sim.dom.selectors.selector import compile_list
from wci_sim.dom.text import ascii_lower, split_tokens
from wci_sim.dom.walks import ElementKey
from wci_sim.errors import LimitError, RequestError
from wci_sim.forks import Forkable, Shallow

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.element import Element
    from wci_sim.dom.node import Node

OWNERS = Search("style,link")
_BLOCK_RULES = split_tokens("container font-face keyframes layer media page scope starting-style supports")


class SheetFile(NamedTuple):
    """A sheet as a server sent it."""

    body: bytes
    url: str
    """After redirects."""
    charset: str | None = None


Fetch: TypeAlias = Callable[[str], SheetFile | bytes | None]
"""Gives the sheet at a URL. Where it cannot, it gives None or raises `RequestError` with the reason."""


class PageSheets(Forkable):
    failures: Shallow[dict[str, str]]
    """What was passed over, and why."""
    _loaded: Shallow[dict[ElementKey, Imported | None]]
    _told_count = _imports_left = 0

    def __init__(self, document: Document, fetch: Fetch, location: str | None) -> None:
        self._location = location
        self.document, self.fetch = document, fetch
        self.failures, self._loaded = {}, {}
        self._editable: dict[ElementKey, StyleSheet] = {}

    def owners(self, root: Node) -> list[Element]:
        """The elements of a tree that bring a sheet."""
        return list(filter(_brings_sheet, OWNERS.all(root)))

    def in_force(self, root: Node) -> list[tuple[Imported, Element | None]]:
        """The sheets that apply to a tree, in order, each with the element that brings it."""
        owners = self.owners(root)
        # Of sheets with titles, a visitor sees those that have the first.
        titles = (None, "", next(filter(None, (owner.attr("title") for owner in owners)), None))
        wanted = [each for each in owners if each.attr("title") in titles and self.matches_media(each.attr("media"))]
        found: list[tuple[Imported, Element | None]] = []
        for owner in wanted:
            parts = self._editable[owner.key].parts() if owner.key in self._editable else (self.of(owner),)
            found += [(each, owner) for each in parts if each is not None]
        for sheet in root.adopted_sheets if isinstance(root, TreeScope) else ():
            found += [(each, None) for each in sheet.parts()] if self.matches_media(sheet.media_text) else ()
        return found

    @property
    def conditions(self) -> Conditions:
        return Conditions(self.document.screen, self.document.compat_mode == "BackCompat", SHOWING)

    def editable(self, owner: Element) -> StyleSheet | None:
        """An element's sheet as scripts know it. It lasts until the element's text, address or place changes."""
        if not (owner.is_connected and _brings_sheet(owner)):
            return None
        if owner.key not in self._editable and (loaded := self.of(owner)) is not None:
            self._editable[owner.key] = StyleSheet(self, owner, loaded)
        return self._editable.get(owner.key)

    def with_own_imports(self, sheet: Sheet, url: str | None) -> Imported:
        """Load the imports of a sheet that is not itself fetched."""
        self._imports_left = limits.SHEET_IMPORTS
        return self._with_imports(sheet, self.document.character_set, (url,) if url else ())

    def of(self, owner: Element) -> Imported | None:
        """The sheet of a `style` or `link`, which is loaded now if it has not been. None if that fails."""
        if owner.key not in self._loaded:
            if owner.local_name == "style":
                self._loaded[owner.key] = self._inline(owner.text_content)
            else:
                charset, self._imports_left = self.document.character_set, limits.SHEET_IMPORTS
                self._loaded[owner.key] = self._load(self._resolve(owner.attr("href") or "", (), charset), charset, ())
        return self._loaded[owner.key]

    def forget(self, *keys: ElementKey) -> bool:
        """Whether any of these elements had brought a sheet."""
        owners = self._loaded.keys() & keys
        for key in owners:
            del self._loaded[key]
            self._editable.pop(key, None)
        return bool(owners)

    def pass_over(self, what: str, why: str) -> None:
        self.failures[what] = why

    def take_news(self) -> list[str]:
        """A sentence for each failure since the last call."""
        news, self._told_count = list(self.failures.items())[self._told_count :], len(self.failures)
        return [self.document.secrets.mask(f"{what[:300]} was passed over: {why}") for what, why in news]

    def _inline(self, text: str) -> Imported | None:
        try:
            index_of(sheet := sheet_of(text), self.conditions)
        except LimitError as error:
            self.pass_over(f"a <style> of {self.document.url}", str(error))
            return None
        return self.with_own_imports(sheet, None)

    def _load(self, url: str, charset: str, importers: tuple[str, ...]) -> Imported | None:
        try:
            if len(importers) > limits.SHEET_DEPTH or self._imports_left < 0:
                raise LimitError(f"it is past {limits.SHEET_IMPORTS} imports, or {limits.SHEET_DEPTH} in a chain")
            found = (urls.read_data(url) or (None, None))[1] if url.startswith("data:") else self.fetch(url)
            if found is None:
                raise RequestError("it was not found")
            file = SheetFile(found, url) if isinstance(found, bytes) else found
            sheet, charset = _read(file.body, file.charset, charset)
            index_of(sheet, self.conditions)  # This is what finds a sheet to be too deep.
        except (RequestError, LimitError) as error:
            self.pass_over(f"the style sheet {url}", str(error))
            return None
        return self._with_imports(sheet, charset, (*importers, file.url))

    def _with_imports(self, sheet: Sheet, charset: str, chain: tuple[str, ...]) -> Imported:
        """`chain` has the URLs of the sheets that led here, and last that of this one."""
        imports = []
        for rule in _imports(sheet) if index_of(sheet, self.conditions).has_imports else ():
            from wci_sim.dom.css.media import read_import

            if (wanted := read_import(rule.prelude, self.document.screen)) is None:
                continue
            url = self._resolve(wanted.href, chain, charset)
            self._imports_left -= 1
            imported = None if url in chain else self._load(url, charset, chain)
            imports.append((rule, wanted.layer, imported or _EMPTY))
        return Imported(sheet, tuple(imports))

    def _resolve(self, href: str, chain: tuple[str, ...], charset: str) -> str:
        url = urls.resolve(href, chain[-1] if chain else self._location or self.document.base_uri, charset)
        return href if url is None else url

    def matches_media(self, media: str | None) -> bool:
        if media in (None, "", "all", "screen"):
            return True
        from wci_sim.dom.css.media import matches_media

        return matches_media(media, self.document.screen)


_EMPTY = Imported(Sheet(()))


def _brings_sheet(owner: Element) -> bool:
    if ascii_lower(owner.attr("type") or "text/css").partition(";")[0].strip() != "text/css":
        return False
    if owner.local_name == "style":
        return True
    relations = split_tokens(ascii_lower(owner.attr("rel") or ""))
    is_chosen = "alternate" not in relations and owner.attr("disabled") is None
    return "stylesheet" in relations and is_chosen and bool((owner.attr("href") or "").strip())


def _imports(sheet: Sheet) -> Iterator[Rule]:
    """An `@import` counts only before all other rules, apart from those that a browser drops."""
    return (rule for rule in takewhile(_leaves_room_for_imports, sheet.rules()) if rule.keyword == "import")


def _leaves_room_for_imports(rule: Rule) -> bool:
    if rule.keyword == "property":
        return read_registration(rule) is None
    if rule.keyword:
        return rule.content is None or rule.keyword not in _BLOCK_RULES
    return compile_list(rule.prelude, False) is None


@lru_cache(maxsize=limits.KEPT_SHEETS)
def _read(body: bytes, declared: str | None, inherited: str) -> tuple[Sheet, str]:
    """The sheet, and the encoding that it was in."""
    import webencodings
    from tinycss2.bytes import decode_stylesheet_bytes

    text, encoding = decode_stylesheet_bytes(body, declared, webencodings.lookup(inherited))
    return sheet_of(text), charsets.canonical_name(encoding.name) or "UTF-8"
