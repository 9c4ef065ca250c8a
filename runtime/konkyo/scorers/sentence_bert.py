"""What the cross-encoder and the bi-encoder share: a Sentence-BERT that embeds phrases."""

import functools
import itertools
from collections.abc import Sequence

import numpy as np

from konkyo.engine import Floats
from konkyo.scorers.cache import Cache
from konkyo.scorers.masking import Tokens
from konkyo.scorers.transformer import Transformer
from konkyo.text.sentence import Sentence

CACHED_PHRASES = 10_000
_UNRELATED_PHRASES = "山の 政府が 料理を 歌います。 赤い 病院で 昨日 猫は 電池と 静かに 走って 窓から".split()


class SentenceBert:
    """The half of a scorer that serves the pairing."""

    def __init__(self, embedder: Transformer) -> None:
        self.embedder = embedder
        self._vectors: Cache[str, Floats] = Cache(CACHED_PHRASES)

    @functools.cached_property
    def chance_cosine(self) -> float:
        vectors = np.array(self.embed_texts(_UNRELATED_PHRASES))
        return float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean())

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
