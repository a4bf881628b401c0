"""A Hypothesis strategy for whole annotated pages, for testing distillers and agents."""

from collections.abc import Iterator
from html import escape
from itertools import count

import msgspec
from hypothesis import strategies as st

from wci_sim.dom.forms.input_types import INPUT_TYPES, InputType
from wci_sim.spec.wire import State

# What a format has to escape, and other scripts.
_TEXTS = st.text("abcdefgh XYZ019|*_`#[]<>&\"'\\\néßЖ日本ع🎉", max_size=24)
_FIELD_KINDS = [kind for kind in INPUT_TYPES.values() if kind.is_shown and kind.role is None]
_DEEPEST = 3

Attributes = dict[str, str | bool]


@st.composite
def pages(draw: st.DrawFn, *, max_nodes: int = 20) -> str:
    """A page with landmarks, forms, every kind of control, links and text. Its annotations have no errors."""
    writer = _Writer(draw, count(1), draw(st.integers(1, max_nodes)))
    body = ""
    while writer.room > 0:
        body += writer.node(0, in_form=False)
    return f'<!doctype html><meta charset="utf-8"><title>{escape(draw(_TEXTS))}</title><body>{body}'


class _Writer:
    def __init__(self, draw: st.DrawFn, numbers: Iterator[int], room: int) -> None:
        self._draw, self._numbers, self.room = draw, numbers, room

    def node(self, depth: int, *, in_form: bool) -> str:
        self.room -= 1
        leaves = [self._text, self._button, self._link, self._input, self._select, self._textarea]
        if depth == _DEEPEST or not self.room or self._draw(st.integers(0, 2)) < 2:
            return self._draw(st.sampled_from(leaves))()
        tag = "section" if in_form else self._draw(st.sampled_from(["section", "form"]))
        inner = ""
        for _ in range(self._draw(st.integers(1, 5))):
            inner += self.node(depth + 1, in_form=in_form or tag == "form") if self.room else ""
        return self._element(tag, "landmark", "", {}, {"method": tag == "form" and "post"}, inner)

    def _text(self) -> str:
        state = self._draw(st.dictionaries(st.sampled_from(["count", "text", "open"]), _TEXTS | st.integers(-9, 999)))
        return self._element(
            "p", self._draw(st.sampled_from(["display", "status"])), "", state, {}, escape(self._draw(_TEXTS))
        )

    def _button(self) -> str:
        kind = self._draw(st.sampled_from(["submit", "button", "reset"]))
        return self._element("button", "action", "click", {}, {"type": kind, "disabled": self._rarely()}, "Go")

    def _link(self) -> str:
        return self._element(
            "a", "nav", "navigate", {}, {"href": self._draw(st.sampled_from(["/", "?page=2"]))}, "More"
        )

    def _input(self) -> str:
        kind: InputType = self._draw(st.sampled_from(_FIELD_KINDS))
        attributes = {"type": kind.name, **self._field(kind.name)}
        if kind.is_checkable:
            return self._element("input", "form", "check", {"checked": False}, attributes)
        if kind.mode == "filename":
            return self._element("input", "form", "upload", {"files": []}, attributes)
        value = "" if kind.takes_required else kind.example
        return self._element("input", "form", "fill", {"value": value}, {**attributes, "value": value or False})

    def _select(self) -> str:
        options = self._draw(st.lists(_TEXTS, min_size=1, max_size=4, unique=True))
        inner = "".join(f'<option value="{escape(each)}">{escape(each)}</option>' for each in options)
        attributes = {**self._field("choice"), "data-wci-options": msgspec.json.encode(options).decode()}
        return self._element("select", "form", "select", {"value": options[0]}, attributes, inner)

    def _textarea(self) -> str:
        return self._element("textarea", "form", "fill", {"value": ""}, self._field("text"), "")

    def _field(self, name: str) -> Attributes:
        is_required = self._rarely()
        return {"name": name, "required": is_required, "data-wci-required": is_required, "disabled": self._rarely()}

    def _rarely(self) -> bool:
        return self._draw(st.integers(0, 5)) == 5

    def _element(self, tag: str, role: str, verb: str, state: State, own: Attributes, inner: str | None = None) -> str:
        attributes: Attributes = {
            "data-wci-id": f"{role}-{next(self._numbers)}",
            "data-wci-role": role,
            "data-wci-desc": f"The {role} node {self._draw(_TEXTS)}",
            "data-wci-action": verb or False,
            "data-wci-state": bool(state) and msgspec.json.encode(state).decode(),
            "data-wci-priority": self._draw(st.sampled_from(["", "1", "2", "4", "5"])),
            "data-wci-hidden": self._rarely(),
            **own,
        }
        written = "".join(
            f" {name}" if value is True else f' {name}="{escape(value)}"' for name, value in attributes.items() if value
        )
        return f"<{tag}{written}>" + ("" if inner is None else f"{inner}</{tag}>")
