"""A visit to a site: the distiller, the bridge and the site's policy, joined to a client."""

from wci_sim.session.replaying import DivergenceError, replay
from wci_sim.session.session import Session
from wci_sim.session.trace import Trace

__all__ = ["DivergenceError", "Session", "Trace", "replay"]
