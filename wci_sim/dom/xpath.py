"""XPath 1.0, by the native parser's engine: https://www.w3.org/TR/1999/REC-xpath-19991116/

The engine reads only native trees, and knows neither the DOM's namespaces nor its rules for letter case. So it is given
a copy of the tree in which each name is a code, and an expression in which each name is that code too. For most
expressions a plain HTML name can be its own code, and then unchanged markup is copied natively.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from copy import deepcopy
from functools import lru_cache
from itertools import dropwhile, takewhile
from typing import Any, NamedTuple, TypeAlias

from wci_sim.dom import native
from wci_sim.dom.element import Element
from wci_sim.dom.inert import XmlDocument
from wci_sim.dom.namespaces import XML, XMLNS, split_attribute
from wci_sim.dom.node import Comment, Node, ProcessingInstruction, Text
from wci_sim.dom.text import ascii_lower, split_tokens
from wci_sim.errors import DomError

Found: TypeAlias = Node | tuple[Element, str]
"""A node, or an element and the name of its attribute."""

_NAME = r"[^\W\d][\w.·-]*+"
_TOKEN = re.compile(rf"""\s*+("[^"]*"|'[^']*'|[\d.]++|(?:{_NAME}:(?!:))?(?:{_NAME}|\*)|::|//|[!<>]=|\S)""")
_BEFORE_OPERANDS = frozenset(split_tokens("@ :: ( [ , / // | + - = != < <= > >="))
_NAME_FUNCTIONS = ("namespace-uri", "local-name", "name")
_FUNCTIONS = frozenset(
    split_tokens("""
        boolean ceiling comment concat contains count false floor id lang last local-name name namespace-uri node
        normalize-space not number position processing-instruction round starts-with string string-length substring
        substring-after substring-before sum text translate true
    """)
)
_IS_PLAIN = re.compile(r"[a-z][a-z0-9_.-]*").fullmatch
_WAYS_OUT = re.compile(r"\.\.|id|lang|parent|(?:ancestor|following|preceding).*").fullmatch
# The engine's `id()` and `lang()` look for these.
_KEPT_NAMES = {("", "id"): "id", (XML, "lang"): "lang"}


class _Token(NamedTuple):
    text: str
    kind: str
    """`element` or `attribute` for a test of names, `function`, `axis`, `root` for a path's first slash, or empty."""


class Expression(NamedTuple):
    tokens: tuple[_Token, ...]

    @property
    def prefixes(self) -> list[str]:
        tests = (text for text, kind in self.tokens if kind in ("element", "attribute"))
        return list(dict.fromkeys(text.partition(":")[0] for text in tests if ":" in text))

    @property
    def needs_codes(self) -> bool:
        """Whether it asks about namespaces, or for a name that is not plain."""
        names = (text for text, kind in self.tokens if kind in ("element", "attribute") and text != "*")
        functions = {text for text, kind in self.tokens if kind == "function"}
        return not all(map(_IS_PLAIN, map(ascii_lower, names))) or bool(functions & {"lang", "namespace-uri"})

    @property
    def looks_outside(self) -> bool:
        """Whether it may need more than its context node and what that holds."""
        named = (text for text, kind in self.tokens if kind not in ("element", "attribute"))
        return any(kind == "root" for _, kind in self.tokens) or any(map(_WAYS_OUT, named))

    @property
    def may_run_away(self) -> bool:
        """Whether a search may start again for each node that a predicate tests."""
        inside = dropwhile("[".__ne__, (text for text, _ in self.tokens))
        return not {"/", "//", "::", "..", "id"}.isdisjoint(inside)


@lru_cache(maxsize=64)
def read_expression(text: str) -> Expression:
    """Raises a `SyntaxError`. https://www.w3.org/TR/1999/REC-xpath-19991116/#exprlex"""
    words, tokens, awaits_operand = _TOKEN.findall(text.rstrip()), list[_Token](), True
    for at, (word, following) in enumerate(zip(words, [*words[1:], ""], strict=False)):
        kind, before = "", words[max(at - 2, 0) : at]
        is_name = word == "*" or word[0] == "_" or word[0].isalpha()
        if is_name and awaits_operand:
            is_attribute = before[-1:] == ["@"] or before == ["attribute", "::"]
            kind = {"(": "function", "::": "axis"}.get(following, "attribute" if is_attribute else "element")
        elif word in ("/", "//") and awaits_operand:
            kind = "root"
        if kind == "function" and word not in _FUNCTIONS:
            raise _syntax_error(text)
        tokens.append(_Token(word, kind))
        awaits_operand = not awaits_operand if is_name else word in _BEFORE_OPERANDS
    try:
        native.XPath(text.replace(":*", ":any") if ":*" in text else text)
    except ValueError:
        raise _syntax_error(text) from None
    return Expression(tuple(tokens))


def _syntax_error(text: str) -> DomError:
    return DomError("SyntaxError", f"The string '{text[:200]}' is not a valid XPath expression.")


class TreeCopy:
    """A tree as the engine reads it. It holds until the tree changes."""

    def __init__(self, root: Node, hidden: Collection[Node], *, codes_all: bool) -> None:
        self._codes_all = codes_all
        self._codes = dict(_KEPT_NAMES) if codes_all else {}
        self._namespaces: dict[str, int] = {}
        self._names = {"id": ("", "id", "id"), "lang": (XML, "lang", "xml:lang")} if codes_all else {}
        """By code, the answer to each of `_NAME_FUNCTIONS`."""
        self._attribute_names: dict[tuple[Element, str], str] = {}
        self._is_document = root.node_type == Node.DOCUMENT_NODE
        self._document = native.Source("", None).root
        self._copies: dict[Node, Any] = {root: self._document} if self._is_document else {}
        top: list[Any] = []
        pending: list[tuple[Node, Any]] = [(each, top) for each in (root.child_nodes if self._is_document else [root])]
        for node, parent in pending:
            source = None if codes_all or hidden else _plain_source(node)
            if node not in hidden and (copy := self._copy(node) if source is None else deepcopy(source)) is not None:
                parent.append(copy)
                self._copies[node] = copy
                pending += [(child, copy) for child in (node.child_nodes if source is None else ())]
        # A text that is a tree by itself needs no document, and a native one would refuse it.
        self._document.children[0].replace_with(*(each for each in top if not isinstance(each, native.Text)))
        self._originals = {copy: node for node, copy in self._copies.items()}

    def evaluate(
        self,
        expression: Expression,
        context: Node,
        namespaces: Mapping[str, str],
        conversion: str,
        keep_going: Callable[[], None],
    ) -> list[Found] | str | float | bool:
        """`conversion` is `string`, `number`, `boolean` or empty. `keep_going` raises to end a runaway search."""
        is_html = not isinstance(context.get_root_node(), XmlDocument)
        code, met = f"{conversion}({' '.join(self._encoded(expression, namespaces, is_html))})", list[Any]()
        functions: dict[Any, Callable[..., Any]] = {
            (None, "keep-going"): lambda _: keep_going() or True,  # type: ignore[func-returns-value]
            (None, "meet"): lambda call: met.append(call.context_node) or True,  # type: ignore[func-returns-value]
            (None, "decode"): lambda _, name, part: self._names[name][int(part)] if name in self._names else name,
        }
        for each in reversed(list(takewhile(lambda node: node not in self._copies, (context, *context.ancestors())))):
            self._pair_children(each.parent_node)
        start = self._copies.get(context, self._document)
        try:
            found: Any = start.xpath(code, extensions=functions, smart_strings=True)
            if isinstance(found, list) and any(getattr(each, "is_text", False) for each in found):
                start.xpath(f"{code}[meet()]", extensions=functions)  # A text comes as a string, but is met as a node.
        except (TypeError, ValueError) as error:
            raise DomError("TypeError" if isinstance(error, TypeError) else "SyntaxError", str(error)) from None
        if not isinstance(found, list):
            return str(found) if isinstance(found, str) else found
        return list(filter(None, map(self._original, found, met or found)))

    def _original(self, found: Any, met: Any) -> Found | None:
        if not getattr(found, "is_attribute", False):
            return self._node_for(met)
        element: Any = self._node_for(found.getparent())
        return element, self._attribute_names.get((element, found.attrname), found.attrname)

    def _node_for(self, copy: Any) -> Node | None:
        if copy not in self._originals:
            for each in reversed(list(takewhile(lambda node: node not in self._originals, (copy, *copy.ancestors)))):
                self._pair_children(self._originals.get(each.parent))
        return self._originals.get(copy)

    def _pair_children(self, parent: Node | None) -> None:
        """The nodes in what was copied natively are found only when they are needed."""
        if parent in self._copies and isinstance(parent, Element):
            for child, copy in zip(parent.child_nodes, self._copies[parent].children, strict=True):
                self._copies[child], self._originals[copy] = copy, child

    def _copy(self, node: Node) -> native.NativeNode | None:
        match node:
            case Element():
                attributes = {}
                for name, value in node.attributes.items():
                    namespace, local = split_attribute(node, name)
                    if namespace != XMLNS:
                        attributes[code := self._code(namespace or "", local, name, usual="")] = value
                        self._attribute_names[node, code] = name
                code = self._code(node.namespace_uri, node.local_name, node.qualified_name, usual=native.HTML)
                return native.NativeElement(code, attributes)
            case Text():
                return native.Text(node.data)
            case Comment():
                return native.Comment(node.data)
            case ProcessingInstruction():
                return native.ProcessingInstruction(node.target, node.data)
        return native.NativeElement("fragment") if node.node_type == Node.DOCUMENT_FRAGMENT_NODE else None

    def _code(self, namespace: str, local: str, qualified: str, *, usual: str) -> str:
        if namespace == usual and _IS_PLAIN(qualified) and not self._codes_all:
            return qualified
        if (code := self._codes.get((namespace, local))) is None:
            number = self._namespaces.setdefault(namespace, len(self._namespaces))
            code = self._codes[namespace, local] = f"_n{number}-{len(self._codes)}"
            self._names[code] = namespace, local, qualified
        return code

    def _encoded(self, expression: Expression, namespaces: Mapping[str, str], is_html: bool) -> Iterator[str]:
        closers, closer, tokens = [], ")", expression.tokens
        bracket = "[keep-going()][" if expression.may_run_away else "["
        for (text, kind), following in zip(tokens, [*tokens[1:], _Token("", "")], strict=True):
            if kind in ("element", "attribute") and text != "*":
                yield self._test(text, kind, namespaces, is_html)
            elif kind == "function" and text in _NAME_FUNCTIONS:
                closer = f"), {_NAME_FUNCTIONS.index(text)})"
                yield "decode(name"
            elif kind == "root" and not self._is_document:
                yield "/node()" + text * bool(following.kind or following.text in ("@", ".", ".."))
            elif text == "(":
                closers.append(closer)
                closer = ")"
                yield text
            else:
                yield closers.pop() if text == ")" else bracket if text == "[" else text

    def _test(self, name: str, kind: str, namespaces: Mapping[str, str], is_html: bool) -> str:
        prefix, _, local = name.rpartition(":")
        namespace = namespaces.get(prefix, "") if prefix else native.HTML if is_html and kind == "element" else ""
        if local == "*":
            return f"*[starts-with(name(), '_n{self._namespaces.get(namespace)}-')]"
        in_any_case = self._codes.get((namespace, ascii_lower(local))) if is_html else None
        own = None if self._codes_all else ascii_lower(local) if is_html else local * (kind == "attribute")
        return self._codes.get((namespace, local)) or in_any_case or own or "_absent"


def _plain_source(node: Node) -> native.NativeElement | None:
    """Its native node, if that holds all its content and nothing but HTML."""
    source = node.as_parsed if isinstance(node, Element) and node.is_html and node.local_name != "template" else None
    return source if source is not None and source.select_one("math, svg, template") is None else None
