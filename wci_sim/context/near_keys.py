"""Telling which key a site meant, where it wrote one that does not exist."""

import re
from collections.abc import Iterable
from unicodedata import normalize

# How people say each restriction when they do not remember its key.
_DENY = "(?:den(?:y|ied|ies)|disallow|block|forbid|prohibit|restrict|exclud|ban)(?:ed|den|ned|e)?"
_AUTH = "(?:auth(?:entication|ori[sz]ation)?|login|signin)"
_NEED = "(?:requires?|required|needs?|needed)"
_SCOPES = "(?:scopes?|list)"
_PARAPHRASES = {
    "Deny-Scope": f"(?:scopes?)?{_DENY}{_SCOPES}*|blacklist",
    "Allow-Scope": f"(?:scopes?)?(?:allow|permit)(?:t?ed)?{_SCOPES}*|whitelist",
    "Auth-Required": f"(?:{_NEED}{_AUTH}|{_AUTH}{_NEED})(?:for)?{_SCOPES}*|requiredfor",
    "Require-Human-Confirmation": f"{_NEED}?(?:human|user)?(?:confirm(?:ation)?|approval)s?{_NEED}?(?:for)?{_SCOPES}*",
    "Rate-Limit-Actions": "(?:actions?)?ratelimits?(?:actions?)?(?:per[a-z]+)?|(?:max)?actionsper[a-z]+",
    "Rate-Limit-Distil": "distill?s?ratelimits?|ratelimits?distil[a-z]*|(?:max)?distil[a-z]*per[a-z]+",
}
_PARAPHRASE = re.compile("(?:wci)?(?:" + "|".join(f"({pattern})" for pattern in _PARAPHRASES.values()) + ")")
_LONGEST_KEY = 64

TYPING_MISTAKE = 0.8
"""How alike two keys are, at least, when one is the other mistyped."""


def squashed(key: str) -> str:
    """Without case and separators, so that `deniedScopes` is `denied_scopes`."""
    return re.sub(r"[\W_]", "", normalize("NFKC", key[:_LONGEST_KEY])).casefold()


def paraphrased_restriction(key: str) -> str | None:
    """The key of wci.txt that this one says in other words."""
    match = _PARAPHRASE.fullmatch(squashed(key))
    return None if match is None else list(_PARAPHRASES)[(match.lastindex or 0) - 1]


def closest(key: str, known: Iterable[str], cutoff: float = TYPING_MISTAKE) -> str | None:
    from difflib import get_close_matches

    by_letters = {squashed(each): each for each in known}
    return next((by_letters[each] for each in get_close_matches(squashed(key), by_letters, 1, cutoff)), None)
