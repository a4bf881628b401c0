"""Deciding where to go. No one mix of moves suits every fault, so examples are of several kinds."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from math import sqrt
from random import Random
from typing import TypeVar

from wci_sim.fuzz.app_code import AppCode
from wci_sim.fuzz.injection import holds_markup
from wci_sim.fuzz.moves import Link, kinds_of_link, route_of
from wci_sim.fuzz.site_map import Leg, SiteMap
from wci_sim.fuzz.touches import choose_and_undo, touch_a_field_or_wait, try_gestures
from wci_sim.fuzz.walk import RandomWalk

Item = TypeVar("Item")

# Of more candidates than this, a random few are weighed.
_WEIGHED = 40
# Every order of this many presses is worth a try.
_ORDER_LENGTH = 5
# The first examples only survey, to find out what there is.
_FIRST_SURVEYS = 15
_REVISITS = 4
_REMOVES = re.compile(r"delete|remove|cancel|archive|discard|destroy|clear|empty|close|revoke|disable", re.IGNORECASE)


class Explorer:
    def __init__(self, seed: int, code: AppCode, values: Iterable[str] = ()) -> None:
        self.random = Random(seed)
        self.site = SiteMap(self.random, code, values)
        self._example_count = 0
        self._orders: Counter[tuple[Hashable, ...]] = Counter()
        self._yields: dict[Hashable, float] = {}
        """For each press, the share of new orders when a sequence last began from it."""
        self._storing: dict[Hashable, None] = {}
        """The presses that have sent values and may have changed something."""

    def explore(self, walk: RandomWalk) -> None:
        site, random = self.site, self.random
        self._example_count += 1
        keys = site.press_keys
        first = self._pick(keys, self._sequence_weight) if keys and self._example_count > _FIRST_SURVEYS else None
        if (
            first is not None
            and random.random() < min(0.55, 0.1 + 2 * self._yields.get(first, 1.0)) * self._order_share
        ):
            self._try_orders(walk, first)
        elif first is not None and self._storing and random.random() < 0.35:
            self._store_and_use(walk)
        else:
            if site.corpus and random.random() < 0.4:
                route = self._pick(range(len(site.corpus)), lambda number: 1 / (1 + site.tries["resume", number]) ** 2)
                site.tries["resume", route] += 1
                walk.resume(site.corpus[route])
            self._survey(walk)
        self._storing |= {leg.target: None for leg in walk.presses if leg.changes_state and leg.filling}
        self._look_back(walk)
        if walk.presses and random.random() < 0.5:
            self._remove_something(walk)

    @property
    def _order_share(self) -> float:
        """Less while forms still have values that were never tried."""
        return 0.5 if any(self._need(key) >= 0.25 for key in self.site.press_keys) else 1.0

    def _store_and_use(self, walk: RandomWalk) -> None:
        """What one form has stored may matter only at the end of another flow, or on a page that follows it."""
        site, keys = self.site, list(self._storing)
        walk.fill = partial(site.filler.with_options, are_newest=False)
        walk.reach(Leg("press", self._pick(keys, self._success_rate)))
        if walk.presses and self.random.random() < 0.4:
            walk.reach(walk.presses[-1])
        walk.fill = partial(site.filler.with_options, are_newest=True)
        walk.reach(Leg("press", self._pick(keys, lambda key: (1 + len(site.routes[key])) ** 2)))
        for _ in range(_REVISITS):
            links = [link for link in self._unseen_since_change(walk) if link.url not in site.entrances]
            if links and walk.moves_left > 0:
                self._follow_one(links, walk)

    def _remove_something(self, walk: RandomWalk) -> None:
        """What the example has used may be missed by the pages that it has seen."""
        site = self.site
        if removals := [key for key in site.press_keys if _REMOVES.search(str(key))]:
            key = self._pick(removals, lambda key: self._success_rate(key) / (1 + site.tries["remove", key]))
            site.tries["remove", key] += 1
            walk.moves_left = 0 if walk.is_spoiled else len(site.routes[key]) + 2
            walk.forges = False
            walk.reach(Leg("press", key))
            self._look_back(walk)

    def _look_back(self, walk: RandomWalk) -> None:
        """Open again the pages that have been seen least after such presses."""
        changes = [leg.target for leg in walk.presses if leg.changes_state]
        by_route = {route_of(address): address for address in walk.led_to}
        for _ in range(min(_REVISITS, len(by_route)) if changes else 0):
            if not walk.is_spoiled:
                route = self._pick(list(by_route), lambda route: 1 / (1 + self.site.tries[changes[-1], route]) ** 2)
                self.site.tries[changes[-1], route] += 1
                walk.revisit(by_route.pop(route))

    def _survey(self, walk: RandomWalk) -> None:
        """Follow new links, and probe the forms on which most is left to try."""
        random, filler = self.random, self.site.filler
        link_share, travel_share = random.choice((0.1, 0.3, 0.5)), random.choice((0.1, 0.3, 0.6))
        probe_share = random.choice((0.6, 0.9, 0.9))
        other = filler.with_markup if random.random() < 0.25 else filler.plain
        walk.fill = lambda press: filler.probing(press) if random.random() < probe_share else other(press)
        walk.forges = True
        kept_back = walk.moves_left // 3 if random.random() < 0.5 else 0
        self._travel(walk)
        while (before := walk.moves_left) > 0:
            links, presses, fields, _ = walk.moves
            best = max((self._need(press.key) for press in presses[:_WEIGHED]), default=0.0)
            if walk.new_records and self._is_worth_opening(walk):
                walk.follow(walk.new_records[random.choice((0, -1))])
            elif walk.next_in_flow and random.random() < 0.95:
                # What an odd value did may show only at the end of the flow.
                if not (random.random() < 0.4 and walk.forge_press(walk.next_in_flow)):
                    walk.carry_on(walk.next_in_flow)
            elif before <= kept_back and (unseen := self._unseen_since_change(walk)):
                self._follow_one(unseen, walk)
            elif self._try_a_rare_move(walk):
                pass
            elif random.random() < (0.7 if fields and not presses else 0.03):
                touch_a_field_or_wait(walk)
            elif random.random() < travel_share or not (links or presses):
                self._travel(walk)
            elif links and (not presses or random.random() < link_share):
                self._follow_one(links, walk)
            elif best < 0.05 and random.random() < 0.8:
                self._travel(walk)
            elif not walk.forge_press(press := self._pick(presses, lambda press: self._need(press.key))):
                walk.press(press)
            walk.moves_left = min(walk.moves_left, before - 1)

    def _is_worth_opening(self, walk: RandomWalk) -> bool:
        """What a form has stored may show only on the page of its record."""
        has_markup = any(map(holds_markup, (walk.presses[-1].filling or {}).values()))
        return not walk.followed_since_press and (has_markup or self.random.random() < 0.25)

    def _try_a_rare_move(self, walk: RandomWalk) -> bool:
        roll, presses = self.random.random(), walk.moves.presses
        if roll < 0.02:
            walk.send_an_old_request()
            return True
        if roll < 0.2:
            return bool(walk.moves.within_reach) and try_gestures(walk)
        if roll < 0.45:
            return walk.forge_address() or (bool(presses) and walk.forge_press(self.random.choice(presses)))
        return roll < 0.8 and walk.has_listeners and choose_and_undo(walk)

    def _unseen_since_change(self, walk: RandomWalk) -> list[Link]:
        """Any page may show, and choke on, what has been submitted."""
        has_changed = any(leg.changes_state for leg in walk.presses)
        return [link for link in walk.moves.links if has_changed and link.url not in walk.followed_since_press]

    def _try_orders(self, walk: RandomWalk, first: Hashable) -> None:
        """Press a few related buttons, with values that get through, in orders that have not been tried.

        Leaving out the others, such as "empty the cart", lets these build up state.
        """
        random, chosen = self.random, self._related(first)
        repeat_share, link_share = random.choice((0.0, 0.0, 0.0, 0.5)), random.choice((0.0, 0.0, 0.15))
        keys: list[Hashable] = [None] * _ORDER_LENGTH
        missing: set[Hashable] = set()
        new_count = 0
        while (before := walk.moves_left) > 0:
            done_count = len(walk.presses)
            if walk.moves.links and random.random() < link_share:
                self._follow_one(walk.moves.links, walk)
            elif walk.presses and random.random() < repeat_share:
                walk.reach(walk.presses[-1])
            else:
                within_reach = [key for key in chosen if key not in missing] or chosen
                key = self._pick(within_reach, partial(self._order_weight, walk, keys))
                walk.reach(Leg("press", key))
                missing = set() if walk.presses[done_count:] else missing | {key}
                if len(walk.presses) != done_count + 1:
                    # It cannot come next, or not without others before it.
                    self._orders[(*keys[1:], key)] += 1
            for leg in walk.presses[done_count:]:
                keys = [*keys[1:], leg.target]
                new_count += not self._orders[tuple(keys)]
                self._orders.update((tuple(keys), tuple(keys[1:])))
            walk.moves_left = min(walk.moves_left, before - 1)
        self._yields[first] = new_count / (len(walk.presses) + 1)

    def _related(self, first: Hashable) -> list[Hashable]:
        site, random, chosen = self.site, self.random, [first]
        if len(site.offered_with[first]) > 1 and random.random() < 0.25:
            return site.offered_with[first]
        if 1 < len(site.neighbours[first]) < _ORDER_LENGTH + 2 and random.random() < 0.3:
            return list(dict.fromkeys([first, *site.neighbours[first]]))
        for _ in range(random.choice((0, 1, 2, 2, 2, 3, 3, 3, 4, 7))):
            near = [key for member in chosen for key in site.neighbours[member] if key not in chosen]
            if near and random.random() < 0.9:
                chosen.append(self._pick(near, self._sequence_weight))
            elif (key := self._pick(site.press_keys, self._sequence_weight)) not in chosen and random.random() < 0.5:
                chosen.append(key)
        return chosen

    def _travel(self, walk: RandomWalk) -> None:
        site, random = self.site, self.random
        if site.new_urls and (not site.press_keys or random.random() < 0.3):
            url = self._pick(site.new_urls, lambda url: 1 / (1 + site.tries[self._rarest_kind(url)]) ** 2)
            site.new_urls.remove(url)
            if not site.tries[url]:
                walk.reach(Leg("link", url))
        elif (keys := [key for key in site.press_keys if walk.misses[key] < 2]) and random.random() < 0.95:
            walk.reach(Leg("press", self._pick(keys, lambda key: self._need(key) / (1 + 4 * walk.misses[key]))))
        else:
            walk.start_again()

    def _follow_one(self, links: list[Link], walk: RandomWalk) -> None:
        """A hundred links to products get the chance of one, and one that is new stands for them."""
        shuffled = self.random.sample(links, len(links))
        by_kind = {self._rarest_kind(link.url): link for link in shuffled}
        by_kind |= {self._rarest_kind(link.url): link for link in shuffled if link.url not in self.site.tries}
        walk.follow(self._pick(list(by_kind.values()), lambda link: self._link_weight(link, walk)))

    def _pick(self, items: Sequence[Item], weight: Callable[[Item], float]) -> Item:
        few = items if len(items) <= _WEIGHED else self.random.sample(items, _WEIGHED)
        return self.random.choices(few, [weight(each) + 1e-12 for each in few])[0]

    def _rarest_kind(self, url: str) -> str:
        return min(kinds_of_link(url), key=self.site.tries.__getitem__)

    def _link_weight(self, link: Link, walk: RandomWalk) -> float:
        tries = self.site.tries
        if not tries[link.url]:
            return 20 / (1 + tries[self._rarest_kind(link.url)] / 20)
        freshness = 0.1 if link.url in walk.followed_since_press else 1.0
        return freshness / (1 + self.site.failures[link.url]) / sqrt(1 + tries[route_of(link.url)])

    def _need(self, key: Hashable) -> float:
        return self.site.filler.need(key) * self._success_rate(key)

    def _sequence_weight(self, key: Hashable) -> float:
        company = min(len(self.site.neighbours[key]), 4) + 0.5
        return (0.02 + self._yields.get(key, 1.0)) * self._success_rate(key) * company

    def _order_weight(self, walk: RandomWalk, keys: list[Hashable], key: Hashable) -> float:
        is_here = any(press.key == key for press in walk.moves.presses)
        longer, shorter = self._orders[(*keys[1:], key)], self._orders[(*keys[2:], key)]
        return (1.0 if is_here else 0.7) * self._success_rate(key) / (1 + longer) ** 6 / (1 + shorter) ** 3

    def _success_rate(self, key: Hashable) -> float:
        tries, failures = self.site.tries[key], self.site.failures[key]
        return ((1 + tries) / (1 + tries + 2 * failures)) ** 2
