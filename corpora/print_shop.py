"""A small Flask app with all that makes a real site hard: a login, CSRF tokens, an upload and a policy."""

import secrets
from html import escape

from flask import Flask, abort, redirect, request, session

PASSWORD = "open sesame"
DIRECTIVES = """\
Site-Name: Print Shop
Site-Purpose: Prints your artwork on posters and mugs
Deny-Scope: admin
Auth-Required: checkout
Require-Human-Confirmation: checkout
"""


def node(node_id, role, desc, action=None):
    verb = f' data-wci-action="{action}"' if action else ""
    return f'data-wci-id="{node_id}" data-wci-role="{role}" data-wci-desc="{escape(desc)}"{verb}'


def form(scope, desc, token, fields, button, label):
    return f"""<form method="post" action="/{scope}" enctype="multipart/form-data" {node(scope, "landmark", desc)}>
        <input type="hidden" name="csrf" value="{token}">{fields}
        <button {node(button, "action", label, "click")}>{label}</button></form>"""


def page(title, content):
    return f"<!doctype html><title>{title}</title>{content}"


def login_page(token):
    fields = f"""<input name="email" type="email" required {node("email", "form", "Email address", "fill")}>
        <input name="password" type="password" required {node("password", "form", "Your password", "fill")}>"""
    return page("Sign in", form("login", "The sign-in form", token, fields, "sign-in", "Sign in now"))


def cart_page(token):
    fields = f"""<select name="item" data-wci-options="poster,mug" {node("item", "form", "What to print on", "select")}>
        <option>poster<option>mug</select>
        <input name="artwork" type="file" required {node("artwork", "form", "Artwork to print", "upload")}>"""
    cart = form("cart", "Choose a print", token, fields, "add", "Add to cart")
    return page("Cart", cart + form("admin", "For staff only", token, "", "wipe", "Delete all orders"))


def checkout_page(token, order):
    summary = f"<p {node('summary', 'display', order)}>{escape(order)}</p>"
    return page("Checkout", form("checkout", "Pay for the order", token, summary, "pay", "Pay for it"))


def thanks_page():
    return page("Thanks", f"<p {node('done', 'status', 'Your order is placed')}>Your order is placed</p>")


def create_app():
    """`app.orders` holds what has been bought."""
    app = Flask(__name__)
    app.secret_key, app.orders = "only for tests", []

    @app.before_request
    def guard():
        token = session.setdefault("csrf", secrets.token_hex())
        if request.method == "POST" and (request.form["csrf"] != token or request.origin != request.host_url[:-1]):
            abort(403)
        if request.path in ("/cart", "/checkout", "/admin") and "user" not in session:
            return redirect("/login")
        return None

    app.get("/", endpoint="home")(lambda: redirect("/cart"))
    app.get("/wci.txt", endpoint="directives")(lambda: (DIRECTIVES, {"Content-Type": "text/plain"}))
    app.get("/login", endpoint="login_page")(lambda: login_page(session["csrf"]))
    app.get("/cart", endpoint="cart_page")(lambda: cart_page(session["csrf"]))
    app.get("/checkout", endpoint="checkout_page")(lambda: checkout_page(session["csrf"], session.get("order", "")))
    app.get("/thanks")(thanks_page)

    @app.post("/login")
    def login():
        if request.form["password"] == PASSWORD:
            session["user"] = request.form["email"]
        return redirect("/cart")

    @app.post("/cart")
    def cart():
        artwork = request.files["artwork"]
        session["order"] = f"{request.form['item']} of {artwork.filename} ({len(artwork.read())} bytes)"
        return redirect("/checkout", 303)

    @app.post("/checkout")
    def checkout():
        if "order" not in session:
            return redirect("/cart", 303)
        app.orders.append((session["user"], session.pop("order")))
        return redirect("/thanks", 303)

    @app.post("/admin")
    def admin():
        app.orders.clear()
        return redirect("/cart", 303)

    return app
