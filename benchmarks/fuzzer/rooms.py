"""Meeting rooms, in Flask with SQLAlchemy. Written without a look at the fuzzer's code: do not tune on it."""

from datetime import date, timedelta

from flask import Flask, abort, flash, g, redirect, render_template_string, request, session
from sqlalchemy import ForeignKey, create_engine, func, select
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column, relationship

USERS = {"ann": "ann-pass-1", "bob": "bob-pass-2"}
TODAY = date(2030, 3, 1)

# Each bug, and what a finding of it says.
BUGS = {
    "no guests": "ZeroDivisionError",
    "last day": "OverflowError",
    "page past the end": "IndexError",
    "deleted team": "'NoneType' object has no attribute 'name'",
    "same team twice": "IntegrityError",
    "rare voucher": "KeyError",
    "double refund": "more credits than were given",
    "negative hours": "a booking costs less than nothing",
    "trusted price": "a booking is below the room's rate",
    "markup in a note": "^injection",
    "anyone's booking": "^other-user",
    "wrong address": "/settings/save",
}


class Base(DeclarativeBase):
    id: Mapped[int] = mapped_column(primary_key=True)


class User(Base):
    __tablename__ = "user"
    name: Mapped[str]
    credits: Mapped[int] = mapped_column(default=500)
    reminders: Mapped[bool] = mapped_column(default=False)


class Room(Base):
    __tablename__ = "room"
    name: Mapped[str]
    seats: Mapped[int]
    rate: Mapped[int]


class Team(Base):
    __tablename__ = "team"
    name: Mapped[str] = mapped_column(unique=True)


class Booking(Base):
    __tablename__ = "booking"
    user_id: Mapped[int] = mapped_column(ForeignKey("user.id"))
    room_id: Mapped[int] = mapped_column(ForeignKey("room.id"))
    team_id: Mapped[int | None] = mapped_column(ForeignKey("team.id"))
    day: Mapped[date]
    hours: Mapped[int]
    guests: Mapped[int]
    rate: Mapped[int]
    cost: Mapped[int]
    note: Mapped[str] = mapped_column(default="")
    cancelled: Mapped[bool] = mapped_column(default=False)
    room: Mapped[Room] = relationship()
    team: Mapped[Team | None] = relationship()


LAYOUT = """<!doctype html><title>Rooms</title><nav><a href="/">Rooms</a> {% if g.user %}
<a href="/bookings">My bookings</a> <a href="/teams">Teams</a> <a href="/settings">Settings</a>
<span>{{ g.user.credits }} credits</span><form method="post" action="/leave"><button>Log out</button></form>
{% endif %}</nav>{% for text in get_flashed_messages() %}<p role="status">{{ text }}</p>{% endfor %}<main>BODY</main>"""
LOGIN = """<h1>Log in</h1><form method="post"><label>Username <input name="name" required></label>
<label>Password <input name="password" type="password" required></label><button>Log in</button></form>"""
ROOMS = """<h1>Rooms</h1><form><label>Seats needed <input name="seats" type="number"></label><button>Filter</button>
</form><ul>{% for room in rooms %}<li><a href="/rooms/{{ room.id }}">{{ room.name }}</a>, {{ room.seats }} seats</li>
{% endfor %}</ul><a href="/?page={{ number + 1 }}">More rooms</a>"""
ROOM = """<h1>{{ room.name }}</h1><p>{{ room.rate }} credits an hour</p><form method="post">
<input type="hidden" name="rate" value="{{ room.rate }}"><label>Day <input name="day" type="date" required></label>
<label>Hours <input name="hours" type="number" min="1" max="8" value="1" required></label>
<label>Guests <input name="guests" type="number" min="0" max="{{ room.seats }}" value="2" required></label>
<label>Team <select name="team"><option value="">None</option>{% for team in teams %}
<option value="{{ team.id }}">{{ team.name }}</option>{% endfor %}</select></label>
<label>Voucher <input name="voucher"></label><button>Book</button></form>"""
BOOKINGS = """<h1>My bookings</h1><table>{% for b in bookings %}<tr><td><a href="/bookings/{{ b.id }}">{{ b.room.name }}
on {{ b.day }}</a><td>{{ b.cost }} credits<td>{{ "Cancelled" if b.cancelled else "Booked" }}{% endfor %}</table>"""
BOOKING = """<h1>{{ b.room.name }} on {{ b.day }}</h1><p>{{ b.cost }} credits, {{ share }} a guest, for {{ team }}.
Invoice due {{ due }}.</p><p>{{ b.note|safe if raw else b.note }}</p>
<form method="post" action="/bookings/{{ b.id }}/note">
<label>Note <textarea name="note"></textarea></label><button>Save note</button></form>{% if not b.cancelled %}
<form method="post" action="/bookings/{{ b.id }}/cancel"><button>Cancel booking</button></form>{% endif %}"""
TEAMS = """<h1>Teams</h1><ul>{% for team in teams %}<li>{{ team.name }}<form method="post"
action="/teams/{{ team.id }}/delete"><button>Delete</button></form></li>{% endfor %}</ul>
<form method="post"><label>Team name <input name="name" required maxlength="40"></label>
<button>Add team</button></form>"""
SETTINGS = """<h1>Settings</h1><form method="post" action="{{ action }}"><label><input type="checkbox" name="reminders"
{{ "checked" if g.user.reminders }}> Send reminders</label><button>Save</button></form>"""


def build(folder, bugs):  # noqa: C901
    """The app, its state, and its business rules."""
    engine = create_engine(f"sqlite:///{folder}/rooms.sqlite3")
    app = Flask(__name__)
    app.secret_key = "rooms"

    def reset():
        Base.metadata.drop_all(engine)
        Base.metadata.create_all(engine)
        with Session(engine) as db:
            db.add_all([User(name=name) for name in USERS] + [Team(name="Design")])
            db.add_all(
                Room(name=name, seats=4 + 2 * n, rate=10 + 5 * n) for n, name in enumerate(["Oak", "Elm", "Ash", "Yew"])
            )
            db.commit()

    def page(body, **values):
        return render_template_string(LAYOUT.replace("BODY", body), **values)

    def refuse(text):
        flash(text)
        return redirect(request.path)

    def own_booking(number):
        booking = g.db.get(Booking, number) if number < 2**31 else None
        if booking is None or (booking.user_id != g.user.id and "anyone's booking" not in bugs):
            abort(404)
        return booking

    @app.before_request
    def load_user():
        g.db = Session(engine)
        g.user = g.db.get(User, session.get("user", 0))
        return redirect("/login") if g.user is None and request.endpoint not in ("login", None) else None

    @app.teardown_request
    def close(error):
        g.db.close()

    @app.route("/login", methods=["GET", "POST"])
    def login():
        if request.method == "GET":
            return page(LOGIN)
        name = request.form.get("name", "")
        if name not in USERS or USERS[name] != request.form.get("password"):
            return refuse("Wrong name or password")
        session["user"] = g.db.scalar(select(User.id).filter_by(name=name))
        return redirect("/")

    @app.post("/leave")
    def leave():
        session.clear()
        return redirect("/login")

    @app.get("/")
    def rooms():
        seats, number = request.args.get("seats", 0, int), request.args.get("page", 0, int)
        found = [room for room in g.db.scalars(select(Room)) if room.seats >= seats]
        pages = [found[:2], found[2:], []]
        shown = pages[number] if "page past the end" in bugs or 0 <= number < len(pages) else []
        return page(ROOMS, rooms=shown, number=min(number, 3))

    @app.route("/rooms/<int:number>", methods=["GET", "POST"])
    def room(number):
        room = (g.db.get(Room, number) if number < 2**31 else None) or abort(404)
        teams = {str(team.id): team for team in g.db.scalars(select(Team))}
        if request.method == "GET":
            return page(ROOM, room=room, teams=teams.values())
        form = request.form
        day, hours, guests = (
            form.get("day", None, date.fromisoformat),
            form.get("hours", 0, int),
            form.get("guests", -1, int),
        )
        rate = form.get("rate", room.rate, int) if "trusted price" in bugs else room.rate
        if day is None or day < TODAY or (day.year > 2100 and "last day" not in bugs):
            return refuse("Choose a day from 2030-03-01 on")
        if (
            not (-99 if "negative hours" in bugs else 1) <= hours <= 8
            or not 0 <= guests <= room.seats
            or abs(rate) > 999
        ):
            return refuse("Check the hours and the guests")
        cost, voucher = rate * hours, form.get("voucher", "").strip().upper()
        if voucher in ("WELCOME", "OFFSITE24"):
            cost -= cost * {"WELCOME": 10, "OFFSITE" if "rare voucher" in bugs else "OFFSITE24": 25}[voucher] // 100
        elif voucher:
            return refuse("No such voucher")
        if cost > g.user.credits:
            return refuse("Not enough credits")
        g.user.credits -= max(cost, 0)
        booking = Booking(user_id=g.user.id, room=room, day=day, hours=hours, guests=guests, rate=rate, cost=cost)
        booking.team = teams.get(form.get("team", ""))
        g.db.add(booking)
        g.db.commit()
        return redirect(f"/bookings/{booking.id}")

    @app.get("/bookings")
    def bookings():
        return page(BOOKINGS, bookings=g.db.scalars(select(Booking).filter_by(user_id=g.user.id)).all())

    @app.get("/bookings/<int:number>")
    def booking(number):
        b = own_booking(number)
        share = b.cost // (b.guests if "no guests" in bugs else max(b.guests, 1))
        team = b.team.name if (b.team_id if "deleted team" in bugs else b.team) else "no team"
        return page(BOOKING, b=b, share=share, team=team, due=b.day + timedelta(30), raw="markup in a note" in bugs)

    @app.post("/bookings/<int:number>/note")
    def note(number):
        own_booking(number).note = request.form.get("note", "")
        g.db.commit()
        return redirect(f"/bookings/{number}")

    @app.post("/bookings/<int:number>/cancel")
    def cancel(number):
        booking = own_booking(number)
        if not booking.cancelled or "double refund" in bugs:
            booking.cancelled = True
            g.db.get(User, booking.user_id).credits += max(booking.cost, 0)
            g.db.commit()
        return redirect("/bookings")

    @app.route("/teams", methods=["GET", "POST"])
    def teams():
        if request.method == "GET":
            return page(TEAMS, teams=g.db.scalars(select(Team)).all())
        name = request.form.get("name", "").strip()[:40]
        if not name or ("same team twice" not in bugs and g.db.scalar(select(Team).filter_by(name=name))):
            return refuse("Choose another name")
        g.db.add(Team(name=name))
        g.db.commit()
        return redirect("/teams")

    @app.post("/teams/<int:number>/delete")
    def delete_team(number):
        if number < 2**31 and (team := g.db.get(Team, number)):
            g.db.delete(team)
            g.db.commit()
        return redirect("/teams")

    @app.route("/settings", methods=["GET", "POST"])
    def settings():
        if request.method == "GET":
            return page(SETTINGS, action="/settings/save" if "wrong address" in bugs else "/settings")
        g.user.reminders = "reminders" in request.form
        g.db.commit()
        return refuse("Saved")

    def rules(_session):
        with Session(engine) as db:
            assert db.scalar(select(func.max(User.credits))) <= 500, "more credits than were given"
            for booking in db.scalars(select(Booking)):
                assert booking.rate >= booking.room.rate, "a booking is below the room's rate"
                assert booking.cost >= 0, "a booking costs less than nothing"

    reset()
    return app, reset, rules
