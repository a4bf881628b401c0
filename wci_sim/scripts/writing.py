"""What a script writes into its page while that is being parsed: https://html.spec.whatwg.org/#document.write()"""

from wci_sim.dom import Comment, Element, Node
from wci_sim.dom.scripting import script_elements

_END = "end of what was written"
_LONGEST_TRIED = 10_000
"""More than this is not parsed again at each write, and waits for the script's end."""


class Writing:
    """Markup goes in after the script as soon as it leaves no tag open, since the script may look for it next."""

    def __init__(self, script: Element) -> None:
        self._parent = script.parent_element
        self._last: Node = script
        self._waiting = ""
        self._scripts: list[Element] = []

    def write(self, markup: str) -> None:
        may_try, self._waiting = len(self._waiting) <= _LONGEST_TRIED, self._waiting + markup
        if may_try:
            end = self._last.owner_document.parse_fragment(f"{self._waiting}<!--{_END}-->", self._parent).last_child
            if isinstance(end, Comment) and end.data == _END:
                self._insert()

    def finish(self) -> list[Element]:
        """Gives the scripts that were written, which are yet to run."""
        if self._waiting:
            self._insert()
        return self._scripts

    def _insert(self) -> None:
        fragment, self._waiting = self._last.owner_document.parse_fragment(self._waiting, self._parent), ""
        self._scripts += script_elements(fragment)
        if (last := fragment.last_child) is not None:
            self._last.after(fragment)
            self._last = last
