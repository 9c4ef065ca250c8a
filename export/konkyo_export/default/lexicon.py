"""The words that an edit may put in a noun's place."""

import functools
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from konkyo.text.morphemes import KANJI, Morpheme, read_morphemes
from konkyo_export.default.vectors import Table

_FREQUENT = 30_000  # words that may take another's place
_NEAR_SYNONYM = 0.55  # a cosine from which another word may well mean the same


class Lexicon:
    """Words that mean the same as a noun, and words that are merely near it."""

    def __init__(self, synonyms: Iterable[str], table: Table) -> None:
        self._rows = {word: row for row, word in enumerate(table.words)}
        self._table = table
        self._groups = defaultdict(list)
        for fields in (line.split(",") for line in synonyms if line.strip()):
            if fields[1] == "1" and fields[2] == "0" and fields[4] != "4" and fields[8] in self._rows:
                self._groups[int(fields[0])].append(fields[8])
        self._by_reading = defaultdict(list)
        for noun in filter(None, map(_as_word, table.words[:_FREQUENT])):
            if noun.pos[0] == "名詞" and KANJI.search(noun.surface):
                self._by_reading[noun.reading].append(noun)
        self.neighbours = functools.cache(self._neighbours)

    def homophones(self, noun: Morpheme) -> list[str]:
        others = [other for other in self._by_reading.get(noun.reading, ()) if other.lemma != noun.lemma]
        return [other.surface for other in others if set(noun.synonyms).isdisjoint(other.synonyms)]

    def synonyms(self, noun: Morpheme) -> list[str]:
        """Only of a word with one sense, and only those that the vectors agree on."""
        if len(noun.synonyms) != 1 or noun.lemma not in self._rows:
            return []
        own = self._table.vectors[self._rows[noun.lemma]]
        group = self._groups.get(noun.synonyms[0], ())
        return [word for word in group if word != noun.surface and own @ self._table.vectors[self._rows[word]] > 0.4]

    def _neighbours(self, lemma: str, pos: tuple[str, ...], synonyms: tuple[int, ...]) -> list[str]:
        if lemma not in self._rows:
            return []
        cosines = self._table.vectors[:_FREQUENT] @ self._table.vectors[self._rows[lemma]]
        count = min(60, len(cosines) - 1)
        found = []
        for row in np.argpartition(-cosines, count)[:count]:
            word = self._table.words[row]
            if (cosines[row] < _NEAR_SYNONYM or pos[1] == "固有名詞") and word not in lemma and lemma not in word:
                other = _as_word(word)
                if other and other.pos[:3] == pos and set(synonyms).isdisjoint(other.synonyms):
                    found.append(word)
        return found


@functools.cache
def _as_word(text: str) -> Morpheme | None:
    morphemes = read_morphemes(text)
    return morphemes[0] if len(morphemes) == 1 else None
