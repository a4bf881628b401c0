"""Someone who knows a page only by its outline, and acts by the handles in it."""

import re
import time

PATIENCE_SECONDS = 30


class StuckError(Exception):
    pass


class User:
    """A control is the first with that name, or the first after the text `after`. In a name, `*` is any text."""

    def __init__(self, session):
        self.session = session

    def open(self, path):
        self.session.open(path)

    def until(self, look, wanted):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := look()):
            if time.monotonic() > deadline:
                raise StuckError(f"waited in vain for {wanted}")
            self.session.wait(0.1)
        return found

    def see(self, pattern, wanted=None):
        return self.until(lambda: re.search(pattern, self.session.distil_outline(), re.DOTALL), wanted or pattern)

    def act(self, verb, name, value=None, *, after=""):
        label = re.escape(name).replace(r"\*", r"(?:(?!\]\(@).)*")
        offer = f" {verb}" if verb in ("check", "fill", "select") else ""
        enabled_control = rf"\[{label}\]\((@\d+){offer}\b(?![^)]*\bdisabled)"
        handle = self.see(rf"\A(?>.*?{re.escape(after)}).*?{enabled_control}", f"the control {name!r}")[1]
        result = self.session.dispatch({"nodeId": handle, "action": verb, "value": value})
        if not result.success:
            raise StuckError(f"could not {verb} {name}: {result.error.message}")

    def click(self, name, *, after=""):
        self.act("click", name, after=after)

    def fill(self, name, value, *, after=""):
        self.act("fill", name, value, after=after)
