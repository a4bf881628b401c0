"""What a format must provide."""

from collections.abc import Sequence
from typing import Any, Protocol

from wci_sim.spec.wire import WciNodeSpec, WciView


class Layout(Protocol):
    """Writes a view in two steps, so that the first is repeated only for nodes that have changed."""

    @property
    def notice_start(self) -> str | None:
        """What starts a line that speaks to the reader; None where the protocol's shape leaves no room for one."""

    def pieces(self, nodes: Sequence[WciNodeSpec]) -> Sequence[Any]:
        """One piece for each node, which depends on nothing but that node."""

    def assemble(self, frame: WciView, pieces: Sequence[Any]) -> str:
        """The whole text. `frame` is the view without its nodes."""
