"""A real mouse and keyboard: Chromium's trusted events in their order, and what each does unless it is cancelled."""

from wci_sim.dom.person.keys import Key, parse_chord
from wci_sim.dom.person.person import Person

__all__ = ["Key", "Person", "parse_chord"]
