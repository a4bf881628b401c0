"""The JSON view, byte for byte as `JSON.stringify` writes the reference's."""

from collections.abc import Sequence

import msgspec

from wci_sim.spec.wire import WciNodeSpec, WciView

_encode = msgspec.json.Encoder().encode
# A string cannot hold a raw line break, so these marks are found only between the nodes of a view.
_OPEN, _CLOSE = "\n    {\n", "\n    }"
_BETWEEN = f"{_CLOSE},{_OPEN}"
_BEFORE_FIRST, _AFTER_LAST = len(f"[\n  [{_OPEN}"), len(f"{_CLOSE}\n  ]\n]")
_EMPTY_STATE = ',\n      "state": {}'


class JsonLayout:
    notice_start = None

    def __init__(self, indent: int | None = 2) -> None:
        self._indent = indent

    def pieces(self, nodes: Sequence[WciNodeSpec]) -> list[str]:
        # One native call writes them all, nested as deep as they will stand in a view.
        text = msgspec.json.format(_encode([nodes]), indent=2).decode()
        bodies = text[_BEFORE_FIRST:-_AFTER_LAST].split(_BETWEEN)
        return [body if node.state else body + _EMPTY_STATE for node, body in zip(nodes, bodies, strict=False)]

    def assemble(self, frame: WciView, pieces: Sequence[str]) -> str:
        text = msgspec.json.format(_encode(frame), indent=2).decode()
        if pieces:
            bodies = list(pieces)
            bodies[0] = text.removesuffix("]\n}") + _OPEN + bodies[0]
            bodies[-1] += f"{_CLOSE}\n  ]\n}}"
            text = _BETWEEN.join(bodies)
        return text if self._indent == 2 else msgspec.json.format(text, indent=self._indent or -1)
