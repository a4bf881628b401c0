"""The outline: a page as a person reads it, with each node in its place."""

from wci_sim.distiller.outline.excerpts import excerpt
from wci_sim.distiller.outline.outline import as_shown_text, marked_text, read_outline, shown_text

__all__ = ["as_shown_text", "excerpt", "marked_text", "read_outline", "shown_text"]
