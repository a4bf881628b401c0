"""How two nodes stand to each other: https://dom.spec.whatwg.org/#dom-node-comparedocumentposition"""

from wci_sim.dom.node import Node
from wci_sim.dom.serializing import serialize_children, serialize_node

DISCONNECTED, PRECEDING, FOLLOWING, CONTAINS, CONTAINED_BY, IMPLEMENTATION_SPECIFIC = 1, 2, 4, 8, 16, 32


def compare_document_position(node: Node, other: Node) -> int:
    if node is other:
        return 0
    if node.get_root_node() is not other.get_root_node():
        return DISCONNECTED | IMPLEMENTATION_SPECIFIC | FOLLOWING
    if other.contains(node):
        return CONTAINS | PRECEDING
    if node.contains(other):
        return CONTAINED_BY | FOLLOWING
    return PRECEDING if other.tree_position() < node.tree_position() else FOLLOWING


def is_equal_node(node: Node, other: Node | None) -> bool:
    """Whether both have the same markup. Unlike in the standard, the order of attributes counts."""
    is_holder = node.node_type in (Node.DOCUMENT_NODE, Node.DOCUMENT_FRAGMENT_NODE)
    serialize = serialize_children if is_holder else serialize_node
    return other is not None and node.node_type == other.node_type and serialize(node) == serialize(other)
