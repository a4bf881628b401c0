"""One page's scripts, and the services that they call. It watches the document, and so follows it into a fork."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING

from wci_sim.dom import (
    CharacterData,
    Document,
    Element,
    Event,
    EventTarget,
    LiveState,
    Node,
    Observer,
    ParentNode,
    TextChange,
)
from wci_sim.forks import Forkable, Shared
from wci_sim.scripts.animations import Animations
from wci_sim.scripts.boxes import Boxes
from wci_sim.scripts.calls import Calls
from wci_sim.scripts.connections import Connections
from wci_sim.scripts.custom_elements import CustomElements
from wci_sim.scripts.engine import ScriptContext
from wci_sim.scripts.evaluation import Evaluation
from wci_sim.scripts.foreign import Foreign
from wci_sim.scripts.forms import Forms
from wci_sim.scripts.history import History
from wci_sim.scripts.images import Images
from wci_sim.scripts.listeners import Listeners
from wci_sim.scripts.loader import Loader
from wci_sim.scripts.modules import Modules
from wci_sim.scripts.mutations import Mutations
from wci_sim.scripts.network import Network
from wci_sim.scripts.policy_check import PolicyCheck
from wci_sim.scripts.read_ahead import ReadAhead
from wci_sim.scripts.remote_objects import RemoteObjects
from wci_sim.scripts.reporter import Reporter
from wci_sim.scripts.resources import RESOURCE_TAGS, Resources
from wci_sim.scripts.sheets import Sheets
from wci_sim.scripts.storage import Storage
from wci_sim.scripts.tasks import Tasks
from wci_sim.scripts.tree import Tree
from wci_sim.scripts.windows import Windows
from wci_sim.scripts.workers import Workers

if TYPE_CHECKING:
    from wci_sim.scripts.markup import Markup
    from wci_sim.scripts.runner import Runner


class Realm(Observer, Forkable):
    hears_detached = True
    runner: Shared[Runner]

    def __init__(self, runner: Runner, document: Document, number: int, owner: Realm | None = None) -> None:
        self.runner = runner
        self.owner = owner
        """For a worker, whoever has started it."""
        self.number = number
        """Which of the tab's pages and workers this is, in the order in which they began."""
        self.document = document
        self.failure: str | None = None
        """Why the scripts were stopped, until the runner has passed that on."""
        self.calls = Calls(self, ScriptContext(runner.settings.limits), RemoteObjects(document))
        self.animations = Animations(self)
        self.boxes = Boxes(self)
        self.connections = Connections(self)
        self.custom_elements = CustomElements(self)
        self.evaluation = Evaluation(self)
        self.foreign = Foreign(self)
        self.forms = Forms(self)
        self.history = History(self)
        self.images = Images(self)
        self.listeners = Listeners(self)
        self.loader = Loader(self)
        self.modules = Modules(self)
        self.mutations = Mutations(self)
        self.network = Network(self)
        self.read_ahead = ReadAhead(self)
        self.reporter = Reporter(self)
        self.policy_check = PolicyCheck(self)
        self.resources = Resources(self)
        self.sheets = Sheets(self)
        self.storage = Storage(self)
        self.tasks = Tasks(self)
        self.tree = Tree(self)
        self.windows = Windows(self)
        self.workers = Workers(self)
        document.observe(self)
        document.queue_event, document.announce_move = self._queue_event, self.history.announce_move
        document.dispatch_whole = self.listeners.dispatch_whole

    @cached_property
    def markup(self) -> Markup:
        from wci_sim.scripts.markup import Markup

        return Markup(self)

    @property
    def page(self) -> Realm:
        """Itself, unless it is a worker."""
        return self if self.owner is None else self.owner.page

    def with_partners(self) -> Sequence[Realm]:
        """Itself, and the other pages whose scripts may know its nodes."""
        partners = self.foreign.partners
        return [self, *filter(None, map(self.runner.realm_numbered, partners))] if partners else (self,)

    def now_ms(self) -> float:
        return round(self.document.clock.now() * 1000, 2)

    def run_until_idle(self) -> None:
        """Run the promise jobs, and every task that is due."""
        if self.calls.context.depth:
            return
        with self.calls.turn, self.tasks.due_now():
            while self.calls.can_run:
                self.run_jobs()
                self.history.run_javascript_urls()
                self.document.fix_up_focus()
                has_run = self.calls.context.may_have_jobs or self.tasks.run_next() or self.boxes.queue_reports()
                if not (has_run or self.connections.deliver() or self.animations.queue_events()):
                    break
        self.tree.sweep()
        self.calls.context.prepare_another(is_needed=self.document.pending_navigation is not None)

    def run_jobs(self) -> None:
        """https://html.spec.whatwg.org/multipage/webappapis.html#perform-a-microtask-checkpoint"""
        calls, context = self.calls, self.calls.context
        with calls.turn:
            while calls.can_run and not context.depth:
                if context.may_have_jobs or self.mutations.has_records or self.custom_elements.reactions:
                    calls.enter("deliverMutations", self.mutations.waiting(), runs_jobs=True)
                elif not self.document.signal_slot_changes():
                    break

    def stopped(self, reason: str) -> None:
        self.failure = f"{'a worker' if self.owner else 'the page'}'s scripts were stopped, because {reason}"
        self.reporter.record(self.failure)
        self.tasks.clear()
        self.connections.close_all()

    def attribute_changed(self, element: Element, name: str, old: str | None) -> None:
        if not name.startswith("data-wci-"):
            self.animations.log.attributes.setdefault((element, name), old)
        if name.startswith("on"):
            self.listeners.attribute_changed(element, name[2:])
        elif name in ("src", "srcset", "href") and element.local_name in RESOURCE_TAGS:
            self.resources.note(element)
        for realm in self.with_partners():
            realm.calls.remote.attribute_changed(element, name)
            realm.calls.live_lists.attribute_changed(name)
        self.mutations.attribute_changed(element, name, old)

    def children_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node], index: int) -> None:
        if parent.is_connected:
            for node in added or removed:
                if isinstance(node, Element):
                    (self.listeners.add_handlers if added else self.listeners.drop_handlers)(node)
                    if added:
                        self.animations.log.added[node] = None
                        self.resources.note_images(node)
                    if added and node.local_name in ("link", "style"):
                        self.resources.note(node)
                        self.modules.preload(node)
                    elif added and node.local_name == "meta":
                        self.history.take_up_refresh(node)
        self.show_change(parent, added, removed, index)

    def show_change(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node], index: int) -> None:
        """Have scripts see that a parent's children are not what they were."""
        for realm in self.with_partners():
            realm.calls.remote.children_changed(parent, added, removed)
            realm.calls.live_lists.children_changed(added or removed)
        self.mutations.children_changed(parent, added, removed, index)

    def slots_changed(self, host: Element) -> None:
        self.calls.remote.note_host(host)

    def text_changed(self, node: CharacterData, change: TextChange) -> None:
        for realm in self.with_partners():
            realm.calls.remote.text_changed(node)
        self.mutations.text_changed(node, change.old)

    def state_changed(self, element: Element, state: LiveState) -> None:
        for realm in self.with_partners() if state is LiveState.VALUE else ():
            realm.calls.remote.value_changed(element)

    def _queue_event(self, target: EventTarget, event: Event) -> None:
        # The history fires `hashchange` itself, with both addresses.
        if isinstance(target, Node):
            self.tasks.queue(_fire, target, event)


def _fire(realm: Realm, target: Node, event: Event) -> None:
    target.dispatch_event(copy(event))  # Forks share the one that waits.
