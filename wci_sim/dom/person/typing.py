"""Typing a value, with the outcome of one key after another but seldom at that cost.

One key brings in a whole run of characters that the page has no reason to treat differently. As soon as the page
cancels a key, drops a character or moves the focus, each further character gets a key of its own.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby

from wci_sim import limits
from wci_sim.dom.editing import editor_for
from wci_sim.dom.editing.fields import FieldEditor
from wci_sim.dom.element import Element
from wci_sim.dom.forms.text_control import TextControl
from wci_sim.dom.person.keyboard import STROKES, lets_through, press, stroke
from wci_sim.dom.person.keys import KEYS, key_for, parse_chord
from wci_sim.dom.person.person import Person
from wci_sim.errors import LimitError

_FILTERS = ("keydown", "keypress", "beforeinput")
_TYPING = STROKES | {"beforeinput", "textInput", "input", "selectionchange"}
_WORDS_AND_DIGIT = re.compile(r"[^\W\d]\D* (\d)")
_SELECT_ALL = parse_chord("Control+a")
# Codes, and the numbers of cards and phones, are often spread over several fields.
_LONGEST_CODE = 20


class TooManyKeysError(LimitError):
    """A text is too long to be typed key by key."""


def type_over(person: Person, field: Element, text: str) -> bool:
    """Select all of a focused field's text and type over it.

    False if the page did the selecting itself, as an editor does that keeps its text elsewhere.
    """
    document, editor = person.document, editor_for(field)
    if isinstance(editor, FieldEditor) and not document.hears_any(_TYPING) and editor.replace_all(text):
        return True
    keeps_own_text = True
    if field.local_name != "input" and document.hears_any(STROKES):
        keeps_own_text = press(person, _SELECT_ALL)
    elif editor is not None:
        editor.select_all()
        person.pause()
    if not text:
        press(person, [KEYS["Delete"]])
    elif keeps_own_text and isinstance(field, TextControl):
        person.type_into(field, text)
    else:  # Key by key, an editor would close brackets and indent lines that the text already has.
        type_at_once(person, text)
    return keeps_own_text


def type_at_once(person: Person, text: str) -> None:
    if not _type(person, text):
        _type_singly(person, text[1:])


def type_in_runs(person: Person, field: TextControl, text: str) -> None:
    start = 0
    for end in sorted({*_run_ends(field, text), len(text)}):
        if not _type(person, text[start:end]):
            return _type_singly(person, text[start + 1 :])
        start, is_short = end, 0 < len(text) - end <= limits.CANCELLED_KEYS
        if is_short and (person.focused_element is not field or _has_dropped_some(field, text[:end])):
            return _type_singly(person, text[end:])
    return None


def _type(person: Person, run: str) -> bool:
    """A line break or a tab comes as a key of its own, since Enter or Tab would do more than type."""
    return stroke(person, key_for(run[0]), run)


def _type_singly(person: Person, text: str) -> None:
    if len(text) >= limits.CANCELLED_KEYS:
        raise TooManyKeysError(f"The page looks at each key, so a value may have {limits.CANCELLED_KEYS:,} at most.")
    for character in text:
        _type(person, character)


def _has_dropped_some(field: TextControl, typed: str) -> bool:
    held = iter(field.shown_text.casefold())
    return not all(character in held for character in typed.casefold())


def _run_ends(field: TextControl, text: str) -> Iterator[int]:
    """Each kind of character is tried by itself, before it goes in along with others."""
    if len(text) <= _LONGEST_CODE and (text.isdigit() or _is_first_of_boxes(field)):
        yield from range(1, len(text))
        return
    if 0 < field.max_length < len(text):
        yield field.max_length
    kind_of: Callable[[str], str] = _exact_kind if any(map(field.callbacks, _FILTERS)) else _rough_kind
    kinds = {character: kind_of(character) for character in set(text)}
    if kind_of is _rough_kind and "0" in kinds.values() and _lets_number_follow_words(field, text):
        kinds = {character: kind.replace("0", "a") for character, kind in kinds.items()}
    # A sign is tried twice, since a number may have only one point.
    tries = Counter({kind: 1 if kind.isalnum() or kind.isspace() else 2 for kind in kinds.values()})
    if tries.total() == 1:
        return
    start, untried = 0, tries.total()
    for kind, run in groupby(text[: limits.CANCELLED_KEYS], kinds.__getitem__):
        end = start + len(list(run))
        if tries[kind]:
            tries[kind] -= 1
            yield from filter(None, (start, end))
            if not (untried := untried - 1):
                return
        start = end


def _is_first_of_boxes(field: TextControl) -> bool:
    """Whether fields like it follow, with no word between them."""
    after = field.next_element_sibling
    is_alike = isinstance(after, TextControl) and after.attr("class") == field.attr("class")
    return is_alike and not (field.parent_element or field).text_content.strip(" \t\n-")


def _lets_number_follow_words(field: TextControl, text: str) -> bool:
    """So many values are like that, that it pays to try a digit's key without typing it, which draws nothing anew."""
    if (words := _WORDS_AND_DIGIT.match(text)) is None:
        return False
    if lets_through(field, key_for(words[1])):
        return True
    FieldEditor(field).select_all()  # A mask may have typed the digit itself.
    return False


def _rough_kind(character: str) -> str:
    return "0" if character.isdigit() else "a" if character.isalpha() or character == " " else _exact_kind(character)


def _exact_kind(character: str) -> str:
    return character if character.isascii() else "é" if character.isalpha() else "…"
