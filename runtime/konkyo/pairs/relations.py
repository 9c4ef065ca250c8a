"""Names what a link is within a verdict: common or different, and why."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from konkyo.core.spans import Range
from konkyo.pairs.alignment import Link
from konkyo.pairs.amendments import Amendment
from konkyo.pairs.pair import Mask, Pair
from konkyo.pairs.result import Reason, Relation
from konkyo.pairs.verdict import Meaning
from konkyo.text.facts import AGREES, SAME, Fact, Facts, is_negated
from konkyo.text.phrases import Phrase, Word
from konkyo.text.sentence import Sentence
from konkyo.text.traits import CASES, Trait
from konkyo.text.values.value import CURRENCIES

# The effects below which a link counts against similarity: in other words, and in the same words.
_AGAINST, _FIRMLY_AGAINST = -0.5, -1.5
_UNRELATED = 0.25  # a cosine, below which two phrases are paired only by their places
_CLASHES = Fact.OTHER_VALUE | Fact.DECLARED_DIFFERENT


def has_clash(pair: Pair, mask: Mask) -> bool:
    """Whether each text has a value, or a glossary term, that the other contradicts."""
    if not _has(pair.facts_for_rules, _CLASHES):
        return False
    facts = pair.facts_for_rules[np.ix_(_unmasked(pair.a, mask.a), _unmasked(pair.b, mask.b))]
    agreeing = facts & SAME > 0
    return _has(facts[np.ix_(~agreeing.any(1), ~agreeing.any(0))], _CLASHES)


def has_lone_price(pair: Pair, mask: Mask) -> bool:
    """No words can stand for a price, though a model, which sees no amounts, may take 500円 for 無料."""
    prices_a, prices_b = ([_is_price(word) for word in sentence.words] for sentence in (pair.a, pair.b))
    if not any(prices_a + prices_b):
        return False
    in_a, in_b = _unmasked(pair.a, mask.a), _unmasked(pair.b, mask.b)
    agreeing = (pair.facts & AGREES > 0) & np.outer(in_a, in_b)
    return bool((in_a & prices_a & ~agreeing.any(1)).any() or (in_b & prices_b & ~agreeing.any(0)).any())


def relate(
    pair: Pair, link: Link, effect: float, meaning: Meaning, amendments: Sequence[Amendment]
) -> tuple[Relation, Reason | None]:
    """Nothing differs in a pair that is the same. Elsewhere amendments, values and terms tell, and then the effect."""
    if not (link.a and link.b):
        return "only_a" if link.a else "only_b", None
    if meaning == "same":
        return "common", None
    a, b = pair.a.phrases[link.a.start : link.a.stop], pair.b.phrases[link.b.start : link.b.stop]
    if effect >= _FIRMLY_AGAINST and [p.words for p in a] == [p.words for p in b]:
        return "common", None
    negated = is_negated(a) != is_negated(b)
    for amendment in amendments:
        if amendment.touches(link.a, link.b):
            return "differs", amendment.reason or ("negation" if negated else None)
    facts = pair.facts_for_rules[_words(pair.a, link.a), _words(pair.b, link.b)].tolist()
    agreeing, lone, same_words = _sort_facts(facts)

    if lone & Fact.DECLARED_DIFFERENT:
        return "differs", "term"
    if lone & Fact.OTHER_VALUE:
        return "differs", "negation" if negated and _has_mark(a) else "number"
    if not agreeing and lone & Fact.LISTED_CONTRAST and effect < -_AGAINST:
        return "differs", "negation" if negated and lone & Fact.NEGATED_WORD else "term"
    unrelated = not agreeing and (link.cosine or 0) < _UNRELATED and meaning in ("conflict", "different")
    if not unrelated and effect >= (_FIRMLY_AGAINST if same_words and not negated else _AGAINST):
        return "common", None
    if negated:
        return "differs", "negation"
    if agreeing & Fact.OTHER_BOUND or (not agreeing and _has_value(a) and _has_value(b)):
        return "differs", "number"
    if not same_words:
        return "differs", "term"
    if a[-1].traits & CASES != b[-1].traits & CASES or _rearranged(pair):
        return "differs", "role"
    return ("common", None) if [p.segments for p in a] == [p.segments for p in b] else ("differs", None)


def _sort_facts(facts: list[list[int]]) -> tuple[int, int, bool]:
    """All the facts between words that agree, all those of a word without a match, and whether every word has one."""
    matched_rows, matched_columns = set(), set()
    agreeing = lone = 0
    cells = [(i, j, bits) for i, row in enumerate(facts) for j, bits in enumerate(row) if bits]
    for i, j, bits in cells:
        if bits & AGREES:
            agreeing |= bits
            matched_rows.add(i)
            matched_columns.add(j)
    for i, j, bits in cells:
        if i not in matched_rows or j not in matched_columns:
            lone |= bits
    return agreeing, lone, len(matched_rows) == len(facts) and len(matched_columns) == len(facts[0])


def _rearranged(pair: Pair) -> bool:
    """Whether the texts have the same words, so that only their places can differ."""
    agreeing = pair.facts & AGREES > 0
    return bool(agreeing.any(0).all() and agreeing.any(1).all())


def _is_price(word: Word) -> bool:
    return bool(word.value and word.value.dimension in CURRENCIES and word.value.amount)


def _unmasked(sentence: Sentence, ranges: Sequence[Range]) -> NDArray[np.bool_]:
    return ~np.array(sentence.words_touched_by(ranges))


def _words(sentence: Sentence, run: range) -> slice:
    return slice(sentence.word_edges[run.start], sentence.word_edges[run.stop])


def _has(facts: Facts, fact: int) -> bool:
    return bool(np.count_nonzero(facts & fact))


def _has_value(phrases: tuple[Phrase, ...]) -> bool:
    return any(word.value for phrase in phrases for word in phrase.words)


def _has_mark(phrases: tuple[Phrase, ...]) -> bool:
    return any(word.traits & (Trait.YES | Trait.NO) for phrase in phrases for word in phrase.words)
