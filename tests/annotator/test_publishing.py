import pytest

from wci_sim import WciDistiller, limits, parse_html
from wci_sim.annotator import annotate, annotate_html


def published(page):
    return {node.desc: node for node in WciDistiller().distil(parse_html(annotate_html(page))).nodes}


@pytest.mark.parametrize(
    "page",
    [
        "<style>.menu { display: none !important }</style><div class=menu>{}</div>",
        "<style>div, div * { visibility: hidden }</style><div><p>{}</div>",
        "<style>button { display: none }</style>{}",
        "<div style='display: none'>{}</div>",
        "<div style='content-visibility: hidden'>{}</div>",
        "<div hidden>{}</div>",
        "<div hidden=until-found>{}</div>",
        "<div aria-hidden=true tabindex=-1>{}</div>",
        "<div inert><p>{}</div>",
        "<div popover>{}</div>",
        "<dialog>{}</dialog>",
        "<details hidden>{}</details>",
        "<details name=faq><summary>One</summary>{}</details><details name=faq><a href=/x>Two</a></details>",
        "<table><tr hidden><td><dialog><details><summary>More</summary><p inert>{}</table>",
    ],
)
def test_a_control_that_is_hidden_at_first_is_annotated(page):
    page = page.replace("{}", "<button aria-label=Send></button>")
    node = published(page)["Send"]
    assert (node.id, node.action, node.priority) == ("send-button", "click", 5)
    assert annotate_html(annotate_html(page)) == annotate_html(page)


def test_what_shows_is_annotated_as_if_nothing_were_hidden_and_comes_first():
    page = """<dialog><h2>Edit profile</h2><button>Save</button><a id=help-link href=/a>Why?</a></dialog>
        <main><h1>Notes</h1><button>Save</button></main><nav><a href=/b>Help</a></nav>"""
    document = parse_html(page)
    annotate(document)
    shown, nodes = (WciDistiller().distil(each).nodes for each in (document, parse_html(annotate_html(page))))
    assert nodes[: len(shown)] == list(shown)
    assert len({node.id for node in nodes}) == len(nodes) == len(shown) + 4
    assert published(page)["Save (Edit profile)"].scope == "edit-profile-dialog"


def test_names_and_states_are_those_of_the_file():
    nodes = published("""<ul hidden><li role=menuitem>File <span hidden>(busy)</span><p hidden><a href=/o>Open</a></ul>
        <details><summary>Outer</summary><details><summary>Inner</summary><input aria-label=Town></details>""")
    assert set(nodes) == {"File", "Open", "Outer", "Inner", "Town"}
    assert nodes["Outer"].state == nodes["Inner"].state == {"expanded": False}


def test_hidden_messages_and_traps_stay_out():
    page = """<p class=error hidden>Too short</p><div role=alert hidden>Saved <button>Undo</button></div>
        <p hidden><input name=website tabindex=-1></p><a href=/a aria-hidden=true tabindex=-1>Picture</a>
        <form hidden action=/out><input type=hidden name=token></form><template><button>Row</button></template>"""
    assert set(published(page)) == {"Undo"}


def test_an_authors_hidden_node_is_completed_and_keeps_its_rank():
    node = published("<dialog><button data-wci-id=ok>Agree</button></dialog>")["Agree"]
    assert (node.id, node.action, node.priority) == ("ok", "click", 3)


def test_hidden_layers_are_opened_up_to_a_limit(monkeypatch):
    monkeypatch.setattr(limits, "HIDDEN_LAYERS", 2)
    assert set(published("".join(f"<div hidden><button>{name}</button>" for name in "ABC"))) == {"A", "B"}
