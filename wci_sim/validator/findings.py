"""The rules, and what comes of checking them."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches
from typing import Any, NamedTuple

import msgspec

from wci_sim.context import Diagnostic
from wci_sim.context.diagnostics import Level, quote

RULES: dict[str, Level] = {
    "duplicate-id": "error",
    "missing-id": "error",
    "landmark-without-id": "error",
    "invalid-role": "error",
    "invalid-action": "error",
    "action-element-mismatch": "error",
    "malformed-state": "error",
    "password-in-state": "error",
    "invalid-priority": "error",
    "state-contradicts-control": "warning",
    "unknown-scope": "warning",
    "missing-desc": "warning",
    "weak-desc": "warning",
    "action-without-role": "warning",
    "unknown-attribute": "warning",
    "malformed-options": "warning",
    "empty-document": "warning",
    "required-without-form-role": "info",
    "options-without-choice-element": "info",
    "precondition-without-action": "info",
    "txt-invalid-number": "error",
    "txt-unknown-directive": "warning",
    "txt-malformed-line": "warning",
    "txt-conflicting-scope": "warning",
    "txt-missing-recommended": "info",
    "json-parse-error": "error",
    "json-missing-field": "error",
    "json-invalid-type": "error",
    "json-invalid-sensitivity": "error",
    "json-unknown-scope-reference": "warning",
    "json-unknown-field": "info",
    "md-not-utf-8": "error",
    "policy-scope-not-found": "warning",
}
"""Each rule's usual level."""

# Comparing names is slow, so suggestions stop past this many choices, or this many mistakes in one file.
_MOST_COMPARED = 100


class Violation(NamedTuple):
    """What a check says. Its caller knows where."""

    rule: str
    message: str
    hint: str
    level: Level | None = None
    """Where that is not the rule's usual one."""

    def at(self, file: str, line: int | None, node_id: str | None = None) -> "Finding":
        return Finding(file, line, self.level or RULES[self.rule], self.rule, self.message, self.hint, node_id)


class Finding(msgspec.Struct, frozen=True, omit_defaults=True, rename="camel", gc=False):
    file: str
    line: int | None
    """None for an element that is in no source text, such as one that a script made."""
    level: Level
    rule: str
    message: str
    hint: str
    node_id: str | None = None


class Report(msgspec.Struct, frozen=True):
    """True when it is valid, so `assert validate("site")` checks it."""

    findings: list[Finding]
    files: list[str]
    """Every file that was checked."""
    strict: bool = False

    @property
    def counts(self) -> dict[Level, int]:
        counts = Counter(finding.level for finding in self.findings)
        return {"error": counts["error"], "warning": counts["warning"], "info": counts["info"]}

    @property
    def valid(self) -> bool:
        """Whether there is no error and, if the report is strict, no warning."""
        failing = ("error", "warning") if self.strict else ("error",)
        return not any(finding.level in failing for finding in self.findings)

    def __bool__(self) -> bool:
        return self.valid

    def to_dict(self) -> dict[str, Any]:
        findings = msgspec.to_builtins(self.findings)
        return {"valid": self.valid, "counts": self.counts, "files": self.files, "findings": findings}


def findings_of(file: str, diagnostics: Iterable[Diagnostic]) -> Iterator[Finding]:
    """What the reader of wci.txt or wci.json had to say."""
    return (Finding(file, each.line, each.level, each.rule, each.message, each.hint) for each in diagnostics)


def did_you_mean(mistake: str, choices: Collection[str]) -> str:
    """A sentence to put before a hint, or nothing."""
    close = len(choices) <= _MOST_COMPARED and get_close_matches(mistake[:64].strip().lower(), choices, 1, 0.75)
    return f"Did you mean {quote(close[0])}? " if close else ""


class Speller:
    """`did_you_mean` for all the mistakes of one file."""

    def __init__(self, choices: Collection[str]) -> None:
        self._choices = choices
        self._suggestions: dict[str, str] = {}

    def suggest(self, mistake: str) -> str:
        if mistake not in self._suggestions and len(self._suggestions) < _MOST_COMPARED:
            self._suggestions[mistake] = did_you_mean(mistake, self._choices)
        return self._suggestions.get(mistake, "")
