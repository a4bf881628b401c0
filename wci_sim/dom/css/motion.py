"""Which CSS animations and transitions a change starts: https://drafts.csswg.org/css-transitions-1/#starting

No style is kept from before a change. The changed attributes get their old values back while that style is matched.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import cycle
from typing import TYPE_CHECKING, NamedTuple

from wci_sim.dom.css.cascade import Imported
from wci_sim.dom.css.changes import ChangeLog
from wci_sim.dom.css.computed import AROUND_ROOT
from wci_sim.dom.css.matcher import Matcher, _ways_in
from wci_sim.dom.css.properties import FROM_SHORTHAND, INITIAL_LOOKS, MOTION, WIDE_KEYWORDS
from wci_sim.dom.css.sheets import Rule, Sheet
from wci_sim.dom.css.tokens import Token, component_values, function_name, significant, split, word
from wci_sim.dom.selectors.parts import ANYTHING, TREE
from wci_sim.dom.text import split_tokens
from wci_sim.dom.walks import shadow_including

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.element import Element

_KEYWORDS = frozenset(
    split_tokens("""
        allow-discrete alternate alternate-reverse backwards both ease ease-in ease-in-out ease-out forwards infinite
        linear normal paused reverse running step-end step-start
    """)
)
# What `all` is taken to cover. Any other property counts if the transition names it.
_ANIMATABLE = frozenset(
    split_tokens("""
        backdrop-filter background background-color border-color border-radius bottom box-shadow clip-path color fill
        filter flex-basis flex-grow font-size grid-template-columns grid-template-rows height left margin margin-bottom
        margin-left margin-right margin-top max-height max-width min-height min-width opacity padding padding-bottom
        padding-left padding-right padding-top right rotate scale top transform translate visibility width
    """)
)
_INITIAL = INITIAL_LOOKS | {"visibility": "visible"}
_REACHING = re.compile("--|display|visibility", re.IGNORECASE).search
"""Finds what lets an inline style start a motion below its element."""
_SPELLING = re.compile(r"\s+|(?<![\d.])0(?=\.)|(?<=(?<![\d.])0)(?:px|r?em)")


class Motion(NamedTuple):
    kind: str
    """`animation` or `transition`."""
    name: str
    """Of the keyframes, or of the property."""
    duration: float
    delay: float
    iterations: float = 1
    is_paused: bool = False
    had_begun: bool = False
    """Whether it has only been paused or let go on. Then it takes its whole time again."""


class _Look(NamedTuple):
    """An element at one moment."""

    animations: list[Motion]
    transitions: list[Motion]
    values: dict[str, str]


def started(document: Document, logs: Sequence[ChangeLog]) -> Iterator[tuple[Element, Motion]]:
    """What the changes of the first log have started. The others hold all that has changed since."""
    log, later = logs[0], logs[1:]
    document.styles.refresh()
    with _undone(later):
        matcher = Matcher(document, document.styles.rules)
        suspects = _suspects(matcher, log)
        after = {each: look for each in suspects if (look := _look(matcher, each, None))}
    with _undone(logs if after else ()):
        matcher = Matcher(document, document.styles.rules)
        before = {each: _look(matcher, each, look) for each, look in after.items() if not _is_in(each, [log])}
    for element, look in after.items():
        if _is_in(element, later):
            continue
        old = before.get(element)
        were_paused = {each.name: each.is_paused for each in old.animations} if old else {}
        for each in look.animations:
            if were_paused.get(each.name) != each.is_paused:
                yield element, each._replace(had_begun=each.name in were_paused)
        for name in sorted(dict(look.values.items() ^ old.values.items())) if old else ():
            name = "background-color" if name == "background" else name
            covering = [
                each for each in look.transitions if each.name in ("all", name) or name.startswith(f"{each.name}-")
            ]
            if covering and covering[-1].duration + covering[-1].delay > 0:
                yield element, covering[-1]._replace(name=name)


def goes_on(element: Element, motion: Motion) -> bool:
    """Whether nothing has cancelled it."""
    styles = element.owner_document.styles
    if not styles.of(element).is_rendered:
        return False
    declared = _declared(Matcher(element.owner_document, styles.rules), element)
    return motion.kind == "transition" or any(each[:2] == motion[:2] for each in declared)


@contextmanager
def _undone(logs: Sequence[ChangeLog]) -> Iterator[None]:
    """Nothing hears of this, so only a new matcher may look at the page in here."""
    olds: dict[Element, dict[str, str | None]] = {}
    for log in reversed(logs):
        for (element, name), old in log.attributes.items():
            olds.setdefault(element, {})[name] = old
    present = {element: element._attribute_map() for element in olds}
    try:
        for element, old_values in olds.items():
            then = {**present[element], **old_values}
            _show(element, {name: value for name, value in then.items() if value is not None})
        yield
    finally:
        for element, attributes in present.items():
            _show(element, attributes)


def _show(element: Element, attributes: dict[str, str]) -> None:
    element._attributes, element.attr = attributes, attributes.get


def _is_in(element: Element, logs: Iterable[ChangeLog]) -> bool:
    """Whether it came into the page with one of these."""
    for log in logs:
        node: Element | None = element if log.added else None
        while node is not None:
            if node in log.added:
                return True
            node = node.flat_parent
    return False


def _suspects(matcher: Matcher, log: ChangeLog) -> list[Element]:
    """The elements that may have begun to move: on, below or just after one that has changed."""
    document, page_rules = matcher.document, matcher.document.styles.rules
    rules, has_shadows = page_rules.of(document, MOTION), document.has_shadow_trees
    changes = [(*key, old or "") for key, old in log.attributes.items() if key[0].attr(key[1]) != old]
    changed = dict.fromkeys(element for element, _, _ in changes)
    if not (rules.authored or has_shadows):
        below = shadow_including(log.added)
        return [each for each in (*changed, *below) if _has_inline_motion(each) and each.is_connected]
    spreading = [each for each, name, old in changes if name != "style" or _REACHING(f"{old}{each.attr(name)}")]
    roots = dict.fromkeys([*log.added, *spreading, *filter(None, (each.next_element_sibling for each in spreading))])
    # Some rule reads each of these for every element, which would make all suspect.
    features = log.dirty(rules.conditions.quirks).keys() - {ANYTHING, TREE, "[class"}
    near: dict[Element, None] = {}
    for root in roots:
        if root not in near and root.is_connected:
            near.update(dict.fromkeys(shadow_including([root])))
    near.update(dict.fromkeys(each for each in changed if each.is_connected))

    def is_suspect(each: Element) -> bool:
        trees = (tree for _, tree, *_ in _ways_in(each)) if has_shadows else ()
        if _has_inline_motion(each) or any(page_rules.of(tree, MOTION).crossing for tree in trees):
            return True
        tree = each.get_root_node() if has_shadows else document
        certain, to_test, *_ = page_rules.shortlist(each, page_rules.of(tree, MOTION))
        if not (certain or to_test):
            return False
        is_animated = any("animation" in rule.entry.declarations for rule in certain + to_test)
        if is_animated or each in changed or tree is not document:
            return True
        reads = page_rules.shortlist(each, page_rules.of(tree, _ANIMATABLE)).reads if changed else ()
        return not features.isdisjoint(reads)

    return list(filter(is_suspect, near))


def _has_inline_motion(element: Element) -> bool:
    style = element.attr("style")
    return style is not None and ("animation" in style or "transition" in style)


def _look(matcher: Matcher, element: Element, later: _Look | None) -> _Look | None:
    """None if it is not rendered. Without the `later` look to compare it with, also None if nothing can move."""
    declared = _declared(matcher, element)
    animations = [each for each in declared if each.kind == "animation"]
    transitions = later.transitions if later else [each for each in declared if each.kind == "transition"]
    if not (later or animations or transitions) or not _is_rendered(matcher, element):
        return None
    values = {}
    if transitions:
        others = frozenset(each.name for each in transitions) - _ANIMATABLE - {"all", "display"}
        winners = matcher.winners(element, _ANIMATABLE) | (matcher.winners(element, others) if others else {})
        for name, winner in winners.items():
            value = _SPELLING.sub("", winner.value)
            if value not in WIDE_KEYWORDS and value != _SPELLING.sub("", _INITIAL.get(name, "")):
                values[name] = value
    return _Look(animations, transitions, values)


def _is_rendered(matcher: Matcher, element: Element) -> bool:
    line, style = [element], AROUND_ROOT
    while (parent := line[-1].flat_parent) is not None:
        line.append(parent)
    for each in reversed(line):
        style = style.children[matcher.style_key(each)]
    return style.is_rendered


def _declared(matcher: Matcher, element: Element) -> list[Motion]:
    """The animations that have keyframes, and the transitions."""
    winners = matcher.winners(element, MOTION)
    motions = _motions(tuple((name, each.value) for name, each in winners.items())) if winners else ()
    return [each for each in motions if each.kind == "transition" or _has_keyframes(element, each.name)]


@lru_cache(maxsize=256)
def _motions(declared: tuple[tuple[str, str], ...]) -> tuple[Motion, ...]:
    values = dict(declared)

    def items(name: str) -> list[Token | None]:
        value = values.get(name, "")
        layers = split(significant(component_values(value.removeprefix(FROM_SHORTHAND))), ",")
        if value.startswith(FROM_SHORTHAND):
            return [_part(layer, name.partition("-")[2]) for layer in layers]
        return [layer[0] if layer and word(layer[0]) not in WIDE_KEYWORDS else None for layer in layers] or [None]

    found = []
    for kind, listed in (("animation", "name"), ("transition", "property")):
        others = (cycle(items(f"{kind}-{part}")) for part in ("duration", "delay", "iteration-count", "play-state"))
        for name, duration, delay, count, state in zip(items(f"{kind}-{listed}"), *others, strict=False):
            text = str(getattr(name, "value", "all" if kind == "transition" else "none"))
            iterations = 1 if count is None else count.value if count.type == "number" else math.inf
            timing = max(_seconds(duration), 0), _seconds(delay), max(iterations, 0)
            if text != "none":
                found.append(Motion(kind, text, *timing, state is not None and word(state) == "paused"))
    is_still = all(each.duration + each.delay <= 0 for each in found if each.kind == "transition")
    return tuple(each for each in found if each.kind == "animation" or not is_still)


def _part(layer: list[Token], part: str) -> Token | None:
    """What one item of a shorthand says for a longhand."""
    times = [each for each in layer if each.type == "dimension" or function_name(each) == "calc"]
    names = [each for each in layer if each.type in ("ident", "string") and word(each) not in _KEYWORDS]
    fitting = {
        "duration": times,
        "delay": times[1:],
        "iteration-count": [each for each in layer if each.type == "number" or word(each) == "infinite"],
        "play-state": [each for each in layer if word(each) == "paused"],
    }.get(part, sorted(names, key=lambda each: word(each) == "none"))
    return fitting[0] if fitting else None


def _seconds(token: Token | None) -> float:
    """A `calc()` is taken for the product of what it holds, which is what nearly all are."""
    if token is not None and function_name(token) == "calc":
        seconds, divides = 1.0, False
        for each in significant(token.arguments):
            factor = each.value if each.type == "number" else _seconds(each) if each.type != "literal" else 1
            seconds, divides = seconds / factor if divides and factor else seconds * factor, each == "/"
        return seconds
    scale = {"s": 1, "ms": 0.001}.get(getattr(token, "lower_unit", ""))
    return token.value * scale if token is not None and scale else 0


def _has_keyframes(element: Element, name: str) -> bool:
    """In its own tree, in its shadow tree, or in one around it."""
    rules, roots = element.owner_document.styles.rules, [element.get_root_node()]
    while (host := roots[-1].host) is not None:
        roots.append(host.get_root_node())
    pending: list[Imported] = [
        sheet for root in filter(None, (element.shadow, *roots)) for sheet in rules.of(root).sheets
    ]
    for each in pending:
        if name in _keyframes_in(each.sheet):
            return True
        pending += [imported for _, _, imported in each.imports]
    return False


def _keyframes_in(sheet: Sheet) -> set[str]:
    if "keyframes" not in sheet.indexes:
        names = sheet.indexes["keyframes"] = set()
        pending = list(sheet.rules())
        for rule in pending:
            if rule.keyword in ("keyframes", "-webkit-keyframes"):
                names.add(rule.prelude.strip("\"'"))
            elif rule.keyword:
                pending += [each for each in rule.content or () if isinstance(each, Rule)]
    found: set[str] = sheet.indexes["keyframes"]
    return found
