"""Locators: ways to find an element that are followed anew at each use."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from wci_sim.bridge.person_verbs import check_within_reach
from wci_sim.bridge.refusal import Refusal, kind_of
from wci_sim.bridge.shorthands import FileFields
from wci_sim.clock import deadline
from wci_sim.dom import Control, Element, LabelElement, SelectElement
from wci_sim.dom.forms.text_control import TextControl
from wci_sim.errors import LocatorError, UsageError
from wci_sim.semantics import roles
from wci_sim.semantics.queries import Finder, LocatorCall, is_visible
from wci_sim.session import locator_hints
from wci_sim.session.finders import Finders, Wanted
from wci_sim.session.locator_text import written
from wci_sim.spec.frames import find_node, id_prefix
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.results import ActionResult, WaitResult
from wci_sim.spec.verbs import FITS_AS, has_checkable_role

if TYPE_CHECKING:
    from wci_sim.session.session import Session

State = Literal["attached", "visible", "enabled", "hidden"]

TIMEOUT = 5
_ON_CONTROLS = ("check", "clear", "fill", "select", "upload")


class Locator(Finders):
    """Finds elements anew at each use. A verb waits up to `timeout` seconds for one that is shown and enabled."""

    def __init__(self, session: Session, calls: tuple[LocatorCall, ...] = ()) -> None:
        self._session, self._calls = session, calls

    def __repr__(self) -> str:
        return self._session.secrets.mask(written(self._calls))

    # Narrowing

    def _then(self, method: str, argument: object, **options: Any) -> Locator:
        options = {name: value for name, value in options.items() if value is not None}
        texts = [value for name, value in options.items() if name.endswith(("name", "text"))]
        for text in texts if method in ("filter", "nth") else (argument, *texts):
            if not isinstance(text, str if method.endswith("locator") else str | re.Pattern):
                raise UsageError(f"{method} takes a text, not {type(text).__name__}")
        return Locator(self._session, (*self._calls, LocatorCall(method, argument, options)))

    def filter(
        self,
        *,
        has_text: Wanted | None = None,
        has_not_text: Wanted | None = None,
        has: Locator | None = None,
        has_not: Locator | None = None,
        visible: bool | None = None,
    ) -> Locator:
        """Only the matches that contain, or do not contain, a text or a match of another locator."""
        if not all(isinstance(each, Locator | None) for each in (has, has_not)):
            raise UsageError("has and has_not take a locator: for a text, use has_text")
        inner = {"has": has and has._calls, "has_not": has_not and has_not._calls}
        narrower = self._then("filter", None, has_text=has_text, has_not_text=has_not_text, visible=visible, **inner)
        return narrower if narrower._calls[-1].options else self

    def nth(self, index: int) -> Locator:
        """One of the matches, counted from 0."""
        if type(index) is not int:
            raise UsageError(f"nth takes a whole number, not {type(index).__name__}")
        return self._then("nth", index)

    @property
    def first(self) -> Locator:
        """The first match."""
        return self.nth(0)

    @property
    def last(self) -> Locator:
        """The last match."""
        return self.nth(-1)

    def all(self) -> list[Locator]:
        """A locator for each match."""
        return list(map(self.nth, range(self.count())))

    # Reading

    def elements(self) -> list[Element]:
        """The matches at this moment."""
        if self._calls[-1].method == "frame_locator":
            raise UsageError(f"{self} is a frame's page: go on to find something in it")
        self._session._catch_up()
        return Finder(self._session.document).find(self._calls)

    def count(self) -> int:
        """How many elements match now. It does not wait."""
        return len(self.elements())

    def is_visible(self) -> bool:
        """Whether it is shown now. It does not wait, and is False if nothing matches."""
        return self._is("visible", self._only())

    def is_enabled(self, *, timeout: float = TIMEOUT) -> bool:
        """False if it is disabled, natively or by ARIA."""
        return not roles.state_of(_control(self._one("attached", timeout)), "disabled")

    def is_checked(self, *, timeout: float = TIMEOUT) -> bool:
        """Whether a checkbox, a radio or a switch is checked."""
        if not FITS_AS["person"]["check"](element := _control(self._one("attached", timeout))):
            raise UsageError(f"{self} is a {kind_of(element)}, which cannot be checked")
        return bool(roles.state_of(element, "checked"))

    def inner_text(self, *, timeout: float = TIMEOUT) -> str:
        """The text that it shows."""
        return self._one("attached", timeout).inner_text

    def input_value(self, *, timeout: float = TIMEOUT) -> str:
        """What a field holds, even if that is a secret."""
        if not isinstance(element := _control(self._one("attached", timeout)), TextControl | SelectElement):
            raise UsageError(f"{self} is a {kind_of(element)}, which is no field: use inner_text")
        return element.value

    def get_attribute(self, name: str, *, timeout: float = TIMEOUT) -> str | None:
        """The attribute's value, or None if it has no such attribute."""
        return self._one("attached", timeout).get_attribute(name)

    # Waiting

    def wait_for(self, *, state: State = "visible", timeout: float = TIMEOUT) -> WaitResult:
        """Wait until it is `visible`, `hidden`, `attached` or `enabled`. Raises `LocatorError` if it never is."""
        if state not in ("attached", "visible", "enabled", "hidden"):
            raise UsageError(f"the state is attached, visible, enabled or hidden, not {state!r}")
        session = self._session
        deadline(session.clock, timeout)
        return session._move("wait_for", str(self), partial(self._wait, state, timeout), state=state, timeout=timeout)

    def _wait(self, state: State, seconds: float) -> WaitResult:
        def has_come() -> bool:
            return self._is(state, self._only())

        if not has_come():
            self._session._tab.wait(seconds, until=has_come)
        if not has_come():
            why = locator_hints.why_not(self._session.document, self._calls, self._only())
            raise LocatorError(self._session.secrets.mask(f"{self} was not {state} within {seconds:g} s. {why}"))
        return WaitResult()

    def _is(self, state: State, element: Element | None) -> bool:
        if element is None or state == "attached":
            return (element is None) == (state == "hidden")
        if state == "enabled":
            return _is_within_reach(element) and not roles.state_of(_control(element), "disabled")
        return is_visible(element) == (state == "visible")

    def _only(self) -> Element | None:
        if len(found := self.elements()) > 1:
            raise LocatorError(self._session.secrets.mask(f"{self} {locator_hints.too_many(found)}"))
        return found[0] if found else None

    def _one(self, state: State, timeout: float) -> Element:
        """One that never gets into that state is given all the same, for the bridge to say what is wrong."""
        __tracebackhide__ = True
        while not self._is(state, element := self._only()) or element is None:
            if element is not None and not timeout:
                break
            try:
                self._session.backlog.add(self.wait_for(state=state, timeout=timeout))
            except LocatorError as error:
                if (element := self._only()) is None:
                    raise error.with_traceback(None) from None
                break
        return element

    # Acting

    def act(self, action: str, value: Any = None, *, timeout: float = TIMEOUT) -> ActionResult:
        """Carry out any verb, given by its name."""
        __tracebackhide__ = True
        target = value._one("enabled", timeout) if isinstance(value, Locator) else None
        element = self._one("attached" if action == "upload" else "enabled", timeout)
        element = _control(element) if action in _ON_CONTROLS else element
        if action == "select" and isinstance(element, SelectElement):
            value = _option_values(element, value)
        index = NodeIndex.of(self._session.document)
        index.located = located = dict[str, Element]()
        try:
            value = value if target is None else value._id_for(target, located)
            return self._session.dispatch({"nodeId": self._id_for(element, located), "action": action, "value": value})
        finally:
            del index.located

    def _id_for(self, element: Element, located: dict[str, Element]) -> str:
        """A node goes by its id, and any other element by this locator's text. So does what is dragged to one."""
        document = element.owner_document
        own_id = not located and _is_within_reach(element) and NodeIndex.of(document).id_of(element)
        if own_id and find_node(document.top_document, node_id := id_prefix(document) + own_id) is element:
            return node_id
        located[str(self)] = element
        return str(self)

    def click(self, *, timeout: float = TIMEOUT) -> ActionResult:
        """Click it."""
        return self.act("click", timeout=timeout)

    def fill(self, value: str | float, *, timeout: float = TIMEOUT) -> ActionResult:
        """Put this text in it, in place of what it holds."""
        return self.act("fill", value, timeout=timeout)

    def clear(self, *, timeout: float = TIMEOUT) -> ActionResult:
        """Empty it."""
        return self.act("clear", timeout=timeout)

    def check(self, value: bool = True, *, timeout: float = TIMEOUT) -> ActionResult:
        """Check or uncheck it."""
        return self.act("check", value, timeout=timeout)

    def uncheck(self, *, timeout: float = TIMEOUT) -> ActionResult:
        """Uncheck it."""
        return self.act("check", False, timeout=timeout)

    def select(self, value: str | float | Sequence[str], *, timeout: float = TIMEOUT) -> ActionResult:
        """Choose an option by its value or its label, or several."""
        return self.act("select", value, timeout=timeout)

    def focus(self, *, timeout: float = TIMEOUT) -> ActionResult:
        """Move the focus to it."""
        return self.act("focus", timeout=timeout)

    def submit(self, *, timeout: float = TIMEOUT) -> ActionResult:
        """Submit the form that it is, or belongs to."""
        return self.act("submit", timeout=timeout)

    def navigate(self, value: str | None = None, *, timeout: float = TIMEOUT) -> ActionResult:
        """Go to its `href`, or else to the URL given."""
        return self.act("navigate", value, timeout=timeout)

    def upload(self, value: FileFields | Sequence[FileFields], *, timeout: float = TIMEOUT) -> ActionResult:
        """Give it `{name, content, type}`, or a list of these."""
        return self.act("upload", value, timeout=timeout)

    def press(self, key: str, *, timeout: float = TIMEOUT) -> ActionResult:
        """Focus it and press a key or a chord."""
        return self.act("press", key, timeout=timeout)

    def hover(self, *, timeout: float = TIMEOUT) -> ActionResult:
        """Move the pointer onto it."""
        return self.act("hover", timeout=timeout)

    def double_click(self, *, timeout: float = TIMEOUT) -> ActionResult:
        """Click it twice in quick succession."""
        return self.act("double_click", timeout=timeout)

    def right_click(self, *, timeout: float = TIMEOUT) -> ActionResult:
        """Click it with the other button."""
        return self.act("right_click", timeout=timeout)

    def drag(self, target: Locator | str, *, timeout: float = TIMEOUT) -> ActionResult:
        """Drop it on what another locator or an id names."""
        return self.act("drag", target, timeout=timeout)

    def scroll(self, direction: str = "down", *, timeout: float = TIMEOUT) -> ActionResult:
        """Scroll the nearest box around it that scrolls, or else the page."""
        return self.act("scroll", direction, timeout=timeout)

    select_option, dblclick, drag_to = select, double_click, drag  # as Playwright names them


def _control(element: Element) -> Element:
    """A label stands for its control."""
    is_own = isinstance(element, Control) or element.is_content_editable or has_checkable_role(element)
    label = None if is_own else element.closest("label")
    return (label.control if isinstance(label, LabelElement) else None) or element


def _is_within_reach(element: Element) -> bool:
    with suppress(Refusal):
        check_within_reach(element, "hover")
        return True
    return False


def _option_values(menu: SelectElement, value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_option_values(menu, each) for each in value]
    if any(option.value == value for option in menu.options):
        return value
    return next((option.value for option in menu.options if option.label == value), value)
