"""Generated plain pages, and things for a script to do to them."""

from html import escape

from hypothesis import strategies as st

from wci_sim.dom import InputElement

WORDS = ["Edit", "Delete", "Ada", "Bob", "Name", "é", 'say "hi"', "a < b", "", " "]
IDS = ["a", "b", "c", "edit-button", "error"]
ATTRIBUTES = {
    "id": IDS,
    "for": IDS,
    "aria-labelledby": [*IDS, "a b"],
    "aria-describedby": IDS,
    "aria-label": WORDS,
    "title": WORDS,
    "class": [
        "error",
        "alert",
        "card",
        "error hidden",
        "invalid-feedback",
        "is-invalid",
        "off",
        "hand",
        "lid",
        "icon-bin",
    ],
    "role": ["alert", "button", "dialog", "heading", "main", "navigation", "radiogroup", "none"],
    "style": [
        "display:none",
        "display:block",
        "visibility:hidden",
        "visibility:visible",
        "color:red",
        "cursor:pointer",
        "white-space:pre",
        "display:flex",
    ],
    "href": ["/a", "/b", "#"],
    "type": ["text", "password", "hidden", "checkbox", "radio", "submit", "file"],
    "value": WORDS,
    **{name: ["true", "false"] for name in ("aria-hidden", "aria-invalid", "aria-expanded", "aria-disabled")},
    **{name: [""] for name in ("hidden", "disabled", "required", "readonly", "open", "novalidate", "inert")},
    "aria-live": ["polite"],
    "tabindex": ["0", "-1"],
    "contenteditable": ["", "false"],
    "onclick": ["go()"],
}
WRAPPERS = ["div", "div", "span", "section", "form", "nav", "header", "main", "label", "fieldset", "details", "dialog"]
LEAVES = [
    "button",
    "button",
    "button",
    "a href=/a",
    "a href=/b",
    "h2",
    "label",
    "span",
    "summary",
    "legend",
    "textarea",
    "li",
    "p",
]


SHEET = """<style>.off, .lid span, :checked + div { display: none } .hand, .card > p { cursor: pointer }
#a a { visibility: hidden } [title] b { display: block }</style>"""

words = st.sampled_from(WORDS)
attribute = st.sampled_from([(name, value) for name, values in ATTRIBUTES.items() for value in values])
attributes = st.one_of(st.just([]), st.lists(attribute, max_size=2)).map(
    lambda pairs: "".join(f' {name}="{escape(value)}"' for name, value in pairs)
)


def _tag(start, attributes, content):
    return f"<{start}{attributes}>{content}</{start.split()[0]}>"


def _several(elements):
    return st.lists(elements, min_size=1, max_size=4).map("".join)


_texts = words.map(escape)
_leaves = st.one_of(
    st.builds(_tag, st.sampled_from(LEAVES), attributes, _texts),
    st.builds(_tag, st.sampled_from(LEAVES), attributes, _texts.map("<b>{}</b> <img alt=Pin>".format)),
    st.builds("{}<input{}>".format, _texts, attributes),
    st.builds("<select{}><option>{}<option value=2>Two</select>".format, attributes, _texts),
)


def _holders(content):
    row = "<table><tr><th>Who<th>What<tr{}><td>{}<td>{}</table>".format
    wrappers = st.builds(_tag, st.sampled_from(WRAPPERS), attributes, _several(content))
    return st.one_of(_leaves, wrappers, wrappers.map(str), st.builds(row, attributes, _texts, _several(_leaves)))


snippets = _several(_holders(_leaves))
pages = st.lists(_holders(_holders(_holders(_leaves))), min_size=2, max_size=6).map(
    lambda parts: f"<!doctype html>{SHEET}<body>{''.join(parts)}"
)
_places = st.integers(0, 200)
changes = st.tuples(st.integers(0, 12), _places, _places, attribute, words, snippets)


def _listener(event):
    pass


def mutate(document, change):
    action, place, other_place, (name, value), word, snippet = change
    elements = list(document.body.descendants())
    if not elements:
        document.body.inner_html = snippet
        return
    element, other = elements[place % len(elements)], elements[other_place % len(elements)]
    if action == 3:
        for each in [each for each in element.get_attribute_names() if not each.startswith("data-")]:
            element.remove_attribute(each)
    elif action == 4:
        element.remove()
    elif action == 5:
        element.text_content = word
    elif action == 6:
        element.after(element.clone_node(deep=True))
    elif action == 7 and not element.contains(other):
        other.before(element)
    elif action == 8:
        element.insert_adjacent_html("afterend", snippet)
    elif action == 9:
        element.add_event_listener("click", _listener)
    elif action == 10 and (dialog := document.query_selector("dialog")):
        dialog.close() if dialog.open else dialog.show_modal()
    elif action == 11 and (fields := [each for each in elements if isinstance(each, InputElement)]):
        fields[place % len(fields)].checked ^= True
    else:
        element.set_attribute(name, value)
