"""The nodes of a page's frames. Each has its frame's label before its own id, as in `payment/card`."""

from wci_sim.dom import Document, Element, FrameElement
from wci_sim.dom.text import collapse_whitespace
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.index import id_prefix as id_prefix
from wci_sim.wording import shortened

_TITLE_LENGTH = 80


def offers_frames(document: Document) -> bool:
    """The bridge that drives a page's own annotations in production does not look into frames."""
    return document.has_frames and NodeIndex.of(document).infers


def find_node(document: Document, node_id: str) -> Element | None:
    """The node of a page or its frames that has this id, or else the first in a frame whose own id it is."""
    index = NodeIndex.of(document)
    if (element := index.located.get(node_id)) is not None:
        return element if element.is_connected else None
    if (element := index.find(node_id)) is not None or not offers_frames(document):
        return element
    label, slash, rest = node_id.partition("/")
    named = [frame for frame in document.frame_elements if slash and frame.label == label]
    if named and not rest:
        return named[0]
    contents = filter(None, (frame.content_document for frame in named or document.frame_elements))
    return next(filter(None, (find_node(each, rest if named else node_id) for each in contents)), None)


def shown_frames(document: Document) -> list[FrameElement]:
    """Those that a person can reach."""
    frames = document.frame_elements if offers_frames(document) else ()
    return [frame for frame in frames if document.styles.obstacle(frame) is None]


def shown_documents(document: Document) -> list[Document]:
    """The page, and those in its shown frames, however deep."""
    contents = filter(None, (frame.content_document for frame in shown_frames(document)))
    return [document, *(inner for content in contents for inner in shown_documents(content))]


def scope_within(frame: FrameElement, scope: str | None) -> str | None:
    """What a scope is called inside a frame: None, if the whole frame lies in it."""
    if scope is None or scope in NodeIndex.of(frame.owner_document).scopes.chain(frame):
        return None
    return scope.removeprefix(f"{frame.label}/") or None


def not_loaded_notice(frame: FrameElement) -> str:
    title = collapse_whitespace(frame.attr("title") or frame.attr("aria-label") or frame.label)
    return f'The frame "{shortened(title, _TITLE_LENGTH)}" was not loaded: {frame.failure}'
