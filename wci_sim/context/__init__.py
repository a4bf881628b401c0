"""A site's context files (wci.txt, wci.json, wci.md): finding them, reading them and enforcing them."""

from wci_sim.context.diagnostics import Diagnostic
from wci_sim.context.directives import Directives, parse_directives
from wci_sim.context.discovery import (
    FILE_BYTES,
    USUAL_PATHS,
    Locations,
    WciContextLoader,
    declared_in,
    declared_locations,
    discover,
)
from wci_sim.context.manifest import FlowStep, Manifest, TaskFlow, parse_manifest
from wci_sim.context.policy import Denial, PolicyEngine
from wci_sim.context.rules import Rate, Rules, Subject
from wci_sim.context.sign_in import asks_to_sign_in
from wci_sim.context.site_context import SiteContext

__all__ = [
    "FILE_BYTES",
    "USUAL_PATHS",
    "Denial",
    "Diagnostic",
    "Directives",
    "FlowStep",
    "Locations",
    "Manifest",
    "PolicyEngine",
    "Rate",
    "Rules",
    "SiteContext",
    "Subject",
    "TaskFlow",
    "WciContextLoader",
    "asks_to_sign_in",
    "declared_in",
    "declared_locations",
    "discover",
    "parse_directives",
    "parse_manifest",
]
