"""Moving about a site, while drawing a map of the way to every link and button."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from random import Random
from typing import NamedTuple

from wci_sim.clock import VirtualClock
from wci_sim.fuzz.app_code import AppCode
from wci_sim.fuzz.coverage import CoverageCounter
from wci_sim.fuzz.example import Example
from wci_sim.fuzz.filling import Filler, Filling
from wci_sim.fuzz.forgeries import neighbours, repetition_of, submission_of, variants_of
from wci_sim.fuzz.injection import markup_for
from wci_sim.fuzz.moves import ButtonPress, Link, Moves, generic, gestures_on, moves_on, route_of
from wci_sim.fuzz.sign_in import is_named_sign_out, is_sign_in_form, ways_in
from wci_sim.session.forgery import Forgery
from wci_sim.session.log_reader import latest
from wci_sim.session.outcomes import within
from wci_sim.session.steps import Fields
from wci_sim.session.verdicts import Result, refusal_of
from wci_sim.spec.results import ActionResult

_NEIGHBOURS = 12
_FORGED_ADDRESSES = 12
_KEY_EVENTS = frozenset(("keydown", "keyup", "keypress"))
_LINKS_AT_A_DOOR = 4
_ASSET = re.compile(r"\.(?:m?js|css|map|svg|png|ico|woff2?)(?:\?|$)")
# Longer than pages put off a request while someone types.
_SETTLING_SECONDS = 1.5
_LONGEST_KEPT_ROUTE = 16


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
        self.code = code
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
        self._offered = self._looked_at = self.moves
        self._constants: list[str] = []
        self._branch_count = site.code.branch_count
        self._has_lost_a_cookie = False
        self.is_spoiled = False
        """Whether it has signed out or broken an invariant, after which it makes no more moves."""
        self.led_to: dict[str, int] = {}
        """The addresses of the pages and the data that it was given, each with the steps that it first took."""
        self.sent: list[Forgery] = []
        """The requests that may have changed something."""
        session = self._session
        self.may_forge = callable(session.site) and not session.live_origins and not session.policy.rules.denied
        self.misses: Counter[Hashable] = Counter()
        """How often each goal was out of reach, as when what it needs has been deleted."""
        self.forges = False
        """Whether a forged request may take the place of a press that it goes to."""
        self._exits: list[Link | ButtonPress] = []
        self._first_faults = len(example.faults)
        site.entrances.add(session.start_url)
        self._look()
        self._home = self._address() if self._answered == "GET" else None
        self._ways_in = ways_in(self.moves, self._status)
        site.has_been_inside |= not self._is_only_a_sign_in_page()
        self._note_address(0)

    def reach(self, goal: Leg) -> None:
        """Make this move, going first to where it is offered."""
        legs = (*self._site.routes.get(goal.target, ()), goal)
        # The session may by now have what the earlier legs were for, and some of them may never have been needed.
        has_arrived = self._go(goal) or (self._random.random() < 0.85 and self._hurry(legs)) or self._retrace(legs)
        self._site.failures[goal.target] += not has_arrived and self.moves_left > 0
        self.misses[goal.target] += not has_arrived

    def start_again(self) -> None:
        self._go(Leg("open", self._session.start_url))

    def follow(self, link: Link) -> None:
        site = self._site
        site.tries.update((link.url, route_of(link.url)))
        self.followed_since_press.add(link.url)
        result = self._take(link.step)
        if route_of(self._session.url) != route_of(link.url) and any(map(is_sign_in_form, self._moves_now().presses)):
            site.counter.behind_sign_in.add(route_of(link.url))
        if not (isinstance(result, ActionResult) and result.navigation and result.navigation.status < 400):
            site.failures[link.url] += 1
        elif not any(leg.changes_state for leg in self._route):
            site.entrances.add(link.url)
        self._arrive(Leg("open" if link.url in site.entrances else "link", link.url))
        if self.forges and self.moves_left > 0 and self._status < 400:
            self.forge_address()

    def revisit(self, address: str) -> None:
        """Open a page that it was led to earlier, as from a bookmark."""
        self._take({"open": address})
        self._arrive(None)

    def resume(self, route: tuple[Leg, ...]) -> None:
        """Take the legs again as they were, without using up moves."""
        self.moves_left += len(route) + 1
        if not self._is_offered(route[0]):
            self.start_again()
        for leg in route:
            self._go(leg)

    def press(self, press: ButtonPress, filling: Filling | None = None) -> None:
        site, session, key = self._site, self._session, press.key
        earlier_forms, sent_count = {each.form_key for each in self.moves.presses}, session.request_count
        if is_new := filling is None:
            site.filler.read_words(press, session.document)
        filling = self.fill(press) if filling is None else filling
        page, document, branch_count = self._address(), session.document, site.code.branch_count
        self._fill(press, filling)
        result = self._take(press.step)
        sent = repetition_of(latest(session.requests, session.request_count - sent_count), session.trace.origin)
        site.filler.add_constants(press, self._constants)
        site.tries[key] += 1
        if refusal := refusal_of(result):
            site.failures[key] += refusal.code != "VALIDATION_FAILED"
            self._arrive(None)
            return
        only_asks = isinstance(result, ActionResult) and result.navigation and result.navigation.method == "GET"
        self.presses.append(Leg("press", key, filling, changes_state=not only_asks))
        self.followed_since_press.clear()
        self._arrive(self.presses[-1])
        if self.is_spoiled:
            return
        if is_sign_in_form(press) and session.status < 400 and not any(map(is_sign_in_form, self.moves.presses)):
            site.has_been_inside |= (
                bool(self.moves.links or self.moves.presses or self._exits) and not self._asks_again()
            )
        offered = frozenset(each.form_key for each in self.moves.presses)
        has_moved_on = session.request_count > sent_count + 1 or press.form_key not in offered
        if result and session.status < 400 and has_moved_on:
            route, is_new_code = route_of(session.url), site.code.branch_count > branch_count
            outcome = (route, offered, is_new_code and branch_count)
            site.filler.learn(
                press, filling, outcome, is_onward=route != route_of(page) or press.form_key not in offered
            )
        self.next_in_flow = next((each for each in self.moves.presses if each.form_key not in earlier_forms), None)
        for other in self.moves.presses[:_NEIGHBOURS]:
            site.neighbours[key][other.key] = site.neighbours[other.key][key] = None
        if sent is not None:
            self.sent.append(sent)
            if session.document is document:
                site.scripted[sent.method, route_of(sent.url)] = page, sent
        if is_new and (sent or self._answered == "POST") and self._is_due(("again", key), 6):
            self._send_again(press, filling, sent, is_scripted=session.document is document)

    def forge_press(self, press: ButtonPress) -> bool:
        """Fill a form that has been sent before, and send what it would forbid. False if that is not due."""
        site, session, key = self._site, self._session, ("forge", press.key)
        if not self.may_forge or site.tries[press.key] <= site.failures[press.key]:
            return False
        if not (found := submission_of(press, session.document, session.trace.origin)):
            return False
        if not self._is_due(key, 2 * len(variants_of(*found))):
            return False
        self._fill(press, site.filler.proven(press) or site.filler.plain(press))
        if (found := submission_of(press, session.document, session.trace.origin)) and (all_ := variants_of(*found)):
            earlier_forms = {each.form_key for each in self.moves.presses}
            self._forge(all_[(site.tries[key] - 1) % len(all_)])
            self.next_in_flow = next((each for each in self.moves.presses if each.form_key not in earlier_forms), None)
        else:
            self._arrive(None)
        return True

    def forge_address(self) -> bool:
        """Open neighbours of this page, and come back. False if that is not due."""
        address = self._address()
        key, others = ("forge", generic(address)), list(neighbours(address))
        if not (self.may_forge and others and self._answered == "GET" and self._is_due(key, 3)):
            return False
        for other in others[:_FORGED_ADDRESSES] if self._site.tries[key] == 1 else [self._random.choice(others)]:
            self._take(Forgery(other).step)
        self.revisit(address)
        return True

    def send_an_old_request(self) -> None:
        """As from a tab that was left open."""
        if self.may_forge and self.sent:
            self._forge(self._random.choice(self.sent))

    def sign_out(self) -> None:
        """As the last move, and seldom."""
        if self._exits and not self.is_spoiled and self._is_due(("exit", self._exits[0].key), 1):
            cookies, move = self._cookies(), self._exits[0]
            self._take(move.step)
            self.is_spoiled = True
            is_signed_in = self._cookies() == cookies and ways_in(self._moves_now(), 200) <= self._ways_in
            if is_signed_in and self._home and not self._is_signed_out():
                self._site.signs_out[move.key] = False

    def _is_due(self, key: Hashable, count: int) -> bool:
        """At once, often for the first `count` times, and then now and then."""
        tries = self._site.tries[key]
        is_due = tries < min(count, 1) or self._random.random() < (0.35 if tries < count else 0.04 * bool(count))
        self._site.tries[key] += is_due
        return is_due

    def _send_again(self, press: ButtonPress, filling: Filling, sent: Forgery | None, *, is_scripted: bool) -> None:
        if self.moves_left <= 0:
            return
        site, turn, page = self._site, self._site.tries["again", press.key], self._address()
        if is_scripted:
            if sent and self.may_forge:
                variants = [sent, *variants_of(sent)]
                site.tries["again", press.key] -= site.tries["variant", press.key] < len(variants)
                site.tries["variant", press.key] += 1
                self._take(variants[(site.tries["variant", press.key] - 1) % len(variants)].step)
                self.revisit(page)
        elif self._answered == "POST" and turn % 3 == 1:
            self._take({"reload": True})
            self._arrive(None)
        elif sent and self.may_forge and turn % 2:
            self._forge(sent)
        else:
            self._take({"back": True})
            self._arrive(None)
            if isinstance(again := self._find(Leg("press", press.key)), ButtonPress):
                same = next((each for each in self.moves.presses if each.node_id == press.node_id), again)
                self.press(same, filling)

    def _forge(self, forgery: Forgery) -> None:
        self._take(forgery.step)
        self.followed_since_press.clear()
        self._arrive(None)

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
            self._take({"wait": random.choice((1, 5, 60)) if self._can_wait else 0})
        elif (field := random.choice(self.moves.fields)) and random.random() < 0.2:
            self._take({"nodeId": random.choice(field.members)[0], "action": random.choice(("focus", "click"))})
        else:
            values = filler.values(field)
            is_boundary = values.boundaries and random.random() < 0.6
            value = random.choice(values.boundaries) if is_boundary else filler.any_value(field, values, [])
            if value is not None:
                self._take(field.step(value))
        self._arrive(None)

    def choose_and_undo(self) -> bool:
        """Set the field that has had this least, and put it back. False if that is not due."""
        site, random = self._site, self._random
        fields = [field for field in self.moves.fields if field.is_open and field.verb != "upload"]
        field = min(fields, key=lambda each: site.tries["undo", generic(each.name)], default=None)
        if field is None or not self._is_due(("undo", generic(field.name)), 3):
            return False
        values, document = site.filler.values(field), self._session.document
        choices = (False, True) if field.verb == "check" and not field.is_group else (*values.usual, *values.boundaries)
        old = next(filter(field.has, choices), "" if field.verb == "fill" else None)
        others = [
            each for each in (*(choices if field.verb == "check" else values.usual), *markup_for(field)) if each != old
        ]
        for value in (random.choice(others) if others else None, old):
            if value is not None and self._session.document is document:
                self._take(field.step(value))
                self._settle()
        self._arrive(None)
        return True

    def try_gestures(self) -> bool:
        """Hover over a new kind of node, which may open a menu, or else send one each key. False if none is left."""
        tried, offered = self._site.gestures, self.moves.within_reach
        node_id = min(self._random.sample(offered, len(offered)), key=lambda each: tried[generic(each)])
        hears_keys = bool(self._session.scripts) or self._session.document.hears_any(_KEY_EVENTS)
        if (count := tried[generic(node_id)]) > hears_keys:
            return False
        tried[generic(node_id)] += 1
        (hover, *keys), document = gestures_on(node_id), self._session.document
        for step in keys if count else [hover]:
            if self._session.document is document:
                self._take(step)
        has_revealed = not count and not set(offered).issuperset(moves_on(self._session.document).within_reach)
        self._arrive(Leg("hover", node_id) if has_revealed else None)
        return True

    def _fill(self, press: ButtonPress, filling: Filling) -> None:
        document = self._session.document
        for field in press.fields:
            value = filling.get(field.name)
            if value is not None and self._session.document is document and field.is_open and not field.has(value):
                self._take(field.step(value))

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
        elif not (self.forges and leg.filling is None and self.forge_press(move)):
            self.press(move, leg.filling)
        return True

    def _take(self, step: Fields) -> Result:
        site, session = self._site, self._session
        count, cookies = session.request_count, self._cookies()
        result = self._example.take_as_host(step, site.code.watching)
        site.counter.add_step(step, result)
        self._constants, codes = site.code.take_constants()
        site.filler.add_codes(" ".join(codes))
        if session.request_count > count:
            self._has_lost_a_cookie = not cookies.keys() <= self._cookies().keys()
            if "forge" not in step:
                self._note_address(session.request_count - count)
        return result

    def _note_address(self, request_count: int) -> None:
        session = self._session
        asked = [
            each.url for each in latest(session.requests, request_count) if each.method == "GET" and each.status == 200
        ]
        for url in (*asked, *([session.url] if self._answered == "GET" and session.status == 200 else ())):
            if (address := within(session.trace.origin, url)).startswith("/") and not _ASSET.search(address):
                self.led_to.setdefault(address, len(self._example.steps))

    @property
    def _answered(self) -> str | None:
        """The method of the page's request. There is no page if the app raised on the first."""
        return None if self._session.url == "about:blank" else self._session.method

    @property
    def _status(self) -> int:
        return self._session.status if self._answered else 0

    @property
    def has_listeners(self) -> bool:
        return bool(self._session.scripts) or self._session.bridge.document.hears("change")

    @property
    def _can_wait(self) -> bool:
        return isinstance(self._session.clock, VirtualClock)

    def _settle(self) -> None:
        """Let what the page has put off happen. In real time, only while it is new to the fuzzer."""
        is_worth_it = self._can_wait or self._is_due(("settle", route_of(self._session.url)), 4)
        if self._session.scripts and is_worth_it:
            self._take({"wait": _SETTLING_SECONDS})

    def _address(self) -> str:
        return within(self._session.trace.origin, self._session.url)

    def _cookies(self) -> dict[str, str]:
        return {cookie.name: cookie.value for cookie in self._session.cookies if cookie.value}

    def _arrive(self, leg: Leg | None) -> None:
        self.moves_left, self.next_in_flow = self.moves_left - 1, None
        if self._can_wait and self._random.random() < 0.7:
            self._settle()
        if leg is not None:
            route = self._route
            while leg.kind == "open" and route and not route[-1].changes_state:
                route = route[:-1]
            self._route = (*route, leg)
        site, faults = self._site, list(self._example.faults)[self._first_faults :]
        # A broken invariant stays broken, and would hide the others.
        if any(kind == "invariant" for kind, _ in faults) or (leg is not None and self._has_signed_out_by(leg)):
            self.moves_left, self.is_spoiled = 0, True
            return
        if site.code.branch_count > self._branch_count and any(each.changes_state for each in self._route):
            site.corpus += [self._route] if len(self._route) <= _LONGEST_KEPT_ROUTE else []
        self._branch_count = site.code.branch_count
        self._look()

    def _has_signed_out_by(self, leg: Leg) -> bool:
        """A page that asks to sign in may only be for staff, so the first page is asked."""
        site, key = self._site, leg.target if leg.kind == "press" else route_of(str(leg.target))
        is_asked = not ways_in(self._moves_now(), self._status) <= self._ways_in
        if not is_asked or self._home is None or (site.tries["stays in", key] and not self._has_lost_a_cookie):
            return False
        culprit = leg if self._has_lost_a_cookie or not self.presses else self.presses[-1]
        if self._is_signed_out():
            site.signs_out[culprit.target] = True
            site.tries[leg.target] -= leg is not culprit and leg.kind != "press"
            return True
        site.tries["stays in", key] += 1
        self._take({"back": True})
        return False

    def _is_signed_out(self) -> bool:
        self._take({"open": self._home})
        return not ways_in(self._moves_now(), self._status) <= self._ways_in

    def _is_only_a_sign_in_page(self) -> bool:
        presses, session = self.moves.presses, self._session
        was_sent_there = len(session.requests) > 1 and route_of(session.url) != route_of(session.start_url)
        has_little_else = len(self.moves.links) <= _LINKS_AT_A_DOOR and len({each.form_key for each in presses}) <= 2
        return any(map(is_sign_in_form, presses)) and not self._exits and (was_sent_there or has_little_else)

    def _asks_again(self) -> bool:
        """As a page does that says "Wrong password", with a link back."""
        return not self._exits and self._answered == "POST" and not self._cookies()

    def _moves_now(self) -> Moves:
        document = self._session.bridge.document
        is_person = document.acts_as == "person"  # Hovering changes what is shown, and nothing in the tree.
        seen = [(each, each.version, is_person and each.styles.version) for each in document.documents()]
        if seen != self._seen:
            self._seen, self._offered = seen, moves_on(document)
        return self._offered

    def _look(self) -> None:
        site, session, offered = self._site, self._session, self._moves_now()
        if offered is self._looked_at:
            return
        self._looked_at = offered
        if site.counter.add_page(session, offered) and session.status < 400 and (body := session.document.body):
            site.filler.add_codes(body.text_content)
        either: list[Link | ButtonPress] = [*offered.links, *offered.presses]
        self._exits = [each for each in either if site.signs_out.get(each.key, is_named_sign_out(each))]
        site.has_been_inside |= bool(self._exits)
        kept_back = {each.node_id for each in self._exits}
        self.moves = Moves(
            [each for each in offered.links if each.node_id not in kept_back],
            [each for each in offered.presses if each.node_id not in kept_back],
            offered.fields,
            [each for each in offered.within_reach if each not in kept_back],
        )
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
