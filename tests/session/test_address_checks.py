"""An agent's moves, against what the policy has learnt of addresses on earlier pages."""

from contextlib import ExitStack

import pytest

from wci_sim import PolicyError, Session, limits, replay, run_agent
from wci_sim.bridge import ways

RULES = "Deny-Scope: admin\nRequire-Human-Confirmation: pay"
DENIED, UNCONFIRMED = "SCOPE_DENIED", "HUMAN_CONFIRMATION_REQUIRED"
WIPE = "<a data-wci-scope=admin href=/wipe>Wipe</a>"
BACK, RELOAD = {"back": True}, {"reload": True}


def site_of(pages, rules=RULES):
    """Every path is a page that may not be kept. One that begins with `->` redirects."""

    def app(environ, start_response):
        path = environ["PATH_INFO"]
        if "wci" in path:
            start_response("200 OK" if path == "/wci.txt" and rules else "404 No", [("Content-Type", "text/plain")])
            return [rules.encode()]
        page = pages.get(path, "")
        if page.startswith("->"):
            start_response("302 Found", [("Location", page[2:])])
            return []
        start_response("200 OK", [("Content-Type", "text/html; charset=utf-8"), ("Cache-Control", "no-store")])
        return [f"<p data-wci-id=text>Hello</p>{page}".encode()]

    return app


@pytest.fixture
def visit():
    with ExitStack() as stack:

        def visit(home, pages=(), rules=RULES, **options):
            session = stack.enter_context(Session(site_of({"/": home, **dict(pages)}, rules), **options))
            session.open()
            return session

        yield visit


def click(node_id):
    return {"nodeId": node_id, "action": "click"}


def navigate(url):
    return {"nodeId": "text", "action": "navigate", "value": url}


def go(url):
    return {"open": url}


def codes(session, *moves):
    left = iter([*moves, None])
    return [result.error and result.error.code for result in run_agent(session, lambda _: next(left)).results]


def count(session, text):
    return sum(text in request.url for request in session.requests)


def form(inside, scope=""):
    return f"<form action=/do {scope and 'data-wci-scope=' + scope}>{inside}</form>"


JOBS = "<a href=/do>Jobs</a>"
BUTTONS = form("<button name=op value=find>Find</button><button name=op value=wipe data-wci-scope=admin>Wipe</button>")
HIDDEN = form("<input type=HIDDEN name=op value=wipe><input type=hidden name=csrf value=1><button>Go</button>", "admin")
OPTIONS = form("<select name=op><option>find<option data-wci-scope=admin>wipe</select><button>Go</button>")
ROUTES = "<a data-wci-scope=admin href=#/admin>Admin</a><a href=#/help>Help</a>"


@pytest.mark.parametrize("move", [go, navigate])
@pytest.mark.parametrize("annotate", [False, True])
@pytest.mark.parametrize(
    ("page", "guarded", "free"),
    [
        (WIPE, "/wipe", "/wipes"),
        (WIPE, "/wipe/index.html#top", "/"),
        (BUTTONS, "/do?op=wipe", "/do?op=find"),
        (JOBS + HIDDEN, "/do?op=wipe", "/do?op=list"),
        (JOBS + form("<input name=user><button>Ban</button>", "admin"), "/do?user=ann", "/do?page=2"),
        (JOBS + form("<input type=image name=wipe data-wci-scope=admin>"), "/do?wipe.x=0&wipe.y=0", "/do"),
        (OPTIONS, "/do?op=wipe", "/do?op=find"),
        ("<form data-wci-scope=admin><input type=hidden name=op value=é><button>Go</button></form>", "/?op=é", "/"),
        (ROUTES, "/#/admin", "/#/help"),
        (ROUTES, "/?x=1#!/Admin/?tab=2", "/#top"),
        ("<a data-wci-scope=admin href=/do?menu=top>Do</a>", "/do", "/do?menu=other"),
        (JOBS + "<a data-wci-scope=admin href='/do?op=wipe&utm_source=nav'>Wipe</a>", "/do?op=wipe&ref=x", "/do"),
        (JOBS + "<a data-wci-scope=admin href='/do?op=wipe&from=nav'>Wipe</a>", "/do?op=wipe", "/do?from=nav"),
        ("<a data-wci-scope=admin href=/do>All</a><a href=/do?source=mine>Mine</a>", "/do", "/do?source=mine"),
        ("<div data-wci-scope=admin><iframe src=/panel></iframe></div><iframe src=/map></iframe>", "/panel", "/map"),
    ],
)
def test_an_address_stays_guarded_on_later_pages_and_its_neighbours_stay_open(
    visit, move, annotate, page, guarded, free
):
    session = visit(page, annotate=annotate)
    moves = [move(guarded), go("/elsewhere"), move(guarded), move(free)]
    assert codes(session, *moves) == [DENIED, None, DENIED, None]


@pytest.mark.parametrize("others", [0, 40])
@pytest.mark.parametrize(
    ("page", "rules"),
    [
        ("<div data-wci-scope=ADMIN><p><a data-wci-id=go href=/wipe>Wipe</a></div>", RULES),
        ("<a id=Admin data-wci-role=nav href=/wipe>Wipe</a>", RULES),
        ("<nav id=admin><a href=/wipe>Wipe</a></nav>", RULES),
        ("<div data-wci-id=admin data-wci-role=action><a data-wci-id=go href=/wipe>Wipe</a></div>", RULES),
        (
            "<div data-wci-scope=admin><p data-wci-role=landmark id=tools></p></div>"
            "<a data-wci-id=go data-wci-scope=tools href=/wipe>Wipe</a>",
            RULES,
        ),
        ("<a href=/wipe>Wipe</a>", "Deny-Scope: wipe-link"),
        ("<a data-wci-id=go href=/wipe>Wipe</a>", "Allow-Scope: shop"),
    ],
)
def test_a_link_guards_its_address_however_it_is_named_and_among_however_many(page, rules, others):
    links = "<a href=/help>Help</a>" * (others + 1)
    if "Allow" in rules:
        links = f"<div data-wci-scope=shop>{links}</div>"
    site = {"/": page + page.replace("/wipe", "/help").replace("Wipe", "Help") + links, "/wci.txt": rules}
    with Session(site, annotate=True) as session:
        session.open()
        assert "id=go" not in page or session.navigate("go").error.code == DENIED
        assert codes(session, go("/elsewhere"), go("/wipe"), go("/help")) == [None, DENIED, None]


def test_a_page_guards_its_addresses_though_it_was_never_viewed(visit):
    session = visit("", {"/brief": f"<meta http-equiv=refresh content='0;url=/end'>{WIPE}"}, annotate=True)
    assert codes(session, go("/brief"), go("/wipe")) == [None, DENIED]


@pytest.mark.parametrize("more", ["", "<iframe src=/map></iframe>", "<meta http-equiv=refresh content='0;url=/end'>"])
def test_so_does_a_landmark_that_was_inferred(more):
    site = {"/": f"<nav id=admin><a href=/wipe>Wipe</a></nav>{more}", "/wci.txt": RULES}
    with Session(site, annotate=True) as session:
        session.open()
        assert codes(session, go("/elsewhere"), go("/wipe")) == [None, DENIED]


MENU = "<details><summary>More</summary>{}</details>"


@pytest.mark.parametrize("others", [0, 30])
@pytest.mark.parametrize("way", ["<a href=/wipe>Wipe</a>", "<form action=/wipe><button>Wipe</button></form>"])
@pytest.mark.parametrize(
    ("menu", "scopes"),
    [
        (MENU, "wipe-link, wipe-button"),
        (MENU.format("<nav aria-label=Staff>{}</nav>"), "staff-nav"),
    ],
)
def test_a_way_that_was_hidden_at_first_is_guarded_by_what_it_is_when_it_shows(menu, scopes, way, others):
    page = menu.format(way) + "<a href=/>Home</a>" * others
    with Session({"/": page, "/wci.txt": f"Deny-Scope: {scopes}"}, annotate=True) as session:
        session.open()
        with session.fork() as fork:
            assert codes(fork, click("more-toggle"), go("/elsewhere"), go("/wipe")) == [None, None, DENIED]


@pytest.mark.parametrize(
    "way", ["<a href=/wipe>Wipe</a>", "<iframe src=/wipe></iframe>", "<iframe src=/tools></iframe>"]
)
def test_a_landmark_that_has_never_shown_guards_by_its_id(way):
    site = {"/": f"<dialog id=admin>{way}</dialog>", "/tools": "<a href=/wipe>Wipe</a>", "/wci.txt": RULES}
    with Session(site, annotate=True) as session:
        session.open()
        assert codes(session, go("/wipe")) == [DENIED]


def test_a_link_behind_a_modal_dialog_is_judged_when_that_has_closed():
    page = """<a href=/wipe>Wipe</a><dialog id=ask><form method=dialog><button>Fine</button></form></dialog>
        <script>ask.showModal()</script>"""
    with Session({"/": page, "/wci.txt": "Deny-Scope: wipe-link"}, annotate=True, scripts=True) as session:
        session.open()
        assert codes(session, click("fine-button"), go("/wipe")) == [None, DENIED]


@pytest.mark.parametrize("others", [0, 30])
def test_a_hidden_link_opens_an_address_once_it_shows(others):
    page = "<a id=admin href=/wipe>Wipe</a>" + MENU.format("<a href=/wipe>Tidy</a>") + "<a href=/>Home</a>" * others
    with Session({"/": page, "/wci.txt": RULES}, annotate=True) as session:
        session.open()
        assert codes(session, go("/wipe"), click("more-toggle"), go("/wipe")) == [DENIED, None, None]


def test_an_unguarded_link_opens_an_address_whether_it_comes_later_or_earlier(visit):
    pages = {"/open": "<a href='/wipe?ref=footer#top'>Wipe</a>"}
    moves = [go("/wipe"), go("/open"), go("/"), go("/wipe")]
    assert codes(visit(WIPE, pages), *moves) == [DENIED, None, None, None]


def test_pages_that_the_host_or_an_open_link_led_to_are_open(visit):
    links = "<nav data-wci-scope=admin><a href=/>Home</a><a href=/cart>Cart</a><a href=#>Top</a></nav>"
    session = visit("<a data-wci-id=add href=/add>Add</a>", {"/add": "->/cart", "/cart": links, "/more": links})
    assert codes(session, click("add"), RELOAD, go("/more"), RELOAD, BACK, go("/")) == [None] * 6


def test_a_lucky_guess_does_not_open_an_address(visit):
    assert codes(visit("", {"/menu": WIPE}), go("/wipe"), go("/menu"), go("/wipe"), BACK) == [None, None] + [DENIED] * 2


def test_the_host_may_go_anywhere_and_opens_nothing_guarded_by_that(visit):
    session = visit(WIPE)
    assert session.open("/wipe").status == session.reload().status == 200
    with pytest.raises(PolicyError, match='denies agents the scope "admin"'):
        session.open("/wipe", as_agent=True)


@pytest.mark.parametrize("move", [go, navigate])
def test_a_made_up_address_may_not_redirect_to_a_guarded_one(visit, move):
    session = visit(WIPE + "<a href=/linked>Go</a>", {"/old": "->/older", "/older": "->/wipe", "/linked": "->/wipe"})
    assert codes(session, move("/old")) == [DENIED]
    assert count(session, "/wipe") == 0
    assert codes(session, move("/linked")) == [None]


@pytest.mark.parametrize("move", [go, navigate])
def test_a_page_of_another_origin_is_no_way_round(visit, move):
    session = visit(WIPE, allow_origins=["http://other.test"])
    session.open("http://other.test/page")
    assert codes(session, move("http://site.test/wipe"), move("/wipe")) == [DENIED, None]


def test_consent_is_not_asked_for_on_a_page_of_another_origin(visit):
    asked, page = [], "<a data-wci-scope=pay href=/pay>Pay</a>"
    session = visit(page, allow_origins=["http://other.test"], human_agrees=asked.append)
    session.open("http://other.test/page")
    session.policy.confirm("pay")
    assert codes(session, go("http://site.test/pay")) == ["ACTION_NOT_SUPPORTED"]
    assert asked == []


def test_a_fork_remembers_and_then_learns_by_itself(visit):
    session = visit(WIPE, {"/open": "<a href=/wipe>Wipe</a>"})
    assert codes(session, go("/elsewhere"), go("/wipe")) == [None, DENIED]
    with session.fork() as fork:
        assert codes(fork, go("/wipe"), go("/open"), go("/wipe")) == [DENIED, None, None]
    assert codes(session, go("/wipe")) == [DENIED]


PAID = "<a data-wci-id=help href=/help>Help</a><a href=#top>Top</a><a href=/pay>Pay more</a>"
PAYMENTS = [
    "<a data-wci-id=buy data-wci-scope=pay href=/pay?sum=5>Pay</a>",
    "<form data-wci-scope=pay action=/pay><input name=sum value=5><button data-wci-id=buy>Pay</button></form>",
    "<button data-wci-id=buy data-wci-scope=pay onclick=\"location = '/pay?sum=5'\">Pay</button>",
    "<button data-wci-id=buy data-wci-scope=pay onclick=\"setTimeout(() => location = '/pay?sum=5', 50)\">Pay</button>",
    "<a data-wci-id=buy data-wci-scope=pay href=/old/pay>Pay</a>",
]


@pytest.mark.parametrize("page", PAYMENTS)
@pytest.mark.parametrize("moves", [[RELOAD], [go("/pay?sum=5")], [navigate("/pay?sum=5")], [click("help"), BACK]])
def test_a_confirmed_request_is_sent_again_only_with_another_confirmation(visit, page, moves):
    session = visit(page, {"/pay": PAID, "/old/pay": "->/pay?sum=5"}, scripts="onclick" in page)
    session.policy.confirm("pay")
    assert codes(session, click("buy"), *moves) == [None] * len(moves) + [UNCONFIRMED]
    assert count(session, "sum=5") == 1
    session.policy.confirm("pay")
    assert codes(session, moves[-1], RELOAD) == [None, UNCONFIRMED]
    assert count(session, "sum=5") == 2


@pytest.mark.parametrize("code", ["location.reload()", "history.go(0)", "location.href = location.href"])
def test_nor_does_a_script_send_it_again(visit, code):
    session = visit(PAYMENTS[0], {"/pay": f'<b data-wci-id=again onclick="{code}">Again</b>'}, scripts=True)
    session.policy.confirm("pay")
    assert codes(session, click("buy"), click("again")) == [None, UNCONFIRMED]
    assert count(session, "/pay") == 1


def test_a_redirect_off_the_site_uses_up_the_confirmation(visit):
    session = visit(PAYMENTS[0], {"/pay": "->http://bank.test/"})
    session.policy.confirm("pay")
    assert codes(session, click("buy"), go("/pay?sum=5")) == ["ACTION_NOT_SUPPORTED", UNCONFIRMED]


@pytest.mark.parametrize(
    "page",
    [
        "<form data-wci-scope=pay action=/pay method=post><button data-wci-id=buy>Pay</button></form>",
        PAYMENTS[0],
        "<b data-wci-id=buy data-wci-scope=pay onclick=\"fetch('/', {method: 'PUT'}); location = '/receipt'\">Pay</b>",
    ],
)
def test_the_outcome_of_a_confirmed_request_is_open(visit, page):
    session = visit(page, {"/pay": "->/receipt"}, scripts="onclick" in page)
    session.policy.confirm("pay")
    assert codes(session, click("buy"), RELOAD, go("/help"), BACK) == [None] * 4
    assert session.url.endswith("/receipt")


def test_what_a_confirmed_action_fetched_is_guarded_from_the_agent_but_not_from_the_page(visit):
    button = "<b data-wci-id={} onclick=\"fetch('/cart')\">Go</b>"
    session = visit(button.format("buy data-wci-scope=pay") + button.format("look"), scripts=True)
    session.policy.confirm("pay")
    assert codes(session, click("buy"), click("look"), go("/cart")) == [None, None, UNCONFIRMED]


def test_going_back_to_a_confirmed_route_takes_a_confirmation(visit):
    router = "<script>onhashchange = () => location.hash == '#/pay' && fetch('/charge', {method: 'POST'})</script>"
    links = "<a data-wci-id=buy data-wci-scope=pay href=#/pay>Pay</a><a data-wci-id=help href=#/help>Help</a>"
    session = visit(links + router, scripts=True)
    session.policy.confirm("pay")
    assert codes(session, click("buy"), click("help"), BACK) == [None, None, UNCONFIRMED]
    assert count(session, "/charge") == 1


@pytest.mark.parametrize(
    "code",
    [
        "fetch('/wipe').catch(() => 0)",
        "location = '/wipe'",
        "history.pushState(0, '', '/wipe')",
        "after(l = Object.assign(document.createElement('a'), {href: '/wipe', text: 'Go'})); l.click(); l.remove()",
        "after(l = Object.assign(document.createElement('a'), {href: '/wipe', text: 'Go'})); fetch(l).catch(() => 0)",
        "location.hash = '/admin'",
        "Object.assign(document.createElement('a'), {href: '#/admin'}).click()",
        "after(Object.assign(document.createElement('iframe'), {src: '/wipe'}))",
    ],
)
def test_a_script_is_held_to_links_that_it_has_removed(visit, code):
    page = f'<nav id=menu>{WIPE}{ROUTES}</nav><b data-wci-id=go onclick="menu.remove(); {code}">Go</b>'
    session = visit(page, scripts=True)
    session.click("go")
    assert (count(session, "/wipe"), session.url) == (0, "http://site.test/")
    assert "site restricts" in session.scripts.errors[0].message


@pytest.mark.parametrize(
    "code",
    [
        "menu.innerHTML = '<a href=/do?op=wipe>Wipe</a>'",
        "menu.querySelector('a').href = '/do?op=wipe'",
        "menu.querySelector('input').value = 'wipe'",
        "menu.querySelector('form').innerHTML = '<button name=op value=wipe>Wipe</button>'",
    ],
)
def test_what_a_script_showed_for_a_while_is_remembered(visit, code):
    menu = "<a href=/x>X</a>" + form("<input type=hidden name=op value=list><button>Go</button>")
    button = f'<b data-wci-id=go onclick="{code}; setTimeout(() => menu.remove(), 500)">Go</b>'
    session = visit(f"{JOBS}<nav id=menu data-wci-scope=admin>{menu}</nav>{button}", scripts=True)
    assert codes(session, click("go"), {"wait": 1}, go("/do?op=wipe")) == [None, None, DENIED]


def test_links_that_a_script_adds_before_a_request_count_as_they_are_when_it_ends():
    code = "app.innerHTML = '<nav id=admin><a href=/wipe>Wipe</a><a href=/help>?</a></nav><a href=/help>Help</a>'"
    site = {"/": f"""<p id=app></p><button id=go onclick="{code}; fetch('/')">Go</button>""", "/wci.txt": RULES}
    with Session(site, annotate=True, scripts=True) as session:
        session.open()
        assert codes(session, click("go"), go("/wipe"), go("/help")) == [None, DENIED, None]


def test_a_script_may_show_a_guarded_frame_and_fetch_what_its_page_does(visit):
    page = """<div id=box data-wci-scope=pay></div><script>fetch('/items')</script>
    <b data-wci-id=go onclick="box.innerHTML = '<iframe src=/card></iframe>'; fetch('/items'); fetch('/')">Go</b>
    <a data-wci-scope=admin href=/items?delete=5>Delete</a>"""
    session = visit(page, scripts=True)
    assert codes(session, click("go"), go("/card")) == [None, UNCONFIRMED]
    assert (count(session, "/card"), count(session, "/items")) == (1, 2)


def test_a_full_book_forgets_open_addresses_first_and_then_fails_safe(visit, monkeypatch):
    monkeypatch.setattr(limits, "ADDRESSES", 20)
    many = "".join(f"<a href=/item/{number}>Item</a>" for number in range(50))
    session = visit(WIPE, {"/open": many, "/guarded": f"<nav data-wci-scope=admin>{many.replace('item', 'x')}</nav>"})
    assert codes(session, go("/open"), go("/wipe"), go("/unknown")) == [None, DENIED, None]
    session.open("/guarded")
    assert codes(session, go("/wipe"), go("/x/0"), go("/x/49"), go("/unknown")) == [DENIED] * 4
    session.open("/open")
    assert codes(session, go("/item/49")) == [None]


@pytest.mark.parametrize(("rules", "readings"), [(RULES, 32), ("Rate-Limit-Actions: 5", 0), ("", 0)])
def test_links_are_not_read_for_each_request_and_only_where_scopes_are_restricted(visit, monkeypatch, rules, readings):
    read, original = [], ways._WayReader.read_all
    monkeypatch.setattr(ways._WayReader, "read_all", lambda self, keys: (read.extend(keys), original(self, keys)))
    code = "insertAdjacentHTML('afterend', '<a href=/new>New</a>'); for (const n of '123') fetch('/stock?' + n)"
    links = "".join(f"<a href=/item/{number}>Item</a>" for number in range(30))
    session = visit(f'<b data-wci-id=go onclick="{code}">Go</b>{links}', rules=rules, scripts=True)
    assert codes(session, click("go"), go("/elsewhere")) == [None, None]
    assert len(read) == readings


def test_a_trace_replays_an_agents_refusals_and_the_confirmations_that_it_used(visit):
    session = visit(WIPE + PAYMENTS[0], {"/old": "->/wipe"})
    session.policy.confirm("pay")
    moves = [go("/old"), go("/pay?sum=5"), RELOAD, BACK, click("buy")]
    assert codes(session, *moves) == [DENIED, None, UNCONFIRMED, None, UNCONFIRMED]
    replay(session.trace, session.site)


def test_a_redirect_that_carries_a_confirmed_requests_values_on_is_the_same_request(visit):
    session = visit(PAYMENTS[0], {"/pay": "->/transfer?sum=5&step=2"})
    session.policy.confirm("pay")
    assert codes(session, click("buy"), RELOAD) == [None, UNCONFIRMED]


@pytest.mark.parametrize(
    "code",
    [
        "fetch(%s)",
        "with (new XMLHttpRequest) { open('GET', %s, false); send() }",
        "location = %s",
        "Object.assign(new Image, {onload() {}, src: %s})",
        "document.body.append(Object.assign(document.createElement('script'), {src: %s}))",
        "document.body.append(Object.assign(document.createElement('iframe'), {src: %s}))",
        "document.body.append(Object.assign(document.createElement('link'), {rel: 'stylesheet', href: %s}))",
    ],
)
@pytest.mark.parametrize("later", ["%s", "setTimeout(() => { %s }, 50)"])
def test_a_scripts_request_is_not_redirected_to_a_guarded_address(code, later):
    button = '<button data-wci-id=go onclick="%s">Go</button>' % (later % (code % "'/old'"))
    site, asked = site_of({"/": WIPE + button, "/old": "->/wipe"}), []

    def app(environ, start):
        asked.append(environ["PATH_INFO"])
        return site(environ, start)

    with Session(app, scripts=True) as session:
        session.open()
        session.click("go")
        session.wait(1)
        session.distil_outline()
    assert asked[-1] == "/old"


def test_a_script_may_follow_an_open_links_redirect(visit):
    link = "<a data-wci-id=go href=/old onclick='fetch(href); return false'>Go</a>"
    session = visit(WIPE + link, {"/old": "->/wipe"}, scripts=True)
    assert codes(session, click("go")) == [None]
    assert count(session, "/wipe") == 1
