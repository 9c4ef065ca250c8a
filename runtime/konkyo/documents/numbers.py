"""Whether two passages give different numbers, however a model would judge them."""

import re
from collections.abc import Sequence

from konkyo.text.phrases import Phrase, Word
from konkyo.text.traits import Trait
from konkyo.text.values import compare_values

_FIGURES = re.compile(r"\d+(?:[.,]\d+)*")
_SERIES_SIGNS = ("×", "x", "*", "✕", ":", "対")


def numbers_conflict(a: Sequence[Phrase], b: Sequence[Phrase]) -> bool:
    """A number that only one side gives is no conflict: it adds a detail."""
    first, second = ([word for phrase in side for word in phrase.words] for side in (a, b))
    return _replaced(first, second) or _relabelled(first, second) or _reordered(a, b)


def numbers_agree(a: Sequence[Phrase], b: Sequence[Phrase]) -> bool:
    """Whether both give the same numbers in the same order, and no others."""
    first, second = ([word for phrase in side for word in phrase.words if is_number(word)] for side in (a, b))
    return 0 < len(first) == len(second) and all(map(same_quantity, first, second))


def same_quantity(x: Word, y: Word) -> bool:
    """The same number with the same bound. A maximum often goes unsaid, as in 最長24時間 and 24時間."""
    if not (x.value and y.value):
        return x.lemma == y.lemma
    same, bounds = compare_values(x.value, y.value), {x.value.bound, y.value.bound}
    if same is None:  # a bare number leaves out the other's unit
        same = "number" in (x.value.dimension, y.value.dimension) and x.value.amount == y.value.amount
    return same and (len(bounds) == 1 or bounds == {"", "at_most"})


def _replaced(a: list[Word], b: list[Word]) -> bool:
    """Whether each side has a number that the other lacks, or one number has two bounds."""
    unmatched = list(filter(is_number, b))
    missing = False
    for word in filter(is_number, a):
        partners = [other for other in unmatched if _same_number(word, other)]
        if partner := next((other for other in partners if not _other_bound(word, other)), None):
            unmatched.remove(partner)
        elif partners:
            return True
        else:
            missing = True
    return missing and bool(unmatched)


def _relabelled(a: list[Word], b: list[Word]) -> bool:
    """大人は500円、子供は300円 and the reverse: one word has other values after it."""
    first, second = _labelled(a), _labelled(b)
    return any(
        {compare_values(x.value, y.value) for x in first[label] for y in second[label] if x.value and y.value}
        == {False}
        for label in first.keys() & second.keys()
    )


def _reordered(a: Sequence[Phrase], b: Sequence[Phrase]) -> bool:
    """30×40cm and 40×30cm: only their order says which number is which."""
    first, second = _series(a), _series(b)
    return any(
        (y, x) in other and (x, y) not in other for own, other in ((first, second), (second, first)) for x, y in own
    )


def _labelled(words: list[Word]) -> dict[str, list[Word]]:
    """For each noun, the values between it and the next noun."""
    values: dict[str, list[Word]] = {}
    label = None
    for word in words:
        if word.value and label:
            values.setdefault(label, []).append(word)
        elif word.traits & (Trait.NOUN | Trait.NAME):
            label = word.lemma
    return values


def _series(phrases: Sequence[Phrase]) -> set[tuple[object, object]]:
    groups = [group for phrase in phrases for group in phrase.groups if not group.morphemes[0].blank]
    return {
        (x.value.amount, y.value.amount)
        for x, sign, y in zip(groups, groups[1:], groups[2:], strict=False)
        if x.value and y.value and sign.morphemes[0].surface in _SERIES_SIGNS
    }


def is_number(word: Word) -> bool:
    return bool(word.value or _FIGURES.search(word.lemma)) and not word.traits & (Trait.YES | Trait.NO)


def _same_number(x: Word, y: Word) -> bool:
    if x.value and y.value:
        if (same := compare_values(x.value, y.value)) is not None:
            return same
        if not any(value.dimension.startswith(("number", "count")) for value in (x.value, y.value)):
            return False
        if x.value.amount == y.value.amount:
            return True
    # A counter or a bare number may stand for any unit, as in 2420万 and 2,420万画素: the model judges those.
    figures = [[figure.replace(",", "").removesuffix(".0") for figure in _FIGURES.findall(w.lemma)] for w in (x, y)]
    return bool(figures[0]) and figures[0] == figures[1]


def _other_bound(x: Word, y: Word) -> bool:
    return bool(x.value and y.value and x.value.bound and y.value.bound and x.value.bound != y.value.bound)
