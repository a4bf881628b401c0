"""The one reading of a page, which serves the outline, the shown text, the trace and the annotator."""

from wci_sim.reading.blocks import BREAK, Block, Parts, blocks_in
from wci_sim.reading.reading import Reading

__all__ = ["BREAK", "Block", "Parts", "Reading", "blocks_in"]
