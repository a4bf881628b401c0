"""The race's server-rendered app: a back office with jQuery and Bootstrap. It stores nothing."""

from html import escape
from urllib.parse import parse_qsl, urlencode

PAGE_SIZE = 25
PAGES = 8
FIRST_ORDER = 1000
TOWNS = ["Bergen", "Cork", "Elgin", "Ghent", "Lyon", "Porto", "Turku"]
SECTIONS = ["Dashboard", "Customers", "Products", "Returns", "Reports", "Settings"]


def layout(title, main):
    links = "".join(f'<li class="nav-item"><a class="nav-link" href="/{name}">{name}</a></li>' for name in SECTIONS)
    return f"""<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>
<link rel="stylesheet" href="/bootstrap.css"></head><body>
<nav class="navbar navbar-expand-lg bg-body-tertiary"><div class="container">
  <a class="navbar-brand" href="/orders">Back office</a>
  <button class="navbar-toggler" data-bs-toggle="collapse" data-bs-target="#menu" aria-label="Menu"></button>
  <div class="collapse navbar-collapse" id="menu"><ul class="navbar-nav">{links}
    <li class="nav-item dropdown"><a class="nav-link dropdown-toggle" href="#" data-bs-toggle="dropdown">Account</a>
      <ul class="dropdown-menu"><li><a class="dropdown-item" href="/profile">Profile</a></li>
      <li><a class="dropdown-item" href="/leave">Sign out</a></li></ul></li></ul></div>
</div></nav>
<main class="container py-4"><h1 class="h3">{title}</h1>{main}</main>
<footer class="container border-top py-3 text-muted small">Orders ship on working days.</footer>
<script src="/jquery.js"></script><script src="/bootstrap.js"></script><script src="/orders.js"></script>
</body></html>"""


def orders_on(page):
    return range(FIRST_ORDER + (page - 1) * PAGE_SIZE, FIRST_ORDER + page * PAGE_SIZE)


def listing(page, notice):
    rows = "".join(
        f"""<tr><td><input class="form-check-input" type="checkbox" aria-label="Select {number}"></td>
<td><a href="/orders?order={number}&amp;page={page}">Order {number}</a></td><td>{TOWNS[number % 7]}</td>
<td><span class="badge text-bg-secondary">{"paid" if number % 3 else "open"}</span></td>
<td class="text-end">${number * 37 % 400}.00</td></tr>"""
        for number in orders_on(page)
    )
    pages = "".join(
        f'<li class="page-item"><a class="page-link" href="/orders?page={each}">Page {each}</a></li>'
        for each in range(1, PAGES + 1)
    )
    alert = f'<div class="alert alert-success" role="alert">{escape(notice)}</div>' if notice else ""
    return layout(
        f"Orders, page {page}",
        f"""{alert}<div class="bulk-actions d-none"><span></span> <button class="btn btn-secondary">Print</button></div>
<table class="table table-striped"><thead><tr><th></th><th>Order</th><th>Town</th><th>Status</th><th>Total</th></tr>
</thead><tbody>{rows}</tbody></table><nav aria-label="Pages"><ul class="pagination">{pages}</ul></nav>""",
    )


def details(number):
    towns = "".join(f"<option>{town}</option>" for town in TOWNS)
    return layout(
        f"Edit order {number}",
        f"""<form method="post" class="card card-body">
<div class="mb-3"><label class="form-label" for="street">Street</label>
  <input class="form-control" id="street" name="street" value="{number % 90} Mill Lane" required></div>
<div class="mb-3"><label class="form-label" for="town">Town</label>
  <select class="form-select" id="town" name="town">{towns}</select></div>
<div class="mb-3"><label class="form-label" for="note">Note</label>
  <textarea class="form-control" id="note" name="note"></textarea><div class="form-text"></div></div>
<div><button class="btn btn-primary">Save</button> <a class="btn btn-link" href="/orders">Cancel</a></div></form>""",
    )


def app(environ, start_response):
    query = dict(parse_qsl(environ["QUERY_STRING"]))
    if environ["REQUEST_METHOD"] == "POST":
        form = dict(parse_qsl(environ["wsgi.input"].read().decode()))
        target = urlencode({"page": query["page"], "notice": f"Saved {query['order']}: {form['note']}"})
        start_response("303 See Other", [("Location", f"/orders?{target}"), ("Content-Length", "0")])
        return []
    html = details(int(query["order"])) if "order" in query else listing(int(query.get("page", 1)), query.get("notice"))
    start_response("200 OK", [("Content-Type", "text/html; charset=utf-8")])
    return [html.encode()]
