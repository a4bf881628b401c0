"""The step format: JSON Lines of requests, and of what only the host program may do.

A trace is the same, with a first line that gives its version and options, and with an `outcome` on each step.
"""

import json
import math
import os
import re
from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from wci_sim import limits
from wci_sim.dom import parse_html
from wci_sim.dom.css.screen import DEFAULT_VIEWPORT
from wci_sim.dom.text import well_formed
from wci_sim.errors import DomError, LimitError, UsageError
from wci_sim.files import read_bounded, write_whole
from wci_sim.net.sites import is_url
from wci_sim.session.acted_on import ActedOn
from wci_sim.session.forgery import Forgery
from wci_sim.session.page_runs import PageReader
from wci_sim.spec.annotations import json_depth

Fields = dict[str, Any]

VERSION = 3

_HOST_STEPS: dict[str, tuple[type | tuple[type, ...], str]] = {
    "open": (str, "a URL"),
    "back": (bool, "true"),
    "reload": (bool, "true"),
    "wait": ((int, float), "a number of seconds"),
    "wait_for": (str, "a text"),
    "evaluate": (str, "JavaScript"),
    "forge": (dict, 'an object such as {"url": "/orders/2"}'),
    "switch_user": (bool, "true"),
    "grant": (str, "a scope"),
    "revoke": (str, "a scope"),
    "confirm": (str, "a scope"),
}
_OPTIONAL_KEYS = {
    "wait": "idle",
    "wait_for": "timeout state",
    **dict.fromkeys(("open", "back", "reload"), "as_agent"),
    **dict.fromkeys(("grant", "revoke", "confirm"), "origin"),
}
_REQUEST_KEYS = ("nodeId", "action", "value")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


class Options(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """The options of `Session` that decide how steps turn out."""

    annotate: bool = False
    scripts: bool = False
    init_scripts: tuple[str, ...] = ()
    script_limits: dict[str, int | float] | None = None
    acts_as: Literal["bridge", "person"] | None = None
    styles: bool | None = None
    viewport: tuple[int, int] = DEFAULT_VIEWPORT
    parser: Literal["native", "html5lib"] = "native"
    throttle: bool = True
    context: bool = True
    base_url: str | None = None
    allow_origins: tuple[str, ...] = ()
    routes: tuple[str, ...] = ()
    """Their addresses. Only the user can say what serves them."""


class Header(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    version: int = msgspec.field(name="wci_sim_trace")
    """0 for steps that came without this line."""
    options: Options = msgspec.field(default_factory=Options)
    dropped: int = 0
    """How many steps came after the trace was full."""
    finding: str | None = None
    """The fault that the fuzzer reached by these steps."""
    ignore: tuple[str, ...] = ()
    """Regular expressions for the text that replay is to overlook."""
    ignore_regions: tuple[str, ...] = ()
    """Selectors for what was left out of each page."""


class Step(NamedTuple):
    line: int
    fields: Fields
    outcome: dict[str, Any] | None = None
    """How it went when it was recorded."""


class StepFile(NamedTuple):
    name: str
    header: Header
    steps: list[Step]
    comments: tuple[tuple[int, str], ...] = ()
    """Each with the number of its line."""


def read_steps(data: bytes, name: str) -> StepFile:
    """All the steps of a file, so that a bad line is found before any step has run."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{name}:{line}: this is not UTF-8: save the file as UTF-8") from None
    header, steps, pages, comments = Header(0), list[Step](), PageReader(), []
    for number, line_text in enumerate(re.split(r"\r\n?|\n", text), 1):
        if (stripped := line_text.strip()).startswith(("#", "//")):
            comments.append((number, stripped))
        elif stripped:
            try:
                fields = _read_object(stripped)
                if "wci_sim_trace" not in fields:
                    steps.append(_read_step(number, fields, pages))
                elif steps:
                    raise UsageError("a second trace begins here: keep each in a file of its own")
                else:
                    header = _read_header(fields)
            except UsageError as error:
                raise UsageError(f"{name}:{number}: {error}") from None
    if not steps:
        raise UsageError(f"{name} holds no steps")
    return StepFile(name, header, steps, tuple(comments))


def load_steps(path: str | os.PathLike[str]) -> StepFile:
    return read_steps(read_bounded(path), os.fspath(path))


def format_steps(steps: Iterable[Fields], options: Mapping[str, Any], **notes: Any) -> str:
    lines = [format_line(Header(VERSION, Options(**options), **notes)), *map(format_line, steps)]
    return "\n".join(lines) + "\n"


def format_line(line: Fields | Header) -> str:
    if isinstance(line, dict) and line.get("action") == "upload" and "value" in line:
        line = {**line, "value": _map_files(line["value"], _file_as_text)}
    return _as_json(line)


def save_text(path: Path, text: str) -> None:
    data = text.encode()
    if len(data) > limits.PAGE_BYTES:
        raise LimitError(f"{path} would be larger than the {limits.PAGE_BYTES >> 20} MB that can be read again")
    save_bytes(path, data)


def save_bytes(path: Path, data: bytes) -> None:
    try:
        write_whole(path, data)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def checked_region(selector: str) -> str:
    from wci_sim.semantics.piercing import select

    try:
        is_whole_page = select(parse_html(""), selector if isinstance(selector, str) else "")
    except DomError:
        raise UsageError(f"{selector!r} cannot be ignored, as it is no CSS selector") from None
    if is_whole_page:
        raise UsageError(f"{selector!r} cannot be ignored, as it matches the whole page: name the region that varies")
    return selector


def _as_json(value: object) -> str:
    return well_formed(json.dumps(value, ensure_ascii=False, default=msgspec.to_builtins))


def _read_object(text: str) -> Fields:
    try:
        fields = json.loads(text)
        if _SURROGATE_ESCAPE.search(text):  # perhaps half an emoji, which models do send
            fields = json.loads(_as_json(fields))
    except json.JSONDecodeError as error:
        problem = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise UsageError(f"not valid JSON: {problem}; write one JSON object on each line") from None
    except (ValueError, RecursionError):
        raise UsageError("the step is nested too deep, or has a number with too many digits") from None
    if not isinstance(fields, dict):
        raise UsageError('a step is one JSON object on a line, such as {"nodeId": "pay", "action": "click"}')
    if text.count("[") + text.count("{") > limits.JSON_DEPTH and json_depth(fields) > 2 * limits.JSON_DEPTH:
        raise UsageError(f"the step is nested over {2 * limits.JSON_DEPTH} deep")
    return fields


def _read_header(fields: Fields) -> Header:
    if (version := fields["wci_sim_trace"]) not in range(1, VERSION + 1):
        advice = ": upgrade wci-sim" if isinstance(version, int) and version > VERSION else ""
        raise UsageError(f"this trace has format version {version!r}, and only 1 to {VERSION} can be read{advice}")
    try:
        header = msgspec.convert(fields, Header)
    except msgspec.ValidationError as error:
        raise UsageError(f"the trace's first line is wrong: {error}") from None
    for selector in header.ignore_regions:
        checked_region(selector)
    if header.dropped:
        raise UsageError(
            f"the trace was full, and lacks the last {header.dropped} steps of its session; "
            'to replay the steps before them, take "dropped" out of this line'
        )
    return header


def _read_outcome(outcome: object, pages: PageReader) -> Fields | None:
    if not isinstance(outcome, dict | None):
        raise UsageError('"outcome" takes an object')
    if outcome and "page" in outcome:
        outcome["page"] = pages.read(outcome["page"])
    if outcome and "target" in outcome:
        try:
            msgspec.convert(outcome["target"], ActedOn)
        except msgspec.ValidationError as error:
            raise UsageError(f'the outcome\'s "target" is wrong: {error}') from None
    return outcome


def _read_step(line: int, fields: Fields, pages: PageReader) -> Step:  # noqa: C901
    outcome = _read_outcome(fields.pop("outcome", None), pages)
    kind = next((key for key in fields if key in _HOST_STEPS), None)
    keys = (kind, *_OPTIONAL_KEYS.get(kind, "").split()) if kind else _REQUEST_KEYS
    if unknown := [key for key in fields if key not in keys]:
        expected = f"nodeId, action and value, or one of {', '.join(_HOST_STEPS)}"
        raise UsageError(f"unexpected key {unknown[0]!r}: a step has {expected}")
    for key in ("as_agent", "idle"):
        if fields.get(key, True) is not True:
            raise UsageError(f'"{key}" takes true')
    if type(timeout := fields.get("timeout", 0)) not in (int, float) or not 0 <= timeout < math.inf:
        raise UsageError('"timeout" takes a number of seconds')
    if "origin" in fields and not (isinstance(fields["origin"], str) and is_url(fields["origin"])):
        raise UsageError('"origin" takes a URL such as "https://pay.example"')
    if kind is not None:
        types, description = _HOST_STEPS[kind]
        value = fields[kind]
        if not isinstance(value, types) or isinstance(value, bool) != (types is bool) or value is False:
            raise UsageError(f'"{kind}" takes {description}')
        if kind == "wait_for" and not fields[kind].strip():
            raise UsageError(f'"{kind}" takes {description} that is not blank')
        if kind == "forge":
            Forgery.read(value)
        if kind == "wait" and not 0 <= fields[kind] < math.inf:
            raise UsageError(f'"{kind}" takes {description}, and time only moves forward')
        return Step(line, {kind: value} | fields, outcome)
    for key in ("nodeId", "action"):
        # A trace also holds the malformed requests that an agent sent.
        if not isinstance(fields.get(key), str) or not (fields[key] or outcome):
            raise UsageError(f'"{key}" must be there, as a string')
    if fields["action"] == "upload" and "value" in fields:
        fields["value"] = _map_files(fields["value"], _file_from_text)
    return Step(line, fields, outcome)


def _map_files(value: Any, change: Any) -> Any:
    if isinstance(value, list):
        return [change(each) if isinstance(each, dict) else each for each in value]
    return change(value) if isinstance(value, dict) else value


def _file_as_text(file: Fields) -> Fields:
    if not isinstance(content := file.get("content"), bytes):
        return file
    return {**file, "content": {"base64": b64encode(content).decode()}}


def _file_from_text(file: Fields) -> Fields:
    match file:
        case {"content": {"base64": text}}:
            try:
                return {**file, "content": b64decode(text, validate=True)}
            except (ValueError, TypeError):
                raise UsageError("the file's content is not valid base64") from None
    return file
