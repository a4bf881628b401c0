"""What a reader asked for of an outline: all of it, its changes or some passages, and of those one part."""

from wci_sim.distiller.budget import TokenCounter
from wci_sim.distiller.outline import parts, passages
from wci_sim.distiller.rendered import Outline, Rendered
from wci_sim.dom import Document
from wci_sim.errors import UsageError
from wci_sim.spec.handles import Handles
from wci_sim.wording import counted


def excerpt(
    outline: Outline,
    document: Document,
    earlier: Outline | None,
    find: str | None,
    part: int,
    budget: int | None,
    count: TokenCounter,
) -> Rendered:
    """With an `earlier` outline of the same page, only what has changed since."""
    title, lines = outline
    if earlier is not None and earlier.title == title:
        changes = passages.changed(earlier.lines, lines)
        if len(changes) < len(lines) or not changes:
            lines = ["… only what has changed" if changes else "… nothing has changed", *changes]
    if find:
        lines = passages.holding(lines, find)
        lines.insert(0, "… only the passages that were found" if lines else "… the text was not found")
    if budget is None:
        texts = [parts.whole(title, lines or ["… nothing is shown"])]
    else:
        texts = parts.split(title, lines or ["… nothing is shown"], budget, count, abridges=not find and len(lines) > 1)
    if part > len(texts):
        raise UsageError(f"there is no part {part}: the outline has {counted(len(texts), 'part')}")
    text = texts[part - 1]
    node_count = text.count("](@")
    view = Rendered(text, node_count, sum(each.count("](@") for each in texts) - node_count)
    view.part, view.parts, view.outline = part, len(texts), outline
    view.list_ids = lambda: Handles.of(document).ids_of(map(int, passages.HANDLES.findall(text)))
    return view
