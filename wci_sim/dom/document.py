"""The document: its parts, and the state that belongs to the whole page."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence, Set
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal, cast

from wci_sim.clock import Clock
from wci_sim.dom import native
from wci_sim.dom.css.screen import Screen
from wci_sim.dom.element import Element
from wci_sim.dom.event_types import DataTransfer
from wci_sim.dom.events import Callback, Event, EventTarget, Listener, retarget
from wci_sim.dom.focus import Focus
from wci_sim.dom.forms.association import uncheck_surplus_radios
from wci_sim.dom.location import Location
from wci_sim.dom.node import RESHAPED, UNCHANGED, DocumentType, Node, Text
from wci_sim.dom.observers import LiveState
from wci_sim.dom.ranges import Range
from wci_sim.dom.reporting import Reporting
from wci_sim.dom.search import Search, search_for
from wci_sim.dom.selection import Selection
from wci_sim.dom.serializing import serialize_children
from wci_sim.dom.text import collapse_whitespace
from wci_sim.dom.walks import flat_children, frontier
from wci_sim.forks import Cache, Shared
from wci_sim.masking import Secrets

if TYPE_CHECKING:
    from wci_sim.dom.arrangement import Arrangement
    from wci_sim.dom.css.styles import Styles
    from wci_sim.dom.forms.control import Control
    from wci_sim.dom.forms.form import FormElement
    from wci_sim.dom.forms.input import InputElement
    from wci_sim.dom.frames import FrameElement
    from wci_sim.dom.interactive import DialogElement
    from wci_sim.dom.person import Person
    from wci_sim.dom.selectors import Selector
    from wci_sim.dom.shadow import ShadowRoot
    from wci_sim.dom.syntax.patterns import PatternTime

ActsAs = Literal["bridge", "person"]

_TITLES = Search.for_tags("title")
_BODIES = Search.for_tags("body")
_FORMS = Search.for_tags("form")
_FRAMES = Search.for_tags("frame", "iframe")
_AUTOFOCUS = Search("[autofocus]")


class Window(EventTarget):
    """The last stop of an event's path."""

    def __init__(self, document: Document) -> None:
        self._document = self.document = document


class Document(Reporting, Location):
    """A page. `parse_html` makes one."""

    node_type = Node.DOCUMENT_NODE
    node_name = "#document"

    clock: Shared[Clock]
    has_shadow_trees = False
    """Whether any of its elements has ever had one."""
    custom_control_tags: frozenset[str] = frozenset()
    """The names of the form-associated custom elements that it has had."""
    screen = Screen()
    """What media queries ask about. Set it before `styles` is used."""
    ignores_sheets = False
    """Whether its style sheets stay unread even when it is annotated or outlined."""
    frame_element: FrameElement | None = None
    """The `iframe` that shows this page, if one does."""
    has_frames = False
    """False until a session has tried to load a page into one of its frames."""
    has_frame_changes = True
    """Whether a frame may have come, gone or been given another source. The session resets it."""
    acts_as: ActsAs = "bridge"
    """How the page is worked, which decides the verbs that are advertised on it."""
    person: Cache[Person | None] = None
    """Whoever is working the mouse or the keyboard at this moment."""
    file_chooser: tuple[Element, InputElement] | None = None
    """What a person last clicked to be asked for files, and the input that they are for."""
    arrangement: Cache[Arrangement | None] = None
    """Where boxes lie, while a person drags something."""
    pointer_capture: Cache[Element | None] = None
    """What gets the pointer's events wherever it goes, until a drag ends."""
    paragraph_tag = "div"
    """What Enter makes in rich text."""

    pointer_moves = 0
    _title: str | None = None
    _hovered: Element | None = None
    _pressed: Element | None = None
    _parent_of_removed_secret: Node | None = None
    """Where a field for a secret was taken out, until another input comes or goes."""
    _selection: Selection | None = None
    _pattern_time: Cache[PatternTime | None] = None
    """Starts afresh whenever a value is set."""
    _dispatch_depth: Cache[int] = 0
    modal_dialogs: tuple[DialogElement, ...] = ()
    """Oldest first."""
    open_popovers: dict[Element, Element | None] = {}  # noqa: RUF012 (replaced, never changed)
    """Oldest first, each with the element to which it will return the focus."""
    _delegates: Shared[dict[str, tuple[tuple[str, Listener], ...]]] = {}  # noqa: RUF012 (replaced, never changed)

    def __init__(self, page: native.Source | None, url: str, character_set: str, clock: Clock) -> None:
        super().__init__(page)
        self.url = url
        self.character_set = character_set
        self.clock = clock
        self.control_changes: dict[Element, object] = {}
        """The controls that have been set, each with its `live_value` before that. Whoever reads this empties it."""
        self.focus_changes: dict[Element, None] = {}
        """Likewise, the elements that gained or lost the focus."""
        self.blocked_submissions: dict[FormElement, list[Control]] = {}
        """Likewise, the forms that constraint validation stopped, each with its invalid controls."""
        self.heard_types: set[str] = set()
        self._unsignalled: dict[ShadowRoot, None] = {}
        self.focus_state = Focus()

    def __repr__(self) -> str:
        return f"<Document {self.url.partition('?')[0]}>"

    # Parts

    @property
    def doctype(self) -> DocumentType | None:
        return next((node for node in self._child_list() if isinstance(node, DocumentType)), None)

    @property
    def document_element(self) -> Element | None:
        return self.first_element_child

    @property
    def head(self) -> Element | None:
        return self._top_level("head")

    @property
    def body(self) -> Element | None:
        if self._source is not None and self._drift < RESHAPED:
            return _BODIES.first(self) or self._top_level("frameset")  # without making the nodes around it
        return self._top_level("body", "frameset")

    @property
    def forms(self) -> list[FormElement]:
        return cast("list[FormElement]", _FORMS.all(self))

    @cached_property
    def secrets(self) -> Secrets:
        """What has been read from secret fields. A session gives all its pages the same."""
        return Secrets()

    @cached_property
    def clipboard(self) -> DataTransfer:
        """What was last copied. A session gives all its pages the same."""
        return DataTransfer()

    @cached_property
    def styles(self) -> Styles:
        """What the page shows."""
        from wci_sim.dom.css.styles import Styles

        return Styles(self)

    @cached_property
    def default_view(self) -> Window:
        return Window(self)

    @property
    def title(self) -> str:
        if self._title is None:
            self._title = title_of(self)
        return self._title

    @title.setter
    def title(self, text: str) -> None:
        element = _TITLES.first(self)
        if element is None and self.head is not None:
            element = self.head.append_child(self.create_element("title"))
        if element is not None:
            element.text_content = text

    @cached_property
    def compat_mode(self) -> str:
        doctype = self.doctype
        return "BackCompat" if doctype is None or native.is_quirky(_declaration(doctype)) else "CSS1Compat"

    def serialize(self) -> str:
        """The whole page as markup, with the doctype that it came with."""
        markup, doctype = serialize_children(self), self.doctype
        return markup if doctype is None else markup.replace(f"<!DOCTYPE {doctype.name}>", _declaration(doctype), 1)

    def _top_level(self, *names: str) -> Element | None:
        for root in self._child_list():
            for child in root._child_list():
                if isinstance(child, Element) and child.local_name in names:
                    return child
        return None

    # Frames

    @property
    def frame_elements(self) -> list[FrameElement]:
        return cast("list[FrameElement]", _FRAMES.flat(self))

    def documents(self) -> list[Document]:
        """This page and those in its frames, however deep, in tree order."""
        if not self.has_frames:
            return [self]
        contents = filter(None, (frame.content_document for frame in self.frame_elements))
        return [self, *(each for content in contents for each in content.documents())]

    @property
    def top_document(self) -> Document:
        """The page around all the frames that this one is in, or else itself."""
        return self if self.frame_element is None else self.frame_element.owner_document.top_document

    # Focus

    @property
    def focused_element(self) -> Element | None:
        return self.focus_state.element

    @property
    def active_element(self) -> Element | None:
        element: Element | None = retarget(self.focus_state.element, self)
        return element or self.body

    def focus_on_load(self) -> None:
        """Put the focus where a browser does when a page opens: at the URL's fragment, or on `autofocus`."""
        if "#" in self.url:
            self._go_to_fragment()
        if self.target_element is None and self.focus_state.element is None:
            self.focus_state.move_to(next((each for each in _AUTOFOCUS.flat(self) if each.is_focusable), None))

    @property
    def is_at_rest(self) -> bool:
        """Whether it asks for no navigation and no frame, and `fix_up_focus` has nothing to do."""
        focus = self.focus_state
        if self.pending_navigation or self.has_frame_changes or self._unsignalled or focus.is_dirty:
            return False
        return self.ignores_sheets or focus.element is None

    def fix_up_focus(self) -> None:
        """Take the focus from an element that has been hidden or disabled, as a browser does before it next paints."""
        if self._unsignalled:
            self.signal_slot_changes()
        if self.focus_state.is_dirty or (self.focus_state.element is not None and self.styles.sheets is not None):
            self.focus_state.drop_if_unfocusable()

    # The pointer and the selection

    @property
    def hovered_element(self) -> Element | None:
        """The innermost element under the pointer."""
        return self._hovered

    @hovered_element.setter
    def hovered_element(self, element: Element | None) -> None:
        old, self._hovered = self._hovered, element
        self.pointer_moves += 1
        _report_move(old, element, LiveState.HOVER)

    @property
    def pressed_element(self) -> Element | None:
        """What the mouse's button is held down on."""
        return self._pressed

    @pressed_element.setter
    def pressed_element(self, element: Element | None) -> None:
        old, self._pressed = self._pressed, element
        _report_move(old, element, LiveState.ACTIVE)

    def get_selection(self) -> Selection:
        """The page's selection. That inside a field is the field's own."""
        if self._selection is None:
            self._selection = Selection(self)
        return self._selection

    def create_range(self) -> Range:
        """A range at the start of the document."""
        return Range(self)

    def exec_command(self, command: str, show_ui: bool = False, value: str = "") -> bool:
        """Edit at the selection, as with `insertText` or `bold`. False if that cannot be done."""
        from wci_sim.dom.editing.commands import execute

        return execute(self, command, value)

    # Events

    def on(self, selector: str, type: str, callback: Callback) -> None:
        """Listen on every element that matches `selector` at the time an event reaches it."""
        self._compile(selector)
        delegates, delegate = self._delegates.get(type, ()), (selector, Listener(callback))
        if delegate not in delegates:
            self._delegates = {**self._delegates, type: (*delegates, delegate)}
            self.heard_types.add(type)

    def listening(self, types: Set[str]) -> list[Element]:
        """The elements of the page that have a listener of their own for one of these types, in tree order."""
        if self.heard_types.isdisjoint(types):
            return []
        changed = frontier(self, UNCHANGED, flat_children)
        return [each for each in changed if each._listeners and any(map(each._listeners.get, types))]

    def signal_slot_changes(self) -> bool:
        """Fire `slotchange` at each slot that holds other nodes than it did, as a browser does after each script.

        False if there was none to look at.
        """
        shadows, self._unsignalled = self._unsignalled, {}
        for slot in [slot for shadow in shadows for slot in shadow.take_changed_slots()]:
            slot.fire("slotchange", bubbles=True)
        return bool(shadows)

    def with_custom_controls(self, search: Search) -> Search:
        """A search by tags, widened to those of form-associated custom elements."""
        if not self.custom_control_tags:
            return search
        tags = sorted(re.sub(r"[^-\w]", r"\\\g<0>", tag) for tag in self.custom_control_tags)
        return search_for(",".join((search.css, *tags)), html_only=True)

    def hears(self, type: str) -> bool:
        """False when no listener here can be waiting for this type, so that the event need not be made."""
        return type in self.heard_types

    def hears_any(self, types: Set[str]) -> bool:
        """As `hears`, for several types."""
        return not self.heard_types.isdisjoint(types)

    # What its nodes ask of it

    @cached_property
    def _compile(self) -> Callable[[str], Selector]:
        from wci_sim.dom.selectors import compile_selector

        return partial(compile_selector, quirks=True) if self.compat_mode == "BackCompat" else compile_selector

    def _accepts(self, node: Node, replaced: Node | None) -> bool:
        arriving = node.child_nodes if node.node_type == Node.DOCUMENT_FRAGMENT_NODE else [node]
        staying = [child for child in self._child_list() if child is not replaced and child is not node]
        types = [each.node_type for each in staying + arriving]
        has_two = types.count(Node.ELEMENT_NODE) > 1 or types.count(Node.DOCUMENT_TYPE_NODE) > 1
        return not (has_two or Node.TEXT_NODE in types or Node.DOCUMENT_NODE in types)

    def _clone(self) -> Any:
        return Document(None, self.url, self.character_set, self.clock)

    def _fix_parsed_state(self) -> None:
        uncheck_surplus_radios(self)

    def _page_changed(self, removed: Sequence[Node]) -> None:
        """Runs when children have come or gone in the document or in one of its shadow trees."""
        if removed:
            self.focus_state.drop_if_removed()
            self.open_popovers = {each: before for each, before in self.open_popovers.items() if each.is_connected}
            for dialog in self.modal_dialogs:
                if not dialog.is_connected:
                    dialog._end_modality()

    def _event_parent(self, event: Event) -> EventTarget | None:
        return None if event.type == "load" else self.default_view


def title_of(root: Node) -> str:
    element = _TITLES.first(root)
    children = () if element is None else element._child_list()
    return collapse_whitespace("".join(each.data for each in children if isinstance(each, Text)))


def _report_move(old: Element | None, new: Element | None, state: LiveState) -> None:
    if old is not None:
        old.report_state(state)
    if new is not None:
        new.report_state(state)


def _declaration(doctype: DocumentType) -> str:
    keyword = " PUBLIC" if doctype.public_id else " SYSTEM" if doctype.system_id else ""
    identifiers = "".join(f' "{each}"' for each in (doctype.public_id, doctype.system_id) if each)
    return f"<!DOCTYPE {doctype.name}{keyword}{identifiers}>"
