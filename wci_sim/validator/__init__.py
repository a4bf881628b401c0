"""Finds the mistakes in annotations, wci.txt and wci.json that the readers would repair or pass over in silence."""

from wci_sim.validator.findings import Finding, Report
from wci_sim.validator.validating import validate, validate_document

__all__ = ["Finding", "Report", "validate", "validate_document"]
