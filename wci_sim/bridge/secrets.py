"""Keeping secrets out of an action's result."""

import msgspec

from wci_sim.dom import Document, Element, InputElement
from wci_sim.masking import Secrets
from wci_sim.spec.results import ActionResult
from wci_sim.spec.verbs import FITS_AS
from wci_sim.spec.wire import PERSON_VERBS

_as_json = msgspec.json.Encoder().encode


def may_type(pressed: object) -> bool:
    """False for a key that puts no text in a field."""
    from wci_sim.bridge.person_verbs import key_named

    key = key_named(pressed)
    return key is None or bool(key.text.strip("\r"))


def may_have_missed_a_password(document: Document, target: Element | None, action: str) -> bool:
    """Whether a value went to no field, by a wrong id, a wrong verb or a label, on a page that asks for a secret."""
    has_missed = (
        target is None or action not in PERSON_VERBS or (action == "fill" and not FITS_AS["person"]["fill"](target))
    )
    return has_missed and any(
        isinstance(field, InputElement) and field.holds_secret
        for each in document.documents()
        for field in each.query_selector_all("input")
    )


def mask_result(result: ActionResult, secrets: Secrets) -> None:
    """Wherever else a secret has got to: another field, a state that a script wrote, or a message."""
    changes = [effect.change for effect in result.side_effects]
    if not secrets.may_be_in(_as_json((result.value, result.state_change, changes, result.error)).decode()):
        return
    mask = secrets.mask_json
    result.value = mask(result.value)
    if change := result.state_change:
        change.before, change.after = mask(change.before), mask(change.after)
    for effect in result.side_effects:
        effect.change = mask(effect.change)
    if error := result.error:
        error.message, error.hint = mask(error.message), mask(error.hint)
