"""A diff of two views as lines of text."""

import msgspec

from wci_sim.distiller import FORMATS, ViewDiff
from wci_sim.distiller.escaping import one_line
from wci_sim.spec.wire import WciView


def changes_as_text(diff: ViewDiff, page_title: str, format: str) -> str:
    """What was removed and updated, and then the added nodes as a view in this format."""
    if diff.unchanged:
        return "No node of the view has changed."
    lines = [f"Removed: {_json(diff.removed)}"] if diff.removed else []
    lines += [f"Updated: {_json(each.id)} has {_json(each.changed)}" for each in diff.updated]
    if diff.added:
        layout = FORMATS[format]
        frame = WciView(
            wci_version=diff.wci_version,
            page_title=page_title,
            scope=diff.scope,
            distilled_at=diff.to_time,
            node_count=len(diff.added),
            nodes=[],
        )
        lines += ["Added:", layout.assemble(frame, layout.pieces(diff.added))]
    return "\n".join(lines)


def _json(value: object) -> str:
    # In a code span, where page text is no Markdown. Only a string can hold a backtick, so its escape is valid JSON.
    return "`" + one_line(msgspec.json.encode(value).decode()).replace("`", "\\u0060") + "`"
