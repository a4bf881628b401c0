"""Small real apps, and a loopback server for them."""

import multiprocessing
import threading
import warnings
from contextlib import contextmanager
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server


class Recorder:
    """A WSGI app that answers from `routes`, {path: (status, headers, body)}, and keeps each environ."""

    def __init__(self, routes=None, default=(200, [("Content-Type", "text/html")], b"<p>ok")):
        self.routes = routes or {}
        self.default = default
        self.seen = []

    def __call__(self, environ, start_response):
        self.seen.append(environ | {"body": environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0))})
        status, headers, body = self.routes.get(environ["PATH_INFO"], self.default)
        start_response(f"{status} Reason", list(headers))
        return [body] if isinstance(body, bytes) else body

    @property
    def last(self):
        return self.seen[-1]


def redirect(location, status=302, headers=()):
    return status, [("Location", location), *headers], b""


class _QuietHandler(WSGIRequestHandler):
    def log_message(self, *args):
        pass

    def get_environ(self):
        return super().get_environ() | {"REQUEST_URI": self.path}


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


@contextmanager
def serving(app):
    """The origin at which the app listens."""
    with make_server("127.0.0.1", 0, app, _Server, _QuietHandler) as server:
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def in_forked_process(work):
    """What `work` returns in a child made by `os.fork()`."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe()
    child = context.Process(target=lambda: sender.send(work()))
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # of forking with threads
        child.start()
    try:
        assert receiver.poll(20)
        return receiver.recv()
    finally:
        child.kill()
        child.join()
