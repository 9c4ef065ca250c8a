"""The public way in: texts to scores and explanations."""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sized
from pathlib import Path

from konkyo.core.batching import batched
from konkyo.core.forking import delay_fork
from konkyo.core.progress import OnProgress, Progress
from konkyo.core.spans import Span, Spans, checked_ranges
from konkyo.documents.many import ManyComparison, compare_many
from konkyo.documents.result import ClaimCheck, Comparison
from konkyo.errors import InputError
from konkyo.files.blocks import Document
from konkyo.files.decoding import read_text
from konkyo.inference.bundle import open_bundle
from konkyo.inference.engine import Device, Engine
from konkyo.matching.index import Index
from konkyo.pairs.methods import DEFAULT_METHOD, PairMethodName, pair_method
from konkyo.pairs.model import DEFAULT_THRESHOLD, PairModel
from konkyo.pairs.pair import Mask, Pair
from konkyo.pairs.reader import SplitterName
from konkyo.pairs.result import Explanation
from konkyo.pairs.verdict import Verdict
from konkyo.text.glossary import Glossary


class Explainer:
    """Says how two Japanese texts relate, and which phrases decide it. Threads may share one.

    `model` is a bundle's folder, or None for the shipped one. `glossary` declares terms the same or different: it is a
    file, or its lines. A pair is similar from probability `threshold`.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        device: Device = "auto",
        threads: int | None = None,
        splitter: SplitterName = "fast",
        *,
        glossary: str | os.PathLike[str] | Iterable[str] | None = None,
        threshold: float = DEFAULT_THRESHOLD,
    ) -> None:
        engine = Engine(device, threads)
        bundle = open_bundle(model, "pair")
        terms = None if glossary is None else _read_glossary(glossary)
        self.model = PairModel(bundle, engine, splitter, terms, threshold)

    @property
    def threshold(self) -> float:
        return self.model.threshold

    @threshold.setter
    def threshold(self, value: float) -> None:
        self.model.threshold = value

    def explain(
        self,
        a: str,
        b: str,
        method: PairMethodName = DEFAULT_METHOD,
        *,
        progress: OnProgress | None = None,
        cancel: threading.Event | None = None,
    ) -> Explanation:
        """The verdict on two texts, with its evidence. `progress` and `cancel` are as in `compare`."""
        pair = self.model.pair(a, b)
        [explanation] = self.model.explain_pairs([pair], method, Progress(progress, cancel))
        return explanation

    def explain_many(
        self, pairs: Iterable[tuple[str, str]], method: PairMethodName = DEFAULT_METHOD
    ) -> Iterator[Explanation]:
        """`explain` for each pair, in order and in batches. A bad pair raises after the results before it."""
        batches = batched(self._analysed(pairs), _characters, pair_method(method).batch_characters)
        return (explanation for batch in batches for explanation in self.model.explain_pairs(batch, method))

    def score(self, a: str, b: str) -> float:
        """The probability that two texts are similar."""
        return self.score_masked(a, b)

    def score_masked(self, a: str, b: str, mask_a: Spans = (), mask_b: Spans = ()) -> float:
        """`score` with parts of each text hidden from the model: spans, or (start, end) in code points."""
        return self.judge(a, b, mask_a, mask_b).probability

    def judge(self, a: str, b: str, mask_a: Spans = (), mask_b: Spans = ()) -> Verdict:
        """The verdict without its evidence. Masks are as in `score_masked`."""
        pair = self.model.pair(a, b)
        mask = Mask(checked_ranges(a, mask_a, "text A"), checked_ranges(b, mask_b, "text B"))
        [verdict] = self.model.judge_masks(pair, [mask])
        return verdict

    def score_many(self, pairs: Iterable[tuple[str, str]]) -> Iterator[float]:
        """`score` for each pair, in order and in batches. A bad pair raises after the results before it."""
        return (verdict.probability for verdict in self.judge_many(pairs))

    def judge_many(self, pairs: Iterable[tuple[str, str]]) -> Iterator[Verdict]:
        """`judge` for each pair, as in `score_many`."""
        for batch in batched(self._analysed(pairs), _characters):
            yield from self.model.judge_pairs(batch)

    def predict(self, a: str, b: str) -> dict[str, float]:
        """A cross-encoder's own outputs from A to B: the probability of each label that it learned, or its rating."""
        return self.model.predict(self.model.pair(a, b))

    def compare(
        self,
        a: str | Document,
        b: str | Document,
        *,
        progress: OnProgress | None = None,
        cancel: threading.Event | None = None,
    ) -> Comparison:
        """What two documents share and where they differ, row by row.

        `progress` is called with (done, total) as the work goes on. Setting `cancel` raises `Cancelled` soon after.
        """
        with delay_fork():  # an import holds a lock
            from konkyo.documents.compare import compare  # only documents need its many patterns

        return compare(self.model, a, b, Progress(progress, cancel))

    def compare_many(
        self,
        documents: Iterable[str | Document],
        *,
        progress: OnProgress | None = None,
        cancel: threading.Event | None = None,
    ) -> ManyComparison:
        """Three to ten documents as one table, with a row for each subject. The options are as in `compare`."""
        return compare_many(self.model, documents, Progress(progress, cancel))

    def index(
        self, texts: Iterable[str], *, progress: OnProgress | None = None, cancel: threading.Event | None = None
    ) -> Index:
        """A list of texts, ready for `search`. `progress` and `cancel` are as in `compare`."""
        return Index(self.model, texts, Progress(progress, cancel))

    def check(
        self,
        claims: str | Document,
        source: str | Document,
        *,
        progress: OnProgress | None = None,
        cancel: threading.Event | None = None,
    ) -> ClaimCheck:
        """Whether `source` supports each sentence of `claims`, contradicts it or does not state it.

        The options are as in `compare`.
        """
        with delay_fork():
            from konkyo.documents.claims import check

        return check(self.model, claims, source, Progress(progress, cancel))

    def split(self, text: str) -> list[Span]:
        """The bunsetsu of a text."""
        return self.model.reader.split(text)

    def forget(self) -> None:
        """Empty the caches in memory, which hold the phrases and words of past texts."""
        self.model.forget()

    def _analysed(self, pairs: Iterable[tuple[str, str]]) -> Iterator[Pair]:
        for index, texts in enumerate(pairs):
            try:
                if isinstance(texts, str | Mapping) or not isinstance(texts, Sized) or len(texts) != 2:
                    raise InputError("expected two texts")
                yield self.model.pair(*texts)
            except InputError as error:
                raise InputError(f"pair {index}: {error}") from error


def _read_glossary(source: str | os.PathLike[str] | Iterable[str]) -> Glossary:
    if isinstance(source, str | os.PathLike):
        return Glossary(read_text(Path(source)).splitlines(), os.fspath(source))
    # A dict's keys would pass for lines, and it does not say whether its terms are the same or different.
    if isinstance(source, Mapping) or not isinstance(source, Iterable):
        raise InputError(
            f'a glossary is a file or a list of lines such as "A = B" and "A != C", not a {type(source).__name__}'
        )
    return Glossary(source)


def _characters(pair: Pair) -> int:
    return len(pair.a.text) + len(pair.b.text)
