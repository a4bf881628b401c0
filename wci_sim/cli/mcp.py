"""`wci-sim mcp`"""

from typing import Any

import click

from wci_sim.cli.inputs import session_options, site_maker, tokenizer_option
from wci_sim.cli.output import say
from wci_sim.distiller import estimate_tokens
from wci_sim.distiller.tokenizer import Tokenizer
from wci_sim.importing import import_extra, users_code


@click.command()
@click.argument("site", required=False)
@click.option("--grant", "grants", metavar="SCOPE", multiple=True, help="The agent may act as you here; * for all.")
@tokenizer_option
@session_options
def mcp(site: str | None, grants: tuple[str, ...], tokenizer: str | None, **options: Any) -> None:
    """Serve SITE to an MCP client over standard input and output.

    SITE is a file, a folder, module:app, module:factory() or a URL. Without one, the model can open only the origins
    given with --allow-origin. Where the site's policy needs your consent, the client asks you for it.
    """
    import_extra("mcp.server.mcpserver", "mcp", "the MCP server")  # A module that the SDK has had since 2.0.
    from wci_sim.mcp_server import serve

    if site is None and not options["allow_origins"]:
        say("no page can be opened: give a SITE or --allow-origin")
    count_tokens = Tokenizer(tokenizer) if tokenizer else estimate_tokens
    with users_code(f"{site or 'the server'} failed"):
        serve(lambda: None if site is None else site_maker(site)(), grants, count_tokens, **options)
