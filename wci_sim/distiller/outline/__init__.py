"""The outline: a page as a person reads it, with each node in its place."""

from wci_sim.distiller.outline.excerpts import excerpt
from wci_sim.distiller.outline.outline import PAGES_OWN_TEXT, printed_text, read_outline, shown_text

__all__ = ["PAGES_OWN_TEXT", "excerpt", "printed_text", "read_outline", "shown_text"]
