"""Reading a request's value for the element that it is meant for."""

from typing import Any

from wci_sim.bridge.refusal import Refusal, kind_of, name_of, quoted
from wci_sim.bridge.requests import as_text
from wci_sim.dom import Element, File, InputElement, OptionElement, SelectElement, TextAreaElement
from wci_sim.wording import listed

_FILE_SHAPE = 'Send {"name": "notes.txt", "content": "text", "type": "text/plain"}, or a list of these.'


def read_text(field: Element, value: Any) -> str:
    if isinstance(field, (InputElement, TextAreaElement)) and field.is_read_only:
        raise Refusal("PRECONDITION_UNMET", f"{name_of(field)} is read-only.", "Leave it as it is.")
    text = as_text(value)
    if text is None:
        raise Refusal("VALIDATION_FAILED", "The value must be a string or a number.", 'Send the text as "value".')
    if isinstance(field, InputElement) and field.kind.example and text.strip() and not field.kind.sanitize(field, text):
        message = f"A {kind_of(field)} does not accept that value."
        raise Refusal("VALIDATION_FAILED", message, f"Write it like {quoted(field.kind.example)}.")
    return text


def read_checked(value: Any) -> bool:
    if not (value is None or isinstance(value, bool) or value in ("true", "false")):
        raise Refusal("VALIDATION_FAILED", "The value must be true or false.", "Leave it out to check the box.")
    return value not in (False, "false")


def read_options(menu: SelectElement, value: Any, *, by_label: bool = False) -> list[OptionElement]:
    wanted = [as_text(each) for each in (value if menu.multiple and isinstance(value, list) else [value])]
    sought = set(wanted)
    available = _enabled_by_value([option for option in menu.options if option.value in sought])
    if by_label and not sought <= available.keys():
        available = {option.label: option for option in reversed(menu.options) if not option.is_disabled} | available
    for text in wanted:
        if text not in available:
            problem = "needs an option's value" if text is None else f"has no enabled option {quoted(text)}"
            choices = listed([_describe(option) for option in _enabled_by_value(menu.options).values()])
            hint = f"Choose from {choices}." if choices else "It has no option to choose."
            raise Refusal("VALIDATION_FAILED", f"{name_of(menu)} {problem}.", hint)
    return [available[text] for text in wanted]


def read_files(field: InputElement, value: Any) -> list[File]:
    files = [_as_file(each) for each in (value if isinstance(value, list) else [value])]
    if len(files) > 1 and not field.multiple:
        raise Refusal("VALIDATION_FAILED", f"{name_of(field)} takes one file.", "Send a single file.")
    return files


def _enabled_by_value(options: list[OptionElement]) -> dict[str | None, OptionElement]:
    first: dict[str | None, OptionElement] = {}
    for option in options:
        if not option.is_disabled:
            first.setdefault(option.value, option)
    return first


def _describe(option: OptionElement) -> str:
    return quoted(option.value) + ("" if option.label in (option.value, "") else f" ({option.label[:80]})")


def _as_file(value: Any) -> File:
    if isinstance(value, dict):
        name, content, media_type = value.get("name"), value.get("content"), value.get("type", "text/plain")
        if (
            name
            and isinstance(name, str)
            and isinstance(content, str | bytes | None)
            and isinstance(media_type, str | None)
        ):
            return File(name, content.encode() if isinstance(content, str) else content or b"", media_type or "")
    raise Refusal("VALIDATION_FAILED", "A file is an object with a name, and is never read from disk.", _FILE_SHAPE)
