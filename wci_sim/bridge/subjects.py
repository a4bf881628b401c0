"""What an action works on, by the scope chains that the policy tests."""

from collections.abc import Iterator

from wci_sim.bridge.requests import as_text
from wci_sim.context import Subject
from wci_sim.dom import ButtonElement, Control, Element, FormElement, InputElement, SelectElement, activated_by_click
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.verbs import form_around


def subjects_of(index: NodeIndex, element: Element, action: str, value: object) -> list[Subject]:
    """The scope chains of the element, and of everything else that the action would work on."""
    forms = (other for other in _also_worked_on(element, action, value) if isinstance(other, FormElement))
    fields = (subject for form in forms for subject in subjects_of_fields(index, form))
    return list(dict.fromkeys((*subjects_without_fields(index, element, action, value), *fields)))


def subjects_without_fields(index: NodeIndex, element: Element, action: str, value: object) -> list[Subject]:
    chain, others = index.scopes.chain, _also_worked_on(element, action, value)
    return [Subject(chain(element)), *(Subject(chain(other), not other.flat_contains(element)) for other in others)]


def subjects_of_fields(index: NodeIndex, form: FormElement) -> list[Subject]:
    """A form that is allowed as a whole may still hold a field that is off limits."""
    return [Subject(index.scopes.chain(field), False) for field in form.controls if _holds_data(field)]


def subjects_beside(target: Element, other: Element, verb: str) -> list[Subject]:
    """For what an action on `target` sets off. The allow list need not name what is around the target or inside it."""
    own, *rest = subjects_of(NodeIndex.of(other.owner_document), other, verb, None)
    return [Subject(own.chain, not (other.contains(target) or target.contains(other))), *rest]


def _also_worked_on(element: Element, action: str, value: object) -> Iterator[Element]:
    if action == "submit":
        yield from filter(None, [form_around(element)])
    elif action == "check" and value not in (False, "false"):
        yield from _checked_rival(element)
    elif action == "click":
        yield from filter(_takes_clicks, element.flat_ancestors())
        for activated in activated_by_click(element):
            yield activated
            yield from _checked_rival(activated)
            if isinstance(activated, Control) and (activated.is_submit_button or activated.is_reset_button):
                yield from filter(None, [activated.form])
            yield from filter(None, [getattr(activated, "commanded_element", None)])


def stood_in_for(element: Element, action: str, value: object) -> Iterator[Element]:
    """What a person would have to press to do the same: the form's default button, or the options."""
    if action == "submit" and (form := form_around(element)) is not None:
        yield from form.submit_buttons[:1]
    elif action == "select" and isinstance(element, SelectElement):
        wanted = set(map(as_text, value if isinstance(value, list) else [value]))
        yield from (option for option in element.options if option.value in wanted)


def _takes_clicks(element: Element) -> bool:
    attr = element.attr
    if isinstance(element, ButtonElement) or attr("data-wci-role") == "action" or attr("data-wci-action") == "click":
        return True
    node = NodeIndex.of(element.owner_document).inferred(element)
    return node is not None and (node.role == "action" or node.action == "click")


def _checked_rival(element: Element) -> Iterator[Element]:
    return filter(None, [element.checked_in_group if isinstance(element, InputElement) else None])


def _holds_data(control: Control) -> bool:
    is_button = isinstance(control, InputElement) and control.kind.role is not None
    return control.live_value is not None and not is_button
