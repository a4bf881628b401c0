"""The loopback server from which the benchmarks' browsers get their pages."""

import mimetypes
import threading
from contextlib import contextmanager

from webtest.http import StopableWSGIServer


@contextmanager
def serving(app):
    """Gives the origin at which a WSGI app answers. Connections are kept alive, as a real site's are."""
    server = StopableWSGIServer(app, host="127.0.0.1", port=0)
    threading.Thread(target=server.run, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.effective_port}"
    finally:
        server.shutdown()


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
