"""What a passage is about, and how likely two passages are to be about the same thing, whatever they say of it."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from konkyo.documents.passages import Passage
from konkyo.engine import Floats
from konkyo.explainer import Explainer
from konkyo.text.facts import Fact
from konkyo.text.phrases import Word, build_phrase
from konkyo.text.sentence import Sentence
from konkyo.text.traits import Trait

# What these have in common is what all of a model's vectors have in common, which says nothing of a subject.
_UNRELATED_WORDS = (
    "山 政府 料理 機械 歌う 赤い 病院 契約 昨日 走る 数学 猫 電池 静か 説明 駅 買う 布 天気 確認 窓 高さ 会議 カード"
)
P = dict(
    topic=1.8,
    light=0.25,
    value=0.8,
    note=0.3,
    verb=0.8,
    lo=0.2,
    hi=0.8,
    cap=0.9,
    vec=0.3,
    best=0.5,
    name=0.7,
    head=0.6,
    other=0.6,
    kanji=0.3,
    contains=0.75,
    contrast=0.5,
)
_EMPTY_WORDS = frozenset("可能 利用 使用 使う 場合 時 方 願う 約 対応 行う".split())


@dataclass(frozen=True, slots=True)
class Subject:
    """For each word of a passage: its weight, its row of `Subjects.vectors`, and whether it names the topic."""

    passage: Passage
    sentence: Sentence
    weights: Floats
    rows: NDArray[np.intp]
    named: NDArray[np.bool_]
    vector: Floats
    keys: dict[Hashable, float]


class Subjects:
    """The words of two documents. The more passages use a word, the less it says about any one's subject."""

    def __init__(self, explainer: Explainer, sentences: Sequence[Sentence]) -> None:
        self._explainer = explainer
        counts = Counter(key for sentence in sentences for key in {_key(word) for word in words_of(sentence)})
        self._rarity = {key: math.log(1 + (len(sentences) + 20) / count) for key, count in counts.items()}
        unrelated = explainer.scorer.embed([explainer.sentence(word) for word in _UNRELATED_WORDS.split()])
        self._centre = np.concatenate(unrelated).mean(0)
        self._rows: dict[Hashable, int] = {}
        self._vectors: list[Floats] = []

    def read(self, passages: Sequence[Passage]) -> list[Subject]:
        """The subjects of those passages that have words."""
        readable = [(passage, passage.sentence) for passage in passages if passage.sentence]
        new = {key: alone for _, s in readable for key, alone in _words_alone(s) if key not in self._rows}
        if new:
            self._rows |= {key: len(self._rows) + at for at, key in enumerate(new)}
            self._vectors += list(
                _unit(np.concatenate(self._explainer.scorer.embed(list(new.values()))) - self._centre)
            )
        return [self._subject(*item) for item in readable]

    def affinity(self, a: Subject, b: Subject) -> float:
        """From 0 for nothing in common to 1 for the same words."""
        facts = self._explainer.pair(a.sentence, b.sentence).facts
        cosines = self._matrix(a.rows) @ self._matrix(b.rows).T
        kin = np.clip((cosines - P["lo"]) / (P["hi"] - P["lo"]), 0, 1) * P["cap"]
        kin[np.add.outer(_values(a), _values(b))] *= 0.5
        kin[facts & Fact.SHARED_KANJI > 0] += P["kanji"] * (P["cap"] - kin[facts & Fact.SHARED_KANJI > 0])
        for fact, strength in {
            Fact.CONTAINS: P["contains"],
            Fact.SAME_READING: 0.8,
            Fact.OTHER_VALUE: P["other"],
            Fact.LISTED_CONTRAST: P["contrast"],
            Fact.NEGATED_WORD | Fact.SYNONYM | Fact.LISTED_SAME: 0.9,
            Fact.SAME_WORD | Fact.SAME_VALUE: 1,
        }.items():
            kin = np.maximum(kin, (facts & fact > 0) * strength)
        # 幅 and 高さ, or 大人 and 子供, are close in meaning and yet different subjects.
        rivals = facts & (Fact.LISTED_CONTRAST | Fact.DECLARED_DIFFERENT) > 0
        kin[rivals & (facts & (Fact.SYNONYM | Fact.CONTAINS) == 0) & np.outer(a.named, b.named)] = 0.2
        whole = (1 - P["vec"]) * _overlap(kin, a.weights, b.weights) + P["vec"] * float(a.vector @ b.vector)
        kinds = a.passage.statement.kind, b.passage.statement.kind
        if kinds == ("attribute", "attribute") and a.named.any() and b.named.any():
            names = _overlap(kin[a.named][:, b.named], a.weights[a.named], b.weights[b.named])
            return P["name"] * names + (1 - P["name"]) * whole
        return whole * (P["head"] if kinds.count("heading") == 1 else 1)

    def _matrix(self, rows: Iterable[int]) -> Floats:
        return np.array([self._vectors[row] for row in rows])

    def _subject(self, passage: Passage, sentence: Sentence) -> Subject:
        topic = _topic_length(sentence, passage.statement.kind == "attribute")
        weights, named = [], []
        for phrase in sentence.phrases:
            for word in phrase.words:
                named.append(len(named) < topic)
                weight = self._rarity.get(_key(word), 1.0) * (P["topic"] if named[-1] and not word.value else 1)
                if (
                    word.traits & (Trait.LIGHT | Trait.SYMBOL | Trait.AFFIX | Trait.OTHER | Trait.PRONOUN)
                    or word.lemma in _EMPTY_WORDS
                ):
                    weight *= P["light"]
                elif word.value:
                    weight *= P["value"]
                elif word.traits & (Trait.VERB | Trait.ADVERB):
                    weight *= P["verb"]
                weights.append(weight * (P["note"] if passage.start + phrase.start >= passage.statement.note else 1))
        rows = np.array([self._rows[_key(word)] for word in words_of(sentence)])
        shares = np.array(weights, np.float32)
        keys: dict[Hashable, float] = {}
        for word, share in zip(words_of(sentence), _unit(shares).tolist(), strict=True):
            keys[_key(word)] = share
            keys |= {group: share / len(word.synonyms) for group in word.synonyms}
        return Subject(passage, sentence, shares, rows, np.array(named), _unit(shares @ self._matrix(rows)), keys)


def _topic_length(sentence: Sentence, attribute: bool) -> int:
    """How many words come before an attribute's colon, or else before は. None do if there is neither."""
    count = 0
    for phrase in sentence.phrases:
        content = {word.segment for word in phrase.words}
        for at, segment in enumerate(phrase.segments):
            if at in content:
                count += 1
            elif (":" in segment) if attribute else (phrase.traits & Trait.WA and segment.rstrip("、 ").endswith("は")):
                return count
    return 0


def words_of(sentence: Sentence) -> list[Word]:
    return [word for phrase in sentence.phrases for word in phrase.words]


def _key(word: Word) -> Hashable:
    return word.value[:2] if word.value else word.lemma


def _values(s: Subject):
    return np.array([bool(w.value) for w in words_of(s.sentence)])


def _words_alone(sentence: Sentence):
    from konkyo.text.morphemes import Morpheme
    from konkyo.text.phrases import Phrase

    for phrase in sentence.phrases:
        for word in phrase.words:
            text = phrase.segments[word.segment] if not word.traits & (Trait.VERB | Trait.ADJECTIVE) else word.lemma
            yield _key(word), Sentence(text, (Phrase(0, len(text), (), (text,), (word._replace(segment=0),)),))


def _overlap(kinship: Floats, a: Floats, b: Floats) -> float:
    """How much of each side the other covers. The better covered counts for more: one text may just say more."""
    low, high = sorted((float(a @ kinship.max(1) / a.sum()), float(b @ kinship.max(0) / b.sum())))
    return P["best"] * high + (1 - P["best"]) * low


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-6))
    return unit
