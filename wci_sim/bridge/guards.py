"""The checks that come before a verb runs. None of them changes the page."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice

from wci_sim.bridge.addresses import ways_to
from wci_sim.bridge.refusal import Refusal, kind_of, name_of, quoted
from wci_sim.bridge.requests import as_text
from wci_sim.context import PolicyEngine, Subject
from wci_sim.dom import (
    ButtonElement,
    Control,
    Document,
    Element,
    FormElement,
    InputElement,
    SelectElement,
    activated_by_click,
)
from wci_sim.dom.document import ActsAs
from wci_sim.net import without_credentials
from wci_sim.spec.annotations import read_flag
from wci_sim.spec.frames import id_prefix
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.verbs import FITS_AS, form_around
from wci_sim.spec.wire import PERSON_VERBS
from wci_sim.wording import listed

_COMPARED_IDS = 500


def unknown_node(top: Document, node_id: str) -> Refusal:
    from difflib import get_close_matches

    prefixes = {id_prefix(each): NodeIndex.of(each) for each in top.documents()}
    ids = list(dict.fromkeys(prefix + name for prefix, index in prefixes.items() for name in index.ids.values()))
    wanted = node_id[:80].lower()
    containing = [each for each in ids if wanted in each.lower() or each.lower() in wanted]
    similar = get_close_matches(wanted, [each for each in ids[:_COMPARED_IDS] if len(each) < 200], cutoff=0.5)
    nearest = list(dict.fromkeys([*similar, *containing]))[:5]
    hint = f"The nearest ids are {listed(list(map(quoted, nearest)))}. " if nearest else ""
    return Refusal("NODE_NOT_FOUND", f"No node has the id {quoted(node_id)}.", f"{hint}Use an id from a fresh view.")


def check_precondition(element: Element) -> None:
    precondition = element.attr("data-wci-precondition")
    if element.is_disabled or (
        precondition and (element.attr("disabled") is not None or element.attr("aria-disabled") == "true")
    ):
        hint = f"First meet its precondition: {precondition}" if precondition else "Do what enables it first."
        raise Refusal("PRECONDITION_UNMET", f"{name_of(element)} is disabled.", hint)


def check_verb(element: Element, action: str, acts_as: ActsAs) -> None:
    table = FITS_AS[acts_as]
    fits = table.get(action)  # type: ignore[call-overload]
    if fits is None:
        problem = "Only a session that acts as a person has the" if action in PERSON_VERBS else "There is no"
        raise Refusal("ACTION_NOT_SUPPORTED", f"{problem} action {quoted(action)}.", f"Use one of {listed(table)}.")
    if not fits(element):
        message = f"{name_of(element)} is a {kind_of(element)} that cannot take {quoted(action)}."
        raise Refusal(
            "ACTION_NOT_SUPPORTED", message, f"It takes {listed([verb for verb in table if table[verb](element)])}."
        )


def check_required_fields(form: FormElement, *, may_be_cancelled: bool) -> None:
    required = [control for control in form.controls if read_flag(control.attr("data-wci-required"))]
    if may_be_cancelled and required and not form.no_validate:
        # A listener may step in first, so a rule that was only inferred is left to the browser's own validation.
        index = NodeIndex.of(form.owner_document)
        required = [
            each for each in required if not (each.validity.value_missing and index.id_of(each) in index.inferred_ids)
        ]
    if empty := [name_of(control) for control in required if control.is_empty and not control.is_disabled]:
        raise Refusal("PRECONDITION_UNMET", "The form has empty required fields.", f"First set {listed(empty)}.")


def check_policy(
    policy: PolicyEngine,
    index: NodeIndex,
    element: Element,
    action: str,
    value: object,
    foreseen: Iterable[tuple[Element, str]] = (),
) -> list[Subject]:
    """Returns what the action works on, for `policy.commit` once it has succeeded."""
    subjects = []
    if policy.restricts_scopes:
        subjects = subjects_of(index, element, action, value)
        subjects += [Subject(index.scopes.chain(other), False) for other in _stood_in_for(element, action, value)]
        subjects += [subject for other, verb in foreseen for subject in subjects_beside(element, other, verb)]
        if action == "navigate" and (url := index.document.resolve_url(address_in(element, value))):
            subjects += subjects_at(policy, index, "GET", url)
        if (denial := policy.check(subjects)) is not None:
            raise Refusal(denial.code, denial.message, denial.hint)
    if delay := policy.action_delay():
        hint = "Do not retry." if math.isinf(delay) else f"Wait {math.ceil(delay)} seconds and try again."
        raise Refusal("RATE_LIMITED", "The site's limit on actions is used up.", hint)
    return subjects


def subjects_of(index: NodeIndex, element: Element, action: str, value: object) -> list[Subject]:
    """The scope chains of the element, and of everything else that the action would work on."""
    chain = index.scopes.chain
    subjects = [Subject(chain(element), True)]
    for other in _also_worked_on(element, action, value):
        subjects.append(Subject(chain(other), not other.flat_contains(element)))
        if isinstance(other, FormElement):
            # A form that is allowed as a whole may still hold a field that is off limits.
            subjects.extend(Subject(chain(field), False) for field in other.controls if _holds_data(field))
    return list(dict.fromkeys(subjects))


def subjects_beside(target: Element, other: Element, verb: str) -> list[Subject]:
    """For what an action on `target` sets off. The allow list need not name what is around the target or inside it."""
    own, *rest = subjects_of(NodeIndex.of(other.owner_document), other, verb, None)
    return [Subject(own.chain, not (other.contains(target) or target.contains(other))), *rest]


def subjects_at(policy: PolicyEngine, index: NodeIndex, method: str, url: str) -> list[Subject]:
    """What a request for an address works on: as much as the least guarded link or form that leads there."""
    subjects: list[Subject] = []
    for ways in ways_to(index.document, method, url):
        offered = [way for way in ways if way.is_for_people]
        choices = (
            [] if each is None else subjects_of(NodeIndex.of(each.owner_document), each, action, None)
            for each, action in offered or ways
        )
        subjects += (min if offered else max)(choices, key=policy.strictness)
    return subjects


def address_in(element: Element, value: object) -> str:
    """Where `navigate` goes."""
    return without_credentials(element.attr("href") or (value if isinstance(value, str) else ""))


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


def _stood_in_for(element: Element, action: str, value: object) -> Iterator[Element]:
    """What a person would have to press to do the same: the form's default button, or the options."""
    if action == "submit" and (form := form_around(element)) is not None:
        yield from islice((control for control in form.controls if control.is_submit_button), 1)
    elif action == "select" and isinstance(element, SelectElement):
        wanted = set(map(as_text, value if isinstance(value, list) else [value]))
        yield from (option for option in element.options if option.value in wanted)


def _takes_clicks(element: Element) -> bool:
    attr = element.attr
    return isinstance(element, ButtonElement) or attr("data-wci-role") == "action" or attr("data-wci-action") == "click"


def _checked_rival(element: Element) -> Iterator[Element]:
    return filter(None, [element.checked_in_group if isinstance(element, InputElement) else None])


def _holds_data(control: Control) -> bool:
    is_button = isinstance(control, InputElement) and control.kind.role is not None
    return control.live_value is not None and not is_button
