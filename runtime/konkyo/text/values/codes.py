"""Values that are spelt rather than measured: model numbers, telephone numbers, versions and ratios."""

import re

from konkyo.core.patterns import lazy_pattern
from konkyo.text.values.numerals import NUMERAL, parse_numeral
from konkyo.text.values.scan import DASH, Found, Scan
from konkyo.text.values.value import Value

_CODE = lazy_pattern(rf"[A-Za-z0-9]{{1,40}}+(?:(?:{DASH}|\.)[A-Za-z0-9]{{1,40}}+){{0,8}}")
_DIGIT_CODE = lazy_pattern(
    rf"\(?0[0-9]{{1,4}}[()][0-9]{{1,4}}(?:\)|{DASH})[0-9]{{4}}|[0-9]{{1,8}}(?:{DASH}[0-9]{{1,8}}){{2,8}}"
    rf"|[0-9]{{1,8}}(?:\.[0-9]{{1,8}}){{2,8}}|[0-9]{{3}}{DASH}[0-9]{{4}}|0[0-9]{{3,}}+|[0-9]{{21,}}+"
)
# A name before a number (iPhone15, AC100V) is no part of it, so that a space between the two changes nothing.
_NAME = lazy_pattern(
    r"(?:[A-Za-z][A-Za-z][a-z]{2,}|[a-zA-Z]{0,6}OS|USB|HDMI|AC|DC|SSD|HDD|RAM|[Nn]o\.)(?=[0-9])"
    r"|[WDH](?=[0-9.]{1,8}(?:[×x]|[cm]m))"
)
_VERSION = lazy_pattern(
    r"(?P<label>(?:(?i:version|ver\.?)|バージョン)[: ]{0,2}|[vV]\.?(?=[0-9]{1,8}\.[0-9]))?"
    r"(?P<number>[0-9]{1,8}+(?:\.[0-9]{1,8}+){0,8})(?![0-9A-Za-z万億兆]| ?[×*])"
)
_PRODUCT = lazy_pattern(r"(?:[A-Za-z]{2}(?<!USD|EUR|JPY|.pH)(?<!pH) ?|バージョン[はがを] ?)\Z")
_RATIO = lazy_pattern(rf"{NUMERAL}(?:(?::| : | ?対 ?){NUMERAL}){{1,4}}")


def read_code(scan: Scan, at: int) -> list[Found]:
    """A code of letters and figures, such as WH-1000XM5."""
    code = _CODE.match(scan.text, at)
    if not code or not any(map(str.isdigit, code[0])) or _NAME.match(scan.text, at):
        return []
    if scan.found and at - scan.found[-1].end <= 1 and scan.text[at] == "x":  # 30x40cm
        return []
    return [Found(at, code.end(), _code(code[0]))]


def read_digit_code(scan: Scan, at: int) -> list[Found]:
    """A code of figures alone, such as a telephone number or a postcode."""
    code = _DIGIT_CODE.match(scan.text, at)
    if not code or scan.measure_at(code.end()):
        return []
    return [Found(at, code.end(), _code(code[0]))]


def read_version(scan: Scan, at: int) -> list[Found]:
    """A number labelled as a version, or a dotted one with no unit after a product's name."""
    version = _VERSION.match(scan.text, at)
    if not version:
        return []
    if not version["label"]:
        if "." not in version[0] or not _follows_product(scan, at):
            return []
        unit, _ = scan.unit_at(version.end())
        if unit and not unit.dimension.startswith("count:"):
            return []
    number = re.sub(r"(?:\.0)+\Z", "", version["number"])
    return [Found(at, version.end(), Value("version", number))]


def _follows_product(scan: Scan, at: int) -> bool:
    opening = scan.range_start(at)
    if opening:
        return opening.dimension == "version"
    if _PRODUCT.search(scan.text, max(0, at - 8), at):
        return True
    for start in range(max(0, at - 12), at):
        word = scan.words.get(start)
        if word and scan.text[start:at].rstrip() == word.surface:
            return word.pos[1:3] == ("固有名詞", "一般")
    return False


def read_ratio(scan: Scan, at: int) -> list[Found]:
    """A ratio or a score, such as 16:9. It is not reduced, since a game that ends 4対2 did not end 2対1."""
    ratio = (":" in scan.text or "対" in scan.text) and _RATIO.match(scan.text, at)
    if not ratio:
        return []
    unit, _ = scan.unit_at(ratio.end())
    if unit:  # プラン1:500円
        return []
    terms = [str(parse_numeral(term.strip())) for term in re.split("[:対]", ratio[0])]
    return [Found(at, ratio.end(), Value("ratio", ":".join(terms)))]


def _code(spelling: str) -> Value:
    """Without case, or any hyphen that does not part two figures."""
    hyphenated = re.sub(f"{DASH}|[()]", "-", spelling.lower())
    return Value("code", re.sub(r"(?<![0-9])-|-(?![0-9])", "", hyphenated))
