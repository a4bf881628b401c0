"""Moves that send no form and follow no link, to which only a page's own listeners and timers may react."""

from wci_sim.fuzz.injection import markup_for
from wci_sim.fuzz.moves import generic, gestures_on, moves_on
from wci_sim.fuzz.site_map import Leg
from wci_sim.fuzz.walk import RandomWalk

_KEY_EVENTS = frozenset(("keydown", "keyup", "keypress"))


def touch_a_field_or_wait(walk: RandomWalk) -> None:
    random, filler = walk.random, walk.site.filler
    if not walk.moves.fields or random.random() < 0.1:
        walk.take({"wait": random.choice((1, 5, 60)) if walk.can_wait else 0})
    elif (field := random.choice(walk.moves.fields)) and random.random() < 0.2:
        walk.take({"nodeId": random.choice(field.members)[0], "action": random.choice(("focus", "click"))})
    else:
        values = filler.values(field)
        is_boundary = values.boundaries and random.random() < 0.6
        value = random.choice(values.boundaries) if is_boundary else filler.any_value(field, values, [])
        if value is not None:
            walk.take(field.step(value))
    walk.arrive(None)


def choose_and_undo(walk: RandomWalk) -> bool:
    """Set the field that has had this least, and put it back. False if that is not due."""
    site, random = walk.site, walk.random
    fields = [field for field in walk.moves.fields if field.is_open and field.verb != "upload"]
    field = min(fields, key=lambda each: site.tries["undo", generic(each.name)], default=None)
    if field is None or not walk.site.is_due(("undo", generic(field.name)), 3):
        return False
    values, document = site.filler.values(field), walk.session.document
    choices = (False, True) if field.verb == "check" and not field.is_group else (*values.usual, *values.boundaries)
    old = next(filter(field.has, choices), "" if field.verb == "fill" else None)
    others = [
        each for each in (*(choices if field.verb == "check" else values.usual), *markup_for(field)) if each != old
    ]
    for value in (random.choice(others) if others else None, old):
        if value is not None and walk.session.document is document:
            walk.take(field.step(value))
            walk.settle()
    walk.arrive(None)
    return True


def try_gestures(walk: RandomWalk) -> bool:
    """Hover over a new kind of node, which may open a menu, or else send one each key. False if none is left."""
    tried, offered = walk.site.gestures, walk.moves.within_reach
    node_id = min(walk.random.sample(offered, len(offered)), key=lambda each: tried[generic(each)])
    hears_keys = bool(walk.session.scripts) or walk.session.document.hears_any(_KEY_EVENTS)
    if (count := tried[generic(node_id)]) > hears_keys:
        return False
    tried[generic(node_id)] += 1
    (hover, *keys), document = gestures_on(node_id), walk.session.document
    for step in keys if count else [hover]:
        if walk.session.document is document:
            walk.take(step)
    has_revealed = not count and not set(offered).issuperset(moves_on(walk.session.document).within_reach)
    walk.arrive(Leg("hover", node_id) if has_revealed else None)
    return True
