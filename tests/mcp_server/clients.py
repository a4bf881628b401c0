"""The SDK's own client, on a server in this process or behind `wci-sim mcp`."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal

pytest.importorskip("mcp")

from mcp import Client, StdioServerParameters, stdio_client, types

from wci_sim.mcp_server.served import ServedSession
from wci_sim.mcp_server.server import build_server
from wci_sim.mcp_server.tools import Tools

CORPORA = Path(__file__).parents[2] / "corpora"
SHOP = CORPORA / "shop"
MODES = ["auto", "legacy"]
"""The protocol since 2026-07-28, and before it."""

YES = types.ElicitResult(action="accept", content={"confirm": True})


class Human:
    """Gives these answers in turn. One that is a coroutine function is run for its answer."""

    def __init__(self, *answers):
        self.answers = list(answers)
        self.questions = []

    async def __call__(self, context, params):
        self.questions.append(params.message)
        answer = self.answers.pop(0)
        return await answer() if callable(answer) else answer


class Model:
    def __init__(self, portal, client):
        self.portal = portal
        self.client = client

    def call(self, tool, **arguments):
        return self.portal.call(self.client.call_tool, f"wci_{tool}", arguments)

    def text(self, tool, *, fails=False, **arguments):
        result = self.call(tool, **arguments)
        assert result.is_error == fails, result.content
        return result.content[0].text

    def json(self, tool, **arguments):
        return json.loads(self.text(tool, **arguments))

    def refusal(self, node_id, action="click", **value):
        return self.json("act", nodeId=node_id, action=action, fails=True, **value)["error"]


@contextmanager
def _connected(server, human, mode):
    client = Client(server, elicitation_callback=human, mode=mode, read_timeout_seconds=120)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Model(portal, client)


@contextmanager
def in_process(site, human=None, mode="auto", **options):
    with (
        closing(ServedSession(site, **options)) as served,
        ThreadPoolExecutor(1) as worker,
        _connected(build_server(Tools(served), worker), human, mode) as model,
    ):
        yield model


@contextmanager
def over_stdio(folder, *arguments, human=None, mode="auto"):
    """Runs in `folder`, and leaves its messages there in `stderr.txt`."""
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "wci_sim", "mcp", *map(str, arguments)], cwd=folder
    )
    with (folder / "stderr.txt").open("w") as log, _connected(stdio_client(command, log), human, mode) as model:
        yield model
