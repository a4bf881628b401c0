"""The browser's own styles: https://html.spec.whatwg.org/multipage/rendering.html, as Chromium has them."""

_TAGS = {
    "display: block": """address article aside blockquote body center dd details dir div dl dt fieldset figcaption
        figure footer foreignobject form frame frameset h1 h2 h3 h4 h5 h6 header hgroup hr html legend listing main menu
        nav ol optgroup option p plaintext pre search section summary ul xmp""",
    "display: none": """area base basefont datalist dialog head link meta noembed noframes param rp script style
        template title""",
    "display: inline-block": "button input marquee meter progress select textarea",
    "display: list-item": "li",
    "display: ruby": "ruby",
    "display: contents": "slot",
    "display: table": "table",
    "display: table-caption": "caption",
    "display: table-column-group": "colgroup",
    "display: table-column": "col",
    "display: table-header-group": "thead",
    "display: table-row-group": "tbody",
    "display: table-footer-group": "tfoot",
    "display: table-row": "tr",
    "display: table-cell": "td th",
    "position: absolute": "dialog",
    "white-space-collapse: preserve": "listing plaintext pre textarea xmp",
    "cursor: pointer": "a",
    "cursor: text": "input textarea",
    "cursor: default": "button label select",
}


def _by_tag() -> dict[str, dict[str, str]]:
    table: dict[str, dict[str, str]] = {}
    for declaration, tags in _TAGS.items():
        name, value = declaration.split(": ")
        for tag in tags.split():
            table.setdefault(tag, {})[name] = value
    return table


BY_TAG = _by_tag()
"""The weakest of all rules. They stay out of the cascade, so that most elements match nothing."""

BROWSER = """
dialog[open], svg text { display: block }
svg defs, svg desc, svg metadata, svg symbol { display: none }
details > summary:first-of-type { display: list-item }
input[type=hidden], audio:not([controls]) { display: none !important }

dialog:modal { position: fixed; visibility: visible; interactivity: auto }
[popover] { position: fixed }
[popover]:not(:popover-open):not(dialog[open], details > summary) { display: none }
dialog:popover-open { display: block }
dialog:modal, [popover]:popover-open { overlay: auto !important }
[inert] { interactivity: inert !important }

a:not([href]) { cursor: inherit }
input:disabled, textarea:disabled, input[type=button], input[type=checkbox], input[type=file], input[type=hidden],
input[type=radio], input[type=range], input[type=reset], input[type=submit] { cursor: default }
"""

ATTRIBUTES = """
[hidden]:not([hidden=until-found i], embed):is(:not(svg, svg *, math, math *), foreignObject *) { display: none }
[hidden=until-found i] { content-visibility: hidden }
svg[display=none], svg [display=none] { display: none }
svg[visibility=hidden], svg [visibility=hidden] { visibility: hidden }
svg[visibility=visible], svg [visibility=visible] { visibility: visible }
"""
"""Attributes that count as the page's own weakest styles, so that `revert` undoes them."""
