"""All that differs between the 22 input types: a few families and one table.

https://html.spec.whatwg.org/multipage/input.html#states-of-the-type-attribute
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Literal

from wci_sim.dom import charsets, urls
from wci_sim.dom.forms.entries import Entry, File
from wci_sim.dom.forms.validity import Problems
from wci_sim.dom.syntax import steps
from wci_sim.dom.syntax.colors import sanitize_color
from wci_sim.dom.syntax.dates import normalize_local_datetime
from wci_sim.dom.syntax.emails import is_valid_email, sanitize_email, with_ascii_domain
from wci_sim.dom.syntax.numbers import format_number
from wci_sim.dom.syntax.patterns import PatternTime, pattern_mismatch
from wci_sim.dom.text import ASCII_WHITESPACE, ascii_lower, normalize_newlines

if TYPE_CHECKING:
    from wci_sim.dom.forms.input import InputElement

_NUMBER_SO_FAR = re.compile(r"[-+0-9]*(\.[-+0-9]*)?([eE][-+0-9]*)?")

_SECRET_PURPOSES = frozenset(("current-password", "new-password", "one-time-code", "cc-number", "cc-csc"))


class InputType:
    """The defaults, which suit a field whose value is set as text."""

    mode: Literal["value", "default", "default/on", "filename"] = "value"
    role: Literal["submit", "reset", "button"] | None = None
    is_checkable = False
    is_exclusive = False
    is_secret = False
    is_shown = True
    is_validated = True
    takes_required = True
    takes_readonly = True
    takes_placeholder = False
    takes_dirname = False
    takes_length = False
    is_in_elements = True
    is_typed_into = False
    """False where a person has a widget of the browser's own, as for a date."""
    has_selection_range = False
    is_pressed = False
    is_cleared_by_escape = False
    scale: steps.Scale | None = None
    example = ""
    """A value of the right form, where not every text is."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return f"<InputType {self.name}>"

    def sanitize(self, field: InputElement, value: str) -> str:
        return value

    def read_default(self, field: InputElement, attribute: str) -> str:
        return self.sanitize(field, attribute)

    def read_typed(self, field: InputElement, text: str) -> str:
        return text

    def typable(self, text: str, before: str, after: str) -> str:
        """The part of `text` that can be typed between these two."""
        return normalize_newlines(text.rstrip("\r\n"), " ")

    def is_empty(self, field: InputElement) -> bool:
        return not field.value

    def is_missing(self, field: InputElement) -> bool:
        return field._is_required() and self.is_empty(field) and not field.is_disabled and not field.is_read_only

    def problems(self, field: InputElement, value: str) -> Problems:
        """What is wrong with a value that is not empty."""
        return iter(())

    def sends_direction(self, name: str) -> bool:
        return self.takes_dirname and bool(name)

    def entries(self, field: InputElement, name: str, charset: str) -> Iterator[Entry]:
        if name:
            if field.holds_secret:
                field.owner_document.secrets.add_spelling(field.value, charsets.encode(field.value, charset))
            yield Entry(name, field.value)


class _Text(InputType):
    takes_placeholder = takes_dirname = takes_length = is_typed_into = has_selection_range = True

    def sanitize(self, field: InputElement, value: str) -> str:
        return value.replace("\n", "").replace("\r", "")

    def problems(self, field: InputElement, value: str) -> Problems:
        pattern = field.attr("pattern")
        if pattern is not None and any(_fails(field, pattern, part) for part in self._parts(field, value)):
            yield (
                "pattern_mismatch",
                f"Must match the pattern {pattern}" + (f" ({field.title})." if field.title else "."),
            )

    def _parts(self, field: InputElement, value: str) -> list[str]:
        return [value]


class _Search(_Text):
    is_cleared_by_escape = True


class _Password(_Text):
    is_secret = True


class _Url(_Text):
    example = "https://example.test/"

    def sanitize(self, field: InputElement, value: str) -> str:
        return super().sanitize(field, value).strip(ASCII_WHITESPACE)

    def problems(self, field: InputElement, value: str) -> Problems:
        if not urls.is_valid(value):
            yield "type_mismatch", f"Must be a full URL, such as {self.example}."
        yield from super().problems(field, value)


class _Email(_Text):
    example = "name@example.test"
    has_selection_range = False

    def sanitize(self, field: InputElement, value: str) -> str:
        return sanitize_email(value, field.multiple)

    def read_default(self, field: InputElement, attribute: str) -> str:
        # Chromium turns a domain into Punycode when it is typed or comes from the markup, but not when it is set.
        return ",".join(map(with_ascii_domain, self._parts(field, self.sanitize(field, attribute))))

    def read_typed(self, field: InputElement, text: str) -> str:
        return self.read_default(field, text)

    def problems(self, field: InputElement, value: str) -> Problems:
        if not all(map(is_valid_email, self._parts(field, value))):
            yield "type_mismatch", f"Must be an email address, such as {self.example}."
        yield from super().problems(field, value)

    def _parts(self, field: InputElement, value: str) -> list[str]:
        return value.split(",") if field.multiple else [value]


class _Stepped(InputType):
    """Numbers, dates and times."""

    scale: steps.Scale

    def __init__(self, name: str, scale: steps.Scale, example: str) -> None:
        super().__init__(name)
        self.scale = scale
        self.example = example

    def sanitize(self, field: InputElement, value: str) -> str:
        return "" if self.scale.parse(value) is None else value

    def problems(self, field: InputElement, value: str) -> Problems:
        number, allowed = self.scale.parse(value), steps.StepRange.read(self.scale, field.attr)
        if number is None:
            return
        if allowed.underflows(number):
            yield "range_underflow", f"Must be {field.min} or more."
        if allowed.overflows(number):
            yield "range_overflow", f"Must be {field.max} or less."
        if allowed.mismatches(number):
            start = field.min or field.default_value
            yield "step_mismatch", f"Must go in steps of {field.step or 'one'}" + (f" from {start}." if start else ".")


class _Number(_Stepped):
    takes_placeholder = is_typed_into = True

    def read_typed(self, field: InputElement, text: str) -> str:
        return self.sanitize(field, text.removeprefix("+").removesuffix("."))

    def typable(self, text: str, before: str, after: str) -> str:
        kept = ""
        for character in text:
            if _fits_in_number(before + kept, character, after):
                kept += character
        return kept


def _fits_in_number(before: str, character: str, after: str) -> bool:
    """What Chromium lets a person type, which is more than can become a number."""
    whole = before + character + after
    parts_sign = after[:1] in ("+", "-") and before[-1:] in "eE" and character not in "eE"
    is_early_point = character == "." and re.match("[0-9]*[-+]", after)
    is_late_sign = character in "+-" and re.search("[eE].", before)
    has_few_signs = whole.count("+") + whole.count("-") <= 2
    return (
        has_few_signs and not (parts_sign or is_early_point or is_late_sign) and bool(_NUMBER_SO_FAR.fullmatch(whole))
    )


class _LocalDateTime(_Stepped):
    def sanitize(self, field: InputElement, value: str) -> str:
        return normalize_local_datetime(value)


class _Range(_Stepped):
    takes_required = takes_readonly = False

    def sanitize(self, field: InputElement, value: str) -> str:
        return format_number(steps.StepRange.read(self.scale, field.attr).clamp(self.scale.parse(value)))


class _Color(InputType):
    is_pressed = True
    takes_required = takes_readonly = False
    example = "#336699"

    def sanitize(self, field: InputElement, value: str) -> str:
        return sanitize_color(value)


class _Hidden(InputType):
    mode = "default"
    takes_dirname = True
    is_shown = is_validated = takes_required = takes_readonly = False

    def sends_direction(self, name: str) -> bool:
        return ascii_lower(name) not in ("", "_charset_")

    def entries(self, field: InputElement, name: str, charset: str) -> Iterator[Entry]:
        if name:
            yield Entry(name, charset if ascii_lower(name) == "_charset_" else field.value)


class Checkable(InputType):
    mode = "default/on"
    is_checkable = is_pressed = True
    takes_readonly = False

    def is_empty(self, field: InputElement) -> bool:
        return not field.checked

    def is_missing(self, field: InputElement) -> bool:
        return field.required and self.is_empty(field)

    def entries(self, field: InputElement, name: str, charset: str) -> Iterator[Entry]:
        return super().entries(field, name, charset) if field.checked else iter(())

    def press(self, field: InputElement) -> Callable[[], None]:
        """Do what a click does, and return what undoes it."""
        was_checked, was_indeterminate = field.checked, field.indeterminate
        field.checked, field.indeterminate = not was_checked, False

        def undo() -> None:
            field.checked, field.indeterminate = was_checked, was_indeterminate

        return undo


class _Radio(Checkable):
    is_exclusive = True

    def is_empty(self, field: InputElement) -> bool:
        return field.checked_in_group is None

    def is_missing(self, field: InputElement) -> bool:
        # Chromium: a radio without a name is in no group, and so is never missing.
        return bool(field.name) and field.radio_group().is_required and self.is_empty(field)

    def press(self, field: InputElement) -> Callable[[], None]:
        previous = field.checked_in_group
        field.checked = True

        def undo() -> None:
            if previous is not None and previous.kind is self and previous.radio_group() is field.radio_group():
                previous.checked = True
            else:
                field.checked = False

        return undo


class _File(InputType):
    mode = "filename"
    is_pressed = True
    takes_readonly = False

    def is_missing(self, field: InputElement) -> bool:
        return field.required and self.is_empty(field)

    def entries(self, field: InputElement, name: str, charset: str) -> Iterator[Entry]:
        if name:
            yield from (Entry(name, file) for file in field.files or [File("")])


class _Button(InputType):
    is_pressed = True
    mode = "default"
    takes_required = takes_readonly = False

    def __init__(self, name: str, role: Literal["submit", "reset", "button"]) -> None:
        super().__init__(name)
        self.role = role
        self.is_validated = self.takes_dirname = name == "submit"

    def is_empty(self, field: InputElement) -> bool:
        return False

    def entries(self, field: InputElement, name: str, charset: str) -> Iterator[Entry]:
        if name:
            value = field.attr("value")
            yield Entry(name, "Submit" if value is None else value)


class _Image(_Button):
    is_in_elements = False

    def entries(self, field: InputElement, name: str, charset: str) -> Iterator[Entry]:
        prefix = f"{name}." if name else ""
        yield from (Entry(f"{prefix}{axis}", "0") for axis in "xy")


INPUT_TYPES: dict[str, InputType] = {
    kind.name: kind
    for kind in (
        _Text("text"),
        _Search("search"),
        _Text("tel"),
        _Password("password"),
        _Url("url"),
        _Email("email"),
        _Number("number", steps.NUMBER, "12.5"),
        _Stepped("date", steps.DATE, "2026-01-31"),
        _Stepped("month", steps.MONTH, "2026-01"),
        _Stepped("week", steps.WEEK, "2026-W05"),
        _Stepped("time", steps.TIME, "09:30"),
        _LocalDateTime("datetime-local", steps.LOCAL_DATETIME, "2026-01-31T09:30"),
        _Range("range", steps.RANGE, "50"),
        _Color("color"),
        _Hidden("hidden"),
        Checkable("checkbox"),
        _Radio("radio"),
        _File("file"),
        _Button("submit", "submit"),
        _Button("reset", "reset"),
        _Button("button", "button"),
        _Image("image", "submit"),
    )
}


def declares_secret(attr: Callable[[str], str | None]) -> bool:
    """Whether an input with these attributes asks for a password, a card number or a one-time code."""
    kind, purpose = input_type(attr("type")), attr("autocomplete")
    if purpose == "new-password" and attr("role") == "combobox":
        purpose = None  # It only keeps the browser's suggestions from covering the page's own.
    return kind.is_secret or bool(
        purpose and kind.mode == "value" and _SECRET_PURPOSES.intersection(purpose.lower().split())
    )


def input_type(attribute: str | None) -> InputType:
    """The type that a `type` attribute names; a missing or unknown one is text."""
    name = attribute or "text"
    return INPUT_TYPES.get(name) or INPUT_TYPES.get(ascii_lower(name)) or INPUT_TYPES["text"]


def _fails(field: InputElement, pattern: str, value: str) -> bool:
    document = field.owner_document
    document._pattern_time = document._pattern_time or PatternTime()
    return pattern_mismatch(pattern, value, document._pattern_time)
