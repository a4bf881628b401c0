"""A PostgreSQL server of the tests' own."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def postgres_server():
    """How to connect to it."""
    folders = [*sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True), os.environ["PATH"]]
    if not (initdb := shutil.which("initdb", path=os.pathsep.join(folders))):
        pytest.skip("PostgreSQL's server is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # It refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", Path(folder, "data"), *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--username=admin", "--auth=trust", "--no-sync", "--encoding=UTF8", "--no-locale")
        options = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        run("pg_ctl", "start", "--wait", "-l", "log", "-o", options)
        try:
            server = {"host": "127.0.0.1", "port": port}
            with pytest.importorskip("psycopg").connect(**server, user="admin", dbname="postgres") as admin:
                admin.execute("create role app login createdb; create role guest login")
            yield server
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture
def postgres(postgres_server):
    """The address of a new database, whose owner is no superuser."""
    import psycopg

    name = f"shop_{uuid.uuid4().hex}"
    with psycopg.connect(**postgres_server, user="app", dbname="postgres", autocommit=True) as connection:
        connection.execute(f"create database {name}")
    return f"postgresql://app@127.0.0.1:{postgres_server['port']}/{name}"
