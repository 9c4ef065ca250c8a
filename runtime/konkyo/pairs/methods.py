"""Ways to find the evidence for a verdict. Each takes a scorer and a batch of pairs, and gives their findings."""

import itertools
import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from konkyo.core.arrays import Floats, probability
from konkyo.core.batching import CHARACTERS_PER_BATCH
from konkyo.core.progress import Progress
from konkyo.core.spans import Range
from konkyo.errors import InputError
from konkyo.inference.lime import lime_weights
from konkyo.pairs.alignment import Link, align, align_greedily
from konkyo.pairs.pair import Mask, Pair
from konkyo.pairs.scorers.scorer import Question, Scorer, ask
from konkyo.text.sentence import Sentence

PairMethodName = Literal["pairs", "paper", "shapley", "lime"]

DEFAULT_METHOD: PairMethodName = "pairs"
MASKS_AT_ONCE = 16  # between two looks at `cancel`
LARGEST_SET = 4  # of items that flip a verdict together
EXACT_LINKS = 8  # past this, Shapley values are sampled
SAMPLED_VARIANTS = 512


class Finding(NamedTuple):
    """What one mask does. Scores are log-odds. `link` is None where a word was masked, and not phrases."""

    mask: Mask
    link: Link | None
    masked_score: float
    effect: float


class Findings(NamedTuple):
    """`output` is the model's for the whole pair, as `judge` takes it."""

    output: list[float]
    items: list[Finding]
    baseline: float | None = None

    @property
    def score(self) -> float:
        return self.output[0]


@dataclass(frozen=True)
class PairMethod:
    """A `slow` method scores hundreds of variants of a pair.

    One `by_word` masks single words, whose effects are on the scale of a probability, where the others mask linked
    phrases and give log-odds. One that `flips_sets` also looks for items that flip the verdict only together.
    """

    find: Callable[[Scorer, Sequence[Pair], Progress], list[Findings]]
    slow: bool = False
    by_word: bool = False
    flips_sets: bool = True

    @property
    def batch_characters(self) -> int:
        """How much text to explain at once. A slow method fills the model's batches with one pair."""
        return 0 if self.slow else CHARACTERS_PER_BATCH


def by_pairs(scorer: Scorer, pairs: Sequence[Pair], progress: Progress) -> list[Findings]:
    """Link the phrases as well as possible, then mask one link at a time."""
    return _occlude(scorer, pairs, best_links(scorer, pairs), progress)


def by_paper(scorer: Scorer, pairs: Sequence[Pair], progress: Progress) -> list[Findings]:
    """Link the phrases greedily by cosine, then mask one link at a time."""
    alignments = [align_greedily(a, b) for a, b in _phrase_vectors(scorer, pairs)]
    return _occlude(scorer, pairs, alignments, progress)


def by_shapley(scorer: Scorer, pairs: Sequence[Pair], progress: Progress) -> list[Findings]:
    """Each link's mean effect over all the orders in which links could be unmasked."""
    alignments = best_links(scorer, pairs)
    return [_shapley(scorer, pair, links, progress) for pair, links in zip(pairs, alignments, strict=True)]


def by_lime(scorer: Scorer, pairs: Sequence[Pair], progress: Progress) -> list[Findings]:
    """The lime package over Sudachi's words, with the pair paper's settings."""
    return [_lime(scorer, pair, progress) for pair in pairs]


METHODS = {
    "pairs": PairMethod(by_pairs),
    "paper": PairMethod(by_paper, flips_sets=False),
    "shapley": PairMethod(by_shapley, slow=True),
    "lime": PairMethod(by_lime, slow=True, by_word=True),
}


def pair_method(name: str) -> PairMethod:
    if name not in METHODS:
        raise InputError(f"unknown method {name!r}: choose {', '.join(METHODS)}")
    return METHODS[name]


def best_links(scorer: Scorer, pairs: Sequence[Pair]) -> list[list[Link]]:
    vectors = _phrase_vectors(scorer, pairs)
    return [align(pair, a, b, scorer.chance_cosine) for pair, (a, b) in zip(pairs, vectors, strict=True)]


def word_masks(pair: Pair) -> list[Mask]:
    """A mask for each of Sudachi's words: those of A, then those of B."""
    in_a = [Mask(a=(word,)) for word in word_ranges(pair.a)]
    in_b = [Mask(b=(word,)) for word in word_ranges(pair.b)]
    return in_a + in_b


def single_flip(findings: Findings, cut: float) -> tuple[int, ...]:
    """The item whose mask takes the score furthest past the log-odds `cut`, if any does."""
    similar = findings.score >= cut
    scores = [item.masked_score for item in findings.items]
    flipping = [index for index, score in enumerate(scores) if (score >= cut) != similar]
    if not flipping:
        return ()
    return (max(flipping, key=lambda index: abs(scores[index] - cut)),)


def flipping_sets(
    scorer: Scorer, pairs: Sequence[Pair], findings: Sequence[Findings], cut: float, progress: Progress
) -> list[tuple[int, ...]]:
    """For each pair, the fewest of the verdict's strongest supporters that flip it; empty if none were found."""
    sets = [single_flip(found, cut) for found in findings]
    trials = {}
    questions = []
    for number, found in enumerate(findings):
        candidates = [] if sets[number] else _candidate_sets(found, cut)
        if candidates:
            trials[number] = candidates
            masks = [Mask.union([found.items[index].mask for index in chosen]) for chosen in candidates]
            questions.append((pairs[number], masks))
    for (number, candidates), answer in zip(trials.items(), _ask(scorer, questions, progress), strict=True):
        flipped = (answer[:, 0] >= cut) != (findings[number].score >= cut)
        if flipped.any():
            sets[number] = candidates[flipped.argmax()]
    return sets


def _candidate_sets(findings: Findings, cut: float) -> list[tuple[int, ...]]:
    """The top two supporters, the top three, and so on; never everything, since that leaves nothing to judge."""
    sign = 1 if findings.score >= cut else -1
    support = [round(sign * item.effect, 3) for item in findings.items]
    ranked = [index for index, value in enumerate(support) if value > 0]
    ranked.sort(key=lambda index: -support[index])
    largest = min(LARGEST_SET, len(ranked), len(support) - 1)
    return [tuple(sorted(ranked[:size])) for size in range(2, largest + 1)]


def _ask(scorer: Scorer, questions: Sequence[Question], progress: Progress) -> list[Floats]:
    """All at once, or a few masks at a time if somebody is watching."""
    if not progress.watched:
        return ask(scorer, questions)

    def in_steps(pair: Pair, masks: Sequence[Mask]) -> Floats:
        return progress.map(lambda some: ask(scorer, [(pair, some)])[0], masks, MASKS_AT_ONCE)

    return list(itertools.starmap(in_steps, questions))


def _phrase_vectors(scorer: Scorer, pairs: Sequence[Pair]) -> list[tuple[Floats, Floats]]:
    vectors = scorer.embed([sentence for pair in pairs for sentence in (pair.a, pair.b)])
    return list(zip(vectors[::2], vectors[1::2], strict=True))


def _occlude(scorer: Scorer, pairs: Sequence[Pair], alignments: list[list[Link]], progress: Progress) -> list[Findings]:
    questions = []
    for pair, links in zip(pairs, alignments, strict=True):
        questions.append((pair, [Mask(), *(link.mask(pair) for link in links)]))
    findings = []
    for links, (_, masks), answer in zip(alignments, questions, _ask(scorer, questions, progress), strict=True):
        score, *masked_scores = answer[:, 0].tolist()
        items = []
        for mask, link, masked in zip(masks[1:], links, masked_scores, strict=True):
            items.append(Finding(mask, link, masked, score - masked))
        findings.append(Findings(answer[0].tolist(), items))
    return findings


class _Step(NamedTuple):
    """A set of unmasked links, as bits, and the link that joins it."""

    shown: int
    link: int
    weight: float


def _shapley(scorer: Scorer, pair: Pair, links: list[Link], progress: Progress) -> Findings:
    count = len(links)
    masks = [link.mask(pair) for link in links]
    steps = _all_steps(count) if count <= EXACT_LINKS else _sampled_steps(count)
    everything = (1 << count) - 1
    all_but_one = [everything ^ 1 << index for index in range(count)]

    # In the order of the steps, where neighbours hide much the same: a scorer can leave that out for all of them.
    needed = [shown for step in steps for shown in (step.shown, step.shown | 1 << step.link)]
    coalitions = list(dict.fromkeys([*needed, *all_but_one]))
    [answer] = _ask(scorer, [(pair, _variants(masks, coalitions))], progress)
    scores = dict(zip(coalitions, answer[:, 0].tolist(), strict=True))

    values = [0.0] * count
    for step in steps:
        values[step.link] += step.weight * (scores[step.shown | 1 << step.link] - scores[step.shown])
    items = [Finding(masks[i], links[i], scores[all_but_one[i]], values[i]) for i in range(count)]
    return Findings(answer[coalitions.index(everything)].tolist(), items, baseline=scores[0])


def _variants(masks: Sequence[Mask], coalitions: Sequence[int]) -> list[Mask]:
    """For each coalition, the union of the masks whose bits it lacks."""
    in_a = sorted((span, 1 << index) for index, mask in enumerate(masks) for span in mask.a)
    in_b = sorted((span, 1 << index) for index, mask in enumerate(masks) for span in mask.b)
    variants = []
    for shown in coalitions:
        hidden_a = [span for span, bit in in_a if not shown & bit]
        hidden_b = [span for span, bit in in_b if not shown & bit]
        variants.append(Mask(tuple(hidden_a), tuple(hidden_b)))
    return variants


def _all_steps(count: int) -> list[_Step]:
    weights = [1 / (count * math.comb(count - 1, size)) for size in range(count)]
    steps = []
    for shown, link in itertools.product(range(1 << count), range(count)):
        if not shown >> link & 1:
            steps.append(_Step(shown, link, weights[shown.bit_count()]))
    return steps


def _sampled_steps(count: int) -> list[_Step]:
    """Seeded orders, each with its reverse. Every order runs from none to all, so the values keep their sum."""
    generator = random.Random(0)
    samples = max(2, SAMPLED_VARIANTS // (2 * count))
    orders = [generator.sample(range(count), count) for _ in range(samples)]
    orders += [order[::-1] for order in orders]
    steps = []
    for order in orders:
        shown = 0
        for link in order:
            steps.append(_Step(shown, link, 1 / len(orders)))
            shown |= 1 << link
    return steps


def _lime(scorer: Scorer, pair: Pair, progress: Progress) -> Findings:
    words = word_masks(pair)

    def predict(samples: list[tuple[int, ...]]) -> Floats:
        masks = [Mask.union([words[index] for index in sample]) for sample in samples]
        [answer] = _ask(scorer, [(pair, masks)], progress)
        return np.array([probability(score) for score in answer[:, 0].tolist()], np.float32)

    weights = lime_weights(len(words), predict)
    masks = [words[index] for index, _ in weights]
    [answer] = ask(scorer, [(pair, [Mask(), *masks])])
    items = []
    for mask, masked, (_, weight) in zip(masks, answer[1:, 0].tolist(), weights, strict=True):
        items.append(Finding(mask, None, masked, weight))
    return Findings(answer[0].tolist(), items)


def word_ranges(sentence: Sentence) -> list[Range]:
    groups = [group for phrase in sentence.phrases for group in phrase.groups]
    return [(word.start, word.end) for group in groups for word in group.morphemes if not word.blank]
