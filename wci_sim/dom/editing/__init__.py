"""Editing the text of fields and of `contenteditable`, by keys or by `exec_command`."""

from wci_sim.dom.editing.commands import key_command
from wci_sim.dom.editing.editors import editor_for, place_caret

__all__ = ["editor_for", "key_command", "place_caret"]
