"""CSS selectors, compiled once to closures that read the live tree: https://drafts.csswg.org/selectors-4/"""

from wci_sim.dom.selectors.selector import Selector, compile_selector

__all__ = ["Selector", "compile_selector"]
