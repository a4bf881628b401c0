"""The underscore names of the DOM, drift among them, are for the node classes and the cascade alone."""

import ast
from pathlib import Path

import wci_sim

PACKAGE = Path(wci_sim.__file__).parent
INSIDERS = {PACKAGE / "dom", PACKAGE / "dom" / "forms", PACKAGE / "dom" / "css"}
OF_DRIFT = {"UNCHANGED", "STATE_CHANGED", "ATTRIBUTES_CHANGED", "RESHAPED"}


def is_on_self(attribute):
    return ast.unparse(attribute.value) in ("self", "cls", "super()")


def declared_in(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and is_on_self(node):
            yield node.attr


def private_names(tree):
    return {name for name in declared_in(tree) if name[0] == "_" and name[1:2] != "_"}


def reaches(tree, of_dom):
    foreign = of_dom - private_names(tree) - {"_fields"}  # Named tuples have one too.
    for node in ast.walk(tree):
        is_private = isinstance(node, ast.Attribute) and node.attr in foreign and not is_on_self(node)
        if is_private or (isinstance(node, ast.alias) and node.name in OF_DRIFT):
            yield ast.unparse(node)


def test_nothing_else_reaches_for_them():
    trees = {path: ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py")}
    of_dom = {name for path in trees if path.parent in INSIDERS for name in private_names(trees[path])}
    found = {
        (path.name, each) for path in trees if path.parent not in INSIDERS for each in reaches(trees[path], of_dom)
    }
    assert found == set()
    assert list(reaches(ast.parse("element._drift"), of_dom)) == ["element._drift"]
