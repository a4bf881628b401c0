"""A process that puts SQLite files back as they were, if the process that is changing them is killed.

It runs this file as a script, so the file imports nothing of the package.
"""

import os
import sqlite3
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from tempfile import gettempdir

_LONGEST_WAIT = 24 * 60 * 60


@contextmanager
def watched(paths: Iterable[str]) -> Iterator[None]:
    """Also waits until no other process is inside this for the same files."""
    command = [sys.executable, "-I", "-S", __file__, *sorted(paths)]
    # In a session of its own, it outlives a kill of our whole process group.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True) as watchdog:
        try:
            if not (watchdog.stdout and watchdog.stdout.readline()):
                raise ChildProcessError("the process that guards the open SQLite files did not start")
            yield
        finally:
            watchdog.kill()


def _watch(paths: list[str]) -> None:
    with ExitStack() as stack:
        backups = {}
        for path in paths:
            name = f"wci-sim-{sha256(os.fsencode(path)).hexdigest()[:32]}.lock"
            turn = stack.enter_context(closing(sqlite3.connect(Path(gettempdir(), name), timeout=_LONGEST_WAIT)))
            turn.execute("begin exclusive")
            backup = stack.enter_context(closing(sqlite3.connect("")))
            # If an open transaction has locked it, a kill rolls that back.
            with closing(sqlite3.connect(path)) as original, suppress(sqlite3.OperationalError):
                original.execute("pragma schema_version")  # This gives up on a lock, which a backup never does.
                original.backup(backup)
                backups[path] = backup
        with suppress(BrokenPipeError):
            print("ready", flush=True)
            sys.stdin.read()
            for path, backup in backups.items():
                with suppress(sqlite3.OperationalError), closing(sqlite3.connect(path)) as original:
                    backup.backup(original)


if __name__ == "__main__":
    _watch(sys.argv[1:])
