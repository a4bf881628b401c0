"""Reading a page without some of its regions."""

from collections.abc import Iterable

from wci_sim.dom import Document, Element
from wci_sim.dom.css.computed import DETACHED
from wci_sim.reading.blocks import Block
from wci_sim.reading.reading import Reading
from wci_sim.reading.routes import BLOCK

_NO_ATTRIBUTES: dict[str, str] = {}


class ReadingWithout(Reading):
    """It is made once, apart from the page's own reading, and infers nothing."""

    def __init__(self, document: Document, regions: Iterable[Element]) -> None:
        super().__init__(document)
        self._keeper, self.infers = None, False
        for region in regions:  # The walk takes these for read.
            self.special[region.key] = BLOCK
            self.blocks[region.key] = Block(region.key, "span", _NO_ATTRIBUTES.get, DETACHED, ())
        self.refresh()
