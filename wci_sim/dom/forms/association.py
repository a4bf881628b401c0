"""Which controls belong together: by form, and by radio group. Worked out once for a tree, until it changes."""

from __future__ import annotations

from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING, cast

from wci_sim.dom.search import Query

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.element import Element
    from wci_sim.dom.forms.control import Control
    from wci_sim.dom.forms.input import InputElement
    from wci_sim.dom.node import Node
    from wci_sim.dom.parent import ParentNode

LISTED = Query.for_tags("button", "fieldset", "input", "object", "output", "select", "textarea")
_INPUTS = Query.for_tags("input")
_CHECKED_INPUTS = Query("input[checked]", lambda each: _INPUTS.test(each) and each.attr("checked") is not None)


class RadioGroup:
    def __init__(self, members: list[InputElement]) -> None:
        self.checked = [radio for radio in members if radio._is_checked()]
        """One at most, except while a checked newcomer is being settled in."""
        self.is_required = any(radio.required for radio in members)


class FormIndex:
    def __init__(self, root: Node) -> None:
        self._root = root

    @staticmethod
    def around(element: Element) -> FormIndex:
        root = cast("ParentNode", element.get_root_node())
        if root._forms is None:
            root._will_change()
            root._forms = FormIndex(root)
        return root._forms

    @cached_property
    def controls(self) -> dict[Element | None, list[Control]]:
        by_form: dict[Element | None, list[Control]] = {}
        for control in cast("list[Control]", LISTED.inclusive(self._root)):
            by_form.setdefault(control.form, []).append(control)
        return by_form

    @cached_property
    def radio_groups(self) -> dict[InputElement, RadioGroup]:
        groups = {}
        for members in _group_radios(_INPUTS.inclusive(self._root)):
            groups.update(dict.fromkeys(members, RadioGroup(members)))
        return groups


def uncheck_surplus_radios(document: Document) -> None:
    """Of the radios that the markup checks in one group, the last wins."""
    handles = _CHECKED_INPUTS.handles(document)
    names = [document.attribute_reader(handle)("name") for handle in handles]
    if len(set(names)) == len(names):
        return
    counts = Counter(names)
    rivals = [document.element_for(handle) for handle, name in zip(handles, names, strict=True) if counts[name] > 1]
    for members in _group_radios([element for element in rivals if _CHECKED_INPUTS.test(element)]):
        for radio in members[:-1]:
            radio._will_change()
            radio._checkedness = False


def _group_radios(inputs: list[Element]) -> list[list[InputElement]]:
    groups: dict[object, list[InputElement]] = {}
    for each in cast("list[InputElement]", inputs):
        if each.kind.is_exclusive:
            groups.setdefault((each.form, each.name) if each.name else each, []).append(each)
    return list(groups.values())
