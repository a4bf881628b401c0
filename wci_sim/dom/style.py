"""An element's `style` attribute as properties: https://drafts.csswg.org/cssom/#the-cssstyledeclaration-interface

Values are kept as written, and a shorthand is not expanded.
"""

from collections.abc import Iterable
from functools import lru_cache

from wci_sim.dom.boxes import size_of
from wci_sim.dom.css.properties import Declaration, declarations
from wci_sim.dom.element import Element
from wci_sim.dom.text import ascii_lower
from wci_sim.dom.walks import flat_children

_STRETCHING = frozenset(("aspect-ratio", "min-height"))


class InlineStyle:
    def __init__(self, element: Element) -> None:
        self._element = element

    @property
    def css_text(self) -> str:
        return _serialize(self._winners().values())

    @css_text.setter
    def css_text(self, text: str) -> None:
        self._write(_winners(text).values())

    def names(self) -> list[str]:
        return list(self._winners())

    def get_property_value(self, name: str) -> str:
        found = self._winners().get(_stored(name))
        return "" if found is None else found.value

    def get_property_priority(self, name: str) -> str:
        found = self._winners().get(_stored(name))
        return "important" if found is not None and found.is_important else ""

    def set_property(self, name: str, value: str, priority: str = "") -> None:
        old = self._element.attr("style") or ""
        if (text := with_property(old, name, value, priority)) is not None:
            self._element.set_attribute("style", text)

    def remove_property(self, name: str) -> str:
        winners = self._winners()
        if (removed := winners.pop(_stored(name), None)) is None:
            return ""
        self._write(winners.values())
        return removed.value

    def computed(self, name: str) -> str:
        value = self._element.owner_document.styles.value(self._element, name := _stored(name))
        if name in ("width", "height") and not value.endswith("px") and (size := size_of(self._element)) is not None:
            # A chart takes the height of its holder, and picks its own only if that has none.
            return "0px" if (name, value) == ("height", "auto") and self._is_flat() else f"{size[name == 'height']}px"
        return value

    def _is_flat(self) -> bool:
        """Whether it is an empty `div` that nothing stretches."""
        element, styles = self._element, self._element.owner_document.styles
        if element.local_name != "div" or any(flat_children(element)) or (parent := element.flat_parent) is None:
            return False
        is_in_flow = styles.of(element).values["position"] not in ("absolute", "fixed")
        return is_in_flow and not styles.of(parent).holds_items and not styles.winners(element, _STRETCHING)

    def _winners(self) -> dict[str, Declaration]:
        return _winners(self._element.attr("style") or "")

    def _write(self, winners: Iterable[Declaration]) -> None:
        self._element.set_attribute("style", _serialize(winners))


@lru_cache(256)
def with_property(text: str, name: str, value: str, priority: str) -> str | None:
    """A style attribute's text once a property has been set in it. None if that changes nothing."""
    old = _winners(text)
    new, name = dict(old), _stored(name)
    if not value:
        new.pop(name, None)
    elif len(parsed := declarations(f"{name}:{value}")) == 1 and not parsed[0].is_important:
        new[parsed[0].name] = parsed[0]._replace(is_important=ascii_lower(priority) == "important")
    return None if new == old else _serialize(new.values())


def _stored(name: str) -> str:
    return name if name.startswith("--") else ascii_lower(name)


def _winners(text: str) -> dict[str, Declaration]:
    every = declarations(text)
    return {each.name: each for each in every} | {each.name: each for each in every if each.is_important}


def _serialize(winners: Iterable[Declaration]) -> str:
    return " ".join(f"{name}: {value}{' !important' if is_important else ''};" for name, value, is_important in winners)
