"""What every element can do. Elements with behaviour of their own are in `interactive` and `forms`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

from wci_sim.dom import activation, directionality, editability, native, popovers
from wci_sim.dom.attributes import Dataset, ReflectedFlag, ReflectedText, TokenList
from wci_sim.dom.event_types import MouseEvent
from wci_sim.dom.events import Event, Listener, retarget
from wci_sim.dom.focus import focus_target
from wci_sim.dom.node import ATTRIBUTES_CHANGED, STATE_CHANGED, Node, Text
from wci_sim.dom.observers import LiveState
from wci_sim.dom.parent import ParentNode
from wci_sim.dom.serializing import serialize_children, serialize_node
from wci_sim.dom.syntax.numbers import parse_integer
from wci_sim.dom.text import as_value, ascii_lower, well_formed
from wci_sim.dom.walks import ElementKey
from wci_sim.errors import DomError
from wci_sim.forks import Cache, Shared

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.shadow import ShadowRoot

AnyElement = TypeVar("AnyElement", bound="Element")

_ATTRIBUTE_NAME = re.compile(r"[^ \t\n\f\r\0/>=]+")


class Element(ParentNode):
    """An element of a page, with the standard's members in snake_case."""

    node_type = Node.ELEMENT_NODE
    namespace_uri = native.HTML
    is_html = True
    prefix = ""

    local_name: str
    key: ElementKey
    """What stands for it in a table that should be cheap to fork: its native node, or else itself."""
    attr: Callable[[str], str | None]
    """`get_attribute` for a name that is already in its stored case: one native call."""

    is_upgraded = False
    """Whether it is a custom element that has been defined."""
    custom_states: frozenset[str] = frozenset()

    id = ReflectedText()
    class_name = ReflectedText("class")
    title = ReflectedText()
    lang = ReflectedText()
    slot = ReflectedText()
    hidden = ReflectedFlag()
    inert = ReflectedFlag()

    _source: native.NativeElement | None
    _attributes: Shared[dict[str, str] | None] = None
    """Replaced, never changed."""
    _is_listed = False
    _opener: Element | None = None
    _is_being_clicked: Cache[bool] = False
    _is_passing_click: Cache[bool] = False

    def __init__(self, document: Document, local_name: str, attr: Callable[[str], str | None]) -> None:
        self._document = document
        self.local_name = local_name
        self.attr = attr
        self.key = self

    def __repr__(self) -> str:
        names = "".join(f" {name}={value!r}" for name in ("id", "name", "type") if (value := self.attr(name)))
        return f"<{self.local_name}{names}>"

    @property
    def qualified_name(self) -> str:
        """Its local name, after its prefix if it has one."""
        return f"{self.prefix}:{self.local_name}" if self.prefix else self.local_name

    @property
    def tag_name(self) -> str:
        name = self.qualified_name if self.prefix else self.local_name
        return name.upper() if self.is_html else name

    node_name = tag_name

    def flat_parts(self) -> list[str | Element]:
        """The text and the elements that it holds in the flat tree, in order."""
        parts: list[Any] = []
        if self._source is None or self._drift > ATTRIBUTES_CHANGED:
            for node in self._slotted() or (self.shadow or self)._child_list():
                if type(node) is Text:
                    parts.append(node._data)
                elif node.node_type == 1:
                    parts.append(node)
            return parts
        made, make = self._document._made.get, self._document.make_parsed
        for source in self._source:
            if type(source) is native.Text:
                parts.append(source.data)
            elif type(source) is native.NativeElement:
                parts.append(made(source) or make(source))
        return parts

    @property
    def as_parsed(self) -> native.NativeElement | None:
        """Its native node, as long as that tells all about the markup in it."""
        return self._source if self._drift <= STATE_CHANGED and not self._document.has_shadow_trees else None

    def flat_child_elements(self) -> list[Element]:
        """As `flat_parts`, without the text."""
        return [part for part in self.flat_parts() if not isinstance(part, str)]

    @property
    def source_position(self) -> tuple[int, int] | None:
        """The line, from 1, and the column, from 0, of the start tag, if the default parser read it from a page."""
        return None if self._source is None else self._source.position

    @property
    def source_line(self) -> int | None:
        """The line of the start tag, for an element that the default parser read from a page."""
        return None if self._source is None else self._source.source_line

    # Attributes

    @property
    def attributes(self) -> Mapping[str, str]:
        return MappingProxyType(self._attribute_map())

    @property
    def class_list(self) -> TokenList:
        return TokenList(self, "class")

    @property
    def dataset(self) -> Dataset:
        return Dataset(self)

    def get_attribute(self, name: str) -> str | None:
        return self.attr(ascii_lower(name)) if self.is_html else self._attribute_map().get(name)

    def get_attribute_names(self) -> list[str]:
        return list(self._attribute_map())

    def has_attribute(self, name: str) -> bool:
        return self.get_attribute(name) is not None

    def set_attribute(self, name: str, value: str) -> None:
        if name not in self._attribute_map():
            if not _ATTRIBUTE_NAME.fullmatch(name):
                raise DomError("InvalidCharacterError", f"{name!r} is not a valid attribute name")
            name = well_formed(ascii_lower(name) if self.is_html else name)
        self.change_attribute(name, well_formed(str(value)))

    def remove_attribute(self, name: str) -> None:
        if self.has_attribute(name):
            self.change_attribute(ascii_lower(name) if self.is_html else name, None)

    def toggle_attribute(self, name: str, force: bool | None = None) -> bool:
        present = self.has_attribute(name)
        wanted = not present if force is None else force
        if wanted and not present:
            self.set_attribute(name, "")
        elif not wanted:
            self.remove_attribute(name)
        return wanted

    def _attribute_map(self) -> dict[str, str]:
        if self._attributes is None:
            self._attributes = native.attributes_of(cast("native.NativeElement", self._source))
            self.attr = self._attributes.get
        return self._attributes

    def change_attribute(self, name: str, value: str | None) -> None:
        """Set an attribute, or remove one that it has, without checks: the name must be as `attr` takes it."""
        if not name.startswith("data-"):  # Any other may change the element's state too.
            self._will_change()
        if self._drift < ATTRIBUTES_CHANGED:
            self._drift_to(ATTRIBUTES_CHANGED)
        attributes = (self._attributes or self._attribute_map()).copy()  # Forks may share the old map.
        old = attributes.get(name)
        if value is None:
            del attributes[name]
        else:
            attributes[name] = value
        self._attributes, self.attr = attributes, attributes.get
        if self._source is not None:
            self._document._rewritten[self._source] = attributes
        self._document._report_attribute(self, name, old)

    # Markup

    @property
    def inner_html(self) -> str:
        return serialize_children(self)

    @inner_html.setter
    def inner_html(self, markup: str) -> None:
        cast("ParentNode", self._markup_parent()).replace_children(self._document.parse_fragment(markup, self))

    @property
    def inner_text(self) -> str:
        from wci_sim.dom.inner_text import inner_text

        return inner_text(self)

    @inner_text.setter
    def inner_text(self, text: str) -> None:
        from wci_sim.dom.inner_text import set_inner_text

        set_inner_text(self, as_value(text))

    @property
    def outer_html(self) -> str:
        return serialize_node(self)

    @outer_html.setter
    def outer_html(self, markup: str) -> None:
        self.replace_with(self._document.parse_fragment(markup, self.parent_element))

    def insert_adjacent_html(self, position: str, markup: str) -> None:
        is_inside = ascii_lower(position) in ("afterbegin", "beforeend")
        fragment = self._document.parse_fragment(markup, self if is_inside else self.parent_element)
        self.insert_adjacent_element(position, fragment)

    def insert_adjacent_element(self, position: str, node: Node | str) -> None:
        places = dict(beforebegin=self.before, afterbegin=self.prepend, beforeend=self.append, afterend=self.after)  # noqa: C408
        if ascii_lower(position) not in places:
            raise DomError("SyntaxError", f"{position!r} is not one of {', '.join(places)}")
        places[ascii_lower(position)](node)

    insert_adjacent_text = insert_adjacent_element

    # Shadow trees

    @property
    def shadow_root(self) -> ShadowRoot | None:
        """Its shadow root, unless that is closed."""
        return self.shadow if self.shadow is not None and self.shadow.mode == "open" else None

    def attach_shadow(
        self,
        mode: str = "open",
        *,
        delegates_focus: bool = False,
        clonable: bool = False,
        serializable: bool = False,
        slot_assignment: str = "named",
    ) -> ShadowRoot:
        """Give it a shadow tree, which is shown in place of its children."""
        from wci_sim.dom.shadow import attach

        flags = {"delegates_focus": delegates_focus, "clonable": clonable, "serializable": serializable}
        return attach(self, mode, slot_assignment=slot_assignment, **flags)

    def element_by_id(self, name: str) -> Element | None:
        """What an id in one of its attributes, such as `for`, refers to: an element of the same tree."""
        return cast("ParentNode", self.get_root_node()).get_element_by_id(name)

    def referrers(self, attribute: str) -> list[Element]:
        """The elements of its tree whose attribute, such as `for`, holds its id."""
        from wci_sim.dom.ids import TreeScope

        root = self.get_root_node()
        return list(root._with(attribute, self.id)) if isinstance(root, TreeScope) else []

    # Selectors

    def matches(self, selector: str) -> bool:
        return self._document._compile(selector).matches(self, self)

    def inclusive_ancestors(self) -> Iterator[Element]:
        return chain((self,), self.ancestors())

    def flat_lineage(self) -> Iterator[Element]:
        """Itself, and then its `flat_ancestors`."""
        return chain((self,), self.flat_ancestors())

    def closest(self, selector: str) -> Element | None:
        matches = self._document._compile(selector).matcher(self)
        return next(filter(matches, self.inclusive_ancestors()), None)

    def enclosing(self, kind: type[AnyElement]) -> AnyElement | None:
        """The nearest ancestor of this class."""
        node = self._parent
        while node is not None and not isinstance(node, kind):
            node = node._parent
        return node

    def _may_be_inside(self, tags: str) -> bool:
        """False if the native tree shows that no ancestor has one of these tags, which spares a walk up the tree."""
        source, document = self._source, self._document
        if source is None or document._displaced or document.has_shadow_trees:
            return True
        return type(parent := source.parent) is native.NativeElement and parent.closest(tags) is not None

    def has_state(self, name: str) -> bool:
        """Whether the pseudo-class of this name, such as `checked` or `invalid`, matches."""
        if name == "read-only":
            return self.is_html and not self.has_state("read-write")
        if name == "defined":
            from wci_sim.dom.shadow import is_custom_name

            return self.is_upgraded or not (self.is_html and is_custom_name(self.local_name))
        if name == "focus":
            return retarget(self._document.focused_element, self) is self
        if name == "focus-within":
            return self.flat_contains(self._document.focused_element)
        if name == "popover-open":
            return popovers.is_open(self)
        if name == "indeterminate":
            return self.local_name == "progress" and self.attr("value") is None
        return name == "read-write" and self.is_html and self.is_content_editable

    def report_state(self, state: LiveState) -> None:
        """Tell the document's observers that some live state of this element has been set."""
        for observer in self._document.observers:
            observer.state_changed(self, state)

    @property
    def is_disabled(self) -> bool:
        """Whether `:disabled` matches."""
        return False

    @property
    def has_box_of_its_own(self) -> bool:
        """False where no style can make the element show."""
        return True

    @property
    def is_content_editable(self) -> bool:
        return editability.is_editable(self)

    @property
    def direction(self) -> str:
        return directionality.direction(self)

    # Interaction

    @property
    def tab_index(self) -> int:
        index = parse_integer(self.attr("tabindex") or "")
        return index if index is not None else 0 if self._takes_focus() else -1

    @tab_index.setter
    def tab_index(self, index: int) -> None:
        self.set_attribute("tabindex", str(index))

    @property
    def wants_focus(self) -> bool:
        """Whether it can take the focus whenever it is shown and enabled."""
        if self.shadow is not None and self.shadow.delegates_focus:
            return False
        has_tab_index = parse_integer(self.attr("tabindex") or "") is not None
        return self.has_box_of_its_own and (has_tab_index or self._takes_focus())

    @property
    def is_focusable(self) -> bool:
        return self.wants_focus and not self.is_disabled and self._is_reachable()

    def check_visibility(self) -> bool:
        """Whether the element has a box and is visible. `Document.styles` tells more."""
        style = self._document.styles.of(self)
        return style.has_box and style.is_visible

    def _is_reachable(self) -> bool:
        """Visible, and not inert by attribute or behind a modal dialog."""
        if not self.check_visibility() or self._document.styles.of(self).is_inert:
            return False
        return not self._document.modal_dialogs or self._document.modal_dialogs[-1].flat_contains(self)

    def focus(self) -> None:
        if (target := focus_target(self)) is not None:
            self._document.focus_state.move_to(target)

    def blur(self) -> None:
        if self.has_state("focus"):
            self._document.focus_state.move_to(None)

    def click(self) -> None:
        activation.click(self)

    def dispatch_event(self, event: Event) -> bool:
        if event.type == "click" and isinstance(event, MouseEvent) and not event._path:
            return activation.dispatch_click(self, event)
        return super().dispatch_event(event)

    def reveal(self) -> None:
        """Open whatever hides this element until it is looked for."""
        child = self
        for ancestor in self.flat_ancestors():
            if ancestor.local_name == "details" and child is not ancestor.first_child_named("summary"):
                ancestor.toggle_attribute("open", True)
            if ascii_lower(ancestor.attr("hidden") or "") == "until-found":
                ancestor.hidden = False
            child = ancestor

    def toggle_popover(self, force: bool | None = None, source: Element | None = None) -> bool:
        is_open = popovers.is_open(self)
        if is_open and not force:
            popovers.hide(self)
        elif not is_open and force is not False and self.has_attribute("popover") and self.is_connected:
            popovers.show(self, source)
        return popovers.is_open(self)

    def _delegated_listeners(self, type: str) -> Sequence[Listener]:
        delegates = self._document._delegates.get(type)
        return [listener for selector, listener in delegates if self.matches(selector)] if delegates else ()

    # What subclasses add

    def _clone(self) -> Self:
        copy = self._document._make_element(self.local_name, self.namespace_uri, dict(self.attributes))
        if self.prefix:
            copy.prefix = self.prefix
        return cast("Self", copy)

    def _attribute_changed(self, name: str, old: str | None) -> None:
        pass

    def _inserted(self, new_parent: ParentNode) -> None:
        """Runs when the element, or an ancestor, has been put into `new_parent`."""

    def _removed(self, old_parent: ParentNode) -> None:
        """Runs when the element, or an ancestor, has been taken out of `old_parent`."""

    def _takes_focus(self) -> bool:
        if self.local_name in ("audio", "video") and self.attr("controls") is not None:
            return True
        is_embedded = self.local_name == "iframe" or (self.local_name == "object" and not self.has_child_nodes())
        return is_embedded or editability.is_editing_host(self)

    def _keeps_focus(self) -> bool:
        """Whether the focus may rest here, even if `focus()` cannot put it here."""
        return self.is_focusable

    def _gaining_focus(self) -> None:
        if self.attr("contenteditable") is not None:
            from wci_sim.dom.editing.editors import take_caret

            take_caret(self)

    def _losing_focus(self) -> None:
        pass

    def _shows(self, child: Element) -> bool:
        """Asked of a select and of a closed `details`, which have a place for only some children."""
        return True

    def _auto_direction_text(self) -> str | None:
        """The text that decides `dir=auto`, if that is not the element's content."""
        return None

    def handles_click(self, target: Element) -> bool:
        """For links, labels and checkables: whether a click that comes from `target` activates this element."""
        return False

    def _handles_press(self, target: Element) -> bool:
        """The same for buttons and summaries, which are asked first."""
        return False

    def _presses_ancestors(self) -> bool:
        return True

    def _ends_click(self) -> bool:
        """Whether, once pressed, this element keeps the click from those around it."""
        return True

    def _before_click(self) -> Callable[[bool], None] | None:
        """Change what listeners should see changed, and return what to call with whether the click went through."""
        return None

    def _activate(self) -> None:
        pass

    def _passes_click_to(self) -> Element | None:
        return None
