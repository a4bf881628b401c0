import pytest

from wci_sim import Session, parse_html
from wci_sim.session.saved_page import saved_page

SITE = {
    "/": """<!doctype html><link rel=stylesheet href=/a.css><meta http-equiv=refresh content=60>
    <style>p::after { content: "<\\/style>" } @media screen { .gone { display: none } }</style>
    <input id=town value=Rome><input id=pw type=password><input id=old type=password value=from-the-server>
    <input id=gift type=checkbox><input id=was type=checkbox checked><textarea id=note>Old</textarea>
    <select id=size><option selected>Small<option>Large</select><input id=card autocomplete=cc-number>
    <a href=" JavaScript:alert(1)" onclick="alert(2)">&lt;script&gt;</a><p class=gone>Hidden</p><p id=echo></p>
    <div id=host><template shadowrootmode=closed><style>b { color: red }</style><b>Inside</b></template></div>
    <iframe src=/inner></iframe><svg><script>var inSvg</script></svg>""",
    "/a.css": "@import 'b.css' layer(base); h1 { color: teal; a { color: pink } }",
    "/b.css": "body { margin: 3px }",
    "/inner": "<p>Framed<script>var framed</script>",
}


def saved(session):
    return saved_page(session.document, session._tab.client)


@pytest.mark.parametrize("annotate", [False, True])
def test_it_has_the_styles_and_values_and_no_secret_or_script(annotate):
    session = Session(SITE, annotate=annotate)
    session.open("/")
    for name, value in {"town": 'Os"lo', "pw": "hunter<2>", "note": "</textarea>", "card": "4111111111111111"}.items():
        assert session.locator(f"#{name}").fill(value).success
    session.locator("#gift").check()
    session.locator("#was").uncheck()
    session.locator("#size").select("Large")
    session.document.get_element_by_id("echo").inner_html = "<i>4111</i> <i>1111</i> <i>1111</i> <i>1111</i>"
    html = saved(session)
    copy = parse_html(html)
    field = copy.get_element_by_id
    values = [field(name).value for name in ("town", "pw", "old", "note", "size")]
    assert values == ['Os"lo', "********", "********", "</textarea>", "Large"]
    assert [field("gift").checked, field("was").checked] == [True, False]
    for kept in ("@layer base {body { margin: 3px; }}", "a { color: pink; }", "b { color: red; }", "<b>Inside"):
        assert kept in html
    for gone in ("hunter", "from-the-server", "4111", "<script", "alert", "refresh", "var ", "<link"):
        assert gone not in html
    copy.styles.use_own_sheets()
    assert not copy.query_selector(".gone").check_visibility()
    assert ("Framed" in html) == annotate


def test_it_has_the_rules_that_scripts_have_added():
    page = "<style></style><script>document.styleSheets[0].insertRule('p { color: olive }')</script>"
    with Session({"/": page}, scripts=True) as session:
        session.open("/")
        assert "color: olive" in saved(session)
