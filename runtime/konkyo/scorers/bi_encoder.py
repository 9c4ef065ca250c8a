"""A scorer that explains a Sentence-BERT's cosine."""

from collections.abc import Sequence

import numpy as np

from konkyo.bundle import Bundle
from konkyo.engine import Engine, Floats
from konkyo.errors import BundleError
from konkyo.pair import Pair
from konkyo.scorers import Mask
from konkyo.scorers.masking import Tokens
from konkyo.scorers.sentence_bert import SentenceBert
from konkyo.scorers.transformer import Transformer


class BiEncoder(SentenceBert):
    """Each text is read alone, and the log-odds of similar are `scale * (cosine - boundary)`."""

    def __init__(self, bundle: Bundle, engine: Engine) -> None:
        super().__init__(Transformer(bundle, "embedder", engine))
        try:
            self.scale, self.boundary = (float(bundle.settings["cosine"][key]) for key in ("scale", "boundary"))
        except (KeyError, TypeError, ValueError) as error:
            raise BundleError(f"the bundle {bundle.folder} is damaged: cannot read its cosine ({error})") from error
        self.embedder.load()  # a device that does not work is refused now

    def check(self, pair: Pair) -> None:
        masker = self.embedder.masker()
        for sentence in (pair.a, pair.b):
            if len(masker.single(sentence.text).ids) > 0.9 * masker.template.window:
                masker.single(sentence.text, masker.longest_variant(sentence))

    def score(self, questions: Sequence[tuple[Pair, Sequence[Mask]]]) -> list[Floats]:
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
