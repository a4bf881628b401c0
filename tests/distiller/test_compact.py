import json
import re

from hypothesis import given
from hypothesis import strategies as st

from wci_sim import Session, WciDistiller, WciNodeSpec, parse_html
from wci_sim.distiller.compact import USUAL_ROLES
from wci_sim.spec.wire import PERSON_VERBS, ROLES


class Line:
    """Reads the format as the manual describes it."""

    def __init__(self, text):
        self.rest = text

    def take(self, pattern):
        match = re.match(pattern, self.rest)
        self.rest = self.rest[match.end() :] if match else self.rest
        return match and match[match.lastindex or 0]

    def json(self):
        value, end = json.JSONDecoder().raw_decode(self.rest)
        self.rest = self.rest[end:]
        return value

    def name(self):
        return self.take(r"\w[\w./-]*") or self.json()

    def text(self):
        return self.json() if self.rest.startswith('"') else self.take(r"[^{;]+?(?= \{|;|$)")


def read_node(line, scope):
    node_id, role = line.name(), line.take(rf" ({'|'.join(ROLES)})\b")
    action, priority = line.take(rf" ({'|'.join(PERSON_VERBS)})\b"), int(line.take(r" p(\d)") or 3)
    node = WciNodeSpec(node_id, role or USUAL_ROLES[action], action=action, priority=priority, scope=scope)
    assert line.take(":")
    node.desc = line.text() if line.take(r" (?!\{)") else ""
    while line.take(r" \{|, "):
        key = line.name()
        node.state[key] = line.take("=") and line.json()
    line.take("}")
    node.required, node.hidden = bool(line.take("; required")), bool(line.take("; hidden"))
    node.options = line.take("; options ") and line.json()
    node.precondition = line.take("; needs ") and line.text()
    node.emits = line.take("; emits ") and line.text()
    assert not line.rest
    return node


def read(text):
    scope = None
    for line in map(Line, text.splitlines()):
        if line.take(r"\["):
            scope = line.name()
        elif not line.take("#"):
            yield read_node(line, scope)


SYNTAX = st.sampled_from([*'"{};:[]#=, \n\\\u2028\x85', "; required", "click", " p1", "a", "é"])
TEXT = st.lists(SYNTAX | st.characters(), max_size=4).map("".join)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 9) | TEXT, lambda inner: st.lists(inner, max_size=2), max_leaves=3
)
NODE = st.fixed_dictionaries(
    {"role": st.sampled_from(ROLES)},
    optional={
        **dict.fromkeys(["id", "desc", "precondition", "emit", "scope"], TEXT),
        **dict.fromkeys(["required", "hidden"], st.just("")),
        "action": st.sampled_from(PERSON_VERBS),
        "priority": st.sampled_from("12345"),
        "state": st.dictionaries(TEXT, JSON, max_size=2).map(json.dumps),
        "options": st.lists(TEXT, max_size=2).map(json.dumps),
    },
)


@given(TEXT, st.lists(NODE, max_size=4))
def test_it_holds_all_that_the_json_nodes_hold(title, nodes):
    document, distiller = parse_html(""), WciDistiller(include_hidden=True)
    document.title = title
    for attributes in nodes:
        element = document.body.append_child(document.create_element("p"))
        for name, value in attributes.items():
            element.set_attribute(f"data-wci-{name}", value)

    def by_scope(node):
        return node.scope or ""

    assert sorted(read(distiller.distil_compact(document)), key=by_scope) == sorted(
        distiller.distil(document).nodes, key=by_scope
    )


def test_how_it_reads():
    document = parse_html(
        """<title>Cart</title><input data-wci-id=qty data-wci-role=form data-wci-action=fill data-wci-desc=Quantity
        data-wci-scope=cart data-wci-required data-wci-priority=1 data-wci-state='{"value":"1"}'>
        <p data-wci-id=note>Hi"""
    )
    lines = WciDistiller().distil_compact(document).split("\n")
    assert lines == ["# Cart", "note: Hi", "[cart]", 'qty fill p1: Quantity {value="1"}; required']


def test_a_persons_verbs_are_written_too():
    session = Session({"/": "<b role=slider tabindex=0>Volume</b><p onmouseover=show()>Help"}, annotate=True)
    session.open()
    assert [line.split()[1] for line in session.distil_compact().splitlines()[1:]] == ["press", "hover"]
