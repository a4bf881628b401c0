"""What a model needs to drive a session: a prompt, tools, and a loop. It depends on no model's SDK."""

from wci_sim.agent.chats import Message
from wci_sim.agent.episode import AgentOptions, Episode
from wci_sim.agent.loop import Agent, run_agent, run_agent_async
from wci_sim.agent.prompt import build_prompt
from wci_sim.agent.replies import handle_tool_call
from wci_sim.agent.tool import DISPATCH_SCHEMA, TOOL_NAME, tool_definition, tool_definitions
from wci_sim.agent.transcript import Transcript, Turn

__all__ = [
    "DISPATCH_SCHEMA",
    "TOOL_NAME",
    "Agent",
    "AgentOptions",
    "Episode",
    "Message",
    "Transcript",
    "Turn",
    "build_prompt",
    "handle_tool_call",
    "run_agent",
    "run_agent_async",
    "tool_definition",
    "tool_definitions",
]
