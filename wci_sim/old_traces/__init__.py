"""Traces of formats 1 and 2, which replay by the rules that they were recorded under.

Only `session.replaying` comes here, and only for such a trace. What this package takes from the live code is held
still by the traces in its tests, which the real releases wrote.
"""

import re
from typing import Any

from wci_sim.masking import map_text
from wci_sim.old_traces.format_1 import RulesOfFormat1
from wci_sim.old_traces.format_2 import RulesOfFormat2
from wci_sim.session.steps import Step, StepFile

# With spaces, this was no placeholder, and was typed as it stands.
_SPACED_PLACEHOLDER = re.compile(r"\{\{(?!\\*+password:)(\\*+\s*+password\s*+:)")


def rules_for(file: StepFile) -> type[RulesOfFormat1 | RulesOfFormat2]:
    return RulesOfFormat1 if _is_of_format_1(file) else RulesOfFormat2


def session_options(file: StepFile) -> dict[str, Any]:
    return {"acts_as": "bridge", "styles": False} if file.header.version == 1 else {}


def steps_of(file: StepFile) -> list[Step]:
    """Spelled as they would be today."""

    def respelled(key: str, value: Any) -> Any:
        is_typed = key in ("open", "value")
        return map_text(value, lambda text: _SPACED_PLACEHOLDER.sub(r"{{\\\1", text)) if is_typed else value

    return [
        step._replace(fields={key: respelled(key, each) for key, each in step.fields.items()}) for step in file.steps
    ]


def _is_of_format_1(file: StepFile) -> bool:
    """Steps that were taken out of their trace are known by their outcomes."""
    return file.header.version == 1 or any("title" in (step.outcome or ()) for step in file.steps)
