"""What the human is asked when the policy stops an action, and what the model is told of the answer."""

from typing import Literal, NamedTuple

import msgspec

from wci_sim.dom import urls
from wci_sim.session import Session
from wci_sim.spec.frames import find_node
from wci_sim.spec.index import read_wci_node_spec
from wci_sim.spec.results import ActionResult

HumanAnswer = Literal["yes", "no", "dismissed", "cannot_ask"]
Obstacle = Literal["no", "dismissed", "cannot_ask", "page_changed", "too_many_questions"]

_SHOWN_LENGTH = 200
_HINTS: dict[Obstacle, str] = {
    "no": "The user was asked, and said no. Do not retry.",
    "dismissed": "The user was asked, and gave no answer. Retry only if they tell you to.",
    "cannot_ask": "This client could not ask the user, and nothing that you send can answer for them. Do not retry.",
    "page_changed": "The page changed while the user was being asked. Look at it again before you retry.",
    "too_many_questions": "One call can ask the user no more. Send this action and the rest in a new call.",
}
_GRANT_HINT = " Tell the user to start the server with --grant and the scope's name."


class Question(NamedTuple):
    message: str
    label: str
    """Of the box that the human ticks to say yes."""


def question_about(refused: ActionResult, scope: str, session: Session, *, is_about_auth: bool) -> Question:
    """The page and the model write parts of it, so those are quoted, and cannot pass for the question."""
    element = find_node(session.document, refused.node_id)
    node = element and read_wci_node_spec(element)
    action = refused.action + (f" {_quoted(refused.node_id)}" if refused.node_id else " an address")
    action += f" ({_quoted(node.desc)})" if node and node.desc else ""
    if refused.value is not None and refused.action not in ("click", "clear", "focus", "submit"):
        action += f" with {_quoted(refused.value)}"
    wish = f"The agent wants to {action} on {_quoted(session.url)}."
    origin = urls.origin(session.document.url)
    if is_about_auth:
        rule = f"{origin} keeps the scope {_quoted(scope)} for signed-in users."
        return Question(f"{wish} {rule}", "Let the agent act as you in this scope until the server stops")
    return Question(f"{wish} {origin} asks for your consent in the scope {_quoted(scope)}.", "Allow this one action")


def explain(refused: ActionResult, obstacle: Obstacle) -> None:
    """Say in the hint why the refusal stands."""
    assert refused.error is not None
    can_be_granted = obstacle == "cannot_ask" and refused.error.code == "AUTH_REQUIRED"
    refused.error.hint = _HINTS[obstacle] + _GRANT_HINT * can_be_granted


def _quoted(value: object) -> str:
    text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
    more = f" and {len(text) - _SHOWN_LENGTH} more characters" if len(text) > _SHOWN_LENGTH else ""
    return repr(text[:_SHOWN_LENGTH]) + more
