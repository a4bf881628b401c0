"""Telling the present time, which varies by itself from run to run, from any other date or time."""

import re
import time
from calendar import timegm
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = (
    r"\b(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sept?|Oct(?:ober)?"
    r"|Nov|Dec|(?:Sept|Nov|Dec)ember)\b\.?"
)
WEEKDAY = r"\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)"
_DAY = r"\d\d?(?:st|nd|rd|th)?\b"
_DATE = (
    rf"(?:{WEEKDAY},? )?(?:\d{{4}}[-/]\d\d[-/]\d\d|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?"
    rf"|(?:{_DAY} {MONTH}|{MONTH} +{_DAY})(?:,? \d{{4}})?)"
)
_HALF_OF_DAY = r"\s?[AaPp]\.?[Mm]\b\.?"
_TIME = rf"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:{_HALF_OF_DAY})?|\d\d?{_HALF_OF_DAY}"
_EPOCH = r"[12]\d{9}(?:\d{3}){0,3}(?:\.\d+)?"
MOMENT = re.compile(rf"(?<!\d)({_DATE}|{_TIME}|{_EPOCH}|\d\d? seconds? ago|20\d\d)(?!\d)")
"""Text that may tell the present time."""

_IS_DATE, _IS_TIME, _IS_EPOCH = (re.compile(each).fullmatch for each in (_DATE, _TIME, _EPOCH))
_NUMBER = re.compile(r"\d+")
_ALL_ZONES = range(-12 * 3600, 14 * 3600 + 1, 900)
# What a test's fixtures made just before the session is as fresh as what the session made.
_LEAD_SECONDS = 60
_LAG_SECONDS = 2


def present_times(text: str, since: float, until: float) -> Iterator[str]:
    """The dates and times in a line that lie in a stretch of real time.

    They are read in UTC and in this machine's zone. A date and a time that fit together may be in any zone,
    and so may a time to the second, if the zone is whole hours away.
    """
    if not (pieces := MOMENT.findall(text)):
        return iter(())
    since, until = since - _LEAD_SECONDS, until + _LAG_SECONDS
    zones = {0, timegm(time.localtime(until)) - int(until)}
    dates, times = (list(filter(is_kind, pieces)) for is_kind in (_IS_DATE, _IS_TIME))

    def fits(piece: str, zone: int) -> bool:
        return _is_between(piece, since + zone, until + zone)

    if any(fits(date, zone) for date in dates for zone in (_ALL_ZONES[0], 0, _ALL_ZONES[-1])):
        zones.update(zone for zone in _ALL_ZONES if any(fits(each, zone) for each in times))
    zones.update(zone for zone in _ALL_ZONES[::4] if any(each.count(":") > 1 and fits(each, zone) for each in times))
    return (piece for piece in pieces if any(fits(piece, 0 if _IS_EPOCH(piece) else zone) for zone in zones))


def days_meant(piece: str) -> set[tuple[int, int]]:
    """The month and day of a date, both ways round if it does not say which is which."""
    if not _IS_DATE(piece):
        return set()
    numbers = list(map(int, _NUMBER.findall(piece)))
    if month := re.search(MONTH, piece):
        return {(_MONTHS.index(month[0][:3].lower()) + 1, numbers[0])}
    return {(numbers[1], numbers[2])} if numbers[0] > 31 else {(numbers[0], numbers[1]), (numbers[1], numbers[0])}


def _is_between(piece: str, since: float, until: float) -> bool:
    numbers = list(map(int, _NUMBER.findall(piece)))
    if _IS_EPOCH(piece):
        return since <= int(piece[:10]) <= until
    if _IS_TIME(piece):
        hour, minute, second = (*numbers, 0, 0)[:3]
        if half := re.search("[AaPp]", piece):
            hour = hour % 12 + 12 * (half[0] in "Pp")
        precision = 1 if len(numbers) > 2 else 60
        return (hour * 3600 + minute * 60 + second + precision - since) % 86400 <= until - since + precision
    first, last = (datetime.fromtimestamp(each, UTC).date() for each in (since, until))
    days = (first + timedelta(count) for count in range((last - first).days + 1))
    if not (meant := days_meant(piece)):
        return piece.endswith("ago") or numbers[0] in (first.year, last.year)
    year = next((each for each in numbers if each > 31), numbers[2] if len(numbers) > 2 else None)
    return any((day.month, day.day) in meant and year in (None, day.year, day.year % 100) for day in days)
