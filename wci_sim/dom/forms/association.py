"""Which controls belong together: by form, and by radio group. Worked out once for a tree, and then kept up."""

from __future__ import annotations

from bisect import insort
from collections import Counter
from collections.abc import Iterator, MutableMapping, Sequence
from functools import cached_property
from itertools import filterfalse
from typing import TYPE_CHECKING, cast
from weakref import WeakValueDictionary

from wci_sim.dom.native import LISTED
from wci_sim.dom.search import Search

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.element import Element
    from wci_sim.dom.forms.control import Control
    from wci_sim.dom.forms.input import InputElement
    from wci_sim.dom.node import Node
    from wci_sim.dom.parent import ParentNode

_LISTED = Search(LISTED, html_only=True)
_INPUTS = Search.for_tags("input")
_CHECKED_INPUTS = Search("input[checked]", html_only=True)
_FEW = 16


def controls_in(root: Node) -> list[Control]:
    """The listed elements from `root` down."""
    found = root._document.with_custom_controls(_LISTED).inclusive(root)
    return cast("list[Control]", [each for each in found if each._is_listed])


class RadioGroup:
    def __init__(self) -> None:
        self.checked: list[InputElement] = []
        """One at most, except while a checked newcomer is being settled in."""
        self.required: set[InputElement] = set()
        self.unordered: set[InputElement] = set()

    @property
    def is_required(self) -> bool:
        return bool(self.required)

    @property
    def members(self) -> list[InputElement]:
        return sorted(self.unordered, key=lambda radio: radio.tree_position())


class FormIndex:
    def __init__(self, root: Node) -> None:
        self._root = root
        self._memberships: dict[InputElement, RadioGroup] | None = None
        self._groups: MutableMapping[object, RadioGroup] = {}
        self._has_far_owners = False
        """Whether some radio's form is not simply the one around it."""
        self._has_named_forms = False
        """Whether any of the `controls` has a `form` attribute."""

    @staticmethod
    def around(element: Element) -> FormIndex:
        root = cast("ParentNode", element.get_root_node())
        if root._forms is None:
            root._will_change()
            root._forms = FormIndex(root)
        return root._forms

    @cached_property
    def controls(self) -> dict[Element, list[Control]]:
        by_form: dict[Element, list[Control]] = {}
        for control in controls_in(self._root):
            self._has_named_forms |= control.attr("form") is not None
            if (form := control.form) is not None:
                by_form.setdefault(form, []).append(control)
        return by_form

    def group_of(self, radio: InputElement) -> RadioGroup:
        if self._memberships is None:
            self._memberships, self._groups, self._has_far_owners = {}, WeakValueDictionary(), False
            self._regroup_radios((), _INPUTS.inclusive(self._root))
        return self._memberships[radio]

    def regroup(self, left: Sequence[Element], arrived: Sequence[Element]) -> None:
        """Follow the forms and controls that left the tree, came into it, or both, as one that was renamed."""
        if "controls" in vars(self):
            self._amend_controls(left, arrived)
        self._regroup_radios(left, arrived)

    def _regroup_radios(self, left: Sequence[Element], arrived: Sequence[Element]) -> None:
        if self._has_far_owners and any(each.local_name == "form" for each in (*left, *arrived)):
            self._memberships = None
        if self._memberships is None:
            return
        for radio in cast("Sequence[InputElement]", left):
            if (group := self._memberships.pop(radio, None)) is not None:
                group.required.discard(radio)
                group.unordered.discard(radio)
                group.checked = [each for each in group.checked if each is not radio]
        for radio in cast("list[InputElement]", _INPUTS.among(arrived)):
            if radio.kind.is_exclusive:
                self._memberships[radio] = group = self._groups.setdefault(_group_key(radio), RadioGroup())
                group.unordered.add(radio)
                group.checked += [radio] if radio._is_checked() else []
                group.required.update([radio] if radio.required else [])
                self._has_far_owners |= radio.attr("form") is not None or radio._form_from_parser() is not None

    def ids_changed(self) -> None:
        """An id can decide which form a control belongs to."""
        if self._has_named_forms:
            vars(self).pop("controls", None)
        if self._has_far_owners:
            self._memberships = None

    def _amend_controls(self, left: Sequence[Element], arrived: Sequence[Element]) -> None:
        moved = (*left, *arrived)
        if len(moved) > _FEW or any(each.local_name == "form" or each.attr("form") is not None for each in moved):
            del self.controls
            return
        for members in self.controls.values() if left else ():
            members[:] = filterfalse(set(left).__contains__, members)
        for control in cast("list[Control]", [each for each in arrived if each._is_listed]):
            if (form := control.form) is not None:
                insort(self.controls.setdefault(form, []), control, key=type(control).tree_position)


def uncheck_surplus_radios(document: Document) -> None:
    """Of the radios that the markup checks in one group, the last wins."""
    keys = _CHECKED_INPUTS.keys(document)
    names = [document.reader(key).attr("name") for key in keys]
    if len(set(names)) == len(names):
        return
    counts = Counter(names)
    rivals = [document.element_for(key) for key, name in zip(keys, names, strict=True) if counts[name] > 1]
    radios = [each for each in cast("list[InputElement]", rivals) if each.kind.is_exclusive]
    losers = set(_displaced_while_parsing(radios)) if any(radio.has_attribute("form") for radio in radios) else set()
    for members in _group_radios([radio for radio in radios if radio not in losers]):
        losers.update(members[:-1])
    for radio in filter(losers.__contains__, radios):
        radio._will_change()
        radio._checkedness = False


def _displaced_while_parsing(radios: list[InputElement]) -> Iterator[InputElement]:
    """A radio that names its form passes through other groups while the page loads, and unchecks what it meets."""
    holders: dict[object, InputElement] = {}
    for radio in filter(lambda each: each.name, radios):
        now = radio.tree_position()
        groups = [_owner_so_far(radio, now)]
        # Chromium reads attributes in order, so until it reaches `form` the radio is in the form around it.
        names = radio.get_attribute_names()
        if "form" in names and {"checked", "name"}.issubset(names[: names.index("form")]):
            groups += filter(None, [radio._form_by_position()])
        for form in groups:
            holder = holders.pop((form, radio.name), None)
            if holder is not None and _owner_so_far(holder, now) is form:
                yield holder
        holders[groups[0], radio.name] = radio


def _owner_so_far(radio: InputElement, parsed_up_to: list[int]) -> Element | None:
    form = radio.form
    return form if form is None or form.tree_position() < parsed_up_to else None


def _group_key(radio: InputElement) -> object:
    return (radio.form, radio.name) if radio.name else radio


def _group_radios(inputs: Sequence[Element]) -> list[list[InputElement]]:
    groups: dict[object, list[InputElement]] = {}
    for each in cast("list[InputElement]", inputs):
        if each.kind.is_exclusive:
            groups.setdefault(_group_key(each), []).append(each)
    return list(groups.values())
