"""Noting which statements of the app run, by giving its functions code with a probe before each statement.

A trace function would do it too, but it halves the speed of all Python, the framework's and ours included.
"""

import ast
import gc
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any
from unittest.mock import patch

Function = ast.FunctionDef | ast.AsyncFunctionDef

# A probe is written as a call of `add` on this text, which is then swapped for a set in the compiled code.
_PLACEHOLDER = "the lines that wci_sim has seen run"


class _Numbers(set[int]):
    """The constants of a code object must be hashable."""

    __hash__ = object.__hash__  # type: ignore[assignment]


class ProbedFile:
    def __init__(self, path: str, source: bytes) -> None:
        self.source = source
        self.run = _Numbers()
        """The lines that have run, and the negated line of each `if` without `else` whose test has failed."""
        self.lines: set[int] = set()
        """Those with a probe."""
        self.unmeasured: set[int] = set()
        """Those of functions that were not compiled from this source as it is, as when an import hook rewrote them."""
        with warnings.catch_warnings(action="ignore"):  # Its import has given them.
            tree = ast.parse(source)
            plain = compile(tree, path, "exec", dont_inherit=True)
            self._add_probes(tree, is_in_function=False)
            probed = self._bound(compile(tree, path, "exec", dont_inherit=True))
        by_name = {(code.co_qualname, code.co_firstlineno): code for code in _all_code(probed)}
        self._probed = {
            code: by_name.get((code.co_qualname, code.co_firstlineno), code)
            for code in _all_code(plain)
            if code is plain or code.co_name.isidentifier()
        }
        self._plain = {probed: plain for plain, probed in self._probed.items()}

    def with_probes(self, code: CodeType) -> CodeType:
        if code in self._probed or not code.co_name.isidentifier():
            return self._probed.get(code, code)
        self.unmeasured.update(line or 0 for _, _, line in code.co_lines())
        probed = _with_constants(code, lambda each: self.with_probes(each) if isinstance(each, CodeType) else each)
        self._plain[probed] = code
        return probed

    def without_probes(self, code: CodeType) -> CodeType:
        return self._plain.get(code, code)

    def _add_probes(self, node: Any, *, is_in_function: bool) -> None:
        is_in_function |= isinstance(node, Function)
        for field in ("body", "orelse", "finalbody", "handlers", "cases"):
            block = []
            for child in getattr(node, field, ()):
                self._add_probes(child, is_in_function=is_in_function)
                if is_in_function and _does_something(child):
                    self.lines.add(child.lineno)
                    block.append(_probe(child.lineno))
                block.append(child)
            if block:
                setattr(node, field, block)
        if is_in_function and isinstance(node, ast.If) and not node.orelse:
            node.orelse = [_probe(-node.lineno)]

    def _bound(self, code: CodeType) -> CodeType:
        def bound(constant: object) -> object:
            if isinstance(constant, CodeType):
                return self._bound(constant)
            return self.run if isinstance(constant, str) and constant == _PLACEHOLDER else constant

        return _with_constants(code, bound)


def _with_constants(code: CodeType, change: Callable[[object], object]) -> CodeType:
    return code.replace(co_consts=tuple(map(change, code.co_consts)))


def _does_something(node: ast.AST) -> bool:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    is_declaration = isinstance(node, Function | ast.Global | ast.Nonlocal)
    return isinstance(node, ast.stmt) and not (is_docstring or is_declaration)


def _probe(number: int) -> ast.stmt:
    place: Any = {"lineno": abs(number), "col_offset": 0}
    add = ast.Attribute(ast.Constant(_PLACEHOLDER, **place), "add", ast.Load(), **place)
    return ast.Expr(ast.Call(add, [ast.Constant(number, **place)], [], **place), **place)


def _all_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _all_code(constant)


_compiled = lru_cache(maxsize=256)(ProbedFile)


@contextmanager
def probing(is_wanted: Callable[[str], bool]) -> Iterator[dict[str, ProbedFile]]:
    """Gives the wanted files by their paths. Those that are imported meanwhile are added."""
    files: dict[str, ProbedFile] = {}
    passed_over: set[str] = set()

    def with_probes(code: CodeType) -> CodeType:
        if (path := code.co_filename) not in files and path not in passed_over:
            if is_wanted(path) and (file := _read(path)):
                files[path] = file
            else:
                passed_over.add(path)
        return files[path].with_probes(code) if path in files else code

    def without_probes(code: CodeType) -> CodeType:
        return files[code.co_filename].without_probes(code) if code.co_filename in files else code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        return (code := plain_code(loader, name)) and with_probes(code)

    plain_code = SourceFileLoader.get_code
    try:
        _change_functions(with_probes)
        with patch.object(SourceFileLoader, "get_code", get_code):
            yield files
    finally:
        if files:
            _change_functions(without_probes)


def _read(path: str) -> ProbedFile | None:
    try:
        file = _compiled(path, Path(path).read_bytes())
    except (OSError, SyntaxError, ValueError, RecursionError):
        return None
    file.run.clear()
    file.unmeasured.clear()
    return file


def _change_functions(change: Callable[[CodeType], CodeType]) -> None:
    gc.unfreeze()  # The collector does not list what a program has frozen.
    for function in [each for each in gc.get_objects() if type(each) is FunctionType]:
        if (code := change(old := function.__code__)) is not old:
            function.__code__ = code
