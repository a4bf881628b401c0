"""The form element: validating, submitting and resetting.

https://html.spec.whatwg.org/multipage/form-control-infrastructure.html#form-submission-algorithm
"""

from __future__ import annotations

from msgspec.structs import replace

from wci_sim.dom import charsets, urls
from wci_sim.dom.attributes import ReflectedFlag, ReflectedKeyword, ReflectedText
from wci_sim.dom.element import Element
from wci_sim.dom.event_types import SubmitEvent
from wci_sim.dom.events import Event
from wci_sim.dom.forms import encoding
from wci_sim.dom.forms.association import FormIndex
from wci_sim.dom.forms.control import Control
from wci_sim.dom.forms.entries import Entry
from wci_sim.dom.forms.input import InputElement
from wci_sim.dom.interactive import DialogElement
from wci_sim.dom.navigation import Navigation
from wci_sim.dom.text import ASCII_WHITESPACE, split_tokens
from wci_sim.errors import DomError
from wci_sim.forks import Cache


class FormDataEvent(Event):
    """Its listeners may change `entries`, which is what will be sent."""

    def __init__(self, entries: list[Entry]) -> None:
        super().__init__("formdata", bubbles=True)
        self.entries = entries


class FormElement(Element):
    name = ReflectedText()
    target = ReflectedText()
    accept_charset = ReflectedText("accept-charset")
    no_validate = ReflectedFlag()
    method = ReflectedKeyword("get", "post", "dialog")
    enctype = ReflectedKeyword(encoding.URLENCODED, encoding.MULTIPART, encoding.PLAIN_TEXT)

    _busy_with: Cache[frozenset[str]] = frozenset()
    """The steps under way, which a listener must not start again."""

    @property
    def action(self) -> str:
        return self._action_url(None) or self.attr("action") or ""

    @action.setter
    def action(self, url: str) -> None:
        self.set_attribute("action", url)

    @property
    def controls(self) -> list[Control]:
        """Every control that this form owns, in tree order."""
        return list(FormIndex.around(self).controls.get(self, ()))

    @property
    def elements(self) -> list[Control]:
        """As `controls`, without image buttons."""
        return [each for each in self.controls if not isinstance(each, InputElement) or each.kind.is_in_elements]

    @property
    def submit_buttons(self) -> list[Control]:
        """Those of its `controls` that submit it. The first is its default button."""
        return [control for control in self.controls if control.is_submit_button]

    def has_state(self, name: str) -> bool:
        if name in ("valid", "invalid"):
            return any(control.validation_message for control in self.controls) == (name == "invalid")
        return super().has_state(name)

    def check_validity(self) -> bool:
        return not self._validate(report=False)

    def report_validity(self) -> bool:
        return not self._validate(report=True)

    def request_submit(self, submitter: Control | None = None) -> None:
        """Submit as a button would: validate, fire `submit`, and send unless a listener cancels it."""
        if submitter is not None and not (submitter.is_submit_button and submitter.form is self):
            raise DomError("NotFoundError", f"{submitter!r} is not a submit button of this form")
        if not self.is_connected or self._busy_with & {"submit", "formdata"}:
            return
        self._ask_person()
        for control in self.controls if self._document.person is not None else ():
            control.touch()
        skips_validation = self.no_validate or (submitter is not None and submitter.has_attribute("formnovalidate"))
        if not skips_validation and (invalid := self._validate(report=True)):
            self._document.blocked_submissions[self] = invalid
        elif self._announce(SubmitEvent("submit", submitter=submitter, bubbles=True, cancelable=True)):
            self._send(submitter)

    def submit(self) -> None:
        """Send at once, without validation or a `submit` event."""
        self._ask_person()
        self._send(None)

    def reset(self) -> None:
        self._ask_person()
        if "reset" not in self._busy_with and self._announce(Event("reset", bubbles=True, cancelable=True)):
            for control in self.controls:
                control._reset()
                control.touch(False)

    def entry_list(self, submitter: Control | None = None, charset: str = "UTF-8") -> list[Entry]:
        """What the form would send, as `FormData` holds it."""
        if "formdata" in self._busy_with:
            raise DomError("InvalidStateError", "the form's entries are already being collected")
        enabled = (control for control in self.controls if not control.is_disabled)
        event = FormDataEvent([entry for control in enabled for entry in control.entries(submitter, charset)])
        self._announce(event)
        return event.entries

    def destination(self, submitter: Control | None) -> tuple[str, str | None]:
        """The method of a submission, in lower case, and its URL if the action is one."""
        return FormElement.method.read(self._setting(submitter, "method")), self._action_url(submitter)

    def _ask_person(self) -> None:
        if self._document.person is not None:
            self._document.person.before_working(self, "submit")

    def _announce(self, event: Event) -> bool:
        if not self._document.hears(event.type):
            return True
        self._busy_with |= {event.type}
        try:
            return self.dispatch_event(event.trusted())
        finally:
            self._busy_with -= {event.type}

    def _validate(self, *, report: bool) -> list[Control]:
        invalid, unhandled = [], []
        for control in self.controls:
            if control.validation_message:
                invalid.append(control)
                if control.fire("invalid", cancelable=True):
                    unhandled.append(control)
        if report and (first := next((control for control in unhandled if control.is_focusable), None)):
            first.focus()
        return invalid

    def _send(self, submitter: Control | None) -> None:
        if not self.is_connected or "formdata" in self._busy_with:
            return
        charset = self._charset()
        entries = self.entry_list(submitter, charset)
        method, action = self.destination(submitter)
        if method == "dialog":
            if (dialog := self.enclosing(DialogElement)) is not None:
                dialog.close(None if submitter is None else submitter.attr("value"))
        elif not urls.is_http(url := action or "about:blank#blocked"):
            self._document.navigate(Navigation(url, is_submission=True))
        else:
            enctype = FormElement.enctype.read(self._setting(submitter, "enctype"))
            # Chromium: whether text/plain is honoured depends on the form's own method, whatever the submitter's.
            is_plain = enctype == encoding.PLAIN_TEXT and self.method != "get"
            if method == "get":
                navigation = encoding.as_query(url, entries, charset, is_plain=is_plain)
            else:
                navigation = encoding.as_post(url, entries, charset, enctype, is_plain=is_plain)
            target = self._setting(submitter, "target") or self._document.default_target()
            self._document.navigate(replace(navigation, target=target) if target else navigation)

    def _setting(self, submitter: Control | None, name: str) -> str | None:
        override = None if submitter is None else submitter.attr(f"form{name}")
        return self.attr(name) if override is None else override

    def _action_url(self, submitter: Control | None) -> str | None:
        action = (self._setting(submitter, "action") or "").strip(ASCII_WHITESPACE)
        return self._document.resolve_url(action) if action else self._document.url

    def _charset(self) -> str:
        # Chromium also splits at commas, and falls back on the page's charset rather than UTF-8.
        known = map(charsets.canonical_name, split_tokens(self.accept_charset.replace(",", " ")))
        return charsets.output_charset(next(filter(None, known), self._document.character_set))
