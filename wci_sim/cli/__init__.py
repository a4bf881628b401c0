"""The `wci-sim` command. Exit 0 is success, 1 a finding or failed step, 2 bad usage or input."""

from importlib import import_module
from typing import Any

import click

from wci_sim.cli.output import say
from wci_sim.errors import WciError

_COMMANDS = ("distil", "run", "fuzz", "annotate", "validate", "init", "bench", "eval", "mcp")


class _Commands(click.Group):
    """Imports a command only when it is asked for, and gives bad input one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = "distil" if cmd_name == "distill" else cmd_name
        return getattr(import_module(f"{__name__}.{name}"), name) if name in _COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except WciError as error:
            say(f"error: {error}")
            ctx.exit(2)


@click.group("wci-sim", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="wci-sim")
def main() -> None:
    """Run web agents against pages without a browser."""
