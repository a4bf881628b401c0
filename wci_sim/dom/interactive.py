"""Elements with behaviour of their own that are not form controls."""

from __future__ import annotations

from typing import cast

from wci_sim.dom import native
from wci_sim.dom.activation import is_shielded
from wci_sim.dom.attributes import ReflectedFlag, ReflectedText
from wci_sim.dom.element import Element
from wci_sim.dom.event_types import ToggleEvent
from wci_sim.dom.focus import focus_delegate
from wci_sim.dom.ids import TreeScope
from wci_sim.dom.navigation import Navigation
from wci_sim.dom.parent import DocumentFragment, ParentNode
from wci_sim.dom.search import Search
from wci_sim.dom.text import ascii_lower, split_tokens
from wci_sim.errors import DomError

_OPEN_NAMED_DETAILS = Search('details[open][name]:not([name=""])', html_only=True)


class AnchorElement(Element):
    """`a` and `area`."""

    target = ReflectedText()
    rel = ReflectedText()
    download = ReflectedText()

    @property
    def href(self) -> str:
        written = self.written_href
        return "" if written is None else self._document.resolve_url(written) or written

    @href.setter
    def href(self, url: str) -> None:
        self.set_attribute("href", url)

    @property
    def written_href(self) -> str | None:
        href = self.attr("href")
        return self.attr("xlink:href") if href is None and not self.is_html else href

    @property
    def referrer_policy(self) -> str | None:
        if "noreferrer" in split_tokens(ascii_lower(self.rel)):
            return "no-referrer"
        return ascii_lower(self.attr("referrerpolicy") or "") or None

    def has_state(self, name: str) -> bool:
        return self.written_href is not None if name == "any-link" else super().has_state(name)

    def _takes_focus(self) -> bool:
        is_drawn = self.local_name == "a" or self._document.query_selector("img[usemap]") is not None
        return (is_drawn and self.handles_click(self)) or super()._takes_focus()

    def handles_click(self, target: Element) -> bool:
        return self.written_href is not None and not self._is_being_edited()

    def _is_being_edited(self) -> bool:
        if not self.is_content_editable or any(each.inert for each in self.inclusive_ancestors()):
            return False
        # Chromium asks the nearest element that is drawn.
        drawn = next(filter(Element.check_visibility, self.inclusive_ancestors()), None)
        return drawn is not None and drawn.is_content_editable

    def _presses_ancestors(self) -> bool:
        return not self.handles_click(self)

    def _activate(self) -> None:
        if (url := self._document.resolve_url(self.written_href or "")) is not None:
            self._document.navigate(self.navigation_to(url, is_download=self.has_attribute("download")))

    def navigation_to(self, url: str, *, is_download: bool = False) -> Navigation:
        """What following the link asks for."""
        target = self.target or self._document.default_target()
        policy, name = self.referrer_policy, self.download
        return Navigation(url, is_download=is_download, target=target, referrer_policy=policy, download_name=name)


class BaseElement(Element):
    def _attribute_changed(self, name: str, old: str | None) -> None:
        self._document._base_href = None

    def _inserted(self, new_parent: ParentNode) -> None:
        self._document._base_href = None

    def _removed(self, old_parent: ParentNode) -> None:
        self._document._base_href = None


class TitleElement(Element):
    def _content_changed(self) -> None:
        self._document._title = None

    def _inserted(self, new_parent: ParentNode) -> None:
        self._document._title = None

    def _removed(self, old_parent: ParentNode) -> None:
        self._document._title = None


class DetailsElement(Element):
    open = ReflectedFlag()
    name = ReflectedText()

    def has_state(self, name: str) -> bool:
        return self.open if name == "open" else super().has_state(name)

    def _keeps_focus(self) -> bool:
        # Without a summary it has one built in, which a dialog that opens can focus.
        return super()._keeps_focus() or (self.first_child_named("summary") is None and self._is_reachable())

    def _shows(self, child: Element) -> bool:
        return child is self.first_child_named("summary")

    def _attribute_changed(self, name: str, old: str | None) -> None:
        if name == "open" and self.open != (old is not None):
            for other in self._open_rivals() if self.open and self.name else ():
                other.remove_attribute("open")
            before, after = ("closed", "open") if self.open else ("open", "closed")
            self.fire("toggle", ToggleEvent, old_state=before, new_state=after)

    def _open_rivals(self) -> list[Element]:
        name = self.name
        root = self.get_root_node()
        group = root._with("name", name) if isinstance(root, TreeScope) else _OPEN_NAMED_DETAILS.each(root)
        others = (each for each in group if each.attr("open") is not None and each is not self)
        return [each for each in others if isinstance(each, DetailsElement) and each.name == name]


def close_surplus_details(document: ParentNode) -> None:
    """Of the details that the markup opens under one name, the first stays open."""
    names = set()
    for details in _OPEN_NAMED_DETAILS.all(document):
        if details.attr("name") in names:
            details.remove_attribute("open")
        names.add(details.attr("name"))


class SummaryElement(Element):
    def is_in_charge(self) -> bool:
        """Whether it is the summary that opens and closes its `details`."""
        details = self._parent
        return isinstance(details, DetailsElement) and details.first_child_named("summary") is self

    def _takes_focus(self) -> bool:
        return self.is_in_charge() or super()._takes_focus()

    def _handles_press(self, target: Element) -> bool:
        is_on_control = target.local_name in ("button", "fieldset", "input", "output", "select", "textarea")
        return self.is_in_charge() and not is_on_control and not is_shielded(target, self)

    def _activate(self) -> None:
        cast("Element", self._parent).toggle_attribute("open")


class DialogElement(Element):
    """https://html.spec.whatwg.org/multipage/interactive-elements.html#the-dialog-element"""

    open = ReflectedFlag()
    _return_value = ""
    _focused_before: Element | None = None

    @property
    def return_value(self) -> str:
        return self._return_value

    @return_value.setter
    def return_value(self, value: str) -> None:
        self._will_change()
        self._return_value = value

    def show(self) -> None:
        if self.open and self.has_state("modal"):
            raise DomError("InvalidStateError", "the dialog is already open as a modal")
        self._open()

    def _open(self) -> None:
        if not self.open:
            self.open = True
            self._take_focus()

    def show_modal(self) -> None:
        if self.has_state("modal"):
            return
        if self.open or not self.is_connected:
            raise DomError("InvalidStateError", "only a closed dialog that is in the page can be shown as a modal")
        self._document.modal_dialogs += (self,)
        self._document._report_top_layer(self)
        self._open()

    def close(self, return_value: str | None = None) -> None:
        if not self.open:
            return
        had_focus = self.has_state("modal") or self.has_state("focus-within")
        self.open = False
        self._end_modality()
        if return_value is not None:
            self.return_value = return_value
        previous, self._focused_before = self._focused_before, None
        if had_focus and previous is not None:
            previous.focus()
        self.fire("close")

    def request_close(self, return_value: str | None = None) -> None:
        if self.open and self.fire("cancel", cancelable=True):
            self.close(return_value)

    def has_state(self, name: str) -> bool:
        if name == "modal":
            return self in self._document.modal_dialogs
        return self.open if name == "open" else super().has_state(name)

    def _take_focus(self) -> None:
        self._focused_before = self._document.focused_element
        if (target := focus_delegate(self) or self)._keeps_focus():
            self._document.focus_state.move_to(target)

    def _end_modality(self) -> None:
        document = self._document
        if self in document.modal_dialogs:
            document.modal_dialogs = tuple(each for each in document.modal_dialogs if each is not self)
            document._report_top_layer(self)

    def _takes_focus(self) -> bool:
        return True


class TemplateElement(Element):
    _content: DocumentFragment | None = None

    @property
    def content(self) -> DocumentFragment:
        if self._content is None:
            self._will_change()
            self._content = self._document.create_document_fragment()
            if self._source is not None and native.content_of(self._source) is not None:
                self._document._copy_children(self._source, self._content)
        return self._content

    def _markup_parent(self) -> DocumentFragment:
        return self.content
