"""What the signs that the model is not shown say: a number or bullet, tick boxes, footnote marks, powers."""

from collections import Counter

from konkyo.documents.alignment import Alignment
from konkyo.documents.edits import squeezed
from konkyo.documents.lines import note_keys
from konkyo.documents.markers import Marker, ticks
from konkyo.documents.passages import Layout, Match
from konkyo.files.spelling import powers

_BOXES = frozenset([*"☐☑☒", "[]"])
_RATINGS = frozenset("○◯◎★☆✓✔✅□")  # bullets in one list, and verdicts in another


class Signs:
    """Most signs count only in a revision: between other texts, each writer has numbers and bullets of their own."""

    def __init__(self, alignment: Alignment) -> None:
        self._a, self._b = alignment.a, alignment.b
        self._is_revision = alignment.is_revision
        self._styles_a, self._styles_b = _styles(self._a), _styles(self._b)

    def differ(self, match: Match) -> bool:
        a, b = match.a.marker, match.b.marker
        ticks_a = ticks(self._a.written(match.a), a.is_radio_button)
        ticks_b = ticks(self._b.written(match.b), b.is_radio_button)
        if any(x != y for x, y in zip(ticks_a, ticks_b, strict=False)):
            return True
        if powers(squeezed(self._a.words(match.a))) != powers(squeezed(self._b.words(match.b))):
            return True
        if not self._is_revision:
            return False
        if (a.style in _BOXES or b.style in _BOXES) and len(ticks_a) != len(ticks_b):
            return True
        return _is_other_value(a, b) or self._is_other_rating(a, b) or self._cites_other_notes(match)

    def _is_other_rating(self, a: Marker, b: Marker) -> bool:
        """A bullet is only restyled if it is so throughout a list: on several lines, and on all that have it."""
        if a.style == b.style or not {a.style, b.style} & _RATINGS:
            return False
        had, has = self._styles_a, self._styles_b
        gone = a.style not in _RATINGS or (had[a.style] > 1 and not has[a.style])
        new = b.style not in _RATINGS or (has[b.style] > 1 and not had[b.style])
        return not (gone and new)

    def _cites_other_notes(self, match: Match) -> bool:
        keys_a, keys_b = note_keys(self._a.written(match.a)), note_keys(self._b.written(match.b))
        if keys_a == keys_b or match.a.kind == "footnote":
            return False
        return _cited(self._a, keys_a) != _cited(self._b, keys_b)


def _is_other_value(a: Marker, b: Marker) -> bool:
    """A number that counts nothing may be a date, an amount or an answer, so another one is no renumbering."""
    renamed = a.number != b.number or (a.style == b.style and not a.number and a.name != b.name)
    return renamed and (a.is_lone or b.is_lone)


def _styles(layout: Layout) -> Counter[str]:
    return Counter(passage.marker.style for passage in layout.passages)


def _cited(layout: Layout, keys: list[str]) -> set[str]:
    return {layout.notes[key] for key in keys if key in layout.notes}
