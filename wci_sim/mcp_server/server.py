"""The tools on the SDK's server, and the two ways in which the protocol asks the human.

https://modelcontextprotocol.io/specification/2025-11-25/client/elicitation has the server send a request in the middle
of a call. From 2026-07-28 the call returns its question instead, and the client calls again with the answer.
"""

import asyncio
import secrets
from concurrent.futures import Executor
from importlib.metadata import version
from typing import Any, NamedTuple

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from wci_sim.mcp_server.catalogue import INSTRUCTIONS, TOOLS
from wci_sim.mcp_server.questions import HumanAnswer, Question
from wci_sim.mcp_server.served import Allowance
from wci_sim.mcp_server.tools import PendingCall, ToolReply, Tools

# A client need never come back with an answer, so older questions are dropped.
_MOST_OPEN_QUESTIONS = 32
_FIELD = "confirm"

Context = ServerRequestContext[Any, Any]


class _Paused(NamedTuple):
    call: PendingCall
    allowance: Allowance
    name: str
    arguments: dict[str, Any] | None


def build_server(tools: Tools, worker: Executor) -> Server[Any]:
    """`worker` runs one job at a time, which is the lock on the session."""
    return Server(
        "wci-sim",
        version=version("wci-sim"),
        instructions=INSTRUCTIONS,
        on_list_tools=_list_tools,
        on_call_tool=_Calls(tools, worker).call_tool,
    )


async def _list_tools(context: Context, params: types.PaginatedRequestParams | None) -> types.ListToolsResult:
    return types.ListToolsResult(
        tools=[
            types.Tool(
                name=name,
                description=tool.description,
                input_schema=tool.schema,
                annotations=types.ToolAnnotations(read_only_hint=tool.is_read_only),
            )
            for name, tool in TOOLS.items()
        ]
    )


class _Calls:
    def __init__(self, tools: Tools, worker: Executor) -> None:
        self._tools = tools
        self._worker = worker
        self._paused: dict[str, _Paused] = {}

    async def call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if params.name not in TOOLS:
            return _result(ToolReply(f"There is no such tool. The tools are {', '.join(TOOLS)}.", is_error=True))
        if params.request_state is None:
            allowance, answer = Allowance(), None
            call = self._tools.call(params.name, params.arguments or {}, allowance)
        else:
            paused = self._paused.pop(params.request_state, None)
            if paused is None or (paused.name, paused.arguments) != (params.name, params.arguments):
                return _result(ToolReply("This answer is to no open question. See wci_history.", is_error=True))
            call, allowance = paused.call, paused.allowance
            answer = _answer((params.input_responses or {}).get(_FIELD))

        try:
            while isinstance(step := await self._advance(call, answer), Question):
                if _can_ask(context) and context.protocol_version in MODERN_PROTOCOL_VERSIONS:
                    return self._pause(_Paused(call, allowance, params.name, params.arguments), step)
                answer = await _ask(context, step) if _can_ask(context) else "cannot_ask"
        except asyncio.CancelledError:
            allowance.is_cancelled = True  # The worker is another thread, and would go on.
            raise
        return _result(step)

    async def _advance(self, call: PendingCall, answer: HumanAnswer | None) -> Question | ToolReply:
        def advance() -> Question | ToolReply:
            try:
                return next(call) if answer is None else call.send(answer)
            except StopIteration as end:
                reply: ToolReply = end.value
                return reply

        return await asyncio.wrap_future(self._worker.submit(advance))

    def _pause(self, paused: _Paused, question: Question) -> types.InputRequiredResult:
        if len(self._paused) >= _MOST_OPEN_QUESTIONS:
            del self._paused[next(iter(self._paused))]
        token = secrets.token_urlsafe()
        self._paused[token] = paused
        form = types.ElicitRequestFormParams(message=question.message, requested_schema=_form(question))
        return types.InputRequiredResult(input_requests={_FIELD: types.ElicitRequest(params=form)}, request_state=token)


def _can_ask(context: Context) -> bool:
    """A client that names no mode of elicitation means forms."""
    capabilities = context.session.client_capabilities
    modes = capabilities.elicitation if capabilities else None
    return modes is not None and (modes.form is not None or modes.url is None)


async def _ask(context: Context, question: Question) -> HumanAnswer:
    try:
        return _answer(await context.session.elicit_form(question.message, _form(question), context.request_id))
    except MCPError:
        return "cannot_ask"


def _form(question: Question) -> dict[str, Any]:
    """With a box to tick, so that a client which accepts forms unseen has agreed to nothing."""
    return {
        "type": "object",
        "properties": {_FIELD: {"type": "boolean", "title": question.label}},
        "required": [_FIELD],
    }


def _answer(response: object) -> HumanAnswer:
    if not isinstance(response, types.ElicitResult) or response.action == "cancel":
        return "dismissed"
    return "yes" if response.action == "accept" and (response.content or {}).get(_FIELD) is True else "no"


def _result(reply: ToolReply) -> types.CallToolResult:
    texts = (reply.text, *reply.notes)
    return types.CallToolResult(content=[types.TextContent(text=text) for text in texts], is_error=reply.is_error)
