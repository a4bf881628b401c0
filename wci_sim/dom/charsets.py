"""Character encodings as browsers name, read and write them: https://encoding.spec.whatwg.org/"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product

import webencodings

from wci_sim.dom.text import well_formed

_UPPER_CASE_PREFIXES = ("utf-", "iso-", "ibm", "koi8-", "euc-", "gbk")
_MIXED_CASE = {"big5": "Big5", "shift_jis": "Shift_JIS"}
_FORM_SAFE = re.compile(r"[0-9A-Za-z*._-]*")
_FORM_ESCAPES = [chr(b) if _FORM_SAFE.fullmatch(chr(b)) else "+" if b == 0x20 else f"%{b:02X}" for b in range(256)]

# The first bytes of the two-byte codes that an encoder writes. The decoders read a few more.
_LEAD_BYTES: dict[str, Iterable[int]] = {
    "Big5": range(0xA1, 0xFF),
    "EUC-JP": (0x8E, *range(0xA1, 0xFF)),
    "EUC-KR": range(0x81, 0xFF),
    "GBK": range(0x81, 0xFF),
    "gb18030": range(0x81, 0xFF),
    "Shift_JIS": (*range(0x81, 0xA0), *range(0xE0, 0xED), *range(0xFA, 0xFD)),
}
# Where an encoder is not its decoder run backwards.
_JIS_ROMAN = {"¥": b"\\", "‾": b"~"}
_GB_PRIVATE_USE = {
    chr(point): code.to_bytes(2)
    for point, code in zip(
        (*range(0xE78D, 0xE797), 0xE81E, 0xE826, 0xE82B, 0xE82C, 0xE832, 0xE843, 0xE854, 0xE864),
        (
            *range(0xA6D9, 0xA6E0),
            0xA6EC,
            0xA6ED,
            0xA6F3,
            0xFE59,
            0xFE61,
            0xFE66,
            0xFE67,
            0xFE6D,
            0xFE7E,
            0xFE90,
            0xFEA0,
        ),
        strict=True,
    )
}
_EXCEPTIONS = {
    "Big5": {"═": b"\xf9\xf9", "╞": b"\xf9\xe9", "╡": b"\xf9\xeb", "╪": b"\xf9\xea", "十": b"\xa4Q", "卅": b"\xa4\xca"},
    "EUC-JP": {**_JIS_ROMAN, "−": b"\xa1\xdd"},
    "Shift_JIS": {**_JIS_ROMAN, "−": b"\x81\x7c"},
    "GBK": _GB_PRIVATE_USE,
    "gb18030": {**_GB_PRIVATE_USE, "€": b"\xa2\xe3", "\ue7c7": b"\x815\xf47"},
}
_TO_ASCII, _TO_ROMAN, _TO_JIS0208 = b"\x1b(B", b"\x1b(J", b"\x1b$B"


def canonical_name(label: str) -> str | None:
    """The standard's name for an encoding label, or None if it knows no such label."""
    encoding = webencodings.lookup(label) if label.isascii() else None
    if encoding is None:
        return None
    name: str = encoding.name
    return name.upper() if name.startswith(_UPPER_CASE_PREFIXES) else _MIXED_CASE.get(name, name)


def output_charset(name: str) -> str:
    """The encoding in which a page in `name` writes its forms and URLs."""
    return "UTF-8" if name in ("UTF-16LE", "UTF-16BE", "replacement") else name


def decode_without_mark(data: bytes, name: str) -> str:
    return decode(data, name).removeprefix("\ufeff")


def decode_by_mark(data: bytes, name: str) -> str:
    """A byte order mark overrules `name`."""
    marked = (each for each in ("UTF-8", "UTF-16LE", "UTF-16BE") if data.startswith("\ufeff".encode(each)))
    return decode_without_mark(data, next(marked, name))


def decode(data: bytes, name: str) -> str:
    """Read `data`, with U+FFFD for malformed bytes. A byte order mark gets no special treatment."""
    if name.startswith("UTF-"):
        return data.decode(name, "replace")
    import turbohtml.detect  # noqa: F401 (registers the whatwg-* decoders)

    return data.decode(f"whatwg-{name}")


def encode(text: str, name: str, unmappable: bytes = b"&#%d;") -> bytes:
    """Write `text` as a form does; a character that the encoding lacks becomes `unmappable % code_point`."""
    text = well_formed(text)
    if name == "ISO-2022-JP":
        return b"".join(_iso_2022_jp(text, unmappable))
    if text.isascii() or output_charset(name) == "UTF-8":
        return text.encode()
    codes = _codes(name)
    if name == "gb18030":  # has four bytes for every other character but U+E5E5
        text = text.replace("\ue5e5", (unmappable % 0xE5E5).decode())
        return b"".join([codes.get(char) or char.encode(name) for char in text])
    return b"".join([codes.get(char) or unmappable % ord(char) for char in text])


def form_urlencode(text: str, name: str) -> str:
    """One name or value for https://url.spec.whatwg.org/#concept-urlencoded-serializer"""
    if _FORM_SAFE.fullmatch(text):
        return text
    return encode(text, name).decode("latin-1").translate(_FORM_ESCAPES)


@cache
def _codes(name: str) -> dict[str, bytes]:
    """Each character's bytes, found by asking the decoder: Python's own codecs differ from the web's."""
    codes: dict[str, bytes] = {}
    for code in map(bytes, [*product(range(256)), *product(_LEAD_BYTES.get(name, ()), range(0x40, 0xFF))]):
        char = decode(code, name)
        if len(char) == 1 and char != "\ufffd":
            codes.setdefault(char, code)
    return codes | _EXCEPTIONS.get(name, {})


@cache
def _jis0208_codes() -> dict[str, bytes]:
    euc = _codes("EUC-JP")
    codes = {char: bytes(byte & 0x7F for byte in code) for char, code in euc.items() if code[0] > 0xA0}
    # Half-width katakana are written full-width.
    for char in map(chr, range(0xFF61, 0xFF9E)):
        codes[char] = codes[unicodedata.normalize("NFKC", char)]
    return codes | {"ﾞ": codes["゛"], "ﾟ": codes["゜"]}


def _iso_2022_jp(text: str, unmappable: bytes) -> Iterator[bytes]:
    """https://encoding.spec.whatwg.org/#iso-2022-jp-encoder"""
    jis0208 = _jis0208_codes()
    mode = _TO_ASCII
    for char in text.translate(dict.fromkeys(b"\x0e\x0f\x1b", "\ufffd")):
        if char in jis0208:
            needed, code = _TO_JIS0208, jis0208[char]
        elif char in _JIS_ROMAN:
            needed, code = _TO_ROMAN, _JIS_ROMAN[char]
        else:
            needed = _TO_ROMAN if mode == _TO_ROMAN and char not in "\\~" else _TO_ASCII
            code = char.encode() if char.isascii() else unmappable % ord(char)
        yield code if needed == mode else needed + code
        mode = needed
    if mode != _TO_ASCII:
        yield _TO_ASCII
