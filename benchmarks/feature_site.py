"""The sites on which `benchmarks.features` works. Their pages, streams and data all grow with `size`."""

import sqlite3
from contextlib import closing
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.responses import HTMLResponse, RedirectResponse, Response, StreamingResponse
from starlette.routing import Route, WebSocketRoute

DATABASE = "notes.db"
TOOLS = """<p id=status role=status>Ready</p>
<button id=count onclick="tick(20)">Count</button>
<button id=ask onclick="for (let n = 0; n < size; n++) confirm(`Send ${n}?`); tell('Asked')">Ask</button>
<a id=export href=/export onclick="tell('Exported')">Export</a>
<button id=socket onclick="new WebSocket('/socket').onmessage = (event) => log(event.data)">Socket</button>
<button id=events onclick="const source = new EventSource('/events');
  source.onmessage = (event) => log(event.data) === size && source.close()">Events</button>
<button id=stream onclick="read()">Stream</button><ol id=lines></ol>
<script>
const $ = (id) => document.getElementById(id), tell = (text) => ($("status").textContent = text);
const tick = (left) => (left ? (tell(`${left} to go`), setTimeout(tick, 100, left - 1)) : tell("Counted"));
let logged = 0, scrolls = 0, dragged;
const log = (text) => ($("lines").insertAdjacentHTML("beforeend", `<li>${text}`), ++logged);
async function read() {
  for await (const text of (await fetch("/events")).body.pipeThrough(new TextDecoderStream())) log(text);
}
for (const type of ["click", "dblclick", "contextmenu"]) {
  $("parcels").addEventListener(type, (event) => tell(`${type} on ${event.target.closest("tr").id}`));
}
$("parcels").ondragstart = (event) => (dragged = event.target);
$("parcels").ondragover = (event) => event.preventDefault();
$("parcels").ondrop = (event) => (event.target.closest("tr").before(dragged), tell(`drop on ${dragged.id}`));
$("area").onscroll = () => ++scrolls === 10 && tell("Scrolled");
</script>"""
LOGIN = "<form method=post><label>User <input id=user name=user></label><button id=log-in>Log in</button></form>"


def parcels(size):
    rows = "".join(
        f"""<tr id=row-{number} draggable=true tabindex=0><td><a href=/parcels/{number}>Parcel {number}.</a>
        <td>{number % 40} kg for Mill Lane<td><input aria-label="Note {number}.">
        <td><button id=send-{number}>Send</button>"""
        for number in range(size)
    )
    return f"""<!doctype html><title>Parcels</title><h1>Parcels</h1><script>const size = {size}</script>
    <div id=area style="height: 400px; overflow: auto"><table id=parcels>{rows}</table></div>{TOOLS}"""


def parcels_app(size):
    page, lines = parcels(size), [f"Message {number + 1}." for number in range(size)]
    export = "".join(f"{number:>20},Mill Lane,{number % 40:>18}\n" for number in range(size * 200))
    routed = "".join(f"<script src=https://cdn.test/{number}.js></script>" for number in range(size // 10))

    async def socket(connection):
        await connection.accept()
        for line in lines:
            await connection.send_text(line)
        await connection.close()

    async def events():
        for line in lines:
            yield f"data: {line}\n\n"

    routes = [
        Route("/", lambda _: HTMLResponse(page)),
        Route("/routed", lambda _: HTMLResponse(f"<body>{routed}")),
        Route("/export", lambda _: Response(export, headers={"Content-Disposition": "attachment"})),
        Route("/events", lambda _: StreamingResponse(events(), media_type="text/event-stream")),
        WebSocketRoute("/socket", socket),
    ]
    return Starlette(routes=routes)


def query(*statement):
    with closing(sqlite3.connect(DATABASE)) as database, database:
        return database.execute(*statement).fetchall()


def fill_database(size):
    """About 10 KB for each unit of size. A tenth as many notes as `size` are Ann's."""
    owners = ["ann"] * (size // 10) + ["others"] * (size * 50)
    with closing(sqlite3.connect(DATABASE)) as database, database:
        database.execute("create table notes (id integer primary key, user text, text text)")
        database.execute("create index by_user on notes (user)")
        notes = ((user, f"Private note {number:<180}") for number, user in enumerate(owners))
        database.executemany("insert into notes (user, text) values (?, ?)", notes)


def notes_app(size):
    """It has two faults for the fuzzer: notes are not escaped, and any user can read them."""

    async def log_in(request):
        if request.method == "GET":
            return HTMLResponse(LOGIN)
        response = RedirectResponse("/", 303)
        response.set_cookie("user", quote((await request.form()).get("user", "")))
        return response

    async def notes(request):
        if not (user := request.cookies.get("user")):
            return RedirectResponse("/login", 303)
        if number := request.path_params.get("id"):
            found = query("select text from notes where id = ?", [str(number)])
            return HTMLResponse(f"<p>{found[0][0]}") if found else HTMLResponse("No such note", 404)
        if request.method == "POST":
            query("insert into notes (user, text) values (?, ?)", [user, (await request.form()).get("text", "")])
        own = query("select id from notes where user = ? order by id desc", [user])
        links = "".join(f"<li><a href=/notes/{number}>Note {number}</a>" for (number,) in own[:size])
        form = "<form method=post><label>Text <input name=text></label><button id=add>Add</button></form>"
        return HTMLResponse(f"<h1>{len(own)} notes</h1>{form}<ul>{links}</ul>")

    both = ["GET", "POST"]
    routes = [Route("/login", log_in, methods=both), Route("/", notes, methods=both), Route("/notes/{id:int}", notes)]
    return Starlette(routes=routes)
