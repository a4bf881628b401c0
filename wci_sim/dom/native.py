"""The native parser, and the only module that knows it.

A native tree is never changed. Python nodes are made from it on demand and hold the changes, so a document and all its
forks share one tree.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from operator import attrgetter
from typing import TypeAlias

import turbohtml

from wci_sim.dom import charsets
from wci_sim.dom.memory import Weight

NativeNode: TypeAlias = turbohtml.Node
NativeElement: TypeAlias = turbohtml.Element
Text = turbohtml.Text
XPath = turbohtml.XPath
CData = turbohtml.CData
Doctype = turbohtml.Doctype
Comment = turbohtml.Comment
ProcessingInstruction = turbohtml.ProcessingInstruction

HTML = "http://www.w3.org/1999/xhtml"
SVG = "http://www.w3.org/2000/svg"
MATHML = "http://www.w3.org/1998/Math/MathML"

HTML_NAMESPACE = turbohtml.Namespace.HTML

_CONTEXT_PREFIXES = {SVG: "svg ", MATHML: "math "}
LISTED = "button,fieldset,input,object,output,select,textarea"
_MAYBE_MISNESTED = f":is({LISTED}):not(form *, [form]), form form"


class Source:
    """One parsed page."""

    def __init__(self, markup: str | bytes, encoding: str | None) -> None:
        self._markup, self._weight = markup, Weight(len(markup))
        self.root = turbohtml.parse(
            markup,
            encoding=encoding if isinstance(markup, bytes) else None,
            scripting=True,
            allow_declarative_shadow_roots=False,  # They are attached afterwards, as a script would.
        )
        self.charset = self.root.encoding or "UTF-8"
        templates = self.root.select_one("template")
        self._inert = frozenset(self.root.select("template *")) if templates else frozenset()
        self.has_templates = templates is not None

    @cached_property
    def size(self) -> int:
        """How many elements it has."""
        return len(self.root.select("*"))

    @cached_property
    def tags(self) -> set[str]:
        return set(map(attrgetter("tag"), self.root.select("*")))

    @property
    def memory(self) -> int:
        """About how much memory it takes."""
        return 10 * len(self._markup)

    def decoded(self) -> str:
        if isinstance(self._markup, str):
            return self._markup
        return charsets.decode_without_mark(self._markup, self.charset)

    def select(self, root: NativeNode, css: str) -> list[NativeElement]:
        """The descendants of `root` that match, apart from template content."""
        found = root.select(css)
        return [element for element in found if element not in self._inert] if self._inert else found

    def text(self, root: NativeNode) -> str | None:
        """The text below `root`, or None where the native answer would include template content."""
        if self.has_templates and (root.select_one("template") or getattr(root, "tag", "") == "template"):
            return None
        return root.text

    @cached_property
    def form_pointers(self) -> dict[NativeElement, NativeElement]:
        """The form that was open when each control was parsed, for pages where that may not be its ancestor.

        https://html.spec.whatwg.org/multipage/parsing.html#form-element-pointer
        """
        forms = self.select(self.root, "form")
        suspects = self.select(self.root, _MAYBE_MISNESTED) if forms else []
        if not suspects or max(map(_position, suspects)) < min(map(_position, forms)):
            return {}
        starts = [(_position(element), element) for element in forms + self.select(self.root, LISTED)]
        ends = [(position, None) for position in self._form_end_tags()]
        pointers, open_form = {}, None
        for _, element in sorted([*starts, *ends], key=lambda mark: mark[0]):
            if element is None or element.tag == "form":
                open_form = element
            elif open_form is not None:
                pointers[element] = open_form
        return pointers

    def _form_end_tags(self) -> Iterator[tuple[int, int]]:
        inert_depth = 0
        for token in turbohtml.tokenize(self.decoded(), capture_attributes=False):
            tag = token.tag
            if tag in ("template", "noscript"):
                inert_depth = max(0, inert_depth + (1 if token.type is turbohtml.TokenType.START_TAG else -1))
            elif tag == "form" and not inert_depth and token.type is turbohtml.TokenType.END_TAG:
                yield token.line, token.col


def _position(element: NativeElement) -> tuple[int, int]:
    return element.position or (0, 0)


def parse_fragment(markup: str, context: str, namespace: str) -> NativeNode:
    """A node whose children are `markup` as parsed inside an element named `context`."""
    try:
        return turbohtml.parse_fragment(markup, _CONTEXT_PREFIXES.get(namespace, "") + context, scripting=True)
    except ValueError:  # A custom element, which parses its content as any block does.
        return turbohtml.parse_fragment(markup, "div", scripting=True)


def is_quirky(doctype: str) -> bool:
    """Whether a page with this doctype is in quirks mode, the one mode in which a table nests in a paragraph."""
    return turbohtml.parse(f"{doctype}<p><table>").select_one("p table") is not None


def namespace_of(element: NativeElement) -> str:
    namespace = element.namespace
    if namespace is HTML_NAMESPACE:
        return HTML
    return SVG if namespace is turbohtml.Namespace.SVG else MATHML


def html_among(elements: list[NativeElement]) -> list[NativeElement]:
    return [each for each in elements if each.namespace is HTML_NAMESPACE]


def attributes_of(element: NativeElement) -> dict[str, str]:
    # `attrs` splits token lists such as `class`; `attr` gives them as written.
    read = element.attr
    return {name: read(name) for name in element.attrs}  # type: ignore[misc]


def attribute_names(element: NativeElement) -> tuple[str, ...]:
    return tuple(element.attrs)


def children_of(node: NativeNode) -> Iterable[NativeNode]:
    """The node's children; a template has none."""
    return () if content_of(node) is not None else node


def content_of(node: NativeNode) -> NativeNode | None:
    """A template's content."""
    first = next(iter(node), None)
    return first if type(first) is turbohtml.DocumentFragment else None
