"""Moving about a site, while drawing a map of the way to every link and button."""

from collections import Counter
from collections.abc import Callable, Hashable
from random import Random

from wci_sim.fuzz.example import Example
from wci_sim.fuzz.filling import Filling
from wci_sim.fuzz.forgeries import has_id, neighbours, repetition_of, submission_of, variants_of
from wci_sim.fuzz.moves import ButtonPress, Link, Moves, generic, kinds_of_link, route_of
from wci_sim.fuzz.sign_in import is_named_sign_out, is_sign_in_form, ways_in
from wci_sim.fuzz.site_map import Leg, SiteMap
from wci_sim.fuzz.stepper import Stepper
from wci_sim.session.forgery import Forgery
from wci_sim.session.log_reader import latest
from wci_sim.session.outcomes import within
from wci_sim.session.verdicts import refusal_of
from wci_sim.spec.results import ActionResult

_FORGED_ADDRESSES = 12
_LINKS_AT_A_DOOR = 4
_LONGEST_KEPT_ROUTE = 16


class RandomWalk(Stepper):
    """One example's moves: following links, sending forms, and going to where one is offered."""

    def __init__(self, site: SiteMap, random: Random, example: Example, move_count: int) -> None:
        super().__init__(site, example)
        self.random, self.moves_left = random, move_count
        self.moves = Moves([], [], [], [])
        self.presses: list[Leg] = []
        """Those that succeeded."""
        self.next_in_flow: ButtonPress | None = None
        """The default button of a form that the last press brought up."""
        self.followed_since_press: set[str] = set()
        self.new_records: list[Link] = []
        """The links with an id that this page is the first to offer, since something was stored."""
        self._offered_urls: set[str] = set()
        self.fill: Callable[[ButtonPress], Filling] = site.filler.plain
        """Chooses a form's values, except on the way to another."""
        self._route: tuple[Leg, ...] = ()
        self._looked_at = self.moves
        self._branch_count = site.code.branch_count
        self.is_spoiled = False
        """Whether it has signed out or broken an invariant, after which it makes no more moves."""
        self.sent: list[Forgery] = []
        """The requests that may have changed something."""
        session = self.session
        self.may_forge = callable(session.site) and not session.live_origins and not session.policy.rules.denied
        self.misses: Counter[Hashable] = Counter()
        """How often each goal was out of reach, as when what it needs has been deleted."""
        self.forges = False
        """Whether a forged request may take the place of a press that it goes to."""
        self._exits: list[Link | ButtonPress] = []
        self._first_faults = len(example.faults)
        site.entrances.add(session.start_url)
        self._look()
        self._home = self.address() if self.answered == "GET" else None
        self._ways_in = ways_in(self.moves, self.status)
        site.has_been_inside |= not self._is_only_a_sign_in_page()

    def reach(self, goal: Leg) -> None:
        """Make this move, going first to where it is offered."""
        legs = (*self.site.routes.get(goal.target, ()), goal)
        # The session may by now have what the earlier legs were for, and some of them may never have been needed.
        has_arrived = self._go(goal) or (self.random.random() < 0.85 and self._hurry(legs)) or self._retrace(legs)
        self.site.failures[goal.target] += not has_arrived and self.moves_left > 0
        self.misses[goal.target] += not has_arrived

    def start_again(self) -> None:
        self._go(Leg("open", self.session.start_url))

    def follow(self, link: Link) -> None:
        site = self.site
        site.tries.update({link.url, *kinds_of_link(link.url)})
        self.followed_since_press.add(link.url)
        result = self.take(link.step)
        if route_of(self.session.url) != route_of(link.url) and any(map(is_sign_in_form, self.moves_now().presses)):
            site.counter.behind_sign_in.add(route_of(link.url))
        if not (isinstance(result, ActionResult) and result.navigation and result.navigation.status < 400):
            site.failures[link.url] += 1
        elif not any(leg.changes_state for leg in self._route):
            site.entrances.add(link.url)
        self.arrive(Leg("open" if link.url in site.entrances else "link", link.url))
        if self.forges and self.moves_left > 0 and self.status < 400:
            self.forge_address()

    def revisit(self, address: str) -> None:
        """Open a page that it was led to earlier, as from a bookmark."""
        self.take({"open": address})
        self.arrive(None)

    def resume(self, route: tuple[Leg, ...]) -> None:
        """Take the legs again as they were, without using up moves."""
        self.moves_left += len(route) + 1
        if not self._is_offered(route[0]):
            self.start_again()
        for leg in route:
            self._go(leg)

    def press(self, press: ButtonPress, filling: Filling | None = None) -> None:
        site, session, key = self.site, self.session, press.key
        earlier_forms, sent_count = {each.form_key for each in self.moves.presses}, session.request_count
        if is_new := filling is None:
            site.filler.read_words(press, session.document)
        filling = self.fill(press) if filling is None else filling
        page, document, branch_count = self.address(), session.document, site.code.branch_count
        self._fill(press, filling)
        result = self.take(press.step)
        sent = repetition_of(latest(session.requests, session.request_count - sent_count), session.trace.origin)
        site.filler.add_constants(press, site.code.take_constants())
        site.tries[key] += 1
        if refusal := refusal_of(result):
            site.failures[key] += refusal.code != "VALIDATION_FAILED"
            self.arrive(None)
            return
        only_asks = isinstance(result, ActionResult) and result.navigation and result.navigation.method == "GET"
        self.presses.append(Leg("press", key, filling, changes_state=not only_asks))
        self.followed_since_press.clear()
        self.arrive(self.presses[-1])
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
        site.add_neighbours(key, self.moves)
        if sent is not None:
            self.sent.append(sent)
            if session.document is document:
                site.scripted[sent.method, route_of(sent.url)] = page, sent
        if is_new and (sent or self.answered == "POST") and self.site.is_due(("again", key), 6):
            self._send_again(press, filling, sent, is_scripted=session.document is document)

    def forge_press(self, press: ButtonPress) -> bool:
        """Fill a form that has been sent before, and send what it would forbid. False if that is not due."""
        site, session, key = self.site, self.session, ("forge", press.key)
        if not self.may_forge or site.tries[press.key] <= site.failures[press.key]:
            return False
        if not (found := submission_of(press, session.document, session.trace.origin)):
            return False
        if not self.site.is_due(key, 2 * len(variants_of(*found))):
            return False
        self._fill(press, site.filler.proven(press) or site.filler.plain(press))
        if (found := submission_of(press, session.document, session.trace.origin)) and (all_ := variants_of(*found)):
            earlier_forms = {each.form_key for each in self.moves.presses}
            self._forge(all_[(site.tries[key] - 1) % len(all_)])
            self.next_in_flow = next((each for each in self.moves.presses if each.form_key not in earlier_forms), None)
        else:
            self.arrive(None)
        return True

    def forge_address(self) -> bool:
        """Open neighbours of this page, and come back. False if that is not due."""
        address = self.address()
        key, others = ("forge", generic(address)), list(neighbours(address))
        if not (self.may_forge and others and self.answered == "GET" and self.site.is_due(key, 3)):
            return False
        for other in others[:_FORGED_ADDRESSES] if self.site.tries[key] == 1 else [self.random.choice(others)]:
            self.take(Forgery(other).step)
        self.revisit(address)
        return True

    def send_an_old_request(self) -> None:
        """As from a tab that was left open."""
        if self.may_forge and self.sent:
            self._forge(self.random.choice(self.sent))

    def sign_out(self) -> None:
        """As the last move, and seldom."""
        if self._exits and not self.is_spoiled and self.site.is_due(("exit", self._exits[0].key), 1):
            cookies, move = self.cookies(), self._exits[0]
            self.take(move.step)
            self.is_spoiled = True
            is_signed_in = self.cookies() == cookies and ways_in(self.moves_now(), 200) <= self._ways_in
            if is_signed_in and self._home and not self._is_signed_out():
                self.site.signs_out[move.key] = False

    def _send_again(self, press: ButtonPress, filling: Filling, sent: Forgery | None, *, is_scripted: bool) -> None:
        if self.moves_left <= 0:
            return
        site, turn, page = self.site, self.site.tries["again", press.key], self.address()
        if is_scripted:
            if sent and self.may_forge:
                variants = [sent, *variants_of(sent)]
                site.tries["again", press.key] -= site.tries["variant", press.key] < len(variants)
                site.tries["variant", press.key] += 1
                self.take(variants[(site.tries["variant", press.key] - 1) % len(variants)].step)
                self.revisit(page)
        elif self.answered == "POST" and turn % 3 == 1:
            self.take({"reload": True})
            self.arrive(None)
        elif sent and self.may_forge and turn % 2:
            self._forge(sent)
        else:
            self.take({"back": True})
            self.arrive(None)
            if isinstance(again := self._find(Leg("press", press.key)), ButtonPress):
                same = next((each for each in self.moves.presses if each.node_id == press.node_id), again)
                self.press(same, filling)

    def _forge(self, forgery: Forgery) -> None:
        self.take(forgery.step)
        self.followed_since_press.clear()
        self.arrive(None)

    def carry_on(self, press: ButtonPress) -> None:
        """Send the next form of a flow and, if it stays, send it again with values that are known to get through."""
        self.press(press)
        again = self._find(Leg("press", press.key)) if self.next_in_flow is None and self.moves_left > 0 else None
        if isinstance(again, ButtonPress) and (filling := self.site.filler.proven(again)):
            self.press(again, filling)

    def _fill(self, press: ButtonPress, filling: Filling) -> None:
        document = self.session.document
        for field in press.fields:
            value = filling.get(field.name)
            if value is not None and self.session.document is document and field.is_open and not field.has(value):
                self.take(field.step(value))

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
        skipped = self.random.randrange(len(legs) * 3)
        for number, leg in enumerate(legs[:-1]):
            if self._go(legs[-1]):
                return True
            if number != skipped or leg.kind == "open":
                self._go(self._varied(leg))
        return self._go(legs[-1])

    def _varied(self, leg: Leg) -> Leg:
        """A choice made early in a flow may matter only late in it."""
        press = self._find(leg) if leg.kind == "press" and self.random.random() < 0.5 else None
        return leg._replace(filling=self.site.filler.plain(press)) if isinstance(press, ButtonPress) else leg

    def _is_offered(self, leg: Leg) -> bool:
        return leg.kind == "open" or leg.target in self.moves.within_reach or self._find(leg) is not None

    def _find(self, leg: Leg) -> Link | ButtonPress | None:
        links, presses, *_ = self.moves
        found: list[Link | ButtonPress] = (
            [each for each in links if each.url == leg.target]
            if leg.kind == "link"
            else [each for each in presses if each.key == leg.target]
        )
        return self.random.choice(found) if found else None

    def _go(self, leg: Leg) -> bool:
        """False if this page does not offer it."""
        if self.moves_left <= 0:
            return False
        if leg.kind == "open":
            self.take({"open": within(self.session.trace.origin, str(leg.target))})
            self.arrive(leg)
        elif leg.kind == "hover" and self._is_offered(leg):
            self.take({"nodeId": leg.target, "action": "hover"})
            self.arrive(leg)
        elif (move := self._find(leg)) is None:
            return False
        elif isinstance(move, Link):
            self.follow(move)
        elif not (self.forges and leg.filling is None and self.forge_press(move)):
            self.press(move, leg.filling)
        return True

    def arrive(self, leg: Leg | None) -> None:
        """End a move. Without a leg, it is no part of a route."""
        self.moves_left, self.next_in_flow, self.new_records = self.moves_left - 1, None, []
        if self.can_wait and self.random.random() < 0.7:
            self.settle()
        if leg is not None:
            route = self._route
            while leg.kind == "open" and route and not route[-1].changes_state:
                route = route[:-1]
            self._route = (*route, leg)
        site, faults = self.site, list(self.example.faults)[self._first_faults :]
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
        site, key = self.site, leg.target if leg.kind == "press" else route_of(str(leg.target))
        is_asked = not ways_in(self.moves_now(), self.status) <= self._ways_in
        if not is_asked or self._home is None or (site.tries["stays in", key] and not self.has_lost_a_cookie):
            return False
        culprit = leg if self.has_lost_a_cookie or not self.presses else self.presses[-1]
        if self._is_signed_out():
            site.signs_out[culprit.target] = True
            site.tries[leg.target] -= leg is not culprit and leg.kind != "press"
            return True
        site.tries["stays in", key] += 1
        self.take({"back": True})
        return False

    def _is_signed_out(self) -> bool:
        self.take({"open": self._home})
        return not ways_in(self.moves_now(), self.status) <= self._ways_in

    def _is_only_a_sign_in_page(self) -> bool:
        presses, session = self.moves.presses, self.session
        was_sent_there = len(session.requests) > 1 and route_of(session.url) != route_of(session.start_url)
        has_little_else = len(self.moves.links) <= _LINKS_AT_A_DOOR and len({each.form_key for each in presses}) <= 2
        return any(map(is_sign_in_form, presses)) and not self._exits and (was_sent_there or has_little_else)

    def _asks_again(self) -> bool:
        """As a page does that says "Wrong password", with a link back."""
        return not self._exits and self.answered == "POST" and not self.cookies()

    def _look(self) -> None:
        site, session, offered = self.site, self.session, self.moves_now()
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
        site.add_moves(self.moves, self._route)
        new = [link for link in self.moves.links if link.url not in self._offered_urls]
        self._offered_urls.update(link.url for link in new)
        if self.presses and self.presses[-1].changes_state:
            self.new_records = [link for link in new if link.url not in site.entrances and _names_a_record(link.url)]


def _names_a_record(url: str) -> bool:
    return "*" in route_of(url) or has_id(url)
