"""A Flask shop, sound unless it is made with the name of a fault to plant."""

import secrets

from flask import Flask, abort, redirect, request, session
from markupsafe import escape

LOGIN = [
    {"open": "/login"},
    {"nodeId": "user", "action": "fill", "value": "keeper"},
    {"nodeId": "password", "action": "fill", "value": "hunter2-hunter2"},
    {"nodeId": "sign-in", "action": "click"},
]
COUNTRIES = ["de", "fr", "ie", "it", "nl", "no", "pl", "se"]


def node(tag, node_id, verb, attributes="", inner=None):
    role = {"click": "action", "navigate": "nav"}.get(verb, "form")
    opening = f'<{tag} data-wci-id="{node_id}" data-wci-role="{role}" data-wci-action="{verb}" {attributes}>'
    return opening if inner is None else f"{opening}{inner}</{tag}>"


def field(name, attributes=""):
    return node("input", name, "check" if "checkbox" in attributes else "fill", f'name="{name}" {attributes}')


def form(action, button, *fields):
    token = session.setdefault("csrf", secrets.token_urlsafe())
    inner = "".join(
        [f'<input type=hidden name=csrf value="{token}">', *fields, node("button", button, "click", "", "Go")]
    )
    return f'<form method=post action="{action}">{inner}</form>'


def page(*parts):
    paths = {"home": "/", "cart": "/cart", "contact": "/contact", "login": "/login", "stock": "/stock"}
    links = "".join(node("a", name, "navigate", f'href="{path}"', name) for name, path in paths.items())
    return f"<!doctype html><title>Shop</title><nav>{links}</nav>{''.join(parts)}"


def whole_number(name, lowest, highest):
    text = request.form.get(name, "")
    return (
        int(text)
        if text.isascii() and text.isdigit() and len(text) < 9 and lowest <= int(text) <= highest
        else abort(400)
    )


def make_shop(fault=None):  # noqa: C901
    app = Flask(__name__)
    app.secret_key = "for tests"
    cart, history = [], []

    @app.before_request
    def check_token():
        if request.method == "POST" and request.form.get("csrf") != session.get("csrf"):
            abort(403)

    @app.get("/")
    def home():
        return page(*(node("a", f"product-{n}", "navigate", f'href="/products/{n}"', "Tea") for n in range(1, 7)))

    @app.route("/products/<int:number>", methods=["GET", "POST"])
    def product(number):
        if fault == "link" and number == 5:
            abort(404)
        if request.method == "GET":
            return page(form("", "add", field("qty", "type=number min=1 max=25 required")))
        quantity = whole_number("qty", 1, 25)
        if fault == "boundary":
            list(range(25))[quantity]
        cart.append(quantity)
        history.append("add")
        return redirect("/cart")

    @app.get("/cart")
    def show_cart():
        if not cart:
            return page("Empty")
        buttons = (form(f"/cart/{name}", name) for name in ("remove", "coupon", "empty"))
        return page(*buttons, node("a", "checkout", "navigate", 'href="/checkout"', "Check out"))

    @app.post("/cart/<name>")
    def change_cart(name):
        history.append(name)
        if fault == "sequence" and history[-5:] == ["add", "coupon", "add", "remove", "coupon"]:
            raise RuntimeError("the discount was applied twice")
        del cart[{"remove": -1, "empty": 0}.get(name, len(cart)) :]
        return redirect("/cart")

    @app.route("/checkout", methods=["GET", "POST"])
    def checkout():
        if request.method == "GET":
            options = "".join(f"<option>{each}</option>" for each in COUNTRIES)
            fields = [field("email", "type=email required"), field("postcode", "pattern=[0-9]{4}[A-Z]{2} required")]
            fields += [node("select", "country", "select", "name=country", options)]
            return page(form("", "order", *fields, field("express", "type=checkbox"), field("gift", "type=checkbox")))
        if fault == "combination" and request.form.get("country") == "no" and "express" in request.form:
            raise LookupError("no express rate")
        cart.clear()
        return redirect("/")

    @app.route("/contact", methods=["GET", "POST"])
    def contact():
        if request.method == "GET":
            return page(form("", "send", field("name", "required maxlength=40"), field("subject")))
        request.form.get("name", "").encode("ascii" if fault == "text" else "utf-8")
        return page(f"Thank you, {escape(request.form.get('name'))}")

    @app.route("/login", methods=["GET", "POST"])
    def login():
        if (request.form.get("user"), request.form.get("password")) == ("keeper", "hunter2-hunter2"):
            session["user"] = "keeper"
            return redirect("/stock")
        return page(form("", "sign-in", field("user", "required"), field("password", "type=password required")))

    @app.route("/stock", methods=["GET", "POST"])
    def stock():
        if "user" not in session:
            return redirect("/login")
        if request.method == "POST":
            per_box = whole_number("per-box", 0, 500)
            return page(f"{1000 // (per_box if fault == 'login' else per_box or 1)} boxes")
        return page(form("", "pack", field("per-box", "type=number min=0 max=500 value=10")))

    return app
