"""Writes a random page of forms, links and the things that get in their way."""

import random
from collections.abc import Callable, Sequence
from html import escape
from typing import NamedTuple

from conformance import values

BARE = ("",)
VOID = ("input", "base", "hr")
FORM_IDS = ("f", "f", "g", "n1", "missing", "")
DEEPEST = 4

# Each attribute's chance of being there, and the values that it may take.
Odds = dict[str, tuple[float, Sequence[str]]]

GLOBAL: Odds = {
    "hidden": (0.015, ("", "", "until-found", "false")),
    "inert": (0.01, BARE),
    "style": (0.03, values.STYLES),
    "tabindex": (0.05, ("0", "-1", "2", "x", "", " 1x", "99999999999")),
    "contenteditable": (0.015, ("", "true", "false", "plaintext-only", "bogus")),
    "autofocus": (0.002, BARE),
    "dir": (0.03, ("rtl", "ltr", "auto", "RTL", "bogus")),
    "aria-disabled": (0.02, ("true", "false")),
    "data-wci-precondition": (0.05, ("Only when ready",)),
}
LISTED: Odds = {"name": (0.88, values.NAMES), "disabled": (0.05, BARE), "form": (0.07, FORM_IDS)}
FIELD: Odds = {
    **LISTED,
    "required": (0.12, BARE),
    "readonly": (0.05, BARE),
    "data-wci-required": (0.03, ("", "true", "TRUE", "false")),
    "dirname": (0.08, ("d", "a", "")),
    "minlength": (0.05, values.LENGTHS),
    "maxlength": (0.05, values.LENGTHS),
}
SUBMITTER: Odds = {
    **LISTED,
    "value": (0.5, values.TEXT),
    "formaction": (0.15, values.TARGETS),
    "formmethod": (0.15, values.METHODS),
    "formenctype": (0.15, values.ENCTYPES),
    "formnovalidate": (0.15, BARE),
}
FORM: Odds = {
    "method": (0.7, values.METHODS),
    "action": (0.7, values.TARGETS),
    "enctype": (0.45, values.ENCTYPES),
    "accept-charset": (0.12, values.FORM_CHARSETS),
    "novalidate": (0.25, BARE),
}


class Node(NamedTuple):
    id: str
    kind: str  # The tag, or an input's type.
    values: Sequence[str]


class PageWriter:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.nodes: list[Node] = []
        self.depth = 0

    def page(self) -> str:
        parts = [self.form("f")]
        for chance, write in ((0.25, self.piece), (0.2, self.piece), (0.12, self.form), (0.08, self.base)):
            if self.rng.random() < chance:
                parts.insert(self.rng.randint(0, len(parts)), write())
        return "".join(parts)

    def element(self, tag: str, odds: Odds, content: str = "", kind: str = "", pool: Sequence[str] = ()) -> str:
        """Write an annotated element and note it as a target for steps."""
        name = f"n{len(self.nodes)}"
        self.nodes.append(Node(name, kind or tag, pool or values.TEXT))
        ids = (name,) if self.rng.random() < 0.97 else ("n1", "f")
        start = f"<{tag} data-wci-id={name}{self.attributes({'id': (0.95, ids), **GLOBAL, **odds})}>"
        if tag in VOID:
            return start
        left_open = tag != "textarea" and self.rng.random() < 0.02
        return start + content + ("" if left_open else f"</{tag}>")

    def attributes(self, odds: Odds) -> str:
        chosen = [(name, self.rng.choice(pool)) for name, (chance, pool) in odds.items() if self.rng.random() < chance]
        self.rng.shuffle(chosen)
        return "".join(f" {name}='{escape(value)}'" if value else f" {name}" for name, value in chosen)

    def latest(self) -> Sequence[str]:
        """Return ids to refer to, favouring the element just written."""
        return (*[f"n{len(self.nodes) - 1}"] * 6, f"n{self.rng.randrange(8)}", "missing")

    def piece(self) -> str:
        writers: dict[Callable[[], str], int] = {
            self.input: 30, self.checkables: 8, self.select: 8, self.textarea: 5, self.button: 6, self.link: 5,
            self.text: 2,
        }  # fmt: skip
        if self.depth < DEEPEST:
            writers |= {
                self.label: 7, self.fieldset: 4, self.wrapper: 5, self.details: 3, self.dialog: 3, self.popover: 3,
                self.nested: 4, self.misnested: 3,
            }  # fmt: skip
        self.depth += 1
        markup = self.rng.choices(list(writers), list(writers.values()))[0]()
        self.depth -= 1
        return markup

    def pieces(self, most: int = 2) -> str:
        return "".join(self.piece() for _ in range(self.rng.randint(1, most)))

    def base(self) -> str:
        return f"<base{self.attributes({'href': (0.9, values.BASES)})}>"

    def form(self, form_id: str = "g") -> str:
        content = self.pieces(4 if form_id == "f" else 2) + (self.button() if self.rng.random() < 0.7 else "")
        return self.element("form", {**FORM, "id": (1, (form_id,))}, content)

    def text(self) -> str:
        return self.element(self.rng.choice(("span", "span", "b", "p", "div")), {}, "text")

    def input(self) -> str:
        kind = self.rng.choice((*values.BY_TYPE, *values.ORDERED, "text", "email", "file"))
        pool = values.BY_TYPE[kind]
        spellings = (kind,) * 12 + (kind.upper(),) + (("datetime", "", " number") if kind == "text" else ())
        if kind in ("submit", "image", "reset", "button"):
            return self.element("input", {**SUBMITTER, "type": (1, spellings), "dirname": FIELD["dirname"]}, kind=kind)
        bounded = 0.4 if kind in values.ORDERED else 0.02
        odds: Odds = {
            **FIELD,
            "type": (1, spellings),
            "value": (0.5, pool),
            "min": (bounded, pool),
            "max": (bounded, pool),
            "step": (bounded, values.STEPS),
            "pattern": (0.12, values.PATTERNS),
            "multiple": (0.4 if kind in ("email", "file") else 0.02, BARE),
            "checked": (0.1, BARE),
        }
        return self.element("input", odds, kind=kind, pool=pool)

    def checkables(self) -> str:
        kind = self.rng.choice(("radio", "radio", "checkbox"))
        odds: Odds = {
            **FIELD,
            "type": (1, (kind,)),
            "name": (0.95, ("r", "r", "r", "r", "R", "")),
            "value": (0.7, ("1", "2", "3", "")),
            "checked": (0.35, BARE),
        }
        return "".join(self.element("input", odds, kind=kind) for _ in range(self.rng.randint(1, 3)))

    def select(self) -> str:
        pool = self.rng.sample(("", "a", "b", "4", "two words", "é"), self.rng.randint(0, 4))
        group = f"<optgroup{self.attributes({'disabled': (0.4, BARE)})}>{{}}</optgroup>"
        wrappers = ("{}",) * 10 + (group, group, "<div>{}</div>", "<hr>{}")
        content = "".join(self.rng.choice(wrappers).format(self.option(value)) for value in pool)
        odds: Odds = {**FIELD, "multiple": (0.25, BARE), "size": (0.2, ("0", "1", "3", "x")), "required": (0.3, BARE)}
        return self.element("select", odds, content, pool=(*pool, *pool, "missing"))

    def option(self, value: str) -> str:
        odds: Odds = {"selected": (0.25, BARE), "disabled": (0.15, BARE), "label": (0.05, ("Label",))}
        if self.rng.random() < 0.6:
            odds, text = {**odds, "value": (1, (value,))}, "Text"
        else:
            text = self.rng.choice(("{}", " {}\n", "<b>{}</b>")).format(value.replace(" ", " \t "))
        if self.rng.random() < 0.1:
            return self.element("option", odds, text)
        return f"<option{self.attributes(odds)}>{text}</option>"

    def textarea(self) -> str:
        content = self.rng.choice(("", "", "\n", "\n\n")) + escape(self.rng.choice(values.TEXT))
        return self.element("textarea", {**FIELD, "wrap": (0.1, ("soft", "off"))}, content)

    def button(self, content: str = "", odds: Odds | None = None) -> str:
        types = ("submit", "submit", "reset", "reset", "button", "bogus", "RESET")
        content = content or (self.text() if self.rng.random() < 0.2 else "Go")
        return self.element("button", {**SUBMITTER, "type": (0.4, types), **(odds or {})}, content)

    def link(self, content: str = "Link") -> str:
        odds: Odds = {"href": (0.9, values.TARGETS + values.OTHER_SCHEMES), "name": (0.15, ("named",))}
        return self.element("a", odds, content)

    def label(self) -> str:
        content = self.pieces()
        if self.rng.random() < 0.5:
            return self.element("label", {"for": (0.1, self.latest())}, content)
        return content + self.element("label", {"for": (1, self.latest())}, self.rng.choice((self.text, str))())

    def fieldset(self) -> str:
        parts = [self.element("legend", {}, self.piece()) for _ in range(self.rng.randint(0, 2))] + [self.pieces()]
        self.rng.shuffle(parts)
        return self.element("fieldset", {**LISTED, "disabled": (0.6, BARE)}, "".join(parts))

    def wrapper(self) -> str:
        tag = self.rng.choice(("div", "div", "div", "span", "datalist", "output", "object", "template", "noscript"))
        likelier: Odds = {name: (chance * 6, pool) for name, (chance, pool) in GLOBAL.items()}
        return self.element(tag, {**likelier, "name": (0.3, values.NAMES)}, self.pieces())

    def details(self) -> str:
        summaries = [
            self.element("summary", {}, self.piece() if self.rng.random() < 0.3 else "More")
            for _ in range(self.rng.choice((0, 1, 1, 1, 2)))
        ]
        return self.element("details", {"open": (0.4, BARE), "name": (0.4, ("d",))}, "".join(summaries) + self.pieces())

    def dialog(self) -> str:
        closer = self.button(odds={"formmethod": (0.8, ("dialog",))}) if self.rng.random() < 0.5 else ""
        return self.element("dialog", {"open": (0.4, BARE)}, self.pieces() + closer) + self.commanders("show-modal")

    def popover(self) -> str:
        popover = self.element("div", {"popover": (1, ("", "auto", "manual", "hint", "bogus"))}, self.pieces())
        if self.rng.random() < 0.4:
            return popover + self.commanders("toggle-popover")
        odds: Odds = {
            "type": (0.8, ("button",)),
            "popovertarget": (1, self.latest()),
            "popovertargetaction": (0.3, ("show", "hide", "toggle", "bogus")),
        }
        return popover + self.button(odds=odds)

    def commanders(self, usual: str) -> str:
        commands = (usual,) * 6 + values.COMMANDS
        odds: Odds = {"type": (0.8, ("button",)), "commandfor": (0.95, self.latest()), "command": (0.95, commands)}
        return "".join(self.button(odds=odds) for _ in range(self.rng.randint(1, 2)))

    def nested(self) -> str:
        content = self.piece()
        return self.link(content) if self.rng.random() < 0.6 else self.button(content)

    def misnested(self) -> str:
        if self.rng.random() < 0.3:
            return self.rng.choice(("</form>", "</div>", "<p>", "<b>", "</b>", "</body>", "<table>")) + self.piece()
        form = f"<form{self.attributes(FORM)}>"
        shape = self.rng.choice((
            "<table>{form}<tr><td>{0}</td></tr></form><tr><td>{1}</table>",
            "</form><table><tr>{form}<td>{0}<td>{1}</td></form></tr></table>",
            "</form><div>{form}{0}</div>{1}",
            "<table>{0}<tr><td>{1}</table>",
            "{form}{0}</form>{1}",
            "<b><p>{0}</b>{1}</p>",
        ))  # fmt: skip
        return shape.format(self.piece(), self.piece(), form=form)
