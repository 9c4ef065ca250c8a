"""The pair paper's scorer: a fine-tuned BERT reads both texts, and a Sentence-BERT embeds their phrases."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from konkyo.bundle import Bundle
from konkyo.engine import Engine, Floats
from konkyo.errors import BundleError
from konkyo.knowledge.effects import LinkedEntity, Side, linked_entity
from konkyo.pair import Pair
from konkyo.scorers import Mask
from konkyo.scorers.masking import Tokens
from konkyo.scorers.sentence_bert import SentenceBert
from konkyo.scorers.transformer import Transformer


@dataclass(frozen=True)
class Head:
    """Output number `similar` competes with the others in a softmax, or is measured against `boundary`."""

    similar: int = 1
    softmax: bool = True
    boundary: float = 0.0

    def log_odds(self, logits: Floats) -> float:
        rival = np.logaddexp.reduce(np.delete(logits, self.similar)) if self.softmax else self.boundary
        return float(logits[self.similar] - rival)


class CrossEncoder(SentenceBert):
    """Each masked variant is a full pass, and variants of about the same length share a batch."""

    def __init__(self, bundle: Bundle, engine: Engine) -> None:
        self.classifier = Transformer(bundle, "classifier", engine)
        try:
            self.head = Head(**bundle.settings.get("head", {}))
        except TypeError as error:
            raise BundleError(f"the bundle {bundle.folder} is damaged: cannot read its head ({error})") from error
        self.classifier.load()  # a device that does not work is refused now
        super().__init__(Transformer(bundle, "embedder", engine, sibling=self.classifier))

    def check(self, pair: Pair) -> None:
        masker = self.classifier.masker()
        a, b = pair.a.text, pair.b.text
        if len(masker.pair(a, b).ids) > 0.9 * masker.template.window:
            masker.pair(a, b, masker.longest_variant(pair.a), masker.longest_variant(pair.b))

    def score(self, questions: Sequence[tuple[Pair, Sequence[Mask]]]) -> list[Floats]:
        return self.score_texts([(pair.a.text, pair.b.text, masks) for pair, masks in questions])

    def score_texts(self, questions: Sequence[tuple[str, str, Sequence[Mask]]]) -> list[Floats]:
        """As `score`, for texts that have not been analysed."""
        rows: list[Tokens] = []
        for a, b, masks in questions:
            masker = self.classifier.masker()
            rows += [masker.pair(a, b, mask.a, mask.b) for mask in masks]
        log_odds = map(self.head.log_odds, self.classifier.run(rows, "logits"))
        return [np.fromiter(log_odds, np.float32, len(masks)) for _, _, masks in questions]

    def knowledge(self, pair: Pair) -> tuple[LinkedEntity, ...] | None:
        """Each linked entity with its effect, or None if the model has no graph."""
        if (entities := self.classifier.entities) is None:
            return None
        masker = self.classifier.masker()
        texts: dict[Side, str] = {"a": pair.a.text, "b": pair.b.text}
        whole = masker.pair(pair.a.text, pair.b.text)
        rows = [whole, *(whole.without(position) for position, number in enumerate(whole.ids) if number < 0)]
        score, *without = map(self.head.log_odds, self.classifier.run(rows, "logits"))
        links = [(side, link) for side, text in texts.items() for link in masker.links(text)]
        return tuple(
            linked_entity(entities, texts[side], link, score - other, side)
            for (side, link), other in zip(links, without, strict=True)
        )
