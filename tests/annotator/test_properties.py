import re

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.annotator.pages import changes, mutate, pages
from wci_sim import WciBridge, WciDistiller, parse_html
from wci_sim.annotator import annotate, annotate_bytes, annotate_html, keep_annotated
from wci_sim.annotator.annotator import Annotator
from wci_sim.forks import forked
from wci_sim.spec.index import NodeIndex

NOISE = ["<a href=/x>", "</a>", "<b class=error>", "</b>", "<p>", "<pre>\n\n", "\r\n", "\r", "\0", "😀", "<table>", "<"]
few = settings(max_examples=40)


def facts(document):
    """All that is said of each element, apart from what depends on the page's past: its id, and changed text."""
    places = {element: place for place, element in enumerate(document.descendants())}
    index = NodeIndex.of(document)
    found = {}
    for node in WciDistiller(max_nodes=None).distil(document).nodes:
        fields = {**node.to_dict(), "id": None, "scope": node.scope and places[index.find(node.scope)]}
        if node.role != "status":
            fields["state"].pop("text", None)
        found[places[index.find(node.id)]] = fields
    assert len(found) == len(index.ids), "an id is used twice"
    return found


def annotated_afresh(document):
    copy = forked(document)
    copy.observers = (copy.styles,)
    for element in copy.descendants():
        for name in [name for name in element.get_attribute_names() if name.startswith("data-wci-")]:
            element.remove_attribute(name)
    Annotator.on(copy)
    return copy


rounds = st.lists(st.tuples(st.lists(changes, min_size=1, max_size=2), st.booleans()), min_size=3, max_size=6)


@given(pages, rounds)
def test_keeping_up_with_changes_gives_what_starting_again_would(page, rounds):
    document = parse_html(page)
    keep_annotated(document)
    assert facts(document) == facts(annotated_afresh(document))
    for changes_made, forks in rounds:
        before = {each.element: each.id for each in annotate(document)}
        for change in changes_made:
            mutate(document, change)
        if forks:
            document, before = forked(document), {}
        after = {each.element: each.id for each in annotate(document)}
        assert facts(document) == facts(annotated_afresh(document))
        assert all(after[element] == before[element] for element in before.keys() & after.keys())


@given(pages, rounds)
def test_the_outline_is_the_same_kept_up_or_read_afresh(page, rounds):
    def outline(document):
        return re.sub(r"@\d+", "@", WciDistiller().distil_outline(document))

    document = parse_html(page)
    Annotator.on(document)
    assert outline(document) == outline(annotated_afresh(document))
    for changes_made, forks in rounds:
        for change in changes_made:
            mutate(document, change)
        document = forked(document) if forks else document
        assert outline(document) == outline(annotated_afresh(document))


@few
@given(pages)
def test_every_advertised_action_can_be_dispatched(page):
    document = parse_html(page)
    keep_annotated(document)
    for node in WciDistiller(max_nodes=None).distil(document).nodes:
        value = {"fill": "7", "upload": {"name": "a.txt"}, "select": node.options and node.options[-1]}.get(node.action)
        if node.action is not None:
            bridge = WciBridge(forked(document))
            result = bridge.dispatch({"nodeId": node.id, "action": node.action, "value": value})
            assert result.success or result.error.message.startswith("The form "), (node, result.error)


def tree(document):
    """The page without its annotations, spelled so that each text node and each nesting counts."""
    return [
        (
            element.local_name,
            {name: value for name, value in element.attributes.items() if not name.startswith("data-wci-")},
            [getattr(child, "data", None) for child in element.child_nodes],
        )
        for element in document.descendants()
    ]


@given(pages, st.lists(st.tuples(st.integers(0, 500), st.sampled_from(NOISE)), min_size=3, max_size=20))
def test_markup_keeps_its_structure_however_broken(page, noises):
    pieces = page.split("<")
    for place, noise in noises:
        pieces[place % len(pieces)] += noise
    page = "<".join(pieces)
    annotated = annotate_html(page)
    assert tree(parse_html(annotated)) == tree(parse_html(page))
    assert annotate_html(annotated) == annotated
    assert tree(parse_html(annotate_bytes(page.encode()))) == tree(parse_html(page))
    ids = list(NodeIndex.of(parse_html(annotated)).ids.values())
    assert len(ids) == len(set(ids))


@few
@given(pages)
def test_annotated_markup_gives_the_view_of_the_annotated_document(page):
    page = page.replace("<a ", "<area ").replace("</a>", "")
    document = parse_html(page)
    keep_annotated(document)
    live, saved = (WciDistiller(max_nodes=None).distil(each) for each in (document, parse_html(annotate_html(page))))
    ids = {node.id for node in live.nodes}
    assert [node for node in saved.nodes if node.id in ids] == live.nodes
    assert all(node.priority == 5 for node in saved.nodes if node.id not in ids), "the others are hidden at first"


@few
@given(pages)
def test_annotated_markup_gives_the_scope_chains_of_the_annotated_document(page):
    page = page.replace("<a ", "<area ").replace("</a>", "")
    live, saved = parse_html(page), parse_html(annotate_html(page))
    keep_annotated(live)
    for ours, theirs in zip(live.descendants(), saved.descendants(), strict=True):
        if NodeIndex.of(live).id_of(ours):
            assert NodeIndex.of(live).scopes.chain(ours) == NodeIndex.of(saved).scopes.chain(theirs)


names = st.sampled_from(["Ada", "Bob", "Cy", "Di", ""])
rows = st.builds(
    "<li><b>{}</b> <i>{}</i> {}".format, names, names, st.sampled_from(["<button>Go</button>", "<a href=/a>Go</a>"])
)


@given(
    st.lists(rows, min_size=3, max_size=7),
    st.lists(st.tuples(st.integers(0, 9), st.none() | rows), min_size=1, max_size=6),
)
def test_rows_that_come_and_go_are_told_apart_as_they_would_be_afresh(first_rows, edits):
    document = parse_html(f"<ul>{''.join(first_rows)}</ul>")
    keep_annotated(document)
    for place, row in edits:
        items = document.query_selector_all("li")
        if row is not None:
            items[place % len(items)].insert_adjacent_html("afterend", row)
        elif len(items) > 1:
            items[place % len(items)].remove()
        keep_annotated(document)
        assert facts(document) == facts(annotated_afresh(document))
