"""Where a page keeps its scripts. Running them is the job of `wci_sim.scripts`."""

import re

from wci_sim.dom.element import Element
from wci_sim.dom.node import Node
from wci_sim.dom.search import Search
from wci_sim.dom.text import ASCII_WHITESPACE, ascii_lower, split_tokens
from wci_sim.dom.walks import shadow_including

HANDLER_TYPES = split_tokens("""
    abort animationend animationiteration animationstart transitionstart
    auxclick beforeinput beforetoggle beforeunload blur cancel change click close contextmenu
    copy cut dblclick drag dragend dragenter dragleave dragover dragstart drop error focus focusin focusout
    formdata hashchange input invalid keydown keypress keyup load message mousedown mouseenter mouseleave
    mousemove mouseout mouseover mouseup pagehide pageshow paste pointercancel pointerdown pointerenter pointerleave
    pointermove pointerout pointerover pointerup popstate reset resize scroll search select selectionchange
    selectstart storage submit toggle transitionend unhandledrejection unload wheel
""")
"""The events that have an `on…` attribute and property."""

WINDOW_HANDLER_TYPES = split_tokens("""
    beforeunload blur error focus hashchange load message pagehide pageshow popstate resize scroll storage
    unhandledrejection unload
""")
"""Those for which the body's handler is the window's."""

WITH_HANDLERS = Search(",".join(f"[on{type}]" for type in HANDLER_TYPES))
_SCRIPTS = Search("script")
_SCRIPT_LINKS = Search('a[href^="javascript:" i]')
JAVASCRIPT_TYPE = re.compile(r"(application|text)/(x-)?(ecma|java)script|text/(javascript1\.[0-5]|jscript|livescript)")


def script_kind(script: Element) -> str | None:
    """`classic`, `module`, `importmap`, or None for data: https://html.spec.whatwg.org/#prepare-the-script-element"""
    type = script.attr("type")
    if type is None and (language := script.attr("language")):
        type = f"text/{language}"
    if not type:
        return "classic"
    type = ascii_lower(type.strip(ASCII_WHITESPACE))
    return "classic" if JAVASCRIPT_TYPE.fullmatch(type) else type if type in ("module", "importmap") else None


def script_elements(root: Node) -> list[Element]:
    """The `script` elements from `root` down that hold code or point to it."""
    if root.owner_document.has_shadow_trees:
        found = _SCRIPTS.among(shadow_including([root] if isinstance(root, Element) else root.child_nodes))
    else:
        found = _SCRIPTS.inclusive(root)
    return [each for each in found if script_kind(each)]


def has_handler_attributes(root: Node) -> bool:
    """Whether there is an `on…` attribute or a `javascript:` link below `root`."""
    return WITH_HANDLERS.first(root) is not None or _SCRIPT_LINKS.first(root) is not None
