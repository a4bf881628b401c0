"""The protocol's vocabulary: annotations, scope chains, and the types that cross the wire."""
