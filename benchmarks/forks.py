"""A fork with its own 10 MB of data, beside logging in again in Playwright: python -m benchmarks.forks"""

import sqlite3
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

import flask
from werkzeug.security import check_password_hash, generate_password_hash

from benchmarks.chromium import chromium
from benchmarks.server import serving
from benchmarks.timing import print_table
from wci_sim import Session

PASSWORD, ORDER_COUNT, FORKS, LOGINS = "correct horse", 48_000, 30, 5
LOGIN = """<form method=post><label>User <input name=user id=user></label>
<label>Password <input name=password id=password type=password></label><button id=sign-in>Sign in</button></form>"""


def fill(path, journal_mode):
    with closing(sqlite3.connect(path)) as database:
        database.execute(f"pragma journal_mode = {journal_mode}")
        database.execute("create table orders (id integer primary key, note text, cancelled default 0)")
        database.executemany("insert into orders (note) values (?)", ((f"{each:200}",) for each in range(ORDER_COUNT)))
        database.commit()


def create_app(path):
    """Its password is hashed as Flask's tutorial does it."""
    app, hashed = flask.Flask(__name__), generate_password_hash(PASSWORD)
    app.secret_key = "for this benchmark"

    @app.route("/login", methods=["GET", "POST"])
    def login():
        if flask.request.method == "GET" or not check_password_hash(hashed, flask.request.form["password"]):
            return LOGIN
        flask.session["user"] = flask.request.form["user"]
        return flask.redirect("/")

    @app.route("/", methods=["GET", "POST"])
    def orders():
        with closing(sqlite3.connect(path)) as database, database:
            if number := flask.request.form.get("cancel"):
                database.execute("update orders set cancelled = 1 where id = ?", [number])
            numbers = range(1, ORDER_COUNT, ORDER_COUNT // FORKS)
            listed = database.execute(f"select id, cancelled from orders where id in {tuple(numbers)}").fetchall()
        buttons = "".join(
            f"<button name=cancel value={number} id=cancel-{index}>Cancel {number}</button>"
            for index, (number, is_cancelled) in enumerate(listed)
            if not is_cancelled
        )
        return (
            f"<title>{sum(each for _, each in listed)}</title>{flask.session['user']}<form method=post>{buttons}</form>"
        )

    return app


def median_ms(run, count):
    times = []
    for number in range(count):
        start = time.perf_counter()
        run(number)
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1000


def time_forks(app, path):
    """Each cancels another order. Closing it, which restores the data, is counted."""
    with Session(app, annotate=True, state=path) as session:
        session.open("/login")
        session.fill("user", "ann")
        session.fill("password", PASSWORD)
        session.click("sign-in")

        def fork_and_act(number):
            with session.fork() as fork:
                if not (fork.click(f"cancel-{number}") and fork.document.title == "1"):
                    raise SystemExit("a fork did not have its own data")

        return median_ms(fork_and_act, FORKS)


def time_logins(app):
    """In a browser that is already running, with a new context for each, as Playwright's own tests get."""
    with serving(app) as url, chromium() as browser:

        def log_in(number):
            with browser.new_context() as context:
                page = context.new_page()
                page.goto(f"{url}/login")
                page.fill("#user", "ann")
                page.fill("#password", PASSWORD)
                page.click("#sign-in")
                page.wait_for_url(f"{url}/")

        return median_ms(log_in, LOGINS)


def main():
    times = {}
    with tempfile.TemporaryDirectory() as folder:
        for mode, name in (("delete", "A fork and one action"), ("wal", "The same, in WAL mode")):
            fill(path := Path(folder, f"{mode}.db"), mode)
            times[name] = time_forks(app := create_app(path), path)
        size = path.stat().st_size
        times["Logging in with Playwright"] = time_logins(app)
    *_, last = times.values()
    rows = [[name, each, f"{each / last:.3f}"] for name, each in times.items()]
    print_table(f"With {size / 1e6:.1f} MB of SQLite", ["", "milliseconds", "share of the last"], rows)


if __name__ == "__main__":
    main()
