"""wci.txt: the one reader, which serves both the policy and the validator."""

import re

from msgspec import Struct

from wci_sim.context.diagnostics import SAVE_AS_UTF_8, Diagnostic, Level, quote
from wci_sim.context.directive_values import read_rate, read_scopes
from wci_sim.context.near_keys import closest, paraphrased_restriction
from wci_sim.context.rules import (
    DEFAULT_ACTION_RATE,
    DEFAULT_DISTIL_RATE,
    EVERY_SCOPE,
    Rate,
    Rules,
    distinct,
    fold,
    folded,
)

_PROSE = ("Site-Name", "Site-Purpose", "Contact")
_WORDS = ("WCI-Version", "WCI-Supported", "Manifest", "Context", "Auth-Method", "Auth-Flow-Scope", "Last-Updated")
_LISTS = ("Allow-Scope", "Deny-Scope", "Auth-Required", "Require-Human-Confirmation")
_RATES = ("Rate-Limit-Actions", "Rate-Limit-Distil")
_RECOMMENDED = ("Site-Name", "Site-Purpose", "Contact")
_KEYS = {key.lower().replace("-", ""): key for key in _PROSE + _WORDS + _LISTS + _RATES}

_LINE_END = re.compile(r"\r{0,2}\n|[\r\x85\u2028\u2029]")
# Byte order marks, zero-width and direction marks, soft hyphens and DOS's end-of-file mark.
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060\u202a-\u202e\xad\x1a]")
_COLON = re.compile("[:\uff1a]")
_KEY_SEPARATOR = re.compile(r"[-_\s\u2010-\u2015]")
_COMMENT = re.compile(r"(?:^|\s)#")
# Narrower, as `Shop #1` is a name, and `Deny-Scope: #admin` is likelier a selector than an empty list.
_SPACED_COMMENT = re.compile(r"(?:^|\s)#+(?:\s|$)")
_LIST_COMMENT = re.compile(r"(?:^|\s)#+(?:\s|$)|(?<=[^\s,;])\s+#")
_RESTRICTION = re.compile(
    r"[\W\d_]*(" + "|".join(key.replace("-", r"[\W_]?") for key in _LISTS + _RATES) + r")(?![a-z_-])",
    re.IGNORECASE | re.ASCII,
)
# In a line without a colon. One plain word, as in "Allow me to explain", is prose.
_FIRST_KEY = re.compile(r"^[a-zA-Z]+(?:[-_]|[A-Z][a-z])[\w-]*|")
_KEY_AT_A_LINE_START = re.compile(
    r"(?:^|[\r\n])[ \t]*(?:wci|site|manifest|context|allow|deny|auth|require|rate)(?:[-_:]|.?scope)", re.IGNORECASE
)
# Suggestions are slow to find, and a file with this many mistakes is not a wci.txt.
_MOST_SUGGESTIONS = 100
_WORTH_SUGGESTING = 0.6


class Directives(Struct, frozen=True, kw_only=True):
    """What a wci.txt says. Scope names are as the file spells them."""

    wci_version: str | None = None
    wci_supported: bool = True
    site_name: str | None = None
    site_purpose: str | None = None
    contact: str | None = None
    manifest: str | None = None
    context: str | None = None
    auth_method: str | None = None
    auth_flow_scope: str | None = None
    last_updated: str | None = None
    allowed_scopes: tuple[str, ...] = ()
    denied_scopes: tuple[str, ...] = ()
    auth_required: tuple[str, ...] = ()
    confirmation_required: tuple[str, ...] = ()
    action_rates: tuple[Rate, ...] = (DEFAULT_ACTION_RATE,)
    distil_rates: tuple[Rate, ...] = (DEFAULT_DISTIL_RATE,)
    # Each mention of a scope in a restriction, with its line.
    scope_lines: tuple[tuple[str, int], ...] = ()

    @property
    def rules(self) -> Rules:
        allowed = folded(self.allowed_scopes)
        return Rules(
            folded(self.denied_scopes),
            folded(self.auth_required),
            folded(self.confirmation_required),
            frozenset([allowed] if allowed and EVERY_SCOPE not in allowed else ()),
            frozenset(self.action_rates),
            frozenset(self.distil_rates),
        )


def parse_directives(text: str) -> tuple[Directives, list[Diagnostic]]:
    """Never raises. The directives must not be enforced if any diagnostic is `fatal`."""
    reader = _Reader()
    for number, line in enumerate(_LINE_END.split(_INVISIBLE.sub("", text)), 1):
        reader.read(number, line)
    reader.review()
    return reader.directives(), sorted(reader.diagnostics, key=lambda diagnostic: diagnostic.line)


class _Reader:
    def __init__(self) -> None:
        self.diagnostics: list[Diagnostic] = []
        self._values: dict[str, str] = {}
        self._scopes: dict[str, list[tuple[str, int]]] = {key: [] for key in _LISTS}
        self._rates: dict[str, list[Rate]] = {key: [] for key in _RATES}
        # The list just read, and whether it ended as if more would follow.
        self._last_list: str | None = None
        self._is_unfinished = False

    def read(self, number: int, line: str) -> None:
        is_item = line.startswith((" ", "\t", "-", "*"))
        line = line.strip()
        if not line or line[0] == "#":
            return
        name, *value = _COLON.split(line, maxsplit=1)
        key = _KEYS.get(_KEY_SEPARATOR.sub("", name).lower()) if value else None
        if key in _PROSE and "\ufffd" in _without(_SPACED_COMMENT, value[0]):
            self._report("txt-malformed-line", "error", number, f"{key} is not valid UTF-8", SAVE_AS_UTF_8)
        if key is None:
            self._read_stray(number, line, name.strip() if value else None, is_item)
        elif key in _LISTS:
            self._read_list(number, key, _without(_LIST_COMMENT, value[0]))
        elif key in _RATES:
            self._read_rate(number, key, _without(_COMMENT, value[0]))
        elif text := _without(_SPACED_COMMENT if key in _PROSE else _COMMENT, value[0]):
            self._values[key] = " ".join(text.split())
        self._last_list = key if key in _LISTS else None

    def review(self) -> None:
        denied = folded(name for name, _ in self._scopes["Deny-Scope"])
        for name, number in self._scopes["Allow-Scope"]:
            if fold(name) in denied or EVERY_SCOPE in denied:
                message = f"{quote(name)} is both allowed and denied"
                self._report("txt-conflicting-scope", "warning", number, message, "Deny wins. Remove one of the two.")
        for key in _RECOMMENDED:
            if key not in self._values:
                hint = f"Add a line `{key}: …`, so that agents and their users know whose site this is."
                self._report("txt-missing-recommended", "info", 1, f"there is no {key}", hint)

    def directives(self) -> Directives:
        value = self._values.get
        allowed, denied, auth, confirmation = (distinct(name for name, _ in self._scopes[key]) for key in _LISTS)
        action_rates, distil_rates = (tuple(self._rates[key]) for key in _RATES)
        return Directives(
            wci_version=value("WCI-Version"),
            wci_supported=value("WCI-Supported", "").lower() not in ("false", "no", "0"),
            site_name=value("Site-Name"),
            site_purpose=value("Site-Purpose"),
            contact=value("Contact"),
            manifest=value("Manifest"),
            context=value("Context"),
            auth_method=value("Auth-Method"),
            auth_flow_scope=value("Auth-Flow-Scope"),
            last_updated=value("Last-Updated"),
            allowed_scopes=allowed,
            denied_scopes=denied,
            auth_required=auth,
            confirmation_required=confirmation,
            action_rates=action_rates or (DEFAULT_ACTION_RATE,),
            distil_rates=distil_rates or (DEFAULT_DISTIL_RATE,),
            scope_lines=tuple(mention for key in _LISTS for mention in self._scopes[key] if mention[0] != EVERY_SCOPE),
        )

    def _read_list(self, number: int, key: str, value: str) -> None:
        self._is_unfinished = not value or value.endswith((",", ";"))
        try:
            self._scopes[key] += [(name, number) for name in read_scopes(value)]
        except ValueError as error:
            hint = f"Write scope ids with commas between them, as in `{key}: cart, checkout`, or `*` for all."
            hint = SAVE_AS_UTF_8 if "\ufffd" in value else hint
            self._report("txt-malformed-line", "error", number, f"in {key}, {error}", hint)

    def _read_rate(self, number: int, key: str, value: str) -> None:
        if rate := read_rate(value):
            self._rates[key].append(rate)
        else:
            hint = "Write a number for each minute, or a rate such as `2/s` or `100 per hour`."
            self._report("txt-invalid-number", "error", number, f"in {key}, {quote(value)} is not a rate", hint)

    def _read_stray(self, number: int, line: str, name: str | None, is_item: bool) -> None:
        if line.startswith("{\\rtf"):
            self._report("txt-malformed-line", "error", number, "this is rich text", "Save the file as plain text.")
        elif "\0" in line:
            self._report("txt-malformed-line", "error", number, "the line holds NUL bytes", SAVE_AS_UTF_8)
        elif restriction := _RESTRICTION.match(line):
            key = _KEYS[re.sub(r"[\W_]", "", restriction[1]).lower()]
            hint = f"Write `{key}: value`, or start the line with `#` to turn it off."
            self._report("txt-malformed-line", "error", number, f"{quote(line)} is not `Key: value`", hint)
        elif meant := _restriction_meant(name or _FIRST_KEY.findall(line)[0]):
            hint = f"Write `{meant}: value`, or start the line with `#` to turn it off."
            self._report("txt-malformed-line", "error", number, f"{quote(line)} is nearly {meant}", hint)
        elif name:
            message = f"{quote(name)} is not a directive, so it is ignored"
            self._report("txt-unknown-directive", "warning", number, message, self._suggestion(name))
        elif self._last_list and (self._is_unfinished or is_item):
            message = f"{quote(line)} may or may not continue {self._last_list}"
            hint = f"Start each line of the list with `{self._last_list}:`, and a comment with `#`."
            self._report("txt-malformed-line", "error", number, message, hint)
        else:
            hint = "Write `Key: value`, or start a comment with `#`."
            self._report("txt-malformed-line", "warning", number, f"{quote(line)} is not `Key: value`", hint)

    def _suggestion(self, name: str) -> str:
        is_worth_it = len(self.diagnostics) < _MOST_SUGGESTIONS
        close = closest(name, _KEYS.values(), _WORTH_SUGGESTING) if is_worth_it else None
        return f"Did you mean {close}?" if close else "Remove the line, or start it with `#`."

    def _report(self, rule: str, level: Level, line: int, message: str, hint: str) -> None:
        self.diagnostics.append(Diagnostic(rule, level, line, message, hint, fatal=level == "error"))


def holds_directives(text: str) -> bool:
    """Whether some line starts as a directive does, mistyped or not."""
    names = (_COLON.split(line)[0] for line in _LINE_END.split(text, _MOST_SUGGESTIONS) if _COLON.search(line))
    return bool(_KEY_AT_A_LINE_START.search(text)) or any(map(_restriction_meant, names))


def _restriction_meant(name: str) -> str | None:
    meant = paraphrased_restriction(name) or closest(name, _KEYS.values())
    return meant if meant in _LISTS + _RATES else None


def _without(comment: re.Pattern[str], value: str) -> str:
    return comment.split(value.strip(), maxsplit=1)[0].strip()
