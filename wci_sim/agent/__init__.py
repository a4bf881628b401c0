"""What a model needs to drive a session: a prompt, a tool, and a loop. It depends on no model's SDK."""

from wci_sim.agent.loop import Agent, Message, Transcript, Turn, run_agent
from wci_sim.agent.prompt import build_prompt
from wci_sim.agent.tool import DISPATCH_SCHEMA, TOOL_NAME, handle_tool_call, tool_definition

__all__ = [
    "DISPATCH_SCHEMA",
    "TOOL_NAME",
    "Agent",
    "Message",
    "Transcript",
    "Turn",
    "build_prompt",
    "handle_tool_call",
    "run_agent",
    "tool_definition",
]
