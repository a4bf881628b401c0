"""Values for text fields. A server checks more than the markup says, so the ordinary ones follow a field's name."""

import re
import string
import warnings
from collections.abc import Iterable, Iterator

from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from wci_sim.dom import InputElement, TextAreaElement
from wci_sim.spec.annotations import read_options
from wci_sim.spec.index import read_wci_node_spec

TextField = InputElement | TextAreaElement

# No value is longer, whatever `maxlength` allows.
LONGEST_TEXT = 20_000

_BY_NAME = {
    r"pass(?:word|wd|phrase)|\bpw": ("Correct-Horse-7", "Battery8Staple!"),
    r"mail": ("ada@example.test", "grace@example.test"),
    r"\burl|website|homepage|\blink": ("https://example.test/page",),
    r"phone|\btel\b|mobile": ("2025550123", "+12025550123", "202-555-0123"),
    r"zip|post(?:al)?.?code": ("12345", "SW1A 1AA", "1234"),
    r"cvv|cvc|\bcsc": ("123",),
    r"expir|\bexp\b": ("12/36", "12/2036", "2036-12"),
    r"card|\bcc\b": ("4242424242424242",),
    r"iban": ("DE89370400440532013000",),
    r"birth|\bdob\b": ("1990-05-17", "17/05/1990"),
    r"\bdate|\bday\b|\bdue\b": ("2036-06-16", "2036-06-19", "16/06/2036"),
    r"\btime\b": ("10:00", "14:00"),
    r"\byear": ("2020", "2036"),
    r"\bage\b": ("30",),
    r"\bpin\b|\botp\b": ("1234", "123456"),
    r"qty|quantity|amount|count\b|price|number|\bnum|decimal": ("2", "1", "30"),
    r"\buser|login|handle|slug": ("ada", "grace1906"),
    r"name": ("Ada Lovelace", "Grace"),
}
_PLAIN = (
    "hello",
    "A few plain words to fill this field.",
    "12345",
    "AB12",
    "ABC",
    "2",
    "2036-06-16",
    "ada@example.test",
)
_ALL_SCRIPTS = "é日🎉я Zoë"
_OTHER_SCRIPTS = ("Zoë Müller", "Дарья", "日本語の名前", "مرحبا", "party 🎉", "İẞß ﬁ", "e\u0301a\u200db", "²٣")
_PUNCTUATED = ("O'Brien", '"a" <b>&', "100%", "a/b\\c", "{x} {0} $1", "a,b;c:d=e|f", "a+b.c", "(*[?#", "two\nlines")
_SHORT = ("", " ", "a", " a  b ", "0", "-1", "1.5", "null", "9" * 20)
_ALPHABET = string.ascii_letters + string.digits + " " + string.punctuation + "éüñßİЖяλ日本한عשक€–“🎉"


def values_of(field: TextField) -> tuple[tuple[str, ...], tuple[str, ...], st.SearchStrategy[str]]:
    shortest = min(max(field.min_length, 0), LONGEST_TEXT)
    longest = LONGEST_TEXT if field.max_length < 0 else max(shortest, min(field.max_length, LONGEST_TEXT))
    example = field.kind.example if isinstance(field, InputElement) else ""

    def fitted(text: str) -> str | None:
        """A valid value that holds the text, such as an address with it before the @."""
        shapes = [text, *([text + example, example + text] if example else [])]
        return next(
            filter(lambda each: _is_valid(field, each), (s.ljust(shortest, "a")[:longest] for s in shapes)), None
        )

    def all_fitted(samples: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(fitted, samples))))

    usual = all_fitted([*_suggested(field), *([example] if example else _PLAIN)])
    lengths = [longest, longest - 1, longest + 1] if longest < LONGEST_TEXT else [5000, 256, 65]
    lengths += [shortest, shortest - 1] if shortest else []
    filler = next((each for each in "aA1" if _is_valid(field, each * max(shortest, 3) + example)), "a")
    sized = [example.rjust(length, filler) if "@" in example else example.ljust(length, filler) for length in lengths]
    odd = all_fitted([*_OTHER_SCRIPTS, *_PUNCTUATED, *_SHORT, "é" * lengths[0]])
    boundaries = (*all_fitted([_ALL_SCRIPTS]), *sized, *odd, *_SHORT[:2], *([] if odd else _OTHER_SCRIPTS[:1]))

    valid = _matching(field.attr("pattern") or "")
    if valid is None:
        # `st.text` would first build its tables of all Unicode.
        texts = st.lists(st.sampled_from(_ALPHABET), min_size=1, max_size=30).map("".join)
        valid = texts.map(lambda text: fitted(text) or (*usual, text)[0])
    return usual, tuple(dict.fromkeys(boundaries)), valid


def _suggested(field: TextField) -> Iterator[str]:
    """What the page offers for the field, and then what its name calls for."""
    yield from read_options(field.attr("data-wci-options") or "")
    if (name := field.attr("list")) and (datalist := field.element_by_id(name)):
        yield from (option.attr("value") or option.text_content for option in datalist.query_selector_all("option"))
    node, attr = read_wci_node_spec(field), field.attr
    for text in (
        attr("type"),
        attr("autocomplete"),
        attr("name"),
        node and node.id,
        attr("inputmode"),
        node and node.desc,
    ):
        words = (text or "").lower().replace("_", " ").replace("numeric", "number")
        yield from next((values for pattern, values in _BY_NAME.items() if re.search(pattern, words)), ())
    if placeholder := field.attr("placeholder"):
        yield re.sub(r"(?i)^(?:e\.g\.|for example)[,:]? *", "", placeholder)


def _is_valid(field: TextField, text: str) -> bool:
    if not isinstance(field, InputElement):
        return True
    kept = field.kind.sanitize(field, text)
    # A colour input turns all that it does not understand into black.
    is_understood = field.kind.takes_placeholder or kept == text
    return is_understood and bool(kept) and not any(field.kind.problems(field, kept))


def _matching(pattern: str) -> st.SearchStrategy[str] | None:
    """None where there is no pattern, or it uses what only JavaScript has."""
    if not pattern:
        return None
    letters = pattern.replace(r"\p{L}", "a-zA-Zà-öа-я" if "[" in pattern else "[a-zA-Zà-öа-я]")
    try:
        with warnings.catch_warnings(action="error"):
            compiled = re.compile(re.sub(r"\(\?<\w+>", "(", letters), re.ASCII)
        strategy = st.from_regex(compiled, fullmatch=True, alphabet=_ALPHABET + letters)
        strategy.validate()
    except (re.error, Warning, OverflowError, RecursionError, InvalidArgument):
        return None
    return strategy
