"""Bombadil on one app, which is served on loopback. It prints what it brings about as `one_run` does, in real seconds.

It is given the first user's cookies. It is credited with all that the server logs and with each broken rule, whether
or not its own properties notice.
"""

import json
import logging
import subprocess
import sys
import time
from importlib import import_module
from tempfile import TemporaryDirectory

from a2wsgi import ASGIMiddleware

from benchmarks.fuzzer.one_run import login
from benchmarks.server import serving
from wci_sim import Session, replay


def as_wsgi(app):
    async def logging_exceptions(*call):
        try:
            await app(*call)
        except Exception:
            logging.exception("The app raised")

    return ASGIMiddleware(logging_exceptions)


def main(name, version, seconds, command):
    module = import_module(f"benchmarks.fuzzer.{name}")
    with TemporaryDirectory() as folder:
        app, _, rules = module.build(folder, set(module.BUGS if version == "buggy" else ()))
        with Session(app, annotate=True) as session:
            replay(login(*next(iter(module.USERS.items()))), session)
            cookies = [f"--cookie={cookie.name}={cookie.value}" for cookie in session.cookies]
        start = time.monotonic()

        def tell(message):
            print(json.dumps([round(time.monotonic() - start, 1), message]), flush=True)

        class Log(logging.Handler):
            def emit(self, record):
                if record.exc_info:
                    tell(f"{record.exc_info[0].__name__}: {record.exc_info[1]}")

        def watched_app(environ, start_response):
            def note(status, *rest):
                statuses.append(status)
                if int(status[:3]) >= 400:
                    tell(f'"{environ["REQUEST_METHOD"]} {environ["REQUEST_URI"]} HTTP/1.1" {status[:3]}')
                return start_response(status, *rest)

            return wsgi_app(environ, note)

        logging.basicConfig(handlers=[Log()])
        wsgi_app, statuses = as_wsgi(app) if name == "tracker" else app, []
        options = ["--headless", "--no-sandbox", f"--time-limit={seconds}s", f"--output-path={folder}/out", *cookies]
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with (
            serving(watched_app) as origin,
            subprocess.Popen([command, "browser", "test", *options, origin], **output) as bombadil,
        ):
            for line in bombadil.stdout:
                if "Error" in line:
                    tell(line)
                try:
                    rules(None)
                except AssertionError as error:
                    tell(str(error))
        if len(statuses) < 2:
            sys.exit(f"Bombadil did not use the app: {line}")
        print(f"{len(statuses)} requests", file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
