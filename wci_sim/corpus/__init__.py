"""Measuring distillation on corpora of any size."""

from wci_sim.corpus.run import Progress, bench
from wci_sim.corpus.summary import Summary, read_summary

__all__ = ["Progress", "Summary", "bench", "read_summary"]
