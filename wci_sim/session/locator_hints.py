"""What to say when a locator finds no element, or several."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from heapq import nlargest

from wci_sim.bridge.refusal import quoted
from wci_sim.dom import Document, Element
from wci_sim.semantics import roles
from wci_sim.semantics.names import tidy
from wci_sim.semantics.piercing import elements_in
from wci_sim.semantics.queries import Finder, LocatorCall
from wci_sim.session.locator_text import written
from wci_sim.wording import listed, shortened

_NEAREST = 5
_LISTED = 10
_COMPARED_LENGTH = 80


def too_many(found: Sequence[Element]) -> str:
    lines = [f"nth({at}): {_described(each)}" for at, each in enumerate(found[:_LISTED])]
    lines += [f"and {len(found) - _LISTED:,} more"] * (len(found) > _LISTED)
    return "\n  ".join([f"matches {len(found)} elements. Narrow it with filter(), exact=True or nth():", *lines])


def why_not(document: Document, calls: Sequence[LocatorCall], found: Element | None) -> str:
    """Where nothing matches, it tells of the first link of the chain that finds nothing."""
    if found is not None:
        return f"It matches {_described(found)}."
    finder = Finder(document)
    count = next(count for count in range(len(calls)) if not finder.find(calls[: count + 1]))
    method, argument, options = calls[count]
    scopes = finder.find(calls[:count])
    wanted = next((options[name] for name in ("name", "has_text") if name in options), argument)
    wanted = str(getattr(wanted, "pattern", wanted)).lower()[:_COMPARED_LENGTH]
    candidates = scopes if method in ("filter", "nth") else [each for scope in scopes for each in elements_in(scope)]

    def nearness(element: Element) -> float:
        role, bonus = roles.role_of(element) if method == "get_by_role" else None, 0.0
        if method == "get_by_role":
            texts, bonus = finder.texts_for(method, element) if role else [], 0.45 if role == argument else -0.45
        elif method.endswith("locator"):
            texts = [element.local_name, f"#{element.id}", *(f".{name}" for name in element.class_list)]
        elif method in ("filter", "nth"):
            texts, bonus = [finder.text(element)], 1
        else:
            is_wrapper = method == "get_by_text" and len(element.child_nodes) == element.child_element_count
            texts = [] if is_wrapper and element.children else finder.texts_for(method, element)
        cut = (tidy(text[:1000]).lower()[:_COMPARED_LENGTH] for text in texts)
        return max((SequenceMatcher(None, wanted, text).ratio() + bonus for text in cut), default=0)

    scores = {each: score for each in candidates if (score := nearness(each)) > 0.2}
    nearest = list(map(_described, nlargest(_NEAREST, scores, scores.__getitem__)))
    missing = f"Nothing matches {written(calls[: count + 1])} at {document.url}"
    return f"{missing}. The nearest are:\n  " + listed(nearest, separator="\n  ") if nearest else f"{missing}."


def _described(element: Element) -> str:
    document, role = element.owner_document, roles.role_of(element)
    finder, mask = Finder(document), document.secrets.mask
    name = roles.name_of(element) or mask(tidy(finder.text(element)))
    shown = ("id", "class", "name", "placeholder", "data-testid")
    attributes = "".join(f" {each}={quoted(mask(tidy(text)))}" for each in shown if (text := element.attr(each)))
    words = [role, name and quoted(name), f"<{element.local_name}{attributes}>"]
    if item := next((each for each in element.ancestors() if roles.role_of(each) in ("listitem", "row")), None):
        words.append(f"in {shortened(mask(tidy(item.inner_text)), 40)!r}")
    obstacle = document.styles.obstacle(element) or (not roles.is_exposed(element) and "it is aria-hidden")
    return " ".join(filter(None, words)) + (f" ({obstacle})" if obstacle else "")
