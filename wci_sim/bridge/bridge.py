"""From a request to its result: the checks in their order, the verb, and the report."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from wci_sim import limits
from wci_sim.bridge import guards
from wci_sim.bridge.refusal import Interruption, InvalidForm, Refusal, RefusalAfterSending, quoted
from wci_sim.bridge.requests import as_text, read_request
from wci_sim.bridge.secrets import mask_result, may_have_missed_a_password, may_type
from wci_sim.bridge.shorthands import Request, Shorthands
from wci_sim.bridge.verbs import PERFORM, Patch
from wci_sim.clock import timestamp
from wci_sim.context import PolicyEngine, Subject
from wci_sim.dom import PASSWORD_MASK, CustomEvent, Document, Element, InputElement, Navigation, urls
from wci_sim.dom.document import ActsAs
from wci_sim.errors import ContextError, LimitError, OffSiteError, PolicyError, RequestError, UsageError
from wci_sim.forks import Cache, Forkable, Shallow, Shared
from wci_sim.net import OffSiteRedirectError, without_credentials
from wci_sim.spec.frames import find_node, id_prefix
from wci_sim.spec.handles import id_for
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.live_state import merge_state, write_live_states
from wci_sim.spec.results import ActionResult, NavigationResult, SideEffect, StateChange
from wci_sim.spec.roster import is_wci_node
from wci_sim.spec.verbs import FITS_AS
from wci_sim.spec.wire import State

if TYPE_CHECKING:
    from wci_sim.bridge.guarded_person import GuardedPerson

Subscriber = TypeVar("Subscriber")

_Passed = tuple[PolicyEngine, list[Subject]]
"""A policy that allows an action, and what it was told that the action works on."""


class Browser:
    """What stands behind a page. This one has no site, so a navigation stays in `document.pending_navigation`."""

    def pause(self, document: Document) -> None:
        """Let the page get on with its tasks, in the middle of a person's action."""
        document.fix_up_focus()

    def wait_while(self, condition: Callable[[], bool], seconds: float) -> None:
        """Let up to that much time pass, for as long as the condition holds and the page has something to do."""

    def finish_reacting(self, document: Document) -> Document:
        """Let the page finish reacting to what was just done to it. Gives the page whose navigation comes of that."""
        document.fix_up_focus()
        return document

    def policy_of(self, document: Document) -> PolicyEngine | None:
        """That of the origin of a frame's page."""
        return None

    def follow(self, document: Document, navigation: Navigation) -> NavigationResult | None:
        """Carry out a navigation that the document asked for."""
        document.pending_navigation = navigation
        return None


class WciBridge(Shorthands, Forkable):
    """Carries out actions on one document. A `Session` has its own."""

    _history: Shallow[deque[ActionResult]]
    _state_subscribers: Shared[tuple[Callable[[dict[str, Any]], object], ...]]
    _result_subscribers: Shared[tuple[Callable[[ActionResult], object], ...]]
    _notifying_depth: Cache[int]
    person_class: "Shared[type[GuardedPerson] | None]" = None
    hides_markers = True
    """Whether the marker at the end of a list is out of view until that is scrolled."""

    def __init__(
        self,
        document: Document,
        policy: PolicyEngine | None = None,
        *,
        acts_as: ActsAs = "bridge",
        browser: Browser | None = None,
    ) -> None:
        if not isinstance(document, Document):
            advice = "pass its owner_document" if isinstance(document, Element) else "use parse_html"
            raise UsageError(f"a bridge needs a document, not {type(document).__name__}: {advice}")
        if acts_as not in FITS_AS:
            raise UsageError(f'acts_as is "person" or "bridge", not {acts_as!r}')
        self.document = document
        self.acts_as = acts_as
        self.policy: PolicyEngine | None = None
        self.set_policy(policy)
        self._browser = browser or Browser()
        self._history = deque(maxlen=limits.HISTORY)
        self._state_subscribers = ()
        self._result_subscribers = ()
        self._notifying_depth = 0

    @property
    def history(self) -> list[ActionResult]:
        """The latest results, oldest first."""
        return list(self._history)

    def set_policy(self, policy: PolicyEngine | None) -> None:
        """Hold later actions to this policy, or to none."""
        if not isinstance(policy, PolicyEngine | None):
            raise UsageError(f"a policy is a PolicyEngine(context), not {type(policy).__name__}")
        if policy is not None and policy.clock is None:
            policy.clock = self.document.clock
        self.policy = policy

    def on_state_change(self, callback: Callable[[dict[str, Any]], object]) -> Callable[[], None]:
        """Call back with `{nodeId, action, stateAfter}` after each success. Returns what stops that."""
        self._state_subscribers += (callback,)
        return lambda: setattr(self, "_state_subscribers", _without(self._state_subscribers, callback))

    def on_result(self, callback: Callable[[ActionResult], object]) -> Callable[[], None]:
        """Call back with every result. Returns what stops that."""
        self._result_subscribers += (callback,)
        return lambda: setattr(self, "_result_subscribers", _without(self._result_subscribers, callback))

    def dispatch(self, request: Request) -> ActionResult:
        """Nothing in a request makes this raise. An exception from your own listener or app does propagate."""
        document = self.document
        node_id, action, value, malformed = read_request(request)
        node_id = id_for(document, node_id) if "@" in node_id else node_id
        if action == "drag" and isinstance(value, str):
            value = id_for(document, value)
        result = ActionResult(False, node_id, action, value)
        index = NodeIndex.of(document)
        element = find_node(document, node_id) if document.has_frames or index.located else index.find(node_id)
        if value is not None and value != "" and isinstance(element, InputElement) and element.holds_secret:
            if action != "press" or may_type(value):
                element.keep_secret(as_text(value) or "")
                result.value = PASSWORD_MASK
        elif action == "navigate" and isinstance(value, str):
            result.value = without_credentials(value)
        try:
            if malformed is not None:
                raise malformed
            if element is None:
                self._refuse_absent(node_id, action)
            self._carry_out(index, element, value, result)
        except Refusal as refusal:
            result.error = refusal.error
            if value not in (None, "") and may_have_missed_a_password(document, element, action):
                result.value = PASSWORD_MASK
        if secrets := document.secrets:
            mask_result(result, secrets)
        result.timestamp = timestamp(document.clock.now())
        self._history.append(result)
        if self._result_subscribers:
            self._notify(self._result_subscribers, result)
        return result

    def _refuse_absent(self, node_id: str, action: str) -> NoReturn:
        for document in self.document.documents() if self.acts_as == "person" else ():
            hidden = NodeIndex.of(document).hidden_node(node_id.removeprefix(id_prefix(document)))
            if hidden is not None:
                from wci_sim.bridge.person_verbs import check_within_reach

                check_within_reach(hidden, action)
        raise guards.unknown_node(self.document, node_id)

    def policy_for(self, document: Document) -> PolicyEngine | None:
        """That of the page, or of the origin of one of its frames."""
        is_own = document is self.document or document.has_origin_of(self.document)
        return self.policy if is_own else self._browser.policy_of(document)

    def _watch_all_frames(self, target: Element) -> list[Callable[[], list[SideEffect]]]:
        return [NodeIndex.of(each).watch(target) for each in self.document.documents()]

    def _check_policies(self, element: Element, action: str, value: Any) -> list[_Passed]:
        """To a page, an action in a frame of another origin is one on the `iframe`. The frame's policy comes last."""
        passed, document = [], element.owner_document
        while (frame := document.frame_element) is not None:
            inner, document = document, frame.owner_document
            if not inner.has_origin_of(document) and (policy := self.policy_for(document)) is not None:
                passed.append((policy, guards.check_policy(policy, NodeIndex.of(document), frame, "focus", None)))
        if (policy := self.policy_for(document := element.owner_document)) is not None:
            set_off: Iterable[tuple[Element, str]] = ()
            if self.acts_as == "person":
                from wci_sim.bridge import person_verbs

                set_off = person_verbs.set_off_by(element, action, value)
            passed.append(
                (policy, guards.check_policy(policy, NodeIndex.of(document), element, action, value, set_off))
            )
        return passed

    def _carry_out(self, index: NodeIndex, element: Element, value: Any, result: ActionResult) -> None:
        document, action = element.owner_document, result.action
        passed: Sequence[_Passed] = ()
        if document is not self.document or (self.policy is not None and self.policy.has_rules):
            passed = self._check_policies(element, action, value)
        guards.check_precondition(element)
        is_located = result.node_id in index.located
        if self.acts_as == "person" or (is_located and action != "upload"):
            from wci_sim.bridge import person_verbs

            person_verbs.check_within_reach(element, action)
        guards.check_verb(element, action, self.acts_as)

        write_live_states(document)
        index = index if document is self.document else NodeIndex.of(document)
        before, version = index.state_of(element), document.version
        watches = self._watch_all_frames(element) if self.document.has_frames else [index.watch(element)]
        document.pending_navigation = None
        try:
            patch, result.navigation = self._perform(document, element, action, value, passed)
            if callable(patch):
                patch = patch(element)
                document.control_changes.pop(element, None)
            is_read = document.version == version and not index.infers
            if is_located and not is_wci_node(element):
                after = before | patch  # Nothing is written on it.
            else:
                after = (merge_state if is_read else index.merge_state)(element, patch, before)
            for each, its_subjects in passed:
                each.commit(its_subjects)
            if self._announce(element, result, after):
                result.navigation = self._follow_after_success(document) or result.navigation
        except BaseException as error:
            document.pending_navigation = None
            if isinstance(error, RefusalAfterSending | Interruption) or not isinstance(error, Refusal):
                for each, its_subjects in passed:
                    each.use_confirmations(its_subjects)  # or one consent would place the order twice
            raise
        finally:
            effects: list[SideEffect] = []
            for end in watches:
                effects += end()
        result.success, result.state_change = True, StateChange(before, after)
        if effects:
            result.side_effects = effects[: limits.SIDE_EFFECTS]

    def _perform(
        self, document: Document, element: Element, action: str, value: Any, passed: Sequence[_Passed]
    ) -> tuple[Patch, NavigationResult | None]:
        try:
            if self.acts_as == "bridge":
                patch = PERFORM[action](element, value)
            else:
                from wci_sim.bridge import guarded_person, person_verbs

                subjects = next((its for each, its in reversed(passed) if each is self.policy_for(document)), [])
                make_person = self.person_class or guarded_person.GuardedPerson
                with make_person(element, subjects, self.policy_for, self._browser) as person:
                    patch = person_verbs.PERFORM[action](person, element, value)
        except Interruption:
            document.pending_navigation = None
            self._browser.finish_reacting(document)
            raise
        except InvalidForm:
            if (navigation := self._finish_and_follow(document)) is None:
                raise
            return {"clicked": True} if action == "click" else {}, navigation
        return patch, self._finish_and_follow(document)

    def _finish_and_follow(self, document: Document) -> NavigationResult | None:
        """Let the page finish reacting, and go where it then asks to."""
        document = self._browser.finish_reacting(document)
        navigation = document.pending_navigation
        if navigation is None:
            return None
        document.pending_navigation = None
        if not urls.is_http(navigation.url):
            if navigation.is_submission and not navigation.url.startswith("javascript:"):
                message = f"The form points to {quoted(navigation.url)}, so nothing was sent."
                raise Refusal("ACTION_NOT_SUPPORTED", message, "Only a form with an http or https action can be sent.")
            return None
        try:
            return self._browser.follow(document, navigation)
        except PolicyError as error:
            raise Refusal(error.code, str(error), error.hint) from None
        except (RequestError, ContextError, LimitError) as error:
            raise _refusal_for(error, navigation) from None

    def _follow_after_success(self, document: Document) -> NavigationResult | None:
        """What listeners of the bridge's own events ask for cannot undo the success that they were told of."""
        if document.top_document is self.document:
            with suppress(Refusal):
                return self._finish_and_follow(document)
        return None

    def _announce(self, element: Element, result: ActionResult, after: State) -> bool:
        """Tell whoever listens; False if nobody does."""
        document, emits = element.owner_document, element.attr("data-wci-emit")
        if not (self._state_subscribers or document.hears("wci:state-change") or (emits and document.hears(emits))):
            return False
        write_live_states(document)
        detail = {"nodeId": result.node_id, "action": result.action, "stateAfter": dict(after)}
        if emits:
            element.dispatch_event(CustomEvent(emits, detail={**detail, "value": result.value}, bubbles=True))
        origin = element if element.is_connected else document
        origin.dispatch_event(CustomEvent("wci:state-change", detail=detail, bubbles=True))
        self._notify(self._state_subscribers, document.secrets.mask_json(detail))
        return True

    def _notify(self, subscribers: Sequence[Callable[[Any], object]], news: object) -> None:
        if self._notifying_depth >= limits.NESTED_DISPATCHES:
            raise LimitError(f"a bridge's subscribers dispatched actions over {limits.NESTED_DISPATCHES} deep")
        self._notifying_depth += 1
        try:
            for callback in subscribers:
                callback(news)
        finally:
            self._notifying_depth -= 1


def dispatch_action(request: Request, document: Document) -> ActionResult:
    """Carry out one action on a document, with no history or policy."""
    return WciBridge(document).dispatch(request)


def _refusal_for(error: Exception, navigation: Navigation) -> Refusal:
    is_off_site = isinstance(error, OffSiteError)
    if navigation.method == "POST" and (not is_off_site or isinstance(error, OffSiteRedirectError)):
        hint = "The form was sent, and the site may have acted on it. Find out before you send it again."
        return RefusalAfterSending("ACTION_NOT_SUPPORTED" if is_off_site else "UNKNOWN_ERROR", f"{error}.", hint)
    if is_off_site:
        kind = RefusalAfterSending if isinstance(error, OffSiteRedirectError) else Refusal
        return kind("ACTION_NOT_SUPPORTED", f"{error}.", "Stay on this site. Do not retry.")
    return Refusal("UNKNOWN_ERROR", f"{error}.", "Look at the page again, and retry later.")


def _without(subscribers: Sequence[Subscriber], leaving: Subscriber) -> tuple[Subscriber, ...]:
    return tuple(each for each in subscribers if each is not leaving)
