"""Turns a page into the small view that a model reads."""

from wci_sim.distiller.budget import estimate_tokens
from wci_sim.distiller.diff import NodeUpdate, ViewDiff, diff_views
from wci_sim.distiller.distiller import FORMAT_NAMES, FORMATS, DistilOptions, WciDistiller, prune_dom, require_scope
from wci_sim.distiller.rendered import Rendered

__all__ = [
    "FORMATS",
    "FORMAT_NAMES",
    "DistilOptions",
    "NodeUpdate",
    "Rendered",
    "ViewDiff",
    "WciDistiller",
    "diff_views",
    "estimate_tokens",
    "prune_dom",
    "require_scope",
]
