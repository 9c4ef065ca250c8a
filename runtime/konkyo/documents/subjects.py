"""What a passage is about: its words, each with a weight and a vector."""

import math
import re
from collections import Counter
from collections.abc import Container, Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from konkyo.documents.passages import Passage
from konkyo.engine import Floats
from konkyo.explainer import Explainer
from konkyo.text.morphemes import Morpheme
from konkyo.text.phrases import Group, Word, build_phrase
from konkyo.text.sentence import Sentence
from konkyo.text.traits import Trait

# What these have in common is what all of a model's vectors have in common, which says nothing of a subject.
_UNRELATED_WORDS = "山 政府 料理 機械 歌 赤 病院 契約 昨日 数学 猫 電池 静か 説明 駅 布 天気 確認 窓 高さ 会議 カード"
_EMPTY_WORDS = re.compile("不?可|可能|利用|使用|使う|場合|時|方|願う|約|非?対応|行う|機能|有り?|無し?")
_SLIGHT_TRAITS = Trait.LIGHT | Trait.SYMBOL | Trait.AFFIX | Trait.OTHER | Trait.PRONOUN | Trait.YES | Trait.NO
_TOPIC, _SLIGHT, _NOTE = 1.3, 0.25, 0.3  # weights, against 1 for other words
_UNSEEN_PASSAGES = 20  # in a short document, a word that is used twice is not yet a commonplace


@dataclass(frozen=True, slots=True)
class Subject:
    """`weights`, `vectors` and `named` have an entry for each word; `named` marks an attribute's name or a topic.

    `vector` and `keys` (words and synonym groups, with weights) stand for the whole, to find candidates cheaply.
    """

    passage: Passage
    sentence: Sentence
    weights: Floats
    vectors: tuple[Floats, ...]
    named: NDArray[np.bool_]
    vector: Floats
    keys: dict[Hashable, float]


class Subjects:
    """Reads the passages of two documents. The more of them use a word, the less it says about any one."""

    def __init__(self, explainer: Explainer, sentences: Sequence[Sentence]) -> None:
        self.explainer = explainer
        self._users = Counter(key for s in sentences for key in {_key(w) for p in s.phrases for w in p.words})
        self._passages = len(sentences) + _UNSEEN_PASSAGES
        self._vectors: dict[Hashable, Floats] = {}
        unrelated = np.concatenate(explainer.scorer.embed(list(map(explainer.sentence, _UNRELATED_WORDS.split()))))
        self._centre = unrelated.mean(0)

    def read(self, passages: Sequence[Passage]) -> list[Subject]:
        """The subjects of those passages that have words."""
        readable = [(passage, passage.sentence) for passage in passages if passage.sentence]
        if new := {key: alone for _, s in readable for key, alone in _words_alone(s, self._vectors)}:
            vectors = np.concatenate(self.explainer.scorer.embed(list(new.values())))
            self._vectors.update(zip(new, _unit(vectors - self._centre), strict=True))
        return [self._subject(*item) for item in readable]

    def _subject(self, passage: Passage, sentence: Sentence) -> Subject:
        words = sentence.words
        in_note = [passage.start + p.start >= passage.statement.note for p in sentence.phrases for _ in p.words]
        named = np.arange(len(words)) < topic_length(sentence, passage.statement.kind == "attribute")
        weights = np.array([self._weight(*item) for item in zip(words, named, in_note, strict=True)], np.float32)
        vectors = tuple(self._vectors[_key(word)] for word in words)
        keys: dict[Hashable, float] = {}
        for word, weight in zip(words, _unit(weights).tolist(), strict=True):
            keys |= {_key(word): weight} | dict.fromkeys(word.synonyms, weight / max(2, len(word.synonyms)))
        return Subject(passage, sentence, weights, vectors, named, _unit(weights @ np.array(vectors)), keys)

    def _weight(self, word: Word, named: bool, in_note: bool) -> float:
        weight = math.log(1 + self._passages / max(1, self._users[_key(word)])) * (_NOTE if in_note else 1)
        if is_slight(word):
            return weight * _SLIGHT
        return weight * (_TOPIC if named and not word.value else 1)


def is_slight(word: Word) -> bool:
    """Whether a word could stand in a passage on any subject."""
    return bool(word.traits & _SLIGHT_TRAITS or _EMPTY_WORDS.fullmatch(word.lemma))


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


def _words_alone(sentence: Sentence, known: Container[Hashable]) -> Iterator[tuple[Hashable, Sentence]]:
    """Each new word as a sentence of one phrase, which is the form that a scorer embeds."""
    for phrase in sentence.phrases:
        for word in phrase.words:
            if _key(word) in known:
                continue
            text = word.lemma if word.traits & (Trait.VERB | Trait.ADJECTIVE) else phrase.segments[word.segment]
            alone = build_phrase([Group((Morpheme(0, len(text), text, word.lemma, "", ("名詞", "普通名詞")),))])
            assert alone  # a word is never blank
            yield _key(word), Sentence(text, (alone,))


def _key(word: Word) -> Hashable:
    return word.value[:2] if word.value else word.lemma


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-6))
    return unit
