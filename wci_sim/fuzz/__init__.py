"""Finding the shortest steps that break a site."""

from wci_sim.fuzz.example import assert_no_faults, sandboxed
from wci_sim.fuzz.machine import SessionMachine, session_machine
from wci_sim.fuzz.markup import pages
from wci_sim.fuzz.report import Finding, FuzzReport
from wci_sim.fuzz.runner import fuzz
from wci_sim.fuzz.strategies import actions, submissions, values

__all__ = [
    "Finding",
    "FuzzReport",
    "SessionMachine",
    "actions",
    "assert_no_faults",
    "fuzz",
    "pages",
    "sandboxed",
    "session_machine",
    "submissions",
    "values",
]
