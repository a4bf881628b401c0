"""What to put into a control: ordinary values, which get a form through, and values at its boundaries."""

from typing import Any, NamedTuple

from hypothesis import strategies as st

from wci_sim.dom import Element, File, InputElement, SelectElement, TextAreaElement, parse_html
from wci_sim.errors import UsageError
from wci_sim.fuzz import numbers, texts
from wci_sim.spec.verbs import FITS_AS, has_checkable_role

_FILES = {
    "txt": File("notes.txt", b"Some notes\n", "text/plain"),
    "csv": File("table.csv", b"name,amount\nkettle,2\n", "text/csv"),
    "json": File("data.json", b'{"name": "kettle"}', "application/json"),
    "pdf": File("paper.pdf", b"%PDF-1.4\n%%EOF\n", "application/pdf"),
    "png": File("photo.png", b"\x89PNG\r\n\x1a\n", "image/png"),
    "jpg": File("photo.jpg", b"\xff\xd8\xff\xd9", "image/jpeg"),
}


class Values(NamedTuple):
    """Hashable, so a list of options is a tuple and a file is a `File`. `as_sent` gives what a request takes."""

    usual: tuple[Any, ...]
    """Valid ones, the plainest first. For a control that offers a choice, all of them."""
    boundaries: tuple[Any, ...] = ()
    """At the limits of what is valid, and just past them."""
    valid: st.SearchStrategy[Any] | None = None
    """None where `usual` leaves nothing out."""


def values_of(control: Element) -> Values:
    if isinstance(control, SelectElement):
        return _options(control)
    if isinstance(control, InputElement):
        if control.kind.is_checkable:
            return Values((True,) if control.required or control.kind.is_exclusive else (False, True))
        if control.kind.mode == "filename":
            return _files(control)
        if control.kind.scale is not None:
            return Values(*numbers.values_of(control, control.kind.scale))
    if has_checkable_role(control):
        return Values((False, True))
    if not FITS_AS["person"]["fill"](control):
        raise UsageError(f"{control!r} takes no value")
    if not isinstance(control, InputElement | TextAreaElement):  # Rich text takes what a plain text area does.
        return values_of(parse_html("").create_element("textarea"))
    return Values(*texts.values_of(control))


def as_sent(value: Any) -> Any:
    if isinstance(value, File):
        return {"name": value.name, "content": value.content, "type": value.type}
    return list(map(as_sent, value)) if isinstance(value, tuple) else value


def _options(menu: SelectElement) -> Values:
    offered = tuple(dict.fromkeys(option.value for option in menu.options if not option.is_disabled))
    real, blank = tuple(filter(None, offered)), tuple(each for each in offered if not each)
    if menu.multiple and offered:
        subsets = st.lists(st.sampled_from(offered), min_size=1, unique=True).map(tuple)
        return Values(tuple((each,) for each in offered), ((), offered), subsets)
    return Values(real or blank, blank)


def _files(field: InputElement) -> Values:
    wanted = [each.strip().strip(".*").replace("jpeg", "jp") for each in field.accept.lower().split(",")]
    fitting = [file for end, file in _FILES.items() if any(each in f"{end} {file.type}" for each in wanted)]
    usual = tuple(fitting) or (File(f"file.{wanted[0].rpartition('/')[2]}", b"content", ""),)
    name, content, media_type = usual[0].name, usual[0].content, usual[0].type
    boundaries = (
        *(File(name, each, media_type) for each in (b"", b"\xff\xfe\x00\x80", "é日本\n".encode(), content * 5000)),
        *(File(each, content, media_type) for each in (f"é 日本 {name}", f"a.b.{name.upper()}", "no-extension")),
        *([(usual[0], usual[-1])] if field.multiple else []),
        (),
    )
    return Values(usual, boundaries, st.binary(max_size=40).map(lambda data: File(name, data, media_type)))
