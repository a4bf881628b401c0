"""The loopback server from which browsers get their pages, in the benchmarks and the comparisons with Chromium."""

import mimetypes
import threading
from contextlib import contextmanager

from waitress import create_server, wasyncore

THREADS = 8  # A browser opens six connections to a host.


@contextmanager
def serving(app):
    """Gives the origin at which a WSGI app answers. Connections are kept alive, as a real site's are."""
    sockets = {}
    server = create_server(app, sockets, host="127.0.0.1", port=0, threads=THREADS)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.effective_port}"
    finally:
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(lambda: wasyncore.close_all(sockets))
        thread.join()


def static(files):
    """A WSGI app for `{path: bytes}`. Whatever is not a page may be cached."""

    def app(environ, start_response):
        path = environ["PATH_INFO"].encode("latin-1").decode()
        if path not in files:
            start_response("404 Not Found", [("Content-Type", "text/plain"), ("Content-Length", "0")])
            return []
        kind = mimetypes.guess_type(path)[0] or "text/html"
        caching = "no-store" if kind == "text/html" else "max-age=3600"
        size = str(len(files[path]))
        start_response("200 OK", [("Content-Type", kind), ("Content-Length", size), ("Cache-Control", caching)])
        return [files[path]]

    return app
