"""A time tracker in FastAPI, whose page is drawn by a script from a JSON API."""

import re
from itertools import count
from typing import Annotated

from fastapi import Cookie, Depends, FastAPI, Form, HTTPException
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import BaseModel

USERS = {"ann": "ann-pass-1", "bob": "bob-pass-2"}

# Each bug, and what a finding of it says.
BUGS = {
    "pattern in a search": r"/api/search|re\.error|error: (unterm|nothing|missing|bad)",
    "archive is forbidden": "/archive",
    "unticked filter": "reading 'checked'",
    "average of nothing": "ZeroDivisionError",
    "deleted label": "KeyError",
    "blank title": "IndexError",
    "long estimate": "OverflowError",
    "negative hours": "hours are below zero",
    "billed twice": "more was billed than was worked",
    "markup in a title": "^injection",
    "anyone's task": "^other-user.* reads",
    "old export": "/api/export",
}

LOGIN = """<!doctype html><title>Log in</title><form method="post"><label>Username <input name="name"></label>
<label>Password <input name="password" type="password"></label><button>Log in</button></form>"""
PAGE = """<!doctype html><title>Tasks</title><form method="post" action="/logout"><button>Log out</button></form>
<input aria-label="Search" id="search"><output id="hits"></output><label>
<input type="checkbox" id="open"> Only open</label>
<form id="add"><label>Title <input name="title" required></label><label>Estimate <input name="estimate" type="number"
min="1" value="2" required></label><label>Label <select name="label"></select></label><button>Add task</button></form>
<ul id="tasks"></ul><section id="detail"></section><ul id="labels"></ul>
<button id="report">Report</button><button id="export">Export</button><p id="status" role="status"></p><script>
const bugs = BUGS, $ = (id) => document.getElementById(id);
const text = (value) => String(value).replace(/[&<>"']/g, (c) => `&#${c.charCodeAt(0)};`);
async function api(path, method = "GET", body) {
  const headers = {"content-type": "application/json"};
  const response = await fetch("/api" + path, {method, headers, body: body && JSON.stringify(body)});
  $("status").textContent = response.ok ? "" : "That did not work";
  return response.ok ? response.json() : null;
}
async function draw() {
  const all = await api("/tasks");
  if (!all) return;
  $("tasks").innerHTML = all.tasks.filter((t) => !$("open").checked || !t.billed).map((t) => `<li data-id="${t.id}">
    ${bugs.includes("markup in a title") ? t.title : text(t.title)} <button data-do="show">Show</button>
    <button data-do="archive">Archive</button>`).join("");
  $("labels").innerHTML = all.labels.map(([id, name]) => `<li data-id="${id}">${name}
    <button data-do="unlabel">Delete label</button>`).join("");
  $("add").elements.label.innerHTML = "<option value=0>None" + all.labels.map(([id, n]) =>
    `<option value=${id}>${n}`).join("");
}
async function show(id) {
  const t = await api(`/tasks/${id}`);
  $("detail").dataset.id = id;
  $("detail").innerHTML = t ? `<h2>${text(t.title)}</h2><p>${t.hours} hours, ${t.label}, due ${t.due}</p>` +
    (t.billed ? "" :
    `<form id="log"><label>Hours <input name="hours" type="number" min="1" max="12" value="1" required></label>
    <button>Log hours</button></form><button data-do="bill">Bill</button>`) : "";
}
const verbs = {
  show,
  archive: (id) => api(`/tasks/${id}/archive`, "POST").then(() => { $("detail").innerHTML = ""; return draw(); }),
  bill: (id) => api(`/tasks/${id}/bill`, "POST").then(() => show(id)),
  unlabel: (id) => api(`/labels/${id}`, "DELETE").then(draw),
};
document.addEventListener("click", ({target}) => verbs[target.dataset.do]?.(target.closest("[data-id]").dataset.id));
document.addEventListener("submit", async (event) => {
  const form = event.target, sent = Object.fromEntries(new FormData(form)), id = $("detail").dataset.id;
  if (form.id) event.preventDefault();
  if (form.id === "log") await api(`/tasks/${id}/hours`, "POST", {hours: +sent.hours}).then(() => show(id));
  if (form.id === "add") await api("/tasks", "POST", {...sent, estimate: +sent.estimate,
    label: +sent.label}).then(draw);
});
let timer;
$("search").oninput = () => {
  clearTimeout(timer);
  timer = setTimeout(async () => { $("hits").value = await api("/search?q=" +
    encodeURIComponent($("search").value)); }, 300);
};
$("open").onchange = () => {
  if (bugs.includes("unticked filter")) $("hits").hidden = document.querySelector("#open:checked").checked;
  draw();
};
$("report").onclick = async () => { $("status").textContent = await api("/report"); };
$("export").onclick = () => api(bugs.includes("old export") ? "/export" : "/tasks");
draw();
</script>"""


class NewTask(BaseModel):
    title: str
    estimate: int
    label: int


class Hours(BaseModel):
    hours: int


def build(folder, bugs):  # noqa: C901
    """The app, what resets its data, and its business rules."""
    from datetime import date, timedelta

    app, tasks, labels, invoices, ids = FastAPI(), {}, {}, [], [count()]

    def reset():
        for each in (tasks, labels, invoices):
            each.clear()
        ids[0] = count(1)
        labels.update({1: "Design", 2: "Support"})
        for name in USERS:
            create(name, NewTask(title=f"Plan the week of {name}", estimate=2, label=0))

    async def signed_in(user: Annotated[str, Cookie()] = ""):
        if user not in USERS:
            raise HTTPException(401)
        return user

    User = Annotated[str, Depends(signed_in)]  # noqa: N806

    def create(user, new):
        number = next(ids[0])
        tasks[number] = {"id": number, "user": user, "hours": 0, "billed": False, "archived": False, **dict(new)}

    def own(number, user, *, is_checked=True):
        if number not in tasks or (is_checked and tasks[number]["user"] != user):
            raise HTTPException(404)
        return tasks[number]

    def require(is_valid):
        if not is_valid:
            raise HTTPException(422)

    @app.get("/login")
    async def login_page():
        return HTMLResponse(LOGIN)

    @app.post("/login")
    async def login(name: Annotated[str, Form()] = "", password: Annotated[str, Form()] = ""):
        response = RedirectResponse("/", 303)
        response.set_cookie("user", name if USERS.get(name) == password else "")
        return response

    @app.post("/logout")
    async def logout():
        return await login()

    @app.get("/")
    async def home(user: Annotated[str, Cookie()] = ""):
        return HTMLResponse(PAGE.replace("BUGS", repr(sorted(bugs)))) if user in USERS else RedirectResponse("/login")

    @app.get("/api/tasks")
    async def list_tasks(user: User):
        mine = [task for task in tasks.values() if task["user"] == user and not task["archived"]]
        return {"tasks": mine, "labels": list(labels.items())}

    @app.post("/api/tasks")
    async def add_task(new: NewTask, user: User):
        require(new.title.split()[0] if "blank title" in bugs else new.title.strip())
        require(new.label in (0, *labels) and 0 < new.estimate <= (2**63 if "long estimate" in bugs else 1000))
        create(user, new)

    @app.get("/api/tasks/{number}")
    async def show(number: int, user: User):
        task = own(number, user, is_checked="anyone's task" not in bugs)
        label = labels[task["label"]] if task["label"] and "deleted label" in bugs else labels.get(task["label"])
        return task | {"label": label, "due": date(2030, 1, 1) + timedelta(task["estimate"])}

    @app.post("/api/tasks/{number}/hours")
    async def log_hours(number: int, sent: Hours, user: User):
        require(sent.hours <= 12 and (sent.hours > 0 or "negative hours" in bugs))
        own(number, user)["hours"] += sent.hours

    @app.post("/api/tasks/{number}/bill")
    async def bill(number: int, user: User):
        task = own(number, user)
        if not task["billed"] or "billed twice" in bugs:
            task["billed"] = True
            invoices.append(task["hours"])

    @app.post("/api/tasks/{number}/archive")
    async def archive(number: int, user: User):
        if "archive is forbidden" in bugs:
            raise HTTPException(403)
        own(number, user)["archived"] = True

    @app.delete("/api/labels/{number}")
    async def delete_label(number: int, user: User):
        labels.pop(number, None)

    @app.get("/api/search")
    async def search(q: str, user: User):
        pattern = re.compile(q if "pattern in a search" in bugs else re.escape(q))
        return sum(bool(pattern.search(task["title"])) for task in tasks.values() if task["user"] == user)

    @app.get("/api/report")
    async def report(user: User):
        unbilled = [task["hours"] for task in tasks.values() if task["user"] == user and not task["billed"]]
        return sum(unbilled) / (len(unbilled) if "average of nothing" in bugs else max(len(unbilled), 1))

    def rules(_session):
        assert all(task["hours"] >= 0 for task in tasks.values()), "hours are below zero"
        assert sum(invoices) <= sum(task["hours"] for task in tasks.values()), "more was billed than was worked"

    reset()
    return app, reset, rules
