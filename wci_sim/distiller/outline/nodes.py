"""How a node stands in an outline: `[name](@handle verb "value", facts)`."""

import re
from collections.abc import Iterator

import msgspec

from wci_sim.distiller.outline import marks
from wci_sim.distiller.outline.marks import BLANKS, BREAK, END, HANDLE, LONG, NEXT_CELL, NODE, OURS, SPACE
from wci_sim.dom import Element, SelectElement
from wci_sim.reading import Block, blocks_in
from wci_sim.reading.controls import ControlState
from wci_sim.semantics.gestures import FACTS, VERBS
from wci_sim.semantics.kinds import GUESSED
from wci_sim.spec.inferred import InferredNode
from wci_sim.spec.live_state import held_state
from wci_sim.spec.wire import State, WciNodeSpec
from wci_sim.wording import shortened

LONGEST_SIGN = 20
"""An image with more text is a photo or the like, and tells no state."""
_NAME_ON_ONE_LINE = 200
_STAND_IN_LENGTH = 40
_FIRST_OPTIONS = 10
_MANY_OPTIONS = 25
_PAIRS = {"checked": "unchecked", "expanded": "collapsed", "pressed": "not pressed"}
_SAID_ELSEWHERE = frozenset(("value", "labels", "href", "indeterminate", "text", "type"))
_AROUND_THE_PAGE = ("footer", "header", "nav", "sidebar")
_BOUNDS = ("min", "max", "step")
_FIRST_TEXT = re.compile(rf"(?:[\s{BREAK}]|{NEXT_CELL}|{OURS}#+)*+([^{marks.ALL}]+)")
_NO_WORDS = re.compile(f"{HANDLE}[^{END}]*|{OURS}#*")
_LETTER = re.compile(r"[^\W\d_]")
_WORD = re.compile(r"[^\W_]")
_PLAIN_KEY = re.compile(r"[\w.-]+")

Node = InferredNode | WciNodeSpec


def place(block: Block, name: str, handle: str | int, content: str, is_content: bool) -> str:
    """A node among its content. `is_content` tells that the name was read from that."""
    if "![" not in content and not marks.ANY_MARK.search(content):
        shown = content.strip()
    elif _fits_a_name(content):
        shown = _words(block, content)
    elif is_content and (first := _FIRST_TEXT.match(content)) and _WORD.search(first[1]):
        node = f" {NODE}{_words(block, first[1])}{HANDLE}{handle}{END} "
        return content[: first.start(1)] + node + content[first.end() :]
    else:
        node = f"{NODE}{shortened(name, _STAND_IN_LENGTH) if is_content else name}{HANDLE}{handle}{END} "
        is_row = content.lstrip(BLANKS).startswith(NEXT_CELL)
        return content.replace(NEXT_CELL, NEXT_CELL + node, 1) if is_row else node + content
    if shown != name:
        shown = _both(name, " ".join(shown.split()), is_content)
    before, after = " " * content[:1].isspace(), " " * content[-1:].isspace()
    return f"{before}{NODE}{shown}{HANDLE}{handle}{END}{after}"


def link(block: Block, number: int, content: str) -> str:
    """A link that says what it holds. Empty if that is no name."""
    if content.isprintable() and "![" not in content and (content[:1].isalpha() or _LETTER.search(content)):
        before, after = " " if content[0] == " " else "", " " if content[-1] == " " else ""
        return f"{before}{NODE}{content.strip()}{HANDLE}{number}{END}{after}"
    return place(block, content.strip(), number, content, True) if is_name(content) else ""


def with_inner_twin(block: Block, node: InferredNode, content: str) -> str | None:
    """A gesture's verb among the facts of a guessed node inside that says the same, whose events bubble up to it."""
    twin = re.search(f"{NODE}{re.escape(node.name)}{HANDLE}[^{END}]*", content)
    if twin is None or any(each.kind and each.kind.confidence != GUESSED for each in blocks_in(block.parts)):
        return None
    said = twin[0].rpartition(HANDLE)[2].replace(",", "").split()
    words = [each for each in (node.action, *_state_words(node.state, True)) if each and each not in said]
    return ", ".join([content[: twin.end()], *words]) + content[twin.end() :]


def is_name(content: str) -> bool:
    """Whether marked text is only words, which can stand for what holds them."""
    is_whole = _fits_a_name(content) or (content.isprintable() and "![" not in content)
    return is_whole and _LETTER.search(content) is not None


def image(block: Block) -> str:
    return f"![{alt}]" if (alt := (block.attr("alt") or "").strip()).strip(". ") else ""


def facts(element: Element, control: ControlState | None, node: Node, with_state: bool, with_links: bool) -> str:
    """What follows the number: the verb, the value and the state. A plain link needs none of them."""
    is_inferred = type(node) is InferredNode
    if is_inferred and not with_links and len(node.state) == 1 and "href" in node.state:
        return ""
    verb = node.action or ("scope" if node.role == "landmark" else "")
    is_only_link = verb == "click" and node.role == "nav" and not any(each in node.state for each in VERBS)
    words: list[str] = ["" if is_only_link else verb]
    if with_links and (href := node.state.get("href") or element.attr("href")):
        words[0] = f"{words[0]} {_quoted(href)}".lstrip()
    state = {**node.state, **held_state(element)} if node.role == "form" or not is_inferred else node.state
    state = {**state, "checked": "mixed"} if control and "indeterminate" in control.held else state
    labels = _labels(control)
    if with_state:
        value = state.get("value", "")
        if value not in ("", []) or (value == "" and "" in labels):
            chosen = [labels.get(each, each) for each in value] if type(value) is list and labels else value
            words[0] = f"{words[0]} {_quoted(labels.get(value, value) if type(value) is str else chosen)}".lstrip()
        elif isinstance(node, InferredNode) and (hint := element.attr("placeholder")) and not _says(node.name, hint):
            words.append(f"hint {_quoted(hint)}")
        if (
            isinstance(node, InferredNode)
            and (type_name := state.get("type"))
            and not _says(f"{node.name} search", type_name)
        ):
            words.append(type_name)
        words += _state_words(state, is_inferred)
    if isinstance(element, SelectElement) and element.multiple:
        words.append("multiple")
    if isinstance(node, InferredNode) and node.kind.noun == "radio":
        words.append("radio")
    if node.required:
        words.append("required")
    if isinstance(node, WciNodeSpec) and node.precondition:
        words.append(f"needs {_quoted(node.precondition)}")
    if node.options:
        words.append(_options(node.options, labels, takes_labels=element.owner_document.acts_as == "person"))
    text = ", ".join(filter(None, words))
    return text and f" {text}"


def landmark_name(block: Block, node: InferredNode, content: str) -> str | None:
    """What kind of region it is, and its name unless it starts with that. None where a line would tell nothing."""
    name, noun = node.name, node.kind.noun
    needs_a_name = noun in _AROUND_THE_PAGE and node.action is None and not node.state
    if (node.action is None and not content.strip(BLANKS)) or (needs_a_name and not name):
        return None
    if not name or _words(block, _NO_WORDS.sub("", content[: len(name) + _NAME_ON_ONE_LINE])).startswith(name):
        return None if noun == "section" or needs_a_name else noun
    return name if noun in name.lower() else f"{shortened(name, _STAND_IN_LENGTH)} {noun}"


def _fits_a_name(content: str) -> bool:
    return len(content) <= _NAME_ON_ONE_LINE * 2 and NODE not in content and OURS not in content


def _words(block: Block, text: str) -> str:
    """Some of a block's text on one line, with each image as the words that stand for it."""
    for each in blocks_in([block]) if "![" in text else ():
        if each.tag == "img" and (written := image(each)):
            alt, rest = written[2:-1], text.replace(written, " ")
            # Beside a control's own words, a photo's description is no part of what it says.
            is_idle = alt in rest or (len(written) > LONGEST_SIGN and "![" not in rest and _WORD.search(rest))
            text = rest if is_idle else text.replace(written, f" {alt} ")
        if "![" not in text:
            break
    return marks.bare(text)


def _both(name: str, shown: str, is_content: bool) -> str:
    """The name and the text that shows, without saying anything twice."""
    if not _WORD.search(shown):
        return name or shown
    if is_content or name.casefold() in shown.casefold():
        return shown
    return name if shown.casefold() in name.casefold() else f"{name}: {shown}"


def _says(name: str, text: str) -> bool:
    return text.strip(" .…:").casefold() in name.casefold()


def _state_words(state: State, is_inferred: bool) -> Iterator[str]:
    for key, value in state.items():
        if key == "value" or (is_inferred and (key in _SAID_ELSEWHERE or value == [])):
            continue
        name = key if _PLAIN_KEY.fullmatch(key) else _quoted(key)
        if value is True:
            yield FACTS.get(key, name) if is_inferred else name
        elif value is False and (is_inferred or key in _PAIRS):
            yield _PAIRS.get(key, "")
        elif is_inferred and key in _BOUNDS and _PLAIN_KEY.fullmatch(value):
            yield f"{name}={value}"
        else:
            yield f"{name}={_quoted(value)}"


def _labels(control: ControlState | None) -> dict[str, str]:
    options = control.options if control else ()
    return {option.value: label for option in reversed(options) if (label := " ".join(option.label.split()))}


def _options(values: list[str], labels: dict[str, str], *, takes_labels: bool) -> str:
    """The value follows a label wherever the label will not do for it."""
    takes_labels = takes_labels and len(set(labels.values())) == len(labels)
    written = [
        _quoted(label) + ("" if label == value or (takes_labels and label not in labels) else f"={_quoted(value)}")
        for value in values
        for label in [labels.get(value, value)]
    ]
    if len(written) <= _MANY_OPTIONS:
        return f"options {', '.join(written)}"
    return f"options {', '.join(written[:_FIRST_OPTIONS])}{LONG}, {', '.join(written[_FIRST_OPTIONS:])}{LONG}"


def _quoted(value: object) -> str:
    return msgspec.json.encode(value).decode().replace("  ", SPACE * 2)
