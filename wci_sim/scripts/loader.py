"""Finding, fetching and running a page's scripts: https://html.spec.whatwg.org/multipage/scripting.html#script-processing-model"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

from wci_sim.dom import Document, DocumentFragment, Element, Node, ParentNode, TemplateElement, charsets
from wci_sim.dom.inert import InertDocument
from wci_sim.dom.scripting import script_elements, script_kind
from wci_sim.dom.search import Query
from wci_sim.errors import LimitError, OffSiteError, RequestError
from wci_sim.scripts.reveal import Reveal
from wci_sim.scripts.service import Service

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm

# The engine cannot name a script, so each gets a range of line numbers of its own. Those below this are `js/`'s.
_FIRST_LINE = 5000
_NESTED_WRITES = 20  # As in Chromium.
_BYTE_ORDER_MARKS = {b"\xef\xbb\xbf": "UTF-8", b"\xff\xfe": "UTF-16LE", b"\xfe\xff": "UTF-16BE"}
_STACK_LINE = re.compile(r"<input>:(\d+)")
_WITH_IDS = Query.for_attributes("id")
_NAMED = Query.for_tags("form", "img")
_TEMPLATES = Query.for_tags("template")


class Loader(Service):
    def __init__(self, realm: Realm) -> None:
        super().__init__(realm)
        self.is_loading = False
        self.unstarted: list[Element] = []
        """Scripts that a script has made, each of which runs once it is in the page."""
        self._ready_state = "loading"
        self._current: Element | None = None
        self._written: list[str] | None = None
        self._deferred: list[Element] = []
        self._places: list[tuple[int, str, int]] = []
        """For each piece of code: its first line in the engine, its URL, and its first line there."""
        self._first_lines: dict[tuple[str, str, int], int] = {}
        self._next_line = _FIRST_LINE
        self._seed = 0
        self._unsent_names: list[str] = []

    def load(self, seed: int) -> None:
        """Run the scripts as the parser would have, and fire the events of a page that has loaded."""
        realm, document = self.realm, self.realm.document
        self.is_loading, self._seed = True, seed
        try:
            scripts = script_elements(document)
            self._unsent_names = _element_names(document) if scripts else []
            with Reveal() as reveal:
                for script in scripts[:1]:
                    reveal.up_to(script, hides_rest=_blocks_parser(script))
                realm.listeners.add_handlers(document)
                for script in scripts:
                    reveal.up_to(script, hides_rest=_blocks_parser(script))
                    self._parsed([script])
            self._set_ready_state("interactive")
            for script in self._deferred:
                self._run(script)
            realm.listeners.fire(document, "DOMContentLoaded", bubbles=True)
            self._set_ready_state("complete")
            document.focus_on_load()
            realm.listeners.fire(document.default_view, "load")
            realm.listeners.fire(document.default_view, "pageshow", PageTransitionEvent={"persisted": False})
        finally:
            self.is_loading, self._ready_state, self._deferred = False, "complete", []

    def evaluate(self, source: str, url: str, line: int | None = None) -> None:
        self.realm.calls.enter("runScript", source, self.allot_lines(source, url, line), runs_jobs=True)

    def start_inserted(self) -> None:
        ready = [each for each in self.unstarted if each.is_connected and (each.attr("src") or each.text_content)]
        # All are taken first, as each call that one of them makes comes back here.
        self.unstarted = [each for each in self.unstarted if each not in ready]
        for script in ready:
            if script.attr("src"):
                self.realm.tasks.queue(_run_fetched, script)
            else:
                self._run(script)

    def allot_lines(self, source: str, url: str, line: int | None) -> int:
        key = source, url, line or 1
        if key not in self._first_lines:
            self._first_lines[key] = self._next_line
            self._places.append((self._next_line, url, line or 1))
            self._next_line += source.count("\n") + source.count("\r") + 3
        return self._first_lines[key]

    def place(self, stack: str) -> tuple[str, int | None]:
        """The URL and line of the innermost frame that is the page's own."""
        for line in map(int, _STACK_LINE.findall(stack)):
            if _FIRST_LINE <= line < self._next_line:
                first, url, first_there = self._places[bisect_right(self._places, line, key=lambda each: each[0]) - 1]
                return url, line - first + first_there
        return self.realm.document.url, None

    # What scripts call

    def seed(self) -> int:
        return self._seed

    def element_names(self) -> list[str]:
        """The ids that code can use as global names."""
        names, self._unsent_names = self._unsent_names, []
        return names if self.is_loading else _element_names(self.realm.document)

    def ready_state(self) -> str:
        return self._ready_state

    def current_script(self) -> Element | None:
        return self._current

    def created(self, script: Element) -> None:
        if script not in self.unstarted:
            self.unstarted.append(script)

    def write(self, markup: str) -> None:
        if self._written is None:
            self.realm.reporter.unsupported("document.write() works only while the page is being parsed", "")
        else:
            self._written.append(markup)

    def parse_document(self, markup: str) -> Node:
        return InertDocument.parse(self.realm.document, markup)

    def parse_fragment(self, markup: str, context: Element | None) -> DocumentFragment:
        fragment = self.realm.document.parse_fragment(markup, context)
        self.unstarted += script_elements(fragment)
        return fragment

    def _parsed(self, scripts: Iterable[Element], depth: int = 0) -> None:
        for script in scripts:
            if _is_deferred(script):
                self._deferred.append(script)
            elif script.is_connected:
                written: list[str] = []
                self._written = written
                try:
                    self._run(script)
                finally:
                    self._written = None
                if written and depth < _NESTED_WRITES:
                    self._parsed(_insert_written(script, "".join(written)), depth + 1)

    def _run(self, script: Element) -> None:
        realm, kind, address = self.realm, script_kind(script), script.attr("src")
        if kind == "module":
            message = f"the module script {address} was not run" if address else "a module script was not run"
            realm.reporter.record(message, line=script.source_line, is_unsupported=True)
        if kind != "classic" or script.has_attribute("nomodule") or realm.calls.is_stopped:
            return
        code = (script.text_content, realm.document.url, script.source_line) if address is None else self._fetch(script)
        if code is not None:
            outer, self._current = self._current, script
            try:
                self.evaluate(*code)
            finally:
                self._current = outer
        if address is not None:
            realm.listeners.fire(script, "error" if code is None else "load")
        realm.history.note_navigation()

    def _fetch(self, script: Element) -> tuple[str, str, int] | None:
        realm, address = self.realm, script.attr("src") or ""
        url = realm.document.resolve_url(address) if address.strip() else None
        try:
            if url is None:
                raise RequestError(f"{address!r} is not a URL")
            response = realm.network.get_script(url)
            if response.status // 100 != 2:
                raise RequestError(f"{url} answered {response.status}")
        except (RequestError, LimitError) as error:
            message, is_unsupported = f"a script was not run: {error}", isinstance(error, OffSiteError)
            realm.reporter.record(message, line=script.source_line, is_unsupported=is_unsupported)
            return None
        marked = next((name for mark, name in _BYTE_ORDER_MARKS.items() if response.body.startswith(mark)), None)
        charset = marked or charsets.canonical_name(response.charset or script.attr("charset") or "")
        return charsets.decode_without_mark(response.body, charset or realm.document.character_set), url, 1

    def _set_ready_state(self, state: str) -> None:
        self._ready_state = state
        self.realm.listeners.fire(self.realm.document, "readystatechange")


def _element_names(document: Document) -> list[str]:
    names = [each.attr("id") for each in document.readable(_WITH_IDS.handles(document))]
    names += [each.attr("name") for each in document.readable(_NAMED.handles(document))]
    for template in _TEMPLATES.elements(document):
        names += [each.id for each in _WITH_IDS.elements(cast("TemplateElement", template).content)]
    return list(filter(None, names))


def _is_deferred(script: Element) -> bool:
    return script.has_attribute("src") and (script.has_attribute("defer") or script.has_attribute("async"))


def _blocks_parser(script: Element) -> bool:
    return script_kind(script) == "classic" and not _is_deferred(script)


def _insert_written(script: Element, markup: str) -> list[Element]:
    fragment: ParentNode = script.owner_document.parse_fragment(markup, script.parent_element)
    scripts = script_elements(fragment)
    script.after(fragment)
    return scripts


def _run_fetched(realm: Realm, script: Element) -> None:
    realm.loader._run(script)
