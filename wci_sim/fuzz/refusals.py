"""Which failed requests are the site's fault: all that `assert_ok` fails, but for a refusal that was provoked."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wci_sim.dom import AnchorElement, Document, Element, InputElement, urls
from wci_sim.fuzz.moves import route_of, sets_a_field
from wci_sim.net import SentRequest
from wci_sim.session.steps import Fields
from wci_sim.session.verdicts import Result, navigation_of
from wci_sim.spec.frames import id_prefix
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.verbs import form_around

_NOT_THERE = (404, 405, 410)
_NOT_ALLOWED = (401, 403)
_TOO_MANY = 429


class Fault(NamedTuple):
    kind: str
    place: str
    """Faults of one kind in one place are the same fault."""
    message: str
    unless_accepted: str = ""
    """A request, if this is a fault only where the site accepts no request of that kind in the whole run."""

    @property
    def key(self) -> tuple[str, str]:
        return self.kind, self.place


def kind_of(request: SentRequest) -> str:
    return f"{request.method} {route_of(request.url)}"


class Refusals:
    """Follows a session's steps, since what provokes a refusal may come some steps before it."""

    def __init__(self, *, strict: bool) -> None:
        self._is_strict = strict
        self._typed_on: Document | None = None
        self._has_gone_back = self._has_sent = False

    def before(self, page: Document) -> None:
        self._page = page
        self._prefixes = {each: id_prefix(each) for each in page.documents()}

    def faults(self, step: Fields, result: Result, sent: Sequence[SentRequest]) -> Iterator[Fault]:
        if sets_a_field(step) or step.get("action") == "press":
            self._typed_on = self._page
        navigation = navigation_of(result)
        page_url = navigation and urls.without_fragment(navigation.url)
        for number, request in enumerate(sent):
            if request.status is None:
                yield Fault("request-failed", kind_of(request), f"{request.method} {request.url} got no answer")
            elif 400 <= request.status < 500 and request.status != _TOO_MANY:
                follows_a_post = any(each.method != "GET" for each in sent[:number])
                yield from self._judge(step, request, request.url == page_url, follows_a_post)
        self._has_gone_back = "back" in step or (self._has_gone_back and not sent)
        self._has_sent |= any(each.method != "GET" for each in sent)

    def _judge(self, step: Fields, request: SentRequest, is_page: bool, follows_a_post: bool) -> Iterator[Fault]:
        if self._has_gone_back or "forge" in step or (is_page and step.keys() & {"open", "back", "reload"}):
            return  # No page, as it is now, offered that.
        status, node = request.status, self._node(step.get("nodeId", ""))
        is_link = is_page and node is not None and bool(node.attr("href") or node.enclosing(AnchorElement))
        form = None if node is None else form_around(node)
        fields = [each for each in form.controls if not each.is_submit_button] if form else []
        kinds = {each.type if isinstance(each, InputElement) else "text" for each in fields} - {"hidden"}
        has_values = not is_link and bool(kinds or self._typed_on is self._page)
        if status in _NOT_THERE:
            is_lookup = request.method == "GET" and status != 405 and ("?" in request.url or "*" in kind_of(request))
            if has_values and is_lookup and not follows_a_post:
                return
            may_be_provoked, needs_strict = has_values, False
        elif status in _NOT_ALLOWED:
            if "password" in kinds or (is_link and status == 401):
                return
            may_be_provoked, needs_strict = has_values or follows_a_post or status == 401, status == 401
        elif has_values and (request.body or "?" in request.url):
            return
        else:
            may_be_provoked = needs_strict = self._has_sent and not is_link
        if needs_strict and not self._is_strict:
            return
        answer = f"{request.method} {request.url}, which answered {status}"
        message = f'"{step["nodeId"]}" leads to {answer}' if "nodeId" in step else f"the page asks for {answer}"
        kind = "broken-link" if is_page and status in _NOT_THERE else "request-refused"
        yield Fault(kind, f"{kind_of(request)} {status}", message, kind_of(request) if may_be_provoked else "")

    def _node(self, node_id: str) -> Element | None:
        nodes = (NodeIndex.of(each).find(node_id.removeprefix(prefix)) for each, prefix in self._prefixes.items())
        return next(filter(None, nodes), None) if node_id else None
