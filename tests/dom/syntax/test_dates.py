from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from tests.dom.syntax.recorded import ROUGH, disagreements, seeded
from wci_sim.dom.syntax import dates

PARSERS = {
    "date": dates.parse_date,
    "month": dates.parse_month,
    "week": dates.parse_week,
    "time": dates.parse_time,
    "datetime-local": dates.parse_local_datetime,
}


def test_agrees_with_chromium():
    assert not disagreements("dates", lambda case: PARSERS[case[0]](case[1]))
    assert not disagreements("normalize", dates.normalize_local_datetime)


def test_years_run_from_1_to_275760():
    assert dates.parse_date("275760-09-13") == 8_640_000_000_000_000
    assert dates.parse_date("275760-09-14") is None
    assert dates.parse_date("0000-12-31") is None
    assert dates.parse_month("0000-01") is None


def test_rough_text_is_no_date():
    assert {parse(text + tail) for parse in PARSERS.values() for text in ROUGH for tail in ("", "-01-01")} == {None}


@seeded
@given(st.dates())
def test_dates_count_days_from_1970(day):
    assert dates.parse_date(day.isoformat()) == (day - date(1970, 1, 1)).days * dates.DAY
