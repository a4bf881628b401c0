"""What the fuzzer knows of a site: the way to every link and button, and how often each was tried."""

from collections import Counter
from collections.abc import Hashable, Iterable
from random import Random
from typing import NamedTuple

from wci_sim.fuzz.app_code import AppCode
from wci_sim.fuzz.coverage import CoverageCounter
from wci_sim.fuzz.filling import Filler, Filling
from wci_sim.fuzz.moves import Moves
from wci_sim.session.forgery import Forgery

_NEIGHBOURS = 12


class Leg(NamedTuple):
    kind: str
    """`open`, `link`, `press` or `hover`."""
    target: Hashable
    """A URL, the key of a press, or the id of a node to hover over."""
    filling: Filling | None = None
    changes_state: bool = False


class SiteMap:
    """What the examples have learned between them. Only its dicts and lists are iterated, so that a seed repeats."""

    def __init__(self, random: Random, code: AppCode, values: Iterable[str]) -> None:
        self.code, self._random = code, random
        self.filler = Filler(random, values)
        self.counter = CoverageCounter()
        self.entrances: set[str] = set()
        """The URLs that links alone lead to. No other is opened directly, since no visitor need ever be there."""
        self.routes: dict[Hashable, tuple[Leg, ...]] = {}
        """The shortest known way from a new session to each link and press."""
        self.press_keys: list[Hashable] = []
        self.neighbours: dict[Hashable, dict[Hashable, None]] = {}
        """The presses that are offered just after one another, and so may work on the same things."""
        self.offered_with: dict[Hashable, list[Hashable]] = {}
        """The presses of the page on which each was first seen."""
        self.ordinary_texts: dict[str, str] = {}
        """By node id, the text that a finding has in a field that does not matter to it."""
        self.new_urls: list[str] = []
        self.gestures: Counter[str] = Counter()
        """For each kind of node, how often it was chosen for the pointer or the keys."""
        self.tries: Counter[Hashable] = Counter()
        self.failures: Counter[Hashable] = Counter()
        self.corpus: list[tuple[Leg, ...]] = []
        """The routes that changed something, and then reached a new branch of the app's code."""
        self.scripted: dict[Hashable, tuple[str, Forgery]] = {}
        """For each kind of request that a script has sent, the last, and the address of its page."""
        self.signs_out: dict[Hashable, bool] = {}
        """For the moves of which it is known."""
        self.has_been_inside = False
        """Whether any example has got past the sign-in form, if the site begins with one."""

    def is_due(self, key: Hashable, count: int) -> bool:
        """At once, often for the first `count` times, and then now and then."""
        tries = self.tries[key]
        is_due = tries < min(count, 1) or self._random.random() < (0.35 if tries < count else 0.04 * bool(count))
        self.tries[key] += is_due
        return is_due

    def add_moves(self, moves: Moves, route: tuple[Leg, ...]) -> None:
        """The route has led to a page that offers these."""
        for press in moves.presses:
            if self._add_route(press.key, route):
                self.press_keys.append(press.key)
                self.neighbours[press.key] = {}
                for field in press.fields:
                    if field.verb == "fill" and (usual := self.filler.values(field).usual):
                        self.ordinary_texts.setdefault(field.members[0][0], usual[0])
                self.offered_with[press.key] = list(dict.fromkeys(each.key for each in moves.presses[:_NEIGHBOURS]))
        self.new_urls += [link.url for link in moves.links if self._add_route(link.url, route)]

    def add_neighbours(self, key: Hashable, offered_next: Moves) -> None:
        for other in offered_next.presses[:_NEIGHBOURS]:
            self.neighbours[key][other.key] = self.neighbours[other.key][key] = None

    def _add_route(self, goal: Hashable, route: tuple[Leg, ...]) -> bool:
        """True if the goal is new. A route that keeps failing gives way to a longer one."""
        best = self.routes.get(goal)
        if best is None or len(route) < len(best) + min(self.failures.get(goal, 0) // 5, 3):
            self.routes[goal] = route
        return best is None
