import json
from pathlib import Path

import pytest

from conformance.cases import read_cases
from conformance.known import without_known_differences
from conformance.person import simulated as person
from conformance.scripts import site
from conformance.simulated import comparable, observe
from conformance.styles import simulated as styles
from wci_sim import WciDistiller, parse_html

HERE = Path(__file__).parent
# Cases whose tree html5lib builds as an older standard did.
HTML5LIB_PREDATES = dict.fromkeys(
    ["generated/1-196", "generated/1-448", "generated/2-808", "generated/2-1340", "generated/11-2313"],
    "html5lib drops markup inside <select>, which the standard now keeps",
)


def cases(*files):
    for file in files:
        for case in map(json.loads, (HERE / file).read_bytes().splitlines()):
            reason = HTML5LIB_PREDATES.get(case["name"])
            marks = [pytest.mark.xfail(reason=reason)] if reason else []
            yield pytest.param(case, "native", id=case["name"])
            yield pytest.param(case, "html5lib", id=f"{case['name']}-html5lib", marks=marks)


@pytest.mark.parametrize(("case", "parser"), list(cases("bridge.jsonl", "found.jsonl")))
def test_actions_do_what_chromium_did(case, parser):
    assert observe(case, parser) == comparable(case["expect"])


@pytest.mark.parametrize(("case", "parser"), list(cases("views.jsonl")))
def test_views_are_the_references_byte_for_byte(case, parser):
    document, distiller = parse_html(case["html"], parser=parser), WciDistiller(**case["options"])
    assert distiller.distil_json(document) == json.dumps(case["view"], indent=2, ensure_ascii=False)
    # The reference lets page text open a tag.
    assert distiller.distil_markdown(document) == case["markdown"].replace(
        "<b>not markup</b>", "&lt;b>not markup&lt;/b>"
    )


@pytest.mark.parametrize(
    "line", (HERE / "styles.jsonl").read_bytes().splitlines(), ids=lambda line: json.loads(line)["name"]
)
def test_style_sheets_show_what_they_did_in_chromium(line):
    case = json.loads(line)
    assert styles.observe(case) == case["expect"]


@pytest.mark.parametrize("case", read_cases(HERE / "person.jsonl"), ids=lambda case: case["name"])
def test_a_person_does_what_the_real_mouse_and_keyboard_did(case):
    assert person.observe(case, case["expect"]) == comparable(without_known_differences(case, case["expect"]))


@pytest.mark.parametrize("case", read_cases(HERE / "scripts.jsonl"), ids=lambda case: case["name"])
def test_scripts_log_what_they_did_in_chromium(case):
    assert site.observe(case) == case["expect"]
