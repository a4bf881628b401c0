"""Reading typed fields out of a JSON file, with a diagnostic and its line for each that is not as it should be."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any, TypeVar

from wci_sim import limits
from wci_sim.context.diagnostics import SAVE_AS_UTF_8, Diagnostic, Level, quote
from wci_sim.context.near_keys import closest, paraphrased_restriction, squashed
from wci_sim.dom.text import well_formed

T = TypeVar("T")
Path = tuple[str | int, ...]

# As in `task_flows[0].steps[0].scope`. Lines are not kept for anything deeper.
_DEEPEST_FIELD = 5

_TOKEN = re.compile(r'"(?:[^"\\]+|\\.)*+"?|[{}\[\],\n]|[^\s{}\[\],:"]+')
_KINDS = {
    str: "a string",
    bool: "true or false",
    float: "a number",
    list: "an array",
    dict: "an object",
    type(None): "null",
}


class JsonFile:
    """`root` is None, with a fatal diagnostic, unless the text is a JSON object."""

    def __init__(self, text: str) -> None:
        self.diagnostics: list[Diagnostic] = []
        self.root: JsonObject | None = None
        self.lines: dict[Path, int] = {}
        self.repeated: set[Path] = set()
        self.objects: list[JsonObject] = []
        text = re.sub(r"\r\n?", "\n", text.lstrip("\ufeff"))
        try:
            self._index(text)
            value = json.loads(text, parse_int=float)
        except json.JSONDecodeError as error:
            hint = "JSON has double quotes, no comments and no comma after the last item."
            message = f"not valid JSON: {error.msg} (column {error.colno})"
            self.diagnostics.append(Diagnostic("json-parse-error", "error", error.lineno, message, hint, fatal=True))
            return
        if isinstance(value, dict):
            self.root = JsonObject(self, (), value)
        else:
            self.report_type((), value, dict, fatal=True)

    def report(
        self, rule: str, path: Path, problem: str, hint: str, *, level: Level = "error", fatal: bool = False
    ) -> None:
        steps = (f"[{step}]" if isinstance(step, int) else f".{quote(step)[1:-1]}" for step in path)
        name = "".join(steps)[1:] or "the manifest"
        line = self.lines.get(path) or self.lines.get(path[:-1], 1)
        self.diagnostics.append(Diagnostic(rule, level, line, f"{name} {problem}", hint, fatal))

    def report_type(self, path: Path, value: object, kind: type, *, fatal: bool) -> None:
        found = f"the string {quote(value)}" if isinstance(value, str) else _KINDS[type(value)]
        self.report("json-invalid-type", path, f"is {found}", f"Make it {_KINDS[kind]}.", fatal=fatal)

    def report_unread_keys(self, free_form: str) -> None:
        """Once the file is read. A key that was meant to restrict is fatal, since ignoring it allows too much."""
        for fields in self.objects:
            for key, value in fields.values.items():
                is_extension = key.lower().startswith(("$", "_", "x-", "x_")) or fields.path == (free_form,)
                if key not in fields.asked and value is not None and not is_extension:
                    self._report_unread(fields, key, value)

    def _report_unread(self, fields: "JsonObject", key: str, value: object) -> None:
        path, meant = (*fields.path, key), closest(key, fields.asked)
        held = value if isinstance(value, dict) else {}
        if meant and fields.asked[meant]:
            self.report("json-unknown-field", path, f"is nearly {meant}", f'Write "{meant}".', fatal=True)
        elif paraphrased_restriction(key) or squashed(key) == "auth" or any(map(paraphrased_restriction, held)):
            hint = f"The fields here are {', '.join(fields.asked)}."
            self.report("json-unknown-field", path, "reads as a restriction, but is none here", hint, fatal=True)
        else:
            hint = f'Did you mean "{meant}"?' if meant else "Remove it."
            self.report("json-unknown-field", path, "is not a field, so it is ignored", hint, level="info")

    def _index(self, text: str) -> None:
        """Note each value's line and each repeated key, which `json` does not tell, and refuse deep nesting."""
        line = 1
        path: list[str | int] = []
        awaits_key = False
        for match in _TOKEN.finditer(text):
            token = match[0]
            if token == "\n":
                line += 1
            elif token in "}]":
                del path[-1:]
                awaits_key = False
            elif token == ",":
                if path and isinstance(path[-1], int):
                    path[-1] += 1
                else:
                    awaits_key = bool(path)
            elif awaits_key:
                path[-1], awaits_key = _key(token), False
                self._note_key(tuple(path), line)
            else:
                self.lines.setdefault(tuple(path[:_DEEPEST_FIELD]), line)
                if token in "{[":
                    awaits_key = token == "{"
                    path.append("" if awaits_key else 0)
                    if len(path) > limits.JSON_DEPTH:
                        raise json.JSONDecodeError(f"nested more than {limits.JSON_DEPTH} deep", text, match.start())

    def _note_key(self, path: Path, line: int) -> None:
        if len(path) <= _DEEPEST_FIELD:
            if path in self.lines:
                self.repeated.add(path)
            self.lines[path] = line


class JsonObject:
    """One object. A field that `restricts` agents is fatal when unreadable; any other is then left out."""

    def __init__(self, file: JsonFile, path: Path, values: dict[str, Any]) -> None:
        self.file = file
        self.path = path
        self.values = values
        self.asked: dict[str, bool] = {}
        """The keys that the reader knows here, and whether each restricts."""
        file.objects.append(self)

    def get(self, key: str, kind: type[T], *, required: bool = False, restricts: bool = False) -> T | None:
        value = self.values.get(key)
        path, self.asked[key] = (*self.path, key), restricts
        if restricts and path in self.file.repeated:
            hint = "Keep one of them: readers differ on which counts."
            self.file.report("json-parse-error", path, "is given more than once", hint, fatal=True)
        if isinstance(value, kind):
            return value
        if value is not None:
            self.file.report_type(path, value, kind, fatal=restricts)
        elif required:
            self.file.report("json-missing-field", path, "is missing", f'Add "{key}", as {_KINDS[kind]}.')
        return None

    def text(self, key: str, *, required: bool = False, restricts: bool = False) -> str:
        return self._clean((*self.path, key), self.get(key, str, required=required, restricts=restricts) or "")

    def amount(self, key: str) -> float | None:
        """A required limit."""
        number = self.get(key, float, required=True, restricts=True)
        if number is None or 0 <= number < math.inf:
            return number
        self.file.report("json-invalid-type", (*self.path, key), f"is {number:g}", "Make it 0 or more.", fatal=True)
        return None

    def child(self, key: str, *, required: bool = False, restricts: bool = False) -> "JsonObject | None":
        values = self.get(key, dict, required=required, restricts=restricts)
        return None if values is None else JsonObject(self.file, (*self.path, key), values)

    def children(self, key: str, *, required: bool = False) -> list["JsonObject"]:
        """An array of objects, any of which may hold a restriction."""
        return [JsonObject(self.file, path, item) for path, item in self._items(key, dict, required, restricts=True)]

    def texts(self, key: str, *, required: bool = False, restricts: bool = False) -> dict[Path, str]:
        items = self._items(key, str, required, restricts=restricts)
        return {path: text for path, item in items if (text := self._clean(path, item))}

    def _clean(self, path: Path, text: str) -> str:
        if "\ufffd" in text:
            self.file.report("json-parse-error", path, "is not valid UTF-8", SAVE_AS_UTF_8, fatal=True)
        return well_formed(text).strip()

    def _items(self, key: str, kind: type[T], required: bool, *, restricts: bool) -> Iterator[tuple[Path, T]]:
        for index, item in enumerate(self.get(key, list, required=required, restricts=restricts) or ()):
            if isinstance(item, kind):
                yield (*self.path, key, index), item
            else:
                self.file.report_type((*self.path, key, index), item, kind, fatal=restricts)


def _key(token: str) -> str:
    try:
        return str(json.loads(token)) if "\\" in token else token[1:-1]
    except ValueError:  # the real parse will say what is wrong
        return token
