"""What a passage is about: its words, each with a weight and a vector."""

import math
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from konkyo.core.arrays import Floats
from konkyo.matching.postings import Ints
from konkyo.matching.words import SLIGHT_WEIGHT, Spelling, WordEmbedder, is_slight, word_key
from konkyo.pairs.model import PairModel
from konkyo.text.phrases import Phrase, Word
from konkyo.text.sentence import Sentence
from konkyo.text.traits import Trait

Kind = Literal["heading", "attribute", "text", "footnote"]

_TOPIC, _NOTE = 1.3, 0.3  # weights, against 1 for other words
_UNSEEN_PASSAGES = 20  # in a short document, a word that is used twice is not yet a commonplace


NO_SECTION = -1
# `number` is the same for all spellings of a word. One that `is_named` is in an attribute's name or in a topic, one
# that `is_number` has a figure, and one that `is_telling` could name a subject.
WORD = np.dtype(
    [("number", np.int64), ("weight", np.float32)]
    + [(flag, np.bool_) for flag in ("is_named", "is_value", "is_number", "is_telling")]
)

_DIGIT = re.compile(r"\d")
_MARKS = Trait.YES | Trait.NO


class Excerpt(NamedTuple):
    """A text to be matched. `section` is the `start` of its heading, and its own footnote begins at offset `note`."""

    sentence: Sentence
    kind: Kind
    start: int
    section: int
    note: int


@dataclass(frozen=True, slots=True)
class Subject:
    """`words` has a `WORD` for each word of the sentence."""

    sentence: Sentence
    kind: Kind
    start: int
    section: int
    words: NDArray[np.void]

    def telling_words(self) -> set[int]:
        return set(self.words["number"][self.words["is_telling"]].tolist())

    def under(self, heading: "Subject") -> "Subject":
        """As if it began with a heading's words: 重さ below ケース is ケースの重さ."""
        joined = heading.followed_by(self)
        joined.words["is_named"][: len(heading.words)] = True
        return replace(self, sentence=joined.sentence, words=joined.words)

    def followed_by(self, other: "Subject") -> "Subject":
        """The words of both, without analysing them again. The phrases keep the offsets that they had."""
        sentence = Sentence(self.sentence.text + other.sentence.text, self.sentence.phrases + other.sentence.phrases)
        words = np.concatenate([self.words, other.words])
        return replace(self, sentence=sentence, words=words)


class Subjects:
    """Reads the given sentences of two documents. The more of them use a word, the less it says about any one."""

    def __init__(self, model: PairModel, sentences: Sequence[Sentence]) -> None:
        self.vocabulary = model.vocabulary
        self._users = Counter(key for sentence in sentences for key in set(map(word_key, sentence.words)))
        self._passages = len(sentences) + _UNSEEN_PASSAGES
        self._embedder = WordEmbedder(model)
        self._numbers: dict[Hashable, int] = {}
        self._rarities: list[float] = []
        self._vectors = np.zeros((len(self._users), self._embedder.width), np.float32)

    def read(self, excerpts: Sequence[Excerpt]) -> list[Subject]:
        known = len(self._numbers)
        new: list[Spelling] = []
        subjects = [self._subject(excerpt, new) for excerpt in excerpts]
        self._vectors[known : len(self._numbers)] = self._embedder.embed(new)
        return subjects

    def vectors(self, numbers: Ints) -> Floats:
        return self._vectors.take(numbers, 0)

    def _subject(self, excerpt: Excerpt, new: list[Spelling]) -> Subject:
        sentence = excerpt.sentence
        topic = topic_length(sentence, excerpt.kind == "attribute")
        words: list[tuple[int, float, bool, bool, bool, bool]] = []
        for phrase in sentence.phrases:
            for word in phrase.words:
                number = self._number(word, phrase, new)
                is_named, is_value, slight = len(words) < topic, word.value is not None, is_slight(word)
                weight = self._rarities[number] * (_NOTE if phrase.start >= excerpt.note else 1)
                weight *= SLIGHT_WEIGHT if slight else _TOPIC if is_named and not is_value else 1
                is_number = bool(is_value or _DIGIT.search(word.lemma)) and not word.traits & _MARKS
                words.append((number, weight, is_named, is_value, is_number, not (is_value or slight)))
        return Subject(sentence, excerpt.kind, excerpt.start, excerpt.section, np.array(words, WORD))

    def _number(self, word: Word, phrase: Phrase, new: list[Spelling]) -> int:
        """A word that is met for the first time is added to the `new`."""
        key = word_key(word)
        number = self._numbers.setdefault(key, len(self._numbers))
        if number == len(self._rarities):
            new.append(Spelling.of(word, phrase))
            self._rarities.append(math.log(1 + self._passages / self._users[key]))
        return number


def topic_length(sentence: Sentence, attribute: bool) -> int:
    """How many words come before an attribute's colon, or else before は. None do if there is neither."""
    count = 0
    for phrase in sentence.phrases:
        content = {word.segment for word in phrase.words}
        for at, segment in enumerate(phrase.segments):
            if at in content:
                count += 1
            elif ":" in segment if attribute else phrase.traits & Trait.WA and segment.rstrip("、 ").endswith("は"):
                return count
    return 0
