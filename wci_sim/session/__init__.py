"""A visit to a site: the distiller, the bridge and the site's policy, joined to a client."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wci_sim.session.session import Session
from wci_sim.session.trace import Trace

if TYPE_CHECKING:
    from wci_sim.session.replaying import DivergenceError, replay

__all__ = ["DivergenceError", "Session", "Trace", "replay"]


def __getattr__(name: str) -> Any:
    """Replay loads on first use, as most visits need none."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.replaying"), name)
