"""The characters in which two passages differ, whatever their line breaks and spacing."""

import difflib
import re
from typing import NamedTuple

from konkyo.core.spans import Range
from konkyo.documents.markers import NUMBER
from konkyo.text.characters import is_edge

_BLANK = r"\s\u200b\ufeff\xad"
_BLANKS = re.compile(f"[{_BLANK}]+")
_LETTER = "0-9０-９A-Za-zＡ-Ｚａ-ｚ"
_WORD_GAP = re.compile(rf"(?<=[{_LETTER}])\s+(?=[{_LETTER}])|(?<=\d[.,．，])\s+(?=\d)|(?<=\d)\s+(?=[.,．，]\d)")
# A number, a reference or a foreign word is replaced whole: 1,000 by 1,200, and not 0 by 2.
_TOKEN = re.compile(rf"第{NUMBER}[章節条項号]|\d+(?:[.,．，]\d+)*|{NUMBER}|[A-Za-zＡ-Ｚａ-ｚ]+|[ァ-ヺー]+|[^{_BLANK}]")


class Change(NamedTuple):
    """A range of each text. That of an insertion is empty in the first, and that of a deletion in the second."""

    a: Range
    b: Range


def squeezed(text: str) -> str:
    return _BLANKS.sub("", text)


def same_characters(a: str, b: str) -> bool:
    """Whether two texts differ in layout at most. A space that parts two words or numbers is no layout."""
    if a == b:
        return True
    if squeezed(a) != squeezed(b):
        return False
    gaps_a, gaps_b = _word_gaps(a), _word_gaps(b)
    in_one_only = [(gaps_a | gaps_b)[at] for at in gaps_a.keys() ^ gaps_b.keys()]
    return all(len(f".{gap}.".splitlines()) > 1 for gap in in_one_only)  # a line may break inside a word


def changes(a: str, b: str) -> list[Change]:
    """What turns a into b, in order."""
    if same_characters(a, b):
        return []
    tokens_a, tokens_b = _tokens(a), _tokens(b)
    words_a = [a[start:end] for start, end in tokens_a]
    words_b = [b[start:end] for start, end in tokens_b]
    found: list[Change] = []
    for tag, i, i_end, j, j_end in difflib.SequenceMatcher(None, words_a, words_b, autojunk=False).get_opcodes():
        change = Change(_extent(tokens_a, i, i_end), _extent(tokens_b, j, j_end))
        if tag == "equal" or same_characters(a[slice(*change.a)], b[slice(*change.b)]):
            continue
        if found and tag == "replace" and change.a[0] - found[-1].a[1] == 1 == change.b[0] - found[-1].b[1]:
            before = found.pop()  # one character amid rewritten ones is the same by chance
            change = Change((before.a[0], change.a[1]), (before.b[0], change.b[1]))
        found.append(change)
    return found


def _word_gaps(text: str) -> dict[int, str]:
    """The blanks between letters or digits, by how many other characters come before them."""
    gaps = {}
    count = end = 0
    for gap in _WORD_GAP.finditer(text):
        count += len(squeezed(text[end : gap.start()]))
        gaps[count] = gap[0]
        end = gap.end()
    return gaps


def _tokens(text: str) -> list[Range]:
    tokens: list[Range] = []
    for token in _TOKEN.finditer(text):
        start, end = token.span()
        if tokens and tokens[-1][1] == start and not is_edge(text, start):
            start, _ = tokens.pop()
        tokens.append((start, end))
    return tokens


def _extent(tokens: list[Range], first: int, end: int) -> Range:
    if first < end:
        return tokens[first][0], tokens[end - 1][1]
    at = tokens[first - 1][1] if first else 0
    return at, at
