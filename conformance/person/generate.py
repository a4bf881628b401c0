"""Generates a case for a person: a page, steps aimed at its nodes, and listeners that step in."""

import random
import re
from collections.abc import Callable
from typing import Any

from conformance.cases import Case
from conformance.markup import BARE, FORM, SUBMITTER, Node, Odds, PageWriter

TEXTS = (
    "a",
    "abc",
    "Tea time",
    "x y",
    " padded ",
    "two  spaces",
    "12",
    "a@b.test",
    "one, two.",
    "12ab",
    "a1b2",
    "4819",
)
# Playwright has no key for these, so they are never the one that is pressed.
UNTYPED = ("naïve", "a😀b")
# Chromium loses the caret when it is handed two spaces at once in rich text.
RICH_VALUES = tuple(text for text in TEXTS if "  " not in text)
NUMBERS = ("0", "3", "7", "12", "-4", "1.5", "100")
RICH_TEXTS = (
    "", "text", "two words", "<p>one</p>", "<p>one</p><p>two</p>", "<div>one</div><div><br></div>", "one<br>two",
    "<b>bold</b> plain", "<p>a <i>b</i> c</p>", "<ul><li>one</li><li>two</li></ul>", "<h1>Title</h1>", "<p><br></p>",
)  # fmt: skip
TYPED = ("text", "text", "text", "search", "password", "email", "url", "tel", "number", "number")

ANY_KEYS = ("Tab", "Tab", "Tab", "Shift+Tab", "Shift+Tab", "Enter", "Enter", "Escape", "Space", "a", "F2", "Shift")
ARROWS = ("ArrowDown", "ArrowUp", "ArrowLeft", "ArrowRight")
EDITING_KEYS = (
    "a", "Z", "5", "-", "Space", "Shift+KeyB", "Backspace", "Backspace", "Delete", "Home", "End", "End", "ArrowLeft",
    "ArrowRight", "Shift+ArrowLeft", "Shift+ArrowRight", "Shift+Home", "Shift+End", "Control+a", "Control+End", "Enter",
)  # fmt: skip
FIELD_KEYS = (*EDITING_KEYS, "Control+ArrowLeft", "Control+ArrowRight", "Control+Backspace", "Control+Delete")
KEYS = {
    **dict.fromkeys(TYPED, (*FIELD_KEYS, "ArrowUp", "ArrowDown")),
    "number": ("1", "0", "-", ".", "e", "a", "Backspace", "End", "Enter", *ARROWS),
    "textarea": (*FIELD_KEYS, "Shift+Enter"),
    "rich": (*EDITING_KEYS, "Shift+Enter"),
    "radio": (*ARROWS, "Space"),
    "range": (*ARROWS, "Home", "End", "PageUp", "PageDown"),
    "select": (*ARROWS, "Home", "End", "b", "Tab", "Shift+Tab"),
}
OTHER_CLICKS = ("double_click", "right_click")
VERBS = {
    **dict.fromkeys(("rich",), ("fill",) * 4 + ("press",) * 5 + ("click", "clear")),
    **dict.fromkeys((*TYPED, "textarea"), ("fill",) * 5 + ("press",) * 5 + ("click", "clear", *OTHER_CLICKS)),
    **dict.fromkeys(
        ("checkbox", "radio"), ("check", "check", "click", "click", "press", "press", "press", *OTHER_CLICKS)
    ),
    # A click on these opens a list, or depends on where it lands.
    **dict.fromkeys(("select", "range"), ("press",) * 5 + ("hover",)),
    "card": ("drag",) * 4 + ("click", *OTHER_CLICKS),
    "scroller": ("scroll",),
}
INTERCEPTED = ("pointerdown", "mousedown", "click", "keydown", "keypress", "keyup", "beforeinput", "submit")
# What a page does to a field as it is typed into, by the event that it listens for.
FILTERS = {"digits": ("keydown", "keypress", "beforeinput", "input"), "onward": ("input", "keyup")}

PLAIN: Odds = {
    "id": (0, BARE),
    "style": (0.02, ("display:none", "visibility:hidden")),
    "hidden": (0.01, BARE),
    "tabindex": (0.1, ("0", "0", "-1", "-1", "1", "2")),
    **dict.fromkeys(("contenteditable", "autofocus", "dir", "aria-disabled", "data-wci-precondition"), (0, BARE)),
}
CONTROL: Odds = {"name": (0.9, ("a", "b", "c")), "disabled": (0.05, BARE), "required": (0.06, BARE)}
LENGTHS: Odds = {"maxlength": (0.2, ("1", "2", "3", "6")), "minlength": (0.08, ("2", "5")), "readonly": (0.05, BARE)}
BOUNDS: Odds = {"min": (0.4, ("0", "2", "-5")), "max": (0.4, ("5", "10", "50")), "step": (0.4, ("2", "0.5", "any"))}


class _Writer(PageWriter):
    """Well-formed pages, since the first mode covers the parser, with only the controls that a page itself draws."""

    def element(self, tag: str, odds: Odds, content: str = "", kind: str = "", pool: Any = ()) -> str:
        markup = super().element(tag, {**PLAIN, "id": (1, (f"n{len(self.nodes)}",)), **odds}, content, kind, pool)
        return markup if tag == "input" or markup.endswith(f"{content}</{tag}>") else f"{markup}</{tag}>"

    def page(self) -> str:
        return "".join(self.rng.choice((self.form, self.form, self.piece))() for _ in range(self.rng.randint(1, 2)))

    def piece(self) -> str:
        writers: dict[Callable[[], str], int] = {
            self.input: 20, self.checkables: 8, self.select: 5, self.textarea: 5, self.button: 8, self.link: 5,
            self.text: 4, self.rich_text: 7, self.slider: 2, self.cards: 7, self.scroller: 3,
        }  # fmt: skip
        if self.depth < 2:
            writers |= {
                self.label: 7,
                self.fieldset: 2,
                self.wrapper: 4,
                self.details: 3,
                self.dialog: 3,
                self.popover: 3,
            }
        self.depth += 1
        markup = self.rng.choices(list(writers), list(writers.values()))[0]()
        self.depth -= 1
        return markup

    def form(self, form_id: str = "") -> str:
        content = self.pieces(3) + (self.button() if self.rng.random() < 0.6 else "")
        odds: Odds = {"method": (0.5, ("post",)), "action": (1, ("/sent",)), "novalidate": FORM["novalidate"]}
        return self.element("form", odds, content)

    def text(self) -> str:
        return self.element(self.rng.choice(("span", "b")), {}, "text")

    def input(self) -> str:
        kind = self.rng.choice(TYPED)
        pool = NUMBERS if kind == "number" else TEXTS
        # Chromium miscounts the room in a password field while an emoji in it is selected.
        values = pool if kind == "password" else (*pool, *UNTYPED)
        odds: Odds = {**CONTROL, **LENGTHS, **(BOUNDS if kind == "number" else {}), "value": (0.5, values)}
        return self.element("input", {**odds, "type": (1, (kind,))}, kind=kind, pool=pool)

    def cards(self) -> str:
        odds: Odds = {"draggable": (0.6, ("true",)), "style": (1, ("user-select:none",))}
        return "".join(self.element("div", odds, "Card", kind="card") for _ in range(self.rng.randint(2, 3)))

    def scroller(self) -> str:
        rail = f"<p style='margin:0;pointer-events:none;height:{self.rng.choice((60, 90, 200))}px'></p>"
        style = "height:40px;padding:0;overflow:auto;overscroll-behavior:none;scrollbar-width:none"
        return self.element("div", {"style": (1, (style,)), "tabindex": (1, ("-1",))}, rail, kind="scroller")

    def slider(self) -> str:
        return self.element("input", {**CONTROL, **BOUNDS, "type": (1, ("range",))}, kind="range")

    def checkables(self) -> str:
        kind = self.rng.choice(("radio", "radio", "checkbox"))
        odds: Odds = {**CONTROL, "type": (1, (kind,)), "name": (0.95, ("r", "r", "s")), "checked": (0.25, BARE)}
        return "".join(self.element("input", odds, kind=kind) for _ in range(self.rng.randint(1, 3)))

    def select(self) -> str:
        odds: Odds = {"selected": (0.2, BARE), "disabled": (0.15, BARE)}
        labels = self.rng.sample(("ash", "beech", "birch", "oak"), self.rng.randint(1, 4))
        options = "".join(f"<option{self.attributes(odds)}>{label}</option>" for label in labels)
        return self.element("select", {**CONTROL, "size": (0.2, ("3",))}, options)

    def textarea(self) -> str:
        content = self.rng.choice(("", "", "one\ntwo", *TEXTS[:3]))
        # Chromium miscounts the room in one whose own line break is selected.
        odds = {**CONTROL, **LENGTHS, **({"maxlength": (0, BARE)} if "\n" in content else {})}
        return self.element("textarea", odds, content, pool=TEXTS)

    def rich_text(self) -> str:
        odds: Odds = {"contenteditable": (1, ("", "true"))}
        return self.element("div", odds, self.rng.choice(RICH_TEXTS), kind="rich", pool=RICH_VALUES)

    def button(self, content: str = "", odds: Odds | None = None) -> str:
        odds = {**CONTROL, "formnovalidate": SUBMITTER["formnovalidate"], **(odds or {})}
        kinds = ("submit", "reset", "button")
        if "type" not in odds and self.rng.random() < 0.2:
            return self.element("input", {**odds, "type": (1, kinds), "value": (1, ("Go",))}, kind="button")
        content = self.text() if self.rng.random() < 0.2 else "Go"
        return self.element("button", {"type": (0.4, kinds), **odds}, content)

    def link(self, content: str = "Link") -> str:
        return self.element("a", {"href": (0.9, ("/next", "?q=1", "#n1", "#"))}, content)

    def label(self) -> str:
        control = self.rng.choice((self.input, self.checkables, self.checkables, self.button))()
        if self.rng.random() < 0.5:
            return self.element("label", {}, f"Label{control}")
        return control + self.element("label", {"for": (1, (f"n{len(self.nodes) - 1}",))}, "Label")

    def fieldset(self) -> str:
        return self.element("fieldset", {"disabled": (0.5, BARE)}, self.pieces())

    def wrapper(self) -> str:
        return self.element("div", {"tabindex": (0.4, ("0", "-1")), "inert": (0.1, BARE)}, self.pieces())

    def details(self) -> str:
        return self.element("details", {"open": (0.4, BARE)}, self.element("summary", {}, "More") + self.pieces())

    def dialog(self) -> str:
        return self.element("dialog", {"tabindex": (0, BARE)}, self.pieces()) + self._opener("show-modal")

    def popover(self) -> str:
        popover = self.element("div", {"popover": (1, ("", "", "manual"))}, self.pieces())
        return popover + self._opener("toggle-popover")

    def _opener(self, command: str) -> str:
        target = f"n{len(self.nodes) - 1}"
        return self.button(odds={"type": (1, ("button",)), "commandfor": (1, (target,)), "command": (1, (command,))})


def generate_case(seed: int, number: int) -> Case:
    rng = random.Random(f"person/{seed}/{number}")
    writer = _Writer(rng)
    case: Case = {"name": f"person/{seed}-{number}", "acts_as": "person", "html": writer.page(), "steps": []}
    for node in rng.choices(writer.nodes, k=rng.randint(2, 4)):
        case["steps"] += [_step(rng, node, writer.nodes) for _ in range(rng.choice((1, 1, 2, 4)))]
    if rng.random() < 0.3:
        case["cancel"] = [_listener(rng, node, writer.nodes) for node in rng.choices(writer.nodes, k=rng.randint(1, 3))]
    for node in writer.nodes:
        if node.kind == "card" and rng.random() < 0.7:
            type = rng.choice(("dragover",) * 4 + ("dragenter", "dragstart"))
            case["cancel"] = [*case.get("cancel", ()), {"nodeId": node.id, "type": type}]
        elif node.kind == "scroller" and rng.random() < 0.2:
            case["cancel"] = [*case.get("cancel", ()), {"nodeId": node.id, "type": "wheel"}]
        elif node.kind in ("text", "tel", "search") and rng.random() < 0.3:
            case["cancel"] = [*case.get("cancel", ()), _filter(rng, node, writer.nodes)]
    if any(listener["type"] in ("pointerdown", "mousedown") for listener in case.get("cancel", ())):
        # A cancelled press leaves text selected, and Chromium then takes a click on its label for the end of a drag.
        labels = re.findall(r"<label data-wci-id=(\w+)", case["html"])
        case["steps"] = [
            step for step in case["steps"] if step["nodeId"] not in labels or "click" not in step["action"]
        ]
    # What a double click beside a label's control selects, and so whether the focus moves, depends on layout.
    labels = re.findall(r"<label data-wci-id=(\w+)[^>]*>Label<(?!/)", case["html"])
    case["steps"] = [step for step in case["steps"] if step["nodeId"] not in labels or step["action"] != "double_click"]
    return case


def _filter(rng: random.Random, node: Node, nodes: list[Node]) -> dict[str, str]:
    """It lets only digits through, or sends the focus on once the field is full."""
    name = rng.choice(list(FILTERS))
    onward = rng.choice([each.id for each in nodes if each.kind in TYPED])
    return {"nodeId": node.id, "type": rng.choice(FILTERS[name]), "filter": name, "focus": onward}


def _listener(rng: random.Random, node: Node, nodes: list[Node]) -> dict[str, str]:
    """It cancels the event or, with `focus`, sends the focus to that node."""
    listener = {"nodeId": node.id, "type": rng.choice(INTERCEPTED)}
    is_redirect = listener["type"] in ("mousedown", "click", "keydown") and rng.random() < 0.3
    return {**listener, "focus": rng.choice(nodes).id} if is_redirect else listener


def _step(rng: random.Random, node: Node, nodes: list[Node]) -> dict[str, Any]:
    verb = rng.choice(VERBS.get(node.kind, ("click",) * 4 + ("press", "press", "press", "hover", *OTHER_CLICKS)))
    step = {"nodeId": node.id, "action": verb}
    match verb:
        case "press":
            own = KEYS.get(node.kind, ANY_KEYS)
            return {**step, "value": rng.choice(own if node.kind == "select" or rng.random() < 0.7 else ANY_KEYS)}
        case "fill":
            return {**step, "value": rng.choice(node.values)}
        case "drag":
            return {**step, "value": rng.choice([each.id for each in nodes if each.kind == "card" and each != node])}
        case "scroll":
            return {**step, "value": rng.choice(("down", "down", "up", "top", "bottom"))}
        case "check":
            return {**step, "value": node.kind == "radio" or rng.random() < 0.6}
    return step
