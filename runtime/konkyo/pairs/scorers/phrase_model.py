"""The default scorer: phrases are encoded once, and a small classifier compares their words under each mask."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from konkyo.core.arrays import Floats
from konkyo.core.forking import delay_fork
from konkyo.core.threads import do_each
from konkyo.errors import BundleError
from konkyo.inference.bundle import Bundle
from konkyo.inference.engine import Engine
from konkyo.pairs.pair import Pair
from konkyo.pairs.scorers.phrase_jobs import Job, batches, cells_per_row, lowest_bits, pair_jobs
from konkyo.pairs.scorers.scorer import Question
from konkyo.pairs.scorers.word_table import States, WordTable
from konkyo.pairs.verdict import MEANINGS
from konkyo.text.facts import Facts
from konkyo.text.phrases import Phrase
from konkyo.text.sentence import ANALYSIS_VERSION, Sentence

PREPARER, CLASSIFIER, THESAURUS = "preparer.onnx", "classifier.onnx", "thesaurus.json"

# In cells: variants × words × words. A CPU is fastest while a run fits its caches.
_CELLS_PER_BATCH = {"cpu": 12_288, "cuda": 1_048_576}
_CELLS_PER_RUN = 81_920  # of one long pair; but not for the kind `phrase`, whose cells are several times as large
_JOBS_AT_ONCE = 256
_MOST_THREADS = 8  # each holds the memory of a run

_Inputs = dict[str, NDArray[Any]]


class _Encoder(Protocol):
    def encode(self, phrases: Sequence[Phrase]) -> list[States]: ...

    def forget(self) -> None: ...


class PhraseModel:
    """A masked word is left out of the classifier's input, so that nothing of it reaches the score."""

    def __init__(self, bundle: Bundle, engine: Engine) -> None:
        if bundle.settings.get("analysis", 1) > ANALYSIS_VERSION:
            raise BundleError(f"the bundle {bundle.folder} learned from a later text analysis: upgrade konkyo")
        self.encoder = _open_encoder(bundle, engine)
        light = bundle.scorer == "words"
        self._outputs = 1 + len(MEANINGS) if light else 1
        self.chance_cosine: float = bundle.settings.get("chance_cosine", 0.0)
        self._classifier = engine.load(bundle.path(CLASSIFIER), light=light)
        self._preparer = engine.load(bundle.path(PREPARER), light=True) if light else None
        first_inputs = (self._preparer or self._classifier).inputs  # as wide as when the bundle was trained
        self._widths = [int(first_inputs[name][-1]) for name in ("states", "traits", "facts")]
        self._threads = min(engine.threads, _MOST_THREADS) if light and engine.device == "cpu" else 1
        self._batch_cells = _CELLS_PER_BATCH[engine.device]
        self._run_cells = max(self._batch_cells, _CELLS_PER_RUN) if light else self._batch_cells
        self._last: tuple[Facts | None, _Inputs] = None, {}

    def check(self, pair: Pair) -> None:
        """Every pair within the bundle's limit on characters fits."""

    def forget(self) -> None:
        self.encoder.forget()
        self._last = None, {}

    def embed(self, sentences: Sequence[Sentence]) -> list[Floats]:
        states = iter(self.encoder.encode([phrase for sentence in sentences for phrase in sentence.phrases]))
        return [np.array([next(states).vector for _ in sentence.phrases]) for sentence in sentences]

    def score(self, questions: Sequence[Question]) -> list[Floats]:
        answers = [np.empty((len(masks), self._outputs), np.float32) for _, masks in questions]
        jobs: list[Job] = []
        for (pair, masks), answer in zip(questions, answers, strict=True):
            for job in pair_jobs(pair, masks, answer, self._threads):
                jobs.append(job)
                if len(jobs) == _JOBS_AT_ONCE:
                    self._answer(jobs)
                    jobs = []
        self._answer(jobs)
        return answers

    def _answer(self, jobs: list[Job]) -> None:
        phrases = [phrase for job in jobs for side in job.sides for phrase in side.values()]
        states = {phrase.key: own for phrase, own in zip(phrases, self.encoder.encode(phrases), strict=True)}

        def run(batch: list[Job]) -> None:
            scores = self._scores(batch, self._prepared(batch, states))
            for job, row in zip(batch, scores, strict=True):
                job.answer[job.places] = row[: len(job.places)]

        do_each(run, list(batches(jobs, self._batch_cells)), self._threads)

    def _prepared(self, jobs: list[Job], states: dict[str, States]) -> _Inputs:
        """All that no mask changes. A single pair is often asked about again, as for the set that flips its verdict."""
        facts, inputs = self._last
        if len(jobs) == 1 and jobs[0].facts is facts:
            return inputs
        inputs = self._inputs(jobs, states)
        if self._preparer:
            inputs = dict(zip(self._preparer.outputs, self._preparer.run(inputs), strict=True))
        if len(jobs) == 1:
            self._last = jobs[0].facts, inputs
        return inputs

    def _scores(self, jobs: list[Job], prepared: _Inputs) -> Floats:
        """For each job and variant; a few variants at a time."""
        variants, size = max([len(job.keep) for job in jobs]), max([job.keep.shape[2] for job in jobs])
        keep = np.zeros((len(jobs), variants, 2, size), np.float32)
        for row, job in zip(keep, jobs, strict=True):
            row[: len(job.keep), :, : job.keep.shape[2]] = job.keep
        step = max(1, self._run_cells // (len(jobs) * size * cells_per_row(size)))
        scores = []
        for start in range(0, variants, step):
            scores += self._classifier.run(prepared | {"keep": keep[:, start : start + step]})
        return np.concatenate(scores, 1).reshape(len(jobs), variants, self._outputs)

    def _inputs(self, jobs: list[Job], states: dict[str, States]) -> _Inputs:
        size = max([job.keep.shape[2] for job in jobs])
        width, trait_count, fact_count = self._widths
        facts = np.zeros((len(jobs), size, size), "<u4")
        blank = np.zeros((size, width), np.float32)
        words: list[Floats] = []
        described: list[int] = []
        for j, job in enumerate(jobs):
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
            "traits": lowest_bits(columns[2], trait_count),
            "facts": lowest_bits(facts, fact_count),
        }


def _open_encoder(bundle: Bundle, engine: Engine) -> _Encoder:
    if bundle.scorer == "words":
        return WordTable(bundle)
    with delay_fork():  # an import holds a lock
        from konkyo.pairs.scorers.phrase_encoder import PhraseEncoder  # only it needs tokenizers

    return PhraseEncoder(bundle, engine)
