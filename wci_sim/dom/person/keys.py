"""The keys of a US keyboard, by the names that Playwright gives them."""

import re
from string import ascii_lowercase
from typing import NamedTuple

MODIFIERS = ("Alt", "Control", "Meta", "Shift")


class Key(NamedTuple):
    """A key, with the modifiers that are held as it goes down."""

    name: str
    code: str = ""
    key_code: int = 0
    location: int = 0
    held: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        """The character that it sends, if any."""
        if self.held and self.held != ("Shift",):
            return ""
        return "\r" if self.name == "Enter" else self.name if len(self.name) == 1 else ""

    @property
    def chord(self) -> str:
        """One spelling for tables, such as `Control+Shift+z`."""
        return "+".join((*sorted(self.held), self.name.lower() if len(self.name) == 1 else self.name))


_NAMED = {
    "Backspace": 8, "Tab": 9, "Enter": 13, "Pause": 19, "CapsLock": 20, "Escape": 27, "PageUp": 33, "PageDown": 34,
    "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Insert": 45,
    "Delete": 46, "ContextMenu": 93, **{f"F{number}": 111 + number for number in range(1, 13)},
}  # fmt: skip
# Each code's characters without and with Shift, and its key code.
_PRINTING = {
    **{f"Key{letter.upper()}": (letter + letter.upper(), ord(letter.upper())) for letter in ascii_lowercase},
    **{f"Digit{digit}": (f"{digit}{sign}", 48 + digit) for digit, sign in enumerate(")!@#$%^&*(")},
    "Space": ("  ", 32), "Semicolon": (";:", 186), "Equal": ("=+", 187), "Comma": (",<", 188), "Minus": ("-_", 189),
    "Period": (".>", 190), "Slash": ("/?", 191), "Backquote": ("`~", 192), "BracketLeft": ("[{", 219),
    "Backslash": ("\\|", 220), "BracketRight": ("]}", 221), "Quote": ("'\"", 222),
}  # fmt: skip
_SHIFTED = {code: characters[1] for code, (characters, _) in _PRINTING.items()}

KEYS = {name: Key(name, name, number) for name, number in _NAMED.items()}
for _code, (_characters, _number) in _PRINTING.items():
    KEYS |= {character: Key(character, _code, _number) for character in _characters}
    KEYS[_code] = KEYS[_characters[0]]
for _name, _number in zip(MODIFIERS, (18, 17, 91, 16), strict=True):
    KEYS[_name] = KEYS[f"{_name}Left"] = Key(_name, f"{_name}Left", _number, 1)
    KEYS[f"{_name}Right"] = Key(_name, f"{_name}Right", _number, 2)
KEYS |= {"ControlOrMeta": KEYS["Control"], "NumpadEnter": Key("Enter", "NumpadEnter", 13, 3)}


def key_for(character: str) -> Key:
    """The key that types a character. One that a US keyboard lacks has no code."""
    return KEYS.get(character) or Key(character)


def parse_chord(chord: str) -> list[Key]:
    """The keys of `Enter`, `a` or `Control+Shift+ArrowLeft`, as they go down. A KeyError names one that is wrong."""
    *modifiers, last = re.split(r"(?<=[^+])\+", chord)
    keys: list[Key] = []
    held: tuple[str, ...] = ()
    for name in modifiers:
        if (key := KEYS[name]).name not in MODIFIERS or key.name in held:
            raise KeyError(name)
        keys.append(key._replace(held=(held := (*held, key.name))))
    key = key_for(last) if len(last) == 1 and last.isprintable() else KEYS[last]
    if key.name in MODIFIERS:
        held = (*held, key.name)
    elif "Shift" in held:
        key = key._replace(name=_SHIFTED.get(key.code, key.name))
    return [*keys, key._replace(held=held) if held else key]
