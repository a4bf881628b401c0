"""Carries out an agent's actions on a page, and reports only what happened."""

from wci_sim.bridge.bridge import Browser, WciBridge, dispatch_action
from wci_sim.bridge.shorthands import Request, Shorthands

__all__ = ["Browser", "Request", "Shorthands", "WciBridge", "dispatch_action"]
