"""The public way in to a document classifier: a text to its label and the evidence."""

import dataclasses
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence

from konkyo.bundle import SPLITTER, open_bundle
from konkyo.classification.head import Head
from konkyo.classification.methods import DEFAULT_METHOD, METHODS, Method, Scored, check_method, top_words
from konkyo.classification.reading import Reader, Reading
from konkyo.classification.result import Classification, ScoredSpan
from konkyo.engine import Device, Engine
from konkyo.errors import BundleError, InputError
from konkyo.explainer import CHARACTERS_PER_BATCH
from konkyo.knowledge.effects import LinkedEntity, linked_entity
from konkyo.masks import Spans, checked_ranges
from konkyo.progress import Progress
from konkyo.scorers.transformer import Transformer
from konkyo.text.bunsetsu import FastSplitter
from konkyo.text.sentence import check_text

TOP = 10


class Classifier:
    """Gives a text its label, and says which words decide it. Threads may share one.

    `model` is the folder of a bundle from `konkyo-export classifier` or `convert`.
    """

    def __init__(self, model: str | os.PathLike[str], device: Device = "auto", threads: int | None = None) -> None:
        self.engine = Engine(device, threads)
        self.bundle = bundle = open_bundle(model, "classifier")
        self.labels = bundle.labels
        try:
            head, window = Head(**bundle.settings["head"]), int(bundle.settings["window"])
        except (KeyError, TypeError, ValueError) as error:
            raise BundleError(f"the bundle {bundle.folder} is damaged: cannot read its head ({error})") from error
        transformer = Transformer(bundle, "classifier", self.engine)
        transformer.load()  # a device that does not work is refused now
        self._reader = Reader(transformer, head, window, FastSplitter.load(bundle.path(SPLITTER)))

    def explain(
        self,
        text: str,
        method: Method = DEFAULT_METHOD,
        *,
        label: str | None = None,
        top: int | None = TOP,
        progress: Callable[[int, int], None] | None = None,
        cancel: threading.Event | None = None,
    ) -> Classification:
        """The label of a text, with the evidence for it, or for `label`.

        The evidence is the `top` words or phrases, each at its strongest place; with None, all of them at every place.
        `progress` is called with (done, total) as the work goes on. Setting `cancel` raises `Cancelled` soon after.
        """
        self.check_request(method, label, top)
        watch = Progress(progress, cancel)
        return self.explain_reading(self.read([text])[0], method, label=label, top=top, progress=watch)

    def classify(self, text: str) -> Classification:
        """The label of a text and every label's probability, without evidence."""
        return self.result(self.read([text])[0])

    def classify_many(self, texts: Iterable[str]) -> Iterator[Classification]:
        """`classify` for each text, in order and in batches. A bad text raises after the results before it."""
        yield from map(self.result, self.read_many(texts))

    def score_masked(self, text: str, mask: Spans) -> dict[str, float]:
        """Every label's probability with parts of the text hidden: spans, or (start, end) in code points."""
        ranges = checked_ranges(self.checked(text), mask, "the text")
        [scores] = self.read([text])[0].masked([ranges])
        return dict(zip(self.labels, self._reader.head.probabilities(scores), strict=True))

    def checked(self, text: str, name: str = "the text") -> str:
        check_text(text, self.bundle.max_characters, name)
        return text

    def check_request(self, method: str, label: str | None = None, top: int | None = TOP) -> None:
        """Refuse what `explain` would, before any text is read."""
        check_method(method)
        if label is not None and label not in self.labels:
            raise InputError(f"unknown label {label!r}: this model has {', '.join(self.labels)}")
        if top is not None and not (isinstance(top, int) and top >= 1):
            raise InputError(f"top must be a whole number from 1 up, not {top!r}")

    def read(self, texts: Sequence[str]) -> list[Reading]:
        """Check and score texts in one batch, for `result` and `explain_reading`."""
        return self._reader.read([self.checked(text) for text in texts])

    def read_many(self, texts: Iterable[str]) -> Iterator[Reading]:
        """`read` for any number of texts, lazily and in batches."""
        if isinstance(texts, str):
            raise InputError("expected several texts, and got one: use classify")
        batch: list[str] = []
        size = 0
        for index, text in enumerate(texts):
            try:
                batch.append(self.checked(text, f"text {index}"))
            except InputError:
                yield from self._reader.read(batch)
                raise
            if (size := size + len(text)) >= CHARACTERS_PER_BATCH:
                yield from self._reader.read(batch)
                batch, size = [], 0
        yield from self._reader.read(batch)

    def result(self, reading: Reading) -> Classification:
        probabilities = dict(zip(self.labels, self._reader.head.probabilities(reading.scores), strict=True))
        label = self.labels[reading.scores.argmax()]
        return Classification(reading.text, label, probabilities, self.bundle.name, len(reading.windows))

    def explain_reading(
        self,
        reading: Reading,
        method: Method = DEFAULT_METHOD,
        *,
        label: str | None = None,
        top: int | None = TOP,
        progress: Progress | None = None,
    ) -> Classification:
        self.check_request(method, label, top)
        result, progress = self.result(reading), progress or Progress(None, None)
        explained = result.label if label is None else label
        index = self.labels.index(explained)
        evidence = _strongest(reading.text, METHODS[method](reading, index, progress), method, top)
        knowledge = self._knowledge(reading, index, progress)
        progress.finish()
        return dataclasses.replace(result, method=method, explained=explained, evidence=evidence, knowledge=knowledge)

    def _knowledge(self, reading: Reading, label: int, progress: Progress) -> tuple[LinkedEntity, ...] | None:
        if (entities := self._reader.transformer.entities) is None:
            return None
        log_odds = self._reader.head.log_odds
        linked = []
        for link, scores in reading.without_entities():
            progress.check()
            effect = float(log_odds(reading.scores, label) - log_odds(scores, label))
            linked.append(linked_entity(entities, reading.text, link, effect))
        return tuple(linked)


def _strongest(text: str, scored: Scored, method: str, top: int | None) -> tuple[ScoredSpan, ...]:
    if top is None:
        ranked = sorted(scored, key=lambda item: -item[1])
    else:
        ranked = [(places[0], score) for places, score in top_words(text, scored, method, top)]
    return tuple(ScoredSpan.of(text, *place, score) for place, score in ranked)
