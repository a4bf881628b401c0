"""Makes the garbage collector answer to native memory, which it cannot see.

A document is a reference cycle of a few small objects that holds a large native tree. Left alone, the collector lets
hundreds of megabytes of dropped pages pile up before it runs.
"""

import gc

_SLACK_BYTES = 12 * 1024 * 1024


class Weight:
    """Counts for `size` bytes of markup while it lives. The tally is the process's, as the collector is."""

    _alive = 0
    _threshold = _SLACK_BYTES

    def __init__(self, size: int) -> None:
        self._size = size
        if Weight._alive > Weight._threshold:
            gc.collect()
            # Doubling keeps the cost linear for a program that does hold on to its pages.
            Weight._threshold = 2 * Weight._alive + _SLACK_BYTES
        Weight._threshold = min(Weight._threshold, 2 * Weight._alive + _SLACK_BYTES)
        Weight._alive += size

    def __del__(self) -> None:
        type(self)._alive -= self._size
