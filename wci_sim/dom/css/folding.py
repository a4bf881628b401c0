"""Folding parsed subtrees into text, styled on the way down, without making their elements."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from wci_sim import limits
from wci_sim.dom import native
from wci_sim.dom.css.computed import Style
from wci_sim.dom.css.contexts import Context, likeness_of
from wci_sim.dom.css.rules import RuleIndex
from wci_sim.dom.node import STATE_CHANGED
from wci_sim.dom.search import Search

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.element import Element

Finish = Callable[[Any, str, Style, str], str]
"""From an element's key, which is also its `Reader`, its tag, its style and the text of its content, to its text."""

_PLAIN_NAME = re.compile(r"\[[a-z][\w-]*").fullmatch


class Folding:
    """Valid until the page changes. `Observer.style_changed` is not called for an element that was only folded."""

    def __init__(self, document: Document, kept: Iterable[Element], tags: Container[str], finish: Finish) -> None:
        """The `kept` elements are never folded. An inline element is only its content, unless it has one of `tags`."""
        self._document, self._styles, self._tags, self._finish = document, document.styles, tags, finish
        self._kept: set[object] = set()
        for each in kept:
            element: Element | None = each
            while element is not None and element.key not in self._kept:
                self._kept.add(element.key)
                element = element.flat_parent
        self._styles.refresh()
        self._unusual = set(_unusual_under(self._styles._scopes.matcher(document).index).keys(document))

    def parts(self, element: Element) -> Iterator[str | Element]:
        """As `Element.flat_parts`, with text only where it shows, and what can be folded as its text."""
        shows_text = self._styles.of(element).shows_text
        if element._source is None or element._drift > STATE_CHANGED or self._document.has_shadow_trees:
            yield from (part for part in element.flat_parts() if shows_text or not isinstance(part, str))
            return
        context, run = self._styles._known[element._source], list[object]()
        for node in element._source:
            if node in self._kept:
                yield self._fold(run, context)
                yield self._document.element_for(node)
                run = []
            else:
                run.append(node)
        yield self._fold(run, context)

    def _fold(self, nodes: Iterable[Any], context: Context) -> str:
        """It recurses, since the parser nests elements only so deep."""
        text, plans, around = "", context.plans, context.style
        for node in nodes:
            kind = type(node)
            if kind is native.Text:
                if around.shows_text:
                    text += node.data
            elif kind is native.NativeElement:
                tag = node.tag
                plan = None if node in self._unusual else plans.get((tag, node.attr("class")))
                inner = (plan and plan.outcome) or self._context(node, context, plan)
                style = inner.style
                if not style.is_rendered:
                    continue
                if style.display == "inline" and tag not in self._tags and style.white_space is around.white_space:
                    text += self._fold(node, inner)
                else:
                    text += self._finish(node, tag, style, self._fold(node, inner))
        return text

    def _context(self, node: Any, parent: Context, plan: Any) -> Context:
        element = self._document.element_for(node)
        if plan is None:
            likeness = likeness_of(element, parent.matcher.index)
            plan = parent.plans.get(likeness) or parent.matcher.plan(parent, likeness)
            if node not in self._unusual:
                parent.plans[likeness[:2]] = plan
        return plan.outcome or self._styles._carry_out(plan, element)


@lru_cache(maxsize=limits.KEPT_SHEETS)
def _unusual_under(index: RuleIndex) -> Search:
    """The elements whose tag and classes do not tell which of these rules can match them. An `a` is taken as a link."""
    names = {each for each in index.features if each[:1] == "["} - {"[class", "[href"}
    if any(each[:1] == "#" for each in index.features):
        names.add("[id")
    attributes = sorted(f"{name}]" if _PLAIN_NAME(name) else "*" for name in names)
    return Search(",".join([*attributes, "svg", "a:not([href])", "[href]:not(a)"]))
