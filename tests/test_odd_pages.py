"""Every feature together, on pages that mix whatever markup means something to one of them."""

import random
from html import escape

import pytest

from wci_sim import Session, annotate_html, replay, validate_document
from wci_sim.distiller import FORMAT_NAMES

TAGS = """div span p a a button h1 h2 ul ol li table tr td form label input input input select option textarea details
summary dialog nav main fieldset legend img pre br progress output svg iframe template slot area dl q"""
ATTRIBUTES = {
    "role": "button link slider checkbox radio switch combobox textbox heading dialog row cell alert progressbar tab",
    "type": "text checkbox radio submit reset image file range number date color hidden email",
    "style": "display:none display:contents visibility:hidden cursor:pointer white-space:pre pointer-events:none",
    "href": "/ /b?x=1 # #a mailto:a@b http://[",
    "aria-checked": "true mixed false",
    "data-wci-action": "press hover fill",
    "data-wci-role": "landmark form action",
    "data-wci-state": '{"value":[{}]} {"value":1,"min":2} {"href":5}',
    **dict.fromkeys(("id", "for", "name", "aria-labelledby", "form", "target", "popovertarget", "data-wci-id"), "a b"),
    **dict.fromkeys(("value", "tabindex", "rowspan", "colspan", "maxlength", "aria-level"), "0 2 -1 x"),
    **dict.fromkeys(("open", "hidden", "inert", "disabled", "required", "multiple", "checked", "autofocus"), "true"),
    **dict.fromkeys(("contenteditable", "aria-hidden", "onclick", "onmouseover", "popover"), "true"),
}
OWN = {"a": "href=/b", "iframe": "src=/b", "template": "shadowrootmode=open"}
TEXTS = ["Go", "Go", "hello world", "\u200b", " ", "\n", "#", "| a", "…", "x" * 300, "word " * 80, "日本" * 40, "](@1)"]
VALUES = {
    **dict.fromkeys(("click", "clear", "check", "focus", "submit", "hover"), (None,)),
    "fill": ("a", "12", "a\nb 🙂"),
    "select": ("Go",),
    "press": ("Enter", "Tab", "Escape", "Space", "ArrowDown", "Backspace", "a", "Control+a"),
    "upload": ({"name": "a"},),
}


def markup(pick, depth=0):
    if depth and (depth > 3 or pick.random() < 0.4):
        return pick.choice(TEXTS)
    tag, names = pick.choice(TAGS.split()), pick.sample(list(ATTRIBUTES), pick.randrange(4))
    attributes = " ".join(f'{name}="{escape(pick.choice(ATTRIBUTES[name].split()))}"' for name in names)
    inside = "".join(markup(pick, depth + 1) for _ in range(pick.randrange(4)))
    return f"<{tag} {attributes} {OWN.get(tag, '')}>{inside}</{tag}>"


@pytest.mark.parametrize("seed", range(60))
def test_any_page_can_be_viewed_used_forked_and_replayed(seed):
    pick = random.Random(seed)
    site = {"/": "".join(markup(pick) for _ in range(8)), "/b": "<h1>B</h1><a href=/>Home</a><input>"}
    session = Session(site, annotate=True)
    session.open()
    for _ in range(5):
        for format in FORMAT_NAMES:
            assert session.render(format, max_tokens=pick.choice([None, 40, 320])).text
        assert session.distil_outline(find="go")
        assert session.fork().distil_outline() == session.distil_outline()
        if nodes := session.distil().nodes:
            verb = (node := pick.choice(nodes)).action or pick.choice(list(VALUES))
            session.dispatch({"nodeId": node.id, "action": verb, "value": pick.choice(VALUES[verb])})
    replay(session.trace, site)
    assert validate_document(session.document).files
    assert len(annotate_html(site["/"])) >= len(site["/"])


def test_a_trace_of_a_page_that_only_a_person_can_use_replays():
    site = {"/": "<div contenteditable>Notes</div><p onmouseover=show()>Menu"}
    session = Session(site, annotate=True)
    session.open()
    assert all(f" {verb} " in session.distil_compact() for verb in ("fill", "hover"))
    replay(session.trace, site)


def test_a_heading_that_says_nothing_and_an_empty_choice_of_roles():
    session = Session({"/": "<h1>&#8203;</h1><p>Tea <a href=/>Home</a>"}, annotate=True)
    session.open()
    assert "Tea" in session.distil_outline(find="tea")
    assert session.distil(roles=[]).nodes == []


@pytest.mark.parametrize(
    ("inside", "shown"),
    [
        ("<pre> <span><b>\t</b></span>a</pre>", "\n     a"),
        ("<a href=/>\n<b>a  </b></a><i>b</i>", "[a](@1) b"),
        ("<b><a href=/>a  b</a></b>", "[a b](@1)"),
    ],
)
def test_kept_spaces_read_the_same_after_a_change_elsewhere(inside, shown):
    session = Session({"/": f"<pre>{inside}</pre>"}, annotate=True)
    session.open()
    first = session.distil_outline()
    session.document.body.append_child(session.document.create_element("i"))
    session.document.query_selector("b").set_attribute("class", "x")
    assert session.distil_outline() == first
    assert shown in first
