"""`wci-sim distil`"""

from pathlib import Path
from typing import Any

import click

from wci_sim.cli.inputs import names_a_file, read_file, session_options, site_maker, tokenizer_option
from wci_sim.cli.output import emit, out_option, prints_set_aside, say
from wci_sim.distiller import FORMAT_NAMES, DistilOptions, WciDistiller, estimate_tokens, require_scope
from wci_sim.distiller.tokenizer import Tokenizer
from wci_sim.dom import Document, parse_html
from wci_sim.dom.css.screen import Screen
from wci_sim.dom.parsing import DEFAULT_URL
from wci_sim.errors import RequestError, UsageError
from wci_sim.importing import users_code
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.wire import ROLES, SiteSummary


@click.command()
@click.argument("page")
@click.option("--format", "format_name", type=click.Choice(FORMAT_NAMES), default="json", show_default=True)
@click.option("--scope", help="Only the nodes in this scope.")
@click.option("--max-nodes", type=click.IntRange(0), default=128, show_default=True)
@click.option("--max-tokens", type=click.IntRange(0), help="Keep as many nodes as fit, or cut an outline into parts.")
@tokenizer_option
@click.option("--part", type=click.IntRange(1), default=1, help="Which part of an outline.")
@click.option("--find", metavar="TEXT", help="Only the passages of an outline that hold this.")
@click.option("--links", is_flag=True, help="Give each link's address in an outline.")
@click.option("--max-priority", type=click.IntRange(1, 5), default=5, help="Leave out less important nodes.")
@click.option("--role", "roles", type=click.Choice(ROLES), multiple=True, help="Only nodes with this role.")
@click.option("--include-hidden", is_flag=True, help="Also the nodes marked data-wci-hidden.")
@click.option("--no-state", "include_state", is_flag=True, default=True, flag_value=False, help="Empty every state.")
@out_option
@session_options
@prints_set_aside()
def distil(page: str, format_name: str, out: Path | None, tokenizer: str | None, **given: Any) -> None:
    """Print the view of PAGE: a file, - for standard input, or the first page of any other SITE."""
    if out is not None and names_a_file(page) and out.resolve() == Path(page).resolve():
        raise UsageError(f"--out would replace {page} with its own view")
    view_options: Any = {name: given.pop(name) for name in DistilOptions.__annotations__ if name in given}
    count = view_options["token_counter"] = Tokenizer(tokenizer) if tokenizer else estimate_tokens
    document, site = _read_file(page, given) if names_a_file(page) else _open_site(site_maker(page)(), given)
    # An outline needs no ids, which take most of the annotator's time.
    needs_nodes = format_name != "outline" or not given["annotate"]
    if view_options["scope"]:
        require_scope(document, view_options["scope"], format_name)
    view_options.update(roles=view_options["roles"] or None, site_context=site)
    view = WciDistiller(**view_options).render(document, format_name)
    emit(view.text, out)

    budget = view_options["max_tokens"]
    if needs_nodes and not NodeIndex.of(document).ids:
        say("the page has no WCI nodes" + ("" if given["annotate"] else ": add --annotate to derive them"))
    if view.parts > 1:
        say(f"this is part {view.part} of {view.parts}: choose another with --part")
    elif view.cut_count:
        limit = "--max-nodes" if view.node_count == view_options["max_nodes"] else "--max-tokens"
        say(f"{view.cut_count} of {view.node_count + view.cut_count} nodes were cut by {limit}")
    elif view.notice:
        say(view.notice)
    if budget is not None and (tokens := count(view.text)) > budget:
        say(f"even at its smallest the view takes {tokens} tokens, over the budget of {budget}")


def _read_file(name: str, options: dict[str, Any]) -> tuple[Document, None]:
    """One page by itself, whose view has no site context."""
    if options["scripts"]:  # which need a site to load from
        return _open_site({"/": read_file(name)} if name == "-" else name, options)[0], None
    document = parse_html(read_file(name), url=options["base_url"] or DEFAULT_URL, parser=options["parser"])
    document.screen = Screen(*options["viewport"])
    document.ignores_sheets = not (options["annotate"] if options["styles"] is None else options["styles"])
    if not document.ignores_sheets:
        from wci_sim.cli.sheets import use_sheets_beside

        use_sheets_beside(document, name)
    document.acts_as = options["acts_as"] or ("person" if options["annotate"] else "bridge")
    if options["annotate"]:
        from wci_sim.annotator import Annotator

        Annotator.on(document)
    return document, None


def _open_site(site: Any, options: dict[str, Any]) -> tuple[Document, SiteSummary | None]:
    from wci_sim.session import Session

    with users_code("the site failed"), Session(site, **options) as session:
        answer = session.open()
        if answer.status >= 400 or session.url == "about:blank":
            raise RequestError(f"{answer.url} answered {answer.status}, with no page to distil")
        for problem in answer.problems:
            if problem.kind == "style":
                say(problem.message)
        for error in session.scripts.errors if session.scripts else ():
            say(f"script error: {error}")
        return session.document, session.context.summary(session.document.url)
