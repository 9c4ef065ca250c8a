"""Single words as matching sees them: when two are one, which say little, and their vectors under any pair model."""

import re
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from konkyo.core.arrays import Floats
from konkyo.pairs.model import PairModel
from konkyo.text.morphemes import Morpheme
from konkyo.text.phrases import Group, Phrase, Word, build_phrase
from konkyo.text.sentence import Sentence
from konkyo.text.traits import Trait

SLIGHT_WEIGHT = 0.25  # against 1 for other words
UNRELATED = 0.27  # the cosine of two words up to which neither covers anything of the other
NEIGHBOUR = 0.5  # the cosine from which one word retrieves the texts that have another

# What these have in common is what all of a model's vectors have in common, which says nothing of a subject.
_UNRELATED_WORDS = "山 政府 料理 機械 歌 赤 病院 契約 昨日 数学 猫 電池 静か 説明 駅 布 天気 確認 窓 高さ 会議 カード"
_EMPTY_WORDS = re.compile("不?可|可能|利用|使用|使う|場合|時|方|願う|約|非?対応|行う|機能|有り?|無し?")
_SLIGHT_TRAITS = Trait.LIGHT | Trait.SYMBOL | Trait.AFFIX | Trait.OTHER | Trait.PRONOUN | Trait.YES | Trait.NO


class Spelling(NamedTuple):
    """A word as it would be written alone."""

    text: str
    lemma: str

    @classmethod
    def of(cls, word: Word, phrase: Phrase) -> "Spelling":
        inflects = word.traits & (Trait.VERB | Trait.ADJECTIVE)
        return cls(word.lemma if inflects else phrase.segments[word.segment], word.lemma)


class WordEmbedder:
    """Unit vectors whose cosine is near 0 for unrelated words."""

    def __init__(self, model: PairModel) -> None:
        self._model = model
        unrelated = [model.sentence(word) for word in _UNRELATED_WORDS.split()]
        self._centre = np.concatenate(model.embed(unrelated)).mean(0)
        self.width = len(self._centre)

    def embed(self, words: Sequence[Spelling]) -> Floats:
        if not words:
            return np.zeros((0, self.width), np.float32)
        vectors = self._model.embed([_alone(word) for word in words])
        return unit(np.concatenate(vectors) - self._centre)


def word_key(word: Word) -> Hashable:
    """Equal for two spellings of one word or value."""
    return word.value[:2] if word.value else word.lemma


def is_slight(word: Word) -> bool:
    """Whether a word could stand in a passage on any subject."""
    return bool(word.traits & _SLIGHT_TRAITS or _EMPTY_WORDS.fullmatch(word.lemma))


def cover(cosines: Floats) -> Floats:
    """How much of one word another stands for."""
    return np.clip((cosines - UNRELATED) / (1 - UNRELATED), 0, 1)


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-6))
    return scaled


def _alone(word: Spelling) -> Sentence:
    """A sentence of one phrase, which is the form that a scorer embeds."""
    morpheme = Morpheme(0, len(word.text), word.text, word.lemma, "", ("名詞", "普通名詞"))
    phrase = build_phrase([Group((morpheme,))])
    assert phrase  # a word is never blank
    return Sentence(word.text, (phrase,))
