"""The default scorer: phrases are encoded once, and a small classifier compares their words under each mask."""

import json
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

CLASSIFIER, THESAURUS = "classifier.onnx", "thesaurus.json"

_CELLS_PER_RUN = {"cpu": 8192, "cuda": 1_048_576}  # variants × words × words, which bounds the classifier's memory
_JOBS_AT_ONCE = 256
_MOST_THREADS = 8  # each holds the memory of a run
# The variants of a job share all that no mask changes, which in a long pair costs as much as one of them. So a job
# may take more than a run's cells, but for the kind `phrase`, whose cells are several times as large.
_CELLS_PER_JOB = 262_144
_VARIANTS_PER_JOB = 16  # few enough to hide much the same words

_Phrases = dict[int, Phrase]  # by their place in the sentence


class _Encoder(Protocol):
    def encode(self, phrases: Sequence[Phrase]) -> list[States]: ...

    def forget(self) -> None: ...


class _Job(NamedTuple):
    """Variants that differ only in which whole phrases they keep, and the places in the answer that they fill."""

    sides: tuple[_Phrases, _Phrases]
    heads: list[list[int]]  # of every phrase of each sentence
    facts: Facts
    keep: Floats  # variant, side, word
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
        self._threads = min(engine.threads, _MOST_THREADS) if light and engine.device == "cpu" else 1
        self._budget = _CELLS_PER_RUN[engine.device]
        self._job_budget = max(self._budget, _CELLS_PER_JOB) if light else self._budget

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
            for job in _jobs(pair, masks, answer, self._job_budget):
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
            (scores,) = self._classifier.run(self._inputs(batch, states))
            for job, row in zip(batch, scores, strict=True):
                job.answer[job.places] = row[: len(job.places)].reshape(-1, self._outputs)

        do_each(run, list(_batches(jobs, self._budget)), self._threads)

    def _inputs(self, jobs: list[_Job], states: dict[str, States]) -> dict[str, NDArray[Any]]:
        variants, size = max(len(job.keep) for job in jobs), max(job.keep.shape[2] for job in jobs)
        width, trait_count, fact_count = (int(self._classifier.inputs[n][-1]) for n in ("states", "traits", "facts"))
        keep = np.zeros((len(jobs), variants, 2, size), np.float32)
        facts = np.zeros((len(jobs), size, size), "<u4")
        words = np.zeros((len(jobs), 2, size, width), np.float32)
        places, heads, traits = np.zeros((3, len(jobs), 2, size), "<i8")
        for j, job in enumerate(jobs):
            keep[j, : len(job.keep), :, : job.keep.shape[2]] = job.keep
            facts[j, : job.facts.shape[0], : job.facts.shape[1]] = job.facts
            for s, side in enumerate(job.sides):
                if count := job.facts.shape[s]:
                    np.concatenate([states[phrase.key].words for phrase in side.values()], out=words[j, s, :count])
                    own = [at for at, phrase in side.items() for _ in phrase.words]
                    places[j, s, :count] = own
                    heads[j, s, :count] = [job.heads[s][at] for at in own]
                    traits[j, s, :count] = [word.traits for phrase in side.values() for word in phrase.words]
        bits = {"traits": _bits(traits, trait_count), "facts": _bits(facts, fact_count)}
        return {"states": words, "places": places, "heads": heads, "keep": keep, **bits}


def _open_encoder(bundle: Bundle, engine: Engine) -> _Encoder:
    if bundle.scorer == "words":
        return WordTable(bundle)
    with delay_fork():  # an import holds a lock
        from konkyo.pairs.scorers.phrase_encoder import PhraseEncoder  # only it needs tokenizers

    return PhraseEncoder(bundle, engine)


def _jobs(pair: Pair, masks: Sequence[Mask], answer: Floats, budget: int) -> Iterator[_Job]:
    """A few jobs for all the masks of whole phrases, and one each for those that cut into a phrase."""
    size = max(pair.facts.shape)
    whole = dict(enumerate(pair.a.phrases)), dict(enumerate(pair.b.phrases))
    edges = [_word_edges(sentence) for sentence in (pair.a, pair.b)]
    keep = np.zeros((len(masks), 2, size), np.float32)
    keep[:, 0, : pair.facts.shape[0]] = keep[:, 1, : pair.facts.shape[1]] = 1
    places = []
    for place, mask in enumerate(masks):
        hidden = [(s, edges[s][0].get(start), edges[s][1].get(end)) for s in (0, 1) for start, end in mask[s]]
        if all(first is not None and last is not None for _, first, last in hidden):
            for s, first, last in hidden:
                keep[place, s, first:last] = 0
            places.append(place)
            continue
        a, b = _remains(pair.a, mask.a), _remains(pair.b, mask.b)
        facts = pair.vocabulary.facts(list(a.values()), list(b.values()))
        present = np.arange(max(*facts.shape, 1)) < np.array(facts.shape)[:, None]
        heads = [_heads(whole[0] | a), _heads(whole[1] | b)]
        yield _Job((a, b), heads, facts, present[None].astype(np.float32), answer, [place])
    step = max(1, min(budget // size**2, _VARIANTS_PER_JOB))
    heads = [_heads(side) for side in whole]
    for start in range(0, len(places), step):
        own = places[start : start + step]
        job = _Job(whole, heads, pair.facts, keep.take(own, 0), answer, own)
        yield _narrowed(job) if len(places) > step else job


def _heads(phrases: _Phrases) -> list[int]:
    return find_heads([phrase.traits for phrase in phrases.values()])


def _narrowed(job: _Job) -> _Job:
    """The job without the phrases that none of its variants keeps. Shapley values hide half of them on average."""
    used = np.asarray(job.keep.any(0))
    sides: tuple[_Phrases, _Phrases] = {}, {}
    keep = np.zeros((len(job.keep), 2, max(1, used.sum(1).max())), np.float32)
    for side, phrases in enumerate(job.sides):
        keep[:, side, : used[side].sum()] = job.keep[:, side, used[side]]
        first_word = 0
        for at, phrase in phrases.items():
            if used[side, first_word]:
                sides[side][at] = phrase
            first_word += len(phrase.words)
    facts = job.facts[np.ix_(np.flatnonzero(used[0]), np.flatnonzero(used[1]))]
    return job._replace(sides=sides, facts=facts, keep=keep)


def _word_edges(sentence: Sentence) -> tuple[dict[int, int], dict[int, int]]:
    """How many words come before each phrase's start, and before each phrase's end."""
    edges = sentence.word_edges
    starts = {phrase.start: edges[at] for at, phrase in enumerate(sentence.phrases)}
    ends = {phrase.end: edges[at + 1] for at, phrase in enumerate(sentence.phrases)}
    return starts, ends


def _remains(sentence: Sentence, ranges: Sequence[Range]) -> _Phrases:
    remains = {}
    for at, phrase in enumerate(sentence.phrases):
        inside = [(start, end) for start, end in ranges if start < phrase.end and phrase.start < end]
        if rest := phrase.without(inside) if inside else phrase:
            remains[at] = rest
    return remains


def _batches(jobs: list[_Job], budget: int) -> Iterator[list[_Job]]:
    """Jobs of like shape together, within the budget."""
    batch: list[_Job] = []
    variants = 0
    for job in sorted(jobs, key=lambda job: (job.keep.shape[2], len(job.keep))):
        variants = max(variants, len(job.keep))
        if batch and (len(batch) + 1) * variants * max(job.keep.shape[2], 16) ** 2 > budget:
            yield batch
            batch, variants = [], len(job.keep)
        batch.append(job)
    if batch:
        yield batch


def _bits(numbers: NDArray[Any], count: int) -> NDArray[np.uint8]:
    """The lowest bits of each number: as many as the bundle was trained with."""
    return np.unpackbits(numbers[..., None].view(np.uint8), axis=-1, count=count, bitorder="little")
