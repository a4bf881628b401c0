"""ARIA roles and states, as Playwright's `get_by_role` reads them: https://w3c.github.io/html-aam/"""

from wci_sim.dom import Control, Element, InputElement, OptionElement, SelectElement
from wci_sim.semantics.kinds import HEADING_TAGS, is_aria_hidden
from wci_sim.semantics.names import Namer, tidy


def _pairs(text: str) -> dict[str, str]:
    return {name: role or name for name, _, role in (pair.partition("=") for pair in text.split())}


_BY_TAG = dict.fromkeys(HEADING_TAGS, "heading") | _pairs("""
    a=link area=link article aside=complementary blockquote button caption code datalist=listbox dd=definition
    del=deletion details=group dfn=term dialog dt=term em=emphasis fieldset=group figure footer=contentinfo form
    header=banner hr=separator html=document img ins=insertion li=listitem main mark math menu=list meter
    nav=navigation ol=list optgroup=group option output=status p=paragraph progress=progressbar search section=region
    strong sub=subscript sup=superscript svg=img table tbody=rowgroup td=cell textarea=textbox tfoot=rowgroup
    thead=rowgroup time tr=row ul=list
""")
_BY_TYPE = _pairs("""
    button checkbox file=button image=button number=spinbutton radio range=slider reset=button search=searchbox
    submit=button
""")
_NAMED_BY_CONTENT = _pairs("""
    button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox menuitemradio option radio row
    rowheader switch tab tooltip treeitem
""")
_PRESENTATIONAL = ("none", "presentation")
_WITHOUT_TAG = _pairs("""
    alert alertdialog application combobox directory feed generic grid log marquee menu menubar none note presentation
    radiogroup scrollbar tablist tabpanel timer toolbar tree treegrid
""")
ROLES = frozenset((*_BY_TAG.values(), *_BY_TYPE.values(), *_NAMED_BY_CONTENT, *_WITHOUT_TAG))

_SECTIONS = (
    ":is(article, aside, main, nav, section):not([role]),"
    "[role=article], [role=complementary], [role=main], [role=navigation], [role=region]"
)
_PARTS = frozenset(("dd", "dt", "li", "tbody", "td", "tfoot", "th", "thead", "tr"))
_DEFAULT_NAMES = {"file": "Choose File", "reset": "Reset", "submit": "Submit"}
_GLOBAL_ATTRIBUTES = [f"aria-{name}" for name in ("controls", "current", "describedby", "label", "labelledby", "live")]


def role_of(element: Element) -> str | None:
    declared = next(filter(ROLES.__contains__, (element.attr("role") or "").lower().split()), None)
    if declared is None or (declared in _PRESENTATIONAL and _must_be_exposed(element)):
        return _implicit_role(element)
    return declared


def _must_be_exposed(element: Element) -> bool:
    return element.wants_focus or any(map(element.has_attribute, _GLOBAL_ATTRIBUTES))


def _implicit_role(element: Element) -> str | None:
    tag, attr = element.local_name, element.attr
    if isinstance(element, InputElement):
        role = None if element.type == "hidden" else _BY_TYPE.get(element.type, "textbox")
        suggestions = element.element_by_id(attr("list") or "") if role in ("searchbox", "textbox") else None
        return "combobox" if suggestions is not None and suggestions.local_name == "datalist" else role
    if isinstance(element, SelectElement):
        return "listbox" if element.multiple or element.size > 1 else "combobox"
    if tag in _PARTS:
        whole = next((each for each in element.ancestors() if each.local_name not in _PARTS), element)
        whole_role = role_of(whole) if whole.local_name in ("dl", "ol", "table", "ul") else None
        if whole_role in _PRESENTATIONAL:
            return whole_role
        if tag == "td" and whole_role in ("grid", "treegrid"):
            return "gridcell"
    match tag:
        case "a" | "area" if attr("href") is None:
            return None
        case "header" | "footer" if any(each.matches(_SECTIONS) for each in element.flat_ancestors()):
            return None
        case "form" | "section" if attr("aria-label") is None and attr("aria-labelledby") is None:
            return None
        case "img" if attr("alt") == "" and not attr("title") and not _must_be_exposed(element):
            return "presentation"
        case "th":
            beside = filter(None, (element.previous_element_sibling, element.next_element_sibling))
            has_data = any(each.local_name == "td" and (each.children or each.text_content.strip()) for each in beside)
            scope = (attr("scope") or "").removesuffix("group")
            return "rowheader" if scope == "row" or (has_data and scope != "col") else "columnheader"
    return _BY_TAG.get(tag)


def is_exposed(element: Element) -> bool:
    """Whether a screen reader is told of it."""
    shown = (element.enclosing(SelectElement) if isinstance(element, OptionElement) else None) or element
    style_of = element.owner_document.styles.of
    is_shown = style_of(shown).is_visible and style_of(element).display != "none"
    return is_shown and not any(map(is_aria_hidden, element.flat_lineage()))


class _PlaywrightNamer(Namer):
    def name(self, element: Element, *, from_content: bool, content: str | None = None) -> tuple[str, str]:
        self._includes_hidden = not is_exposed(element)
        return super().name(element, from_content=from_content, content=content)

    def _part(self, element: Element, *, is_named: bool = False) -> str:
        """Unlike Chromium, it reads what a form holds and any title, and puts no spaces around an inline image."""
        text, is_inline = super()._part(element, is_named=is_named), self._style_of(element).display == "inline"
        if text.strip() or isinstance(element, Control):
            is_stand_in = element.local_name in ("img", "svg") or element.attr("aria-label")
            return text.strip() if is_inline and is_stand_in else text
        said = tidy(self._content(element)) or tidy(element.attr("title"))
        return (said if is_inline else f" {said} ") if said else text


def name_of(element: Element) -> str:
    if isinstance(element, OptionElement):
        return tidy(element.attr("aria-label") or element.label)
    namer = _PlaywrightNamer(element.owner_document)
    is_labelled = element.attr("aria-label") or element.attr("aria-labelledby")
    if element.local_name == "figure" and not is_labelled and (caption := element.first_child_named("figcaption")):
        return namer.name(caption, from_content=True)[0]
    name, source = namer.name(element, from_content=role_of(element) in _NAMED_BY_CONTENT)
    if not isinstance(element, InputElement):
        return name
    if element.type == "image" and source in ("", "value"):
        return tidy(element.attr("title")) or "Submit"
    return _DEFAULT_NAMES.get(element.type, name) if source in ("", "title") else name


def state_of(element: Element, name: str) -> bool | int | None:
    """`checked`, `disabled`, `expanded`, `level`, `pressed` or `selected`. None if it is mixed, or does not apply."""
    declared = (element.attr(f"aria-{name}") or "").lower()
    match name:
        case "checked" if isinstance(element, InputElement) and element.kind.is_checkable:
            return None if element.indeterminate else element.checked
        case "selected" if isinstance(element, OptionElement):
            return element.selected
        case "disabled":
            return element.is_disabled or element.closest("[aria-disabled=true i]") is not None
        case "level" if element.local_name in HEADING_TAGS:
            return int(element.local_name[1])
        case "level":
            return int(declared[:9]) if declared.isdecimal() else None
        case "expanded" if element.local_name == "details":
            return element.has_attribute("open")
    return None if declared == "mixed" or (name == "expanded" and not declared) else declared == "true"
