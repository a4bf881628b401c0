"""A parcel depot as an ordinary WSGI app, with no annotations. A seed decides what it holds."""

from dataclasses import dataclass
from html import escape
from random import Random
from urllib.parse import parse_qsl

TOWNS = ["Ashford", "Brindle", "Corwen", "Dunmore", "Elgin"]
CONTENTS = ["Lamp", "Kettle", "Atlas", "Violin", "Boots", "Clock", "Easel", "Quilt", "Radio", "Tent", "Globe", "Drum"]
PAGE_SIZE = 5
STYLE = ".expired { display: none }"


@dataclass
class Parcel:
    contents: str
    town: str
    kilos: int
    state: str = "waiting"
    is_fragile: bool = False


class Depot:
    def __init__(self, seed):
        random = Random(seed)
        count = len(CONTENTS)
        numbers, weights = sorted(random.sample(range(1000, 9000), count)), random.sample(range(1, 40), count)
        rows = zip(numbers, random.sample(CONTENTS, count), weights, strict=True)
        self.parcels = {number: Parcel(contents, random.choice(TOWNS), kilos) for number, contents, kilos in rows}
        self.old_code, self.gate_code = random.sample(range(10_000, 100_000), 2)

    def __call__(self, environ, start_response):
        is_post = environ["REQUEST_METHOD"] == "POST"
        query = (
            environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"])).decode() if is_post else environ["QUERY_STRING"]
        )
        path, fields = environ["PATH_INFO"].removeprefix("/"), dict(parse_qsl(query))
        number = int(path) if path.isdecimal() and int(path) in self.parcels else None
        if is_post and (number or path == "new"):
            start_response("303 See Other", [("Location", f"/{self.save(number, fields)}")])
            return []
        pages = {"": lambda: self.listing(fields), "new": self.new_form, "notices": self.notices}
        page = self.details(number) if number else pages[path]() if path in pages else None
        start_response("200 OK" if page else "404 Not Found", [("Content-Type", "text/html; charset=utf-8")])
        links = '<a href="/">Parcels</a> <a href="/new">New parcel</a> <a href="/notices">Notices</a>'
        return [f"<!doctype html><title>Depot</title><style>{STYLE}</style><nav>{links}</nav>{page or ''}".encode()]

    def save(self, number, fields):
        if number is None:
            number = max(self.parcels) + 1
            parcel = Parcel(fields["contents"], fields["town"], int(fields["kilos"]), is_fragile="fragile" in fields)
            self.parcels[number] = parcel
        elif "state" in fields:
            self.parcels[number].state = fields["state"]
        else:
            self.parcels[number].town = fields["town"]
        return number

    def listing(self, fields):
        wanted, start = fields.get("q", ""), fields.get("from", "")
        start = int(start) if start.isdecimal() else 0
        found = [pair for pair in self.parcels.items() if wanted.lower() in pair[1].contents.lower()]
        rows = "".join(
            f'<tr><td><a href="/{number}">{escape(each.contents)}</a><td>{escape(each.town)}<td>{each.kilos} kg'
            for number, each in (found if wanted else found[start : start + PAGE_SIZE])
        )
        has_more = not wanted and start + PAGE_SIZE < len(found)
        return f"""<h1>Parcels</h1>
            <form><label>Contents <input type="search" name="q" value="{escape(wanted)}"></label>
            <button>Search</button></form>
            <table><tr><th>Contents<th>Town<th>Weight{rows}</table>
            {f'<a href="/?from={start + PAGE_SIZE}">Next page</a>' if has_more else ""}"""

    def details(self, number):
        parcel = self.parcels[number]
        return f"""<h1>Parcel {number}</h1>
            <p>{escape(parcel.contents)}, {parcel.kilos} kg, for {escape(parcel.town)}: {escape(parcel.state)}.</p>
            <form method="post">{town_menu(parcel.town)}<button>Redirect</button></form>
            <form method="post"><button name="state" value="sent">Send</button></form>
            <details><summary>More</summary>
            <form method="post"><button name="state" value="withdrawn">Withdraw</button></form></details>"""

    def new_form(self):
        return f"""<h1>New parcel</h1><form method="post">
            <label>Contents <input name="contents" required></label>{town_menu(TOWNS[0])}
            <label>Kilos <input name="kilos" type="number" min="1" max="40" required></label>
            <label><input name="fragile" type="checkbox"> Fragile</label><button>Book</button></form>"""

    def notices(self):
        return f"""<h1>Notices</h1><p class="expired">The gate code is {self.old_code}.</p>
            <p>The gate code is {self.gate_code}.</p>"""


def town_menu(chosen):
    options = "".join(f"<option{' selected' * (town == chosen)}>{town}" for town in TOWNS)
    return f'<label>Town <select name="town">{options}</select></label>'
