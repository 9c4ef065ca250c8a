"""Whether a value is a maximum, a minimum or an end of a range."""

from konkyo.core.patterns import lazy_pattern
from konkyo.text.values.numerals import NUMERAL, SMALL
from konkyo.text.values.scan import RANGE, SUFFIX_BOUNDS, WEEKDAY, Found, Scan
from konkyo.text.values.value import Value

_LOOK_BACK = 12
_ABOUT = "(?:[はでもがを: ]|約|およそ){0,4}"
_BEFORE = lazy_pattern(
    rf"(?:(?P<at_most>最大|最長|最高|上限|最多|[〜~≦≤])|(?P<at_least>最低|最小|最短|最少|下限|少なくとも|[≧≥])){_ABOUT}\Z"
)
_AFTER = lazy_pattern(
    rf"{WEEKDAY}? {{0,3}}(?:(?P<at_most>まで|迄|[をは](?:超え|越え|上回ら)(?:ない|ず|ません)|[をが](?:上限|限度))"
    r"|(?P<at_least>から|[〜~]|を下回ら(?:ない|ず))"
    r"|(?P<above>を(?:超え|越え|超す|超過|上回)|よりも?[後上](?![一-龥がげ])"
    r"|よりも?(?:多|大き|高)[いく](?![はも]?(?:な[いく]|ありま)))"
    r"|(?P<below>を下回|に満たな|よりも?[前下](?![一-龥がげさ])"
    r"|よりも?(?:少な|小さ|低)[いく](?![はも]?(?:な[いく]|ありま))))"
)
_NUMERAL = lazy_pattern(NUMERAL)
_DATE_PART = lazy_pattern(rf"{SMALL}[月日]")


def with_bound(scan: Scan, parts: list[Found]) -> Found:
    """The last of the values that were read together, with the bound that the words around them give."""
    start, end, value = parts[-1]
    if value.dimension in ("code", "mark"):
        return parts[-1]
    suffix = scan.surface_at(end)
    if suffix in SUFFIX_BOUNDS:
        return Found(start, end + len(suffix), value._replace(bound=SUFFIX_BOUNDS[suffix]))
    if _date_goes_on(scan, end, value):
        return parts[-1]
    bound = _bound(scan, _start_of_date(scan, parts[0].start), end)
    return Found(start, end, value._replace(bound=bound))


def _bound(scan: Scan, start: int, end: int) -> str:
    if scan.range_start(start):
        return "at_most"
    words = _AFTER.match(scan.text, end) or _BEFORE.search(scan.text, max(0, start - _LOOK_BACK), start)
    if words and words.lastgroup:
        return words.lastgroup
    dash = RANGE.match(scan.text, end)
    return "at_least" if dash and _NUMERAL.match(scan.text, dash.end()) else ""


def _date_goes_on(scan: Scan, at: int, value: Value) -> bool:
    """Whether a finer part of the same date follows, to carry the bound instead."""
    return value.dimension.endswith(("year", "month")) and bool(_DATE_PART.match(scan.text, at))


def _start_of_date(scan: Scan, at: int) -> int:
    """Where the date starts that the value at an offset ends, since 〜 stands before the whole of 〜4月1日."""
    for earlier in reversed(scan.found[-2:]):
        if earlier.end == at and _date_goes_on(scan, at, earlier.value):
            at = earlier.start
    return at
