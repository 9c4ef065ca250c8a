"""What can be known about two words without a model. The classifier and the alignment both read these facts."""

import functools
import itertools
import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from konkyo.core.patterns import lazy_pattern
from konkyo.text.glossary import Glossary
from konkyo.text.grammar import NEGATING_PREFIXES
from konkyo.text.morphemes import KANJI
from konkyo.text.phrases import Phrase, Word
from konkyo.text.sounds import consonant_keys, katakana_key
from konkyo.text.traits import CASES, Trait
from konkyo.text.values.numerals import FIGURE, NUMERAL, parse_numeral
from konkyo.text.values.value import Value, compare_values


class Fact:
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


FACT_NAMES = [name for name in vars(Fact) if name.isupper()]
SAME = Fact.SAME_WORD | Fact.SAME_VALUE
AGREES = SAME | Fact.SYNONYM | Fact.LISTED_SAME | Fact.SAME_READING

Facts = NDArray[np.uint32]
Thesaurus = Mapping[str, Sequence[Sequence[int]]]

_BIGRAM = re.compile("(?=([ァ-ヶーa-z]{2}))")
_COUNT = lazy_pattern(f"({NUMERAL})(.+)")
_LIKE_SPELLING = 0.5  # the share of their bigrams that two words have in common
_DENIALS = Trait.NEGATIVE | Trait.NO | Trait.DENIED
_SAME_PHRASE, _SAME_CASE, _OTHER_POLARITY = map(np.uint32, (Fact.SAME_PHRASE, Fact.SAME_CASE, Fact.OTHER_POLARITY))
_COMPLEMENTS = ({"at_least", "below"}, {"at_most", "above"})
_NOTHING: frozenset[Any] = frozenset()  # shared, since most words have few of an entry's sets and each takes room
_ANY_VALUE, _ANY_DECLARED = object(), object()


class _Sounds(NamedTuple):
    """The keys of a foreign word: in katakana, and by the consonants of its Latin letters and of its katakana."""

    katakana: set[str]
    latin: set[str]
    kana: set[str]


@dataclass(slots=True, eq=False)
class _Entry:
    """A word wherever it stands, and all that is looked up about it. Two that share no `keys` have no fact."""

    lemma: str
    reading: str
    synonyms: tuple[int, ...]
    value: Value | None
    written_kanji: str
    foreign: str
    kanji: frozenset[str]
    bigrams: frozenset[str]
    groups: frozenset[tuple[int, int]]
    sets: frozenset[int]
    sounds: _Sounds | None
    keys: tuple[Hashable, ...]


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
        self.add_word_facts(facts, a, b)
        return facts

    def add_word_facts(self, facts: Facts, a: Sequence[Phrase], b: Sequence[Phrase]) -> None:
        """Those that hold wherever the two words stand."""
        rows, columns = self._entries(a), self._entries(b)
        holders: dict[Hashable, list[int]] = {}
        for column, entry in enumerate(columns):
            for key in entry.keys:
                holders.setdefault(key, []).append(column)
        cells = facts.data  # numpy would take longer to reach a cell than the facts take to find
        for row, entry in enumerate(rows):
            for column in {column for key in entry.keys if key in holders for column in holders[key]}:
                cells[row, column] |= self._between(entry, columns[column])

    def forget(self) -> None:
        self._entry.cache_clear()

    def _entries(self, phrases: Sequence[Phrase]) -> list[_Entry]:
        words = [word for phrase in phrases for word in phrase.words]
        return [self._entry(w.lemma, w.reading, w.synonyms, w.value, w.kanji, w.foreign, w.spelling) for w in words]

    def _look_up(
        self,
        lemma: str,
        reading: str,
        synonyms: tuple[int, ...],
        value: Value | None,
        written_kanji: str,
        foreign: str,
        spelling: str,
    ) -> _Entry:
        kanji = _NOTHING if value else frozenset(KANJI.findall(lemma)) or _NOTHING
        bigrams = frozenset(_BIGRAM.findall(lemma.lower())) or _NOTHING
        keys: list[Hashable] = [lemma, reading or lemma, *kanji, *bigrams, *synonyms]
        groups = sets = _NOTHING
        listed = self._thesaurus.get(spelling) or self._thesaurus.get(lemma)
        if listed:
            groups = frozenset([(number, group) for number, group in listed])
            sets = frozenset([number for number, _ in listed])
            keys += [~number for number in sets]  # apart from Sudachi's numbers
        sounds = _sounds(foreign, lemma) if foreign else None
        if sounds:
            keys += sounds.katakana | sounds.latin | sounds.kana
        if value:
            keys.append(_ANY_VALUE)
        if lemma in self._declared:
            keys.append(_ANY_DECLARED)
        return _Entry(
            lemma, reading, synonyms, value, written_kanji, foreign, kanji, bigrams, groups, sets, sounds, tuple(keys)
        )

    def _between(self, x: _Entry, y: _Entry) -> int:
        if x.value and y.value:
            return _between_values(x.value, y.value)
        if x is y:
            return Fact.SAME_WORD
        listed = not x.sets.isdisjoint(y.sets)
        contrast = listed and x.groups.isdisjoint(y.groups)
        if x.lemma == y.lemma:
            if not _has_other_kanji(x, y):
                return Fact.SAME_WORD
            return Fact.OTHER_KANJI | (Fact.HOMOPHONE | Fact.LISTED_CONTRAST if contrast else Fact.SAME_WORD)
        if (x.lemma, y.lemma) in self._different:
            return Fact.DECLARED_DIFFERENT
        facts = _between_spellings(x, y)
        if x.reading and x.reading == y.reading:
            facts |= Fact.HOMOPHONE if _has_other_kanji(x, y) else Fact.SAME_READING
        if x.synonyms and not set(x.synonyms).isdisjoint(y.synonyms):
            facts |= Fact.SYNONYM
        if listed:
            facts |= Fact.LISTED_CONTRAST if contrast else Fact.LISTED_SAME
        return facts


def with_hidden_counts(facts: Facts, a: Sequence[Word], b: Sequence[Word]) -> Facts:
    """Also `OTHER_VALUE` for amounts that are no values, since Sudachi takes 十人 for a name and 二級 for a noun."""
    if not any(word.lemma[0] in FIGURE and not word.value for word in (*a, *b)):
        return facts
    facts = facts.copy()
    for (i, amount, unit), (j, other, other_unit) in itertools.product(_counts(a), _counts(b)):
        if unit == other_unit and not (a[i].value and b[j].value):
            facts[i, j] |= Fact.SAME_VALUE if amount == other else Fact.OTHER_VALUE
    return facts


def _counts(words: Sequence[Word]) -> Iterator[tuple[int, Fraction, str]]:
    for at, word in enumerate(words):
        count = _COUNT.fullmatch(word.lemma)
        if count:
            yield at, parse_numeral(count[1]), count[2]


def strongest(strengths: Mapping[int, float], facts: Facts) -> NDArray[np.float64]:
    """For each pair of words, the greatest strength among its facts. `strengths` go from the least up."""
    found = np.zeros(facts.shape)
    for bits, strength in strengths.items():
        found[facts & bits > 0] = strength
    return found


def is_denied(word: Word) -> bool:
    """Whether a word is denied, by itself (不可, ×) or by its phrase's ending, but not by both."""
    if not word.traits & _DENIALS:
        return False
    by_itself = word.traits & (Trait.NEGATIVE | Trait.NO) and not word.traits & Trait.FORBIDDEN
    return bool(by_itself) != bool(word.traits & Trait.DENIED)


def is_negated(phrases: Sequence[Phrase]) -> bool:
    """Two denials cancel."""
    return sum([any(map(is_denied, phrase.words)) for phrase in phrases]) % 2 == 1


def _sounds(*spellings: str) -> _Sounds:
    sounds = _Sounds(set(), set(), set())
    for spelling in set(spellings):
        sounds.katakana.add(katakana_key(spelling))
        (sounds.latin if spelling.isascii() else sounds.kana).update(consonant_keys(spelling))
    sounds.katakana.discard("")
    return sounds


def _has_other_kanji(x: _Entry, y: _Entry) -> bool:
    """Whether each is written with a kanji that the other lacks."""
    own, other = set(x.written_kanji), set(y.written_kanji)
    return not (own <= other or other <= own)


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
    short, long = (x.lemma, y.lemma) if len(x.lemma) <= len(y.lemma) else (y.lemma, x.lemma)
    if not x.kanji.isdisjoint(y.kanji):
        facts |= Fact.SHARED_KANJI
        if short[-1] == long[-1] and short[-1] in x.kanji:
            facts |= Fact.SAME_LAST_KANJI
    if short in long:
        facts |= Fact.NEGATED_WORD if long[1:] == short and long[0] in NEGATING_PREFIXES else Fact.CONTAINS
    if x.bigrams and 2 * len(x.bigrams & y.bigrams) > _LIKE_SPELLING * (len(x.bigrams) + len(y.bigrams)):
        facts |= Fact.LIKE_SPELLING
    if x.sounds and y.sounds and x.foreign != y.foreign:
        if not x.sounds.katakana.isdisjoint(y.sounds.katakana):
            facts |= Fact.SAME_SOUND
        if not (x.sounds.latin.isdisjoint(y.sounds.kana) and y.sounds.latin.isdisjoint(x.sounds.kana)):
            facts |= Fact.TRANSLITERATED
    return facts


def _phrase_facts(a: Sequence[Phrase], b: Sequence[Phrase]) -> Facts:
    """The facts that two words have through their phrases."""
    numbers: dict[tuple[str, ...], int] = {}
    described: list[int] = []
    for phrase in (*a, *b):
        number = numbers.setdefault(phrase.segments, len(numbers))
        for word in phrase.words:
            described += number, word.traits & CASES, is_denied(word)
    table = np.array(described, np.int64).reshape(-1, 3).T
    count = sum([len(phrase.words) for phrase in a])
    rows, columns = table[:, :count, None], table[:, count:]
    facts = (rows[0] == columns[0]) * _SAME_PHRASE
    facts |= (rows[1] & columns[1]).astype(bool) * _SAME_CASE
    facts |= (rows[2] != columns[2]) * _OTHER_POLARITY
    return np.ascontiguousarray(facts, np.uint32)
