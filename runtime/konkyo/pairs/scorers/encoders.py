"""Scorers made of whole transformers: a cross-encoder and a bi-encoder."""

import itertools
from collections.abc import Sequence

import numpy as np

from konkyo.core.arrays import Floats
from konkyo.core.forking import cached_property, matmul
from konkyo.inference.bundle import Bundle
from konkyo.inference.engine import Engine
from konkyo.inference.head import ClassifierHead, PairHead
from konkyo.inference.masking import Tokens
from konkyo.inference.transformer import Transformer
from konkyo.knowledge.linking import LinkedEntity, Side, linked_entity
from konkyo.pairs.pair import Mask, Pair
from konkyo.pairs.scorers.scorer import Cache, Question
from konkyo.pairs.scorers.word_table import WordTable
from konkyo.text.sentence import Sentence

CACHED_PHRASES = 10_000
_UNRELATED_PHRASES = "山の 政府が 料理を 歌います。 赤い 病院で 昨日 猫は 電池と 静かに 走って 窓から".split()


class SentenceBert:
    """The half of a scorer that serves the pairing."""

    def __init__(self, embedder: Transformer) -> None:
        self.embedder = embedder
        self._vectors: Cache[str, Floats] = Cache(CACHED_PHRASES)

    @cached_property
    def chance_cosine(self) -> float:
        vectors = np.array(self.embed_texts(_UNRELATED_PHRASES))
        return float(matmul(vectors, vectors.T)[np.triu_indices(len(vectors), 1)].mean())

    def forget(self) -> None:
        self._vectors.clear()

    def embed(self, sentences: Sequence[Sentence]) -> list[Floats]:
        texts = [sentence.text[p.start : p.end] for sentence in sentences for p in sentence.phrases]
        vectors = iter(self._vectors.get_many(texts, self.embed_texts))
        return [np.stack(list(itertools.islice(vectors, len(sentence.phrases)))) for sentence in sentences]

    def embed_texts(self, texts: Sequence[str]) -> list[Floats]:
        """A unit vector for each text."""
        masker = self.embedder.masker()
        return self._unit_vectors([masker.single(text) for text in texts])

    def _unit_vectors(self, rows: Sequence[Tokens]) -> list[Floats]:
        vectors = self.embedder.run(rows, "sentence_embedding")
        return [vector / max(np.linalg.norm(vector), np.float32(1e-12)) for vector in vectors]


class WordVectors:
    """Serves the pairing with a copy of the default model's word table, which has no encoder to run."""

    chance_cosine = 0.0

    def __init__(self, bundle: Bundle) -> None:
        self._table = WordTable(bundle)

    def forget(self) -> None:
        self._table.forget()

    def embed(self, sentences: Sequence[Sentence]) -> list[Floats]:
        states = iter(self._table.encode([phrase for sentence in sentences for phrase in sentence.phrases]))
        return [np.array([next(states).vector for _ in sentence.phrases]) for sentence in sentences]


class CrossEncoder:
    """Each masked variant is a full pass, or two for entailment. Variants of about the same length share a batch."""

    def __init__(self, bundle: Bundle, engine: Engine) -> None:
        self.classifier = Transformer(bundle, "classifier", engine)
        with bundle.reading("head"):
            self.head = PairHead(**bundle.settings.get("head", {}))
        self.outputs: list[str] = bundle.settings.get("outputs", [])
        self.classifier.load()  # a device that does not work is refused now
        self.pairing: SentenceBert | WordVectors
        if "embedder" in bundle.settings:
            self.pairing = SentenceBert(Transformer(bundle, "embedder", engine, sibling=self.classifier))
        else:
            self.pairing = WordVectors(bundle)

    @property
    def chance_cosine(self) -> float:
        return self.pairing.chance_cosine

    def forget(self) -> None:
        self.pairing.forget()

    def embed(self, sentences: Sequence[Sentence]) -> list[Floats]:
        return self.pairing.embed(sentences)

    def check(self, pair: Pair) -> None:
        masker = self.classifier.masker()
        a, b = pair.a.text, pair.b.text
        if len(masker.pair(a, b).ids) > 0.9 * masker.template.window:
            masker.pair(a, b, masker.longest_variant(pair.a), masker.longest_variant(pair.b))

    def score(self, questions: Sequence[Question]) -> list[Floats]:
        return self.score_texts([(pair.a.text, pair.b.text, masks) for pair, masks in questions])

    def score_texts(self, questions: Sequence[tuple[str, str, Sequence[Mask]]]) -> list[Floats]:
        """As `score`, for texts that have not been analysed."""
        forwards: list[Tokens] = []
        backwards: list[Tokens] = []
        for a, b, masks in questions:
            masker = self.classifier.masker()
            forwards += [masker.pair(a, b, mask.a, mask.b) for mask in masks]
            if self.head.entailment:
                backwards += [masker.pair(b, a, mask.b, mask.a) for mask in masks]
        answers = iter(self._answers(forwards, backwards))
        return [np.array(list(itertools.islice(answers, len(masks))), np.float32) for _, _, masks in questions]

    def predict(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        """The model's own outputs by name, from A to B: each label's probability, or a rating or other raw score."""
        rows = [self.classifier.masker().pair(a, b) for a, b in pairs]
        predictions = []
        for logits in self.classifier.run(rows, "logits"):
            values = ClassifierHead().probabilities(logits) if self.head.softmax else logits.tolist()
            names = self.outputs or [f"LABEL_{number}" for number in range(len(values))]
            predictions.append(dict(zip(names, values, strict=True)))
        return predictions

    def knowledge(self, pair: Pair) -> tuple[LinkedEntity, ...] | None:
        """Each linked entity with its effect, or None if the model has no graph."""
        if (entities := self.classifier.entities) is None:
            return None
        masker = self.classifier.masker()
        texts: dict[Side, str] = {"a": pair.a.text, "b": pair.b.text}
        whole = masker.pair(pair.a.text, pair.b.text)
        forwards, backwards = [whole, *whole.without_each_entity()], []
        if self.head.entailment:
            swapped = masker.pair(pair.b.text, pair.a.text)
            variants, in_b = swapped.without_each_entity(), len(masker.links(pair.b.text))
            backwards = [swapped, *variants[in_b:], *variants[:in_b]]
        score, *without = (float(np.ravel(answer)[0]) for answer in self._answers(forwards, backwards))
        links = [(side, link) for side, text in texts.items() for link in masker.links(text)]
        return tuple(
            linked_entity(entities, texts[side], link, score - other, side)
            for (side, link), other in zip(links, without, strict=True)
        )

    def _answers(self, forwards: list[Tokens], backwards: list[Tokens]) -> list[float] | list[list[float]]:
        """For each variant, what `score` gives for a mask. Only entailment has the variants `backwards`."""
        logits = self.classifier.run(forwards + backwards, "logits")
        if not self.head.entailment:
            return [self.head.log_odds(row) for row in logits]
        ordered = [row[list(self.head.entailment)] for row in logits]
        return list(map(meanings_from_entailment, ordered[: len(forwards)], ordered[len(forwards) :]))


def meanings_from_entailment(forwards: Floats, backwards: Floats) -> list[float]:
    """The log-odds of similar and the meanings' probabilities, from logits of entailment, neutral and contradiction.

    Texts are similar, and the same, if each entails the other. A contradiction in either direction is a conflict.
    """
    logits = np.array([forwards, backwards], np.float64)
    logits -= np.logaddexp.reduce(logits, axis=1, keepdims=True)
    joint = np.add.outer(*logits)  # in logarithms, so that the effects on a sure verdict are not lost
    log_odds = joint[0, 0] - np.logaddexp.reduce(joint.ravel()[1:])
    (same, a_says_more), (b_says_more, different) = np.exp(joint[:2, :2]).tolist()
    conflict = np.exp(joint[2]).sum() + np.exp(joint[:2, 2]).sum()
    return [float(log_odds), same, a_says_more, b_says_more, float(conflict), different]


class BiEncoder(SentenceBert):
    """Each text is read alone, and the log-odds of similar are `scale * (cosine - boundary)`."""

    def __init__(self, bundle: Bundle, engine: Engine) -> None:
        super().__init__(Transformer(bundle, "embedder", engine))
        with bundle.reading("cosine"):
            self.scale, self.boundary = (float(bundle.settings["cosine"][key]) for key in ("scale", "boundary"))
        self.embedder.load()  # a device that does not work is refused now

    def check(self, pair: Pair) -> None:
        masker = self.embedder.masker()
        for sentence in (pair.a, pair.b):
            if len(masker.single(sentence.text).ids) > 0.9 * masker.template.window:
                masker.single(sentence.text, masker.longest_variant(sentence))

    def score(self, questions: Sequence[Question]) -> list[Floats]:
        return self.score_texts([(pair.a.text, pair.b.text, masks) for pair, masks in questions])

    def score_texts(self, questions: Sequence[tuple[str, str, Sequence[Mask]]]) -> list[Floats]:
        """As `score`, for texts that have not been analysed."""
        rows: list[Tokens] = []
        for a, b, masks in questions:
            masker = self.embedder.masker()
            rows += [row for mask in masks for row in (masker.single(a, mask.a), masker.single(b, mask.b))]
        vectors = self._unit_vectors(rows)
        log_odds = (self.scale * (a @ b - self.boundary) for a, b in zip(vectors[::2], vectors[1::2], strict=True))
        return [np.fromiter(log_odds, np.float32, len(masks)) for _, _, masks in questions]
