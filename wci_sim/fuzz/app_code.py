"""The app's own Python: which branches a step reached first, its constants, and the lines that no step reached."""

import ast
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from coverage import Coverage, CoverageException

import wci_sim
from wci_sim.errors import UsageError

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_CODE = re.compile(r"(?!(?:POST|PATCH|DELETE|HEAD|OPTIONS|UTF-8)$)[A-Z][A-Z\d-]{3,29}")
_LONGEST_CONSTANT = 40
_TESTS_TEXT = ("startswith", "endswith")


class Lines(NamedTuple):
    """Those in the functions of one file."""

    reached: int
    missed: list[int]


class AppCode:
    """It is all code that is not installed, or else the packages and folders in `source`."""

    def __init__(self, source: Sequence[str] = ()) -> None:
        self.branch_count = 0
        """How many jumps from line to line the steps have made for the first time."""
        self._places = [place for name in source for place in _places_of(name)]
        libraries = ["*/site-packages/*", "*/dist-packages/*", f"{Path(wci_sim.__file__).parent}/*"]
        include = [f"{place}/*" if place.is_dir() else str(place) for place in self._places]
        self._coverage = Coverage(
            data_file=None, config_file=False, branch=True, include=include or None, omit=None if include else libraries
        )
        self._coverage.set_option("run:core", "ctrace")
        self._coverage.set_option("run:disable_warnings", ["no-data-collected", "trace-changed", "already-imported"])
        self._arcs: dict[str, set[object]] = {}
        self._files: dict[str, _File] = {}
        self._constants: list[str] = []
        self._codes: list[str] = []
        self._is_measuring = False

    def start(self) -> None:
        self._coverage.start()
        self._is_measuring = True

    def stop(self) -> None:
        if self._is_measuring:
            self._is_measuring = False
            self._coverage.stop()

    @contextmanager
    def watching(self) -> Iterator[None]:
        """What runs inside is the app. An invariant, say, runs outside."""
        self._take_arcs()
        yield
        for path, count in self._take_arcs().items():
            self.branch_count += count
            if path not in self._files:
                self._add_with_its_package(path)
            self._constants += self._files[path].constants_of_new(self._coverage.get_data().lines(path) or ())

    def take_constants(self) -> tuple[list[str], list[str]]:
        """What the functions that have newly run compare with, and what looks like a code in files newly met."""
        taken, self._constants, self._codes = (self._constants, self._codes), [], []
        return taken

    def lines(self) -> dict[str, Lines]:
        found = {}
        for path, file in sorted(self._files.items()):
            with suppress(CoverageException, OSError):
                _, statements, _, missing, _ = self._coverage.analysis2(path)
                if inside := file.function_lines.intersection(statements):
                    missed = sorted(inside.intersection(missing))
                    found[path.removeprefix(f"{Path.cwd()}{os.sep}")] = Lines(len(inside) - len(missed), missed)
        return found

    def _take_arcs(self) -> dict[str, int]:
        """The public way to the arcs goes through SQLite, which is too slow for every step."""
        collector: Any = self._coverage._collector
        counts = {}
        for path, arcs in list(collector.data.items()) if self._is_measuring else ():
            if arcs and (new := arcs - self._arcs.setdefault(path, set())):
                self._arcs[path] |= new
                counts[path] = len(new)
        return counts

    def _add_with_its_package(self, path: str) -> None:
        """A module of the app in which nothing has run is the most worth telling of."""
        folder = Path(path).parent
        loaded = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
        is_app = (folder / "models.py").is_file() or any(map(folder.is_relative_to, self._places))
        beside = sorted(each for each in loaded if each and Path(each).parent == folder) if is_app else []
        for each in (path, *beside):
            if each not in self._files:
                self._files[each] = _File(each)
                self._codes += self._files[each].codes()


class _File:
    def __init__(self, path: str) -> None:
        try:
            self._tree = ast.parse(Path(path).read_bytes())
        except (OSError, SyntaxError, ValueError):  # A compiled template has the name of its source.
            self._tree = ast.parse("")
        self._functions = [each for each in ast.walk(self._tree) if isinstance(each, _Function)]
        self._unread = {function: _own_lines(function) for function in self._functions}

    @cached_property
    def function_lines(self) -> set[int]:
        return {line for function in self._functions for line in _own_lines(function)}

    def codes(self) -> list[str]:
        texts = (each.value for each in ast.walk(self._tree) if isinstance(each, ast.Constant))
        return [text for text in texts if isinstance(text, str) and _CODE.fullmatch(text)]

    def constants_of_new(self, lines: Iterable[int]) -> list[str]:
        reached = set(lines)
        new = [function for function, own in self._unread.items() if not own.isdisjoint(reached)]
        for function in new:
            del self._unread[function]
        return [text for function in new for node in _own_nodes(function) for text in self._tested_by(node)]

    @cached_property
    def _globals(self) -> dict[str, ast.expr]:
        assignments = (each for each in self._tree.body if isinstance(each, ast.Assign | ast.AnnAssign))
        targets = ((each.target if isinstance(each, ast.AnnAssign) else each.targets[0], each) for each in assignments)
        return {name.id: each.value for name, each in targets if isinstance(name, ast.Name) and each.value}

    def _tested_by(self, node: ast.AST) -> Iterator[str]:
        match node:
            case ast.Compare(left, _, others):
                operands = [left, *others]
            case ast.MatchValue(value) | ast.Subscript(ast.Name() as value):
                operands = [value]
            case ast.Call(ast.Attribute(ast.Name() as value, "get")):
                operands = [value]
            case ast.Call(ast.Attribute(_, name), operands) if name in _TESTS_TEXT:
                pass
            case _:
                return
        for operand in operands:
            yield from _texts_in(self._globals.get(operand.id, operand) if isinstance(operand, ast.Name) else operand)


def _texts_in(node: ast.expr | None) -> Iterator[str]:
    match node:
        case ast.Constant(bool()):
            pass
        case ast.Constant(int(number)) if abs(number) < 2**64:
            yield from map(str, (number, number + 1, number - 1))
        case ast.Constant(float() | str() as value) if len(text := str(value)) <= _LONGEST_CONSTANT:
            yield from [text] if text and text not in ("GET", "POST") else ()
        case ast.Tuple(members) | ast.List(members) | ast.Set(members) | ast.Dict(members):
            for member in members:
                yield from _texts_in(member)


def _own_nodes(function: _Function) -> Iterator[ast.AST]:
    """Without what is in the functions inside it, such as the views in a factory."""
    pending: list[ast.AST] = [*function.body]
    for node in pending:
        if not isinstance(node, _Function):
            yield node
            pending += ast.iter_child_nodes(node)


def _own_lines(function: _Function) -> set[int]:
    return {node.lineno for node in _own_nodes(function) if isinstance(node, ast.stmt)}


def _places_of(name: str) -> list[Path]:
    if Path(name).exists():
        return [Path(name).resolve()]
    with suppress(ImportError, ValueError):
        if (spec := find_spec(name)) and (places := spec.submodule_search_locations or [spec.origin or ""]):
            return [Path(place).resolve() for place in places]
    raise UsageError(f"the source {name!r} is no folder, file or module")
