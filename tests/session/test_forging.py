import pytest
from flask import Flask, request, session

from wci_sim import Session, replay
from wci_sim.errors import UsageError


def make_app():
    app = Flask(__name__)
    app.secret_key = "for tests"

    @app.route("/", methods=["GET", "POST", "PUT"])
    def home():
        session.update(request.args)
        sent = request.get_json(silent=True) or request.form.to_dict(flat=False)
        return f"<p>{session.get('name')} sent {sent}<form><input type=hidden name=csrf value=abc></form>"

    return app


def shown_after(*steps):
    with Session(make_app(), annotate=True) as visit:
        replay([{"open": "/?name=Ann"}, *steps], visit)
        replay(visit.trace, make_app())
        return visit.fork().document.query_selector("p").text_content


def test_a_forged_form_has_the_pages_token():
    step = {"forge": {"url": "/", "method": "POST", "fields": {"qty": "-1", "tag": ["a", "b"]}}}
    assert shown_after(step) == "Ann sent {'csrf': ['abc'], 'qty': ['-1'], 'tag': ['a', 'b']}"


def test_forged_json():
    assert shown_after({"forge": {"url": "/", "method": "PUT", "json": {"qty": -1}}}) == "Ann sent {'qty': -1}"


def test_each_user_keeps_their_cookies():
    switch, home = {"switch_user": True}, {"open": "/"}
    assert shown_after(switch, home) == "None sent {}"
    assert shown_after(switch, {"open": "/?name=Bob"}, switch, home) == "Ann sent {}"
    assert shown_after(switch, {"open": "/?name=Bob"}, switch, switch, home) == "Bob sent {}"


@pytest.mark.parametrize("argument", ["/", {}, {"url": "/", "method": "GO"}, {"url": "/", "fields": {"a": 1}}])
def test_a_malformed_forgery(argument):
    with pytest.raises(UsageError, match='steps:1: "forge"'):
        replay([{"forge": argument}], make_app())
