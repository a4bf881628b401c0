"""Dates and times as the numbers that inputs compare: https://html.spec.whatwg.org/#dates-and-times"""

import math
import re
from datetime import date
from decimal import Decimal

DAY = 86_400_000

_LATEST = 100_000_000 * DAY  # 275760-09-13, where JavaScript's dates end
_LATEST_MONTH = (275760 - 1970) * 12 + 8
_EPOCH = date(1970, 1, 1).toordinal()
_DAYS_IN_400_YEARS = 146_097

_YEAR = r"(?=[0-9]{4})0*+([0-9]{1,6})"
_DATE = re.compile(_YEAR + r"-([0-9]{2})-([0-9]{2})")
_MONTH = re.compile(_YEAR + r"-(0[1-9]|1[0-2])")
_WEEK = re.compile(_YEAR + r"-W([0-9]{2})")
_TIME = re.compile(r"([01][0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9])(?:\.([0-9]{1,3}))?)?")


def parse_date(text: str) -> Decimal | None:
    """Milliseconds from 1970 to the start of the day."""
    return _parse_day(_DATE.fullmatch(text))


def parse_week(text: str) -> Decimal | None:
    """Milliseconds from 1970 to the week's Monday."""
    return _parse_day(_WEEK.fullmatch(text))


def parse_month(text: str) -> Decimal | None:
    """Months from January 1970."""
    match = _MONTH.fullmatch(text)
    if match is None:
        return None
    months = (int(match[1]) - 1970) * 12 + int(match[2]) - 1
    return Decimal(months) if months <= _LATEST_MONTH else None


def parse_time(text: str) -> Decimal | None:
    """Milliseconds from midnight."""
    match = _TIME.fullmatch(text)
    if match is None:
        return None
    hours, minutes, seconds, fraction = match.groups("0")
    return Decimal(((int(hours) * 60 + int(minutes)) * 60 + int(seconds)) * 1000 + int(fraction.ljust(3, "0")))


def parse_local_datetime(text: str) -> Decimal | None:
    """Milliseconds from 1970, as if the time were UTC."""
    day_text, _, time_text = text.replace(" ", "T").partition("T")
    day, time = parse_date(day_text), parse_time(time_text)
    if day is None or time is None:
        return None
    moment = int(day) + int(time)
    return Decimal(moment) if moment <= _LATEST else None


def write_date(moment: Decimal) -> str:
    cycles, day = _day_of(moment)
    return f"{day.year + 400 * cycles:04}-{day:%m-%d}"


def write_week(moment: Decimal) -> str:
    cycles, day = _day_of(moment)
    year, week, _ = day.isocalendar()
    return f"{year + 400 * cycles:04}-W{week:02}"


def write_month(months: Decimal) -> str:
    years, month = divmod(math.floor(months), 12)
    return f"{1970 + years:04}-{month + 1:02}"


def write_time(moment: Decimal) -> str:
    seconds, milliseconds = divmod(math.floor(moment) % DAY, 1000)
    text = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return f"{text}.{milliseconds:03}" if milliseconds else text.removesuffix(":00")


def write_local_datetime(moment: Decimal) -> str:
    return f"{write_date(moment)}T{write_time(moment)}"


def _day_of(moment: Decimal) -> tuple[int, date]:
    """A day in Python's first 400 years, and how many times 400 years later the real one is."""
    cycles, ordinal = divmod(math.floor(moment) // DAY + _EPOCH - 1, _DAYS_IN_400_YEARS)
    return cycles, date.fromordinal(ordinal + 1)


def normalize_local_datetime(text: str) -> str:
    """The shortest spelling of a local date and time; "" if `text` is none."""
    if parse_local_datetime(text) is None:
        return ""
    day, _, time = text.replace(" ", "T").partition("T")
    if "." in time:
        time = time.rstrip("0").removesuffix(".")
    return f"{day.lstrip('0').zfill(10)}T{time[:5]}{time[5:].removesuffix(':00')}"


def _parse_day(match: re.Match[str] | None) -> Decimal | None:
    if match is None:
        return None
    # Python's years end at 9999, but the calendar repeats every 400.
    cycles, year = divmod(int(match[1]) - 1, 400)
    try:
        if match.re is _WEEK:
            day = date.fromisocalendar(year + 1, int(match[2]), 1)
        else:
            day = date(year + 1, int(match[2]), int(match[3]))
    except ValueError:
        return None
    moment = (day.toordinal() + cycles * _DAYS_IN_400_YEARS - _EPOCH) * DAY
    return Decimal(moment) if moment <= _LATEST else None
