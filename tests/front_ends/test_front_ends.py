"""An agent places an order on production builds, finding each control in the outline. `make front-ends` builds them."""

import json
import mimetypes
import re
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from wci_sim import Session
from wci_sim.pytest_plugin import assert_ok

DIST = Path(__file__).with_name("dist")
ORDER = {"to": "The lighthouse", "size": "large", "gift": True}
STREAM = "text/vnd.turbo-stream.html"

pytestmark = pytest.mark.skipif(not DIST.is_dir(), reason="needs npm: run `make front-ends`")


def site(folder, orders):
    def save(environ):
        body = environ["wsgi.input"].read().decode()
        is_json = "json" in environ["CONTENT_TYPE"]
        order = json.loads(body) if is_json else dict(parse_qsl(body))
        orders.append(order if is_json else order | {"gift": "gift" in order})
        said = f"Order {len(orders)} is saved"
        if STREAM in environ["HTTP_ACCEPT"]:
            return STREAM, f"<turbo-stream action=update target=saved><template>{said}</template></turbo-stream>"
        return ("application/json", json.dumps({"number": len(orders)})) if is_json else ("text/html", said)

    def app(environ, start):
        file = folder / environ["PATH_INFO"].lstrip("/")
        if environ["REQUEST_METHOD"] == "POST":
            kind, text = save(environ)
            start("200 OK", [("Content-Type", kind)])
            return [text.encode()]
        file = file if file.suffix else folder / "index.html"
        start("200 OK" if file.is_file() else "404 No", [("Content-Type", mimetypes.guess_type(file)[0] or "")])
        return [file.read_bytes() if file.is_file() else b""]

    return app


def act(session, action, name, value=None):
    """On the last node that has the name and the verb, since dialogs and menus come last."""
    outline = session.distil_outline()
    verb = "" if action == "click" else f" {action}"
    handles = re.findall(rf"\[[^\[\]]*{name}[^\[\]]*\]\((@\d+){verb}", outline)
    assert handles, f"no {name} in:\n{outline}"
    assert_ok(session.dispatch({"nodeId": handles[-1], "action": action, "value": value}))
    session.wait(1)


OPEN = [("click", "New order")]
FROM_MENU = [("click", "Orders"), *OPEN]
FILL = [("fill", "Recipient", ORDER["to"]), ("check", "Gift wrap")]
SELECT = [("select", "Size", "Large")]
PICK = [("click", "Size"), ("click", "Large")]
REVIEW = [("click", "Review")]
WITH_A_SELECT = "lit next preact solid styled-components svelte turbo"
WITH_THEIR_OWN_LIST = "angular antd element-plus headless-ui ionic mantine material-web mui react-aria shoelace vuetify"
TASKS = {
    "react": FROM_MENU + FILL + PICK + REVIEW,
    "vue": OPEN + FILL + SELECT + REVIEW,
    "bootstrap": [*FROM_MENU, *FILL, ("click", "More"), *SELECT],
    "tinymce": [*OPEN, *FILL, ("click", "Size"), ("click", "Large")],
    **dict.fromkeys(WITH_A_SELECT.split(), OPEN + FILL + SELECT),
    **dict.fromkeys(WITH_THEIR_OWN_LIST.split(), OPEN + FILL + PICK),
}


@pytest.mark.parametrize("name", TASKS)
def test_an_order_is_placed(name):
    orders = []
    with Session(site(DIST / name, orders), annotate=True, scripts=True) as session:
        assert_ok(session.open())
        session.wait(1)
        assert "Recipient" not in session.distil_outline()
        for step in (*TASKS[name], ("click", "Send")):
            act(session, *step)
        assert orders == [ORDER | {"to": "<p>The lighthouse</p>"} if name == "tinymce" else ORDER]
        assert "Order 1 is saved" in session.distil_outline()
        assert session.scripts.errors == []


def test_an_order_is_placed_through_swagger_ui():
    orders = []
    with Session(site(DIST / "swagger-ui", orders), annotate=True, scripts=True) as session:
        assert_ok(session.open())
        session.wait(1)
        act(session, "click", "New order")
        act(session, "click", "Try it out")
        act(session, "fill", "[Bb]ody", json.dumps(ORDER))
        act(session, "click", "Execute")
        assert orders == [ORDER]
        assert '"number": 1' in session.distil_outline()
        assert session.scripts.errors == []
