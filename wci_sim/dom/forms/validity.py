"""Why a control's value is not acceptable."""

from collections.abc import Iterator
from typing import Literal, TypeAlias

import msgspec

Flag = Literal[
    "custom_error", "value_missing", "type_mismatch", "pattern_mismatch", "range_underflow", "range_overflow",
    "step_mismatch", "too_long", "too_short", "bad_input",
]  # fmt: skip
Problems: TypeAlias = Iterator[tuple[Flag, str]]
"""Each flag that a control raises, with a message that says how to put it right."""


class ValidityState(msgspec.Struct, frozen=True, repr_omit_defaults=True):
    """https://html.spec.whatwg.org/multipage/form-control-infrastructure.html#validitystate"""

    custom_error: bool = False
    value_missing: bool = False
    type_mismatch: bool = False
    pattern_mismatch: bool = False
    range_underflow: bool = False
    range_overflow: bool = False
    step_mismatch: bool = False
    # Browsers raise these three for typing on a keyboard alone, never for a value that a program set.
    too_long: bool = False
    too_short: bool = False
    bad_input: bool = False

    @property
    def valid(self) -> bool:
        return not any(msgspec.structs.astuple(self))
