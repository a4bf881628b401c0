"""Passwords, card numbers and one-time codes: the one place that knows them, and finds them in any text.

A secret is not looked for in a list of its encodings. The text is unescaped instead, in every way that applies and
again within that, and what is found there is traced back.
"""

import html
import json
import re
from base64 import b64encode
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from typing import Any, NamedTuple, Self
from urllib.parse import quote, quote_plus, unquote

from wci_sim import limits
from wci_sim.forks import Fork, Forkable, Shared

PASSWORD_MASK = "********"

CREDENTIAL_NAME = (
    r"authorization|auth(?![a-z])|secret|passw(?:or)?d|token|jwt|credential|(?:api|access|private)[-_]?key"
    r"|session(?:[-_]?(?:id|key))?(?![a-z])"
)
"""Part of the name of a header, a variable or a key whose value is a credential."""

# `user:password@`: in a URL, whose meaning must stay; in what was meant as one; and in the URLs of a sentence.
_CREDENTIALS_OF_URL = re.compile(r"^([^/?#@]*//)[^/?#]*@")
_CREDENTIALS_OF_BAD_URL = re.compile(r"(?<=/)(?:(?<=//)|(?=[^/]*:))[^/]*@|^[^/:]*:(?!\\)[^/]*@")
_CREDENTIALS_IN_TEXT = re.compile(r"(?:(?<=://)|(?<=^//))[^/\s]*@")
# Tests type these for a password, and sign-in pages answer with them.
_SAID_BY_SITES = frozenset(("password", "incorrect", "invalid", "wrong", "welcome", "admin"))
_SECRET_KEY = re.compile(r"pass(?:w|ph|code|$)|secret|^(?:pwd?|pin|t?otp|cv[cv]|csc)\d?$", re.IGNORECASE)
# What stands before and after a value in a query, JSON, a multipart body or a message.
_KEY = re.compile(r"""([\w.\[\]$:-]*)(?:["']?(?:=|: ?)["']?|"\r\n\r\n)\Z|\A\Z""")
_VALUE_END = re.compile(r"""[&#,;}"'\r\n]|\Z""")
_PHRASE_GOES_ON = re.compile(r"[ /.=-]?\w|/")
_KEY_LENGTH = 80
_RUN_OF_LETTERS = re.compile("[A-Za-z0-9]+")
_CARD_DIGITS = 12
_SEPARATORS = re.compile(r"[\W_]+")
_DIGIT = re.compile(r"\d")
_DIGITS_IN_GROUPS = re.compile(rf"\d(?:[\W_]{{0,12}}+\d){{{_CARD_DIGITS - 1},}}")
_ALL_BUT_DIGITS = bytes(byte for byte in range(256) if byte not in b"0123456789")
_ESCAPE_AFTER_DIGIT = re.compile(r"[0-9][\W_]{0,12}?[%&\\]")
_JSON_STRING_OR_MASKED_NUMBER = re.compile(r'("(?:[^"\\]++|\\.)*+")|(?<![-+.\de])[-+.\de]*+\*[-+.\de*]*')
_HEAD_LENGTH = 4
# With more secrets than this, one pass over the text is quicker than a search for each.
_FEW = 300
# A URL inside a URL inside JSON inside a view is as deep as sites go.
_ESCAPING_DEPTH = 4


class _Reach(Enum):
    """Where text that equals a secret is taken for it. Masking a word wherever it stands would give it away."""

    KEYED = "as the value of its own field, or of a key such as `password`"
    LAST = "as the last word of a value or a phrase"
    WORD = "as a whole word"
    ANYWHERE = "anywhere"
    BASE64 = "anywhere, in Base64"


class _Form(NamedTuple):
    secret: str
    reach: _Reach


class _Span(NamedTuple):
    start: int
    end: int
    secret: str


class _Escaping(NamedTuple):
    sign: str
    pattern: re.Pattern[str]
    undo: Callable[[str], str]

    def undo_all(self, text: str) -> str:
        return self.pattern.sub(lambda escape: self.undo(escape[0]), text)


def _undo_backslash(escape: str) -> str:
    if escape[1] in "ux" and len(escape) > 2:
        text = escape.encode().decode("unicode_escape")
        if escape[1] == "x":  # as in the repr of bytes
            return text.encode("latin-1").decode(errors="surrogateescape")
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return {"n": "\n", "r": "\r", "t": "\t"}.get(escape[1], escape[1])


_ESCAPINGS = (
    _Escaping(
        "%",
        re.compile(r"%[c-f][\da-f](?:%[89ab][\da-f]){1,3}|%[\da-f]{2}", re.IGNORECASE | re.ASCII),
        lambda escape: unquote(escape, errors="surrogateescape"),
    ),
    _Escaping(
        "\\",
        re.compile(
            r"\\u[dD][89abAB][\da-fA-F]{2}\\u[\da-fA-F]{4}|\\u[\da-fA-F]{4}"
            r"|\\x[c-f][\da-f](?:\\x[89ab][\da-f]){1,3}|\\x[\da-f]{2}|\\[nrt!-/:-@\[-`{-~]",
            re.ASCII,
        ),
        _undo_backslash,
    ),
    _Escaping("&", re.compile(r"&#?\w{1,8};", re.ASCII), html.unescape),
)


class Secrets(Forkable):
    """What has been typed into a session's secret fields, or read from them. It is false while there is nothing."""

    # Forks share the tables until one of them learns more.
    _keys: Shared[dict[str, frozenset[str]]] = {}  # noqa: RUF012
    """For each secret, oldest first, the names under which it has been sent."""
    _forms: Shared[dict[str, _Form]] = {}  # noqa: RUF012
    _lengths: Shared[dict[str, frozenset[int]]] = {}  # noqa: RUF012
    """Those of the forms, by their first characters."""
    _clues: Shared[dict[str, None]] = {}  # noqa: RUF012
    """Text that has none of these, which no escaping changes, holds no secret."""
    _field_names: Shared[dict[str, frozenset[str]]] = {}  # noqa: RUF012 (replaced, never changed)
    """For the path of a page, what its secret fields were called."""
    knows_fields = False
    _has_card = False
    _is_shared = True

    def __bool__(self) -> bool:
        return bool(self._keys)

    def __contains__(self, text: str) -> bool:
        return text in self._keys

    def __repr__(self) -> str:
        return f"<{len(self._keys)} secrets>"

    def has_ends(self, start: str, end: str) -> bool:
        """Whether some secret begins and ends with these."""
        return any(secret.startswith(start) and secret.endswith(end) for secret in self._keys)

    def make_twin(self, fork: Fork) -> Self:
        self._is_shared = True
        return super().make_twin(fork)

    def add(self, secret: str, key: str | None = None, known_text: Callable[[], str] = str) -> None:
        """`key` is its field's name. A word that `known_text()` has, such as `admin`, is the site's own word too."""
        keys = self._keys.get(secret)
        if not secret or secret == PASSWORD_MASK or (keys is not None and (not key or key in keys)):
            return
        self._own()
        self._keys[secret] = frozenset((*(keys or ()), *filter(None, [key])))
        if keys is None:
            self._has_card |= _card_digits(secret) is not None
            # Reading the page for each of very many fields would take too long.
            self._index(_forms_of(secret, _reach_of(secret, known_text if len(self._keys) < _FEW // 10 else str)))
            if len(self._keys) > limits.SECRETS:
                self._forget_older_half()

    def add_spelling(self, secret: str, data: bytes) -> None:
        """How a form sends a known secret, which differs in a character set other than UTF-8."""
        if data != secret.encode(errors="replace") and (form := self._forms.get(_flat(secret))):
            self._own()
            self._index([(data.decode(errors="surrogateescape"), form), (quote_plus(data, "*"), form)])

    def add_field(self, path: str, names: set[str]) -> None:
        """From now on, a text field that goes by one of these names on that page is a secret field too."""
        if not names <= (known := self.field_names(path)):
            others = list(self._field_names.items())[-_FEW:]
            self._field_names = dict(others) | {path: known | names}
            self.knows_fields = True

    def field_names(self, path: str) -> frozenset[str]:
        """Those given to `add_field`."""
        return self._field_names.get(path, frozenset())

    def notice_sent(self, text: str) -> None:
        """A script is sending this. A short secret that is a whole value in it is masked under that key from now on."""
        for plain in _unescaped_in_every_way(text) if self.may_be_in(text) else ():
            found: dict[str, list[str]] = {}
            for start, end, form in self._occurrences(plain):
                if form.reach is _Reach.KEYED and (key := _key_before(plain, start, end)) is not None:
                    found.setdefault(form.secret, []).append(key)
            for secret, keys in found.items():
                if not any(self._is_its_key(secret, key) for key in keys):
                    self._own()
                    self._keys[secret] |= frozenset(keys)

    def mask(self, text: str) -> str:
        """The text with `********` for each secret, however it is escaped there."""
        return self.replace(text, _mask_for) if self._keys else text

    def mask_bytes(self, data: bytes) -> bytes:
        """As `mask`, for the body of a request."""
        if not (self._keys and data):
            return data
        text = data.decode(errors="surrogateescape")
        masked = self.mask(text)
        return data if masked is text else masked.encode(errors="surrogateescape")

    def mask_encoded_json(self, text: str) -> str:
        """As `mask`, but the text stays JSON: a number that is masked becomes a string."""
        if (masked := self.mask(text)) is text:
            return text
        return _JSON_STRING_OR_MASKED_NUMBER.sub(lambda value: value[1] or f'"{PASSWORD_MASK}"', masked)

    def mask_json(self, value: Any) -> Any:
        """As `mask`, for each string in lists and dicts, which are copied."""
        if self._has_card:
            value = self._without_card_values(value)
        return map_text(value, self.mask) if self._keys else value

    def _without_card_values(self, value: Any) -> Any:
        """A card number may also be a number, or a list of its groups."""
        if isinstance(value, dict):
            return {key: self._without_card_values(member) for key, member in value.items()}
        if type(value) is int or (isinstance(value, list) and all(str(each).isdecimal() for each in value)):
            return PASSWORD_MASK if any(self._card_spans(str(value))) else value
        return list(map(self._without_card_values, value)) if isinstance(value, list) else value

    def replace(self, text: str, replacement: Callable[[str], str]) -> str:
        """The text with `replacement(secret)` for each secret. Without any, it is the same object."""
        if not self.may_be_in(text):
            return text
        pieces, done = list[str](), 0
        # The longest first, or a secret that begins another would leave the rest of that one showing.
        for start, end, secret in sorted(self._spans(text, _ESCAPING_DEPTH), key=lambda span: (span.start, -span.end)):
            if start >= done:
                pieces += text[done:start], replacement(secret)
            done = max(done, end)
        return "".join([*pieces, text[done:]]) if pieces else text

    def may_be_in(self, text: str) -> bool:
        """A quick test, false for most text that holds no secret."""
        if len(self._clues) > _FEW or any(map(text.__contains__, self._clues)):
            return True
        if not self._has_card:
            return False
        # An escaped separator, such as %20, has digits of its own.
        has_escapes = "%" in text or "&" in text or "\\" in text
        return self._may_hold_card(text) or (has_escapes and _ESCAPE_AFTER_DIGIT.search(text) is not None)

    def _may_hold_card(self, text: str) -> bool:
        digits = text.encode("ascii", "ignore").translate(None, _ALL_BUT_DIGITS).decode()
        return len(digits) >= _CARD_DIGITS and (len(self._clues) > _FEW or any(map(digits.__contains__, self._clues)))

    def _spans(self, text: str, depth: int) -> Iterator[_Span]:
        for start, end, form in self._occurrences(text):
            if form.reach is _Reach.BASE64:
                # The characters next to it hold some of its bits.
                yield _Span(start - text[start - 1 : start].isalnum(), end + text[end : end + 1].isalnum(), form.secret)
            elif self._is_meant(text, start, end, form):
                yield _Span(start, end, form.secret)
        yield from self._card_spans(text) if self._has_card and self._may_hold_card(text) else ()
        for escaping, plain in _unescaped(text) if depth else ():
            if spans := list(self._spans(plain, depth - 1)):
                source_of = _positions_before(escaping, text)
                yield from (_Span(source_of(start), source_of(end), secret) for start, end, secret in spans)

    def _card_spans(self, text: str) -> Iterator[_Span]:
        """A card number is shown in groups of any size, with any signs between them."""
        for run in _DIGITS_IN_GROUPS.finditer(text):
            if found := list(self._occurrences(_SEPARATORS.sub("", run[0]))):
                places = [digit.start() for digit in _DIGIT.finditer(text, *run.span())]
                for start, end, form in found:
                    if end - start >= _CARD_DIGITS:
                        yield _Span(places[start], places[end - 1] + 1, form.secret)

    def _occurrences(self, text: str) -> Iterator[tuple[int, int, _Form]]:
        flat, lengths = _flat(text), self._lengths
        if len(lengths) > _FEW:
            sizes = set(map(len, lengths))
            heads = (
                (at, head) for size in sizes for at in range(len(flat)) if (head := flat[at : at + size]) in lengths
            )
        else:
            heads = ((at, head) for head in lengths for at in _find_all(flat, head))
        for start, head in heads:
            for length in lengths[head]:
                if start + length <= len(flat) and (form := self._forms.get(flat[start : start + length])):
                    yield start, start + length, form

    def _is_meant(self, text: str, start: int, end: int, form: _Form) -> bool:
        if form.reach is _Reach.ANYWHERE:
            return True
        if form.reach is _Reach.WORD:
            return _is_whole_word(text, start, end)
        if form.reach is _Reach.LAST:
            before = text[start - 1 : start]
            return not (before.isalnum() or before in ("/", "-", "_") or _PHRASE_GOES_ON.match(text, end))
        key = _key_before(text, start, end)
        return key is not None and self._is_its_key(form.secret, key)

    def _is_its_key(self, secret: str, key: str) -> bool:
        return key in self._keys[secret] or bool(_SECRET_KEY.search(key))

    def _own(self) -> None:
        if self._is_shared:
            self._keys, self._forms = self._keys.copy(), self._forms.copy()
            self._lengths, self._clues, self._is_shared = self._lengths.copy(), self._clues.copy(), False

    def _index(self, forms: Iterable[tuple[str, _Form]]) -> None:
        for text, form in forms:
            flat = _flat(text)
            head = flat[:_HEAD_LENGTH]
            if flat not in self._forms or text == form.secret:
                self._forms[flat] = form
            if len(flat) not in (lengths := self._lengths.get(head, frozenset())):
                self._lengths[head] = lengths | {len(flat)}
            self._clues[max(_RUN_OF_LETTERS.findall(flat), key=len, default="")] = None

    def _forget_older_half(self) -> None:
        self._keys = dict(list(self._keys.items())[limits.SECRETS // 2 :])
        kept = [(text, form) for text, form in self._forms.items() if form.secret in self._keys]
        self._forms, self._lengths, self._clues = {}, {}, {}
        self._index(kept)


def without_credentials(url: str) -> str:
    """A URL as it was written, valid or not, without its `user:password@`."""
    return _CREDENTIALS_OF_URL.sub(r"\1", url)


def quoted_address(text: str) -> str:
    """For an error: what may be no URL at all, such as `user:password@host`, without anything like credentials."""
    return repr(_CREDENTIALS_OF_BAD_URL.sub("", text))


def text_without_credentials(text: str) -> str:
    """Without the `user:password@` of any URL in it."""
    return _CREDENTIALS_IN_TEXT.sub("", text) if "@" in text else text


def map_text(value: Any, change: Callable[[str], object]) -> Any:
    """A copy of a JSON value, with each string changed. Keys stay."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [map_text(member, change) for member in value]
    if isinstance(value, dict):
        return {key: map_text(member, change) for key, member in value.items()}
    return value


def _mask_for(secret: str) -> str:
    return PASSWORD_MASK


def _reach_of(secret: str, known_text: Callable[[], str]) -> _Reach:
    text = secret.strip()
    is_word = text.isalpha() and (text.islower() or text.istitle() or text.isupper()) and len(text) <= 12
    if len(text) >= 6 and not is_word and not (text.isdigit() and len(text) < _CARD_DIGITS):
        return _Reach.ANYWHERE
    if len(text) < 4 or text.lower() in _SAID_BY_SITES or _has_word(known_text(), text):
        return _Reach.KEYED
    return _Reach.LAST if is_word and len(text) < 8 else _Reach.WORD


def _has_word(text: str, word: str) -> bool:
    return any(_is_whole_word(text, at, at + len(word)) for at in _find_all(text, word))


def _is_whole_word(text: str, start: int, end: int) -> bool:
    return not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum())


def _card_digits(secret: str) -> str | None:
    digits = _SEPARATORS.sub("", secret)
    return digits if digits.isdecimal() and len(digits) >= _CARD_DIGITS else None


def _forms_of(secret: str, reach: _Reach) -> Iterator[tuple[str, _Form]]:
    spellings = [secret, secret.strip() or secret, _card_digits(secret) or secret]
    yield from ((each, _Form(secret, reach)) for each in dict.fromkeys(spellings))
    if not secret.isascii() and max(secret) <= "\xff":  # `escape` and `btoa` write Latin-1.
        yield secret.encode("latin-1").decode(errors="surrogateescape"), _Form(secret, reach)
    # Base64 is never undone, so what a script may escape before it is spelled out.
    utf8, in_json = secret.encode(errors="replace"), json.dumps(secret, ensure_ascii=False)[1:-1]
    texts = dict.fromkeys((secret, in_json, quote(utf8, "!'()*"), quote_plus(utf8, "*")))
    for data in dict.fromkeys(text.encode(charset, "replace") for text in texts for charset in ("utf-8", "latin-1")):
        for code in _in_base64(data):
            form = _Form(secret, _Reach.BASE64 if len(data) >= 6 else _Reach.WORD)
            yield from ((code, form), (code.replace("+", "-").replace("/", "_"), form))


def _in_base64(data: bytes) -> list[str]:
    """Inside longer data it has three spellings, by where it begins. Their ends depend on what stands around it."""
    if len(data) < 6:
        return [b64encode(data).decode()]
    codes = (b64encode(bytes(offset) + data).decode() for offset in range(3))
    return [code[(offset * 4 + 2) // 3 : (offset + len(data)) * 4 // 3] for offset, code in enumerate(codes)]


def _flat(text: str) -> str:
    """A query has a plus for a space."""
    return text.replace("+", " ")


def _find_all(text: str, part: str) -> Iterator[int]:
    at = -1
    while (at := text.find(part, at + 1)) >= 0:
        yield at


def _key_before(text: str, start: int, end: int) -> str | None:
    """The key of which this part of the text is the whole value: empty if it has none, None if it is no whole value."""
    if not _VALUE_END.match(text, end):
        return None
    match = _KEY.search(text, max(0, start - _KEY_LENGTH), start)
    return None if match is None else match[1] or ""


def _unescaped(text: str) -> Iterator[tuple[_Escaping, str]]:
    for escaping in _ESCAPINGS:
        if escaping.sign in text and (plain := escaping.undo_all(text)) != text:
            yield escaping, plain


def _unescaped_in_every_way(text: str, depth: int = _ESCAPING_DEPTH) -> Iterator[str]:
    yield text
    for _, plain in _unescaped(text) if depth else ():
        yield from _unescaped_in_every_way(plain, depth - 1)


def _positions_before(escaping: _Escaping, text: str) -> Callable[[int], int]:
    """From a position in the unescaped text to that in `text`."""
    places, savings = [], [0]
    for escape in escaping.pattern.finditer(text):
        places.append(escape.start() - savings[-1])
        savings.append(savings[-1] + len(escape[0]) - len(escaping.undo(escape[0])))
    return lambda position: position + savings[bisect_left(places, position)]
