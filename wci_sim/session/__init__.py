"""A visit to a site: the distiller, the bridge and the site's policy, joined to a client."""

from wci_sim.session.session import Session

__all__ = ["Session"]
