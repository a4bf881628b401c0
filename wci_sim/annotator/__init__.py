"""Annotations for pages that have none: tables of inferred nodes beside a page, and their writing into markup."""

from wci_sim.annotator.annotator import Annotator
from wci_sim.annotator.inference import Inference
from wci_sim.annotator.markup import annotate_bytes, annotate_html
from wci_sim.annotator.writing import annotate, keep_annotated

__all__ = ["Annotator", "Inference", "annotate", "annotate_bytes", "annotate_html", "keep_annotated"]
