"""The one object that most programs use."""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from functools import lru_cache, partial
from os import PathLike
from typing import TYPE_CHECKING, Any, Self, TypeVar, Unpack

import msgspec

from wci_sim.bridge import Request, Shorthands, WciBridge
from wci_sim.clock import Clock, deadline
from wci_sim.context import PolicyEngine, SiteContext
from wci_sim.distiller import DistilOptions, Rendered, ViewDiff, WciDistiller, diff_views
from wci_sim.dom import Document, urls
from wci_sim.dom.css.screen import DEFAULT_VIEWPORT, Screen, checked_viewport
from wci_sim.dom.document import ActsAs
from wci_sim.dom.events import Callback
from wci_sim.dom.parsing import Parser, check_parser
from wci_sim.errors import RateLimitError, UsageError
from wci_sim.forks import Forkable, Shared, forked
from wci_sim.masking import Secrets
from wci_sim.net import Client, CookieJar, SentRequest, SiteSource
from wci_sim.session import waiting
from wci_sim.session.backlog import Backlog
from wci_sim.session.finders import Finders
from wci_sim.session.last_views import LastViews
from wci_sim.session.origins import Origins, Question
from wci_sim.session.recorder import Recorder
from wci_sim.session.tab import Tab
from wci_sim.session.trace import Trace
from wci_sim.spec.results import ActionResult, EvaluationResult, NavigationResult, WaitResult
from wci_sim.spec.wire import SiteSummary, WciView

if TYPE_CHECKING:
    from wci_sim.scripts import Scripts
    from wci_sim.session.locators import Locator
    from wci_sim.state import Branch

Moved = TypeVar("Moved", bound=NavigationResult | WaitResult)

_NO_BRANCH = nullcontext()


class Session(Shorthands, Finders, Forkable):
    """A visit to a WSGI or ASGI app, a folder, a file, a `{path: text}` dict or a live `https://origin`."""

    _site: Shared[Any]
    branch: "Branch | None" = None
    """With `state`, this session's version of the app's data. Your queries see it in `with session.branch:`."""

    def __init__(
        self,
        site: SiteSource,
        *,
        state: object = None,
        base_url: str | None = None,
        parser: Parser = "native",
        annotate: bool = False,
        scripts: bool = False,
        init_scripts: Iterable[str | PathLike[str]] = (),
        script_limits: Mapping[str, float] | None = None,
        acts_as: ActsAs | None = None,
        styles: bool | None = None,
        viewport: tuple[int, int] = DEFAULT_VIEWPORT,
        context: SiteContext | bool = True,
        throttle: bool = True,
        allow_origins: Iterable[str] = (),
        routes: Mapping[str, SiteSource] | None = None,
        clock: Clock | None = None,
        is_signed_in: Question | None = None,
        human_agrees: Question | None = None,
    ) -> None:
        check_parser(parser)
        screen = Screen(*checked_viewport(viewport), bool(scripts))
        reads_sheets = bool(annotate or scripts) if styles is None else styles
        settings = None
        if scripts:
            from wci_sim.scripts import Settings

            settings = Settings.read(init_scripts, script_limits)
        elif init_scripts or script_limits:
            raise UsageError("init_scripts and script_limits need scripts=True, or --scripts")
        self._site = site
        allowed = (allow_origins,) if isinstance(allow_origins, str) else tuple(allow_origins)
        client = Client(site, base_url=base_url, allow_origins=allowed, routes=routes, clock=clock)
        origins = Origins(client, context, is_signed_in, human_agrees)
        usual: ActsAs = "person" if annotate else "bridge"
        acts_as = usual if acts_as is None else acts_as
        self._tab = Tab(
            client,
            origins,
            parser,
            acts_as=acts_as,
            annotates=annotate,
            screen=screen,
            reads_sheets=reads_sheets,
            scripts=settings,
        )
        self._throttles = throttle
        self._last_views = LastViews()

        own, others = self._tab.origin, tuple(map(urls.origin, allowed))
        routed = tuple(urls.origin(route.live_address) for route in client.routes if route.live_address)
        self.live_origins = (own, *others, *routed) if client.is_live else routed
        """The origins whose requests go over the network."""
        options: dict[str, Any] = {"annotate": annotate, "scripts": scripts, "parser": parser, "throttle": throttle}
        options |= {} if context is True else {"context": False}
        options |= {} if acts_as == usual else {"acts_as": acts_as}
        options |= {} if styles is None else {"styles": styles}
        options |= {} if screen[:2] == DEFAULT_VIEWPORT else {"viewport": screen[:2]}
        options |= {"init_scripts": settings.init_scripts} if settings and settings.init_scripts else {}
        options |= {"script_limits": dict(script_limits)} if script_limits else {}
        options |= {"routes": tuple(route.address for route in client.routes)} if routes else {}
        place = {} if client.is_live else {"base_url": base_url and client.base_url, "allow_origins": others}
        self.trace = Trace(own, options | place, client.secrets)
        for source in settings.init_scripts if settings else ():
            self._learn_credentials(source)
        self._recorder = Recorder(self._tab, self.trace)
        self.backlog = Backlog(self._tab)
        """Problems and dialogs that came between steps. The next result gets them, unless you `take()` them."""
        if state is not None:
            from wci_sim.state import branch_for

            try:
                self.branch = branch_for(state)
            except BaseException:
                self.close()
                raise

    def __enter__(self) -> Self:
        self._activate_data()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """End the visit. An app's lifespan ends once the session and all its forks are closed."""
        branch, self.branch = self.branch, None
        try:
            self._tab.close()
        finally:
            if branch is not None:
                branch.release()

    def fork(self) -> Self:
        """An independent copy of the page, cookies, clock and history and, with `state`, of the app's data."""
        clock = self._tab.client.clock
        self._tab.finish_annotating()
        twin = forked(self, (clock, clock.fork()))
        if self.branch is not None:
            twin.branch = self.branch.fork()
        return twin

    def _activate_data(self) -> None:
        if self.branch is not None:
            self.branch.activate()

    # Where it stands

    @property
    def site(self) -> Any:
        """What the session was given, such as the app, whose data a test may want to read."""
        self._activate_data()
        return self._site

    @property
    def document(self) -> Document:
        """The current page's DOM."""
        self._activate_data()
        self._tab.finish_annotating()
        return self._tab.page.document

    @property
    def url(self) -> str:
        """The page's address, with any password that a form put there masked."""
        return self._tab.client.secrets.mask(self._tab.bridge.document.url)

    @property
    def start_url(self) -> str:
        """The site's first page."""
        return self._tab.client.start_url

    @property
    def status(self) -> int:
        """The HTTP status of the current page."""
        return self._tab.page.status

    @property
    def method(self) -> str:
        """The HTTP method of the request that loaded the page, which a reload sends again."""
        return self._tab.page.request.method

    @property
    def requests(self) -> list[SentRequest]:
        """The latest requests and redirects, oldest first. Those that look for context files are left out."""
        return self._tab.client.requests

    @property
    def request_count(self) -> int:
        """How many requests there have been, including those that `requests` no longer holds."""
        return self._tab.client.sent_count

    @property
    def cookies(self) -> CookieJar:
        """The cookies. Iterate over them to read them."""
        return self._tab.client.cookies

    @property
    def secrets(self) -> Secrets:
        """The passwords, card numbers and codes met so far. `secrets.mask(text)` keeps them out of your own logs."""
        return self._tab.client.secrets

    @property
    def clock(self) -> Clock:
        """Virtual, unless the site is live or you gave another."""
        return self._tab.client.clock

    @property
    def bridge(self) -> WciBridge:
        """The bridge on the current page, for its `on_result` and `on_state_change`."""
        self._activate_data()
        self._tab.finish_annotating()
        return self._tab.bridge

    @property
    def annotates(self) -> bool:
        """Whether annotations are derived for plain HTML."""
        return bool(self.trace.options["annotate"])

    @property
    def acts_as(self) -> ActsAs:
        """`person`, which uses a mouse and keyboard, or `bridge`, which sets values and fires events directly."""
        return self._tab.bridge.acts_as

    @property
    def history(self) -> list[ActionResult]:
        """The results of the latest actions, oldest first."""
        return self._tab.bridge.history

    @property
    def policy(self) -> PolicyEngine:
        """The policy of the current page's origin or, before a page is open, of the site's own."""
        self._trace_decisions()
        return self._tab.policy

    def policy_of(self, origin: str) -> PolicyEngine:
        """The policy of any origin, such as a frame's."""
        if not urls.is_http(url := urls.resolve(origin, None) or ""):
            raise UsageError(f'policy_of takes an origin such as "https://pay.example", not {origin!r}')
        policy = self._tab.origins.policy(urls.origin(url))
        self._trace_decisions()
        return policy

    def _trace_decisions(self) -> None:
        tab, add = self._tab, self.trace.add_plain
        for origin, policy in tab.origins.policies.items():
            policy.on_decision = add if policy is tab.policy else partial(add, origin=origin)

    @property
    def scripts(self) -> "Scripts | Any":
        """The errors, console, dialogs and storage of the pages' scripts. It is None without `scripts=True`."""
        return self._tab.runner.scripts

    @property
    def context(self) -> SiteContext:
        """What the current origin's wci.txt, wci.json and wci.md say."""
        return self._tab.origins.context(urls.origin(self._tab.page.document.url))

    # Moving

    def open(self, url: str | None = None, *, as_agent: bool = False) -> NavigationResult:
        """Go to a URL, which may be relative to the site; by default, to its first page.

        With `as_agent`, the site's policy applies, and a refusal raises `PolicyError`.
        """
        if not isinstance(url, str | None):
            raise UsageError(f'open takes a URL such as "/cart", not {type(url).__name__}')
        target = self.start_url if url is None else url
        return self._move("open", target, partial(self._tab.open, target, as_agent=as_agent), as_agent=as_agent)

    def back(self, *, as_agent: bool = False) -> NavigationResult:
        """Go back one step in the tab's history."""
        return self._move("back", True, partial(self._tab.back, as_agent=as_agent), as_agent=as_agent)

    def reload(self, *, as_agent: bool = False) -> NavigationResult:
        """Load the page again. If it answered a form, the form is sent again."""
        return self._move("reload", True, partial(self._tab.reload, as_agent=as_agent), as_agent=as_agent)

    def wait(self, seconds: float) -> WaitResult:
        """Let time pass, and run the timers and refreshes that fall due."""
        deadline(self.clock, seconds)  # A wait that cannot be made is no step.
        return self._move("wait", seconds, partial(self._pass_time, seconds))

    def wait_for(self, text: "str | Locator", *, timeout: float = 5) -> WaitResult:
        """Wait until the page shows a locator's match, or a text in any letter case. Raises `WaitError` if not."""
        if isinstance(text, Finders):
            return text.wait_for(timeout=timeout)
        if not (isinstance(text, str) and text.strip()):
            raise UsageError('wait_for takes a text such as "Saved", or a locator')
        deadline(self.clock, timeout)
        return self._move("wait_for", text, partial(waiting.wait_for, self._tab, text, timeout), timeout=timeout)

    def evaluate(self, source: str) -> Any:
        """Run JavaScript in the page, and give its value as JSON data. A function is called, and a promise awaited.

        Raises `JavaScriptError` if it throws. Any problems or dialogs that it causes are in the next result.
        """
        if not isinstance(source, str):
            raise UsageError(f"evaluate takes JavaScript in a string, not {type(source).__name__}")
        if self.scripts is None:
            raise UsageError("evaluate needs scripts=True, or --scripts")
        self._learn_credentials(source)
        result = self._move("evaluate", source, lambda: EvaluationResult(value=self._tab.evaluate(source)))
        self.backlog.add(result)
        value, result.value = result.value, None  # The trace keeps the result.
        return value

    def _learn_credentials(self, source: str) -> None:
        from wci_sim.session.credentials import credentials_in

        for credential in credentials_in(source, self._tab.bridge.document.serialize):
            self.secrets.add(credential.value, credential.name, self._tab.bridge.document.serialize)

    def _catch_up(self) -> None:
        self._activate_data()
        self._recorder.catch_up()

    def _pass_time(self, seconds: float) -> WaitResult:
        self._tab.wait(seconds)
        return WaitResult()

    def _move(
        self, kind: str, argument: object, go: Callable[[], Moved], *, as_agent: bool = False, **more: object
    ) -> Moved:
        step = {kind: argument, **more} | ({"as_agent": True} if as_agent and self._tab.origins.restricting else {})
        with self.branch or _NO_BRANCH:
            return self._recorded_move(step, go, may_stay=kind not in ("open", "reload") or "#" in str(argument))

    def _recorded_move(self, step: dict[str, object], go: Callable[[], Moved], *, may_stay: bool) -> Moved:
        self._trace_decisions()
        recorder = self._recorder
        if self.scripts is not None and self._tab.frame.shown is not None:
            recorder.catch_up()
        recorder.add_idle_time()
        if may_stay:
            self._tab.finish_annotating()
        begun = recorder.begin(self.backlog.catch_up(), may_stay=may_stay)
        try:
            result = go()
        except BaseException as error:
            recorder.end_move(begun, step, error)
            self.backlog.end_step(None)
            raise
        recorder.end_move(begun, step, result)
        self.backlog.end_step(result)
        return result

    # Acting

    def on(self, selector: str, type: str, handler: Callback) -> None:
        """Call `handler(event)` for events on the elements that match, on this page and every later one."""
        self._tab.on(selector, type, handler)

    def dispatch(self, request: Request) -> ActionResult:
        """Carry out `{nodeId, action, value}`. A refusal is a result, not an exception."""
        if self.branch is None:
            return self._recorded_action(request)
        with self.branch:
            return self._recorded_action(request)

    def _recorded_action(self, request: Request) -> ActionResult:
        tab, recorder = self._tab, self._recorder
        recorder.catch_up()
        if tab.annotates:
            tab.finish_annotating()
        recorder.add_idle_time()
        if tab.policy.has_rules and self._throttles and 0 < (delay := tab.policy.action_delay()) < math.inf:
            self.backlog.add(self.wait(delay))
        if tab.policy.has_rules or len(tab.origins.policies) > 1:
            self._trace_decisions()
        begun = recorder.begin(self.backlog.catch_up(), request)
        try:
            result = tab.bridge.dispatch(request)
        except BaseException as error:
            recorder.end_action(begun, request, error)
            self.backlog.end_step(None)
            raise
        recorder.end_action(begun, request, result)
        self.backlog.end_step(result)
        return result

    def _then(self, method: str, argument: object, **options: Any) -> "Locator":
        from wci_sim.session.locators import Locator

        return Locator(self)._then(method, argument, **options)

    # Looking

    def distil(self, **options: Unpack[DistilOptions]) -> WciView:
        """The page's nodes as objects. The options are those of `WciDistiller`."""
        return msgspec.json.decode(self.distil_json(**options), type=WciView)

    def distil_json(self, *, indent: int | None = 2, **options: Unpack[DistilOptions]) -> str:
        """The page's nodes as the protocol's JSON."""
        text = self._prepare_to_look(options).distil_json(self.document, indent=indent)
        self._last_views.remember(options, text)
        return text

    def distil_markdown(self, **options: Unpack[DistilOptions]) -> str:
        """The page's nodes as the protocol's Markdown tables."""
        return self.render("markdown", **options).text

    def distil_compact(self, **options: Unpack[DistilOptions]) -> str:
        """The page's nodes, a line each."""
        return self.render("compact", **options).text

    def distil_outline(self, *, changes: bool = False, **options: Unpack[DistilOptions]) -> str:
        """The page as a person reads it. With `changes`, only what differs from the last outline of the same page."""
        return self.render("outline", changes=changes, **options).text

    def render(self, format: str = "json", *, changes: bool = False, **options: Unpack[DistilOptions]) -> Rendered:
        """A view in a format given by name, with what it holds and what was cut."""
        if format == "outline":
            if changes:
                options["since"] = self._last_views.last_outline(options)
            rendered = self._prepare_to_look(options).render(self._tab.page.document, format)
            self._last_views.remember_outline(options, rendered)
            return rendered
        if changes:
            raise UsageError("only an outline can be given as its changes: for other formats, use distil_changes")
        rendered = self._prepare_to_look(options).render(self.document, format)
        self._last_views.remember(options, rendered.as_json)
        return rendered

    def distil_changes(self, **options: Unpack[DistilOptions]) -> ViewDiff:
        """What has changed since the last view that listed nodes, with the same scope and filters."""
        earlier = self._last_views.last(options)
        view = self.distil(**options)
        return diff_views(earlier or msgspec.structs.replace(view, nodes=[]), view)

    def _prepare_to_look(self, options: DistilOptions) -> WciDistiller:
        self._catch_up()
        tab = self._tab
        if (policy := tab.policy).has_rules:
            if delay := policy.distil_delay():
                if not self._throttles or math.isinf(delay):
                    raise RateLimitError(f"the site's limit on distils is used up for the next {delay:g} seconds")
                self.backlog.add(self.wait(delay))
            policy.count_distil()
        if not options:
            return _usual_distiller(tab.page.site_summary)
        options.setdefault("site_context", tab.page.site_summary)
        return WciDistiller(**options)


@lru_cache(maxsize=8)
def _usual_distiller(site: SiteSummary | None) -> WciDistiller:
    return WciDistiller(site_context=site)
