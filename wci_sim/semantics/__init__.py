"""What an element is to an agent, going by native semantics, ARIA and the structure of forms."""
