"""Finding, fetching and running a page's scripts: https://html.spec.whatwg.org/multipage/scripting.html#script-processing-model"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, cast

from wci_sim.dom import DocumentFragment, Element, Node, Search, TemplateElement, charsets
from wci_sim.dom.event_types import PageTransitionEvent
from wci_sim.dom.frames import sandbox_allows
from wci_sim.dom.inert import InertDocument
from wci_sim.dom.scripting import script_elements, script_kind
from wci_sim.errors import LimitError, OffSiteError, RequestError
from wci_sim.net import Response
from wci_sim.net.content_policy import ContentPolicy, Requester, sandbox_forbids_scripts
from wci_sim.net.preload_scanner import preload_element
from wci_sim.scripts.parser_position import ParserPosition
from wci_sim.scripts.service import Service
from wci_sim.scripts.writing import Writing

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm

_NESTED_WRITES = 20  # As in Chromium.
_ROUNDS_BEFORE_LOAD = 50  # A script that polls by inserting the next would put `load` off for ever.
_LIBRARY_LENGTH = 20_000
_WITH_IDS = Search("[id]")
_NAMED = Search.for_tags("form", "frame", "iframe", "img")
_LINKS = Search("link[rel]")
_TEMPLATES = Search.for_tags("template")


class Loader(Service):
    def __init__(self, realm: Realm) -> None:
        super().__init__(realm)
        self.is_loading = False
        self.parser = ParserPosition()
        self.unstarted: list[Element] = []
        """Scripts that a script has made, each of which runs once it is in the page."""
        self._ready_state = "loading"
        self._current: Element | None = None
        self._written: Writing | None = None
        self._deferred: list[tuple[Element, Requester]] = []
        self._fetching: deque[tuple[Element, Requester]] = deque()
        """Inserted scripts that wait for their files."""
        self._rewritten: str | None = None
        """All that has been written since `document.open()`."""
        self._has_sent_names = self._has_run_library = False

    def load(self, init_scripts: Sequence[str] = ()) -> None:
        """Run the scripts as the parser would have, and fire the events of a page that has loaded."""
        realm, document = self.realm, self.realm.document
        self.is_loading = True
        realm.animations.log.added.update(dict.fromkeys(document.children))
        try:
            realm.listeners.add_handlers(document)
            for link in _LINKS.all(document):
                realm.modules.preload(link)
            try:
                if init_scripts and (root := document.document_element) is not None:
                    self.parser.rewind(root)
                    for number, source in enumerate(init_scripts, 1):
                        self.evaluate(source, f"<init script {number}>")
                self._parsed(script_elements(document))
            finally:
                self._parse_up_to(None)
            self._set_ready_state("interactive")
            for script, requester in self._deferred:
                self._run(script, requester)
            document.fire("DOMContentLoaded", bubbles=True)
            self._finish_fetching()
            document.browsing_context.load_frames()
            self._finish_fetching()
            self._set_ready_state("complete")
            document.focus_on_load()
            document.default_view.fire("load")
            document.default_view.fire("pageshow", PageTransitionEvent)
        finally:
            self.is_loading, self._ready_state, self._deferred = False, "complete", []

    def evaluate(self, source: str, url: str, line: int | None = None) -> None:
        calls, document, meanwhile = self.realm.calls, self.realm.document, None
        if self.is_loading and len(source) > _LIBRARY_LENGTH and not self._has_run_library:
            # The page must be styled in any case. A library starts by asking for the root, which would hold it up.
            self._has_run_library, meanwhile = True, document.styles.refresh
            calls.remote.tell_children(document, document.child_nodes)
        code = calls.context.source(source), url, line or 1, self.prelude()
        calls.enter("runScript", *code, runs_jobs=True, occasion=f"{url}:{line}", meanwhile=meanwhile)

    def content_policy(self) -> ContentPolicy:
        return ContentPolicy.of(self.realm.document, self.parser.hides)

    def may_run_attribute(self, code: str, directive: str, line: int | None = None) -> bool:
        """For a handler or a `javascript:` URL. False once the reason has been reported."""
        check = partial(Requester(self.content_policy()).check_code, directive, code, is_attribute=True)
        return self._runs_scripts() and self._passes(check, line)

    def around_unstarted(self) -> list[Node]:
        """The scripts that have yet to start, and what holds those that are not in the page."""
        holders = [holder for each in self.unstarted if not each.is_connected for holder in each.composed_ancestors()]
        return [*self.unstarted, *holders]

    def start_inserted(self) -> None:
        ready = [each for each in self.unstarted if each.is_connected and (each.attr("src") or each.text_content)]
        # All are taken first, as each call that one of them makes comes back here.
        self.unstarted = [each for each in self.unstarted if each not in ready]
        for script in ready:
            requester = Requester.of(script, self.content_policy(), is_parser_inserted=False)
            if script.attr("src") or script_kind(script) == "module":
                if self.realm.network.preloads:
                    preload_element(self.realm.runner.client, script, requester)
                self._fetching.append((script, requester))
                self.realm.tasks.queue(_run_fetched)
            else:
                self._run(script, requester)

    def fetch(
        self, address: str, requester: Requester, *, module_type: str | None = None, line: int | None = None
    ) -> Response | None:
        """A script's file, or None once the reason has been reported."""
        realm = self.realm
        url = realm.document.resolve_url(address) if address.strip() else None
        try:
            if url is None:
                raise RequestError(f"{address!r} is not a URL")
            if not realm.policy_check.permits_request("GET", url):
                return None
            response = realm.network.get_script(url, requester, module_type)
        except (RequestError, LimitError) as error:
            what = "worker" if module_type == "worker" else "module" if module_type else "script"
            message = f"a {what} was not run: {error}"
            realm.reporter.record(message, line=line, is_unsupported=isinstance(error, OffSiteError))
            return None
        realm.modules.note_importer(response.url, requester)
        return response

    # What scripts call

    def prelude(self) -> tuple[list[str], list[str], bool, bool]:
        """What code must find when it runs: the page's global names, and whether `eval` and WebAssembly work."""
        allows = self.content_policy().allows_script_source
        return *self._element_names(), allows("'unsafe-eval'"), allows("'unsafe-eval'", "'wasm-unsafe-eval'")

    def ready_state(self) -> str:
        return self._ready_state

    def current_script(self) -> Element | None:
        return self._current

    def created(self, script: Element) -> None:
        if script not in self.unstarted:
            self.unstarted.append(script)

    def open(self) -> None:
        if self._written is None:
            self._rewritten = None
            self._rewrite("")

    def write(self, markup: str) -> None:
        is_parsing = self.is_loading and self._ready_state != "complete"
        if self._written is not None:
            self._written.write(markup)
        elif self._rewritten is None and (is_parsing or self._current is not None):
            self.realm.reporter.unsupported("document.write() was ignored, as the parser had not run the script", "")
        else:
            self._rewrite(markup)

    def close(self) -> None:
        self._rewritten = None

    def parse_document(self, markup: str) -> Node:
        return InertDocument.parse(self.realm.document, markup)

    def parse_fragment(self, markup: str, context: Element | None) -> DocumentFragment:
        fragment = self.realm.document.parse_fragment(markup, context)
        self.unstarted += script_elements(fragment)
        return fragment

    def _element_names(self) -> tuple[list[str], list[str]]:
        if self.is_loading and self._has_sent_names:
            return [], []
        document, self._has_sent_names = self.realm.document, True
        ids = [each.attr("id") for each in document.readers(_WITH_IDS.keys(document))]
        for template in _TEMPLATES.all(document):
            ids += [each.id for each in _WITH_IDS.all(cast("TemplateElement", template).content)]
        names = [each.attr("name") for each in document.readers(_NAMED.keys(document))]
        return list(filter(None, ids)), list(filter(None, names))

    def _rewrite(self, markup: str) -> None:
        """Put what has been written in the place of the whole page. It loads once the running script has ended."""
        document = self.realm.document
        if self._rewritten is None:
            self.realm.calls.enter("forgetPageListeners")
        self._rewritten = (self._rewritten or "") + markup
        document.replace_children()
        for node in InertDocument.parse(document, self._rewritten).child_nodes:
            document.append_child(node)
        if self._ready_state != "loading":
            self._ready_state = "loading"
            self.realm.tasks.queue(_load_rewritten)

    def _finish_fetching(self) -> None:
        """Inserted scripts, sheets and images delay the `load` event, and so do those that they insert in turn."""
        resources = self.realm.resources
        for _ in range(_ROUNDS_BEFORE_LOAD):
            if not (self._fetching or resources.waiting):
                break
            resources.announce()
            for _ in range(len(self._fetching)):
                _run_fetched(self.realm)

    def _parse_up_to(self, script: Element | None) -> None:
        arrived: list[Node] = []
        while script is not None and (host := script.get_root_node().host) is not None:
            script = host
        for parent, nodes in self.parser.advance(script):
            self.realm.show_change(parent, nodes, (), 0)
            arrived += nodes
        self.realm.custom_elements.parsed(arrived)
        self.realm.run_jobs()

    def _parsed(self, scripts: Iterable[Element], depth: int = 0) -> None:
        for script in scripts:
            requester = Requester.in_markup(script)
            if _is_deferred(script):
                self._deferred.append((script, requester))
            elif script.is_connected:
                if not depth:
                    self._parse_up_to(script)
                self._written = writing = Writing(script)
                try:
                    self._run(script, requester)
                finally:
                    self._written = None
                if (written := writing.finish()) and depth < _NESTED_WRITES:
                    self._parsed(written, depth + 1)

    def _run(self, script: Element, requester: Requester) -> None:
        realm, kind = self.realm, script_kind(script)
        if kind is None or realm.calls.is_stopped or (kind == "classic" and script.has_attribute("nomodule")):
            return
        if not self._runs_scripts():
            return
        if not script.has_attribute("src"):
            check = partial(requester.check_code, "script-src-elem", script.text_content)
            if not (script.text_content and self._passes(check, script.source_line)):
                return
            realm.modules.note_importer(realm.document.url, requester)
        if kind == "importmap":
            realm.modules.add_import_map(script)
            return
        was_fetched = (realm.modules.run if kind == "module" else self._run_classic)(script, requester)
        if script.has_attribute("src") or not was_fetched:
            script.fire("load" if was_fetched else "error")
        realm.history.note_navigation()

    def _runs_scripts(self) -> bool:
        document = self.realm.document
        if sandbox_forbids_scripts(document):
            self.realm.reporter.record("a script was not run: the page's Content-Security-Policy has a sandbox")
            return False
        return sandbox_allows(document, "scripts")

    def _passes(self, check: Callable[[], None], line: int | None) -> bool:
        try:
            check()
        except RequestError as error:
            self.realm.reporter.record(f"a script was not run: {error}", line=line)
            return False
        return True

    def _run_classic(self, script: Element, requester: Requester) -> bool:
        document, address = self.realm.document, script.attr("src")
        if address is None:
            code = script.text_content, document.url, script.source_line
        elif (response := self.fetch(address, requester, line=script.source_line)) is None:
            return False
        else:
            charset = charsets.canonical_name(response.charset or script.attr("charset") or "")
            code = charsets.decode_by_mark(response.body, charset or document.character_set), response.url, 1
        outer, self._current = self._current, script
        try:
            self.evaluate(*code)
        finally:
            self._current = outer
        return True

    def _set_ready_state(self, state: str) -> None:
        self._ready_state = state
        self.realm.document.fire("readystatechange")


def _is_deferred(script: Element) -> bool:
    waits = script.has_attribute("src") and (script.has_attribute("defer") or script.has_attribute("async"))
    return script_kind(script) == "module" or (waits and script_kind(script) == "classic")


def _run_fetched(realm: Realm) -> None:
    if realm.loader._fetching:
        realm.loader._run(*realm.loader._fetching.popleft())


def _load_rewritten(realm: Realm) -> None:
    realm.loader.load()
    if realm.document.frame_element is not None:
        realm.document.frame_element.fire("load")
