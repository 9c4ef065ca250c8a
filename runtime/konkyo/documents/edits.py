"""The characters in which two passages differ, whatever their line breaks and spacing."""

import difflib
import itertools
import re
from typing import NamedTuple

from konkyo.core.spans import Range
from konkyo.documents.markers import NUMBER
from konkyo.text.characters import is_edge

_BLANK = r"\s\u200b\ufeff\xad"
_BLANKS = re.compile(f"[{_BLANK}]+")
_FILLED = re.compile(f"[^{_BLANK}]")
_LETTER = "0-9０-９A-Za-zＡ-Ｚａ-ｚ"
_WORD_GAP = re.compile(rf"(?<=[{_LETTER}])\s+(?=[{_LETTER}])|(?<=\d[.,．，])\s+(?=\d)|(?<=\d)\s+(?=[.,．，]\d)")
# A number, a reference or a foreign word is replaced whole: 1,000 by 1,200, and not 0 by 2.
_TOKEN = re.compile(rf"第{NUMBER}[章節条項号]|\d+(?:[.,．，]\d+)*|{NUMBER}|[A-Za-zＡ-Ｚａ-ｚ]+|[ァ-ヺー]+|[^{_BLANK}]")


_SPACE_IN_JAPANESE = re.compile(r"(?<=[ぁ-ヺー々一-鿿])[ \u3000]+(?=[ぁ-ヺー々一-鿿])")
_FURTHEST_MOVE = 3  # characters; spaces that are further apart have come and gone on their own


class Change(NamedTuple):
    """A range of each text. That of an insertion is empty in the first, and that of a deletion in the second."""

    a: Range
    b: Range


def squeezed(text: str) -> str:
    return _BLANKS.sub("", text)


def same_characters(a: str, b: str) -> bool:
    """Whether two texts differ in layout at most. A space that parts two Latin words or numbers is no layout.

    In Japanese a space is layout where it comes or goes, but not where it moves: ここで はきもの, ここでは きもの.
    """
    if a == b:
        return True
    if squeezed(a) != squeezed(b) or moved_spaces(a, b):
        return False
    gaps_a, gaps_b = _gaps(_WORD_GAP, a), _gaps(_WORD_GAP, b)
    in_one_only = [(gaps_a | gaps_b)[at][0] for at in gaps_a.keys() ^ gaps_b.keys()]
    return all(len(f".{gap}.".splitlines()) > 1 for gap in in_one_only)  # a line may break inside a word


def moved_spaces(a: str, b: str) -> list[Change]:
    """In two texts of the same characters, those that a space has gone past, with one more on each side."""
    spaces_a, spaces_b = _gaps(_SPACE_IN_JAPANESE, a), _gaps(_SPACE_IN_JAPANESE, b)
    if not (spaces_a and spaces_b) or squeezed(a) != squeezed(b):
        return []
    lone = (spaces_a.keys() - _gaps(_BLANKS, b).keys()) | (spaces_b.keys() - _gaps(_BLANKS, a).keys())
    in_a, in_b = ([found.start() for found in _FILLED.finditer(text)] for text in (a, b))
    moved = []
    done = 0
    for first, last in itertools.pairwise(sorted(lone)):
        if done < first and last - first <= _FURTHEST_MOVE and (first in spaces_a) != (last in spaces_a):
            moved.append(Change((in_a[first - 1], in_a[last] + 1), (in_b[first - 1], in_b[last] + 1)))
            done = last + 1
    return moved


def changes(a: str, b: str) -> list[Change]:
    """What turns a into b, in order."""
    if same_characters(a, b):
        return []
    tokens_a, tokens_b = _tokens(a), _tokens(b)
    words_a = [a[start:end] for start, end in tokens_a]
    words_b = [b[start:end] for start, end in tokens_b]
    found: list[Change] = []
    moved: list[Change] = []
    for tag, i, i_end, j, j_end in difflib.SequenceMatcher(None, words_a, words_b, autojunk=False).get_opcodes():
        change = Change(_extent(tokens_a, i, i_end), _extent(tokens_b, j, j_end))
        old, new = a[slice(*change.a)], b[slice(*change.b)]
        if tag == "equal":
            moved += [_within(change, space) for space in moved_spaces(old, new)]
        if tag == "equal" or same_characters(old, new):
            continue
        if found and tag == "replace" and change.a[0] - found[-1].a[1] == 1 == change.b[0] - found[-1].b[1]:
            before = found.pop()  # one character amid rewritten ones is the same by chance
            change = Change((before.a[0], change.a[1]), (before.b[0], change.b[1]))
        found.append(change)
    return sorted(found + moved)


def _within(outer: Change, inner: Change) -> Change:
    (a, _), (b, _) = outer
    return Change((a + inner.a[0], a + inner.a[1]), (b + inner.b[0], b + inner.b[1]))


def _gaps(pattern: re.Pattern[str], text: str) -> dict[int, re.Match[str]]:
    """The blanks that a pattern finds, by how many other characters come before them."""
    gaps = {}
    count = end = 0
    for gap in pattern.finditer(text):
        count += len(squeezed(text[end : gap.start()]))
        gaps[count] = gap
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
