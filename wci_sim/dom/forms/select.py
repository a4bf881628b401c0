"""Select, option and optgroup: https://html.spec.whatwg.org/multipage/form-elements.html#the-select-element"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, cast

from wci_sim.dom.attributes import ReflectedCount, ReflectedFlag, ReflectedText
from wci_sim.dom.element import Element
from wci_sim.dom.forms.control import Control, SubmittableControl
from wci_sim.dom.forms.entries import Entry
from wci_sim.dom.forms.validity import Problems
from wci_sim.dom.observers import LiveState
from wci_sim.dom.parent import ParentNode
from wci_sim.dom.search import Search
from wci_sim.dom.text import collapse_whitespace
from wci_sim.forks import Cache

if TYPE_CHECKING:
    from wci_sim.dom.forms.form import FormElement

_OPTIONS = Search.for_tags("option")
_ITEMS = Search.for_tags("hr", "optgroup", "option")


class SelectElement(SubmittableControl):
    required = ReflectedFlag()
    multiple = ReflectedFlag()
    size = ReflectedCount(0)

    typed_ahead = "", 0.0
    """The letters that a person has typed to find an option, and when the last came."""
    _chosen: dict[OptionElement, None] | None = None
    """None until first needed, when the markup decides."""
    _options: Cache[list[OptionElement] | None] = None

    @property
    def type(self) -> str:
        return "select-multiple" if self.multiple else "select-one"

    @property
    def options(self) -> list[OptionElement]:
        if self._options is None:
            self._options = list(self._each_option())
        return list(self._options)

    @property
    def selected_options(self) -> list[OptionElement]:
        chosen = self._selection()
        return list(chosen) if len(chosen) < 2 else [option for option in self.options if option in chosen]

    @selected_options.setter
    def selected_options(self, options: Iterable[OptionElement]) -> None:
        self._value_will_change()
        self._chosen = dict.fromkeys(options)
        for option in self._chosen:
            option._make_dirty()
        self.report_state(LiveState.VALUE)

    @property
    def selected_index(self) -> int:
        chosen = self._selection()
        return next((index for index, option in enumerate(self.options) if option in chosen), -1)

    @selected_index.setter
    def selected_index(self, index: int) -> None:
        self.selected_options = self.options[index : index + 1] if index >= 0 else []

    @property
    def value(self) -> str:
        return next((option.value for option in self.selected_options), "")

    @value.setter
    def value(self, value: str) -> None:
        self.selected_options = [option for option in self.options if option.value == str(value)][:1]

    @property
    def live_value(self) -> str | list[str]:
        return [option.value for option in self.selected_options] if self.multiple else self.value

    @property
    def is_empty(self) -> bool:
        return not any(option.value for option in self._selection())

    def add(self, option: Element, before: Element | None = None) -> None:
        (self if before is None else before.parent_node or self).insert_before(option, before)

    def _each_option(self) -> Iterator[OptionElement]:
        options = cast("Iterator[OptionElement]", _OPTIONS.each(self))
        return (option for option in options if option._parent is self or _select_around(option._parent) is self)

    def _losing_focus(self) -> None:
        self.typed_ahead = "", 0.0

    def _presses_ancestors(self) -> bool:
        return self._document.styles.of(self).is_rendered

    def _shows(self, child: Element) -> bool:
        return not self.is_drop_down() and isinstance(child, _SelectItem)

    def is_drop_down(self) -> bool:
        """Whether it shows one option at a time, and not a list."""
        return not self.multiple and self.size <= 1

    def _selection(self) -> dict[OptionElement, None]:
        if self._chosen is None:
            self._choose([option for option in self.options if option._wants_selecting()])
        return self._chosen  # type: ignore[return-value]

    def _choose(self, wanted: list[OptionElement]) -> None:
        """https://html.spec.whatwg.org/multipage/form-elements.html#selectedness-setting-algorithm"""
        if not wanted and self.is_drop_down():
            first = next((option for option in self._each_option() if not option._is_marked_disabled()), None)
            wanted = [] if first is None else [first]
        self._chosen = dict.fromkeys(wanted if self.multiple else wanted[-1:])

    def _set_selected(self, option: OptionElement, selected: bool) -> None:
        self._value_will_change()
        chosen = self._selection()
        if self.multiple and selected:
            chosen[option] = None
        elif selected:
            self._choose([option])
        else:
            chosen.pop(option, None)
            if not chosen:
                self._choose([])
        self.report_state(LiveState.VALUE)

    def _fix_parsed_state(self) -> None:
        self._will_change()
        self._selection()

    def _attribute_changed(self, name: str, old: str | None) -> None:
        super()._attribute_changed(name, old)
        if name in ("multiple", "size"):
            self._value_will_change()
            self._choose(self.selected_options[: None if self.multiple else 1])
            self.report_state(LiveState.VALUE)

    def _problems(self) -> Problems:
        chosen = self._selection()
        if self.required and (not chosen or self._placeholder() in chosen):
            yield "value_missing", "An option must be selected."

    def _placeholder(self) -> OptionElement | None:
        first = _ITEMS.first(self) if self.is_drop_down() else None
        return first if isinstance(first, OptionElement) and not first.value else None

    def note_typed(self, letters: str) -> None:
        self._will_change()
        self.typed_ahead = letters, self._document.clock.now()

    def entries(self, submitter: Control | None, charset: str) -> Iterator[Entry]:
        if name := self.name:
            yield from (Entry(name, each.value) for each in self.selected_options if not each._is_marked_disabled())

    def _reset(self) -> None:
        self._value_will_change()
        for option in self.options:
            if option._is_dirty:
                option._is_dirty = False
        self._choose([option for option in self.options if option.default_selected])
        self.report_state(LiveState.VALUE)


class _SelectItem(Element):
    disabled = ReflectedFlag()

    @property
    def is_disabled(self) -> bool:
        """Chromium: everything in a disabled select is disabled too."""
        select = self.enclosing(SelectElement)
        return self._is_marked_disabled() or (select is not None and select.is_disabled)

    def has_state(self, name: str) -> bool:
        if name in ("disabled", "enabled"):
            return self.is_disabled == (name == "disabled")
        return super().has_state(name)

    def _is_marked_disabled(self) -> bool:
        return self.disabled


class OptGroupElement(_SelectItem):
    label = ReflectedText()


class OptionElement(_SelectItem):
    default_selected = ReflectedFlag("selected")

    _is_dirty = False
    _selected_when_loose: bool | None = None
    """Selectedness while no select keeps it; None while the attribute decides."""

    @property
    def value(self) -> str:
        value = self.attr("value")
        return self.text if value is None else value

    @value.setter
    def value(self, value: str) -> None:
        self.set_attribute("value", value)

    @property
    def text(self) -> str:
        return collapse_whitespace(self.text_content)

    @text.setter
    def text(self, text: str) -> None:
        self.text_content = text

    @property
    def label(self) -> str:
        return self.attr("label") or self.text

    @property
    def index(self) -> int:
        select = _select_around(self._parent)
        return 0 if select is None else select.options.index(self)

    @property
    def form(self) -> FormElement | None:
        select = _select_around(self._parent)
        return None if select is None else select.form

    @property
    def selected(self) -> bool:
        select = _select_around(self._parent)
        return self._wants_selecting() if select is None else self in select._selection()

    @selected.setter
    def selected(self, selected: bool) -> None:
        self._make_dirty()
        self._set_selectedness(bool(selected))

    def has_state(self, name: str) -> bool:
        if name == "checked":
            return self.selected
        return self.default_selected if name == "default" else super().has_state(name)

    def _is_marked_disabled(self) -> bool:
        group = self.enclosing(OptGroupElement)
        return self.disabled or (group is not None and group.disabled)

    def _wants_selecting(self) -> bool:
        return self.attr("selected") is not None if self._selected_when_loose is None else self._selected_when_loose

    def _make_dirty(self) -> None:
        self._will_change()
        self._is_dirty = True

    def _set_selectedness(self, selected: bool) -> None:
        if (select := _select_around(self._parent)) is None:
            self._selected_when_loose = selected
        else:
            select._set_selected(self, selected)

    def _attribute_changed(self, name: str, old: str | None) -> None:
        if name == "selected" and not self._is_dirty:
            self._set_selectedness(self.default_selected)

    def _inserted(self, new_parent: ParentNode) -> None:
        select = _select_around(self._parent)
        if select is not None and select.contains(new_parent):
            if select._options is not None and select.last_child is self and self not in select._options[-1:]:
                select._options.append(self)
            else:
                select._options = None
            if self._wants_selecting() or (not select._selection() and select.is_drop_down()):
                select._set_selected(self, self._wants_selecting())

    def _removed(self, old_parent: ParentNode) -> None:
        select = _select_around(old_parent)
        if select is not None and self.enclosing(SelectElement) is None:
            self._will_change()
            self._selected_when_loose = self in select._selection()
            select._options = None
            if self._selected_when_loose:
                select._set_selected(self, False)


def _select_around(node: ParentNode | None) -> SelectElement | None:
    """The select that lists an option whose parent is `node`."""
    while isinstance(node, Element) and node.local_name not in ("datalist", "hr", "option"):
        if isinstance(node, SelectElement):
            return node
        node = node._parent
    return None
