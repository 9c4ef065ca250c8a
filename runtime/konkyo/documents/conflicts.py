"""Whether two matched passages are common ground. The model's verdict is not enough: numbers and denials must agree."""

import itertools
import re
from collections.abc import Sequence

from konkyo.explanation import Explanation, Relation
from konkyo.pair import Pair
from konkyo.span import Span
from konkyo.text.facts import is_negative
from konkyo.text.phrases import Phrase, Trait, Word
from konkyo.text.sentence import Sentence
from konkyo.text.values import compare_values

_FIGURES = re.compile(r"\d+(?:[.,]\d+)*")
_CROSSES = frozenset("×✕✖✗✘☐")
# Words that can stand for a denial in the other text, as 無料です does for かかりません.
_DENYING = re.compile(
    "[無禁休].|.[休禁]|避ける|控える|除く|断る|止める|防ぐ|中止|未満|初めて|初心者|別売り?|フリー|だけ|のみ"
)


def relation(pair: Pair, explanation: Explanation) -> Relation:
    if [p.segments for p in pair.a.phrases] == [p.segments for p in pair.b.phrases]:
        return "common"
    flagged = any(item.reason in ("number", "negation") for item in explanation.evidence)
    links = [(_within(pair.a, item.a), _within(pair.b, item.b)) for item in explanation.evidence]
    conflict = flagged or numbers_conflict(pair.a.phrases, pair.b.phrases) or denials_conflict(links)
    return "differs" if conflict or explanation.label == "dissimilar" else "common"


def numbers_conflict(a: Sequence[Phrase], b: Sequence[Phrase]) -> bool:
    """Whether each side has a number that the other lacks, or the same numbers with other bounds or in another order."""
    first, second = _numbers(a), _numbers(b)
    unmatched = list(second)
    missing = False
    for word in first:
        partners = [other for other in unmatched if _same_number(word, other)]
        if partner := next((other for other in partners if not _other_bound(word, other)), None):
            unmatched.remove(partner)
        elif partners:
            return True
        else:
            missing = True
    return (missing and bool(unmatched)) or _reordered(a, b)


def denials_conflict(links: Sequence[tuple[Sequence[Phrase], Sequence[Phrase]]]) -> bool:
    """Whether one side denies what the other affirms. `links` holds every phrase of both, paired as they align."""
    a, b = (sorted(itertools.chain(*side), key=lambda phrase: phrase.start) for side in zip(*links, strict=True))
    denials_a, denials_b = _denials(a), _denials(b)
    flipped = sum(
        bool(_lemmas(x) & _lemmas(y)) and bool(denials_a & _starts(x)) != bool(denials_b & _starts(y)) for x, y in links
    )
    surplus = len(denials_a) - len(denials_b)
    if not surplus:
        return flipped > 1
    affirming, denying = (b, a) if surplus > 0 else (a, b)
    stand_ins = [lemma for lemma in _lemmas(affirming) - _lemmas(denying) if _DENYING.fullmatch(lemma)]
    return flipped > 0 or len(stand_ins) < abs(surplus)


def _within(sentence: Sentence, span: Span | None) -> list[Phrase]:
    return [phrase for phrase in sentence.phrases if span and span.start <= phrase.start < span.end]


def _numbers(phrases: Sequence[Phrase]) -> list[Word]:
    words = [word for phrase in phrases for word in phrase.words if not word.traits & (Trait.YES | Trait.NO)]
    return [word for word in words if word.value or _FIGURES.search(word.lemma)]


def _same_number(x: Word, y: Word) -> bool:
    if x.value and y.value and (same := compare_values(x.value, y.value)) is not None:
        return same
    # Units that cannot be converted, as in 2420万 and 2,420万画素: the model judges those.
    figures = [[figure.replace(",", "") for figure in _FIGURES.findall(word.lemma)] for word in (x, y)]
    return bool(figures[0]) and figures[0] == figures[1]


def _other_bound(x: Word, y: Word) -> bool:
    return bool(x.value and y.value and x.value.bound and y.value.bound and x.value.bound != y.value.bound)


def _reordered(a: Sequence[Phrase], b: Sequence[Phrase]) -> bool:
    """30×40cm and 40×30cm: only their order says which number is which."""
    first, second = _series(a), _series(b)
    return any((y, x) in second and (x, y) not in second for x, y in first)


def _series(phrases: Sequence[Phrase]) -> set[tuple[object, object]]:
    groups = [group for phrase in phrases for group in phrase.groups if not group.morphemes[0].blank]
    return {
        (x.value.amount, y.value.amount)
        for x, sign, y in zip(groups, groups[1:], groups[2:], strict=False)
        if x.value and y.value and sign.morphemes[0].surface in ("×", "x", "*", "✕", ":", "対")
    }


def _denials(phrases: Sequence[Phrase]) -> set[int]:
    """The starts of the phrases that deny. Those of なければならない and しかない do not."""
    starts: list[int] = []
    limited = False
    for before, phrase in zip([None, *phrases], phrases, strict=False):
        limited |= any(m.lemma == "しか" for group in phrase.groups for m in group.morphemes)
        crossed = before is None and phrase.words[0].lemma in _CROSSES
        if not (crossed or _is_denied(phrase)):
            continue
        if limited:
            limited = False
        elif before and starts[-1:] == [before.start] and phrase.words[0].lemma in ("成る", "行く", "いける"):
            starts.pop()
        else:
            starts.append(phrase.start)
    return set(starts)


def _is_denied(phrase: Phrase) -> bool:
    """非対応 is, and 非対応ではない is not."""
    if phrase.traits & Trait.NEGATED:
        return all(map(is_negative, phrase.words))
    return any(map(is_negative, phrase.words))


def _starts(phrases: Sequence[Phrase]) -> set[int]:
    return {phrase.start for phrase in phrases}


def _lemmas(phrases: Sequence[Phrase]) -> set[str]:
    return {word.lemma for phrase in phrases for word in phrase.words}
