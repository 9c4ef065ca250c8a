"""The public way in: texts to scores and explanations."""

import itertools
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from typing import Literal, TypeVar

from konkyo.bundle import SPLITTER, open_bundle
from konkyo.documents.comparison import Comparison
from konkyo.engine import Device, Engine
from konkyo.errors import BundleError, InputError
from konkyo.explanation import Evidence, Explanation, log_odds, probability, verdict
from konkyo.masks import Spans, checked_ranges
from konkyo.methods import Finding, Findings, Method
from konkyo.methods.flipping import flipping_sets, single_flip
from konkyo.methods.lime import by_lime
from konkyo.methods.occlusion import by_pairs, by_paper
from konkyo.methods.shapley import by_shapley
from konkyo.pair import Pair
from konkyo.progress import Progress
from konkyo.relations import relate
from konkyo.scorers import Mask, Scorer
from konkyo.scorers.bi_encoder import BiEncoder
from konkyo.scorers.cross_encoder import CrossEncoder
from konkyo.scorers.phrase_model import PhraseModel
from konkyo.scorers.watched import Watched
from konkyo.span import Span
from konkyo.text.bunsetsu import FastSplitter, Splitter
from konkyo.text.facts import Vocabulary
from konkyo.text.ginza import GinzaSplitter
from konkyo.text.glossary import Glossary
from konkyo.text.sentence import Sentence, analyse, check_text

T = TypeVar("T")

METHODS = {"pairs": by_pairs, "paper": by_paper, "shapley": by_shapley, "lime": by_lime}
CHARACTERS_PER_BATCH = 6000


class Explainer:
    """Says whether two Japanese texts mean the same, and which phrases decide it. Threads may share one.

    `model` is a bundle's folder, or None for the shipped one. `glossary` is a file of terms declared the same or
    different. A pair is similar from probability `threshold`.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        device: Device = "auto",
        threads: int | None = None,
        splitter: Literal["fast", "ginza"] = "fast",
        *,
        glossary: str | os.PathLike[str] | None = None,
        threshold: float = 0.5,
    ) -> None:
        if not (isinstance(threshold, int | float) and 0 < threshold < 1):
            raise InputError(f"the threshold must be between 0 and 1, not {threshold!r}")
        if splitter not in ("fast", "ginza"):
            raise InputError(f"unknown splitter {splitter!r}: choose fast or ginza")
        self.threshold = threshold
        self.engine = Engine(device, threads)
        self.bundle = open_bundle(model, "pair")
        self._glossary = None if glossary is None else Glossary.load(glossary)
        self._splitter: Splitter = (
            GinzaSplitter() if splitter == "ginza" else FastSplitter.load(self.bundle.path(SPLITTER))
        )
        self.scorer, thesaurus = self._load_scorer()
        self._vocabulary = Vocabulary(thesaurus, self._glossary)

    def explain(
        self,
        a: str,
        b: str,
        method: Method = "pairs",
        *,
        progress: Callable[[int, int], None] | None = None,
        cancel: threading.Event | None = None,
    ) -> Explanation:
        """The verdict on two texts, with its evidence. `progress` and `cancel` are as in `compare`."""
        pair = self.pair(a, b)
        if progress is None and cancel is None:
            return self._explain(self.scorer, [pair], method)[0]
        watched = Watched(self.scorer, Progress(progress, cancel))
        (explanation,) = self._explain(watched, [pair], method)
        watched.finish()
        return explanation

    def explain_many(self, pairs: Iterable[tuple[str, str]], method: Method = "pairs") -> Iterator[Explanation]:
        """`explain` for each pair, in order, reading and working in batches."""
        _check_method(method)
        size = CHARACTERS_PER_BATCH if method in ("pairs", "paper") else 0  # the others fill batches by themselves
        return self._stream(pairs, lambda batch: self.explain_pairs(batch, method), size)

    def score(self, a: str, b: str) -> float:
        """The probability that two texts mean the same."""
        return self.score_pairs([self.pair(a, b)])[0]

    def score_masked(self, a: str, b: str, mask_a: Spans = (), mask_b: Spans = ()) -> float:
        """`score` with parts of each text hidden from the model: spans, or (start, end) in code points."""
        pair = self.pair(a, b)
        mask = Mask(checked_ranges(a, mask_a, "text A"), checked_ranges(b, mask_b, "text B"))
        return probability(float(self.scorer.score([(pair, [mask])])[0][0]))

    def score_many(self, pairs: Iterable[tuple[str, str]]) -> Iterator[float]:
        """`score` for each pair, in order, reading and working in batches."""
        return self._stream(pairs, self.score_pairs, CHARACTERS_PER_BATCH)

    def compare(
        self,
        a: str,
        b: str,
        *,
        progress: Callable[[int, int], None] | None = None,
        cancel: threading.Event | None = None,
    ) -> Comparison:
        """What two documents share and where they differ, row by row.

        `progress` is called with (done, total) as the work goes on. Setting `cancel` raises `Cancelled` soon after.
        """
        from konkyo.documents.comparing import compare

        return compare(self, a, b, progress, cancel)

    def split(self, text: str) -> list[Span]:
        """The bunsetsu of a text."""
        return [Span.of(text, phrase.start, phrase.end) for phrase in self.sentence(text).phrases]

    def forget(self) -> None:
        """Empty the caches in memory, which hold the phrases and words of past texts."""
        self._vocabulary.forget()
        self.scorer.forget()

    def sentence(self, text: str, name: str = "the text") -> Sentence:
        check_text(text, self.bundle.max_characters, name, ": use compare for documents")
        return analyse(text, self._splitter, self._glossary)

    def pair(self, a: str | Sentence, b: str | Sentence) -> Pair:
        """Check and analyse two texts, for `score_pairs` and `explain_pairs`."""
        first = a if isinstance(a, Sentence) else self.sentence(a, "text A")
        second = b if isinstance(b, Sentence) else self.sentence(b, "text B")
        self.scorer.check(pair := Pair(first, second, self._vocabulary))
        return pair

    def score_pairs(self, pairs: Sequence[Pair]) -> list[float]:
        return [probability(float(scores[0])) for scores in self.scorer.score([(pair, [Mask()]) for pair in pairs])]

    def explain_pairs(self, pairs: Sequence[Pair], method: Method = "pairs") -> list[Explanation]:
        return self._explain(self.scorer, pairs, method)

    def _explain(self, scorer: Scorer, pairs: Sequence[Pair], method: Method) -> list[Explanation]:
        _check_method(method)
        findings = METHODS[method](scorer, pairs) if pairs else []
        cut = log_odds(self.threshold)
        if method == "paper":
            sets = [single_flip(found, cut) for found in findings]
        else:
            sets = flipping_sets(scorer, pairs, findings, cut)
        return [self._explanation(*parts, method) for parts in zip(pairs, findings, sets, strict=True)]

    def _load_scorer(self) -> tuple[Scorer, dict[str, list[list[int]]]]:
        if self.bundle.scorer == "phrase":
            model = PhraseModel(self.bundle, self.engine)
            return model, model.thesaurus
        if self.bundle.scorer not in ("cross-encoder", "bi-encoder"):
            raise BundleError(f"the bundle's scorer, {self.bundle.scorer}, is unknown to this konkyo: upgrade konkyo")
        if self._glossary is not None:
            kind = self.bundle.scorer
            raise InputError(f"a glossary needs a phrase model such as the default: a {kind} cannot read one")
        if self.bundle.scorer == "bi-encoder":
            return BiEncoder(self.bundle, self.engine), {}
        return CrossEncoder(self.bundle, self.engine), {}

    def _stream(
        self, texts: Iterable[tuple[str, str]], work: Callable[[list[Pair]], list[T]], budget: int
    ) -> Iterator[T]:
        """A bad pair raises only after all the results before it have been given."""
        batch: list[Pair] = []
        size = 0
        for index, item in zip(itertools.count(), texts):
            try:
                if isinstance(item, str | Mapping) or not isinstance(item, Sized) or len(item) != 2:
                    raise InputError("expected two texts")
                batch.append(self.pair(*item))
            except InputError as error:
                yield from work(batch)
                raise InputError(f"pair {index}: {error}") from error
            size += sum(map(len, item))
            if size >= budget:
                yield from work(batch)
                batch, size = [], 0
        yield from work(batch)

    def _explanation(self, pair: Pair, found: Findings, flipping: tuple[int, ...], method: str) -> Explanation:
        chance = probability(found.score)
        label, uncertain = verdict(chance, self.threshold)
        evidence = tuple(self._evidence(pair, item, label == "similar") for item in found.items)
        baseline = None if found.baseline is None else probability(found.baseline)
        a, b, name = pair.a.text, pair.b.text, self.bundle.name
        knowledge = self.scorer.knowledge(pair) if isinstance(self.scorer, CrossEncoder) else None
        return Explanation(
            a, b, label, chance, uncertain, self.threshold, method, name, evidence, flipping, baseline, knowledge
        )

    def _evidence(self, pair: Pair, item: Finding, similar: bool) -> Evidence:
        a = Span.of(pair.a.text, *item.mask.a[0]) if item.mask.a else None
        b = Span.of(pair.b.text, *item.mask.b[0]) if item.mask.b else None
        relation, reason = relate(pair, item.link, item.effect) if item.link else ("only_a" if a else "only_b", None)
        cosine = item.link.cosine if item.link else None
        masked = probability(item.masked_score)
        return Evidence(a, b, relation, reason, cosine, masked, (masked >= self.threshold) != similar, item.effect)


def _check_method(method: str) -> None:
    if method not in METHODS:
        raise InputError(f"unknown method {method!r}: choose {', '.join(METHODS)}")
