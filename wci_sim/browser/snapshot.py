"""A copy of what Chromium shows, with its computed styles, so that text and nodes are read from it as from any page."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from playwright.sync_api import ElementHandle, Frame

from wci_sim.annotator import Annotator
from wci_sim.browser import scripts
from wci_sim.dom import DialogElement, Element, parse_html
from wci_sim.dom.css.properties import PROPERTIES
from wci_sim.errors import DomError
from wci_sim.session import Session
from wci_sim.session.shown_pages import ShownPage

_FRAME_MARK = "\ufffc frame "
_NUMBER = "data-snapshot-node"


class Snapshot:
    def __init__(self, frame: Frame, session: Session, blank: Mapping[str, Any]) -> None:
        """`blank` holds what the session gives each of its documents."""
        self._session, self._blank = session, blank
        self._taken = frame.evaluate_handle(scripts.SNAPSHOT, [name for name in PROPERTIES if name != "overlay"])
        self.document = document = parse_html("<!doctype html>", url=frame.url)
        vars(document).update(blank)
        self._nodes: list[Any] = []
        self._frames: dict[str, Snapshot] = {}
        self._rules: list[str] = []
        records = json.loads(self._taken.evaluate("taken => taken.records"))
        for record in records:
            self._nodes.append(self._make(record))
        document.replace_child(self._nodes[0], document.children[0])
        for node, record in zip(self._nodes, records, strict=True):
            if record.get("is_modal") and isinstance(node, DialogElement):
                node.remove_attribute("open")
                node.show_modal()
        if not document.ignores_sheets:
            self._nodes[0].append(sheet := document.create_element("style"))
            sheet.text_content = "\n".join(self._rules)
            document.styles.use_own_sheets()
        if session.annotates:
            Annotator.on(document)

    def _make(self, record: dict[str, Any]) -> Any:
        document, tag = self.document, record["tag"]
        parent = self._nodes[record["parent"]] if self._nodes else None
        if tag == "#shadow":
            return parent and parent.attach_shadow("open")
        if "text" in record:
            node: Any = (document.create_text_node if tag == "#text" else document.create_comment)(record["text"])
        else:
            node = self._element(record)
        if parent is not None:
            parent.append(node)
        return node

    def _element(self, record: dict[str, Any]) -> Element:
        document, number, is_frame = self.document, len(self._nodes), record["tag"] in ("frame", "iframe")
        try:
            element = document.create_element_ns(record["namespace"], "div" if is_frame else record["tag"])
        except DomError:  # The parser takes names that the DOM does not.
            element = document.create_element("span")
        own = {} if document.ignores_sheets else {"style": record["style"], _NUMBER: str(number)}
        for name, value in (record["attributes"] | own).items():
            with suppress(DomError):
                element.set_attribute(name, value)
        self._rules += [f'[{_NUMBER}="{number}"]{rule}' for rule in record["generated"]]
        for kind in record["listeners"]:
            element.add_event_listener(kind, _do_nothing)
        if is_frame and (self._session.annotates or self._session.scripts):
            frame = self._handle(number).content_frame()
            if frame and frame.url and (frame.url.startswith("about:") or self._session._tab.client.allows(frame.url)):
                self._frames[mark := f"{_FRAME_MARK}{number}"] = Snapshot(frame, self._session, self._blank)
                element.append(line := document.create_element("p"))
                line.text_content = mark
        return element

    def text(self, without: Sequence[str]) -> list[str]:
        """As a trace has it. Only an annotated page has the text of its frames in place."""
        lines = ShownPage.of(self.document, is_annotated=False, without=without).describe(self._session.trace.origin)[
            "text"
        ]
        framed = {line: self._frames[line].text(without) for line in lines if line in self._frames}
        if self._session.annotates and not without:
            return [each for line in lines for each in framed.get(line, [line])]
        return [line for each in ([line for line in lines if line not in framed], *framed.values()) for line in each]

    def with_frames(self) -> Iterator["Snapshot"]:
        yield self
        for inner in self._frames.values():
            yield from inner.with_frames()

    def handle(self, element: Element) -> ElementHandle:
        """The element in Chromium that this is a copy of."""
        return self._handle(self._nodes.index(element))

    def _handle(self, number: int) -> ElementHandle:
        return self._taken.evaluate_handle("(taken, number) => taken.nodes[number]", number)  # type: ignore[return-value]


def _do_nothing(event: object) -> None:
    """A listener makes a plain element a node."""
