"""Writes reference.md from the package's docstrings. Run it with `make reference`."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from functools import cache, cached_property
from importlib import import_module
from itertools import pairwise
from pathlib import Path

PAGE = Path(__file__).with_suffix(".md")
MODULES = ("wci_sim", "wci_sim.tasks", "wci_sim.fuzz", "wci_sim.corpus", "wci_sim.pytest_plugin")
NOT_MADE_BY_USERS = ("Document", "Element", "Locator", "SessionMachine", "Trace")
FOR_OTHER_LAYERS = {
    "Evaluation": "NEWEST require_new",
    "PolicyEngine": "on_decision addresses check restricted needing_confirmation subjects_at commit "
    "use_confirmations count_distil",
    "Rendered": "outline list_ids as_json",
    "SessionMachine": "plan makes_mistakes allows_writes teardown check_the_first_page",
    "Summary": "NEWEST",
    "Trace": "withhold add add_plain",
    "WciBridge": "policy_for person_class hides_markers",
}
HEAD = """# API reference

Made from the docstrings by `make reference`. The members of DOM classes are the standard's, in snake_case;
[the DOM](dom.md) lists them."""

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def page() -> str:
    """Raises LookupError, with their names, if some public things have no docstring."""
    blocks, undocumented = [HEAD], []
    for module in map(import_module, MODULES):
        blocks.append(f"## {module.__name__}")
        for name in sorted(module.__all__, key=str.lower):
            thing = getattr(module, name)
            definition = _definition(module.__name__, name)
            members = dict(_members(thing)) if inspect.isclass(thing) and ".dom." not in thing.__module__ else {}
            text = ast.get_docstring(definition)
            undocumented += [name] * (not text) + [f"{name}.{each}" for each in members if members[each] is None]
            blocks += [f"### {name}", f"```\n{_wrapped(_heading(thing, definition))}\n```", text or ""]
            blocks += ["\n".join(f"- `{each}`{f': {text}' * bool(text)}" for each, text in members.items())]
    if undocumented:
        raise LookupError(f"these have no docstring: {', '.join(undocumented)}")
    return "\n\n".join(filter(None, blocks)) + "\n"


def _definition(module: str, name: str) -> Definition:
    """By following imports in the source, since a decorator may hide where a function is from."""
    found = _top_level(module)[name]
    return _definition(found, name) if isinstance(found, str) else found


@cache
def _top_level(module: str) -> dict[str, Definition | str]:
    tree = ast.parse(inspect.getsource(import_module(module)))
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom))
    homes = {alias.name: node.module for node in imports for alias in node.names}
    return homes | {node.name: node for node in tree.body if isinstance(node, Definition)}


def _own_bodies(kind: type) -> Iterator[list[ast.stmt]]:
    for base in kind.__mro__:
        if base.__module__.startswith("wci_sim.") and base.__name__ != "Forkable":
            yield _definition(base.__module__, base.__name__).body


def _heading(thing: object, definition: Definition) -> str:
    if not inspect.isclass(thing):
        return "async " * isinstance(definition, ast.AsyncFunctionDef) + _signature(definition.name, definition)
    if issubclass(thing, Exception):
        return f"class {thing.__name__}({', '.join(base.__name__ for base in thing.__bases__)})"
    if thing.__name__ in NOT_MADE_BY_USERS:
        return f"class {thing.__name__}"
    methods = (node for body in _own_bodies(thing) for node in body if isinstance(node, ast.FunctionDef))
    initialiser = next((method for method in methods if method.name == "__init__"), None)
    return f"class {_signature(thing.__name__, initialiser) if initialiser else thing.__name__}"


def _members(kind: type) -> Iterator[tuple[str, str | None]]:
    """Each public member and its docstring. A field's name and type may say enough, so it needs none."""
    seen = set(FOR_OTHER_LAYERS.get(kind.__name__, "").split())
    for body in _own_bodies(kind):
        assignments = [line for node in body if getattr(node, "name", "") == "__init__" for line in node.body]
        for node, after in pairwise([*assignments, None, *body, None]):
            target = getattr(node, "target", None) or getattr(node, "targets", [None])[0]
            name = getattr(node, "name", None) or getattr(target, "attr", None) or getattr(target, "id", "_")
            is_documented = isinstance(after, ast.Expr) and isinstance(after.value, ast.Constant)
            if name.startswith("_") or name in seen:
                continue
            if isinstance(node, ast.FunctionDef):
                is_property = isinstance(inspect.getattr_static(kind, name), property | cached_property)
                text = inspect.getdoc(getattr(kind, name))
                yield f"{name}: {_type(node.returns)}" if is_property else _signature(name, node), text and _line(text)
            elif is_documented or (isinstance(node, ast.AnnAssign) and node not in assignments):
                typed = f"{name}: {_type(node.annotation)}" if isinstance(node, ast.AnnAssign) else name
                yield typed, _line(after.value.value) if is_documented else ""
            else:
                continue
            seen.add(name)


def _signature(name: str, function: ast.FunctionDef | ast.AsyncFunctionDef) -> str:
    arguments = re.sub(
        r"^(self|cls|draw: st.DrawFn|request: pytest.FixtureRequest)(, )?", "", ast.unparse(function.args)
    ).replace("=", " = ")
    result = _type(function.returns)
    if "DrawFn" in ast.unparse(function.args):
        result = f"st.SearchStrategy[{result}]"
    return f"{name}({arguments})" + ("" if result == "None" else f" -> {result}")


def _type(annotation: ast.expr | None) -> str:
    text = "None" if annotation is None else ast.unparse(annotation).strip("'")
    return re.sub(r"^(?:Shared|Cache|Shallow)\[(.*)\]$", r"\1", text)


def _line(text: str) -> str:
    return " ".join(text.split())


def _wrapped(signature: str) -> str:
    unbroken = re.sub(r"(?<!,) | (?!\*|\w+:)", "\0", signature)
    return textwrap.fill(unbroken, 116, subsequent_indent="    ", break_long_words=False).replace("\0", " ")


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
