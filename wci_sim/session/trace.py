"""The record of a session: what was done, and how it went. Recording only links an entry on; reading formats it."""

import os
import time
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec

from wci_sim import limits
from wci_sim.errors import UsageError
from wci_sim.forks import Forkable, Shared
from wci_sim.masking import Secrets, without_credentials
from wci_sim.session.acted_on import ActedOn
from wci_sim.session.locator_text import short_name
from wci_sim.session.log_reader import Consequences
from wci_sim.session.outcomes import describe_consequences, describe_result, within
from wci_sim.session.page_runs import PageWriter
from wci_sim.session.passwords import Placeholders
from wci_sim.session.shown_pages import ForkedPage, ShownPage, UnreadPage
from wci_sim.session.steps import Fields, checked_region, format_steps, save_text
from wci_sim.session.verdicts import Result, navigation_of
from wci_sim.spec.results import ActionResult

TRACE_STEPS = 20_000
# Of the text and files that the steps send.
TRACE_BYTES = 8 * 1024 * 1024
# Pages are held as they come up to the first size, and then compressed, up to the second. Request bodies count too.
LOOSE_PAGE_BYTES = 32 * 1024 * 1024
PAGE_BYTES = 96 * 1024 * 1024

_VERBS_WITH_VALUES = frozenset(("fill", "select", "check", "navigate", "upload", "press", "drag", "scroll"))


class _PackedPage(NamedTuple):
    data: bytes

    def describe(self, origin: str) -> dict[str, Any]:
        return msgspec.msgpack.decode(zlib.decompress(self.data), type=dict[str, Any])


class RecordedStep(NamedTuple):
    """Any step but the commonest: an action that only changes states is kept as its result alone."""

    fields: Fields
    is_secret: bool = False
    """Whether its value was typed into a secret field."""
    consequences: Consequences | None = None
    """None for a step that has no outcome, such as a grant."""
    result: Result = None
    page: ShownPage | UnreadPage | ForkedPage | _PackedPage | None = None
    real_time: float | None = None
    raised: str | None = None
    target: ActedOn | None = None

    @classmethod
    def of(cls, result: ActionResult, real_time: float | None = None) -> Self:
        """For an action whose result tells all."""
        fields = {"nodeId": result.node_id, "action": result.action, "value": result.value}
        return cls(fields, False, Consequences(), result, None, real_time)


class Trace(Forkable):
    """Iterating gives the steps as they are saved, each with its `outcome` and without secrets."""

    options: Shared[dict[str, Any]]
    _entries: Shared[tuple[Any, ...]]
    _held_bodies: Shared[set[int]]
    ignored_regions: tuple[str, ...] = ()
    """The selectors that `ignore_regions` was given."""
    _given: Shared[dict[str, str]] = {}  # noqa: RUF012 (replaced, never changed)

    def __init__(self, origin: str, options: dict[str, Any], secrets: Secrets) -> None:
        self.options = options
        """The session's options that replay needs."""
        self.dropped_count = 0
        """How many steps came after the trace was full."""
        self.origin = origin
        self._secrets = secrets
        self._real_start = time.time()
        # A linked list, newest first, which forks share.
        self._entries = ()
        self._count = self._bytes = self._page_bytes = 0
        # A static site answers with the same bytes each time, which take their room once.
        self._held_bodies = set()

    def __iter__(self) -> Iterator[Fields]:
        return self._steps(self._oldest_first())

    def last_steps(self, count: int) -> list[Fields]:
        """The latest steps, without their pages, which would take time to read."""
        return list(self._steps([entry._replace(page=None) for entry in self._oldest_first()[-count:]]))[-count:]

    def __repr__(self) -> str:
        return f"<Trace of {self._count} steps" + (
            f", {self.dropped_count} more dropped>" if self.dropped_count else ">"
        )

    def ignore_regions(self, *selectors: str) -> None:
        """Leave what these CSS selectors match out of each page, here and in replay. Call it before the first step."""
        if self._count:
            raise UsageError("regions are left out as pages are recorded: ignore them before the first step")
        self.ignored_regions = tuple(dict.fromkeys((*self.ignored_regions, *map(checked_region, selectors))))

    def to_jsonl(self, *, ignore: Iterable[str] = ()) -> str:
        """The trace as `save` writes it."""
        patterns = (ignore,) if isinstance(ignore, str) else tuple(ignore)
        notes = {"dropped": self.dropped_count, "ignore": patterns, "ignore_regions": self.ignored_regions}
        return format_steps(self, self.saved_options(), **notes)

    def saved_options(self) -> dict[str, Any]:
        """The options as `save` writes them, with a placeholder for each secret in an init script."""
        scripts = tuple(map(self._placeholders().withhold_code, self.options.get("init_scripts", ())))
        return self.options | {"init_scripts": scripts} if scripts else self.options

    def save(self, path: str | os.PathLike[str], *, ignore: Iterable[str] = ()) -> None:
        """Write the whole file or nothing. `ignore` holds regular expressions for text that may differ in replay."""
        save_text(Path(path), self.to_jsonl(ignore=ignore))

    def withhold(self, value: Any) -> Any:
        """A step's value or URL, with a placeholder for each secret."""
        return self._placeholders().withhold(value)

    # Recording, which the session does

    def add_passwords(self, given: dict[str, str]) -> None:
        """Those that a step's placeholders stood for, by name. They may go where no field marks them as secrets."""
        self._given = self._given | given
        for password in given.values():
            self._secrets.add(password)

    def add_plain(self, kind: str, argument: object, **more: str) -> None:
        """A step that has no outcome, such as a grant."""
        self.add(RecordedStep({kind: argument, **more}))

    def add(self, entry: RecordedStep | ActionResult) -> None:
        """Link a step on, or count it as dropped."""
        if isinstance(entry, RecordedStep):
            value, entry = entry.fields.get("value", entry.fields.get("evaluate")), self._with_page_counted(entry)
            if entry.consequences is not None:
                self._page_bytes += sum(len(request.body) for request in entry.consequences.requests)
                self._page_bytes += sum(map(len, entry.consequences.downloads))
        else:
            value = entry.value
        if value is not None and value is not True:
            self._bytes += len(value) if type(value) is str else _size(value)
        if self._count < TRACE_STEPS and self._bytes <= TRACE_BYTES and self._page_bytes <= PAGE_BYTES:
            self._entries = (entry, self._entries)
            self._count += 1
        else:
            self.dropped_count += 1

    def _with_page_counted(self, entry: RecordedStep) -> RecordedStep:
        page, has_room = entry.page, self._page_bytes < LOOSE_PAGE_BYTES
        if isinstance(page, UnreadPage):
            if id(page.source.response.body) in self._held_bodies:
                return entry
            page = page if has_room else page.compressed()
            self._held_bodies.add(id(body := page.source.response.body))
            self._page_bytes += len(body)
        elif isinstance(page, ShownPage) and has_room:
            self._page_bytes += page.size
        elif isinstance(page, ShownPage):
            page = _PackedPage(zlib.compress(msgspec.msgpack.encode(page.describe(self.origin)), 1))
            self._page_bytes += len(page.data)
        return entry if page is entry.page else entry._replace(page=page)

    # Reading

    def _oldest_first(self) -> list[RecordedStep]:
        entries, linked = [], self._entries
        while linked:
            entry, linked = linked
            entries.append(RecordedStep.of(entry) if isinstance(entry, ActionResult) else entry)
        return entries[::-1]

    def _placeholders(self) -> Placeholders:
        entries = self._oldest_first()
        typed = ((short_name(entry.fields["nodeId"]), entry.fields["value"]) for entry in entries if entry.is_secret)
        evaluated = (entry.fields["evaluate"] for entry in entries if "evaluate" in entry.fields)
        code = [*self.options.get("init_scripts", ()), *evaluated]
        return Placeholders([*self._given.items(), *typed], code, self._secrets)

    def _steps(self, entries: list[RecordedStep]) -> Iterator[Fields]:
        placeholders, pages, lent = self._placeholders(), PageWriter(), list[Fields]()
        for entry, outcome in zip(entries, self._outcomes(entries), strict=True):
            if (scope := entry.fields.get("signed_in")) is not None:
                # The host's callback vouched for one action only.
                origin = {"origin": entry.fields["origin"]} if "origin" in entry.fields else {}
                lent.append({"revoke": scope} | origin)
                yield {"grant": scope} | origin
                continue
            if outcome is not None and "page" in outcome:
                outcome["page"] = pages.write(outcome["page"])
            yield self._step(entry, placeholders) | ({} if outcome is None else {"outcome": outcome})
            while lent and entry.fields.keys() & {"action", "as_agent"}:
                yield lent.pop()

    def _step(self, entry: RecordedStep, placeholders: Placeholders) -> Fields:
        step = dict(entry.fields)
        if "open" in step:
            step["open"] = placeholders.withhold(within(self.origin, without_credentials(step["open"])))
        elif "evaluate" in step:
            step["evaluate"] = placeholders.withhold_code(step["evaluate"])
        elif kinds := step.keys() & {"wait_for", "forge"}:
            step |= {kind: placeholders.withhold(step[kind]) for kind in kinds}
        elif (value := step.pop("value", None)) is not None and step["action"] in _VERBS_WITH_VALUES:
            if step["action"] == "navigate" and isinstance(value, str) and not entry.is_secret:
                value = within(self.origin, without_credentials(value))
            step["value"] = placeholders.standing_for(value) if entry.is_secret else placeholders.withhold(value)
        return step

    def _outcomes(self, entries: list[RecordedStep]) -> Iterator[dict[str, Any] | None]:
        from wci_sim.session.comparing import present_times_in
        from wci_sim.session.sent_fields import describe_sent

        origin, last_page, end = self.origin, None, self._real_start
        with_states = not self.options["annotate"]
        for entry in entries:
            if entry.consequences is None:
                yield None
                continue
            outcome: Fields = {"target": msgspec.to_builtins(entry.target)} if entry.target else {}
            outcome |= {"raised": entry.raised} if entry.raised else {}
            outcome |= describe_result(entry.result, origin, with_states=with_states)
            outcome |= describe_consequences(entry.consequences, entry.result, origin)
            outcome |= describe_sent(entry.consequences.requests, origin, self._secrets.mask)
            if entry.page is not None:
                page = entry.page.describe(origin)
                is_told_by_result = "action" in entry.fields and not (navigation_of(entry.result) or _is_cut(outcome))
                untold = page | {"states": None} if with_states else page
                if not (is_told_by_result and last_page == untold):
                    outcome["page"] = page
                last_page = untold
            outcome, end = self._secrets.mask_json(outcome), entry.real_time or end
            if present := sorted(set(present_times_in(outcome, self._real_start, end))):
                outcome["now"] = present
            yield outcome


def _is_cut(outcome: dict[str, Any]) -> bool:
    return len(outcome.get("sideEffects", ())) >= limits.SIDE_EFFECTS


def _size(value: Any) -> int:
    if isinstance(value, str | bytes):
        return len(value)
    if isinstance(value, list | dict):
        return sum(map(_size, value.values() if isinstance(value, dict) else value)) + len(value)
    return 0
