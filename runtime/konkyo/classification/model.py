"""A loaded classifier: from texts to readings, and from those to labels and evidence."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence

from konkyo.classification.methods import DEFAULT_METHOD, ScoredRanges, classifier_method, find_evidence, top_words
from konkyo.classification.ngrams import NgramModel
from konkyo.classification.reading import Reader, Reading
from konkyo.classification.result import Classification, ScoredSpan
from konkyo.core.arrays import Floats
from konkyo.core.batching import batched
from konkyo.core.progress import Progress
from konkyo.errors import InputError
from konkyo.inference.bundle import SPLITTER, Bundle
from konkyo.inference.engine import Engine
from konkyo.inference.head import ClassifierHead
from konkyo.inference.transformer import Transformer
from konkyo.knowledge.linking import LinkedEntity, linked_entity
from konkyo.text.sentence import check_text
from konkyo.text.splitters import FastSplitter

TOP = 10


class ClassifierModel:
    """What `Classifier` opens the door to, and what the layers above build on. Threads may share one."""

    def __init__(self, bundle: Bundle, engine: Engine) -> None:
        self.bundle = bundle
        self.engine = engine
        self.labels = bundle.labels
        with bundle.reading("head"):
            head = ClassifierHead(**bundle.settings["head"])
            window = int(bundle.settings["window"])
        with bundle.reading("n-grams"):
            ngrams = NgramModel.load(bundle.path(bundle.settings["ngrams"])) if "ngrams" in bundle.settings else None
        transformer = Transformer(bundle, "classifier", engine)
        transformer.load()  # a device that does not work is refused now
        self._reader = Reader(transformer, head, window, FastSplitter.load(bundle.path(SPLITTER)), ngrams)

    def checked(self, text: str, name: str = "the text") -> str:
        check_text(text, self.bundle.max_characters, name)
        return text

    def check_request(self, method: str, label: str | None = None, top: int | None = TOP) -> None:
        """Refuse what `explain_reading` would, before any text is read."""
        classifier_method(method)
        if label is not None and label not in self.labels:
            raise InputError(f"unknown label {label!r}: this model has {', '.join(self.labels)}")
        if top is not None and not (isinstance(top, int) and top >= 1):
            raise InputError(f"top must be a whole number from 1 up, not {top!r}")

    def read(self, texts: Sequence[str]) -> list[Reading]:
        """Check and score texts in one batch, for `result` and `explain_reading`."""
        return self._reader.read([self.checked(text) for text in texts])

    def read_many(self, texts: Iterable[str]) -> Iterator[Reading]:
        """`read` for any number of texts, lazily and in batches."""
        checked = (self.checked(text, f"text {index}") for index, text in enumerate(texts))
        for batch in batched(checked, len):
            yield from self._reader.read(batch)

    def probabilities(self, scores: Floats) -> dict[str, float]:
        return dict(zip(self.labels, self._reader.head.probabilities(scores), strict=True))

    def result(self, reading: Reading) -> Classification:
        """The label, without evidence."""
        label = self.labels[reading.scores.argmax()]
        probabilities = self.probabilities(reading.scores)
        return Classification(reading.text, label, probabilities, self.bundle.name, len(reading.windows))

    def explain_reading(
        self,
        reading: Reading,
        method: str = DEFAULT_METHOD,
        *,
        label: str | None = None,
        top: int | None = TOP,
        progress: Progress | None = None,
    ) -> Classification:
        self.check_request(method, label, top)
        progress = progress or Progress()
        result = self.result(reading)
        explained = result.label if label is None else label
        index = self.labels.index(explained)
        scored = find_evidence(reading, method, index, top, progress)
        evidence = _strongest(reading.text, scored, method, top)
        knowledge = self._knowledge(reading, index, progress)
        progress.finish()
        return dataclasses.replace(result, method=method, explained=explained, evidence=evidence, knowledge=knowledge)

    def _knowledge(self, reading: Reading, label: int, progress: Progress) -> tuple[LinkedEntity, ...] | None:
        entities = self._reader.transformer.entities
        if entities is None:
            return None
        log_odds = self._reader.head.log_odds
        linked = []
        for link, scores in reading.without_entities():
            progress.check()
            effect = float(log_odds(reading.scores, label) - log_odds(scores, label))
            linked.append(linked_entity(entities, reading.text, link, effect))
        return tuple(linked)


def _strongest(text: str, scored: ScoredRanges, method: str, top: int | None) -> tuple[ScoredSpan, ...]:
    if top is None:
        ranked = sorted(scored, key=lambda item: -item[1])
    else:
        ranked = [(places[0], score) for places, score in top_words(text, scored, method, top)]
    return tuple(ScoredSpan.of(text, *place, score) for place, score in ranked)
