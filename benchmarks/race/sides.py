"""The two sides of the race. Each gives new sessions that open, view and act by the ids in the last view."""

import http.client
import json
import tempfile
from contextlib import contextmanager
from itertools import count


class Ours:
    CONTROL = r"\[{name}\]\((@\d+)"

    def __init__(self, origin, *, scripts):
        from wci_sim import Session

        self.session = Session(origin, annotate=True, scripts=scripts)
        self.view, self.close = self.session.distil_outline, self.session.close

    def open(self, path):
        self.session.open(path)
        return self.view()

    def act(self, node, value):
        result = self.session.click(node) if value is None else self.session.fill(node, value)
        if not result.success:
            raise SystemExit(f"wci_sim refused a step: {result.error}")

    def text(self):
        return self.session.document.body.text_content


class Lightpanda:
    """Its MCP tools over one open connection, which is faster than its own client's connection for each call."""

    CONTROL = r"(?m)^\s*(\d+) \[i\] \w+ '{name}'"

    def __init__(self, connection, session_id, origin):
        self.connection, self.origin = connection, origin
        self.headers = {"Content-Type": "application/json", "Mcp-Session-Id": session_id}

    def send(self, method, body=None):
        self.connection.request(method, "/", body, self.headers)
        return self.connection.getresponse().read()

    def call(self, tool, **arguments):
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        reply = json.loads(self.send("POST", json.dumps(message).encode()))
        if "error" in reply or reply["result"].get("isError"):
            raise SystemExit(f"Lightpanda's {tool} failed: {reply}")
        return reply["result"]["content"][0]["text"]

    def open(self, path):
        return self.call("tree", url=self.origin + path)

    def view(self):
        return self.call("tree")

    def act(self, node, value):
        if value is None:
            self.call("click", backendNodeId=int(node))
        else:
            self.call("fill", backendNodeId=int(node), value=value)

    def text(self):
        return self.call("evaluate", script="document.body.textContent")

    def close(self):
        self.send("DELETE")


@contextmanager
def our_sessions(origin, *, scripts):
    import wci_sim.session  # noqa: F401  Starting up is timed on neither side.

    yield lambda: Ours(origin, scripts=scripts)


@contextmanager
def lightpanda_sessions(origin, *, scripts=True):
    from lightpanda.client import Client

    with tempfile.TemporaryDirectory() as cache:
        client = Client(env={"LIGHTPANDA_DISABLE_TELEMETRY": "true"}, args=["--http-cache-dir", cache] * scripts)
        connection, ids = http.client.HTTPConnection(client.base_url.split("/")[2]), count()
        try:
            yield lambda: Lightpanda(connection, f"race{next(ids)}", origin)
        finally:
            client.close()
