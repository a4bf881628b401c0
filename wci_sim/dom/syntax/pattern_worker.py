"""Compiles patterns. As a script, it answers each JSON line `[pattern, value, seconds]` with 1 for a mismatch or 0."""

from functools import lru_cache

from regress import Regex, RegressError

_MEMORY_BYTES = 1024**3
_FLAGS = "uv"  # JavaScript's "v" implies the strict syntax of "u"; regress must be told


@lru_cache(maxsize=256)
def compile_pattern(pattern: str) -> Regex | None:
    """A regular expression for the whole value; None if JavaScript rejects `pattern`."""
    try:
        Regex(pattern, _FLAGS)  # "a)(b" compiles only once wrapped
        return Regex(f"^(?:{pattern})$", _FLAGS)
    except RegressError:
        return None


if __name__ == "__main__":
    import faulthandler
    import json
    import sys

    if sys.platform == "linux":
        import resource

        # Backtracking can take gigabytes within the time limit.
        if resource.getrlimit(resource.RLIMIT_AS)[0] == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    print("ready", flush=True)
    for line in sys.stdin:
        pattern, value, seconds = json.loads(line)
        # This watchdog needs no GIL, and works even when the parent has died.
        faulthandler.dump_traceback_later(seconds, exit=True)
        regex = compile_pattern(pattern)
        mismatch = regex is not None and regex.find(value) is None
        faulthandler.cancel_dump_traceback_later()
        print(int(mismatch), flush=True)
