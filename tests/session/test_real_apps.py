"""From login to checkout on real frameworks: CSRF token, cookie, redirects, upload, auth, consent and a denial."""

import secrets
from contextlib import asynccontextmanager

import pytest
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.sessions import SessionMiddleware
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from corpora import print_shop
from tests.net.apps import serving
from wci_sim import Session, replay


def starlette_shop(orders):
    @asynccontextmanager
    async def lifespan(app):
        yield {"orders": orders}

    async def show(request):
        token = request.session.setdefault("csrf", secrets.token_hex())
        match request.url.path, "user" in request.session:
            case "/login", _:
                return HTMLResponse(print_shop.login_page(token))
            case "/cart", True:
                return HTMLResponse(print_shop.cart_page(token))
            case "/checkout", True:
                return HTMLResponse(print_shop.checkout_page(token, request.session["order"]))
            case "/thanks", True:
                return HTMLResponse(print_shop.thanks_page())
        return RedirectResponse("/login")

    async def take(request):
        async with request.form() as form:
            if form["csrf"] != request.session["csrf"] or request.headers["origin"] != str(request.base_url)[:-1]:
                return Response(status_code=403)
            match request.url.path:
                case "/login" if form["password"] == print_shop.PASSWORD:
                    request.session["user"] = form["email"]
                case "/cart":
                    artwork = form["artwork"]
                    request.session["order"] = f"{form['item']} of {artwork.filename} ({artwork.size} bytes)"
                    return RedirectResponse("/checkout", 303)
                case "/checkout":
                    request.state.orders.append((request.session["user"], request.session.pop("order")))
                    return RedirectResponse("/thanks", 303)
        return RedirectResponse("/cart", 303)

    routes = [Route(path, show) for path in ("/", "/login", "/cart", "/checkout", "/thanks")]
    routes += [Route(path, take, methods=["POST"]) for path in ("/login", "/cart", "/checkout")]
    routes.append(Route("/wci.txt", lambda _: PlainTextResponse(print_shop.DIRECTIVES)))
    return Starlette(routes=routes, lifespan=lifespan, middleware=[Middleware(SessionMiddleware, secret_key="test")])


@pytest.fixture(params=["flask", "starlette", "socket"])
def shop(request):
    app = print_shop.create_app()
    if request.param == "socket":
        with serving(app) as url:
            yield url, app.orders
    else:
        yield app if request.param == "flask" else starlette_shop(app.orders), app.orders


def sign_in(session):
    session.open("/")
    assert session.fill("email", "a@example.test")
    assert session.fill("password", print_shop.PASSWORD)
    assert session.click("sign-in").navigation.url.endswith("/cart")


def test_from_login_to_checkout(shop):
    site, orders = shop
    with Session(site) as session:
        sign_in(session)
        assert session.click("wipe").error.code == "SCOPE_DENIED"
        assert session.click("add").error.code == "VALIDATION_FAILED"
        assert session.select("item", "mug")
        assert session.upload("artwork", {"name": "é.png", "content": b"\x89PNG\r\n", "type": "image/png"})
        assert session.submit("cart")
        assert session.click("pay").error.code == "AUTH_REQUIRED"
        session.policy.grant_auth("checkout")
        assert session.click("pay").error.code == "HUMAN_CONFIRMATION_REQUIRED"
        session.policy.confirm("checkout")
        assert session.click("pay")
        assert [node.id for node in session.distil().nodes] == ["done"]
        assert not any(request.url.endswith("/admin") for request in session.requests)
    assert orders == [("a@example.test", "mug of é.png (6 bytes)")]


def test_a_visit_replays_with_other_tokens(shop):
    with Session(shop[0], is_signed_in=bool, human_agrees=bool) as session:
        sign_in(session)
        session.select("item", "mug")
        session.upload("artwork", {"name": "a.txt"})
        assert session.click("add")
        assert session.click("pay")
    replay(session.trace, shop[0], passwords={"password": print_shop.PASSWORD})
    assert shop[1] == [("a@example.test", "mug of a.txt (0 bytes)")] * 2


def test_many_branches_from_one_login(shop):
    site, orders = shop
    with Session(site, is_signed_in=bool, human_agrees=bool) as signed_in:
        sign_in(signed_in)
        for item in ("mug", "poster"):
            with signed_in.fork() as branch:
                branch.select("item", item)
                branch.upload("artwork", {"name": "a.txt"})
                assert branch.click("add")
                assert branch.click("pay")
        assert signed_in.reload().url.endswith("/cart")
    assert [order for _, order in orders] == ["mug of a.txt (0 bytes)", "poster of a.txt (0 bytes)"]
