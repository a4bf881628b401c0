"""One session, offered to a model as Model Context Protocol tools. It needs the `mcp` extra."""

from wci_sim.mcp_server.stdio import serve

__all__ = ["serve"]
