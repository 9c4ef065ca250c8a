"""Finds the texts that are nearest to another, by their characters and their words' vectors, without the model."""

from array import array
from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from konkyo.core.arrays import Floats
from konkyo.core.forking import matmul
from konkyo.core.progress import Progress
from konkyo.matching.postings import Ints, Postings, runs
from konkyo.matching.words import NEIGHBOUR, SLIGHT_WEIGHT, Spelling, WordEmbedder, cover, is_slight, unit, word_key
from konkyo.pairs.model import PairModel
from konkyo.text.sentence import Sentence

# The shares in a nearness of: the cosine of character n-grams, the cosine of mean word vectors, how much of the query
# the text covers, and the reverse.
_CHARACTERS, _MEAN_VECTOR, _QUERY_COVERED, _TEXT_COVERED = 0.22, 0.4, 0.21, 0.17
_CHEAP_SLOTS = 4  # for each posting: up to here, a sum for every text is quicker than sorting the postings
_WORDS_AT_ONCE = 512
_BITS_PER_CHARACTER = 21
_SPELLING = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)} | {ord("-"): None}


class Reach(NamedTuple):
    """How hard to look: the postings to read of each kind, the texts to weigh, and whether to try like words too."""

    postings: int
    shortlist: int
    like_words: bool


THOROUGH = Reach(60_000, 80, like_words=True)
QUICK = Reach(1_500, 12, like_words=False)  # its cost does not grow with the list


class Neighbour(NamedTuple):
    """The text at `place`, with a nearness of up to 1, and the share of each side's words that the other has."""

    place: int
    nearness: float
    query_covered: float
    text_covered: float


class _Query(NamedTuple):
    """Each field has an entry for each word. A word that no text has is number -1."""

    numbers: Ints
    weights: Floats
    vectors: Floats
    is_value: NDArray[np.bool_]


class Retriever:
    """Holds numbers only, so that a long list takes little memory. It keeps nothing of a query."""

    def __init__(self, model: PairModel, sentences: Iterable[Sentence], progress: Progress | None = None) -> None:
        """`progress` follows the embedding of the words, after the last of the sentences."""
        self._embedder = WordEmbedder(model)
        self._numbers: dict[Hashable, int] = {}
        spellings: list[Spelling] = []
        is_value: list[bool] = []
        numbers, emphasis, starts = array("q"), array("f"), [0]
        grams: list[Ints] = []
        for sentence in sentences:
            for phrase in sentence.phrases:
                for word in phrase.words:
                    number = self._numbers.setdefault(word_key(word), len(spellings))
                    if number == len(spellings):
                        spellings.append(Spelling.of(word, phrase))
                        is_value.append(word.value is not None)
                    numbers.append(number)
                    emphasis.append(SLIGHT_WEIGHT if is_slight(word) else 1)
            starts.append(len(numbers))
            grams.append(_character_grams(sentence))

        self._size = len(grams)
        self._by_gram = Postings(grams)
        self._words, self._starts = np.array(numbers), np.array(starts)
        self._by_word = Postings([np.unique(self._words[starts[i] : starts[i + 1]]) for i in range(self._size)])
        self._weights = self._by_word.idf(self._words) * np.array(emphasis, np.float32)
        self._is_value = np.array(is_value, bool)
        self._vectors = np.empty((len(spellings), self._embedder.width), np.float32)
        for batch in (progress or Progress()).batches(range(len(spellings)), _WORDS_AT_ONCE):
            self._vectors[batch] = self._embedder.embed([spellings[number] for number in batch])

    def nearest(
        self, sentence: Sentence, count: int, reach: Reach = THOROUGH, *, before: int | None = None
    ) -> list[Neighbour]:
        """The `count` nearest texts, of all or of those `before` a place."""
        query = self._read(sentence)
        every_text = self._size <= max(count, _CHEAP_SLOTS * reach.postings)
        texts, characters, shared = self._shared(sentence, query, reach, every_text)
        if before is not None:
            shared = shared[: texts.searchsorted(before)]
        shortlist = _greatest(shared, max(count, reach.shortlist))
        texts, characters = texts[shortlist], characters[shortlist]
        if not len(texts):
            return []
        means, query_covered, text_covered = self._compare_words(query, texts)
        nearness = _CHARACTERS * characters + _MEAN_VECTOR * means
        nearness += _QUERY_COVERED * query_covered + _TEXT_COVERED * text_covered
        best = np.lexsort((texts, -nearness.round(5)))[:count]  # of equal texts, the first comes first
        columns = [column[best].tolist() for column in (texts, nearness, query_covered, text_covered)]
        return list(map(Neighbour, *columns))

    def overlap(self, sentence: Sentence, place: int) -> float:
        """The lesser of the two shares that a `Neighbour` has, for any one text."""
        _, query_covered, text_covered = self._compare_words(self._read(sentence), np.array([place]))
        return float(min(query_covered[0], text_covered[0]))

    def _read(self, sentence: Sentence) -> _Query:
        words = sentence.words
        spellings = [Spelling.of(word, phrase) for phrase in sentence.phrases for word in phrase.words]
        numbers = np.array([self._numbers.get(word_key(word), -1) for word in words], np.int64)
        known = numbers >= 0
        vectors = np.empty((len(words), self._embedder.width), np.float32)
        vectors[known] = self._vectors[numbers[known]]
        vectors[~known] = self._embedder.embed([spellings[at] for at in np.flatnonzero(~known)])
        emphasis = np.array([SLIGHT_WEIGHT if is_slight(word) else 1 for word in words], np.float32)
        is_value = np.array([word.value is not None for word in words])
        return _Query(numbers, self._by_word.idf(numbers) * emphasis, vectors, is_value)

    def _shared(self, sentence: Sentence, query: _Query, reach: Reach, every_text: bool) -> tuple[Ints, Floats, Floats]:
        """Texts in order, the cosine of their characters with the query's, and that plus the cosine of their words."""
        grams = _character_grams(sentence)
        gram_owners, gram_products = self._by_gram.products(grams, unit(self._by_gram.idf(grams)), reach.postings)
        words, weights = self._like_words(query) if reach.like_words else (query.numbers, unit(query.weights))
        word_owners, word_products = self._by_word.products(words, weights, reach.postings)
        if every_text:
            texts = np.arange(self._size)
        else:
            texts, slots = np.unique(np.concatenate([gram_owners, word_owners]), return_inverse=True)
            gram_owners, word_owners = np.split(slots.astype(np.int32), [len(gram_owners)])
        characters = np.bincount(gram_owners, gram_products, len(texts))
        shared = characters + np.bincount(word_owners, word_products, len(texts))
        return texts.astype(np.int64), characters.astype(np.float32), shared.astype(np.float32)

    def _like_words(self, query: _Query) -> tuple[Ints, Floats]:
        """The query's words and their neighbours among the texts' words, each with a weight."""
        weights = unit(query.weights)
        telling = np.flatnonzero(~query.is_value)
        cosines = matmul(self._vectors, query.vectors[telling].T)
        neighbours, columns = np.divmod(np.flatnonzero(cosines >= NEIGHBOUR), max(1, len(telling)))
        others = neighbours != query.numbers[telling[columns]]
        neighbours, columns = neighbours[others], columns[others]
        shares = cover(cosines[neighbours, columns]) * weights[telling[columns]]
        return np.concatenate([query.numbers, neighbours]), np.concatenate([weights, shares])

    def _compare_words(self, query: _Query, texts: Ints) -> tuple[Floats, Floats, Floats]:
        """For each text, the cosine of the mean vectors, how much of the query it covers, and the reverse."""
        # The texts' words stand side by side, and `reduceat` works on each text's run of them.
        counts = self._starts[texts + 1] - self._starts[texts]
        firsts = np.cumsum(counts) - counts
        places = runs(self._starts[texts], counts)
        words, weights = self._words[places], self._weights[places]
        vectors = self._vectors[words]

        covers = cover(matmul(query.vectors, vectors.T))
        covers[np.logical_or.outer(query.is_value, self._is_value[words])] /= 2  # to an encoder, all numbers look alike
        covers[np.equal.outer(query.numbers, words)] = 1
        query_covered = query.weights @ np.maximum.reduceat(covers, firsts, axis=1) / query.weights.sum()
        text_covered = np.add.reduceat(covers.max(0) * weights, firsts) / np.add.reduceat(weights, firsts)
        means = unit(np.add.reduceat(vectors * weights[:, None], firsts))
        mean_cosines = matmul(means, unit(query.weights @ query.vectors))
        return mean_cosines, query_covered, text_covered.astype(np.float32)


def _greatest(values: Floats, count: int) -> Ints:
    """The places of the `count` greatest values, in no order."""
    return np.argpartition(-values, count)[:count] if count < len(values) else np.arange(len(values))


def _character_grams(sentence: Sentence) -> Ints:
    """The runs of one to three characters in each phrase's content words, each packed into a number."""
    grams: set[int] = set()
    for phrase in sentence.phrases:
        content = "".join([phrase.segments[word.segment] for word in phrase.words])
        one = two = 0
        for code in map(ord, content.lower().translate(_SPELLING)):
            one, two, three = code, one << _BITS_PER_CHARACTER | code, two << _BITS_PER_CHARACTER | code
            grams.update((one, two, three))
    return np.array(sorted(grams), np.int64)
