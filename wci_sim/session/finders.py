"""The methods that make a locator, which a session and a locator share. They mean what they mean in Playwright."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

if TYPE_CHECKING:
    from wci_sim.session.locators import Locator

Wanted = str | re.Pattern[str]


class RoleStates(TypedDict, total=False):
    checked: bool
    disabled: bool
    expanded: bool
    include_hidden: bool
    level: int
    pressed: bool
    selected: bool


class Finders:
    def _then(self, method: str, argument: object, **options: Any) -> Locator:
        raise NotImplementedError

    def get_by_role(
        self, role: str, *, name: Wanted | None = None, exact: bool = False, **states: Unpack[RoleStates]
    ) -> Locator:
        """By ARIA role and accessible name, among what is shown."""
        if unknown := states.keys() - RoleStates.__annotations__:
            raise TypeError(f"get_by_role() got an unexpected keyword argument {min(unknown)!r}")
        return self._then("get_by_role", role, name=name, exact=exact or None, **states)

    def get_by_label(self, text: Wanted, *, exact: bool = False) -> Locator:
        """By its `label`, `aria-label` or `aria-labelledby`."""
        return self._then("get_by_label", text, exact=exact or None)

    def get_by_text(self, text: Wanted, *, exact: bool = False) -> Locator:
        """The smallest elements that hold a text."""
        return self._then("get_by_text", text, exact=exact or None)

    def get_by_placeholder(self, text: Wanted, *, exact: bool = False) -> Locator:
        """By its `placeholder`."""
        return self._then("get_by_placeholder", text, exact=exact or None)

    def get_by_alt_text(self, text: Wanted, *, exact: bool = False) -> Locator:
        """By its `alt`."""
        return self._then("get_by_alt_text", text, exact=exact or None)

    def get_by_title(self, text: Wanted, *, exact: bool = False) -> Locator:
        """By its `title`."""
        return self._then("get_by_title", text, exact=exact or None)

    def get_by_test_id(self, test_id: Wanted) -> Locator:
        """By its whole `data-testid`."""
        return self._then("get_by_test_id", test_id)

    def locator(self, selector: str, **filters: Any) -> Locator:
        """By a CSS selector. `filters` are those of `Locator.filter`."""
        return self._then("locator", selector).filter(**filters)

    def frame_locator(self, selector: str) -> Locator:
        """The page in an `iframe`, to search further."""
        return self._then("frame_locator", selector)
