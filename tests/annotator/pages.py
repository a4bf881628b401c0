"""Random plain pages, and random things for a script to do to them."""

from html import escape

WORDS = ["Edit", "Delete", "Ada", "Bob", "Name", "é", 'say "hi"', "a < b", "", " "]
IDS = ["a", "b", "c", "edit-button", "error"]
ATTRIBUTES = {
    "id": IDS,
    "for": IDS,
    "aria-labelledby": [*IDS, "a b"],
    "aria-describedby": IDS,
    "aria-label": WORDS,
    "title": WORDS,
    "class": ["error", "alert", "card", "error hidden", "invalid-feedback", "is-invalid"],
    "role": ["alert", "button", "dialog", "heading", "main", "navigation", "radiogroup", "none"],
    "style": ["display:none", "display:block", "visibility:hidden", "visibility:visible", "color:red"],
    "href": ["/a", "/b", "#"],
    "type": ["text", "password", "hidden", "checkbox", "radio", "submit", "file"],
    "value": WORDS,
    **{name: ["true", "false"] for name in ("aria-hidden", "aria-invalid", "aria-expanded", "aria-disabled")},
    **{name: [""] for name in ("hidden", "disabled", "required", "readonly", "open", "novalidate", "inert")},
    "aria-live": ["polite"],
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
]


def attribute(random):
    name = random.choice(list(ATTRIBUTES))
    return name, random.choice(ATTRIBUTES[name])


def markup(random, depth=3):
    return "".join(_element(random, depth) for _ in range(random.randint(1, 3)))


def _element(random, depth):
    pairs = [attribute(random) for _ in range(random.choice([0, 0, 0, 1, 1, 2]))]
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in pairs)
    word, roll = escape(random.choice(WORDS)), random.random()
    if depth and roll < 0.45:
        tag = random.choice(WRAPPERS)
        return f"<{tag}{attributes}>{markup(random, depth - 1)}</{tag}>"
    if depth and roll < 0.5:
        return f"<table><tr><th>Who<th>What<tr{attributes}><td>{word}<td>{markup(random, 0)}</table>"
    if roll < 0.55:
        return f"<select{attributes}><option>{word}<option value=2>Two</select>"
    if roll < 0.7:
        return f"{word}<input{attributes}>"
    tag = random.choice(LEAVES)
    return f"<{tag}{attributes}>{word}</{tag.split()[0]}>"


def mutate(random, document):
    elements = list(document.body.descendants())
    element = random.choice(elements) if elements else None
    action = random.randrange(9) if elements else None
    if action in (0, 1, 2):
        element.set_attribute(*attribute(random))
    elif action == 3:
        for name in [name for name in element.get_attribute_names() if not name.startswith("data-")]:
            element.remove_attribute(name)
    elif action == 4:
        element.remove()
    elif action == 5:
        element.text_content = random.choice(WORDS)
    elif action == 6:
        element.after(element.clone_node(deep=True))
    elif action == 7 and not element.contains(other := random.choice(elements)):
        other.before(element)
    else:
        (element or document.body).insert_adjacent_html("afterend" if element else "beforeend", markup(random, 1))
