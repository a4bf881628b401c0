"""A request that no page offers, as a step holds it."""

from typing import Any, Literal, Self

import msgspec

from wci_sim.errors import UsageError


class Forgery(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """The argument of a `forge` step."""

    url: str
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] = "GET"
    fields: dict[str, str | list[str]] | None = None
    """Sent as a form would send them, with the CSRF token of the present page."""
    json: Any = None
    hides: str | None = None
    """A line of the other user's last page, which the answer must not have."""
    keeps: str | None = None
    """A line that this user saw there before the other had a turn, which the answer must still have."""

    @classmethod
    def read(cls, argument: object) -> Self:
        try:
            return msgspec.convert(argument, cls)
        except msgspec.ValidationError as error:
            raise UsageError(f'"forge" is wrong: {error}') from None

    @property
    def step(self) -> dict[str, Any]:
        return {"forge": msgspec.to_builtins(self)}
