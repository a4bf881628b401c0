"""What an app stores: snapshots that give each fork its own data, and copies that keep the real data from harm."""

from wci_sim.state.branches import Branch, Store, branch_for, branching_off

__all__ = ["Branch", "Store", "branch_for", "branching_off"]
