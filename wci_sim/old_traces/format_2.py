"""Replay as wci-sim 0.2 did it: by ids, without what was sent, and with a wide rule for fresh ids."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any
from urllib.parse import unquote_plus

from wci_sim.old_traces.annotator_of_format_2 import AnnotatorOfFormat2, StylesOfFormat2
from wci_sim.old_traces.erased_states import authors_nodes_out_of_sight, without_erased_states
from wci_sim.old_traces.gestures import old_person, without_gestures
from wci_sim.old_traces.pages import page_of_format_2
from wci_sim.old_traces.updating import with_todays_targets
from wci_sim.session.comparing import Comparison, IdKind, Ignored
from wci_sim.session.fresh_ids import BASE64, HEX_ID, LONG_WORD
from wci_sim.session.log_reader import Consequences
from wci_sim.session.loose import is_random_base64, is_random_word
from wci_sim.session.outcomes import describe_consequences, describe_result
from wci_sim.session.passwords import GivenPasswords
from wci_sim.session.sent_fields import Mask
from wci_sim.session.session import Session
from wci_sim.session.steps import Step, StepFile
from wci_sim.session.verdicts import Result

_CODE = re.compile(r"(?![A-Z2-7]+=*$|0[0-9A-HJKMNP-TV-Z]{25}$|.{8}(?:-.{4}){3}-.{12}$)[A-Z\d_-]+")
_FRAME_NOTICE = re.compile(r'… The frame ".*" was not loaded: ')


class _Comparison(Comparison):
    def id_kinds(self) -> list[IdKind]:
        kinds = ((HEX_ID, lambda word: not word.isdigit()), (BASE64, is_random_base64), (LONG_WORD, is_random_word))
        return [(pattern, partial(self._has_varied, is_random)) for pattern, is_random in kinds]

    def lines(self, key: str, value: Any) -> list[str]:
        if key in ("url", "requests"):
            return list(map(unquote_plus, super().lines("text", value)))
        return super().lines(key, value)

    def _has_varied(self, is_random: Callable[[str], bool], old: str, new: str) -> bool:
        is_code = _CODE.fullmatch(old) and _CODE.fullmatch(new)
        return len(old) == len(new) and (is_random(old) or is_random(new)) and not is_code and self.stands_for(old, new)


class RulesOfFormat2:
    annotator_class = AnnotatorOfFormat2

    def __init__(
        self, file: StepFile, session: Session, mask: Mask, ignore: Ignored, passwords: GivenPasswords, updates: bool
    ) -> None:
        outcomes = [step.outcome or {} for step in file.steps]
        self.comparison: Comparison = _Comparison(outcomes, file.header.ignore, ignore)
        self._session, self._mask, self._passwords = session, mask, passwords
        self._updates = updates
        self._before: dict[str, Any] | None = None
        self._out_of_sight: set[str] = set()

    @contextmanager
    def in_force(self) -> Iterator[None]:
        """Meanwhile, new pages get the text and the ids that such a trace holds. For an update, only the ids."""
        tab = self._session._tab
        usual = tab.annotator_class, tab.styles_class
        if self._updates:
            tab.annotator_class = with_todays_targets(self.annotator_class)
        else:
            tab.annotator_class, tab.styles_class = self.annotator_class, StylesOfFormat2
        try:
            with nullcontext() if self._updates else old_person(self._session):
                yield
        finally:
            tab.annotator_class, tab.styles_class = usual

    def begin(self, step: Step) -> None:
        self._out_of_sight = set(authors_nodes_out_of_sight(self._session.bridge.document))
        self._before = None if "page" in (step.outcome or ()) else self._page()

    def node_id(self, step: Step, recorded_id: str) -> str:
        return recorded_id

    def differences(self, step: Step, ending: Result | Exception, consequences: Consequences) -> Iterator[str]:
        origin, before, recorded = self._session.trace.origin, self._before, dict(step.outcome or {})
        outcome = describe_result(ending, origin, with_states=True)
        outcome |= describe_consequences(consequences, None if isinstance(ending, Exception) else ending, origin)
        if "raised" not in recorded | outcome and (after := self._page()) != before:
            outcome["page"] = after
            if before is not None and not (recorded.keys() & {"url", "status"} or "url" in outcome):
                recorded["page"] = before | ({"states": after["states"]} if "action" in step.fields else {})
        return self.comparison.differences(self._comparable(recorded), self._comparable(outcome))

    def _comparable(self, outcome: dict[str, Any]) -> Any:
        outcome = without_gestures(outcome, self._session.bridge.document)
        shown = self._session._tab.frame.shown
        if "page" in outcome and shown is not None and shown.response is None:
            # A page that it went back to no longer said why a frame was empty.
            text = [line for line in outcome["page"].get("text", ()) if not _FRAME_NOTICE.match(line)]
            outcome = outcome | {"page": outcome["page"] | {"text": text}}
        if self._session.annotates:
            self._out_of_sight.update(authors_nodes_out_of_sight(self._session.bridge.document))
            outcome = without_erased_states(outcome, self._out_of_sight)
        return self._mask(outcome)

    def _page(self) -> dict[str, Any]:
        session = self._session
        return page_of_format_2(session.document, session.trace.origin, is_annotated=session.annotates)
