"""Whether one passage denies what the other affirms, however a model would judge them."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

from konkyo.text.phrases import Phrase, Word
from konkyo.text.traits import Trait

_CROSSES = frozenset("×✕✖✗✘☐")
_PREFIXED = re.compile("[非不未無](?P<base>..+)")
# Words that can stand for a denial in the other text, as 無料です does for かかりません.
_DENYING = re.compile(
    "[非不未無禁休].+|.[休禁]|避ける|控える|除く|断る|止める|防ぐ|中止|初めて|初心者|別売り?|フリー|ワイヤレス|コードレス"
)


def denials_conflict(links: Sequence[tuple[Sequence[Phrase], Sequence[Phrase]]]) -> bool:
    """`links` holds every phrase of both passages, paired as they align."""
    a, b = (sorted(itertools.chain(*side), key=lambda phrase: phrase.start) for side in zip(*links, strict=True))
    in_a, in_b = _denials(a, _lemmas(b)), _denials(b, _lemmas(a))
    flipped = sum(
        bool(_lemmas(x) & _lemmas(y)) and sum(in_a[p.start] for p in x) != sum(in_b[p.start] for p in y)
        for x, y in links
    )
    surplus = in_a.total() - in_b.total()
    if not surplus:
        return flipped > 1
    affirming, denying = (b, a) if surplus > 0 else (a, b)
    stand_ins = [lemma for lemma in _lemmas(affirming) - _lemmas(denying) if _DENYING.fullmatch(lemma)]
    return flipped > 0 or len(stand_ins) < abs(surplus)


def has_denial(a: Sequence[Phrase], b: Sequence[Phrase]) -> bool:
    """Whether either denies anything. 不良品 against 不良 does not."""
    return any(
        word.traits & Trait.NEGATED or _denies(word, False, _lemmas(other)) or _is_lone_prefixed(word, other)
        for own, other in ((a, b), (b, a))
        for phrase in own
        for word in phrase.words
    )


def _is_lone_prefixed(word: Word, other: Sequence[Phrase]) -> bool:
    return bool(word.traits & Trait.NEGATIVE) and not any(lemma[:2] == word.lemma[:2] for lemma in _lemmas(other))


def _denials(phrases: Sequence[Phrase], others: set[str]) -> Counter[int]:
    """How many denials each phrase holds, by its start. Those of なければならない and しかない do not count."""
    counts: Counter[int] = Counter()
    limited = False
    for before, phrase in zip([None, *phrases], phrases, strict=False):
        limited |= any(m.lemma == "しか" for group in phrase.groups for m in group.morphemes)
        last = phrases[-1].words[-1]
        count = sum(_denies(word, word is last, others) for word in phrase.words)
        count += before is None and phrase.words[0].lemma in _CROSSES
        if not phrase.traits & Trait.NEGATED:
            pass
        elif limited:
            limited = False
        elif before and before.traits & Trait.NEGATED and counts[before.start] and _is_obligation(phrase):
            counts[before.start] -= 1
        else:
            count += -1 if _denies(phrase.words[-1], phrase.words[-1] is last, others) else 1  # 非対応ではない
        counts[phrase.start] = count
    return counts


def _denies(word: Word, last: bool, others: set[str]) -> bool:
    """A prefix denies in 非対応 at the end, or against 対応; in 無線LAN or 不良品 it is only part of a name."""
    if not word.traits & (Trait.NEGATIVE | Trait.NO):
        return False
    prefixed = _PREFIXED.fullmatch(word.lemma)
    return not prefixed or last or prefixed["base"] in others


def _is_obligation(phrase: Phrase) -> bool:
    return phrase.words[0].lemma in ("成る", "行く", "いける")


def _lemmas(phrases: Sequence[Phrase]) -> set[str]:
    return {word.lemma for phrase in phrases for word in phrase.words}
