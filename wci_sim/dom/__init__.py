"""A lightweight DOM with the standard's names in snake_case. It knows neither WCI nor HTTP."""

from wci_sim.dom.activation import activated_by_click
from wci_sim.dom.document import Document, Window
from wci_sim.dom.element import Element
from wci_sim.dom.event_types import (
    CustomEvent,
    DataTransfer,
    FocusEvent,
    InputEvent,
    KeyboardEvent,
    MouseEvent,
    PointerEvent,
    SubmitEvent,
)
from wci_sim.dom.events import Event, EventTarget
from wci_sim.dom.factory import Reader
from wci_sim.dom.forms.buttons import ButtonElement
from wci_sim.dom.forms.control import Control
from wci_sim.dom.forms.entries import Entry, File
from wci_sim.dom.forms.form import FormDataEvent, FormElement
from wci_sim.dom.forms.grouping import FieldSetElement, LabelElement, OutputElement
from wci_sim.dom.forms.input import InputElement
from wci_sim.dom.forms.select import OptGroupElement, OptionElement, SelectElement
from wci_sim.dom.forms.textarea import TextAreaElement
from wci_sim.dom.forms.validity import ValidityState
from wci_sim.dom.frames import FrameElement
from wci_sim.dom.interactive import AnchorElement, DetailsElement, DialogElement, TemplateElement
from wci_sim.dom.navigation import Navigation
from wci_sim.dom.node import CharacterData, Comment, DocumentType, Node, Text
from wci_sim.dom.observers import LiveState, Observer, TextChange
from wci_sim.dom.parent import DocumentFragment, ParentNode
from wci_sim.dom.parsing import parse_html
from wci_sim.dom.ranges import Range
from wci_sim.dom.search import Search
from wci_sim.dom.selection import Selection
from wci_sim.dom.shadow import ShadowRoot, SlotElement
from wci_sim.dom.walks import ElementKey
from wci_sim.masking import PASSWORD_MASK

__all__ = [
    "PASSWORD_MASK",
    "AnchorElement",
    "ButtonElement",
    "CharacterData",
    "Comment",
    "Control",
    "CustomEvent",
    "DataTransfer",
    "DetailsElement",
    "DialogElement",
    "Document",
    "DocumentFragment",
    "DocumentType",
    "Element",
    "ElementKey",
    "Entry",
    "Event",
    "EventTarget",
    "FieldSetElement",
    "File",
    "FocusEvent",
    "FormDataEvent",
    "FormElement",
    "FrameElement",
    "InputElement",
    "InputEvent",
    "KeyboardEvent",
    "LabelElement",
    "LiveState",
    "MouseEvent",
    "Navigation",
    "Node",
    "Observer",
    "OptGroupElement",
    "OptionElement",
    "OutputElement",
    "ParentNode",
    "PointerEvent",
    "Range",
    "Reader",
    "Search",
    "SelectElement",
    "Selection",
    "ShadowRoot",
    "SlotElement",
    "SubmitEvent",
    "TemplateElement",
    "Text",
    "TextAreaElement",
    "TextChange",
    "ValidityState",
    "Window",
    "activated_by_click",
    "parse_html",
]
