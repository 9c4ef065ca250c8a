"""Numbers written in digits, in kanji, or in both."""

import re
from fractions import Fraction

_KANJI_DIGITS = str.maketrans("〇零一二三四五六七八九", "00123456789", ",")
_PLACES = {"十": 10, "百": 100, "千": 1000}
MYRIADS = {"万": 10**4, "億": 10**8, "兆": 10**12}

# Every repeat is bounded, so that a match takes constant time whatever the text.
_DIGITS = r"(?:(?:[0-9]{1,3}(?:,[0-9]{3}){1,6}(?![0-9])|[0-9]{1,20})(?:\.[0-9]{1,20})?|[〇零一二三四五六七八九]{1,20})"
_GROUP = rf"(?:(?:{_DIGITS}?[十百千]){{1,3}}{_DIGITS}?|{_DIGITS})"
NUMERAL = rf"(?>{_GROUP}(?:[万億兆]{_GROUP}?){{0,3}})(?![0-9])"
_PIECE = re.compile(r"[0-9.]+|.")


def parse_numeral(numeral: str) -> Fraction:
    """The number that a match of `NUMERAL` stands for."""
    if numeral.isascii():
        return Fraction(numeral.replace(",", ""))
    total = group = Fraction(0)
    digits = ""
    for piece in _PIECE.findall(numeral.translate(_KANJI_DIGITS)):
        if piece in _PLACES:
            group += Fraction(digits or 1) * _PLACES[piece]
            digits = ""
        elif piece in MYRIADS:
            total += (group + Fraction(digits or 0)) * MYRIADS[piece]
            group, digits = Fraction(0), ""
        else:
            digits = piece
    return total + group + Fraction(digits or 0)
