"""What a session's scripts have said since it was last asked."""

from typing import TYPE_CHECKING

from wci_sim.session.replaying import latest

if TYPE_CHECKING:
    from wci_sim.scripts import Scripts


class ScriptNews:
    def __init__(self, scripts: "Scripts | None") -> None:
        self._scripts = scripts
        self._error_count = self._dialog_count = 0

    def errors(self) -> list[str]:
        if (scripts := self._scripts) is None:
            return []
        count, self._error_count = scripts.error_count - self._error_count, scripts.error_count
        return list(map(str, latest(scripts.errors, count)))

    def dialogs(self) -> list[str]:
        if (scripts := self._scripts) is None:
            return []
        count, self._dialog_count = scripts.dialog_count - self._dialog_count, scripts.dialog_count
        return list(map(str, latest(scripts.dialogs, count)))
