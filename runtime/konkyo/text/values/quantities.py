"""Numbers with their signs and units."""

import re
from fractions import Fraction

from konkyo.core.patterns import lazy_pattern
from konkyo.text.values.numerals import FIGURE, MYRIADS, NUMERAL, ROMAN, SMALL, parse_numeral
from konkyo.text.values.scan import TO, Found, Scan
from konkyo.text.values.times import end_of_year
from konkyo.text.values.units import DAY, Unit, find_unit
from konkyo.text.values.value import Value

_IDIOMS = {"十分", "一時", "一度", "一部", "一番", "一種", "一杯", "一体"}
# The words around an idiom that show it to be a number after all: 徒歩十分, 十分以内.
_BEFORE_AMOUNT = ("徒歩", "徒歩で", "歩いて", "約", "およそ")
_AFTER_AMOUNT = lazy_pattern("以内|未満|[前後](?![一-龥])|程度|ほど|おき|ごと|かかり|かかる|遅れ")
_PLACE_SUFFIX = lazy_pattern("[町市村区郡駅]+")
_CURRENCIES = {"¥": "yen", "$": "dollar", "€": "euro"}
_SPEEDS = {"時速": 3600, "分速": 60, "秒速": 1}
_SCALES = {"摂氏": "temperature", "華氏": "fahrenheit"}
_PARTS_OF_TENTHS = {"分": Fraction(1), "厘": Fraction(1, 10)}  # 3割2分5厘, in percent

_NUMBER = lazy_pattern(
    rf"(?:(?P<speed>[時分秒]速)約? ?|(?P<scale>[摂華]氏) ?|金 ?(?={NUMERAL}円))?"
    rf"(?P<sign>(?<![{FIGURE}A-Za-z%])[-−–‐+]|(?<![{FIGURE}A-Za-zァ-ヶー])ー|[▲△](?=[0-9,.万億]+[円%])|±|"
    r"マイナス|プラス|氷点下|零下)?(?:(?P<currency>[¥$€]) ?)?"
    rf"(?:(?P<whole>{NUMERAL})と(?={NUMERAL}分の|[1-9]/[2-9](?![0-9/])))?"
    rf"(?P<point>(?<![0-9A-Za-z.])\.(?=[0-9]{{1,3}} ?[A-Za-z%]))?(?P<number>{NUMERAL}|{ROMAN})"
    rf"(?:分の(?P<numerator>{NUMERAL})|/(?P<denominator>[1-9][0-9]{{0,5}})(?![0-9/]))?"
)
_NUMERAL = lazy_pattern(NUMERAL)
_NEXT_IN_SERIES = lazy_pattern(
    rf" {{0,3}}(?:(?P<range>{TO})|[×x*✕]|(?<=[^0-9][0-9])、(?=[0-9][^0-9]))[ +WDH幅奥行き高さ]{{0,4}}"
)
_DATE_PART = lazy_pattern(rf"{SMALL}[月日]")
_ZERO = lazy_pattern("〇[・点]")


def read_quantity(scan: Scan, at: int) -> list[Found]:
    """A number, in the base unit of whatever it measures."""
    number = _match_number(scan, at)
    if not number:
        return []
    unit, end = scan.unit_at(number.end())
    following = scan.text[end : end + 1]
    if following.isascii() and following.isalpha() and not _NEXT_IN_SERIES.match(scan.text, end):
        return []
    if not number["number"].isascii() and not _is_numeral(scan, number.start("number"), end, unit):
        return []
    amount = _amount(number)
    if amount is None:
        return []

    if number["currency"]:
        unit = Unit(_CURRENCIES[number["currency"]])
    if not unit:
        unit, amount = _shared_unit(scan, end, amount)
    unit = _unit_in_full(number, unit)
    year = _year(scan, at, number.end(), amount, unit)
    if year:
        return [year]
    if unit.dimension == "day_or_duration":
        unit = _day_or_duration(scan, at, end, amount)
    rest, end = _remainder(scan, end, unit)
    if number["sign"] == "±":
        return [Found(at, end, Value(unit.dimension, f"±{amount * unit.size}"))]
    return [Found(at, end, Value(unit.dimension, amount * unit.size + rest))]


def _match_number(scan: Scan, at: int) -> re.Match[str] | None:
    first, before = scan.text[at], scan.text[at - 1 : at]
    joins_range = first in "-−–‐ー" and before != " " and scan.range_start(at + 1)  # 5kg-10kg has no minus sign
    if joins_range or before in ("数", "何"):
        return None
    glued_x = first == "x" and before.isdigit() and at + 1 not in scan.index  # Sudachi cuts 1920x1080 after "x1"
    return _NUMBER.match(scan.text, at + glued_x)


def _is_numeral(scan: Scan, start: int, end: int, unit: Unit | None) -> bool:
    """Whether kanji are meant as a number here, rather than as in 千葉, 六日町 or 十分な."""
    first = scan.words.get(start)
    if not first:
        return False
    if first.surface in _IDIOMS:
        measured = scan.text.endswith(_BEFORE_AMOUNT, 0, start) or _AFTER_AMOUNT.match(scan.text, end)
        return bool(unit and unit.dimension == "duration" and measured)
    if first.pos[1] == "固有名詞" and not _NUMERAL.fullmatch(first.surface):
        return False
    if scan.text[start] == "〇":
        return bool(_ZERO.match(scan.text, start)) and end > start + 2
    if unit and not scan.text[start].isdigit() and _PLACE_SUFFIX.fullmatch(scan.surface_at(end)):
        return False
    return first.pos[1] == "数詞" or (unit is not None and first.pos[0] == "名詞" and first.pos[2] != "人名")


def _amount(number: re.Match[str]) -> Fraction | None:
    amount = parse_numeral(number["number"]) / int(number["denominator"] or 1)
    if number["point"]:
        amount /= 10 ** len(number["number"])
    if number["numerator"]:
        if not amount:
            return None
        amount = parse_numeral(number["numerator"]) / amount
    if number["whole"]:
        amount += parse_numeral(number["whole"])
    return amount if number["sign"] in (None, "+", "±", "プラス") else -amount


def _shared_unit(scan: Scan, at: int, amount: Fraction) -> tuple[Unit | None, Fraction]:
    """The unit that ends a series such as 3〜5万円 or 30×40×50cm, and the first amount in full."""
    for _ in range(3):
        link = _NEXT_IN_SERIES.match(scan.text, at)
        number = link and _NUMBER.match(scan.text, link.end())
        if not link or not number:
            break
        multiple = (MYRIADS | {"千": 1000, "百": 100}).get(number[0][-1], 1)
        if link["range"] and amount * multiple < parse_numeral(number["number"]):
            amount *= multiple
        unit, at = scan.unit_at(number.end())
        if unit:
            return unit, amount
    return None, amount


def _unit_in_full(number: re.Match[str], unit: Unit | None) -> Unit:
    """The unit, with what the number's own spelling says of it: 時速60キロ, 華氏50度, 3分の1."""
    if not unit:
        return Unit("fraction" if number["numerator"] or number["denominator"] else "number")
    if number["speed"] and unit.dimension in ("length", "kilo"):
        metres = Fraction(1000) if unit.dimension == "kilo" else unit.size
        return Unit("speed", metres / _SPEEDS[number["speed"]])
    if number["scale"] and unit.dimension == "degree":
        return Unit(_SCALES[number["scale"]])
    return unit


def _year(scan: Scan, start: int, at: int, amount: Fraction, unit: Unit) -> Found | None:
    """The calendar or fiscal year, if that is what a number ending at an offset is."""
    short = "short_" if amount < 100 else ""
    spaced = at + scan.text.startswith(" ", at)
    if scan.text.startswith("年度", spaced):
        end = end_of_year(scan, spaced + 2)
        return Found(start, end, Value(f"{short}fiscal_year", amount))
    if scan.text.startswith("年間", spaced):
        return None
    if unit == find_unit("年"):
        _, end = scan.unit_at(at)
        is_year = 1000 < amount < 2200 or bool(_DATE_PART.match(scan.text, at + 1))
    else:  # 年末 and 年初 are words by themselves
        end = at
        is_year = 1000 < amount < 2200 and unit.dimension == "number" and scan.text.startswith("年", at)
    return Found(start, end, Value(f"{short}year", amount)) if is_year else None


def _day_or_duration(scan: Scan, start: int, end: int, amount: Fraction) -> Unit:
    previous = scan.found[-1] if scan.found else None
    if previous and previous.value.dimension == "month" and start - previous.end <= 1:
        return Unit("day")
    if amount > 31 or amount.denominator > 1 or scan.text.startswith(("以内", "以上", "後", "半"), end):
        return Unit("duration", Fraction(DAY))
    return Unit("day_or_duration")


def _remainder(scan: Scan, at: int, unit: Unit) -> tuple[Fraction, int]:
    """The smaller parts that go on from 1時間 in 1時間半 or 1時間30分, and where they end."""
    if unit.dimension not in ("duration", "months", "length", "mass", "percent", "yen", "dollar"):
        return Fraction(0), at
    if scan.text.startswith("半", at) and at + 1 in scan.index:
        return unit.size / 2, at + 1
    number = _NUMERAL.match(scan.text, at)
    if not number:
        return Fraction(0), at
    smaller, end = scan.unit_at(number.end())
    spelling = scan.text[number.end() : end]
    if unit.dimension == "percent" and spelling in _PARTS_OF_TENTHS:
        smaller = Unit("percent", _PARTS_OF_TENTHS[spelling])
    if not smaller or smaller.dimension != unit.dimension or smaller.size >= unit.size:
        return Fraction(0), at
    rest, end = _remainder(scan, end, smaller)
    return parse_numeral(number[0]) * smaller.size + rest, end
