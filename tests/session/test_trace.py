import json
import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qs, quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.strategies import REQUESTS, pages
from wci_sim import Session
from wci_sim.errors import LimitError, UsageError, WciError
from wci_sim.session import DivergenceError, recorder, replay, trace
from wci_sim.session.steps import read_steps

SHOP = Path(__file__).parents[2] / "corpora" / "shop"
PASSWORD = "hunter 2&é"
LOGIN = """<title>Sign in</title><form data-wci-id=form method={method} action=/next enctype={enctype}>
<input data-wci-id=user name=user><input data-wci-id=age type=number><p data-wci-id=label>Password</p>
<input data-wci-id=pw name=pw type=password><input data-wci-id=locked type=password readonly>
<input data-wci-id=file name=file type=file></form>"""


def login_site(received=None, method="post", enctype="", status="200 OK"):
    def app(environ, start_response):
        if environ["PATH_INFO"] == "/boom":
            raise KeyError("boom")
        if received is not None and environ["PATH_INFO"] == "/next":
            received.append(environ["wsgi.input"].read() or environ["QUERY_STRING"].encode())
        start_response(status if environ["PATH_INFO"] == "/next" else "200 OK", [("Content-Type", "text/html")])
        return [("<meta charset=utf-8>" + LOGIN.format(method=method, enctype=enctype or "''")).encode()]

    return app


def opened(site, **options):
    session = Session(site, **options)
    session.open()
    return session


def bare(session):
    return [{key: value for key, value in step.items() if key != "outcome"} for step in session.trace]


def test_every_kind_of_step_is_recorded_and_replays(tmp_path):
    session = opened(SHOP)
    session.click("kettle")
    session.back()
    session.reload()
    session.wait(2)
    session.policy.grant_auth("account")
    session.policy.revoke_auth("account")
    session.open("/payment.html")
    assert not session.click("pay")
    session.policy.confirm("payment")
    assert session.click("pay")
    pay = {"nodeId": "pay", "action": "click"}
    assert bare(session) == [
        *[{"open": "/"}, {"nodeId": "kettle", "action": "click"}, {"back": True}, {"reload": True}, {"wait": 2}],
        *[{"grant": "account"}, {"revoke": "account"}, {"open": "/payment.html"}, pay, {"confirm": "payment"}, pay],
    ]
    session.trace.save(tmp_path / "trace.jsonl")
    again = Session(SHOP)
    replay(tmp_path / "trace.jsonl", again)
    assert again.trace.to_jsonl() == (tmp_path / "trace.jsonl").read_text("utf-8")
    assert [each.name for each in tmp_path.iterdir()] == ["trace.jsonl"]


def test_the_answers_of_callbacks_replay_without_them():
    answers = iter([True, False])
    pages = {"/": "<button data-wci-id=a>", "/wci.txt": "Auth-Required: a\nRequire-Human-Confirmation: a"}
    session = opened(pages, is_signed_in=lambda scope: next(answers), human_agrees=lambda scope: True)
    assert [session.click("a").success for _ in range(2)] == [True, False]
    click = {"nodeId": "a", "action": "click"}
    assert bare(session)[1:] == [{"grant": "a"}, {"confirm": "a"}, click, {"revoke": "a"}, click]
    replay(session.trace, pages)


@pytest.mark.parametrize("throttle", [True, False])
def test_time_passes_in_replay_as_it_did(throttle):
    pages = {"/": "<button data-wci-id=a>", "/wci.txt": "Rate-Limit-Actions: 2\nRate-Limit-Distil: 1"}
    session = opened(pages, throttle=throttle)
    for _ in range(2):
        for _ in range(3):
            session.click("a")
            with suppress(WciError):
                session.distil_json()
        session.clock.sleep(61)
    session.click("a")
    replay(session.trace, pages)
    again = Session(pages, throttle=throttle)
    replay(session.trace, again)
    assert again.history == session.history


def test_options_are_replayed():
    page = {"/": "<input id=q aria-label=Search>"}
    session = opened(page, annotate=True, base_url="https://shop.test")
    assert session.fill(session.distil().nodes[0].id, "x")
    header = {"wci_sim_trace": 3, "options": {"annotate": True, "base_url": "https://shop.test/"}}
    assert json.loads(session.trace.to_jsonl().splitlines()[0]) == header
    replay(session.trace, page)
    with pytest.raises(DivergenceError, match='not just one field "Search"'):
        replay(session.trace, page, annotate=False)


def test_a_fork_has_a_trace_of_its_own():
    session = opened(login_site())
    branch = session.fork()
    branch.policy.confirm("x")
    session.clear("user")
    assert bare(branch) == [{"open": "/"}, {"confirm": "x"}]
    assert bare(session) == [{"open": "/"}, {"nodeId": "user", "action": "clear"}]


def test_the_first_divergence_is_a_diff():
    session = opened(login_site())
    session.submit("form")
    session.submit("form")
    with pytest.raises(DivergenceError) as caught:
        replay(session.trace, login_site(status="500 Oops"))
    assert str(caught.value).splitlines() == [
        "trace:3: this step went differently (- recorded, + now)",
        '  {"nodeId": "form", "action": "submit"}',
        "- status: 200",
        "+ status: 500",
    ]


def test_an_exception_is_an_outcome():
    session = opened(login_site())
    with pytest.raises(KeyError):
        session.navigate("label", "/boom")
    assert list(session.trace)[-1]["outcome"] == {"raised": "KeyError", "requests": ["GET /boom no answer"]}
    replay(session.trace, login_site())
    with pytest.raises(KeyError):
        replay(bare(session), login_site())


def test_a_step_without_an_outcome_must_succeed():
    with pytest.raises(DivergenceError, match='nearest ids are "user"'):
        replay([{"nodeId": "usr", "action": "clear"}], login_site())


def test_binary_uploads_survive():
    first, second = [], []
    session = opened(login_site(first, enctype="multipart/form-data"))
    session.upload("file", {"name": "a.bin", "content": bytes(range(256))})
    session.submit("form")
    replay(session.trace, login_site(second, enctype="multipart/form-data"))
    assert bytes(range(256)) in first[0]
    assert second == first


@pytest.mark.parametrize(
    "slip",
    [
        lambda session: session.fill("pw", PASSWORD),
        lambda session: session.fill("pww", PASSWORD),
        lambda session: session.fill("label", PASSWORD),
        lambda session: session.fill("age", PASSWORD),
        lambda session: session.fill("locked", PASSWORD),
        lambda session: session.fill("pw", [PASSWORD]),
        lambda session: session.dispatch({"nodeId": "pw", "action": "type", "value": PASSWORD}),
        lambda session: session.dispatch({"nodeId": "pww", "action": "type", "value": PASSWORD}),
        lambda session: session.dispatch({"action": "fill", "value": PASSWORD}),
        lambda session: (session.fill("user", PASSWORD), session.fill("pw", PASSWORD)),
        lambda session: (session.fill("pw", PASSWORD), session.submit("form"), session.reload()),
        lambda session: (session.open(f"/?to={quote(quote(PASSWORD))}"), session.fill("pw", PASSWORD)),
        lambda session: session.open(f"http://me:{quote(PASSWORD)}@site.test/"),
    ],
)
def test_a_password_is_never_written(slip):
    session = opened(login_site(method="get"))
    slip(session)
    assert "hunter" not in session.trace.to_jsonl()
    replay(session.trace, login_site(method="get"), passwords={"pw": PASSWORD, "locked": PASSWORD})


@pytest.mark.parametrize(
    "text", ["Write {{password:x}} there", r"{{\password:x}} and {{\\password:", "{{ password : x }}"]
)
def test_text_like_a_placeholder_is_typed_as_it_was(text):
    session, again = opened(login_site()), Session(login_site())
    session.fill("user", text)
    replay(session.trace, again)
    assert again.history[-1].value == text


@pytest.mark.parametrize("placeholder", ["{{ password:pw }}", "{{password: pw}}", "{{\tpassword : pw  }}"])
def test_a_placeholder_may_have_spaces(placeholder):
    received, steps = [], [{"nodeId": "pw", "action": "fill", "value": placeholder}]
    replay([*steps, {"nodeId": "form", "action": "submit"}], login_site(received), passwords={"pw": "a b"})
    assert parse_qs(received[0])[b"pw"] == [b"a b"]
    with pytest.raises(UsageError, match="need a password for pw:"):
        replay(steps, login_site())


@pytest.mark.parametrize("common", ["password", "admin", "next"])
def test_a_common_password_is_not_given_away_by_its_placeholder(common):
    session = opened(login_site())
    session.fill("user", common)
    session.fill("pw", common)
    session.open(f"/{common}/reset")
    assert [step.get("value") or step["open"] for step in bare(session)] == [
        *["/", common, "{{password:pw}}", f"/{common}/reset"]
    ]
    replay(session.trace, login_site(), passwords={"pw": PASSWORD})


def test_a_password_is_withheld_when_a_listener_raises():
    session = opened(login_site())
    session.on("[name=pw]", "input", lambda event: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        session.fill("pw", PASSWORD)
    assert bare(session)[-1]["value"] == "{{password:pw}}"


def test_replay_takes_passwords_by_id(monkeypatch):
    received, session = [], opened(login_site())
    for password in ("wrong", "password"):
        session.fill("pw", password)
        session.submit("form")
    with pytest.raises(UsageError, match=r"password for pw\.2: .* WCI_SIM_PASSWORD_PW_2"):
        replay(session.trace, login_site(received), passwords={"pw": "a"})
    monkeypatch.setenv("WCI_SIM_PASSWORD_PW_2", "b&c")
    replay(session.trace, login_site(received), passwords={"pw": "a"})
    assert [parse_qs(body)[b"pw"] for body in received] == [[b"a"], [b"b&c"]]


@pytest.mark.parametrize(("limit", "value"), [("TRACE_STEPS", 3), ("TRACE_BYTES", 10)])
def test_a_full_trace_says_so(monkeypatch, limit, value):
    monkeypatch.setattr(trace, limit, value)
    session = opened(login_site())
    for text in ("12345", "12345", "12345", ""):
        session.fill("user", text)
    assert (len(bare(session)), session.trace.dropped_count) == (3, 2)
    with pytest.raises(UsageError, match="lacks the last 2 steps"):
        replay(session.trace, login_site())


def test_a_trace_holds_a_line_once_however_many_pages_show_it():
    rows = "".join(f"<p data-wci-id=r{number}>Row {number} of the same long table" for number in range(300))
    pages = {f"/{number}": f"<h1>Page {number}</h1>{rows}" for number in range(20)}
    session = Session(pages)
    session.open("/0")
    size = len(session.trace.to_jsonl())
    for path in pages:
        session.open(path)
    assert len(session.trace.to_jsonl()) < size + 250 * len(pages)
    replay(session.trace, pages)
    with pytest.raises(UsageError, match="repeats lines of page 1, which are gone"):
        replay(list(session.trace)[1:], pages)


def test_pages_past_the_first_limit_are_packed_and_read_the_same(monkeypatch):
    def recorded():
        session = opened(login_site())
        session.submit("form")
        session.back()
        return session.trace

    loose = recorded().to_jsonl()
    monkeypatch.setattr(trace, "LOOSE_PAGE_BYTES", 0)
    assert recorded().to_jsonl() == loose
    monkeypatch.setattr(trace, "PAGE_BYTES", 300)
    assert recorded().dropped_count


def test_a_newer_version_is_refused_by_name():
    with pytest.raises(UsageError, match="t:1: this trace has format version 4"):
        read_steps(b'{"wci_sim_trace": 4, "new": 1}\n{"hover": "a"}', "t")


def test_a_failed_save_loses_nothing(tmp_path):
    (tmp_path / "folder").mkdir()
    with pytest.raises(UsageError, match="cannot write"):
        opened(login_site()).trace.save(tmp_path / "folder")
    assert [each.name for each in tmp_path.iterdir()] == ["folder"]


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["content", "base64", "name"]), inner),
    max_leaves=4,
)
KEYS = st.sampled_from(
    ["wci_sim_trace", "page", "options", "outcome", "open", "wait", "back", "nodeId", "action", "value"]
)


@given(pages(), REQUESTS, JSON)
def test_any_trace_replays(page, requests, odd):
    session = opened({"/": page})
    for request in [odd, {**requests[0], "value": odd}, *requests]:
        session.dispatch(request)
    again = Session({"/": page})
    replay(
        session.trace, again, passwords={f"n{n}{tail}": "pw-" + tail for n in range(10) for tail in ("", ".2", ".3")}
    )
    assert [each.success for each in again.history] == [each.success for each in session.history]


@given(st.binary() | st.dictionaries(KEYS, JSON | st.sampled_from([1, "upload", "/"])).map(json.dumps).map(str.encode))
def test_any_file_is_read_or_refused_in_one_line(data):
    try:
        replay(read_steps(data, "t"), login_site())
    except (UsageError, LimitError) as error:
        assert "\n" not in str(error)  # noqa: PT017
    except WciError:
        pass


def test_saving_keeps_what_kind_of_file_was_there(tmp_path):
    private, pipe = tmp_path / "private.jsonl", tmp_path / "pipe"
    private.touch(0o600)
    os.mkfifo(pipe)
    recorded = opened(login_site()).trace
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        recorded.save(private)
        recorded.save(pipe)
        assert reader.read() == private.read_text() == recorded.to_jsonl()
    assert private.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("has_nameless_node", [False, True])
def test_a_changed_page_reads_the_same_whether_it_was_kept_as_a_fork_or_read_at_once(monkeypatch, has_nameless_node):
    def recorded():
        page = "<details><summary data-wci-id=more>More</summary>Small print</details><input name=note>"
        page += "<p data-wci-role=status>Ready</p>" * has_nameless_node
        session = opened({"/": page})
        for note in ("first", "second", "third"):
            session.document.query_selector("input").value = note
            for status in session.document.query_selector_all("p"):
                status.text_content = note
            session.click("more")
        session.document.body.remove()
        return [step["outcome"]["page"] for step in session.trace], session.trace.to_jsonl()

    pages, unread = recorded()
    assert [page["elements"] for page in pages[1:]] == [
        [f'input name="note" value="{note}"'] for note in ("first", "second", "third")
    ]
    monkeypatch.setattr(recorder, "FORKED_PAGE_BYTES", 0)
    assert recorded()[1] == unread


def test_replaying_nothing_does_not_pass():
    with pytest.raises(UsageError, match="no steps"):
        replay([], {"/": "Hello"})
