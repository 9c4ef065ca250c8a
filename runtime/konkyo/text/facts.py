"""What can be known about two words without a model. The classifier and the alignment both read these facts."""

import enum
import functools
import re
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from konkyo.text.glossary import Glossary
from konkyo.text.grammar import NEGATING_PREFIXES
from konkyo.text.morphemes import KANJI
from konkyo.text.phrases import Phrase, Word
from konkyo.text.sounds import consonant_keys, katakana_key
from konkyo.text.traits import CASES, Trait
from konkyo.text.values.value import Value, compare_values


class Fact(enum.IntEnum):
    """Bundles hold a weight for each fact by its position: add new ones at the end."""

    SAME_WORD = 1 << 0
    SAME_READING = 1 << 1  # and no kanji says otherwise
    SYNONYM = 1 << 2  # by Sudachi's dictionary
    LISTED_SAME = 1 << 3  # by the bundle's thesaurus
    LISTED_CONTRAST = 1 << 4
    CONTAINS = 1 << 5
    SHARED_KANJI = 1 << 6
    NEGATED_WORD = 1 << 7  # 対応 and 非対応
    SAME_VALUE = 1 << 8
    OTHER_VALUE = 1 << 9
    OTHER_BOUND = 1 << 10
    DECLARED_DIFFERENT = 1 << 11  # by the owner's glossary
    SAME_PHRASE = 1 << 12
    SAME_CASE = 1 << 13
    OTHER_POLARITY = 1 << 14
    HOMOPHONE = 1 << 15  # 好天 and 荒天
    OTHER_KANJI = 1 << 16  # for one lemma
    LIKE_SPELLING = 1 << 17  # as of a foreign name
    SAME_LAST_KANJI = 1 << 18
    OTHER_MEASURE = 1 << 19  # two values that cannot be compared
    COMPLEMENT = 1 << 20  # 3歳以上 and 3歳未満, of which a negation makes one the other
    SAME_SOUND = 1 << 21  # ヴィクター and ビクター
    TRANSLITERATED = 1 << 22  # Acme and アクメ


Facts = NDArray[np.uint32]
Thesaurus = Mapping[str, Sequence[Sequence[int]]]

_BIGRAM = re.compile("(?=([ァ-ヶーa-z]{2}))")
_LIKE_SPELLING = 0.5  # the share of their bigrams that two words have in common
_COMPLEMENTS = ({"at_least", "below"}, {"at_most", "above"})


class _Entry(NamedTuple):
    """All that is looked up about one word. Two words that share none of their `keys` have no fact between them."""

    word: Word
    kanji: frozenset[str]
    bigrams: frozenset[str]
    sets: frozenset[int]
    senses: frozenset[tuple[int, int]]
    sounds: set[str]
    latin: set[str]  # the consonants of its spelling in Latin letters
    kana: set[str]  # and in katakana
    keys: frozenset[Hashable]


class Vocabulary:
    """Sudachi's dictionary, a bundle's thesaurus and an owner's glossary.

    The thesaurus gives each lemma, or spelling with other kanji, its (set, group) numbers: within a set, one group's
    words mean the same, and two groups contrast.
    """

    def __init__(self, thesaurus: Thesaurus | None = None, glossary: Glossary | None = None) -> None:
        self._thesaurus = thesaurus or {}
        self._different = glossary.different if glossary else set()
        self._declared = {term for term, _ in self._different}
        self._entry = functools.lru_cache(maxsize=4096)(self._look_up)

    def facts(self, a: Sequence[Phrase], b: Sequence[Phrase]) -> Facts:
        """The facts between each word of `a` and each word of `b`. Swapping the two transposes the result."""
        facts = _phrase_facts(a, b)
        columns = [self._entry(word) for phrase in b for word in phrase.words]
        holders = defaultdict(list)
        for column, entry in enumerate(columns):
            for key in entry.keys:
                holders[key].append(column)
        for row, word in enumerate(word for phrase in a for word in phrase.words):
            entry = self._entry(word)
            related = {column for key in entry.keys for column in holders.get(key, ())}
            for column in related:
                facts[row, column] |= int(self._between(entry, columns[column]))
        return facts

    def forget(self) -> None:
        self._entry.cache_clear()

    def _look_up(self, word: Word) -> _Entry:
        listed = self._thesaurus.get(word.spelling) or self._thesaurus.get(word.lemma, ())
        senses = frozenset((number, group) for number, group in listed)
        sets = frozenset(number for number, _ in senses)
        kanji = frozenset(() if word.value else KANJI.findall(word.lemma))
        bigrams = frozenset(_BIGRAM.findall(word.lemma.lower()))
        keys: set[Hashable] = {word.lemma, word.reading or word.lemma, *kanji, *bigrams, *word.synonyms}
        sounds: set[str] = set()
        latin: set[str] = set()
        kana: set[str] = set()
        for spelling in (word.foreign, word.lemma) if word.foreign else ():
            sounds.add(katakana_key(spelling))
            (latin if spelling.isascii() else kana).update(consonant_keys(spelling))
        sounds.discard("")
        keys.update(sounds, latin, kana)
        keys.update((Fact.LISTED_SAME, number) for number in sets)
        if word.value:
            keys.add((Fact.SAME_VALUE,))
        if word.lemma in self._declared:
            keys.add((Fact.DECLARED_DIFFERENT,))
        return _Entry(word, kanji, bigrams, sets, senses, sounds, latin, kana, frozenset(keys))

    def _between(self, x: _Entry, y: _Entry) -> int:
        p, q = x.word, y.word
        if p.value and q.value:
            return _between_values(p.value, q.value)
        other_kanji = not (set(p.kanji) <= set(q.kanji) or set(q.kanji) <= set(p.kanji))
        contrast = not x.sets.isdisjoint(y.sets) and x.senses.isdisjoint(y.senses)
        if p.lemma == q.lemma:
            if other_kanji and contrast:
                return Fact.OTHER_KANJI | Fact.HOMOPHONE | Fact.LISTED_CONTRAST
            return Fact.SAME_WORD | (Fact.OTHER_KANJI if other_kanji else 0)
        if (p.lemma, q.lemma) in self._different:
            return Fact.DECLARED_DIFFERENT
        facts = _between_spellings(x, y)
        if p.reading and p.reading == q.reading:
            facts |= Fact.HOMOPHONE if other_kanji else Fact.SAME_READING
        if not set(p.synonyms).isdisjoint(q.synonyms):
            facts |= Fact.SYNONYM
        if not x.sets.isdisjoint(y.sets):
            facts |= Fact.LISTED_CONTRAST if contrast else Fact.LISTED_SAME
        return facts


def strongest(strengths: Mapping[int, float], facts: Facts) -> NDArray[np.float64]:
    """For each pair of words, the greatest strength among its facts. `strengths` go from the least up."""
    found = np.zeros(facts.shape)
    for bits, strength in strengths.items():
        found[facts & int(bits) > 0] = strength
    return found


def is_denied(word: Word) -> bool:
    """Whether a word is denied, by itself (不可, ×) or by its phrase's ending, but not by both."""
    by_itself = word.traits & (Trait.NEGATIVE | Trait.NO) and not word.traits & Trait.FORBIDDEN
    return bool(by_itself) != bool(word.traits & Trait.DENIED)


def _between_values(x: Value, y: Value) -> int:
    same = compare_values(x, y)
    if same is None:
        return Fact.OTHER_MEASURE
    if x.bound == y.bound:
        return Fact.SAME_VALUE if same else Fact.OTHER_VALUE
    if same and {x.bound, y.bound} in _COMPLEMENTS:
        return Fact.SAME_VALUE | Fact.OTHER_BOUND | Fact.COMPLEMENT
    # Any other two bounds make two values of one amount: 12歳〜 and 〜12歳.
    return (Fact.SAME_VALUE if same and not (x.bound and y.bound) else Fact.OTHER_VALUE) | Fact.OTHER_BOUND


def _between_spellings(x: _Entry, y: _Entry) -> int:
    facts = 0
    short, long = sorted((x.word.lemma, y.word.lemma), key=len)
    if not x.kanji.isdisjoint(y.kanji):
        facts |= Fact.SHARED_KANJI
        if short[-1] == long[-1] and short[-1] in x.kanji:
            facts |= Fact.SAME_LAST_KANJI
    if short in long:
        facts |= Fact.NEGATED_WORD if long[1:] == short and long[0] in NEGATING_PREFIXES else Fact.CONTAINS
    if 2 * len(x.bigrams & y.bigrams) > _LIKE_SPELLING * (len(x.bigrams) + len(y.bigrams)):
        facts |= Fact.LIKE_SPELLING
    if x.word.foreign != y.word.foreign:
        if not x.sounds.isdisjoint(y.sounds):
            facts |= Fact.SAME_SOUND
        if not (x.latin.isdisjoint(y.kana) and y.latin.isdisjoint(x.kana)):
            facts |= Fact.TRANSLITERATED
    return facts


def _phrase_facts(a: Sequence[Phrase], b: Sequence[Phrase]) -> Facts:
    """The facts that two words have through their phrases."""
    numbers: dict[tuple[str, ...], int] = {}

    def describe(phrases: Sequence[Phrase]) -> NDArray[np.int64]:
        rows = []
        for phrase in phrases:
            number = numbers.setdefault(phrase.segments, len(numbers))
            rows += [(number, word.traits & CASES, is_denied(word)) for word in phrase.words]
        return np.array(rows, np.int64).reshape(-1, 3).T

    phrase_a, case_a, denied_a = describe(a)[:, :, None]
    phrase_b, case_b, denied_b = describe(b)
    facts = (phrase_a == phrase_b) * np.uint32(Fact.SAME_PHRASE)
    facts |= (case_a & case_b > 0) * np.uint32(Fact.SAME_CASE)
    facts |= (denied_a != denied_b) * np.uint32(Fact.OTHER_POLARITY)
    return np.asarray(facts, np.uint32)
