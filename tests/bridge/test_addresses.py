import pytest

from wci_sim import Session

PAGE = """<p data-wci-id=text>Hello</p><a href=/help>Help</a> <a href=/do>Jobs</a> <a href=/do?op=list>List</a>
<nav data-wci-scope=admin><a href=/admin/wipe>Wipe</a> <a href=/do?op=wipe>Wipe</a> <a href=/help>Help</a>
<a href=#>Top</a></nav>
<a href=/pay>Till</a><form data-wci-scope=pay action=/pay method=post></form>
<form action=/save method=post><button>Save</button><button data-wci-scope=admin formaction=/drop>Drop</button></form>
<a data-wci-scope=pay href=/refund>Refund</a>"""
RULES = "Deny-Scope: admin\nRequire-Human-Confirmation: pay"


def opened(more="", **options):
    session = Session({"/": PAGE + more, "/wci.txt": RULES}, **options)
    session.open()
    return session


@pytest.mark.parametrize(
    "url",
    [
        "/admin/wipe",
        "http://site.test/help/../admin//wipe/#now",
        "/Admin/%77ipe;a?x=1",
        "/do?x=1&op=wipe",
        "/do?op=list&op=wipe",
        "/drop",
    ],
)
def test_navigate_is_no_way_to_where_only_denied_ways_lead(url):
    session = opened()
    assert session.navigate("text", url).error.code == "SCOPE_DENIED"
    assert len(session.requests) == 1


@pytest.mark.parametrize("url", ["/", "/help", "/do", "/do?op=list", "/pay", "/save", "/elsewhere"])
def test_an_address_with_an_open_way_or_none_is_open(url):
    assert opened().navigate("text", url)


def test_a_button_without_a_value_guards_the_address_that_it_sends():
    session = opened("<form action=/do><input data-wci-scope=admin type=submit name=purge></form>")
    assert session.navigate("text", "/do?purge=Submit").error.code == "SCOPE_DENIED"


def test_an_address_uses_up_the_confirmation_of_its_link():
    session = opened()
    assert session.navigate("text", "/refund").error.code == "HUMAN_CONFIRMATION_REQUIRED"
    session.policy.confirm("pay")
    assert session.navigate("text", "/refund")
    session.back()
    assert not session.navigate("text", "/refund")


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("fetch('/pay', {method: 'POST'}).catch(() => 0)", "HUMAN_CONFIRMATION_REQUIRED"),
        ("navigator.sendBeacon('/pay', 'a')", "HUMAN_CONFIRMATION_REQUIRED"),
        ("const x = new XMLHttpRequest(); x.open('DELETE', '/drop'); x.send()", "SCOPE_DENIED"),
        ("fetch('/admin/wipe').catch(() => 0)", "SCOPE_DENIED"),
        (
            "const f = document.createElement('form'); f.action = '/drop'; f.method = 'post'; after(f); f.submit()",
            "SCOPE_DENIED",
        ),
        ("const a = document.createElement('a'); a.href = '/admin/wipe'; after(a); a.click()", "SCOPE_DENIED"),
        ("location = '/admin/wipe'", "SCOPE_DENIED"),
        ("Object.assign(document.createElement('a'), {href: '/admin/wipe'}).click()", "SCOPE_DENIED"),
    ],
)
def test_a_script_is_no_way_there_either(code, error):
    with opened(f'<button data-wci-id=go onclick="{code}">Go</button>', scripts=True) as session:
        assert session.click("go").error.code == error
        assert len(session.requests) == 1


def test_nor_is_a_timer():
    with opened(
        """<b data-wci-id=go onclick="setTimeout(() => location = '/refund', 500)">""", scripts=True
    ) as session:
        session.click("go")
        session.wait(1)
        assert len(session.requests) == 1
