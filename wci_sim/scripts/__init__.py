"""A page's own JavaScript, run against the Python DOM."""

from wci_sim.scripts.runner import Runner
from wci_sim.scripts.scripts import ConsoleMessage, ScriptError, Scripts
from wci_sim.scripts.settings import Settings
from wci_sim.spec.results import Dialog

__all__ = ["ConsoleMessage", "Dialog", "Runner", "ScriptError", "Scripts", "Settings"]
