"""A value, and when two are the same."""

import itertools
from fractions import Fraction
from typing import NamedTuple

from konkyo.text.values.units import ANY_PIECE, DAY, PIECES, READINGS


class Value(NamedTuple):
    """An amount in its dimension's base unit. `bound` is "", "at_most", "below", "at_least" or "above"."""

    dimension: str
    amount: Fraction | str
    bound: str = ""


NOON = 12 * 60
ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "大正": 1911, "明治": 1867, "R": 2018, "H": 1988, "S": 1925}
CURRENCIES = {"yen", "dollar", "euro", "yuan", "won"}
# Dimensions whose unit a bare number can leave out.
_PLAIN = set("count yen dollar euro year fiscal_year month day age floor factor percent degree".split())
# Dimensions that stand in the same place and are never the same: 3営業日 is not 3日, nor 2024年度 2024年.
_RIVALS = (
    CURRENCIES,
    {"business_days", "duration"},
    {"fiscal_year", "year"},
    {"temperature", "fahrenheit"},
    {"ratio", "fraction"},
)
_DATE_OR_FRACTION = "_or_fraction:"


def date_or_fraction(part: str, amount: Fraction, fraction: Fraction) -> Value:
    """The month or the day of a spelling such as 1/6, which is also the same as the whole fraction."""
    return Value(f"{part}{_DATE_OR_FRACTION}{fraction}", amount)


def compare_values(a: Value, b: Value) -> bool | None:
    """Whether two values can be the same quantity, bounds aside. None if they do not measure the same thing."""
    if a.dimension == b.dimension:
        return a.amount == b.amount or _same_but_for_hyphens(a.amount, b.amount)
    verdict = None
    for x, y in itertools.product(_readings(a, beside=b), _readings(b, beside=a)):
        same = _compare_readings(x, y)
        if same:
            return True
        if same is not None:
            verdict = False
    return verdict


def _compare_readings(x: Value, y: Value) -> bool | None:
    if x.dimension == y.dimension:
        return x.amount == y.amount
    dimensions = {x.dimension, y.dimension}
    kinds = {dimension.partition(":")[0] for dimension in dimensions}
    if kinds == {"count"}:
        return x.amount == y.amount and dimensions <= PIECES and bool(dimensions & ANY_PIECE)
    if "number" in kinds and kinds & _PLAIN:
        return x.amount == y.amount
    if kinds == {"version", "number"}:
        return False
    return False if any(kinds <= rivals for rivals in _RIVALS) else None


def _same_but_for_hyphens(a: Fraction | str, b: Fraction | str) -> bool:
    """0312345678 can be 03-1234-5678, but 1-23-4 is not 12-3-4."""
    return isinstance(a, str) and isinstance(b, str) and (a.replace("-", "") == b or b.replace("-", "") == a)


def _readings(value: Value, beside: Value) -> list[Value]:
    """All that a value can stand for, when it is set against another."""
    dimension, amount, _ = value
    if isinstance(amount, str):
        return _version_readings(amount) if dimension == "version" else [value]
    if _DATE_OR_FRACTION in dimension:
        part, _, fraction = dimension.partition(_DATE_OR_FRACTION)
        if beside.dimension.startswith(("month", "day")):
            return [Value(part, amount)]
        return _readings(Value("fraction", Fraction(fraction)), beside)
    if dimension == "clock12":
        return [Value("clock", (amount + half) % (2 * NOON)) for half in (0, NOON)]
    if dimension == "clock_or_ratio":
        hours, minutes = divmod(amount, 60)
        return [Value("clock", amount), Value("ratio", f"{hours}:{minutes}")]
    if dimension.startswith("short_"):
        return [Value(dimension.removeprefix("short_"), amount + base) for base in (2000, ERAS["令和"], ERAS["平成"])]
    if dimension == "months":
        return [Value("duration", amount * 365 * DAY / 12)]  # so 1か月 is not 30日, as in a term of notice
    return [value, *[Value(unit.dimension, amount * unit.size) for unit in READINGS.get(dimension, ())]]


def _version_readings(version: str) -> list[Value]:
    """A version is also the number that is spelt like it, unless that number would lose a zero: 17.10 is not 17.1."""
    readings = [Value("version", version), Value("code", version)]
    _, _, minor = version.partition(".")
    if "." not in minor and not minor.endswith("0"):
        readings.append(Value("number", Fraction(version)))
    return readings
