"""The walk through a site. It remembers the way to every link and button, and goes back to the least tried."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from math import sqrt
from random import Random
from typing import NamedTuple, TypeVar

from wci_sim.fuzz.coverage import Tally
from wci_sim.fuzz.filling import Filler, Filling
from wci_sim.fuzz.moves import Link, Moves, Press, moves_on, route_of
from wci_sim.fuzz.visit import Visit
from wci_sim.session.outcomes import Result, within
from wci_sim.session.steps import Fields
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.results import ActionResult

Item = TypeVar("Item")

#: Of more candidates than this, a random few are weighed.
_WEIGHED = 40
_SEQUENCE_LENGTH = 5


class _Leg(NamedTuple):
    kind: str
    """`open`, `link` or `press`."""
    target: Hashable
    """A URL, or the key of a press."""
    filling: Filling | None = None


Route = tuple[_Leg, ...]


class Explorer:
    """What the examples have learned between them."""

    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.filler = Filler(self.random)
        self.tally = Tally()
        self.entrances: set[str] = set()
        """The URLs that links alone lead to. No other is opened directly, since no visitor need ever be there."""
        self.routes: dict[Hashable, Route] = {}
        self.press_keys: list[Hashable] = []
        self.new_urls: list[str] = []
        self.tries: Counter[Hashable] = Counter()
        self.failures: Counter[Hashable] = Counter()

    def explore(self, visit: Visit, move_count: int) -> None:
        _Walk(self, visit, move_count).run()

    def pick(self, items: Sequence[Item], weight: Callable[[Item], float]) -> Item:
        few = items if len(items) <= _WEIGHED else self.random.sample(items, _WEIGHED)
        return self.random.choices(few, [weight(each) + 1e-9 for each in few])[0]


class _Walk:
    """One example. Each has a temperament of its own, since no single mix of moves suits every fault."""

    def __init__(self, explorer: Explorer, visit: Visit, move_count: int) -> None:
        self._known, self._visit, self._session = explorer, visit, visit.session
        self._random = random = explorer.random
        self._moves_left = move_count
        self._probes = random.choice((0.0, 0.0, 0.3, 0.9, 0.9))
        self._link_share = random.choice((0.05, 0.2, 0.5))
        self._travel_share = random.choice((0.05, 0.25, 0.6))
        self._repeat_share = random.choice((0.0, 0.0, 0.2, 0.6))
        # Leaving out some buttons, such as "empty the cart", lets the others build up state.
        self._muted_share = random.choice((0.0, 0.0, 0.3, 0.6))
        self._muted: dict[Hashable, bool] = {}
        self._route: Route = ()
        self._pressed: tuple[Hashable, ...] = ()
        self._last_press: _Leg | None = None
        self._seen_since_press: set[str] = set()
        self._ids: object = None
        self._moves = Moves([], [], [])
        explorer.entrances.add(self._session.start_url)
        self._look()

    def run(self) -> None:
        known, random = self._known, self._random
        if self._session.url != "about:blank" and random.random() < 0.7:
            self._travel()
        while self._moves_left > 0:
            moves, roll = self._moves, random.random()
            presses = [press for press in moves.presses if not self._is_muted(press.key)]
            before = self._moves_left
            if self._last_press and random.random() < self._repeat_share:
                self._repeat(self._last_press)
            elif roll < 0.03 or (moves.fields and not moves.presses and roll < 0.7):
                self._fidget()
            elif random.random() < self._travel_share or not (presses or moves.links):
                self._travel()
            elif moves.links and (not presses or random.random() < self._link_share):
                self._follow(known.pick(moves.links, self._link_weight))
            else:
                self._press(known.pick(presses, lambda press: self._press_weight(press.key, press.node_id)))
            self._moves_left = min(self._moves_left, before - 1)

    # Choosing

    def _is_muted(self, key: Hashable) -> bool:
        if key not in self._muted:
            self._muted[key] = self._known.tries[key] > 3 and self._random.random() < self._muted_share
        return self._muted[key]

    def _link_weight(self, link: Link) -> float:
        known = self._known
        if not known.tries[link.url]:
            return 20 / (1 + known.tries[route_of(link.url)] / 20)
        # A page may show, and choke on, what was last submitted.
        freshness = 0.1 if link.url in self._seen_since_press else 1.0
        return freshness / (1 + known.failures[link.url]) / sqrt(1 + known.tries[route_of(link.url)])

    def _press_weight(self, key: Hashable, name: Hashable) -> float:
        known = self._known
        if self._is_muted(key):
            return 0.0
        reachable = (1 + known.tries[key]) / (1 + known.tries[key] + known.failures[key])
        if self._probes > 0.5 or not known.tries[key]:
            return known.filler.need(key) * reachable
        endings = (self._pressed[-length:] for length in (_SEQUENCE_LENGTH - 1, 2))
        longer, shorter = (1 + known.tries[(*ending, name)] for ending in endings)
        return reachable / longer**3 / shorter

    # Going back to what is known

    def _travel(self) -> None:
        known, random = self._known, self._random
        if known.new_urls and (not known.press_keys or random.random() < 0.3):
            url = known.pick(known.new_urls, lambda url: 1 / (1 + known.tries[route_of(url)]) ** 2)
            known.new_urls.remove(url)
            if not known.tries[url]:
                self._reach(_Leg("link", url))
        elif known.press_keys and random.random() < 0.9:
            self._reach(_Leg("press", known.pick(known.press_keys, lambda key: self._press_weight(key, key))))
        else:
            self._open(self._session.start_url)

    def _repeat(self, leg: _Leg) -> None:
        self._reach(leg if self._random.random() < 0.6 else leg._replace(filling=None))

    def _reach(self, goal: _Leg) -> None:
        if self._go(goal):
            return
        route, random = self._known.routes.get(goal.target, ()), self._random
        last_open = max((number for number, leg in enumerate(route) if leg.kind == "open"), default=0)
        # The session may by now have what the earlier legs were for, and some of them may never have been needed.
        for legs in [route[last_open:]] * (last_open > 0 and random.random() < 0.7) + [route]:
            skipped = random.randrange(len(legs) * 2) if len(legs) > 1 else None
            if not legs or legs[0].kind != "open":
                self._return_to_start(legs[0] if legs else goal)
            for number, leg in enumerate(legs):
                if number != skipped or leg.kind == "open":
                    self._go(leg if random.random() < 0.7 else leg._replace(filling=None), is_on_the_way=True)
                    if self._go(goal):
                        return
            if self._go(goal):
                return
        self._known.failures[goal.target] += self._moves_left > 0

    def _return_to_start(self, first: _Leg) -> None:
        if not self._find(first):
            self._open(self._session.start_url)

    def _find(self, leg: _Leg) -> Link | Press | None:
        moves = self._moves
        found: list[Link | Press] = [
            *(each for each in moves.links if each.url == leg.target),
            *(each for each in moves.presses if each.key == leg.target),
        ]
        return self._random.choice(found) if found else None

    def _go(self, leg: _Leg, *, is_on_the_way: bool = False) -> bool:
        """False if this page does not offer it."""
        if self._moves_left <= 0:
            return False
        if leg.kind == "open":
            self._open(str(leg.target))
        elif (move := self._find(leg)) is None:
            return False
        elif isinstance(move, Link):
            self._follow(move)
        else:
            self._press(move, leg.filling or (self._known.filler.plain(move) if is_on_the_way else None))
        return True

    # Moving

    def _open(self, url: str) -> None:
        self._take({"open": within(self._session.trace.origin, url)})
        self._arrive(_Leg("open", url))

    def _follow(self, link: Link) -> None:
        known = self._known
        known.tries.update((link.url, route_of(link.url)))
        self._seen_since_press.add(link.url)
        result = self._take({"nodeId": link.node_id, "action": link.verb})
        if not (isinstance(result, ActionResult) and result.navigation and result.navigation.status < 400):
            known.failures[link.url] += 1
        elif not self._pressed:
            known.entrances.add(link.url)
        self._arrive(_Leg("open" if link.url in known.entrances else "link", link.url))

    def _press(self, press: Press, filling: Filling | None = None) -> None:
        known, filler, session = self._known, self._known.filler, self._session
        document, sent_count = session.document, session.request_count
        if filling is None:
            filler.read_words(press, document)
            filling = filler.probing(press) if self._random.random() < self._probes else filler.plain(press)
        for field in press.fields:
            value = filling.get(field.name)
            if value is not None and session.document is document and field.is_open and not field.has(value):
                self._take(field.step(value))
        result = self._take({"nodeId": press.node_id, "action": press.verb})
        key = press.key
        known.tries[key] += 1
        if isinstance(result, ActionResult) and not result.success:
            known.failures[key] += result.error is not None and result.error.code != "VALIDATION_FAILED"
            self._arrive(None)
            return
        for length in (_SEQUENCE_LENGTH - 1, 2):
            known.tries.update((*self._pressed[-length:], name) for name in (press.node_id, key))
        self._pressed += (press.node_id,)
        self._seen_since_press.clear()
        self._last_press = _Leg("press", key, filling)
        self._arrive(self._last_press)
        offered = frozenset(each.form_key for each in self._moves.presses)
        was_redirected = session.request_count > sent_count + 1
        if result and session.status < 400 and (was_redirected or press.form_key not in offered):
            filler.learn(press, filling, (route_of(session.url), offered))

    def _fidget(self) -> None:
        """What a page's own listeners and timers may react to."""
        random, filler = self._random, self._known.filler
        if not self._moves.fields or random.random() < 0.1:
            self._take({"wait": random.choice((1, 5, 60)) if not self._session.live_origins else 0})
        elif (field := random.choice(self._moves.fields)) and random.random() < 0.2:
            self._take({"nodeId": random.choice(field.members)[0], "action": random.choice(("focus", "click"))})
        else:
            values = filler.values(field)
            is_boundary = values.boundaries and random.random() < 0.6
            value = random.choice(values.boundaries) if is_boundary else filler.any_value(field, values, [])
            if value is not None:
                self._take(field.step(value))
        self._arrive(None)

    def _take(self, step: Fields) -> Result:
        result = self._visit.take_as_host(step)
        self._known.tally.add_step(step, result)
        return result

    def _arrive(self, leg: _Leg | None) -> None:
        self._moves_left -= 1
        if leg is not None:
            route = self._route
            while leg.kind == "open" and route and route[-1].kind != "press":
                route = route[:-1]
            self._route = (*route, leg)
        self._look()

    def _look(self) -> None:
        known, document = self._known, self._session.bridge.document
        if (ids := NodeIndex.of(document).ids) is self._ids and self._session.scripts is None:
            return
        self._ids, self._moves = ids, moves_on(document)
        known.tally.add_page(self._session, self._moves)
        for goal in (*(press.key for press in self._moves.presses), *(link.url for link in self._moves.links)):
            if (best := known.routes.get(goal)) is None:
                known.new_urls.append(goal) if isinstance(goal, str) else known.press_keys.append(goal)
            if best is None or len(self._route) < len(best) + min(known.failures[goal] // 5, 3):
                known.routes[goal] = self._route
