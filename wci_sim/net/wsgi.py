"""A WSGI app, called in process: https://peps.python.org/pep-3333/"""

import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import lru_cache
from io import BytesIO
from typing import Any
from urllib.parse import unquote

from wci_sim.errors import RequestError
from wci_sim.net.bodies import as_served, declared_length, extend_body, in_time
from wci_sim.net.hosts import host_of
from wci_sim.net.messages import Request, Response, Site


def outside_any_loop(answer: Callable[[Request], Response], request: Request) -> Response:
    """A server's thread runs no event loop. Where one runs, Django refuses its database and Flask its async views.

    These calls are for whoever runs a loop: https://docs.python.org/3/library/asyncio-extending.html
    """
    asyncio = sys.modules.get("asyncio")
    if asyncio is None or (loop := asyncio._get_running_loop()) is None:
        return answer(request)
    with ExitStack() as undo:
        if (task := asyncio.current_task()) is not None:  # Since Python 3.14, a thread can be in one task only.
            asyncio._leave_task(loop, task)
            undo.callback(asyncio._enter_task, loop, task)
        asyncio._set_running_loop(None)
        undo.callback(asyncio._set_running_loop, loop)
        return answer(request)


class WsgiSite(Site):
    def __init__(self, app: Callable[..., Iterable[bytes]]) -> None:
        self._app = app

    def answer(self, request: Request) -> Response:
        return outside_any_loop(self._answer, request)

    def _answer(self, request: Request) -> Response:
        response = Response(0)
        body = bytearray()

        def start_response(status: str, headers: list[tuple[str, str]], exc_info: Any = None) -> Callable[..., None]:
            if exc_info and body:  # too late to send an error page instead
                raise exc_info[1]
            if not status[:3].isdecimal():
                raise RequestError(f"the app answered {request.url} with the status {status!r}")
            response.status, response.reason = int(status[:3]), status[3:].strip()
            response.headers = [(name.lower(), value.strip(" \t")) for name, value in headers]
            return lambda chunk: extend_body(body, chunk, request)

        chunks = self._app(_environ(request), start_response)
        try:
            for chunk in in_time(chunks, response, request):
                extend_body(body, chunk, request)
                if (length := declared_length(response)) is not None and len(body) > length:
                    break
        finally:
            if hasattr(chunks, "close"):
                chunks.close()
        if not response.status:
            raise RequestError(f"the app answered {request.url} without calling start_response")
        response.body = as_served(body, response, request)
        return response


def _environ(request: Request) -> dict[str, Any]:
    host = host_of(request.origin)
    path, _, query = request.target.partition("?")
    environ = {
        "REQUEST_METHOD": request.method,
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote(path, "latin-1"),
        "QUERY_STRING": query,
        "REQUEST_URI": request.target,
        "SERVER_NAME": host.name,
        "SERVER_PORT": str(host.port),
        "SERVER_PROTOCOL": "HTTP/1.1",
        "REMOTE_ADDR": "127.0.0.1",
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": host.scheme,
        "wsgi.input": BytesIO(request.body),
        "wsgi.errors": sys.stderr,
        "wsgi.multithread": False,
        "wsgi.multiprocess": False,
        "wsgi.run_once": False,
    }
    for name, value in request.headers.items():
        environ[_environ_key(name)] = value
    return environ


@lru_cache(maxsize=64)
def _environ_key(header: str) -> str:
    key = header.upper().replace("-", "_")
    return key if key in ("CONTENT_TYPE", "CONTENT_LENGTH") else f"HTTP_{key}"
