"""Snapshots of a PostgreSQL database, and copies of it. Both speak plain SQL, so any driver will do."""

import os
import shutil
import subprocess
import uuid
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

from wci_sim.errors import UsageError

Execute = Callable[[str], list[Any]]
"""Runs one statement, and gives its rows."""

COPY_PREFIX = "wci_sim_copy_"

# Tables and sequences, each with the columns that can be written, the tables that refer to it, and its triggers.
_RELATIONS = """
select format('%I.%I', nspname, relname), relkind = 'S',
  (select string_agg(quote_ident(attname), ', ') from pg_attribute
    where attrelid = c.oid and attnum > 0 and not attisdropped and attgenerated = ''),
  array(select format('%I.%I', m.nspname, r.relname) from pg_constraint, pg_class r, pg_namespace m
    where confrelid = c.oid and r.oid = conrelid and m.oid = r.relnamespace and r.relkind = 'r'),
  array(select quote_ident(tgname) from pg_trigger where tgrelid = c.oid and not tgisinternal and tgenabled = 'O')
from pg_class c join pg_namespace n on n.oid = relnamespace
where relkind in ('r', 'S') and nspname !~ '^pg_|^information_schema$'
  and not exists (select from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e')
order by 1
"""

# Copies whose process was killed. One that is being made has no connection yet, but one that is named after it.
_ABANDONED = f"""
select datname from pg_database d
where datname ~ '^{COPY_PREFIX}[0-9a-f]{{32}}$' and pg_get_userbyid(datdba) = current_user
  and not exists (select from pg_stat_activity a where d.datname in (a.datname, a.application_name))
"""

_VARIABLES = {"host": "PGHOST", "port": "PGPORT", "user": "PGUSER", "password": "PGPASSWORD", "service": "PGSERVICE"}


class Relation(NamedTuple):
    is_sequence: bool
    columns: str
    referrers: list[str]
    triggers: list[str]


class PostgresStore:
    """A snapshot has the rows of each table as one text. Only the tables that were written are read or restored."""

    def __init__(self, connected: Callable[[], AbstractContextManager[Execute]]) -> None:
        self._connected = connected
        self._relations: dict[str, Relation] = {}
        self._versions: dict[str, str] = {}
        self._contents: dict[str, str] = {}

    def snapshot(self) -> dict[str, str]:
        with self._connected() as execute:
            return self._read(execute)

    def restore(self, snapshot: dict[str, str]) -> None:
        with self._connected() as execute:
            self._write(execute, snapshot)

    def _read(self, execute: Execute) -> dict[str, str]:
        self._relations = {name: Relation(*rest) for name, *rest in execute(_RELATIONS)}
        versions = _select(execute, {name: _version_query(name, each) for name, each in self._relations.items()})
        stale = [name for name in versions if versions[name] != self._versions.get(name)]
        tables = [name for name in stale if not self._relations[name].is_sequence]
        read = _select(
            execute, {name: f"select coalesce(array_agg(t.*)::text, '{{}}') from only {name} t" for name in tables}
        )
        known = self._contents | {name: read.get(name, versions[name]) for name in stale}
        self._versions, self._contents = versions, {name: known[name] for name in versions}
        return self._contents

    def _write(self, execute: Execute, snapshot: dict[str, str]) -> None:
        now, relations = self._read(execute), self._relations
        changed = [name for name in now if now[name] != snapshot.get(name)]
        sequences = [name for name in changed if relations[name].is_sequence and name in snapshot]
        tables = [name for name in changed if not relations[name].is_sequence]
        for name in tables:  # Deleting may cascade.
            tables += [each for each in dict.fromkeys(relations[name].referrers) if each not in tables]
        statements = self._refill({name: snapshot.get(name, "{}") for name in tables}) if tables else []
        statements += [f"perform setval({_literal(name)}, {snapshot[name]})" for name in sequences]
        if statements:
            execute("do " + _literal(f"begin {'; '.join(statements)}; end"))
            self._versions |= _select(
                execute, {name: _version_query(name, relations[name]) for name in tables + sequences}
            )
            self._contents = now | {name: snapshot.get(name, "{}") for name in tables + sequences}

    def _refill(self, contents: dict[str, str]) -> list[str]:
        """Foreign keys are checked at a statement's end, so one deletes from all tables, and one inserts."""
        deletes = [f"delete from only {name}" for name in contents]
        inserts = [
            f"insert into {name} ({columns}) overriding system value "
            f"select {columns} from unnest({_literal(rows)}::{name}[])"
            for name, rows in contents.items()
            if (columns := self._relations[name].columns)
        ]
        statements = [_at_once(deletes), _at_once(inserts)]
        triggers = [(name, trigger) for name in contents for trigger in self._relations[name].triggers]
        if triggers:
            # A table with checks still to come cannot be altered.
            statements = [
                "set constraints all immediate",
                *(f"alter table only {name} disable trigger {trigger}" for name, trigger in triggers),
                *statements,
                *(f"alter table only {name} enable trigger {trigger}" for name, trigger in triggers),
                "set constraints all deferred",
            ]
        return ["set local lock_timeout = '5s'", "set local synchronous_commit = off", *statements]


def _select(execute: Execute, queries: dict[str, str]) -> dict[str, str]:
    """The one value of each query, all at one moment."""
    parts = [f"select {_literal(name)}::text, ({query})" for name, query in queries.items()]
    return dict(map(tuple, execute(" union all ".join(parts)))) if parts else {}


def _version_query(name: str, relation: Relation) -> str:
    """For a sequence, the arguments of `setval`. A row that is written gets a new place and transaction id."""
    if relation.is_sequence:
        return f"select last_value || ', ' || is_called from {name}"
    return f"select concat(count(*), ' ', sum(hashtidextended(ctid, xmin::text::bigint))) from only {name}"


def _at_once(statements: list[str]) -> str:
    *others, last = statements
    named = ", ".join(f"s{number} as ({each})" for number, each in enumerate(others))
    return f"with {named} {last}" if others else last


def _literal(text: str) -> str:
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'"


class PostgresCopy:
    """A new database on the same server. `connect` gives a connection, to the original if it is given no name."""

    def __init__(self, connect: Callable[[str | None], "AutocommitConnection"], parameters: Mapping[str, Any]) -> None:
        self.name, self._connect = COPY_PREFIX + uuid.uuid4().hex, connect
        original = connect(None)
        try:
            original.execute(f"set application_name = {self.name}")
            for (name,) in original.execute(_ABANDONED):
                original.execute(f"drop database if exists {name}")
            try:
                self._fill(original, parameters)
            except BaseException:
                original.execute(f"drop database if exists {self.name}")
                raise
            original.execute(f"alter database {self.name} set synchronous_commit = off")
            self._connection = connect(self.name)
            self.store = PostgresStore(lambda: nullcontext(self._connection.execute))
        finally:
            original.close()

    def _fill(self, original: "AutocommitConnection", parameters: Mapping[str, Any]) -> None:
        ((name, quoted, is_in_use),) = original.execute(
            "select current_database()::text, quote_ident(current_database()), exists (select from pg_stat_activity "
            "where datname = current_database() and pid != pg_backend_pid() and usename is not null)"
        )
        if not (is_in_use and shutil.which("pg_dump")):  # A template may have no other connection.
            original.execute(f"create database {self.name} template {quoted}")
            return
        original.execute(f"create database {self.name} template template0")
        given = {variable: str(parameters[key]) for key, variable in _VARIABLES.items() if parameters.get(key)}
        dump = _run(["pg_dump", "--no-owner", "--no-privileges"], given | {"PGDATABASE": name})
        _run(["psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1"], given | {"PGDATABASE": self.name}, dump)

    def drop(self) -> None:
        self._connection.close()
        original = self._connect(None)
        original.execute(f"drop database if exists {self.name} with (force)")
        original.close()


def _run(command: list[str], variables: dict[str, str], text: bytes = b"") -> bytes:
    done = subprocess.run([*command, "--no-password"], env=os.environ | variables, input=text, capture_output=True)
    if done.returncode:
        raise UsageError(done.stderr.decode(errors="replace").strip())
    return done.stdout


class AutocommitConnection:
    """A DB-API connection that commits each statement. `run` calls a function where the driver can be used."""

    def __init__(self, connect: Callable[[], Any], run: Callable[..., Any] = lambda call, *given: call(*given)) -> None:
        self._run, self._connection = run, run(connect)
        run(self._connection.rollback)
        run(setattr, self._connection, "autocommit", True)

    def execute(self, sql: str) -> list[Any]:
        rows: list[Any] = self._run(rows_of, self._connection, sql)
        return rows

    def close(self) -> None:
        self._run(self._connection.close)


def rows_of(connection: Any, sql: str) -> list[Any]:
    cursor = connection.cursor()
    try:
        cursor.execute(sql)
        return list(cursor.fetchall()) if cursor.description else []
    except Exception as error:
        raise UsageError(f"the database refused: {str(error).partition(chr(10))[0]}") from None
    finally:
        cursor.close()
