"""The checks that come before a verb runs. None of them changes the page."""

import math
from collections.abc import Iterable

from wci_sim.bridge.refusal import Refusal, fields_of, handle_of, kind_of, name_of, quoted
from wci_sim.bridge.subjects import stood_in_for, subjects_beside, subjects_of
from wci_sim.bridge.ways import note_ways, visit_from
from wci_sim.context import PolicyEngine, Subject
from wci_sim.dom import (
    AnchorElement,
    Control,
    Document,
    Element,
    FormElement,
)
from wci_sim.dom.document import ActsAs
from wci_sim.net import without_credentials
from wci_sim.spec.annotations import read_flag
from wci_sim.spec.frames import find_node, id_prefix
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.roster import is_wci_node
from wci_sim.spec.verbs import FITS_AS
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
    nearest = [handle_of(find_node(top, each)) or quoted(each) for each in [*dict.fromkeys(similar + containing)][:5]]
    hint = f"The nearest ids are {listed(nearest)}. " if nearest else ""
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
    index = NodeIndex.of(form.owner_document)
    # A listener may step in first, so a rule that was only inferred is left to the browser's own validation.
    is_left = may_be_cancelled and not form.no_validate

    def is_required(control: Control) -> bool:
        if (flag := control.attr("data-wci-required")) is not None:
            return read_flag(flag)
        node = index.inferred(control)
        if node is None or not node.required:
            return False
        return not (is_left and control.validity.value_missing and not is_wci_node(control))

    required = filter(is_required, form.controls)
    if empty := fields_of(control for control in required if control.is_empty and not control.is_disabled):
        raise Refusal("PRECONDITION_UNMET", "The form has empty required fields.", f"First set {listed(empty)}.")


def check_policy(
    policy: PolicyEngine,
    index: NodeIndex,
    element: Element,
    action: str,
    value: object,
    set_off: Iterable[tuple[Element, str]] = (),
) -> list[Subject]:
    """Returns what the action works on, for `policy.commit` once it has succeeded."""
    subjects = []
    if policy.restricts_scopes:
        note_ways(policy, index.document)
        subjects = subjects_of(index, element, action, value)
        subjects += [Subject(index.scopes.chain(other), False) for other in stood_in_for(element, action, value)]
        subjects += [subject for other, verb in set_off for subject in subjects_beside(element, other, verb)]
        if action == "navigate" and (url := index.document.resolve_url(address_in(element, value))):
            subjects += policy.subjects_at(visit_from(index.document, url))
        if (denial := policy.check(subjects)) is not None:
            raise Refusal(denial.code, denial.message, denial.hint)
        policy.addresses.confirmed_action = policy.needing_confirmation(subjects)
    if delay := policy.action_delay():
        hint = "Do not retry." if math.isinf(delay) else f"Wait {math.ceil(delay)} seconds and try again."
        raise Refusal("RATE_LIMITED", "The site's limit on actions is used up.", hint)
    return subjects


def is_link(element: Element) -> bool:
    """Whether `navigate` goes where a click would, rather than to an address that the agent gives."""
    return isinstance(element, AnchorElement) and bool(element.attr("href"))


def address_in(element: Element, value: object) -> str:
    """Where `navigate` goes."""
    return without_credentials(element.attr("href") or (value if isinstance(value, str) else ""))
