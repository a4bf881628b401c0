"""The rules about `data-wci-state`. No message quotes a field's value, since any of them may be a secret."""

import re
from collections.abc import Iterator
from typing import Any

from wci_sim.context.diagnostics import quote
from wci_sim.dom import PASSWORD_MASK, Control, Element, InputElement
from wci_sim.spec.annotations import read_json
from wci_sim.spec.live_state import control_state
from wci_sim.spec.wire import State
from wci_sim.validator.findings import Violation

# As in `password`, `new_password` and `newPassword`, but not `passwordStrength`.
_PASSWORD_KEY = re.compile(r"pass(?:word|wd|phrase)[0-9]?\Z", re.IGNORECASE)
# With these, a key such as `showPassword` says something about a password without holding one.
_ABOUT_A_PASSWORD = re.compile(r"(?:can|forgot|has|hide|is|needs?|requires?|show)(?![a-z])")
_MASK_CHARACTERS = "*•●"


def check_state(element: Element) -> Iterator[Violation]:
    text = element.attr("data-wci-state")
    if not text:
        return
    state = read_json(text)
    if type(state) is not dict:
        hint = """Use double quotes inside and single quotes outside: data-wci-state='{"value": ""}'."""
        yield Violation("malformed-state", "data-wci-state is not a JSON object, so it is read as {}", hint)
        return

    is_secret = isinstance(element, InputElement) and element.holds_secret
    leaking_key = "value" if is_secret and _is_unmasked(state.get("value")) else next(_password_keys(state), None)
    if leaking_key is not None:
        hint = f'Write "" for an empty password, and "{PASSWORD_MASK}" for any other.'
        yield Violation("password-in-state", f"the state holds a password, under {quote(leaking_key)}", hint)
    if isinstance(element, Control):
        for key, truth in _truth(element).items():
            if key in state and key != leaking_key and not _agrees(state[key], truth, is_secret and key == "value"):
                yield _contradiction(key, truth)


def _is_unmasked(value: Any) -> bool:
    return type(value) in (str, int, float) and bool(str(value).strip(_MASK_CHARACTERS))


def _password_keys(value: Any) -> Iterator[str]:
    """At any depth, since a view masks only the `value` of a password field."""
    if type(value) is dict:
        for key, member in value.items():
            if type(member) is not str:
                yield from _password_keys(member)
            elif _PASSWORD_KEY.search(key) and not _ABOUT_A_PASSWORD.match(key) and _is_unmasked(member):
                yield key
    elif type(value) is list:
        for member in value:
            yield from _password_keys(member)


def _truth(control: Control) -> State:
    return {**control_state(control), "disabled": control.is_disabled or control.attr("aria-disabled") == "true"}


def _agrees(stated: Any, truth: Any, is_masked: bool) -> bool:
    """People write `2` for the text "2", `"true"` for true and `null` for nothing, and a model reads them alike."""
    if is_masked:
        return bool(stated) == bool(truth)
    if type(truth) is bool:
        return stated == "mixed" or truth is (bool(stated) and stated != "false")
    if type(truth) is list:
        members = stated if type(stated) is list else [] if stated in (None, "") else [stated]
        return sorted(map(str, members)) == sorted(truth)
    if stated is None:
        return not truth
    return bool(stated == (truth if type(stated) is str else read_json(truth)))


def _contradiction(key: str, truth: Any) -> Violation:
    if type(truth) is bool:
        message = f"the state says that the control is {'not ' * truth}{key}, but it is{'' if truth else ' not'}"
    elif truth:
        message = f"the state's {quote(key)} is not the one that the control has"
    else:
        message = f"the state has a {quote(key)}, but the control is empty"
    hint = "Agents trust the state. Write it from the same data as the control, or leave the key out."
    return Violation("state-contradicts-control", message, hint)
