"""Finds the values in a text."""

import re
from collections.abc import Sequence
from fractions import Fraction

from konkyo.text.morphemes import Morpheme
from konkyo.text.values.bounds import with_bound
from konkyo.text.values.codes import read_code, read_digit_code, read_ratio, read_version
from konkyo.text.values.numerals import FIGURE, NUMERAL, parse_numeral
from konkyo.text.values.quantities import read_quantity
from konkyo.text.values.scan import Found, Scan
from konkyo.text.values.times import read_clock, read_date, read_era_year
from konkyo.text.values.units import DAY
from konkyo.text.values.value import ERAS, NOON, Value

_WORDS = {
    **dict.fromkeys(("ひとり", "おひとり"), Value("count:人", Fraction(1))),
    **dict.fromkeys(("ふたり", "おふたり"), Value("count:人", Fraction(2))),
    "ひとつ": Value("count:個", Fraction(1)),
    "ふたつ": Value("count:個", Fraction(2)),
    "みっつ": Value("count:個", Fraction(3)),
    **dict.fromkeys(("半年", "半年間"), Value("months", Fraction(6))),
    "四半期": Value("months", Fraction(3)),
    "半世紀": Value("months", Fraction(600)),
    "四半世紀": Value("months", Fraction(300)),
    "半月": Value("months", Fraction(1, 2)),
    "半日": Value("duration", Fraction(DAY, 2)),
    "半額": Value("discount", Fraction(50)),
    "半分": Value("fraction", Fraction(1, 2)),
    "正午": Value("clock", Fraction(NOON)),
}
_MARKS = {**dict.fromkeys("○◯〇◎", "yes"), **dict.fromkeys("×✕", "no"), "△": "partly"}

_WORD = re.compile("|".join(sorted(_WORDS, key=len, reverse=True)))
# Every text with a value has a hint, and every value starts with an opening: most texts and words need no more work.
_HINT = re.compile(f"[{FIGURE}{''.join(_MARKS)}]|{'|'.join(_WORDS)}|元年|I[IVX]|VI|X[IV]|第[IVX]")
_OPENING = re.compile(
    f"{_HINT.pattern}|[A-Za-z¥$€+±−–‐ー▲△.午朝昼夕夜晩深今早金-]|マイナス|プラス|氷点下|零下|.[速氏]|バージョン|"
    + "|".join(ERAS)
)


def find_values(morphemes: Sequence[Morpheme]) -> list[tuple[int, int, Value]]:
    """Each value in order, as the index of its first morpheme, the index after its last, and the value."""
    text = "".join([m.surface for m in morphemes])
    if not _HINT.search(text):
        return []
    scan = Scan(morphemes, text)
    done = 0
    for at in scan.words:
        if at < done or not _OPENING.match(text, at):
            continue
        parts = _read_at(scan, at)
        if parts:
            parts[-1] = with_bound(scan, parts)
            scan.found += parts
            done = parts[-1].end
    return [(scan.index[start], scan.index[end], value) for start, end, value in scan.found]


def _read_at(scan: Scan, at: int) -> list[Found]:
    """The values that start at an offset, by the first reader whose values are whole morphemes."""
    for read in _READERS:
        parts = read(scan, at)
        if parts and all(part.start in scan.index and part.end in scan.index for part in parts):
            return parts
    return []


def _read_figure(scan: Scan, at: int) -> list[Found]:
    """A figure before a unit that is not known here, as in 25km/L, is still a number."""
    word = scan.words[at]
    if not (word.surface.isascii() and re.fullmatch(NUMERAL, word.surface)):
        return []
    return [Found(at, at + len(word.surface), Value("number", parse_numeral(word.surface)))]


def _read_word(scan: Scan, at: int) -> list[Found]:
    word = _WORD.match(scan.text, at)
    return [Found(at, word.end(), _WORDS[word[0]])] if word else []


def _read_mark(scan: Scan, at: int) -> list[Found]:
    mark = scan.text[at]
    if mark not in _MARKS:
        return []
    before, after = scan.text[max(0, at - 2) : at], scan.text[at + 1 : at + 3]
    if before[-1:] in _MARKS or after[:1] in _MARKS:
        return []
    following = scan.words.get(at + 1)
    opens_line = not before.strip("。 ") or before[-1] == "。"
    if following and following.blank and (opens_line or mark in "×✕"):
        following = scan.words.get(at + 2)
    if following and not following.blank and following.pos[0] not in ("助詞", "助動詞", "補助記号"):
        return []  # a bullet, a placeholder or a product
    return [Found(at, at + 1, Value("mark", _MARKS[mark]))]


# The more particular spelling comes first.
_READERS = (
    _read_word,
    read_date,
    read_era_year,
    read_clock,
    read_ratio,
    read_version,
    read_digit_code,
    read_quantity,
    read_code,
    _read_mark,
    _read_figure,
)
