"""CSS selectors as Playwright reads them: they reach into open shadow trees, and stay inside the element searched."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from wci_sim.dom import Element, ParentNode, ShadowRoot
from wci_sim.dom.css.tokens import component_values, significant, split, written
from wci_sim.errors import DomError

_COMBINATORS = (">", "+", "~")


def elements_in(root: ParentNode) -> list[Element]:
    """Those of its own tree, and then those of each shadow tree in it."""
    found, pending = [], [root]
    while pending:
        own = (tree := pending.pop()).query_selector_all("*")
        found += own
        hosts = [tree, *own] if isinstance(tree, Element) else own
        pending += [host.shadow_root for host in reversed(hosts) if host.shadow_root is not None]
    return found


def select(root: ParentNode, selector: str) -> list[Element]:
    elements, found = elements_in(root), set[ParentNode]()
    for tokens in split(component_values(selector), ","):
        if not (words := significant(tokens)) or words[-1] in _COMBINATORS:
            raise DomError("SyntaxError", f"{selector!r} is not a valid selector")
        reached: set[ParentNode] = {root}
        combinator = ""
        for is_between, run in groupby(tokens, lambda token: token.type == "whitespace" or token in _COMBINATORS):
            text = written(list(run))
            if is_between:
                combinator = text
            elif text != ":scope":
                root.query_selector(text)  # It raises for a bad one, even where there is nothing to match.
                matching = (each for each in elements if each.matches(text))
                reached = {each for each in matching if not reached.isdisjoint(_related(each, combinator))}
        found |= reached
    return [each for each in elements if each in found]


def _related(element: Element, combinator: str) -> Iterable[object]:
    """What may stand to the left of the combinator."""
    match combinator:
        case ">":
            return [next(_around(element), None)]
        case "+":
            return [element.previous_element_sibling]
        case "~":
            return element.siblings(-1)
    return _around(element)


def _around(element: Element) -> Iterator[ParentNode]:
    node: ParentNode | None = element
    while node is not None and (node := node.parent_node) is not None:
        node = node.host if isinstance(node, ShadowRoot) else node
        if node is not None:
            yield node
