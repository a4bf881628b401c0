"""What the fuzzer reached, and what it saw but never got to."""

from collections import Counter
from typing import NamedTuple

from wci_sim.fuzz.app_code import Lines
from wci_sim.fuzz.moves import Moves, generic, route_of
from wci_sim.session import Session
from wci_sim.session.advice import Advice
from wci_sim.session.steps import Fields
from wci_sim.session.verdicts import Result
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.results import ActionResult


class Coverage(NamedTuple):
    """Paths and ids that differ only by numbers and tokens count as one, with a star in their place."""

    pages: list[str]
    nodes: list[str]
    """Those that took an action."""
    verbs: dict[str, int]
    """How often each succeeded."""
    missed_nodes: dict[str, str]
    """Those that were offered and took none, each with the reason."""
    missed_pages: list[str]
    """Those that a link of the site points to."""
    missed_scopes: list[str]
    """Those that the site's wci.json lists."""
    lines: dict[str, Lines] = {}  # noqa: RUF012
    """For each file of an app in this process, how many lines of its functions were reached, and which were not."""

    def merged(self, other: "Coverage") -> "Coverage":
        """What two runs reached between them."""
        pages, nodes = sorted({*self.pages, *other.pages}), sorted({*self.nodes, *other.nodes})
        lines = self.lines | other.lines
        for path in self.lines.keys() & other.lines.keys():
            reached, missed = self.lines[path]
            by_both = sorted(set(missed).intersection(other.lines[path].missed))
            lines[path] = Lines(reached + len(missed) - len(by_both), by_both)
        return Coverage(
            pages,
            nodes,
            dict(sorted((Counter(self.verbs) + Counter(other.verbs)).items())),
            {node: why for node, why in sorted((self.missed_nodes | other.missed_nodes).items()) if node not in nodes},
            sorted({*self.missed_pages, *other.missed_pages}.difference(pages)),
            sorted(set(self.missed_scopes).intersection(other.missed_scopes)),
            dict(sorted(lines.items())),
        )


class CoverageCounter:
    def __init__(self) -> None:
        self.advice = Advice()
        self.node_count = 0
        """On all the pages looked at, which is a measure of the time spent that repeats from run to run."""
        self.behind_sign_in: set[str] = set()
        """The pages in whose place a sign-in form came."""
        self._pages: set[str] = set()
        self._linked: set[str] = set()
        self._requested: set[str] = set()
        self._offered: dict[str, str] = {}
        self._link_routes: dict[str, str] = {}
        self._used: set[str] = set()
        self._verbs: Counter[str] = Counter()
        self._declared_scopes: set[str] = set()
        self._seen_scopes: set[str] = set()
        self._layouts: set[int] = set()

    def add_page(self, session: Session, moves: Moves) -> bool:
        """True if no page was like it."""
        if (url := session.url) == "about:blank":
            return False
        self._requested.update(route_of(each.url) for each in session.requests[-3:])
        index = NodeIndex.of(session.document)
        self.node_count += len(index.ids)
        if (layout := hash((route_of(url), session.status, *index.targets))) in self._layouts:
            return False
        self._layouts.add(layout)
        if session.status < 400:
            self._pages.add(route_of(url))
        self.advice.consider(session)
        self._linked.update(
            route_of(link.url) for link in moves.links if link.url.startswith(f"{session.trace.origin}/")
        )
        self._link_routes.update((generic(link.node_id), route_of(link.url)) for link in moves.links)
        fields = (node_id for field in moves.fields for node_id, _ in field.members)
        for node_id in (*(link.node_id for link in moves.links), *(press.node_id for press in moves.presses), *fields):
            self._offered.setdefault(generic(node_id), "not chosen")
        self._seen_scopes.update(index.scopes.names(), index.targets)
        if manifest := session.context.manifest:
            self._declared_scopes.update(scope.id for scope in manifest.scopes)
        return True

    def add_step(self, step: Fields, result: Result) -> None:
        if not isinstance(result, ActionResult) or result.success:
            if "action" in step:
                self._used.add(generic(step["nodeId"]))
                self._verbs[step["action"]] += 1
        elif result.error and (node := generic(result.node_id)) in self._offered:
            self._offered[node] = result.error.code

    def coverage(self) -> Coverage:
        # A link is not missed if another led to the same place.
        spared = self._used | {node for node, route in self._link_routes.items() if route in self._pages}
        return Coverage(
            sorted(self._pages),
            sorted(self._used),
            dict(sorted(self._verbs.items())),
            {node: reason for node, reason in sorted(self._offered.items()) if node not in spared},
            sorted(self._linked - (self._requested - self.behind_sign_in) - self._pages),
            sorted(self._declared_scopes - self._seen_scopes),
        )
