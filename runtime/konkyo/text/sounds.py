"""Keys under which the spellings of one foreign word meet: ヴィクター and ビクター, or Victor and either."""

import re

from konkyo.core.patterns import lazy_pattern

# So few letters that ビル and ビール, or Bill and ボール, would meet by chance.
_FEWEST_KANA, _FEWEST_LETTERS, _FEWEST_SOUNDS = 4, 4, 2

_KATAKANA = lazy_pattern("[ァ-ヶー]+")
_VARIANT_KANA = {
    "ヴァ": "バ", "ヴィ": "ビ", "ヴェ": "ベ", "ヴォ": "ボ", "ヴュ": "ビュ", "ヴ": "ブ", "ティ": "チ", "ディ": "ジ",
    "トゥ": "ツ", "ヂ": "ジ", "ヅ": "ズ", "ヰ": "イ", "ヱ": "エ", "ァ": "ア", "ィ": "イ", "ゥ": "ウ", "ェ": "エ",
    "ォ": "オ", "ヤ": "ア", "ー": "", "ッ": "",
}  # fmt: skip
_VARIANT = lazy_pattern("|".join(_VARIANT_KANA))
_LONG_VOWEL = lazy_pattern("(?<=[ケセテネヘメレゲゼデベペ])イ|(?<=[コソトノホモヨロゴゾドボポョ])ウ")

_ROWS = {
    "k": "カキクケコ", "g": "ガギグゲゴ", "s": "サシスセソザジズゼゾヂヅ", "t": "タチツテト", "d": "ダデド",
    "n": "ナニヌネノン", "m": "マミムメモ", "b": "バビブベボヴ", "p": "パピプペポ", "f": "フ", "r": "ラリルレロ",
}  # fmt: skip
_CONSONANT_OF = {kana: consonant for consonant, row in _ROWS.items() for kana in row}

# How Latin letters sound, as (pattern, sound) in order: first in English or on the Continent, then anywhere.
_ENGLISH = [("t?ch(?![lr])", "t"), ("th", "s"), ("gh", ""), ("d?g(?=[eiy])|j|ti(?=on)", "s")]
_CONTINENTAL = [("sch", "s"), ("ch", "k"), ("w", "b"), ("j", ""), ("t?z|dt", "t")]
_ANYWHERE = [
    ("ph|^wh(?=o)|hu", "f"), ("ts", "t"), ("c(?=[eiy])|z", "s"), ("[cq]", "k"), ("x", "ks"), ("l", "r"), ("v", "b"),
    ("m(?=[bp])", "n"), ("[aeiouyhw]", ""),
]  # fmt: skip
_SILENT_R = lazy_pattern("r+(?![aeiouyr])")
_REPEATED = lazy_pattern(r"(.)\1+")


def katakana_key(word: str) -> str:
    """A katakana word without the choices that writers make freely. Empty for any other word."""
    if len(word) < _FEWEST_KANA or not _KATAKANA.fullmatch(word):
        return ""
    return _LONG_VOWEL.sub("", _VARIANT.sub(lambda kana: _VARIANT_KANA[kana[0]], word))


def consonant_keys(word: str) -> set[str]:
    """The consonants that a word in katakana or Latin letters may be spoken with, after a mark for an opening vowel."""
    if _KATAKANA.fullmatch(word):
        opens_with_vowel = word[0] in "アイエオ"
        spoken = ["".join([_CONSONANT_OF.get(kana, "") for kana in word])]
    elif len(word) >= _FEWEST_LETTERS and word.isascii() and word.isalpha():
        opens_with_vowel = word[0] in "aeioAEIO"
        spellings = {word.lower(), _SILENT_R.sub("", word.lower())}
        spoken = [_spoken(letters, rules + _ANYWHERE) for letters in spellings for rules in (_ENGLISH, _CONTINENTAL)]
    else:
        return set()
    keys = [_REPEATED.sub(r"\1", consonants) for consonants in spoken]
    return {"'" * opens_with_vowel + key for key in keys if len(key) >= _FEWEST_SOUNDS}


def _spoken(letters: str, rules: list[tuple[str, str]]) -> str:
    for pattern, sound in rules:
        letters = re.sub(pattern, sound, letters)
    return letters
