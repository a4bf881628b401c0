"""What a run of the fuzzer found, for people and for programs."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from wci_sim.fuzz.coverage import Coverage
from wci_sim.session.passwords import GivenPasswords, variables_for
from wci_sim.session.steps import Fields, format_line, format_steps
from wci_sim.wording import counted, listed

_LISTED = 12


class Finding(NamedTuple):
    """One fault, with the shortest steps to it that were found."""

    kind: str
    message: str
    steps: list[Fields]
    """The steps that lead a new session to the fault, set-up included."""
    options: dict[str, Any]
    """The session's options."""
    was_repeated: bool
    """False if the same steps did not give the fault a second time, so that they could not be shrunk."""
    place: str = ""
    """Where the fault lies. Findings of one kind in one place count as the same fault."""

    @property
    def password_variables(self) -> list[str]:
        """The environment variables from which its steps and init scripts take the passwords that they leave out."""
        return variables_for([{"init_scripts": list(self.options.get("init_scripts", ()))}, *self.steps])

    def to_jsonl(self) -> str:
        """The steps as a file for `wci-sim run`."""
        return format_steps(self.steps, self.options, finding=self.message)

    def to_pytest(self, session: str = "make_session()", name: str = "") -> str:
        """A test that fails until the fault is mended. `session` is the code that makes its session.

        If an invariant failed, the test calls it by its name, so the test's module must import it.
        """
        invariant = self.message.partition(" does not hold")[0].replace(" ", "_")
        checks = f", invariants=[{invariant}]" if self.kind == "invariant" else ""
        checks += ", strict=True" if self.kind == "request-refused" else ""
        variables = ", ".join(self.password_variables)
        needs = f"    # Needs the environment's {variables}, or passwords= below.\n" if variables else ""
        steps = "".join(f"        {_as_python(step)},\n" for step in self.steps)
        return (
            f"def test_{name or self.kind.replace('-', '_')}():\n{needs}    steps = [\n{steps}    ]\n"
            f"    with {session} as session:\n        assert_no_faults(session, steps{checks})\n"
        )


class FuzzReport(NamedTuple):
    """What a run found. It is true only if the site was tried and showed no fault."""

    seed: int
    findings: list[Finding]
    coverage: Coverage
    example_count: int
    action_count: int
    notes: list[str]
    obstacles: list[str]
    """What kept the run from trying the site as it was asked to. None of it is a fault of the site."""

    def __bool__(self) -> bool:
        return not (self.findings or self.obstacles)

    def __str__(self) -> str:
        findings = (line for number, each in enumerate(self.findings, 1) for line in (*finding_lines(number, each), ""))
        return "\n".join([*findings, *self.summary_lines(), *self.notes, *self.obstacles])

    def merged(self, other: "FuzzReport") -> "FuzzReport":
        """This report combined with that of another run on the same site."""
        findings: dict[tuple[str, str], Finding] = {}
        for each in sorted(
            [*self.findings, *other.findings], key=lambda each: (not each.was_repeated, len(each.steps))
        ):
            findings.setdefault((each.kind, each.place), each)
        return FuzzReport(
            self.seed,
            sorted(findings.values(), key=lambda each: (len(each.steps), each.message)),
            self.coverage.merged(other.coverage),
            self.example_count + other.example_count,
            self.action_count + other.action_count,
            list(dict.fromkeys([*self.notes, *other.notes])),
            list(dict.fromkeys([*self.obstacles, *other.obstacles])),
        )

    def summary_lines(self) -> Iterator[str]:
        """The verdict, and what was covered."""
        coverage = self.coverage
        faults = counted(len(self.findings), "fault") if self.findings else "No fault" if self else "No verdict"
        effort = f"{counted(self.example_count, 'example')} and {counted(self.action_count, 'action')}"
        yield f"{faults} in {effort}, with seed {self.seed}"
        yield f"  pages: {len(coverage.pages)} ({_listed(coverage.pages)})"
        yield f"  nodes: {len(coverage.nodes)} of {len(coverage.nodes) + len(coverage.missed_nodes)} took an action"
        yield f"  verbs: {_listed([f'{verb} {count}' for verb, count in coverage.verbs.items()])}"
        missed_nodes = [f"{node} ({reason})" for node, reason in coverage.missed_nodes.items()]
        for name, missed in (
            ("pages", coverage.missed_pages),
            ("scopes", coverage.missed_scopes),
            ("nodes", missed_nodes),
        ):
            if missed:
                yield f"  {name} never reached: {_listed(missed)}"
        if files := coverage.lines:
            reached = sum(lines.reached for lines in files.values())
            total = reached + sum(len(lines.missed) for lines in files.values())
            yield f"  lines: {reached} of the {total} in the app's functions"
            worst = sorted((path for path in files if files[path].missed), key=lambda path: -len(files[path].missed))
            for path in worst[:_LISTED]:
                yield f"  lines never reached in {path}: {listed(_runs(files[path].missed), 3 * _LISTED)}"


def with_passwords(init_scripts: Sequence[str]) -> list[str]:
    """For the test of a finding, whose init scripts take their credentials from the environment."""
    options = {"init_scripts": list(init_scripts)}
    return list(GivenPasswords([options], None).fill_in(options)["init_scripts"])


def finding_lines(number: int, finding: Finding) -> Iterator[str]:
    yield f"Fault {number} ({finding.kind}): {finding.message}"
    if not finding.was_repeated:
        yield "  It did not happen again with the same steps, so they are not shrunk."
    yield from (f"  {format_line(step)}" for step in finding.steps)


def _runs(numbers: list[int]) -> list[str]:
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]


def _as_python(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_as_python(key)}: {_as_python(member)}" for key, member in value.items()) + "}"
    if isinstance(value, str) and len(value) > 20 and len(set(value)) == 1:
        return f"{_as_python(value[0])} * {len(value)}"
    text = repr(value)
    return f'"{text[1:-1]}"' if isinstance(value, str) and not re.search("[\"']", value) else text


def _listed(items: Sequence[str]) -> str:
    return listed(items, _LISTED) or "none"
