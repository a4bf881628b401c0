"""Bombadil on one app, which is served on loopback. It prints what it brings about as `one_run` does, in real seconds.

It is given the first user's cookies. It is credited with all that the server logs and with each broken rule, whether
or not its own properties notice.
"""

import json
import logging
import socket
import subprocess
import sys
import threading
import time
from importlib import import_module
from tempfile import TemporaryDirectory

import uvicorn

from benchmarks.fuzzer.one_run import login
from wci_sim import Session, replay


def main(name, version, seconds, command):
    module = import_module(f"benchmarks.fuzzer.{name}")
    with TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as listener:
        app, _, rules = module.build(folder, set(module.BUGS if version == "buggy" else ()))
        with Session(app, annotate=True) as session:
            replay(login(*next(iter(module.USERS.items()))), session)
            cookies = [f"--cookie={cookie.name}={cookie.value}" for cookie in session.cookies]
        start = time.monotonic()

        def tell(message):
            print(json.dumps([round(time.monotonic() - start, 1), message]), flush=True)

        class Log(logging.Handler):
            request_count = 0

            def emit(self, record):
                if record.exc_info:
                    tell(f"{record.exc_info[0].__name__}: {record.exc_info[1]}")
                elif record.name == "uvicorn.access":
                    self.request_count += 1
                    if record.args[-1] >= 400:
                        tell(record.getMessage())

        logging.basicConfig(handlers=[log := Log()], level=logging.INFO)
        server = uvicorn.Server(uvicorn.Config(app, interface="auto" if name == "tracker" else "wsgi", log_config=None))
        threading.Thread(target=server.run, args=([listener],), daemon=True).start()
        origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        options = ["--headless", "--no-sandbox", f"--time-limit={seconds}s", f"--output-path={folder}/out", *cookies]
        with subprocess.Popen(
            [command, "browser", "test", *options, origin], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as bombadil:
            for line in bombadil.stdout:
                if "Error" in line:
                    tell(line)
                try:
                    rules(None)
                except AssertionError as error:
                    tell(str(error))
        if log.request_count < 2:
            sys.exit(f"Bombadil did not use the app: {line}")
        print(f"{log.request_count} requests", file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
