"""Reads a selector and builds its test: https://drafts.csswg.org/selectors-4/#grammar

cssselect's own parser refuses `:not(a, b)`, a nested `:not()`, `:is(a b)` and `:nth-child(2 of a)`, so only its
tokenizer is used.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from wci_sim.dom.selectors import prefilter
from wci_sim.dom.selectors.attributes import has_attribute, has_tag
from wci_sim.dom.selectors.combinators import RIGHTWARDS, in_context
from wci_sim.dom.selectors.language import in_language
from wci_sim.dom.selectors.matching import negation, remembered
from wci_sim.dom.selectors.parts import (
    CLASS,
    ID,
    NOTHING,
    READS_ANYTHING,
    READS_TREE,
    TAG,
    TREE,
    Crossing,
    Part,
    Reach,
    combined,
    compound,
    deepened,
    simple,
    union,
)
from wci_sim.dom.selectors.pseudo_classes import PSEUDO_CLASSES, SCOPE_ROOT, in_custom_state, in_direction, nth
from wci_sim.dom.selectors.tokens import InvalidSelectorError, Tokens, UnsupportedSelectorError
from wci_sim.dom.text import ascii_lower, split_tokens

# With MAX_COMBINATORS, this bounds the stack that a match needs, at about 500 frames.
MAX_NESTING = 32

_LEGACY_PSEUDO_ELEMENTS = ("after", "before", "first-letter", "first-line")
_PSEUDO_ELEMENTS = frozenset(
    split_tokens("""
        after backdrop before checkmark column cue details-content file-selector-button first-letter first-line
        grammar-error highlight marker picker picker-icon placeholder scroll-button scroll-marker
        scroll-marker-group search-text selection spelling-error target-text view-transition
        view-transition-group view-transition-image-pair view-transition-new view-transition-old
    """)
)
_WEBKIT_PARTS = tuple(
    f"-webkit-{start}"
    for start in split_tokens("""
        calendar-picker-indicator color-swatch date file-upload-button inner-spin-button input-placeholder
        media-controls meter- progress- resizer scrollbar search-cancel-button slider-
    """)
)
_NTH = ("nth-child", "nth-last-child", "nth-of-type", "nth-last-of-type")
_SERIES_WORD = re.compile(r"odd|even|-?n(-[0-9]*)?", re.I)
_SERIES = re.compile(r"(?P<sign>[+-]?)(?P<stride>[0-9]*)n *(?P<offset>[+-] *[0-9]+)?|(?P<only>[+-]?[0-9]+)")


@dataclass(frozen=True)
class Grammar:
    tokens: Tokens
    quirks: bool
    outer: Part | None = None
    """In a nested style rule, what `&` stands for."""
    is_scoped: bool = False
    """Whether the rule stands directly in an `@scope`, where `:scope` does what `&` does."""
    is_strict: bool = False
    """For `@supports selector()`, which forgives nothing."""
    nesting: int = 0
    in_has: bool = False

    def whole(self) -> list[Part]:
        """Each selector of the list."""
        selectors = self._selector_list(self._nested if self.outer or self.is_scoped else self._complex)
        if self.tokens.peek().type != "EOF":
            raise self.tokens.unexpected("a combinator or a comma")
        return selectors

    def _selector_list(self, read: Callable[[], Part]) -> list[Part]:
        selectors = [read()]
        while self.tokens.accept(","):
            selectors.append(read())
        return selectors

    def _forgiving_list(self) -> Part:
        selectors = []
        while True:
            start = self.tokens.position
            try:
                selectors.append(self._complex())
            except InvalidSelectorError:
                if self.is_strict:
                    raise
                self.tokens.position = start
                self.tokens.skip_argument()
            if not self.tokens.accept(","):
                return union(selectors)

    def _complex(self, start: Part | None = None, combinator: str = " ") -> Part:
        self.tokens.skip_space()
        selector = self._compound() if start is None else combined(start, combinator, self._compound())
        while combinator := self._combinator():
            selector = combined(selector, combinator, self._compound())
        return self._across(selector) if self._at_crossing() else selector

    def _at_crossing(self) -> bool:
        first, second, name = map(self.tokens.peek, range(3))
        return first.is_delim(":") and second.is_delim(":") and ascii_lower(name.value or "") in ("part", "slotted")

    def _across(self, origin: Part) -> Part:
        """`::part()` or `::slotted()`, and what follows it."""
        tokens = self.tokens
        tokens.position += 2
        is_part = ascii_lower(tokens.take()) == "part"
        if self.nesting or not tokens.accept("("):
            raise tokens.unexpected("'(' at the top level")
        tokens.skip_space()
        names: list[str] = []
        parts = [] if is_part else [replace(self, nesting=1)._compound()]
        while is_part and not (names and tokens.at_argument_end()):
            names.append(tokens.name("a part's name"))
            tokens.skip_space()
        tokens.close(")")
        while tokens.accept(":"):
            parts.append(self._pseudo())
        tokens.skip_space()
        subject = compound(parts)
        return NOTHING._replace(
            specificity=origin.specificity + subject.specificity + TAG,
            reads=origin.reaching(Reach.ANYWHERE) | subject.reads | {("[exportparts", Reach.ANYWHERE)},
            crossing=Crossing("part" if is_part else "slotted", origin.test, subject.test, frozenset(names)),
        )

    def _nested(self) -> Part:
        """https://drafts.csswg.org/css-nesting-1/#syntax"""
        self.tokens.skip_space()
        if combinator := self.tokens.accept(">", "+", "~"):
            return self._complex(self._outer(), combinator)
        is_anchored = self.tokens.argument_holds("&") or (self.is_scoped and self.tokens.argument_holds(":", "scope"))
        return self._complex(None if is_anchored else self._outer())

    def _outer(self) -> Part:
        if self.outer is None or self.is_scoped:
            return SCOPE_ROOT
        return deepened(self.outer._replace(test=remembered(self.outer.test), prefilter=""), self.nesting + 1)

    def _relative(self) -> Part:
        self.tokens.skip_space()
        combinator = self.tokens.accept(">", "+", "~") or " "
        self.tokens.skip_space()
        steps = []
        while combinator:
            steps.append((combinator, self._compound()))
            combinator = self._combinator()
        rest: list[Part] = []
        for combinator, step in reversed(steps):
            target = deepened(compound([step, *rest]), len(rest))
            rest = [
                target.opaque(RIGHTWARDS[combinator](target.test), Reach.ANYWHERE, frozenset({(TREE, Reach.ANYWHERE)}))
            ]
        return rest[0]

    def _combinator(self) -> str:
        """The empty string where the selector ends."""
        spaced = self.tokens.skip_space()
        if self.tokens.at_argument_end() or (not spaced and self._at_crossing()):
            return ""
        if combinator := self.tokens.accept(">", "+", "~"):
            self.tokens.skip_space()
        elif not spaced:
            raise self.tokens.unexpected("a combinator or a comma")
        return combinator or " "

    def _compound(self) -> Part:
        start = self.tokens.position
        parts = self._type()
        while not self._at_crossing() and (part := self._subclass()):
            parts.append(part)
        if self.tokens.position == start and not self._at_crossing():
            raise self.tokens.unexpected("a selector")
        return compound(parts)

    def _type(self) -> list[Part]:
        namespace = self._namespace()
        parts = []
        if not self.tokens.accept("*") and (namespace or self.tokens.peek().type == "IDENT"):
            name = self.tokens.name("a tag name")
            parts.append(simple(has_tag(name), prefilter.by_tag(name), ascii_lower(name), TAG))
        return [NOTHING] if namespace == "|" else parts

    def _namespace(self) -> str:
        """`*|` for any, `|` for none, or the empty string. A query has no way to declare a prefix."""
        if self.tokens.peek().is_delim("*") and self.tokens.peek(1).is_delim("|"):
            return self.tokens.take() + self.tokens.take()
        return self.tokens.accept("|")

    def _subclass(self) -> Part | None:
        if self.tokens.peek().type == "HASH":
            return self._word("id", "=", self.tokens.take())
        if self.tokens.accept("."):
            return self._word("class", "~=", self.tokens.name("a class name"))
        if self.tokens.accept("["):
            return self._attribute()
        if self.tokens.accept("&"):  # Chromium: in `@scope` it does not match a host, as `:scope` does.
            return self._outer()._replace(crossing=None) if self.is_scoped else self._outer()
        return self._pseudo() if self.tokens.accept(":") else None

    def _word(self, attribute: str, operator: str, word: str) -> Part:
        test = has_attribute(attribute, operator, word, ignore_case=self.quirks)
        mark, specificity = ("#", ID) if attribute == "id" else (".", CLASS)
        feature = mark + (ascii_lower(word) if self.quirks else word)
        return simple(test, prefilter.by_word(attribute, word, self.quirks), feature, specificity)

    def _attribute(self) -> Part:
        tokens = self.tokens
        tokens.skip_space()
        any_namespace = self._namespace() == "*|"
        name = tokens.name("an attribute name")
        tokens.skip_space()
        value = flag = ""
        if operator := tokens.accept("~", "|", "^", "$", "*") + tokens.accept("="):
            if not operator.endswith("="):
                raise tokens.unexpected("'='")
            tokens.skip_space()
            value = tokens.take() if tokens.peek().type == "STRING" else tokens.name("a name or a quoted value")
            tokens.skip_space()
            # Chromium: the standard's `s` flag is refused.
            if tokens.peek() in (("IDENT", "i"), ("IDENT", "I")):
                flag = tokens.take()
        tokens.close("]")
        test = has_attribute(name, operator, value, ignore_case=bool(flag), any_namespace=any_namespace)
        if any_namespace:
            return Part(test, "", CLASS, reads=READS_ANYTHING)
        return simple(test, prefilter.by_attribute(name), f"[{ascii_lower(name)}", CLASS)

    def _pseudo(self) -> Part:
        is_element = self.tokens.accept(":")
        name = ascii_lower(self.tokens.name("a pseudo-class name"))
        if is_element or name in _LEGACY_PSEUDO_ELEMENTS:
            return self._pseudo_element(name)
        if self.tokens.accept("("):
            if self.nesting == MAX_NESTING:
                raise UnsupportedSelectorError(f"brackets nest more than {MAX_NESTING} deep")
            self.tokens.skip_space()
            part = replace(self, nesting=self.nesting + 1)._function(name)
            self.tokens.close(")")
            return part._replace(prefilter="")
        if name not in PSEUDO_CLASSES:
            raise InvalidSelectorError(f"the pseudo-class {':' + name[:40]!r} is unknown")
        return PSEUDO_CLASSES[name]

    def _pseudo_element(self, name: str) -> Part:
        if self.nesting:
            raise InvalidSelectorError("a pseudo-element cannot stand inside a pseudo-class")
        if name not in _PSEUDO_ELEMENTS and not name.startswith(_WEBKIT_PARTS if self.is_strict else "-webkit-"):
            raise InvalidSelectorError(f"the pseudo-element {'::' + name[:40]!r} is unknown")
        self.tokens.skip_brackets()
        # Only the parts of a control take pseudo-classes, as in `::-webkit-scrollbar-thumb:hover`.
        while self.tokens.accept(":"):
            self.tokens.accept(":")
            following = ascii_lower(self.tokens.name("a pseudo-class name"))
            if name in _LEGACY_PSEUDO_ELEMENTS and following not in ("is", "where"):
                raise InvalidSelectorError(f"{':' + following[:40]!r} cannot follow ::{name}")
            self.tokens.skip_brackets()
        self.tokens.skip_space()
        if not self.tokens.at_argument_end():
            raise self.tokens.unexpected("nothing after a pseudo-element")
        return NOTHING

    def _function(self, name: str) -> Part:
        match name:
            case "is":
                return self._forgiving_list()
            case "where":
                return self._forgiving_list()._replace(specificity=0)
            case "-webkit-any":
                return union(self._selector_list(self._complex))._replace(specificity=CLASS)
            case "not":
                argument = union(self._selector_list(self._complex))
                return argument.opaque(negation(argument.test))
            case "has":
                if self.in_has:
                    raise InvalidSelectorError(":has() cannot stand inside :has()")
                argument = union(self._selector_list(replace(self, in_has=True)._relative))
                return argument._replace(test=remembered(argument.test))
            case "lang":
                return Part(in_language(self.tokens.name("a language")), "", CLASS, reads=READS_ANYTHING)
            case "dir":
                return Part(in_direction(self.tokens.name("a direction")), "", CLASS, reads=READS_ANYTHING)
            case "host" | "host-context":
                argument = self._compound()
                test = argument.test if name == "host" else in_context(argument.test)
                reads = argument.reaching(Reach.ITSELF if name == "host" else Reach.ANYWHERE)
                crossing = Crossing("host", test)
                return NOTHING._replace(specificity=CLASS + argument.specificity, reads=reads, crossing=crossing)
            case "state":
                return in_custom_state(self.tokens.name("a state"))
            case _ if name in _NTH:
                return self._nth(from_end="last" in name, of_type="type" in name)
        raise InvalidSelectorError(f"the pseudo-class {':' + name[:40] + '()'!r} is unknown")

    def _nth(self, from_end: bool, of_type: bool) -> Part:
        stride, offset = self._series()
        if of_type or self.tokens.at_argument_end():
            return nth(stride, offset, from_end=from_end, of_type=of_type)
        self.tokens.take()
        among = union(self._selector_list(self._complex))
        test = nth(stride, offset, from_end=from_end, among=among.test).test
        return among.opaque(test, Reach.BESIDE, READS_TREE)._replace(specificity=among.specificity + CLASS)

    def _series(self) -> tuple[int, int]:
        """https://drafts.csswg.org/css-syntax-3/#anb-microsyntax"""
        pieces = []
        while not self.tokens.at_argument_end() and self.tokens.peek() != ("IDENT", "of"):
            kind, value = self.tokens.peek()
            if kind in ("STRING", "HASH") or (kind == "IDENT" and not _SERIES_WORD.fullmatch(value or "")):
                raise self.tokens.unexpected("An+B, such as 2n+1")
            pieces.append(self.tokens.take())
        text = ascii_lower("".join(pieces)).strip(" ")
        series = _SERIES.fullmatch({"odd": "2n+1", "even": "2n"}.get(text, text))
        if series is None:
            raise InvalidSelectorError(f"expected An+B, such as 2n+1, found {text[:40]!r}")
        # `float` reads any number of digits, where `int` refuses.
        stride = 0 if series["only"] else float(series["sign"] + (series["stride"] or "1"))
        offset = float((series["only"] or series["offset"] or "0").replace(" ", ""))
        # Chromium: a number that needs more than 31 bits matches nothing.
        return (int(stride), int(offset)) if all(-(2**30) <= each < 2**30 for each in (stride, offset)) else (0, 0)
