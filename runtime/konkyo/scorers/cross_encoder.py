"""The pair paper's scorer: a fine-tuned BERT reads both texts, and a Sentence-BERT embeds their phrases."""

import itertools
from collections.abc import Sequence

import numpy as np

from konkyo.bundle import Bundle
from konkyo.engine import Engine, Floats
from konkyo.pair import Pair
from konkyo.scorers import Mask
from konkyo.scorers.cache import Cache
from konkyo.scorers.masking import Masker, Tokens
from konkyo.scorers.transformer import Transformer
from konkyo.text.phrases import Range
from konkyo.text.sentence import Sentence

CACHED_PHRASES = 10_000


class CrossEncoder:
    """Each masked variant is a full pass, and the variants of a pair share a batch."""

    def __init__(self, bundle: Bundle, engine: Engine) -> None:
        self.classifier = Transformer(bundle, "classifier", engine)
        self.classifier.load()  # a device that does not work is refused now
        self.embedder = Transformer(bundle, "embedder", engine, sibling=self.classifier)
        self._vectors: Cache[str, Floats] = Cache(CACHED_PHRASES)

    def check(self, pair: Pair) -> None:
        masker = self.classifier.masker()
        a, b = pair.a.text, pair.b.text
        if len(masker.pair(a, b).ids) > 0.9 * masker.template.window:
            # A mask can cut a token in two, so the longest variant has to fit as well.
            masker.pair(a, b, _longest_variant(masker, pair.a), _longest_variant(masker, pair.b))

    def forget(self) -> None:
        self._vectors.clear()

    def embed(self, sentences: Sequence[Sentence]) -> list[Floats]:
        texts = [sentence.text[p.start : p.end] for sentence in sentences for p in sentence.phrases]
        vectors = iter(self._vectors.get_many(texts, self.embed_texts))
        return [np.stack(list(itertools.islice(vectors, len(sentence.phrases)))) for sentence in sentences]

    def score(self, questions: Sequence[tuple[Pair, Sequence[Mask]]]) -> list[Floats]:
        return self.score_texts([(pair.a.text, pair.b.text, masks) for pair, masks in questions])

    def embed_texts(self, texts: Sequence[str]) -> list[Floats]:
        """A unit vector for each text."""
        masker = self.embedder.masker()
        vectors = self.embedder.run([masker.single(text) for text in texts], "sentence_embedding")
        return [vector / max(np.linalg.norm(vector), np.float32(1e-12)) for vector in vectors]

    def score_texts(self, questions: Sequence[tuple[str, str, Sequence[Mask]]]) -> list[Floats]:
        """As `score`, for texts that have not been analysed."""
        rows: list[Tokens] = []
        for a, b, masks in questions:
            masker = self.classifier.masker()
            rows += [masker.pair(a, b, mask.a, mask.b) for mask in masks]
        log_odds = (similar - dissimilar for dissimilar, similar in self.classifier.run(rows, "logits"))
        return [np.fromiter(log_odds, np.float32, len(masks)) for _, _, masks in questions]


def _longest_variant(masker: Masker, sentence: Sentence) -> list[Range]:
    variants: list[list[Range]] = [[], *([(phrase.start, phrase.end)] for phrase in sentence.phrases)]
    return max(variants, key=lambda ranges: len(masker.ids(sentence.text, ranges)))
