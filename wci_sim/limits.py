"""Bounds on input and memory, each set above what real sites bring."""

PAGE_BYTES = 32 * 1024 * 1024
REDIRECTS = 20
JSON_DEPTH = 64
NESTED_DISPATCHES = 40
PATTERN_SECONDS = 1.0
HISTORY = 500
SIDE_EFFECTS = 64
LOGGED_REQUESTS = 1000
