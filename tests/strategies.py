"""Generated pages, requests and DOM changes for the property tests."""

from contextlib import suppress
from html import escape

from hypothesis import strategies as st

from wci_sim.dom import Control, InputElement
from wci_sim.dom.forms.input_types import INPUT_TYPES
from wci_sim.errors import DomError
from wci_sim.spec.wire import ROLES, VERBS

IDS = [f"n{number}" for number in range(10)]
SCOPES = IDS[:4]
TEXTS = st.sampled_from(["", "a", "2", " b\nc ", "x|y\\", "é☕", "2026-01-31", "a@b.co", "#fff", "<i>"])
ANNOTATIONS = {
    "data-wci-role": st.sampled_from([*ROLES, "landmark", "bogus"]),
    "data-wci-desc": TEXTS,
    "data-wci-scope": st.sampled_from(SCOPES),
    "data-wci-priority": st.sampled_from(["1", "2", "5", "x"]),
    "data-wci-state": st.sampled_from(['{"n":1}', "{}", "[", '{"focused":false}']),
    "data-wci-hidden": st.sampled_from(["", "false"]),
    "data-wci-options": st.sampled_from(["a,b", '["a|b"]']),
}
FLAG = st.just("")
RARELY = st.sampled_from([None, None, None, ""])
CONTROL = {
    "name": st.sampled_from(["r", "s"]),
    "form": st.sampled_from([None, None, *SCOPES]),
    "disabled": RARELY,
    "required": RARELY,
    "data-wci-required": RARELY,
}
LEAVES = [
    ("input", {**CONTROL, "type": st.sampled_from(list(INPUT_TYPES)), "value": TEXTS, "readonly": RARELY}, None),
    ("input type=radio", {**CONTROL, "checked": FLAG}, None),
    ("input type=checkbox", {**CONTROL, "checked": FLAG}, None),
    ("button", {**CONTROL, "type": st.sampled_from(["submit", "reset", "button"])}, "Go"),
    ("select", {**CONTROL, "multiple": FLAG}, "<option>a</option><option>2</option><option disabled>c</option>"),
    ("textarea", CONTROL, "text"),
    ("span", {"tabindex": st.just("0")}, "Some <b>words</b>"),
]
CONTAINERS = [
    ("div", {}),
    ("section data-wci-role=landmark", {}),
    ("form", {"method": st.sampled_from(["get", "post"])}),
    ("fieldset", {"disabled": RARELY}),
    ("label", {"for": st.sampled_from(IDS)}),
]


@st.composite
def _element(draw, ids, depth, in_form):
    if depth < 3 and draw(st.booleans()):
        tag, extras = draw(st.sampled_from([each for each in CONTAINERS if not (in_form and each[0] == "form")]))
        content = None
    else:
        tag, extras, content = draw(st.sampled_from(LEAVES))
        depth = None
    attributes = draw(st.fixed_dictionaries({}, optional=extras))
    name = draw(st.sampled_from([None, *ANNOTATIONS]))
    attributes |= {name: draw(ANNOTATIONS[name])} if name else {}
    if ids:
        attributes["id"] = attributes["data-wci-id"] = ids.pop(0)
    if depth is not None:
        count = draw(st.integers(1, 3))
        content = "".join(draw(_element(ids, depth + 1, in_form or tag == "form")) for _ in range(count))
    written = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items() if value is not None)
    return f"<{tag}{written}>" + ("" if content is None else f"{content}</{tag.split()[0]}>")


@st.composite
def pages(draw):
    """Well-nested pages whose first ten elements have the ids in IDS."""
    ids = list(IDS)
    body = "".join(draw(_element(ids, 0, False)) for _ in range(draw(st.integers(2, 5))))
    return f"<!doctype html><title>Page</title><body>{body}"


VALUES = TEXTS | st.sampled_from([None, True, False, 2, ["a", "2"], {"name": "a.txt", "content": "hi"}])
REQUESTS = st.lists(
    st.fixed_dictionaries(
        {"nodeId": st.sampled_from(IDS), "action": st.sampled_from([*VERBS, "click", "click"]), "value": VALUES}
    ),
    min_size=3,
    max_size=12,
)


def change(document, data):
    """Make one random change to the document through the DOM."""
    elements = st.sampled_from([document.body, *document.body.descendants()])
    element, other = data.draw(elements), data.draw(elements)
    name = data.draw(st.sampled_from([*ANNOTATIONS, "data-wci-id", "id"]))
    can_hold = element.local_name in ("body", "div", "section", "fieldset")
    changes = [
        lambda: element.set_attribute(name, data.draw(ANNOTATIONS.get(name, st.sampled_from(IDS)))),
        lambda: element.remove_attribute(name),
        lambda: element is document.body or element.remove(),
        lambda: can_hold and other.local_name in ("input", "span", "b") and element.prepend(other),
        lambda: can_hold and element.append("more"),
        lambda: can_hold and setattr(element, "inner_html", '<p data-wci-id="new" id="n1">New</p>'),
        lambda: can_hold and other.local_name == "input" and element.append(other.clone_node()),
        lambda: setattr(document, "title", data.draw(TEXTS)),
    ]
    with suppress(DomError):
        data.draw(st.sampled_from(changes))()


def snapshot(document):
    """Everything about a page that an action could change."""
    controls = [each for each in document.descendants() if isinstance(each, Control)]
    values = [
        each.checked if isinstance(each, InputElement) and each.kind.is_checkable else each.live_value
        for each in controls
    ]
    focused = document.focused_element
    return document.serialize(), values, focused and focused.tree_position(), document.url
