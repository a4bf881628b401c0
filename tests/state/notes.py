"""One small app over each kind of database: a list of notes, which breaks when it has three."""

import asyncio
import sqlite3
from contextlib import closing

import sqlalchemy
from sqlalchemy.ext.asyncio import create_async_engine

FORMS = """<form method=post action=/add><button data-wci-id=add>Add</button></form>
<form method=post action=/clear><button data-wci-id=clear>Clear</button></form>"""
STATEMENTS = {"/add": "insert into note (text) values ('new')", "/clear": "delete from note"}
LISTING = "select id from note order by id"


def schema(url):
    key = "serial primary key" if url.startswith("postgresql") else "integer primary key autoincrement"
    return [f"create table note (id {key}, text text)", "insert into note (text) values ('first')"]


def page(rows):
    return f"<title>{' '.join(str(row[0]) for row in rows)}</title>{FORMS}".encode()


def shown(session):
    session.open("/")
    return [int(number) for number in session.document.title.split()]


def wsgi_app(execute, breaks_at=None):
    def app(environ, start_response):
        if environ["REQUEST_METHOD"] == "POST":
            execute(STATEMENTS[environ["PATH_INFO"]])
        elif environ["PATH_INFO"] != "/":
            start_response("404 Not Found", [])
            return []
        rows = execute(LISTING)
        start_response("500 Oops" if len(rows) == breaks_at else "200 OK", [("Content-Type", "text/html")])
        return [page(rows)]

    return app


def on_connection(connection):
    def execute(sql):
        with connection:
            return connection.execute(sql).fetchall()

    return execute


def on_file(path):
    def execute(sql):
        with closing(sqlite3.connect(path)) as connection:
            return on_connection(connection)(sql)

    return execute


def on_engine(engine):
    def execute(sql):
        with engine.begin() as connection:
            result = connection.exec_driver_sql(sql)
            return result.all() if result.returns_rows else []

    return execute


def engine_app(url, breaks_at=None, **options):
    """With its engine. The database is filled if it is empty."""
    if "+a" not in url:
        engine = sqlalchemy.create_engine(url, **options)
        if not sqlalchemy.inspect(engine).has_table("note"):
            list(map(on_engine(engine), schema(url)))
        return wsgi_app(on_engine(engine), breaks_at), engine
    engine = create_async_engine(url, **options)

    async def fill():
        async with engine.begin() as connection:
            for sql in schema(url):
                await connection.exec_driver_sql(sql)
        if url != "sqlite+aiosqlite://":
            await engine.dispose()

    async def app(scope, receive, send):
        if scope["type"] == "lifespan":
            await receive()
            await send({"type": "lifespan.startup.complete"})
            await receive()
            if url != "sqlite+aiosqlite://":
                await engine.dispose()
            return await send({"type": "lifespan.shutdown.complete"})
        async with engine.begin() as connection:
            if scope["method"] == "POST":
                await connection.exec_driver_sql(STATEMENTS[scope["path"]])
            rows = (await connection.exec_driver_sql(LISTING)).all()
        status = 404 if "." in scope["path"] else 500 if len(rows) == breaks_at else 200
        await send({"type": "http.response.start", "status": status, "headers": [(b"content-type", b"text/html")]})
        return await send({"type": "http.response.body", "body": page(rows)})

    asyncio.run(fill())
    return app, engine


def filled_file(path):
    list(map(on_file(path), schema("sqlite")))
    return path
