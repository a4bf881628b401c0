"""Speed, measured beside the alternatives in one run. docs/performance.md has the method and the figures."""
