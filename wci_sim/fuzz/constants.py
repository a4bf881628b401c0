"""The constants in a file of the app that are worth typing into its forms."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from wci_sim.fuzz.probes import Function

_CODE = re.compile(r"(?!(?:POST|PATCH|DELETE|HEAD|OPTIONS|UTF-8)$)[A-Z][A-Z\d-]{3,29}")
_LONGEST_CONSTANT = 40
_TESTS_TEXT = ("startswith", "endswith")


class Constants:
    def __init__(self, source: bytes) -> None:
        self._tree = ast.parse(source)
        self._unread = {each: _own_lines(each) for each in ast.walk(self._tree) if isinstance(each, Function)}

    def codes(self) -> list[str]:
        """The texts that look like a coupon's code."""
        texts = (each.value for each in ast.walk(self._tree) if isinstance(each, ast.Constant))
        return [text for text in texts if isinstance(text, str) and _CODE.fullmatch(text)]

    def of_new_functions(self, reached: set[int]) -> list[str]:
        """What the functions with these lines compare with, unless it has been given before."""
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


def _own_nodes(function: Function) -> Iterator[ast.AST]:
    """Without what is in the functions inside it, such as the views in a factory."""
    pending: list[ast.AST] = [*function.body]
    for node in pending:
        if not isinstance(node, Function):
            yield node
            pending += ast.iter_child_nodes(node)


def _own_lines(function: Function) -> set[int]:
    return {node.lineno for node in _own_nodes(function) if isinstance(node, ast.stmt)}
