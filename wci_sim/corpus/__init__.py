"""Measuring distillation on corpora of any size."""

from wci_sim.corpus.run import bench
from wci_sim.corpus.summary import Summary, read_summary
from wci_sim.runs.dispatch import Progress

__all__ = ["Progress", "Summary", "bench", "read_summary"]
