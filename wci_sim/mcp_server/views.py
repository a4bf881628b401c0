"""The tools that look at the page. Each gives its text, and notes to go beside it."""

import msgspec
from msgspec import UNSET

from wci_sim.agent.viewing import PART_TOKENS, default_format
from wci_sim.distiller import FORMATS, DistilOptions, Rendered, ViewDiff, WciDistiller, diff_views, require_scope
from wci_sim.distiller.budget import TokenCounter
from wci_sim.distiller.escaping import one_line
from wci_sim.mcp_server.catalogue import Distil, DistilChanges
from wci_sim.mcp_server.served import Allowance, ServedSession
from wci_sim.spec.wire import WciView

Noted = tuple[str, tuple[str, ...]]


class Views:
    def __init__(self, served: ServedSession, count_tokens: TokenCounter) -> None:
        self._served, self._count_tokens = served, count_tokens
        self._last_lists: dict[str, DistilOptions] = {}
        """Those with state, by scope. A diff at another size would report nodes as removed that were only cut."""
        self._last_outline: DistilOptions = {"max_tokens": PART_TOKENS, "token_counter": count_tokens}
        self._format: str | None = None
        self._seen: Rendered | None = None
        """The whole page as the model last saw it in that format, whether it asked or an action told it."""

    def whole(self, asked: Distil) -> Noted:
        session = self._served.ready_to_look()
        format = asked.format or ("outline" if asked.find or asked.part > 1 else default_format(session))
        if asked.scope:
            require_scope(session.document, asked.scope, format)
        usual_budget = PART_TOKENS if format == "outline" else None
        budget = usual_budget if asked.max_tokens is UNSET else asked.max_tokens
        options: DistilOptions = {
            "scope": asked.scope or None,
            "max_nodes": asked.max_nodes,
            "max_tokens": budget,
            "token_counter": self._count_tokens,
            "include_state": asked.include_state,
            "links": asked.links,
            "part": asked.part,
            "find": asked.find or None,
        }
        view = session.render(format, **options)
        self._note_shown(format, view, is_whole=not (asked.scope or asked.find) and asked.include_state)
        notes = []
        if format == "outline":
            self._last_outline = self._last_outline if asked.find else options
        elif asked.include_state:
            size = view.node_count if view.cut_count else asked.max_nodes
            self._last_lists[asked.scope] = {"scope": options["scope"], "max_nodes": size}
        if view.notice:
            limit = "maxNodes" if view.node_count == asked.max_nodes else "maxTokens"
            notes.append(view.notice + f" It was cut by {limit}: raise that, or give a scope." * bool(view.cut_count))
        if budget is not None and (tokens := self._count_tokens(view.text)) > budget:
            notes.append(f"Even at its smallest the view takes {tokens} tokens, which is over maxTokens.")
        return view.text, tuple(notes)

    def changes(self, asked: DistilChanges) -> Noted:
        session, scope = self._served.ready_to_look(), asked.scope or None
        format = asked.format or default_format(session)
        if scope:
            require_scope(session.document, scope, format)
        if format == "outline":
            options: DistilOptions = {**self._last_outline, "scope": scope, "part": asked.part}
            view = session.render(format, changes=True, **options)
            self._note_shown(format, view, is_whole=scope is None)
            return view.text, ()
        options = self._last_lists.get(asked.scope, {"scope": scope})
        diff = session.distil_changes(**options)
        view = WciDistiller(**options).render(session.document)
        self._note_shown(format, view, is_whole=scope is None)
        return _written(diff, view, session.document.title, format)

    def after_action(self, allowance: Allowance) -> tuple[str, ...]:
        """It is part of the action's answer, so it is not counted as a distil, and `changes` does not go by it."""
        if self._served.session.url == "about:blank":
            return ()
        session, seen = self._served.ready_to_look(allowance), self._seen
        if session.policy.distil_delay():
            return ("What changed is not shown, as the site's limit on distils is used up.",)
        format, site = self._format or default_format(session), session.context.summary(session.document.url)
        if format == "outline":
            options: DistilOptions = {**self._last_outline, "scope": None, "part": 1, "since": seen}
            view = WciDistiller(**options | {"site_context": site}).render(session.document, format)
            self._note_shown(format, view)
            return (view.text,)
        view = WciDistiller(**self._last_lists.get("", {}) | {"site_context": site}).render(session.document)
        self._note_shown(format, view)
        now = _decoded(view)
        diff = diff_views(_decoded(seen) if seen else msgspec.structs.replace(now, nodes=[]), now)
        text, notes = _written(diff, view, session.document.title, format)
        return text, *notes

    def _note_shown(self, format: str, view: Rendered, *, is_whole: bool = True) -> None:
        if is_whole or (format == "outline") != self._served.has_shown_outline:
            self._seen = view if is_whole else None
        self._format, self._served.has_shown_outline = format, format == "outline"


def _decoded(view: Rendered) -> WciView:
    return msgspec.json.decode(view.as_json(), type=WciView)


def _written(diff: ViewDiff, view: Rendered, page_title: str, format: str) -> Noted:
    unseen = view.cut_count
    notes = (f"{unseen} more nodes lie past the view's limit, and were not compared.",) if unseen else ()
    if format == "json":
        return msgspec.json.encode(diff.to_dict()).decode(), notes
    return _as_text(diff, page_title, format), notes


def _as_text(diff: ViewDiff, page_title: str, format: str) -> str:
    """What was removed and updated, and then the added nodes as a view in this format."""
    if diff.unchanged:
        return "No node of the view has changed."
    lines = [f"Removed: {_json(diff.removed)}"] if diff.removed else []
    lines += [f"Updated: {_json(each.id)} has {_json(each.changed)}" for each in diff.updated]
    if diff.added:
        layout = FORMATS[format]
        frame = WciView(
            wci_version=diff.wci_version,
            page_title=page_title,
            scope=diff.scope,
            distilled_at=diff.to_time,
            node_count=len(diff.added),
            nodes=[],
        )
        lines += ["Added:", layout.assemble(frame, layout.pieces(diff.added))]
    return "\n".join(lines)


def _json(value: object) -> str:
    # In a code span, where page text is no Markdown. Only a string can hold a backtick, so its escape is valid JSON.
    return "`" + one_line(msgspec.json.encode(value).decode()).replace("`", "\\u0060") + "`"
