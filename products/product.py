"""How a product is installed and started, and what its tasks must make it store."""

import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

PUBLISHED_BEFORE = "2026-12-31"  # Pins what the pinned packages depend on.
START_SECONDS = 120


@dataclass
class Product:
    """Its commands run in a new copy of `products/NAME/site`, with `$PORT` set and its programs on the PATH."""

    name: str
    serve: str
    first_view: tuple[str, str]
    """A path, and a text that shows once the page is ready for use."""
    prepare: str = "true"
    pypi: str = ""
    conda_forge: str = ""
    tasks: list = field(default_factory=list)

    def task(self, is_stored):
        """Add a task, which has passed when `is_stored(folder)` has turned true."""
        return lambda steps: self.tasks.append((steps, is_stored))

    def install(self, prefix):
        pins, receipt = f"{self.pypi or self.conda_forge} {PUBLISHED_BEFORE}", prefix / "installed.txt"
        if receipt.exists() and receipt.read_text() == pins:
            return
        shutil.rmtree(prefix, ignore_errors=True)
        if self.conda_forge:
            create = ["micromamba", "create", "--quiet", "--yes", "--override-channels", "--channel", "conda-forge"]
            subprocess.run([*create, "--prefix", prefix, self.conda_forge], check=True)
        else:
            uv, pinned = [sys.executable, "-m", "uv", "--quiet"], ["--exclude-newer", PUBLISHED_BEFORE]
            subprocess.run([*uv, "venv", "--python", sys.executable, prefix], check=True)
            subprocess.run([*uv, "pip", "install", "--python", prefix, *pinned, *self.pypi.split()], check=True)
        receipt.write_text(pins)

    @contextmanager
    def running(self, prefix):
        """Gives its origin, and the folder that it stores things in."""
        port = free_port()
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name, tempfile.TemporaryFile("w+") as log:
            folder = Path(name)
            shutil.copytree(Path(__file__).parent / self.name / "site", folder, dirs_exist_ok=True)
            env = {"PATH": f"{prefix}/bin:{os.defpath}", "HOME": name, "PORT": str(port), "LANG": "C.UTF-8"}
            command = ["sh", "-ec", f"{self.prepare}\nexec {self.serve}"]
            server = subprocess.Popen(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
            try:
                deadline = time.monotonic() + START_SECONDS
                while not is_listening(port):
                    if server.poll() is not None or time.monotonic() > deadline:
                        log.seek(0)
                        sys.exit(f"{self.name} did not start:\n{log.read()}")
                    time.sleep(0.1)
                yield f"http://127.0.0.1:{port}", folder
            finally:
                server.terminate()
                server.wait()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def has_row(database, query):
    def is_stored(folder):
        with closing(sqlite3.connect(folder / database)) as connection:
            return connection.execute(query).fetchone() is not None

    return is_stored


def has_text(file, text):
    return lambda folder: (folder / file).exists() and text in (folder / file).read_text()
