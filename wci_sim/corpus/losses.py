"""What a view lacks of its page, in words. Rows hold only counts, so a few of the worst pages are read again."""

from collections import Counter
from collections.abc import Sequence

from wci_sim.corpus.own_distillers import View
from wci_sim.corpus.targets import CorpusTarget
from wci_sim.corpus.words import without_syntax, words_of
from wci_sim.corpus.worst import Figure
from wci_sim.spec.wire import WciNodeSpec
from wci_sim.wording import shortened

_SHOWN = 8
_LENGTH = 160
_ACTIONABLE_ROLES = frozenset(("action", "form", "nav"))


def is_actionable(node: WciNodeSpec) -> bool:
    return node.role in _ACTIONABLE_ROLES or node.action is not None


class PageContents:
    def __init__(self, text: str, nodes: Sequence[WciNodeSpec], target: CorpusTarget, goal: str | None) -> None:
        self._lines = [(line, words_of(line)) for line in text.splitlines()]
        self._nodes, self._target, self._goal = nodes, target, goal

    def lost_in(self, view: View, figure: Figure) -> list[str]:
        """The first few of the things that the figure counts."""
        nodes = [node for node in self._nodes if node.id not in view.ids]
        match figure.measure:
            case "text_kept":
                lost = self._lost_lines(without_syntax(view.text, figure.format))
            case "answers_kept":
                lost = [str(self._target.answer)]
            case "goals_kept":
                lost = [_described(node) for node in nodes if node.id == self._goal] or ["the goal, which is no node"]
            case measure:
                lost = [_described(node) for node in nodes if measure == "nodes_kept" or is_actionable(node)]
        return [shortened(each, _LENGTH) for each in lost[:_SHOWN]]

    def _lost_lines(self, view: str) -> list[str]:
        """Those that lack the most words, in the page's order."""
        held, lacking = Counter(words_of(view)), Counter[int]()
        for number, (_, words) in enumerate(self._lines):
            for word in words:
                if held[word]:
                    held[word] -= 1
                else:
                    lacking[number] += 1
        return [self._lines[number][0] for number, _ in sorted(lacking.most_common(_SHOWN))]


def _described(node: WciNodeSpec) -> str:
    return f"{node.id}: {node.desc}" if node.desc else node.id
