"""Apps of other shapes, in plain HTML for `annotate=True`. Each is sound unless it is made with a fault's name."""

from datetime import date
from html import escape
from urllib.parse import parse_qsl

from flask import Flask, abort, redirect, request, session
from starlette.applications import Starlette
from starlette.responses import HTMLResponse, RedirectResponse
from starlette.routing import Route

NAV = '<nav><a href="/">Home</a> <a href="/about">About</a> <a href="/help">Help</a></nav>'
SEARCH = '<form action="/search"><input name=q aria-label=Search><button>Search</button></form>'
ROOMS = ["single", "double", "twin", "family", "suite", "loft"]
WIZARD = {
    "guest": """<label>Full name <input name=name></label><label>E-mail <input name=email></label>
        <label>Repeat e-mail <input name=email_confirm></label><label>Phone <input name=phone></label>""",
    "dates": """<label>From <input type=date name=start required></label>
        <label>Until <input type=date name=end required></label>""",
    "room": f"""<label>Room <select name=room><option value="">Choose{"".join(f"<option>{r}" for r in ROOMS)}</select>
        </label><label>Guests <input type=number name=guests min=1 max=6 required></label>""",
    "extras": """<label><input type=radio name=meal value=none checked> None</label>
        <label><input type=radio name=meal value=half> Half board</label>
        <label><input type=radio name=meal value=full> Full board</label>
        <label><input type=checkbox name=pet> Pet</label>
        <label>Wishes <textarea name=wishes maxlength=300></textarea></label>""",
    "confirm": "<label><input type=checkbox name=terms> I accept the terms</label>",
}


def make_hotel(fault=None):  # noqa: C901
    """A five-page wizard on one URL, whose rules only the server knows."""
    app = Flask(__name__)
    app.secret_key = "for tests"
    booking = {}

    def is_acceptable(stage, form):
        try:
            return {
                "guest": lambda: form["name"] and "@" in form["email"] and form["email"] == form["email_confirm"],
                "dates": lambda: date.fromisoformat(form["start"]) < date.fromisoformat(form["end"]),
                "room": lambda: form["room"] in ROOMS and 1 <= int(form["guests"]) <= 6,
                "extras": lambda: len(form["wishes"]) <= 300,
                "confirm": lambda: "terms" in form,
            }[stage]()
        except (KeyError, ValueError):
            return False

    def finish():
        if fault == "text":
            booking["name"].encode("latin-1")
        if fault == "boundary":
            [0, 90, 80, 70, 60, 50][int(booking["guests"])]
        if fault == "length" and len(booking["wishes"]) == 300:
            raise OverflowError("the column holds 299")
        if fault == "combination" and (booking["room"], "pet" in booking) == ("loft", True):
            raise LookupError("no pet rate")
        if fault == "leap":
            date.fromisoformat(booking["start"]).replace(year=2027)
        booking.clear()

    @app.route("/book", methods=["GET", "POST"])
    def book():
        stage = list(WIZARD)[number := session.get("stage", 0)]
        if request.method == "POST" and ("back" in request.form or is_acceptable(stage, request.form)):
            booking.update(request.form.to_dict())
            session["stage"] = max(number - 1, 0) if "back" in request.form else (number + 1) % len(WIZARD)
            if stage == "confirm" and "back" not in request.form:
                finish()
            return redirect("/book" if session["stage"] else "/")
        back = "<button name=back formnovalidate>Back</button>" if number else ""
        return f"{NAV}{SEARCH}<form method=post>{WIZARD[stage]}<button>Next</button>{back}</form>"

    @app.get("/")
    @app.get("/<any(about, help, search):name>")
    def other(name=""):
        return f'{NAV}{SEARCH}<h1>Hotel {name}</h1><a href="/book">Book a room</a>'

    return app


def make_tracker(fault=None):  # noqa: C901
    """A Starlette list of tickets, each with a page and a life of its own."""
    tickets = []
    changes = {
        "open": ["start", "close"],
        "start": ["stop", "close"],
        "stop": ["start", "close"],
        "close": ["reopen", "archive"],
    }
    changes["reopen"] = changes["open"]

    async def fields(request):
        return dict(parse_qsl((await request.body()).decode(), keep_blank_values=True))

    async def index(request):
        if request.method == "POST":
            form = await fields(request)
            if form["title"].strip() and form["weight"] in map(str, range(-5, 6)):
                tickets.append({**form, "history": ["open"]})
            return RedirectResponse("/", 303)
        if fault == "pages" and len(tickets) > 4:
            raise IndexError("no second page")
        rows = "".join(f'<li><a href="/tickets/{n}">{escape(t["title"])}</a>' for n, t in enumerate(tickets))
        return HTMLResponse(f"""{NAV}<ul>{rows}</ul><form method=post><input name=title aria-label=Title maxlength=80>
            <input type=range name=weight aria-label=Weight min=-5 max=5><button>Create</button></form>
            <a href="/export">Export</a>""")

    async def ticket(request):
        if (number := request.path_params["number"]) >= len(tickets):
            return HTMLResponse("No such ticket", 404)
        history = tickets[number]["history"]
        if request.method == "POST":
            history.append((await fields(request))["change"])
            if fault == "sequence" and history[1:] == ["start", "close", "reopen", "close"]:
                raise KeyError("timer")
            return RedirectResponse(request.url.path, 303)
        buttons = "".join(f"<button name=change value={each}>{each}</button>" for each in changes.get(history[-1], []))
        return HTMLResponse(f"{NAV}<h1>{escape(tickets[number]['title'])}</h1><form method=post>{buttons}</form>")

    async def export(request):
        for each in tickets:
            each["title"].encode("cp1252" if fault == "text" else "utf-8")
            100 / (int(each["weight"]) + (5 if fault == "boundary" else 6))
        return HTMLResponse(f"{NAV}{len(tickets)} tickets")

    async def other(request):
        return HTMLResponse(NAV)

    both = ["GET", "POST"]
    routes = [Route("/", index, methods=both), Route("/tickets/{number:int}", ticket, methods=both)]
    return Starlette(routes=[*routes, Route("/export", export), Route("/about", other), Route("/help", other)])


def make_bank(fault=None):  # noqa: C901
    """An account behind a registration, with one form for every operation."""
    app = Flask(__name__)
    app.secret_key = "for tests"
    operations = []
    menus = {"currency": "EUR USD GBP JPY CHF SEK NOK PLN CZK HUF", "speed": "slow normal fast instant later"}

    @app.route("/", methods=["GET", "POST"])
    def register():
        form = request.form
        if form and len(form["password"]) >= 10 and form["password"] == form["password2"] and form["pin"].isdecimal():
            session["user"] = form["username"]
        if "user" in session:
            return redirect("/account")
        return """<form method=post><input name=username aria-label=User pattern="[a-z]{3,12}" required>
            <input type=password name=password aria-label=Password><input type=password name=password2 aria-label=Again>
            <input name=pin aria-label=PIN><button>Register</button></form>"""

    @app.route("/account", methods=["GET", "POST"])
    def account():
        if "user" not in session:
            abort(403)
        if request.method == "POST":
            operations.append(request.form["operation"])
            if fault == "sequence" and operations[-4:] == ["deposit", "freeze", "withdraw", "deposit"]:
                return "Ledger out of balance", 500
            if fault == "code" and request.form["code"] == "WELCOME25":
                return "No such campaign", 503
        return """<a href="/transfer">Transfer</a><a href="/leave">Sign out</a><p>New here? Use WELCOME25.</p>
            <form method=post><select name=operation aria-label=Operation><option>deposit<option>withdraw<option>freeze
            </select><input name=code aria-label=Code><button>Do it</button></form>"""

    @app.route("/transfer", methods=["GET", "POST"])
    def transfer():
        form = request.form
        if fault == "combination" and (form.get("currency"), form.get("speed")) == ("HUF", "instant"):
            raise NotImplementedError
        if fault == "boundary" and form.get("amount") == "9999.99" and "fee" in form:
            raise OverflowError
        selects = "".join(
            f"<select name={name} aria-label={name}><option>{'<option>'.join(options.split())}</select>"
            for name, options in menus.items()
        )
        return f"""<a href="/account">Account</a><form method=post>{selects}
            <input type=checkbox name=fee aria-label=Fee>
            <input type=number name=amount aria-label=Amount min=0.01 max=9999.99 step=0.01 required>
            <button>Send</button></form>"""

    @app.get("/leave")
    def leave():
        session.clear()
        return redirect("/")

    return app
