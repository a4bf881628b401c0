"""One method for each verb, for anything that can dispatch."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from wci_sim.spec.results import ActionRequest, ActionResult

Request = ActionRequest | Mapping[str, Any]
FileFields = Mapping[str, str | bytes]


class Shorthands:
    def dispatch(self, request: Request) -> ActionResult:
        raise NotImplementedError

    def dispatch_sequence(self, requests: Iterable[Request]) -> list[ActionResult]:
        """Carry out the actions in order, and stop after the first that fails."""
        results = []
        for request in requests:
            results.append(self.dispatch(request))
            if not results[-1].success:
                break
        return results

    def click(self, node_id: str) -> ActionResult:
        """Click a node."""
        return self.dispatch({"nodeId": node_id, "action": "click"})

    def fill(self, node_id: str, value: str | float) -> ActionResult:
        """Put this text in a field, in place of what it holds."""
        return self.dispatch({"nodeId": node_id, "action": "fill", "value": value})

    def clear(self, node_id: str) -> ActionResult:
        """Empty a field."""
        return self.dispatch({"nodeId": node_id, "action": "clear"})

    def select(self, node_id: str, value: str | float | Sequence[str]) -> ActionResult:
        """Choose an option by its value, or several in a multiple choice."""
        return self.dispatch({"nodeId": node_id, "action": "select", "value": value})

    def check(self, node_id: str, value: bool = True) -> ActionResult:
        """Check or uncheck a checkbox, or choose a radio button."""
        return self.dispatch({"nodeId": node_id, "action": "check", "value": value})

    def focus(self, node_id: str) -> ActionResult:
        """Move the focus to a node."""
        return self.dispatch({"nodeId": node_id, "action": "focus"})

    def submit(self, node_id: str) -> ActionResult:
        """Submit the form that the node is, or belongs to."""
        return self.dispatch({"nodeId": node_id, "action": "submit"})

    def navigate(self, node_id: str, value: str | None = None) -> ActionResult:
        """Go to the node's `href`, or else to the URL given."""
        return self.dispatch({"nodeId": node_id, "action": "navigate", "value": value})

    def upload(self, node_id: str, value: FileFields | Sequence[FileFields]) -> ActionResult:
        """Give a file input `{name, content, type}`, or a list of these. The disk is never read."""
        return self.dispatch({"nodeId": node_id, "action": "upload", "value": value})

    def press(self, node_id: str, key: str) -> ActionResult:
        """Focus a node and press a key or a chord, such as `Enter` or `Control+a`. Only a person can."""
        return self.dispatch({"nodeId": node_id, "action": "press", "value": key})

    def hover(self, node_id: str) -> ActionResult:
        """Move the pointer onto a node. Only a person can."""
        return self.dispatch({"nodeId": node_id, "action": "hover"})

    def double_click(self, node_id: str) -> ActionResult:
        """Click a node twice in quick succession. Only a person can."""
        return self.dispatch({"nodeId": node_id, "action": "double_click"})

    def right_click(self, node_id: str) -> ActionResult:
        """Click a node with the other button, for the page's own context menu. Only a person can."""
        return self.dispatch({"nodeId": node_id, "action": "right_click"})

    def drag(self, node_id: str, target_id: str) -> ActionResult:
        """Drag a node, and drop it on another. Only a person can."""
        return self.dispatch({"nodeId": node_id, "action": "drag", "value": target_id})

    def scroll(self, node_id: str, direction: str = "down") -> ActionResult:
        """Scroll what a node is in `down` or `up` by a screenful, or to its `top` or `bottom`. Only a person can."""
        return self.dispatch({"nodeId": node_id, "action": "scroll", "value": direction})
