"""Moving about a site, while drawing a map of the way to every link and button."""

from collections import Counter
from collections.abc import Callable, Hashable
from random import Random
from typing import NamedTuple

from wci_sim.fuzz.coverage import CoverageCounter
from wci_sim.fuzz.example import Example
from wci_sim.fuzz.filling import Filler, Filling
from wci_sim.fuzz.moves import ButtonPress, Link, Moves, generic, gestures_on, moves_on, route_of
from wci_sim.session.outcomes import within
from wci_sim.session.steps import Fields
from wci_sim.session.verdicts import Result, refusal_of
from wci_sim.spec.results import ActionResult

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

    def __init__(self, random: Random) -> None:
        self.filler = Filler(random)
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


class Walk:
    """One example's moves."""

    def __init__(self, site: SiteMap, random: Random, example: Example, move_count: int) -> None:
        self.moves_left = move_count
        self.moves = Moves([], [], [], [])
        self.presses: list[Leg] = []
        """Those that succeeded."""
        self.next_in_flow: ButtonPress | None = None
        """The default button of a form that the last press brought up."""
        self.followed_since_press: set[str] = set()
        self.fill: Callable[[ButtonPress], Filling] = site.filler.plain
        """Chooses a form's values, except on the way to another."""
        self._site, self._random, self._example, self._session = site, random, example, example.session
        self._route: tuple[Leg, ...] = ()
        self._seen: object = None
        site.entrances.add(self._session.start_url)
        self._look()

    def reach(self, goal: Leg) -> None:
        """Make this move, going first to where it is offered."""
        legs = (*self._site.routes.get(goal.target, ()), goal)
        # The session may by now have what the earlier legs were for, and some of them may never have been needed.
        has_arrived = self._go(goal) or (self._random.random() < 0.85 and self._hurry(legs)) or self._retrace(legs)
        self._site.failures[goal.target] += not has_arrived and self.moves_left > 0

    def start_again(self) -> None:
        self._go(Leg("open", self._session.start_url))

    def follow(self, link: Link) -> None:
        site = self._site
        site.tries.update((link.url, route_of(link.url)))
        self.followed_since_press.add(link.url)
        result = self._take(link.step)
        if not (isinstance(result, ActionResult) and result.navigation and result.navigation.status < 400):
            site.failures[link.url] += 1
        elif not any(leg.changes_state for leg in self._route):
            site.entrances.add(link.url)
        self._arrive(Leg("open" if link.url in site.entrances else "link", link.url))

    def press(self, press: ButtonPress, filling: Filling | None = None) -> None:
        site, session, key = self._site, self._session, press.key
        earlier_forms, sent_count = {each.form_key for each in self.moves.presses}, session.request_count
        if filling is None:
            site.filler.read_words(press, session.document)
            filling = self.fill(press)
        result = self._fill_and_press(press, filling)
        site.tries[key] += 1
        if refusal := refusal_of(result):
            site.failures[key] += refusal.code != "VALIDATION_FAILED"
            self._arrive(None)
            return
        only_asks = isinstance(result, ActionResult) and result.navigation and result.navigation.method == "GET"
        self.presses.append(Leg("press", key, filling, changes_state=not only_asks))
        self.followed_since_press.clear()
        self._arrive(self.presses[-1])
        offered = frozenset(each.form_key for each in self.moves.presses)
        has_moved_on = session.request_count > sent_count + 1 or press.form_key not in offered
        if result and session.status < 400 and has_moved_on:
            site.filler.learn(press, filling, (route_of(session.url), offered))
        self.next_in_flow = next((each for each in self.moves.presses if each.form_key not in earlier_forms), None)
        for other in self.moves.presses[:_NEIGHBOURS]:
            site.neighbours[key][other.key] = site.neighbours[other.key][key] = None

    def carry_on(self, press: ButtonPress) -> None:
        """Send the next form of a flow and, if it stays, send it again with values that are known to get through."""
        self.press(press)
        again = self._find(Leg("press", press.key)) if self.next_in_flow is None and self.moves_left > 0 else None
        if isinstance(again, ButtonPress) and (filling := self._site.filler.proven(again)):
            self.press(again, filling)

    def touch_a_field_or_wait(self) -> None:
        """Do what only a page's own listeners and timers may react to."""
        random, filler = self._random, self._site.filler
        if not self.moves.fields or random.random() < 0.1:
            self._take({"wait": 0 if self._session.live_origins else random.choice((1, 5, 60))})
        elif (field := random.choice(self.moves.fields)) and random.random() < 0.2:
            self._take({"nodeId": random.choice(field.members)[0], "action": random.choice(("focus", "click"))})
        else:
            values = filler.values(field)
            is_boundary = values.boundaries and random.random() < 0.6
            value = random.choice(values.boundaries) if is_boundary else filler.any_value(field, values, [])
            if value is not None:
                self._take(field.step(value))
        self._arrive(None)

    def try_gestures(self) -> bool:
        """Hover over a new kind of node, which may open a menu, or else send one each key. False if none is left."""
        tried, offered = self._site.gestures, self.moves.within_reach
        node_id = min(self._random.sample(offered, len(offered)), key=lambda each: tried[generic(each)])
        if (count := tried[generic(node_id)]) > 1:
            return False
        tried[generic(node_id)] += 1
        (hover, *keys), document = gestures_on(node_id), self._session.document
        for step in keys if count else [hover]:
            if self._session.document is document:
                self._take(step)
        has_revealed = not count and not set(offered).issuperset(moves_on(self._session.document).within_reach)
        self._arrive(Leg("hover", node_id) if has_revealed else None)
        return True

    def _fill_and_press(self, press: ButtonPress, filling: Filling) -> Result:
        document = self._session.document
        for field in press.fields:
            value = filling.get(field.name)
            if value is not None and self._session.document is document and field.is_open and not field.has(value):
                self._take(field.step(value))
        return self._take(press.step)

    def _hurry(self, legs: tuple[Leg, ...]) -> bool:
        """Always take the latest leg that can be taken from here."""
        done = -1
        while done < len(legs) - 1 and self.moves_left > 0:
            later = range(len(legs) - 1, done, -1)
            number = next((at for at in later if self._is_offered(legs[at])), None)
            if number is None:
                return False
            done = number
            self._go(self._varied(legs[done]) if done < len(legs) - 1 else legs[done])
        return done == len(legs) - 1

    def _retrace(self, legs: tuple[Leg, ...]) -> bool:
        if not self._is_offered(legs[0]):
            self.start_again()
        skipped = self._random.randrange(len(legs) * 3)
        for number, leg in enumerate(legs[:-1]):
            if self._go(legs[-1]):
                return True
            if number != skipped or leg.kind == "open":
                self._go(self._varied(leg))
        return self._go(legs[-1])

    def _varied(self, leg: Leg) -> Leg:
        """A choice made early in a flow may matter only late in it."""
        press = self._find(leg) if leg.kind == "press" and self._random.random() < 0.5 else None
        return leg._replace(filling=self._site.filler.plain(press)) if isinstance(press, ButtonPress) else leg

    def _is_offered(self, leg: Leg) -> bool:
        return leg.kind == "open" or leg.target in self.moves.within_reach or self._find(leg) is not None

    def _find(self, leg: Leg) -> Link | ButtonPress | None:
        links, presses, *_ = self.moves
        found: list[Link | ButtonPress] = (
            [each for each in links if each.url == leg.target]
            if leg.kind == "link"
            else [each for each in presses if each.key == leg.target]
        )
        return self._random.choice(found) if found else None

    def _go(self, leg: Leg) -> bool:
        """False if this page does not offer it."""
        if self.moves_left <= 0:
            return False
        if leg.kind == "open":
            self._take({"open": within(self._session.trace.origin, str(leg.target))})
            self._arrive(leg)
        elif leg.kind == "hover" and self._is_offered(leg):
            self._take({"nodeId": leg.target, "action": "hover"})
            self._arrive(leg)
        elif (move := self._find(leg)) is None:
            return False
        elif isinstance(move, Link):
            self.follow(move)
        else:
            self.press(move, leg.filling)
        return True

    def _take(self, step: Fields) -> Result:
        result = self._example.take_as_host(step)
        self._site.counter.add_step(step, result)
        return result

    def _arrive(self, leg: Leg | None) -> None:
        self.moves_left, self.next_in_flow = self.moves_left - 1, None
        if leg is not None:
            route = self._route
            while leg.kind == "open" and route and not route[-1].changes_state:
                route = route[:-1]
            self._route = (*route, leg)
        self._look()

    def _look(self) -> None:
        site, document = self._site, self._session.bridge.document
        is_person = document.acts_as == "person"  # Hovering changes what is shown, and nothing in the tree.
        seen = [(each, each.version, is_person and each.styles.version) for each in document.documents()]
        if seen == self._seen:
            return
        self._seen, self.moves = seen, moves_on(document)
        site.counter.add_page(self._session, self.moves)
        for press in self.moves.presses:
            if self._note_route(press.key):
                site.press_keys.append(press.key)
                site.neighbours[press.key] = {}
                for field in press.fields:
                    if field.verb == "fill" and (usual := site.filler.values(field).usual):
                        site.ordinary_texts.setdefault(field.members[0][0], usual[0])
                site.offered_with[press.key] = list(
                    dict.fromkeys(each.key for each in self.moves.presses[:_NEIGHBOURS])
                )
        site.new_urls += [link.url for link in self.moves.links if self._note_route(link.url)]

    def _note_route(self, goal: Hashable) -> bool:
        """True if the goal is new. A route that keeps failing gives way to a longer one."""
        routes = self._site.routes
        best = routes.get(goal)
        if best is None or len(self._route) < len(best) + min(self._site.failures.get(goal, 0) // 5, 3):
            routes[goal] = self._route
        return best is None
