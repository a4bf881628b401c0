"""Annotations for pages that have none, inferred from native semantics, ARIA and the structure of forms."""

from wci_sim.annotator.annotator import Annotator, annotate, keep_annotated
from wci_sim.annotator.inference import Inference
from wci_sim.annotator.markup import annotate_bytes, annotate_html

__all__ = ["Annotator", "Inference", "annotate", "annotate_bytes", "annotate_html", "keep_annotated"]
