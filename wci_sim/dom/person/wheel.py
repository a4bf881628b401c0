"""The mouse's wheel: https://w3c.github.io/uievents/#events-wheelevents"""

from typing import Literal, get_args

from wci_sim.dom.element import Element
from wci_sim.dom.event_types import WheelEvent
from wci_sim.dom.person import mouse
from wci_sim.dom.person.person import Person
from wci_sim.dom.scrolling import Scrolling, fire_at, screenful, scroller_around

Direction = Literal["down", "up", "top", "bottom"]
DIRECTIONS: tuple[Direction, ...] = get_args(Direction)


def scroll(person: Person, element: Element, direction: Direction) -> bool:
    """Turn the wheel over an element. False if nothing moved, and no script took the turn for itself."""
    scroller, scrolling = scroller_around(element), Scrolling.of(person.document)
    person.before_working(scroller, "scroll")
    step, offset = screenful(scroller), scrolling.offsets.get(scroller, 0)
    whole = max(step, scrolling.content_height(scroller))
    distance = {"down": step, "up": -step, "bottom": whole, "top": -whole}[direction]
    mouse.hover(person, pointed := mouse.aim(element))
    turn = 1 if distance > 0 else -1
    if not pointed.fire("wheel", WheelEvent, **mouse.fields_for(pointed, "wheel"), which=0, delta_y=distance):
        return True
    has_moved = scrolling.move(scroller, offset + distance, turn=turn)
    for type in ("scroll", "scrollend") if scrolling.offsets[scroller] != offset else ():
        fire_at(scroller, type)
        person.pause()
    return has_moved
