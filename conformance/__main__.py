"""python -m conformance: compare wci_sim with Chromium on generated cases, or Chromium with recorded ones."""

import json
import shutil
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

import click

from conformance import simulated
from conformance.cases import Case, Outcome, read_cases
from conformance.chromium import Chromium, launch
from conformance.compare import Difference, describe, first_difference
from conformance.generate import generate_case
from conformance.known import without_known_differences
from conformance.locators import check_locators
from conformance.person.generate import generate_case as generate_person_case
from conformance.person.simulated import observe as observe_person
from conformance.scripts import blocking, events
from conformance.scripts.check import PATIENT_MS, check_scripts
from conformance.shrink import shrink
from conformance.styles.check import check_styles
from conformance.styles.generate import generate_case as generate_style_case

SCRIPT_CASES = {"blocking": blocking.generate_case, "events": events.generate_case}


def disagreement(case: Case, expect: Outcome) -> Difference | None:
    try:
        outcome = observe_person(case, expect) if "acts_as" in case else simulated.observe(case)
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return Difference("exception", "wci_sim raised", None, f"{error!r} at {place.filename}:{place.lineno}")
    return first_difference(simulated.comparable(without_known_differences(case, expect)), outcome)


def smallest(chromium: Chromium, case: Case, found: Difference) -> tuple[Case, Difference]:
    """Shrink a case for as long as the engines disagree in the same kind of way."""
    differences = [found]

    def still_fails(candidate: Case) -> bool:
        difference = disagreement(candidate, chromium.observe(candidate))
        if difference is None or difference.kind != found.kind:
            return False
        differences.append(difference)
        return True

    return shrink(case, still_fails), differences[-1]


def check_generated(chromium: Chromium, cases: Iterable[Case], shrinks: int, save: TextIO | None) -> int:
    failed = excused = 0
    for case in cases:
        expect = chromium.observe(case)
        excused += without_known_differences(case, expect) != expect
        if not disagreement(case, expect):
            continue
        # The quick way only screens: a page loaded in a window of its own has the last word.
        if difference := disagreement(case, chromium.observe(case, own_window=True)):
            failed += 1
            if failed <= shrinks:
                case, difference = smallest(chromium, case, difference)
            click.echo(describe(case, difference, "wci_sim"))
            if save:
                click.echo(json.dumps({**case, "expect": chromium.observe(case, own_window=True)}), save)
    click.echo(f"Cases with a known difference, compared apart from it: {excused}")
    return failed


def check_recorded(chromium: Chromium, cases: list[Case]) -> int:
    failed = 0
    for case in cases:
        if "parts" in case:
            if (logged := chromium.logged(case, PATIENT_MS)) != case["expect"]:
                failed += 1
                click.echo(f"{case['name']}: Chromium now logs {logged}")
        elif difference := first_difference(chromium.observe(case), case["expect"]):
            failed += 1
            click.echo(describe(case, difference, "recorded"))
    return failed


@click.command()
@click.option("--seed", default=0, show_default=True, help="The same seed gives the same cases.")
@click.option("--cases", "count", type=click.IntRange(1), default=500, show_default=True, help="How many to generate.")
@click.option("--first", default=0, help="The number of the first. With --cases 1, that case is run alone.")
@click.option("--person", is_flag=True, help="Act as a person, against the real mouse and keyboard.")
@click.option("--styles", is_flag=True, help="Generate style sheets and changes, and compare what is shown.")
@click.option("--scripts", type=click.Choice(SCRIPT_CASES), help="Generate pages, and compare what their scripts log.")
@click.option(
    "--locators",
    "pages",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Generate locators for the pages in this folder, and compare what they find with Playwright.",
)
@click.option("--shrink", "shrinks", default=10, show_default=True, help="How many disagreements to shrink.")
@click.option("--save", type=click.File("a"), help="Append each disagreement to this file as a recorded case.")
@click.option(
    "--file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Generate nothing; check that Chromium still does what these cases record.",
)
def main(
    seed: int,
    count: int,
    first: int,
    person: bool,
    styles: bool,
    scripts: str | None,
    pages: Path | None,
    shrinks: int,
    save: TextIO | None,
    file: Path | None,
) -> None:
    """Run generated pages and actions in wci_sim and in headless Chromium, and print where they disagree."""
    executable = shutil.which("chromium")
    if executable is None:
        raise click.UsageError("chromium is not on PATH; install it, for example with `apt-get install chromium`")
    numbers = range(first, first + count)
    with launch(executable) as chromium:
        if file:
            cases = read_cases(file)
            count, failed = len(cases), check_recorded(chromium, cases)
        elif pages:
            failed = check_locators(chromium, pages, seed, count)
        elif scripts:
            failed = check_scripts(chromium, (SCRIPT_CASES[scripts](seed, each) for each in numbers), shrinks, save)
        elif styles:
            failed = check_styles(chromium, [generate_style_case(seed, each) for each in numbers], shrinks, save)
        else:
            generate = generate_person_case if person else generate_case
            failed = check_generated(chromium, (generate(seed, number) for number in numbers), shrinks, save)
    click.echo(f"{count - failed} passed, {failed} failed")
    sys.exit(1 if failed or not count else 0)


if __name__ == "__main__":
    main()
