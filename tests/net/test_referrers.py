import pytest

from tests.net.apps import Recorder, redirect
from wci_sim.net import Client

SHOP, PAY, PLAIN = "https://shop.test", "https://pay.test", "http://plain.test"
PAGE = f"{SHOP}/cart?id=1"


def post(url, policy=None, routes=None):
    app = Recorder(routes)
    client = Client(app, base_url=SHOP, allow_origins=[PAY, PLAIN])
    client.fetch(url, method="POST", referrer=f"{PAGE}#top", referrer_policy=policy)
    return tuple(app.last.get(key) for key in ("HTTP_REFERER", "HTTP_ORIGIN", "HTTP_SEC_FETCH_SITE"))


@pytest.mark.parametrize(
    ("url", "policy", "headers"),
    [
        (SHOP, None, (PAGE, SHOP, "same-origin")),
        (PAY, None, (f"{SHOP}/", SHOP, "cross-site")),
        (PLAIN, None, (None, "null", None)),
        (SHOP, "no-referrer", (None, "null", "same-origin")),
        (SHOP, "same-origin", (PAGE, SHOP, "same-origin")),
        (PAY, "same-origin", (None, "null", "cross-site")),
        (SHOP, "no-referrer, Origin, unknown", (f"{SHOP}/", SHOP, "same-origin")),
        (PLAIN, "always", (PAGE, SHOP, None)),
    ],
)
def test_policy(url, policy, headers):
    assert post(url, policy) == headers


def test_round_trip_through_another_origin_is_not_same_origin():
    routes = {"/out": redirect(f"{PAY}/back", 307), "/back": redirect(f"{SHOP}/done", 307)}
    assert post("/out", routes=routes) == (f"{SHOP}/", "null", "cross-site")


def test_redirect_can_change_the_policy():
    routes = {"/a": redirect("/b", 303, [("Referrer-Policy", "no-referrer")])}
    assert post("/a", routes=routes) == (None, None, "same-origin")
