"""Finding the moves in a model's text: after its thoughts, in a code fence, or beside its own words."""

import json
import re
from typing import Any, NamedTuple

_OBJECT_START = re.compile(r'\{\s*"')
_MOST_OBJECTS = 100
_OPENER = re.compile(r"(?:```\w*|<tool_call>)\Z")
_MARKUP = re.compile(r"```(?:json)?|</?(?:think|tool_call)>")
_decode = json.JSONDecoder().raw_decode  # msgspec refuses half an emoji, which models do send


class ModelText(NamedTuple):
    thoughts: str
    objects: list[dict[str, Any]]
    """Those that stand apart. One that is quoted in the middle of a sentence is only spoken of."""
    prose: str
    said: str
    """All that follows the thoughts."""


def read_writing(text: str) -> ModelText:
    thoughts, said = _split_off_thoughts(text)
    objects, prose, done, position = [], [], 0, 0
    for _ in range(_MOST_OBJECTS):
        if (start := _OBJECT_START.search(said, position)) is None:
            break
        try:
            fields, position = _decode(said, start.start())
        except json.JSONDecodeError as error:
            position = max(error.pos, start.end())
            continue
        except (ValueError, RecursionError):
            break
        before = said[done : start.start()]
        line = before.rpartition("\n")[2].strip()
        if not line or _OPENER.search(line) or not said[position:].strip("` \n"):
            objects.append(fields)
            prose.append(before)
            done = position
    return ModelText(_plain(thoughts), objects, _plain(" ".join([*prose, said[done:]])), said.strip())


def _split_off_thoughts(text: str) -> tuple[str, str]:
    """A chat template may have written the opening tag itself. Thoughts that never end hold no move."""
    has_opening = text.lstrip().startswith("<think>")
    thoughts, end, rest = text.partition("</think>")
    if has_opening or (end and not thoughts.lstrip().startswith(("{", "`")) and "<think>" not in thoughts):
        return thoughts, rest
    return "", text


def _plain(text: str) -> str:
    return _MARKUP.sub(" ", text).strip()
