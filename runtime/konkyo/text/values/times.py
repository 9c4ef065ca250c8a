"""Dates and times of day."""

import re
from fractions import Fraction

from konkyo.core.patterns import lazy_pattern
from konkyo.text.values.numerals import SMALL, parse_numeral
from konkyo.text.values.scan import DASH, TO, WEEKDAY, Found, Scan
from konkyo.text.values.value import ERAS, NOON, Value, date_or_fraction

ERA = "|".join(ERAS)
_MIDNIGHT = 2 * NOON
_MONTH = "(?P<month>1[0-2]|0?[1-9])"
_DAY = "(?P<day>[12][0-9]|3[01]|0?[1-9])"
_DATE = lazy_pattern(
    rf"(?P<year>(?P<era>{ERA})[0-9]{{1,2}}|[12][0-9]{{3}})(?P<dot>[./・]|{DASH}){_MONTH}"
    rf"(?:(?P=dot){_DAY}|(?<=/.)|(?<=/..))(?![0-9]|[./-][0-9]{{1,2}}(?![0-9/]))"
)
_MONTH_DAY = lazy_pattern(rf"{_MONTH}/{_DAY}(?![0-9/])")
_ONLY_AFTER_DATE = lazy_pattern(rf"{WEEKDAY}|まで| ?{TO}| [0-9]{{1,2}}[:時]")
_ERA_YEAR = lazy_pattern(rf"(?P<era>{ERA}) ?(?P<year>元|{SMALL}) ?年(?P<fiscal>度)?")
_CLOCK = lazy_pattern(
    r"(?:(?P<before>午前|午後|早朝|今朝|朝|昼|夕方|深夜|今夜|夜|今晩|晩|[AP]M|[ap]m)の? ?)?"
    rf"(?P<hour>{SMALL})(?::(?P<minute>[0-5][0-9])(?::(?P<second>[0-5][0-9]))?(?![0-9]|:[0-9])"
    rf"| ?時(?!間)(?:(?P<half>半)| ?(?P<minutes>{SMALL}) ?分(?!間)(?:(?P<seconds>{SMALL})秒)?)?"
    rf"|(?= ?{TO} ?{SMALL}時(?!間)| ?(?i:[ap]m)(?![A-Za-z])))"
    r"(?: ?(?P<after>(?i:[ap]m))(?![A-Za-z0-9]))?"
)
_NAMED_DAY = lazy_pattern(rf"(?:(?<![毎平休全])日|曜|{WEEKDAY}|/[0-9]{{1,2}})[のは、 ]{{0,2}}\Z")
_MOST_MINUTES_TO = 20  # 6時10分前 is 5:50, but 6時40分前 is some time before 6:40


def read_date(scan: Scan, at: int) -> list[Found]:
    """The parts of a date in figures, such as 2024/4/1, R6.4.1 or 4/1."""
    date = _DATE.match(scan.text, at) or _MONTH_DAY.match(scan.text, at)
    if not date or scan.measure_at(date.end()):
        return []
    spellings = date.groupdict()
    fraction = None if "year" in spellings else _as_fraction(scan, date)
    unit, _ = scan.unit_at(date.end())
    if fraction and unit and unit.dimension in ("count:個", "count:本", "count:枚", "count:カップ", "count:袋"):
        return []
    parts: list[Found] = []
    for part in ("year", "month", "day"):
        digits = spellings.get(part)
        if not digits:
            continue
        era = (part == "year" and spellings["era"]) or ""
        amount = Fraction(digits.removeprefix(era)) + ERAS.get(era, 0)
        value = date_or_fraction(part, amount, fraction) if fraction else Value(part, amount)
        parts.append(Found(*date.span(part), value))
    return parts


def _as_fraction(scan: Scan, date: re.Match[str]) -> Fraction | None:
    """The fraction that a month and day can also be, unless their spelling or their neighbours rule it out."""
    padded = date["month"].startswith("0") or date["day"].startswith("0")
    if padded or _ONLY_AFTER_DATE.match(scan.text, date.end()) or scan.range_start(date.start()):
        return None
    fraction = Fraction(date[0])
    return fraction if fraction < 1 else None


def read_era_year(scan: Scan, at: int) -> list[Found]:
    """A year such as 令和6年 or 平成元年度."""
    year = _ERA_YEAR.match(scan.text, at)
    if not year:
        return []
    amount = ERAS[year["era"]] + parse_numeral(year["year"].replace("元", "1"))
    value = Value("fiscal_year" if year["fiscal"] else "year", amount)
    return [Found(at, end_of_year(scan, year.end()), value)]


def end_of_year(scan: Scan, end: int) -> int:
    """Where a year's value ends. Sudachi has 年度末 as one word, so the value stops short of it."""
    if end in scan.index:
        return end
    return scan.text.rindex("年", 0, end)


def read_clock(scan: Scan, at: int) -> list[Found]:
    """A time of day, in minutes since midnight."""
    clock = _CLOCK.match(scan.text, at)
    if not clock or scan.surface_at(at) == "一時":
        return []
    hour = parse_numeral(clock["hour"])
    minutes = 30 if clock["half"] else parse_numeral(clock["minute"] or clock["minutes"] or "0")
    seconds = parse_numeral(clock["second"] or clock["seconds"] or "0")
    time = hour * 60 + minutes + seconds / 60
    period = (clock["before"] or clock["after"] or "").lower().removeprefix("今")
    opening = scan.range_start(at)
    on_dial = 1 <= hour <= 12

    dimension = "clock"
    if period and hour <= 12:
        time = _in_period(time, period)
    elif on_dial and opening and opening.dimension == "clock" and isinstance(opening.amount, Fraction):
        time += NOON if time < opening.amount < time + NOON else 0
    elif on_dial and not clock["minute"]:
        dimension = "clock12"
    elif not (period or opening) and _can_be_ratio(scan, clock):
        dimension = "clock_or_ratio"

    end = clock.end()
    if clock["minutes"] and minutes <= _MOST_MINUTES_TO and scan.surface_at(end) == "前":
        time = (time - 2 * minutes) % _MIDNIGHT
        end += 1
    # 26時 is 2時, but 1日26時 is not 1日2時.
    if 24 <= hour < 36 and dimension == "clock" and not _NAMED_DAY.search(scan.text, max(0, at - 8), at):
        time %= _MIDNIGHT
    return [Found(at, end, Value(dimension, time))]


def _can_be_ratio(scan: Scan, clock: re.Match[str]) -> bool:
    if not clock["minute"] or clock["second"] or _ONLY_AFTER_DATE.match(scan.text, clock.end()):
        return False
    late = 24 <= parse_numeral(clock["hour"]) < 30
    return not (late or clock["hour"].startswith("0") or clock["minute"].startswith("0"))


def _in_period(time: Fraction, period: str) -> Fraction:
    """Minutes since midnight, for a time on the twelve-hour dial in a named part of the day."""
    dial = time % NOON
    if period in ("夜", "晩", "深夜"):
        return dial if dial < 5 * 60 else dial + NOON
    if period == "昼":
        return dial if dial >= 9 * 60 else dial + NOON
    return dial + NOON if period in ("午後", "夕方", "pm") else dial
