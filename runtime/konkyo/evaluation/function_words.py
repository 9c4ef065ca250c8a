"""Counts particles, auxiliaries and punctuation in a piece of evidence."""

import unicodedata
from collections.abc import Sequence

from konkyo.text.morphemes import Morpheme
from konkyo.text.phrases import Range
from konkyo.text.sentence import Sentence


def function_characters(sentence: Sentence, ranges: Sequence[Range]) -> int:
    """How many characters of function words lie in the ranges. The parts of a value or a glossary term are not."""
    groups = [group for phrase in sentence.phrases for group in phrase.groups if not (group.value or group.term)]
    words = [m for group in groups for m in group.morphemes if _is_function_word(m)]
    return sum(max(0, min(m.end, end) - max(m.start, start)) for m in words for start, end in ranges)


def _is_function_word(morpheme: Morpheme) -> bool:
    return morpheme.pos[0] in ("助詞", "助動詞") or all(unicodedata.category(c)[0] == "P" for c in morpheme.surface)
