"""A locator as text, which is the Python that made it: `get_by_role('button', name='Pay').first`."""

import ast
import re
from collections.abc import Sequence
from typing import Any

from wci_sim.errors import UsageError

_FINDERS = (
    "locator",
    "frame_locator",
    *(f"get_by_{way}" for way in ("alt_text", "label", "placeholder", "role", "test_id", "text", "title")),
)
_START = re.compile(rf"(?:{'|'.join(_FINDERS)})\(")
_METHODS = (*_FINDERS, "filter", "nth")
_FLAGS = re.compile(r"^\(\?[aimsx]+\)")
_ENDS = {0: "first", -1: "last"}


def is_locator(text: str) -> bool:
    return _START.match(text) is not None


def short_name(node_id: str) -> str:
    """An id as it is. Of a locator, the words of its last text, which can be typed on a command line."""
    texts = re.findall("'([^']*)'", node_id) if is_locator(node_id) else ()
    return "-".join(re.findall(r"\w+", texts[-1].lower())) or "field" if texts else node_id


def written(calls: Sequence[tuple[str, Any, dict[str, Any]]]) -> str:
    links = []
    for method, argument, options in calls:
        words = [] if argument is None else [_literal(argument)]
        words += [f"{name}={_literal(value)}" for name, value in options.items()]
        links.append(_ENDS[argument] if method == "nth" and argument in _ENDS else f"{method}({', '.join(words)})")
    return ".".join(links)


def _literal(value: object) -> str:
    if isinstance(value, re.Pattern):
        flags = "".join(letter for letter in "aimsx" if value.flags & getattr(re, letter.upper()))
        source = f"(?{flags})" * bool(flags) + _FLAGS.sub("", value.pattern)
        return f"re.compile({source!r})"
    return written(value) if isinstance(value, tuple) else repr(value)


def read_locator(text: str, page: Any) -> Any:
    """The locator on a session, or on a page of Playwright's. Nothing else in the text is run."""

    def value_of(node: ast.expr) -> Any:
        match node:
            case ast.Call(ast.Attribute(ast.Name("re"), "compile"), [ast.Constant(str(source))], []):
                pattern = re.compile(source)  # JavaScript takes no flags in the source.
                return re.compile(_FLAGS.sub("", source), pattern.flags)
            case ast.Call(ast.Name(method)) if method in _FINDERS:
                owner = page
            case ast.Call(ast.Attribute(ast.Call() | ast.Attribute() as start, method)) if method in _METHODS:
                owner = value_of(start)
            case ast.Attribute(ast.Call() | ast.Attribute() as start, "first" | "last" as end):
                return getattr(value_of(start), end)
            case _:
                return ast.literal_eval(node)
        options = {str(each.arg): value_of(each.value) for each in node.keywords}
        return getattr(owner, method)(*map(value_of, node.args), **options)

    try:
        return value_of(ast.parse(text, mode="eval").body)
    except (SyntaxError, ValueError, TypeError, AttributeError, RecursionError, MemoryError, re.error):
        raise UsageError(f"{text[:200]!r} is no locator, such as get_by_role('button', name='Pay')") from None
