"""The events of CSS animations and transitions. Nothing moves, but pages wait for these before they go on.

Changes are only logged until the page listens for such an event.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from wci_sim.dom import Element
from wci_sim.dom.css.changes import ChangeLog
from wci_sim.dom.event_types import AnimationEvent, TransitionEvent
from wci_sim.scripts.service import Service

if TYPE_CHECKING:
    from wci_sim.dom.css.motion import Motion
    from wci_sim.scripts.realm import Realm

_TYPES = frozenset(
    [f"animation{stage}" for stage in ("start", "iteration", "end", "cancel")]
    + [f"transition{stage}" for stage in ("run", "start", "end", "cancel")]
)
_KEPT_LOGS = 8
_FRAME_SECONDS = 0.016


class Animations(Service):
    def __init__(self, realm: Realm) -> None:
        super().__init__(realm)
        self.log = ChangeLog()
        """What has changed since a browser would last have worked out the styles."""
        self._earlier: list[tuple[float, ChangeLog]] = []
        """The logs before it that have not been read, each with the time when it ended."""
        self._is_old = False
        """Whether those are from before the page was last idle. They wait for a listener until the next change."""
        self._running: dict[tuple[Element, str, str], int] = {}
        """The number of each, by its element, kind and name."""
        self._count = 0

    def queue_events(self) -> bool:
        """When the page is idle. Whether anything has begun."""
        self.flush()
        self._is_old, count = True, self._count
        if self._earlier and self.realm.document.hears_any(_TYPES):
            self._read()
        return self._count > count

    # What scripts call

    def flush(self) -> None:
        """A browser works out the styles now, as when a script measures something."""
        log, document = self.log, self.realm.document
        if not (log.added or log.attributes):
            return
        self._earlier = [*([] if self._is_old else self._earlier), (document.clock.now(), log)]
        self.log, self._is_old = ChangeLog(), False
        if len(self._earlier) > _KEPT_LOGS:
            self._read() if document.hears_any(_TYPES) else self._earlier.pop(0)

    def _read(self) -> None:
        from wci_sim.dom.css.motion import started

        earlier, self._earlier, document = self._earlier, [], self.realm.document
        for at, (time, _) in enumerate(earlier):
            for element, motion in started(document, [log for _, log in earlier[at:]]):
                self._begin(element, motion, document.clock.now() - time)

    def _begin(self, element: Element, motion: Motion, age: float) -> None:
        key, length = (element, *motion[:2]), motion.duration and motion.duration * motion.iterations
        if age > max(motion.delay + length, 0) + _FRAME_SECONDS:
            return
        if key in self._running and not motion.had_begun:
            self.realm.tasks.queue(_fire, element, motion, "cancel", 0)
        self._running[key] = self._count = self._count + 1
        if motion.kind == "transition" and age < _FRAME_SECONDS:
            self._later(0, element, motion, "run", 0)
        if not motion.had_begun and age < max(motion.delay, 0) + _FRAME_SECONDS:
            self._later(motion.delay - age, element, motion, "start", 0)
        if math.isfinite(length) and not motion.is_paused:
            self._later(motion.delay + length - age, element, motion, "end", length)

    def _later(self, seconds: float, element: Element, motion: Motion, stage: str, elapsed: float) -> None:
        number = self._running[element, *motion[:2]]
        self.realm.tasks.queue(_reach, number, element, motion, stage, elapsed, delay_ms=max(seconds, 0) * 1000)


def _reach(realm: Realm, number: int, element: Element, motion: Motion, stage: str, elapsed: float) -> None:
    from wci_sim.dom.css.motion import goes_on

    animations, key = realm.animations, (element, *motion[:2])
    if animations._running.get(key) != number:
        return
    stage = stage if goes_on(element, motion) else "cancel"
    # A spinner would otherwise wake the page for ever.
    repeats = (
        motion.duration
        and not motion.is_paused
        and stage in ("start", "iteration")
        and element.callbacks("animationiteration")
    )
    if repeats and round(elapsed / motion.duration) + 1 < motion.iterations:
        animations._later(max(motion.duration, _FRAME_SECONDS), element, motion, "iteration", elapsed + motion.duration)
    elif stage in ("cancel", "end") or math.isinf(motion.duration and motion.duration * motion.iterations):
        del animations._running[key]
    if element.is_connected:
        _fire(realm, element, motion, stage, elapsed)


def _fire(realm: Realm, element: Element, motion: Motion, stage: str, elapsed: float) -> None:
    type, seconds = motion.kind + stage, round(elapsed, 6)
    if motion.kind == "animation":
        element.fire(type, AnimationEvent, bubbles=True, animation_name=motion.name, elapsed_time=seconds)
    else:
        element.fire(type, TransitionEvent, bubbles=True, property_name=motion.name, elapsed_time=seconds)
