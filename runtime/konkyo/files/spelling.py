"""Spells as characters what a format shows by other means: list numbers, boxes, strokes and wrapped lines."""

import re
import unicodedata
from string import ascii_lowercase

BULLET = "・"
TICKED = "☑"
UNTICKED = "☐"

# Readers put these around a run of text, and `spell_effects` resolves them. They are Unicode's noncharacters.
STRUCK = "\ufdd0{}\ufdd1"
RAISED = "\ufdd2{}"
LOWERED = "\ufdd3{}"

_KANJI_DIGITS = "〇一二三四五六七八九"
_AIUEO = "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン"
_IROHA = "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセスン"
_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ"))}
_ALPHABETS = {
    "katakana": _AIUEO,
    "katakana-iroha": _IROHA,
    "hiragana": _AIUEO.translate(_TO_HIRAGANA),
    "hiragana-iroha": _IROHA.translate(_TO_HIRAGANA),
    "lower-alpha": ascii_lowercase,
    "upper-alpha": ascii_lowercase.upper(),
}
_SERIES = {
    "circled-decimal": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "parenthesized-decimal": "⑴⑵⑶⑷⑸⑹⑺⑻⑼⑽⑾⑿⒀⒁⒂⒃⒄⒅⒆⒇",
    "dotted-decimal": "⒈⒉⒊⒋⒌⒍⒎⒏⒐⒑⒒⒓⒔⒕⒖⒗⒘⒙⒚⒛",
    "circled-ideograph": "㊀㊁㊂㊃㊄㊅㊆㊇㊈㊉",
    "cjk-heavenly-stem": "甲乙丙丁戊己庚辛壬癸",
    "cjk-earthly-branch": "子丑寅卯辰巳午未申酉戌亥",
}
_DIGITS = {"fullwidth-decimal": "０１２３４５６７８９", "cjk-decimal": _KANJI_DIGITS}
_ROMAN = {
    "m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9, "v": 5,
    "iv": 4, "i": 1,
}  # fmt: skip
_LARGEST_SPELLED = 3999

# Symbol fonts draw these for letters, which files store as they are or moved up to U+F000.
_SYMBOLS = {
    "wingdings": dict(
        zip("\x6f\x70\x71\x72\xa8\x78\xfd\xfe\xfb\xfc\x6c\x6e\x75\x9f\xa7\xd8", "☐☐☐☐☐☒☒☑✗✓●■◆・・➢", strict=True)
    ),
    "wingdings2": dict(zip("\xa3\x52\x51\x53\x54\x4f\x50", "☐☑☒☒☒✗✓", strict=True)),
    "symbol": dict(zip("\xb7\xa3\xb3\xb1\xb4\xb0\x6d", "・≤≥±×°μ", strict=True)),
}

_NUMBER = r"(?:\d{1,3}|[一二三四五六七八九十百千]+)"
_LABEL = rf"(?:{_NUMBER}|[ア-ンa-zA-Zａ-ｚ]|[ivx]+)"
_ITEM = re.compile(
    rf"""第\s?{_NUMBER}\s?[編章節款条項号](?:の{_NUMBER})*(?:\s|$|（[^）]*）$)
    | (?:[(（]{_LABEL}[)）]|{_LABEL}[.．)）]|[①-⒛]|{_NUMBER}(?:の{_NUMBER})*(?=\s+[^\x00-\x7f])|[ア-ン])\s
    | [•●■◆▪☐☑☒□※]
    | \[[^\]]+\]:\s
    | [^\s、。：:]{{1,10}}(?:：|:\s)""",
    re.VERBOSE,
)
# After a number, a variable or a formula's bracket. A unit such as m2, and CO2, say the same when written level.
_POWER = re.compile(r"(?:(?<=\d)|(?<=[A-Za-z])(?<![A-Za-z]{2})(?<![ms])|(?<=[a-z\d]\)))\ufdd2(?=[-−\d]|[a-z](?![a-z]))")
_BASE = re.compile(r"(?<=\d)\ufdd3(?=\d)")
_SCRIPTS = {ord(sign): RAISED.format(unicodedata.normalize("NFKC", sign)) for sign in "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ⁿⁱˣ"}
_SCRIPTS |= {ord(sign): LOWERED.format(unicodedata.normalize("NFKC", sign)) for sign in "₀₁₂₃₄₅₆₇₈₉"}
_SCRIPTS |= {ord("^"): RAISED.format(""), ord("_"): LOWERED.format("")}


def spell_number(number: int, style: str) -> str:
    """`style` is a counter style of CSS. As there, an unknown one, or a number past its range, gives digits."""
    if style in _DIGITS:
        return str(number).translate(str.maketrans("0123456789", _DIGITS[style]))
    if style == "decimal-leading-zero":
        return f"{number:02}"
    if not 0 < number <= _LARGEST_SPELLED:
        return str(number)
    if number <= len(_SERIES.get(style, "")):
        return _SERIES[style][number - 1]
    if style in _ALPHABETS:
        rounds, place = divmod(number - 1, len(_ALPHABETS[style]))
        return (spell_number(rounds, style) if rounds else "") + _ALPHABETS[style][place]
    if style == "japanese-informal":
        return _kanji(number)
    if style == "japanese-formal":
        return _kanji(number).translate(str.maketrans("一二三五十千", "壱弐参伍拾阡"))
    if style == "lower-roman":
        return _roman(number)
    if style == "upper-roman":
        return _roman(number).upper()
    return str(number)


def spell_symbols(text: str, font: str) -> str:
    """The boxes, ticks and bullets that a symbol font draws for `text`. Other characters stay as they are."""
    family = re.sub(r"^[A-Z]{6}\+|[ -]|Regular$|MT$", "", font).lower()
    if family not in _SYMBOLS:
        return text
    return "".join(_SYMBOLS[family].get(chr(ord(character) & ~0xF000), character) for character in text)


def spell_effects(text: str) -> str:
    """Struck-out text becomes ~~text~~, and ten squared 10^2: as bare characters they would say something else."""
    text = text.replace("\ufdd1\ufdd0", "")
    text = re.sub("[\ufdd0\ufdd1]+", "~~", text)
    text = re.sub(
        r"([\ufdd2\ufdd3])[^\ufdd2\ufdd3](?:\1[-−\d])+", lambda run: run[1] + run[0].replace(run[1], ""), text
    )
    text = _BASE.sub("_", _POWER.sub("^", text))
    return text.replace("\ufdd2", "").replace("\ufdd3", "")


def powers(text: str) -> list[str]:
    """What is raised or lowered in a text and would say something else if it were not, however it is written."""
    marked = text.translate(_SCRIPTS)
    if marked == text:
        return []
    spelled = unicodedata.normalize("NFKC", spell_effects(marked)).replace("−", "-")
    return re.findall(r"\^-?(?:\d+|[a-z])|_\d+", spelled)


def spell_link(label: str, address: str, title: str = "") -> str:
    """What follows a link's label to show where it leads. Nothing, if the label says so itself."""
    if not address or address in (label, f"mailto:{label}"):
        return ""
    return f" <{address} {title}>" if title else f" <{address}>"


def starts_item(line: str) -> bool:
    """Whether a line opens with a number, a bullet or a label, and so does not go on from the line before."""
    return _ITEM.match(line) is not None


def wrap_gap(before: str, after: str) -> str:
    """What stood where a line was wrapped: a space between Latin words, and nothing in Japanese."""
    if not before or not after or is_wide(before[-1]) or is_wide(after[0]):
        return ""
    return " "


def is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WFH"


def _kanji(number: int) -> str:
    text = ""
    for unit, size in (("千", 1000), ("百", 100), ("十", 10), ("", 1)):
        digit, number = divmod(number, size)
        if digit == 1 and unit:
            text += unit
        elif digit:
            text += _KANJI_DIGITS[digit] + unit
    return text


def _roman(number: int) -> str:
    text = ""
    for letters, size in _ROMAN.items():
        times, number = divmod(number, size)
        text += letters * times
    return text
