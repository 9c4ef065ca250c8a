"""The default scorer: phrases are encoded once, and a small classifier compares their words under each mask."""

import json
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from konkyo.core.arrays import Floats
from konkyo.core.forking import delay_fork
from konkyo.core.spans import Range
from konkyo.core.threads import do_each
from konkyo.errors import BundleError
from konkyo.inference.bundle import Bundle
from konkyo.inference.engine import Engine
from konkyo.pairs.pair import Mask, Pair
from konkyo.pairs.scorers.scorer import Question
from konkyo.pairs.scorers.word_table import States, WordTable
from konkyo.pairs.verdict import MEANINGS
from konkyo.text.dependencies import find_heads
from konkyo.text.facts import Facts
from konkyo.text.phrases import Phrase
from konkyo.text.sentence import ANALYSIS_VERSION, Sentence

PREPARER, CLASSIFIER, THESAURUS = "preparer.onnx", "classifier.onnx", "thesaurus.json"

# Work is counted in rows, variants × words, and in cells, rows × words. A CPU is fastest while a run fits its caches.
_CELLS_PER_BATCH = {"cpu": 12_288, "cuda": 1_048_576}
_CELLS_PER_ROW = 16  # at least: a word costs that much by itself
_PADDING = 0.0025  # the rows of it that a job may add to a batch, for each cell of the budget
_CELLS_PER_RUN = 81_920  # of one long pair; but not for the kind `phrase`, whose cells are several times as large
_CELLS_PER_THREAD = 16_384  # less is done sooner than it is shared out
_JOBS_AT_ONCE = 256
_MOST_THREADS = 8  # each holds the memory of a run
_VARIANTS_WHEN_NARROWED = 24  # few enough to hide much the same words
_NARROWED_BELOW = 0.7  # the share of the words that the variants keep on average

_Phrases = dict[int, Phrase]  # by their place in the sentence


class _Encoder(Protocol):
    def encode(self, phrases: Sequence[Phrase]) -> list[States]: ...

    def forget(self) -> None: ...


class _Job(NamedTuple):
    """Variants that differ only in which whole phrases they keep, and the places in the answer that they fill."""

    sides: tuple[_Phrases, _Phrases]
    heads: list[list[int]]  # of every phrase of each sentence
    facts: Facts
    keep: NDArray[np.uint8]  # variant, side, word
    answer: Floats
    places: list[int]


class PhraseModel:
    """A masked word is left out of the classifier's input, so that nothing of it reaches the score."""

    def __init__(self, bundle: Bundle, engine: Engine) -> None:
        if bundle.settings.get("analysis", 1) > ANALYSIS_VERSION:
            raise BundleError(f"the bundle {bundle.folder} learned from a later text analysis: upgrade konkyo")
        self.encoder = _open_encoder(bundle, engine)
        light = bundle.scorer == "words"
        self._outputs = 1 + len(MEANINGS) if light else 1
        self.chance_cosine: float = bundle.settings.get("chance_cosine", 0.0)
        self.thesaurus: dict[str, list[list[int]]] = json.loads(bundle.path(THESAURUS).read_bytes())
        self._classifier = engine.load(bundle.path(CLASSIFIER), light=light)
        self._preparer = engine.load(bundle.path(PREPARER), light=True) if light else None
        first_inputs = (self._preparer or self._classifier).inputs  # as wide as when the bundle was trained
        self._widths = [int(first_inputs[name][-1]) for name in ("states", "traits", "facts")]
        self._threads = min(engine.threads, _MOST_THREADS) if light and engine.device == "cpu" else 1
        self._batch_cells = _CELLS_PER_BATCH[engine.device]
        self._run_cells = max(self._batch_cells, _CELLS_PER_RUN) if light else self._batch_cells

    def check(self, pair: Pair) -> None:
        """Every pair within the bundle's limit on characters fits."""

    def forget(self) -> None:
        self.encoder.forget()

    def embed(self, sentences: Sequence[Sentence]) -> list[Floats]:
        states = iter(self.encoder.encode([phrase for sentence in sentences for phrase in sentence.phrases]))
        return [np.array([next(states).vector for _ in sentence.phrases]) for sentence in sentences]

    def score(self, questions: Sequence[Question]) -> list[Floats]:
        answers = [np.empty((len(masks), self._outputs), np.float32) for _, masks in questions]
        jobs: list[_Job] = []
        for (pair, masks), answer in zip(questions, answers, strict=True):
            for job in _jobs(pair, masks, answer, self._threads):
                jobs.append(job)
                if len(jobs) == _JOBS_AT_ONCE:
                    self._answer(jobs)
                    jobs = []
        self._answer(jobs)
        return answers

    def _answer(self, jobs: list[_Job]) -> None:
        phrases = [phrase for job in jobs for side in job.sides for phrase in side.values()]
        states = {phrase.key: own for phrase, own in zip(phrases, self.encoder.encode(phrases), strict=True)}

        def run(batch: list[_Job]) -> None:
            scores = self._run(self._inputs(batch, states))
            for job, row in zip(batch, scores, strict=True):
                job.answer[job.places] = row[: len(job.places)]

        do_each(run, list(_batches(jobs, self._batch_cells)), self._threads)

    def _run(self, inputs: dict[str, NDArray[Any]]) -> Floats:
        """What no mask changes is worked out once, and then the variants a few at a time."""
        if self._preparer:
            inputs.update(zip(self._preparer.outputs, self._preparer.run(inputs), strict=True))
        keep = inputs["keep"]
        pairs, variants, _, size = keep.shape
        step = max(1, self._run_cells // (pairs * size**2))
        scores = []
        for start in range(0, variants, step):
            inputs["keep"] = keep[:, start : start + step]
            scores += self._classifier.run(inputs)
        return np.concatenate(scores, 1).reshape(pairs, variants, self._outputs)

    def _inputs(self, jobs: list[_Job], states: dict[str, States]) -> dict[str, NDArray[Any]]:
        variants, size = max([len(job.keep) for job in jobs]), max([job.keep.shape[2] for job in jobs])
        width, trait_count, fact_count = self._widths
        keep = np.zeros((len(jobs), variants, 2, size), np.float32)
        facts = np.zeros((len(jobs), size, size), "<u4")
        blank = np.zeros((size, width), np.float32)
        words: list[Floats] = []
        described: list[int] = []
        for j, job in enumerate(jobs):
            keep[j, : len(job.keep), :, : job.keep.shape[2]] = job.keep
            facts[j, : job.facts.shape[0], : job.facts.shape[1]] = job.facts
            for phrases, heads, count in zip(job.sides, job.heads, job.facts.shape, strict=True):
                for at, phrase in phrases.items():
                    words.append(states[phrase.key].words)
                    for word in phrase.words:
                        described += at, heads[at], word.traits
                words.append(blank[count:])
                described += (0, 0, 0) * (size - count)
        columns = np.array(described, "<i8").reshape(len(jobs), 2, size, 3).transpose(3, 0, 1, 2).copy()
        return {
            "states": np.concatenate(words).reshape(len(jobs), 2, size, width),
            "places": columns[0],
            "heads": columns[1],
            "traits": _bits(columns[2], trait_count),
            "facts": _bits(facts, fact_count),
            "keep": keep,
        }


def _open_encoder(bundle: Bundle, engine: Engine) -> _Encoder:
    if bundle.scorer == "words":
        return WordTable(bundle)
    with delay_fork():  # an import holds a lock
        from konkyo.pairs.scorers.phrase_encoder import PhraseEncoder  # only it needs tokenizers

    return PhraseEncoder(bundle, engine)


def _jobs(pair: Pair, masks: Sequence[Mask], answer: Floats, threads: int) -> Iterator[_Job]:
    """A few jobs for all the masks of whole phrases, and one each for those that cut into a phrase."""
    count_a, count_b = pair.facts.shape
    size = max(count_a, count_b)
    in_a = _word_bits(pair.a, [mask.a for mask in masks], 0).__getitem__
    in_b = _word_bits(pair.b, [mask.b for mask in masks], size).__getitem__
    present = _run_of_bits(0, count_a) | _run_of_bits(size, size + count_b)
    kept: dict[int, bytes] = {}
    for place, mask in enumerate(masks):
        try:
            hidden = sum(map(in_a, mask.a)) + sum(map(in_b, mask.b))
        except KeyError:
            yield _job_of_remains(pair, mask, answer, place)
        else:
            kept[place] = (present - hidden).to_bytes(size, "little")
    if kept:
        keep = _bits(np.frombuffer(b"".join(kept.values()), f"V{size}"), 2 * size).reshape(-1, 2, size)
        whole = dict(enumerate(pair.a.phrases)), dict(enumerate(pair.b.phrases))
        heads = [_heads(side) for side in whole]
        yield from _divided(_Job(whole, heads, pair.facts, keep, answer, list(kept)), threads)


def _word_bits(sentence: Sentence, masks: Sequence[tuple[Range, ...]], first_bit: int) -> dict[Range, int]:
    """The words in each of the masks' ranges, as bits. A range that cuts into a phrase is left out."""
    starts, ends = {}, {}
    for at, phrase in enumerate(sentence.phrases):
        starts[phrase.start] = first_bit + sentence.word_edges[at]
        ends[phrase.end] = first_bit + sentence.word_edges[at + 1]
    bits = {}
    for start, end in set().union(*masks):
        if start in starts and end in ends:
            bits[start, end] = _run_of_bits(starts[start], ends[end])
    return bits


def _run_of_bits(start: int, end: int) -> int:
    return (1 << end) - (1 << start)


def _job_of_remains(pair: Pair, mask: Mask, answer: Floats, place: int) -> _Job:
    a, b = _remains(pair.a, mask.a), _remains(pair.b, mask.b)
    facts = pair.vocabulary.facts(list(a.values()), list(b.values()))
    present = np.arange(max(*facts.shape, 1)) < np.array(facts.shape)[:, None]
    heads = [_heads(dict(enumerate(pair.a.phrases)) | a), _heads(dict(enumerate(pair.b.phrases)) | b)]
    return _Job((a, b), heads, facts, present[None].astype(np.uint8), answer, [place])


def _divided(job: _Job, threads: int) -> list[_Job]:
    """A part for each thread, if there is that much to do. Variants that hide much make many narrow parts."""
    variants, _, size = job.keep.shape
    if variants > _VARIANTS_WHEN_NARROWED and job.keep.sum() < _NARROWED_BELOW * variants * sum(job.facts.shape):
        return [_narrowed(part) for part in _parts(job, _VARIANTS_WHEN_NARROWED)]
    parts = min(threads, variants * size**2 // _CELLS_PER_THREAD)
    return _parts(job, math.ceil(variants / parts)) if parts > 1 else [job]


def _parts(job: _Job, variants: int) -> list[_Job]:
    slices = [slice(start, start + variants) for start in range(0, len(job.places), variants)]
    return [job._replace(keep=job.keep[own], places=job.places[own]) for own in slices]


def _heads(phrases: _Phrases) -> list[int]:
    return find_heads([phrase.traits for phrase in phrases.values()])


def _narrowed(job: _Job) -> _Job:
    """The job without the phrases that none of its variants keeps. Shapley values hide half of them on average."""
    used = np.asarray(job.keep.any(0))
    sides: tuple[_Phrases, _Phrases] = {}, {}
    keep = np.zeros((len(job.keep), 2, max(1, used.sum(1).max())), np.uint8)
    for side, phrases in enumerate(job.sides):
        keep[:, side, : used[side].sum()] = job.keep[:, side, used[side]]
        first_word = 0
        for at, phrase in phrases.items():
            if used[side, first_word]:
                sides[side][at] = phrase
            first_word += len(phrase.words)
    facts = job.facts[np.ix_(np.flatnonzero(used[0]), np.flatnonzero(used[1]))]
    return job._replace(sides=sides, facts=facts, keep=keep)


def _remains(sentence: Sentence, ranges: Sequence[Range]) -> _Phrases:
    remains = {}
    for at, phrase in enumerate(sentence.phrases):
        inside = [(start, end) for start, end in ranges if start < phrase.end and phrase.start < end]
        if rest := phrase.without(inside) if inside else phrase:
            remains[at] = rest
    return remains


def _batches(jobs: list[_Job], budget: int) -> Iterator[list[_Job]]:
    """Jobs of like shape together, within the budget, and as long as padding costs less than another run."""
    batch: list[_Job] = []
    most = rows = 0
    for job in sorted(jobs, key=lambda job: (job.keep.shape[2], len(job.keep))):
        variants, _, size = job.keep.shape
        most = max(most, variants)
        grown = (len(batch) + 1) * most * size
        padding = grown - rows - variants * size
        if batch and (grown * max(size, _CELLS_PER_ROW) > budget or padding > budget * _PADDING):
            yield batch
            batch, most, grown = [], variants, variants * size
        batch.append(job)
        rows = grown
    if batch:
        yield batch


def _bits(numbers: NDArray[Any], count: int) -> NDArray[np.uint8]:
    """The lowest bits of each number."""
    return np.unpackbits(numbers[..., None].view(np.uint8), axis=-1, count=count, bitorder="little")
