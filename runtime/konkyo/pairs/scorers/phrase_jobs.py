"""Plans the classifier's work: which masks of a pair make one job, and which jobs make one batch.

Work is counted in rows, variants × words, and in cells, rows × words.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from konkyo.core.arrays import Floats
from konkyo.core.spans import Range
from konkyo.pairs.pair import Mask, Pair
from konkyo.text.dependencies import find_heads
from konkyo.text.facts import Facts
from konkyo.text.phrases import Phrase
from konkyo.text.sentence import Sentence

_CELLS_PER_THREAD = 16_384  # less is done sooner than it is shared out
_PADDING = 0.0025  # the rows of it that a job may add to a batch, for each cell of the budget
_VARIANTS_WHEN_NARROWED = 24  # few enough to hide much the same words
_NARROWED_BELOW = 0.7  # the share of the words that the variants keep on average

_Phrases = dict[int, Phrase]  # by their place in the sentence


class Job(NamedTuple):
    """Variants that differ only in which whole phrases they keep, and the places in the answer that they fill."""

    sides: tuple[_Phrases, _Phrases]
    heads: list[list[int]]  # of every phrase of each sentence
    facts: Facts
    keep: NDArray[np.uint8]  # variant, side, word
    answer: Floats
    places: list[int]


def pair_jobs(pair: Pair, masks: Sequence[Mask], answer: Floats, threads: int) -> Iterator[Job]:
    """A few jobs for all the masks of whole phrases, and one each for those that cut into a phrase."""
    count_a, count_b = pair.facts.shape
    size = max(count_a, count_b)
    in_a = _word_bits(pair.a, [mask.a for mask in masks], 0).__getitem__
    in_b = _word_bits(pair.b, [mask.b for mask in masks], size).__getitem__
    present = _run_of_bits(0, count_a) | _run_of_bits(size, size + count_b)
    octets = math.ceil(2 * size / 8)
    kept: dict[int, bytes] = {}  # a bit for each word of both sides: Shapley values have too many ranges for a loop
    for place, mask in enumerate(masks):
        try:
            hidden = sum(map(in_a, mask.a)) + sum(map(in_b, mask.b))
        except KeyError:
            yield _job_of_remains(pair, mask, answer, place)
        else:
            kept[place] = (present - hidden).to_bytes(octets, "little")
    if kept:
        keep = lowest_bits(np.frombuffer(b"".join(kept.values()), f"V{octets}"), 2 * size).reshape(-1, 2, size)
        whole = dict(enumerate(pair.a.phrases)), dict(enumerate(pair.b.phrases))
        heads = [_heads(side) for side in whole]
        yield from _divided(Job(whole, heads, pair.facts, keep, answer, list(kept)), threads)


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


def _job_of_remains(pair: Pair, mask: Mask, answer: Floats, place: int) -> Job:
    a, b = _remains(pair.a, mask.a), _remains(pair.b, mask.b)
    facts = pair.vocabulary.facts(list(a.values()), list(b.values()))
    present = np.arange(max(*facts.shape, 1)) < np.array(facts.shape)[:, None]
    heads = [_heads(dict(enumerate(pair.a.phrases)) | a), _heads(dict(enumerate(pair.b.phrases)) | b)]
    return Job((a, b), heads, facts, present[None].astype(np.uint8), answer, [place])


def _divided(job: Job, threads: int) -> list[Job]:
    """A part for each thread, if there is that much to do. Variants that hide much make many narrow parts."""
    variants, _, size = job.keep.shape
    if variants > _VARIANTS_WHEN_NARROWED and job.keep.sum() < _NARROWED_BELOW * variants * sum(job.facts.shape):
        return [_narrowed(part) for part in _parts(job, _VARIANTS_WHEN_NARROWED)]
    parts = min(threads, variants * size**2 // _CELLS_PER_THREAD)
    return _parts(job, math.ceil(variants / parts)) if parts > 1 else [job]


def _parts(job: Job, variants: int) -> list[Job]:
    slices = [slice(start, start + variants) for start in range(0, len(job.places), variants)]
    return [job._replace(keep=job.keep[own], places=job.places[own]) for own in slices]


def _heads(phrases: _Phrases) -> list[int]:
    return find_heads([phrase.traits for phrase in phrases.values()])


def _narrowed(job: Job) -> Job:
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


def batches(jobs: list[Job], budget: int) -> Iterator[list[Job]]:
    """Jobs of like shape together, within the budget, and as long as padding costs less than another run."""
    batch: list[Job] = []
    most = rows = 0
    for job in sorted(jobs, key=lambda job: (job.keep.shape[2], len(job.keep))):
        variants, _, size = job.keep.shape
        most = max(most, variants)
        grown = (len(batch) + 1) * most * size
        padding = grown - rows - variants * size
        if batch and (grown * cells_per_row(size) > budget or padding > budget * _PADDING):
            yield batch
            batch, most, grown = [], variants, variants * size
        batch.append(job)
        rows = grown
    if batch:
        yield batch


def cells_per_row(words: int) -> int:
    return max(words, 16)  # a word costs that much by itself


def lowest_bits(numbers: NDArray[Any], count: int) -> NDArray[np.uint8]:
    return np.unpackbits(numbers[..., None].view(np.uint8), axis=-1, count=count, bitorder="little")
