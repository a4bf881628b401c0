from random import Random

import pytest

from tests.annotator.pages import markup, mutate
from wci_sim import WciBridge, WciDistiller, parse_html
from wci_sim.annotator import annotate, annotate_bytes, annotate_html, keep_annotated
from wci_sim.forks import forked
from wci_sim.spec.index import NodeIndex

SEEDS = range(150)


def page_for(seed):
    random = Random(seed)
    return random, "<!doctype html><body>" + markup(random) + markup(random)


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
    copy.observers = ()
    for element in copy.descendants():
        for name in [name for name in element.get_attribute_names() if name.startswith("data-wci-")]:
            element.remove_attribute(name)
    keep_annotated(copy)
    return copy


@pytest.mark.parametrize("seed", SEEDS)
def test_keeping_up_with_changes_gives_what_starting_again_would(seed):
    random, page = page_for(seed)
    document = parse_html(page)
    keep_annotated(document)
    assert facts(document) == facts(annotated_afresh(document))
    for _ in range(6):
        before = {each.element: each.id for each in annotate(document)}
        for _ in range(random.randint(1, 2)):
            mutate(random, document)
        if random.random() < 0.3:
            document, before = forked(document), {}
        after = {each.element: each.id for each in annotate(document)}
        assert facts(document) == facts(annotated_afresh(document))
        assert all(after[element] == before[element] for element in before.keys() & after.keys())


@pytest.mark.parametrize("seed", SEEDS[:60])
def test_every_advertised_action_can_be_dispatched(seed):
    document = parse_html(page_for(seed)[1])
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


@pytest.mark.parametrize("seed", SEEDS)
def test_markup_keeps_its_structure_however_broken(seed):
    random, page = page_for(seed)
    noise = [
        "<a href=/x>",
        "</a>",
        "<b class=error>",
        "</b>",
        "<p>",
        "<pre>\n\n",
        "\r\n",
        "\r",
        "\0",
        "😀",
        "<table>",
        "<",
    ]
    pieces = page.split("<")
    page = "<".join(piece + (random.choice(noise) if random.random() < 0.3 else "") for piece in pieces)
    annotated = annotate_html(page)
    assert tree(parse_html(annotated)) == tree(parse_html(page))
    assert annotate_html(annotated) == annotated
    assert tree(parse_html(annotate_bytes(page.encode()))) == tree(parse_html(page))
    ids = list(NodeIndex.of(parse_html(annotated)).ids.values())
    assert len(ids) == len(set(ids))


@pytest.mark.parametrize("seed", SEEDS[:60])
def test_annotated_markup_gives_the_view_of_the_annotated_document(seed):
    page = page_for(seed)[1].replace("<a ", "<area ").replace("</a>", "")
    document = parse_html(page)
    keep_annotated(document)
    assert WciDistiller().distil(parse_html(annotate_html(page))) == WciDistiller().distil(document)


@pytest.mark.parametrize("seed", SEEDS[:60])
def test_annotated_markup_gives_the_scope_chains_of_the_annotated_document(seed):
    page = page_for(seed)[1].replace("<a ", "<area ").replace("</a>", "")
    live, saved = parse_html(page), parse_html(annotate_html(page))
    keep_annotated(live)
    chains = [list(map(NodeIndex.of(document).scopes.chain, document.descendants())) for document in (live, saved)]
    assert chains[0] == chains[1]
