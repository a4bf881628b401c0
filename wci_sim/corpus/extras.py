"""Packages that only some runs need."""

from importlib import import_module
from typing import Any

from wci_sim.errors import UsageError


def import_extra(module: str, extra: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise UsageError(f'{purpose} needs the {extra} extra: run `pip install ".[{extra}]"` in a clone') from None
