"""What can be done on a page: links to follow, buttons to press, and the fields that go with each button."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from wci_sim.bridge.person_verbs import check_within_reach
from wci_sim.bridge.refusal import Refusal
from wci_sim.dom import AnchorElement, Control, Document, Element, FormElement, InputElement, SelectElement, urls
from wci_sim.dom.person.wheel import DIRECTIONS
from wci_sim.fuzz.controls import Values, as_sent, values_of
from wci_sim.semantics.gestures import VERBS as GESTURES
from wci_sim.session.loose import with_stars
from wci_sim.session.steps import Fields
from wci_sim.spec.frames import id_prefix, shown_documents
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.live_state import held_state
from wci_sim.spec.verbs import FITS, FITS_AS, form_around
from wci_sim.spec.wire import Verb

_SETTING_VERBS: tuple[Verb, ...] = ("fill", "select", "check", "upload")
_KEYS = ("Escape", "ArrowDown", "ArrowUp", "ArrowRight", "Home", "End", "Backspace", "Tab", "Space", "Enter")
_DRAGGED_NODES = 8
_MOST_LOOSE_FIELDS = 12
_FIXED_SEGMENT = re.compile(r"(?:[a-z_.-]+\d?(?:\.[a-z]+)?)?")
_CONSTRAINTS = ("type", "name", "min", "max", "step", "minlength", "maxlength", "pattern", "required", "multiple")


class Link(NamedTuple):
    node_id: str
    verb: str
    url: str

    @property
    def key(self) -> str:
        return self.url

    @property
    def step(self) -> Fields:
        return {"nodeId": self.node_id, "action": self.verb}


class FormField(NamedTuple):
    """One control or, for radio buttons, one group, whose values are the positions of its members."""

    name: str
    verb: Verb
    members: list[tuple[str, Element]]

    @property
    def control(self) -> Element:
        return self.members[0][1]

    @property
    def is_group(self) -> bool:
        return isinstance(self.control, InputElement) and self.control.kind.is_exclusive

    @property
    def is_open(self) -> bool:
        return any(not (each.is_disabled or getattr(each, "is_read_only", False)) for _, each in self.members)

    @property
    def shape(self) -> Hashable:
        """Fields of one shape have the same values."""
        control = self.control
        options = tuple(option.value for option in control.options) if isinstance(control, SelectElement) else ()
        return self.name, len(self.members), options, *map(control.attr, _CONSTRAINTS)

    def values(self) -> Values:
        return Values(tuple(range(len(self.members)))) if self.is_group else values_of(self.control)

    def has(self, value: Any) -> bool:
        _, control, sent = self._setting(value)
        return control.live_value == sent if isinstance(control, Control) else sent in held_state(control).values()

    def step(self, value: Any) -> Fields:
        node_id, _, sent = self._setting(value)
        if sent == "" and self.verb == "fill":
            return {"nodeId": node_id, "action": "clear"}
        return {"nodeId": node_id, "action": self.verb, "value": sent}

    def _setting(self, value: Any) -> tuple[str, Element, Any]:
        node_id, control = self.members[value % len(self.members) if self.is_group else 0]
        return node_id, control, self.is_group or as_sent(value)


class ButtonPress(NamedTuple):
    """A button, a form, a gesture or the Enter key in a field, with the fields to set first."""

    node_id: str
    verb: str
    fields: list[FormField]
    form_key: str
    """The same for one form on many pages, such as that of each product."""
    key: tuple[str, str]
    """The same for one button of that form."""
    is_default: bool
    value: str | None = None

    @property
    def step(self) -> Fields:
        value = "Enter" if self.verb == "press" else self.value
        return {"nodeId": self.node_id, "action": self.verb} | ({} if value is None else {"value": value})


class Moves(NamedTuple):
    links: list[Link]
    presses: list[ButtonPress]
    fields: list[FormField]
    within_reach: list[str]
    """For a person, every node that the pointer or a key can be sent to. For the bridge, none."""


def moves_on(page: Document) -> Moves:
    """Those in its frames too. Leaves out what no agent is shown, and for a person whatever is out of their reach."""
    return Moves(*(list(chain(*kind)) for kind in zip(*map(_moves_in, shown_documents(page)), strict=True)))


def _moves_in(document: Document) -> Moves:
    index, base, prefix = NodeIndex.of(document), document.base_uri, id_prefix(document)
    fits, is_person = FITS_AS[document.acts_as], document.acts_as == "person"
    within_reach: list[str] = []
    gestures: list[tuple[str, str]] = []
    drop_targets: list[str] = []
    links: list[Link] = []
    buttons: list[tuple[str, str, Element]] = []
    forms: dict[FormElement | None, dict[str, FormField]] = {}
    targets = index.targets
    for key, node in zip(index.ids, index.all_specs(), strict=True):
        if targets[node.id] != key or node.hidden:
            continue
        node_id, advertised, attr = prefix + node.id, node.action, document.reader(key).attr
        if is_person:
            try:
                check_within_reach(document.element_for(key), advertised or "click")
            except Refusal:
                continue
            within_reach.append(node_id)
            gestures += [(node_id, verb) for verb in GESTURES if verb == advertised or node.state.get(verb) is True]
            if "takes_drops" in node.state or "drag" in (advertised, *node.state):
                drop_targets.append(node_id)
            if advertised in GESTURES and not attr("href"):
                continue
        if (href := attr("href")) and href[0] != "#" and (url := _http_url(href, base, document.character_set)):
            links.append(Link(node_id, "navigate" if advertised == "navigate" else "click", url))
            continue
        element = document.element_for(key)
        if verb := next((verb for verb in _SETTING_VERBS if fits[verb](element)), None):
            _add_field(forms.setdefault(form := form_around(element), {}), node_id, verb, element)
            if is_person and verb == "fill" and form is None:
                buttons.append((node_id, "press", element))
        elif isinstance(element, FormElement) or (advertised == "submit" and FITS["submit"](element)):
            buttons.append((node_id, "submit", element))
        elif advertised or node.role == "action" or _is_pressable(element):
            buttons.append((node_id, advertised if advertised in ("focus", "hover") else "click", element))
    all_fields = [field for fields in forms.values() for field in fields.values()]
    return Moves(links, [*_presses(buttons, forms), *_gestures(gestures, drop_targets)], all_fields, within_reach)


def gestures_on(node_id: str) -> list[Fields]:
    """What a person can do to any node: hover over it, and then each key."""
    keys = ({"nodeId": node_id, "action": "press", "value": key} for key in _KEYS)
    return [{"nodeId": node_id, "action": "hover"}, *keys]


def sets_a_field(step: Fields) -> bool:
    return step.get("action") in (*_SETTING_VERBS, "clear")


@lru_cache(maxsize=4096)
def generic(text: str) -> str:
    """With a star for each number or token, so that `remove-3` and `remove-4` count as one."""
    return re.sub(r"\d+", "*", with_stars(text))


@lru_cache(maxsize=4096)
def route_of(url: str) -> str:
    """The path of a URL or of an address on the site, with a star for each segment that looks like data."""
    path = re.split(r"[?#]", url)[0] if url.startswith("/") else urls.path(url)
    return "/".join(each if _FIXED_SEGMENT.fullmatch(each) else "*" for each in path.split("/"))


@lru_cache(maxsize=4096)
def kinds_of_link(url: str) -> tuple[str, ...]:
    """Its route, and that with each parameter, since a list's filters and orders each run code of their own."""
    route, names = route_of(url), re.findall(r"[?&]([^=&#]*)", url)
    return route, *(f"{route}?{generic(name)}" for name in names)


@lru_cache(maxsize=4096)
def _http_url(href: str, base: str, charset: str) -> str | None:
    url = urls.resolve(href, base, charset)
    return urls.without_fragment(url) if url and urls.is_http(url) else None


def _is_pressable(element: Element) -> bool:
    is_button = element.local_name in ("button", "summary") or isinstance(element, AnchorElement)
    return is_button or (isinstance(element, InputElement) and element.kind.role is not None)


def _add_field(fields: dict[str, FormField], node_id: str, verb: Verb, control: Element) -> None:
    name = control.attr("name") or node_id
    if name in fields and fields[name].is_group and verb == "check":
        fields[name].members.append((node_id, control))
    else:
        name = f"{name} {len(fields)}" if name in fields else name
        fields[name] = FormField(name, verb, [(node_id, control)])


def _presses(
    buttons: list[tuple[str, str, Element]], forms: dict[FormElement | None, dict[str, FormField]]
) -> list[ButtonPress]:
    by_form: dict[FormElement | None, list[tuple[str, str, Element]]] = {form: [] for form in forms}
    for button in buttons:
        by_form.setdefault(form_around(button[2]), []).append(button)
    presses, elements = [], {node_id: element for node_id, _, element in buttons}
    for form, own in by_form.items():
        fields = list(forms.get(form, {}).values())
        # Sending a form without its button leaves out the button's name, which no person could do.
        ways = [(node_id, "click") for node_id, _, element in own if _is_submit_button(element)]
        if form is not None and not ways and form.controls:
            senders = [node_id for node_id, verb, _ in own if verb == "submit"] + [
                each.members[0][0] for each in fields
            ]
            ways = [(node_id, "submit") for node_id in senders[:1]]
        ways += [
            (node_id, verb) for node_id, verb, element in own if verb != "submit" and not _is_submit_button(element)
        ]
        form_key = _form_key(form, fields)
        for number, (node_id, verb) in enumerate(ways):
            key = form_key, generic(_purpose(node_id, elements.get(node_id)))
            presses.append(ButtonPress(node_id, verb, fields, form_key, key, number == 0))
    loose = forms.get(None, {}).values()
    if len(loose) <= _MOST_LOOSE_FIELDS:
        return presses
    formless = {node_id: element for node_id, _, element in by_form[None]}
    return list(_with_nearby_fields(presses, formless, loose))


def _with_nearby_fields(
    presses: list[ButtonPress], formless: dict[str, Element], loose: Iterable[FormField]
) -> Iterator[ButtonPress]:
    """In a long list without forms, a button goes with the fields of its own row, named as in the first row."""
    within: dict[Element, list[FormField]] = {}
    for field in loose:
        for box in field.control.flat_ancestors():
            within.setdefault(box, []).append(field)
    first_rows: dict[Hashable, list[FormField]] = {}
    for press in presses:
        boxes = formless[press.node_id].flat_ancestors() if press.node_id in formless else ()
        if groups := [within[box] for box in boxes if box in within]:
            row = next((each for each in reversed(groups) if len(each) <= _MOST_LOOSE_FIELDS), groups[0])
            if (first := first_rows.setdefault((press.key, len(row)), row)) is not row:
                row = [field._replace(name=model.name) for field, model in zip(row, first, strict=True)]
            press = press._replace(fields=row)
        yield press


def _gestures(offered: list[tuple[str, str]], drop_targets: list[str]) -> Iterator[ButtonPress]:
    """Of a long list, only the first few items are dragged, and only to its two ends."""
    targets = dict.fromkeys([*drop_targets[:_DRAGGED_NODES], *drop_targets[-_DRAGGED_NODES:]])
    dragged = [node_id for node_id, verb in offered if verb == "drag"][:_DRAGGED_NODES]
    for node_id, verb in offered:
        ends = [each for each in targets if each != node_id and node_id in dragged]
        values: Sequence[str | None] = ends if verb == "drag" else DIRECTIONS if verb == "scroll" else [None]
        for value in values:
            yield ButtonPress(
                node_id, verb, [], "", ("", f"{verb} {generic(node_id)} {generic(value or '')}"), False, value
            )


def _purpose(node_id: str, button: Element | None) -> str:
    """The id of a row's button holds the row's text, which would make each row that is added a new kind of press."""
    if button is None or button.attr("data-wci-id") or button.attr("id") or not (text := button.text_content.strip()):
        return node_id
    return " ".join(filter(None, (text[:40], button.attr("name"), button.attr("class"))))


def _is_submit_button(element: Element) -> bool:
    return isinstance(element, Control) and element.is_submit_button


def _form_key(form: FormElement | None, fields: list[FormField]) -> str:
    action = route_of(form.action) if form and urls.is_http(form.action) else ""
    return " ".join([action, *dict.fromkeys(generic(field.name) for field in fields)])
