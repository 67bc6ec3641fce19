"""Dates and times, as instructors type them and as each LMS writes them."""

import re
from contextlib import suppress
from datetime import datetime, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo

from dateutil import parser, tz

from autograder.classroom.words import plain_words

# In English, French, German, Spanish, Portuguese, Italian and Dutch.
_MONTHS = (
    "january janvier januar janner enero janeiro gennaio januari",
    "february fevrier februar febrero fevereiro febbraio februari",
    "march mars marz mrz marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maio maggio mei",
    "june juin juni junio junho giugno",
    "july juillet juli julio julho luglio",
    "august aout agosto augustus",
    "september septembre septiembre setembro settembre",
    "october octobre oktober octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december decembre dezember diciembre dezembro dicembre",
)
_WORD = r"[^\W\d_]+\.?"
# A file's name cannot hold a colon, so the hour may end in anything, or in nothing: "926 PM".
EXPORTED_TIME = (
    rf"(?:(?P<month>{_WORD}) (?P<day>\d\d?),? (?P<year>\d{{4}})"
    rf"|(?P<day2>\d\d?)\.?(?: de)? (?P<month2>{_WORD})(?: de)?,? (?P<year2>\d{{4}})"
    r"|(?P<iso>\d{4}-\d\d-\d\d))"
    r",? (?P<hour>\d\d?) ?[:_.h-]? ?(?P<minute>\d\d)(?::(?P<second>\d\d))?"
    r"(?:\s?(?P<half>[AaPp])\.?\s?[Mm](?![a-z])\.?)?"
)
_EXAMPLE = "2027-03-10T23:59"


def exported_time(text: str) -> datetime | None:
    """The time that is somewhere in an LMS's text, on the course's clock."""
    if not (found := re.search(EXPORTED_TIME, text)):
        with suppress(ValueError):
            return typed_time(text)
        return None
    hour = int(found["hour"])
    if half := found["half"]:
        hour = hour % 12 + 12 * (half.upper() == "P")
    with suppress(ValueError):
        if found["iso"]:
            year, month, day = map(int, found["iso"].split("-"))
        else:
            year, day = int(found["year"] or found["year2"]), int(found["day"] or found["day2"])
            month = _month(found["month"] or found["month2"])
        return datetime(year, month, day, hour, int(found["minute"]), int(found["second"] or 0))
    return None


@cache
def _month(word: str) -> int:
    """The month with a name that starts like this. ValueError unless there is just one."""
    start = "".join(plain_words(word))
    [month] = [number for number, names in enumerate(_MONTHS, 1) if f" {start}" in f" {names}"]
    return month


def typed_time(text: str) -> datetime:
    """A date alone means the end of that day. The ValueError says what to write instead."""
    zone = None
    if named := re.fullmatch(r"(.+)\s+([A-Za-z]+/[\w/+-]+)", text := text.strip()):
        try:
            text, zone = named[1], ZoneInfo(named[2])
        except (KeyError, ValueError, OSError):
            raise ValueError(f"names no time zone that is known here: {named[2]}") from None
    text = re.sub(r"(UTC|GMT)(?=[+-])", "", text)  # Or dateutil takes UTC-5 for five hours east.
    if re.match(r"\d{4}", text):
        day_first = [False]
    else:  # Wherever dates are written with dots, the day comes first.
        day_first = [True] if re.match(r"\d\d?\.\d\d?\.", text) else [False, True]
    first, *others = sorted({_parsed(text, each) for each in day_first})
    if others:
        raise ValueError(
            f"could be {first.day} {first:%B} or {others[0].day} {others[0]:%B}. Write it as "
            f"{_EXAMPLE}, with the T, which a spreadsheet leaves alone"
        )
    return first.replace(tzinfo=zone) if zone else first


def _parsed(text: str, day_first: bool) -> datetime:
    # dateutil fills in what the text lacks, so two different defaults show whether it had to.
    defaults = datetime(2000, 1, 1, 23, 59, 59), datetime(2004, 3, 3)
    try:
        late, early = (
            parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone)
            for default in defaults
        )
        early.utcoffset()  # Raises ValueError for an offset of a day or more.
    except (ValueError, OverflowError) as error:
        raise ValueError(
            f"is not a time such as {_EXAMPLE}, {_EXAMPLE}-05:00 or {_EXAMPLE} America/New_York"
        ) from error
    if late.date() != early.date() or not 2000 <= early.year < 2200:
        raise ValueError(f"needs a year, a month and a day, as in {_EXAMPLE}")
    time: datetime = early if early.hour == late.hour else late
    return time


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if name and offset is None:  # CST is both Chicago's and China's.
        raise ValueError(name)
    return None if offset is None else tz.tzoffset(None, offset)


def instant(time: datetime, zone: tzinfo | None) -> datetime:
    """A time that can be compared. One that has no zone of its own is in `zone`."""
    return time.replace(tzinfo=time.tzinfo or zone or timezone.utc).astimezone(timezone.utc)


def shown(time: datetime) -> str:
    return f"{time.day} {time:%b %Y, %H:%M %z}".strip()
