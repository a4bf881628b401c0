"""Compiles patterns. Run as a script, it answers each JSON line `[pattern, value]` with 1 for a mismatch or 0."""

from functools import lru_cache

from regress import Regex, RegressError


@lru_cache(maxsize=256)
def compile_pattern(pattern: str) -> Regex | None:
    """A regular expression for the whole value; None if JavaScript rejects `pattern`."""
    try:
        Regex(pattern, "v")  # "a)(b" compiles only once wrapped
        return Regex(f"^(?:{pattern})$", "v")
    except RegressError:
        return None


if __name__ == "__main__":
    import faulthandler
    import json
    import sys

    print("ready", flush=True)
    for line in sys.stdin:
        pattern, value = json.loads(line)
        # This watchdog needs no GIL, and works even when the parent has died.
        faulthandler.dump_traceback_later(float(sys.argv[1]), exit=True)
        regex = compile_pattern(pattern)
        mismatch = regex is not None and regex.find(value) is None
        faulthandler.cancel_dump_traceback_later()
        print(int(mismatch), flush=True)
