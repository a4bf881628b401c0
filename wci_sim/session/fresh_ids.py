"""Telling a random id that was made anew from a fact that has changed. In doubt, it is a fact."""

import re
import string
import time
from base64 import urlsafe_b64decode
from collections import Counter
from itertools import pairwise
from operator import ne

HEX_ID = re.compile(r"(?<![^\W_])((?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})|[0-9a-f]{16,})(?![^\W_])")
BASE64 = re.compile(r"(?<![\w+/-])((?:[A-Za-z\d+/]{4}){4,}+(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?)(?![\w+/-])")
LONG_WORD = re.compile(r"([\w-]{16,}(?:==?(?!\w))?)", re.ASCII)
SIGNED = re.compile(r"(?<![\w-])((?:[\w-]++[.:]){1,2}[\w-]{27,})", re.ASCII)
"""Data and its signature, as in a JSON Web Token or what itsdangerous and Django sign."""

PARTLY_HIDDEN = re.compile(
    r"(\b(?:salt|hash|key|token|secret):? (?:[a-z]+[-_])*[\w+/]{0,8}[*•]{6,}[\w+/]{0,8})", re.IGNORECASE
)
"""A random value of which a page shows a few characters, as Django's admin does with a password's salt."""

_CSRF_NAME = r"[cx]srf|(?:authenticity_|requestverification|\b_|\bform_)token|\bform_key|(?<!an)nonce"
_TOKEN = r"[\w+/=.:|%$~-]{8,}"
CSRF_FIELD = re.compile(rf"((?:{_CSRF_NAME})[\w-]{{0,20}}={_TOKEN})", re.IGNORECASE | re.ASCII)

_UUID = re.compile(r"\w{8}-\w{4}-(\w)\w{3}-(\w)\w{3}-\w{12}")
_SHOWN_ENDS = re.compile(r"[A-Za-z\d+/]*([*•]+).*")
_HEX = re.compile(r"[0-9a-f]+")
# An IBAN or a tracking number is a fact. Random ids without small letters are Base32, ULIDs or long and hexadecimal.
_CODE = re.compile(r"(?![A-Z2-7]+=*$|0[0-9A-HJKMNP-TV-Z]{25}$|[\dA-F]{32,}$)[A-Z\d_-]+")
PATH_WORD = re.compile(r"(?:^|[+/])[A-Z]?[a-z]{3,}(?:[+/]|$)")
_LABELS = tuple(map(re.compile, (r"[a-z]{2,}|[a-z_-]{12,}", r"[A-Z]{2,12}", r"[A-Z][a-z]{2,}", r"\d+")))
_LETTERS = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{3,}(?![a-z])")
# For each letter, those that often follow it in a word.
_FOLLOWERS = (
    "abcdfgiklmnprstuvwxy baeilorsu cacehiklortu dadeilorsu eacdefgilmnpqrstvwxy faefilortu gaehilnorsu haeiort "
    "iabcdefglmnoprstvxz kaeis ladeilostuy mabeimopsu nacdefgiklnostuv oabcdfgiklmnoprstuvw paehiloprstu qu "
    "racdefgiklmnorstuvy sacehiklopstuw tacehilorstuy uabcdegilmnprst vaeio waehinors xcepty ymps ze"
)
_USUAL_PAIRS = frozenset((each[0], follower) for each in _FOLLOWERS.split() for follower in each[1:])
# Two random ids of 16 hexadecimal digits differ in fewer places twice in a million.
_FEWEST_DIFFERENCES = 9
_FEWEST_CHARACTERS = 5
_LONGEST_NAME = 24
_BASE62 = string.digits + string.ascii_uppercase + string.ascii_lowercase
_DAY = 86400


def is_csrf_name(name: str) -> bool:
    return re.search(_CSRF_NAME, name, re.IGNORECASE) is not None


def is_token(text: str) -> bool:
    """For the value of a field whose name says that it holds one. `undefined` and `00000000` are none."""
    is_varied = bool(re.fullmatch(_TOKEN, text, re.ASCII)) and len(set(text)) > 2
    return is_varied and (bool(_HEX.fullmatch(text)) or len("".join(_words_in(text))) < 0.8 * len(text))


def are_random_ids(old: str, new: str) -> bool:
    """Whether both could come from one generator: they have the same labels, and the rest is noise in each."""
    if len(old) != len(new) or _is_filler(old) or _is_filler(new):
        return False
    differences = sum(map(ne, old, new))
    if (one := _UUID.fullmatch(old)) and (other := _UUID.fullmatch(new)) and HEX_ID.fullmatch(new):
        # Versions 1, 6 and 7 are mostly the time.
        return differences >= _FEWEST_DIFFERENCES or one[1] == other[1] in "167"
    if len(new) == 24 and _HEX.fullmatch(old + new) and _is_recent(int(new[:8], 16)):
        return True  # MongoDB's ids are the time and a counter.
    if _CODE.fullmatch(old) and _CODE.fullmatch(new):
        return False
    if not new.endswith("=") and PATH_WORD.search(old) and PATH_WORD.search(new) and ("/" in new or "+" in new):
        return False
    parts = _differing_parts(old, new)
    if any(label.fullmatch(one) and label.fullmatch(other) for one, other in parts for label in _LABELS):
        return False
    old, new = ("-".join(each) for each in zip(*parts, strict=True))
    return differences >= _FEWEST_DIFFERENCES and _are_noise(old, new)


def are_hidden_alike(old: str, new: str) -> bool:
    """Whether two matches of `PARTLY_HIDDEN` differ only in the few random characters that they show."""
    return len(old) == len(new) and _SHOWN_ENDS.sub(r"\1", old) == _SHOWN_ENDS.sub(r"\1", new)


def _is_filler(text: str) -> bool:
    """Such as zeros or `xxxx`."""
    counts = Counter(text)
    return len(counts) < _FEWEST_CHARACTERS or max(counts.values()) * 8 > len(text) * 5


def _differing_parts(old: str, new: str) -> list[tuple[str, str]]:
    """Both are cut where both have a separator."""
    cuts = [at for at, (one, other) in enumerate(zip(old, new, strict=True)) if one == other in "-_"]
    parts = ((old[start + 1 : end], new[start + 1 : end]) for start, end in pairwise([-1, *cuts, len(old)]))
    return [(one, other) for one, other in parts if one != other]


def _are_noise(old: str, new: str) -> bool:
    """Chance spells a short word now and then, but hardly a long name, or a word in each."""
    both = (old, new)
    if any(map(_is_filler, both)):
        return False
    if any(is_hex := [bool(_HEX.fullmatch(each)) for each in both]):
        return all(is_hex)
    words = list(map(_words_in, both))
    fewer, more = sorted(len("".join(each)) / len(old) for each in words)
    are_names = len(old) <= _LONGEST_NAME and all(any(w.istitle() and len(w) > 4 for w in each) for each in words)
    are_slugs = all((each.count("-") + each.count("_")) * 5 > len(each) for each in both)
    # In one case, letters run on for longer, so chance spells more.
    is_in_one_case = (joined := old + new).isalnum() and (joined.isupper() or joined.islower())
    most, most_in_both = (0.9, 0.6) if is_in_one_case else (0.68, 0.45)
    return more < most and fewer < most_in_both and not (are_names or are_slugs)


def _words_in(text: str) -> list[str]:
    return [run for run in _LETTERS.findall(text) if len(run) > 2 and _USUAL_PAIRS.issuperset(pairwise(run.lower()))]


def signed_data(token: str) -> list[str] | None:
    """What a signed token says, without when it was made or ends. None if its signature is none."""
    *parts, signature = re.split("[.:]", token)
    return [_decoded(part) for part in parts] if is_token(signature) else None


def is_time_of_signing(part: str) -> bool:
    """Whether it is the present, as itsdangerous or Django writes it."""
    if len(part) != 6:
        return False
    base62 = sum(_BASE62.find(digit) * 62**place for place, digit in enumerate(reversed(part)))
    return _is_recent(base62) or _is_recent(int.from_bytes(urlsafe_b64decode(f"{part}==")))


def _decoded(part: str) -> str:
    try:
        text = urlsafe_b64decode(f"{part}==").decode() if part.startswith(("ey", "I", "W")) and len(part) > 6 else part
    except ValueError:
        return part
    return re.sub(r'"(?:exp|iat|nbf)": ?[\d.]+', "", text)


def _is_recent(seconds: int) -> bool:
    return abs(seconds - time.time()) < _DAY
