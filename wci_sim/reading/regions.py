"""Reading a page without some of its regions."""

from collections.abc import Iterable

from wci_sim.dom import Document, Element
from wci_sim.reading.blocks import block_of_ours
from wci_sim.reading.reading import Reading
from wci_sim.reading.routes import BLOCK


class ReadingWithout(Reading):
    """It is made once, apart from the page's own reading, and infers nothing."""

    def __init__(self, document: Document, regions: Iterable[Element]) -> None:
        super().__init__(document)
        self._keeper, self.infers = None, False
        for region in regions:  # The walk takes these for read.
            self.special[region.key] = BLOCK
            self.blocks[region.key] = block_of_ours("span", ())
        self.refresh()
