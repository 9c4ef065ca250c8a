"""Which phrases of one text answer to which of the other."""

import math
from typing import NamedTuple, TypeVar

import lap
import numpy as np
from numpy.typing import NDArray

from konkyo.core.arrays import Floats
from konkyo.pairs.pair import Mask, Pair
from konkyo.text.facts import Fact, strongest
from konkyo.text.phrases import Phrase
from konkyo.text.sentence import Sentence
from konkyo.text.traits import CASES, FORCES, Trait

_Numbers = TypeVar("_Numbers", float, NDArray[np.float64])

MOST_PHRASES = 3  # in one side of a link

_PAIRING_THRESHOLD = 0.27
_MERGING_GAIN = -0.02  # a modifier joins a link unless it clearly lowers its likeness
_MATCHING = 0.3  # the likeness from which two units lend support to their neighbours
_SAME_CASE, _BOTH_PREDICATES, _SAME_NEIGHBOUR = 0.14, 0.2, 0.17
# How strongly a fact says that two words fill the same place, whether or not they agree.
_KINSHIP = {
    Fact.SHARED_KANJI | Fact.OTHER_MEASURE: 0.4,
    Fact.CONTAINS | Fact.LISTED_CONTRAST | Fact.SAME_READING | Fact.HOMOPHONE | Fact.LIKE_SPELLING: 0.7,
    Fact.SAME_SOUND | Fact.TRANSLITERATED: 0.8,
    Fact.OTHER_VALUE | Fact.NEGATED_WORD | Fact.DECLARED_DIFFERENT | Fact.SYNONYM | Fact.LISTED_SAME: 0.9,
    Fact.SAME_WORD | Fact.SAME_VALUE: 1.0,
}


class Link(NamedTuple):
    """A run of phrases in each text, by index; one may be empty. `cosine` is None if it is."""

    a: range
    b: range
    cosine: float | None = None

    def mask(self, pair: Pair) -> Mask:
        return Mask((pair.a.extent(self.a),) if self.a else (), (pair.b.extent(self.b),) if self.b else ())


def align_greedily(a: Floats, b: Floats) -> list[Link]:
    """The paper's pairing: highest cosine first, until the shorter side runs out."""
    # Rounded, so that repeated phrases tie and pair in order whatever the batch they were encoded in.
    cosines = _cosines(a, b)
    order = np.argsort(-cosines.round(4), axis=None, kind="stable")
    partners: dict[int, int] = {}
    for i, j in zip(*np.unravel_index(order, cosines.shape), strict=True):
        if i not in partners and j not in partners.values():
            partners[int(i)] = int(j)
    links = [Link(range(i, i + 1), range(j, j + 1), min(1.0, float(cosines[i, j]))) for i, j in partners.items()]
    singles_a, singles_b = ([range(i, i + 1) for i in range(len(side))] for side in (a, b))
    return _with_leftovers(links, singles_a, singles_b)


def align(pair: Pair, a: Floats, b: Floats, chance_cosine: float = 0.0) -> list[Link]:
    """The best overall pairing by meaning and by place in the sentence. Every phrase is in exactly one link."""
    likeness = _Likeness(pair, a, b, chance_cosine)
    units = _units(pair.a), _units(pair.b)
    content = likeness.of_all(*units)
    affinity = content + _context(content) + _roles(pair, *units)
    # Repeated phrases tie; the slight pull to the diagonal pairs them in order.
    drift = np.subtract.outer(*[[(i + 0.5) / len(side) for i in range(len(side))] for side in units]) ** 2
    cost = 2 - affinity.round(3) + 0.02 * drift
    partners, _ = lap.lapjv(cost, extend_cost=True, cost_limit=2 - _PAIRING_THRESHOLD, return_cost=False)
    runs = [[units[0][i], units[1][j]] for i, j in enumerate(partners.tolist()) if j >= 0]
    for side, sentence in enumerate((pair.a, pair.b)):
        # Backwards and then forwards, so that a link can grow by two units in either direction.
        paired = {run[side] for run in runs}
        waiting = [unit for unit in units[side][::-1] if unit not in paired]
        left = [unit for unit in waiting if not _merge(unit, side, runs, likeness, sentence)]
        for unit in left[::-1] if len(left) < len(waiting) else ():
            _merge(unit, side, runs, likeness, sentence)
    links = [Link(x, y, likeness.cosine(x, y)) for x, y in runs]
    only_a = _unpaired(pair.a, {place for link in links for place in link.a})
    only_b = _unpaired(pair.b, {place for link in links for place in link.b})
    return _with_leftovers(links, only_a, only_b)


class _Likeness:
    """How alike two runs of phrases are: half by their vectors, and half by how well their words cover each other."""

    def __init__(self, pair: Pair, a: Floats, b: Floats, chance_cosine: float) -> None:
        self._chance = min(chance_cosine, 0.9)
        self._across = _cosines(a, b).astype(np.float64)
        self._vectors = a, b
        self._norms: dict[tuple[int, range], float] = {}
        self._kinship = strongest(_KINSHIP, pair.facts)
        self._edges = pair.a.word_edges, pair.b.word_edges

    def of(self, a: range, b: range) -> float:
        best = self.kinships(a, b)
        return self._blend(sum(best) / len(best), self.cosine(a, b))

    def of_all(self, runs_a: list[range], runs_b: list[range]) -> NDArray[np.float64]:
        """`of` for every two runs, which cover their texts in order."""
        firsts_a, firsts_b = [run.start for run in runs_a], [run.start for run in runs_b]
        across = np.add.reduceat(np.add.reduceat(self._across, firsts_a), firsts_b, 1)
        norms = np.multiply.outer([self._norm(0, run) for run in runs_a], [self._norm(1, run) for run in runs_b])

        edges_a, edges_b = self._edges
        rows, columns = [edges_a[first] for first in firsts_a], [edges_b[first] for first in firsts_b]
        covered = np.add.reduceat(np.maximum.reduceat(self._kinship, columns, 1), rows)
        covered += np.add.reduceat(np.maximum.reduceat(self._kinship, rows), columns, 1)
        words_a = [edges_a[run.stop] - edges_a[run.start] for run in runs_a]
        words_b = [edges_b[run.stop] - edges_b[run.start] for run in runs_b]
        return self._blend(covered / np.add.outer(words_a, words_b), np.minimum(1.0, across / norms))

    def kinships(self, a: range, b: range) -> list[float]:
        """For each word of either run, its strongest kinship with a word of the other."""
        rows, columns = self._edges
        block = self._kinship[rows[a.start] : rows[a.stop], columns[b.start] : columns[b.stop]].tolist()
        return [*map(max, block), *map(max, zip(*block, strict=True))]

    def cosine(self, a: range, b: range) -> float:
        """Of the sums of the runs' unit vectors."""
        across: float = sum([self._across.item(i, j) for i in a for j in b])
        return min(1.0, across / (self._norm(0, a) * self._norm(1, b)))

    def _norm(self, side: int, run: range) -> float:
        if len(run) == 1:
            return 1.0
        if (side, run) not in self._norms:
            total = np.add.reduce(self._vectors[side][run.start : run.stop])
            self._norms[side, run] = math.sqrt(total.dot(total))
        return self._norms[side, run]

    def _blend(self, coverage: _Numbers, cosine: _Numbers) -> _Numbers:
        return (coverage + (cosine - self._chance) / (1 - self._chance)) / 2


def _cosines(a: Floats, b: Floats) -> Floats:
    """Without BLAS, whose threads would spin on after the product, on the cores that the classifier needs next."""
    cosines: Floats = np.einsum("id,jd->ij", a, b)
    return cosines


def _units(sentence: Sentence) -> list[range]:
    """The phrases, with those that only finish a predicate (走って|きます, 使う|必要が|ある) joined to it."""
    units = [range(1)]
    for i, (before, phrase) in enumerate(zip(sentence.phrases, sentence.phrases[1:], strict=False), 1):
        one_construction = phrase.traits & before.traits & FORCES and not _pauses(sentence, i)
        finishes = one_construction or (_is_light(phrase) and _leans(phrase, before, len(units[-1])))
        if finishes and len(units[-1]) < MOST_PHRASES:
            units[-1] = range(units[-1].start, i + 1)
        else:
            units.append(range(i, i + 1))
    return units


def _leans(phrase: Phrase, before: Phrase, joined: int) -> bool:
    """Whether a light phrase goes on from the one before it, which ends a unit of `joined` phrases."""
    if before.traits & (Trait.COMMA | Trait.FULL_STOP):
        return False
    formal_noun = phrase.words[0].traits & Trait.NOUN and before.traits & Trait.PREDICATE
    becomes = phrase.words[0].lemma in ("成る", "為る") and before.traits & (Trait.TO | Trait.NI | Trait.IF)
    return bool(before.traits & Trait.TE or formal_noun or becomes or (_is_light(before) and joined > 1))


def _is_light(phrase: Phrase) -> bool:
    return bool(phrase.traits & Trait.LIGHT) and all(word.traits & Trait.LIGHT for word in phrase.words)


def _context(content: NDArray[np.float64]) -> NDArray[np.float64]:
    """A bonus where the units before two units match, and where those after them do: 幅は|30cm and 幅は|50cm."""
    matches = np.maximum(content - _MATCHING, 0) / (1 - _MATCHING)
    bonus = np.zeros(content.shape)
    bonus[1:, 1:] += matches[:-1, :-1]
    bonus[:-1, :-1] += matches[1:, 1:]
    return bonus * _SAME_NEIGHBOUR


def _roles(pair: Pair, units_a: list[range], units_b: list[range]) -> NDArray[np.float64]:
    """A bonus for the same case particle (は counts as が), and for two predicates."""

    def roles(sentence: Sentence, units: list[range]) -> list[int]:
        traits = [sentence.phrases[unit[-1]].traits for unit in units]
        traits[-1] |= Trait.PREDICATE
        return [t | Trait.GA if t & Trait.WA else t for t in traits]

    shared = np.bitwise_and.outer(roles(pair.a, units_a), roles(pair.b, units_b))
    same_case, both_predicates = (shared & CASES).astype(bool), (shared & Trait.PREDICATE).astype(bool)
    bonus: NDArray[np.float64] = same_case * _SAME_CASE + both_predicates * _BOTH_PREDICATES
    return bonus


def _merge(unit: range, side: int, runs: list[list[range]], likeness: _Likeness, sentence: Sentence) -> bool:
    """Add an unpaired unit to a link beside it, if it only ends that link's phrase or suits the link's other side.

    A subject or object is worth showing alone, so it joins only if the other side has a related word.
    """
    light = _is_light(sentence.phrases[unit.start])
    argument = sentence.phrases[unit[-1]].traits & (Trait.GA | Trait.WA | Trait.WO)
    order = -1 if side else 1
    best, most = None, _MERGING_GAIN
    for run in runs:
        own, other = run[side], run[1 - side]
        if (own.stop != unit.start and unit.stop != own.start) or len(own) + len(unit) > MOST_PHRASES:
            continue
        grown = range(min(own.start, unit.start), max(own.stop, unit.stop))
        if light and own.stop == unit.start:
            gain = 1.0
        elif argument and not any(likeness.kinships(*(unit, other)[::order])):
            continue
        else:
            gain = likeness.of(*(grown, other)[::order]) - likeness.of(*run)
        if gain > most:
            best, most = (run, grown), gain
    if best:
        best[0][side] = best[1]
    return best is not None


def _unpaired(sentence: Sentence, linked: set[int]) -> list[range]:
    """Each run of phrases that are in no link, up to a pause: an added condition is one piece of evidence."""
    runs: list[range] = []
    for place in range(len(sentence.phrases)):
        if place in linked:
            continue
        if runs and runs[-1].stop == place and not _pauses(sentence, place):
            runs[-1] = range(runs[-1].start, place + 1)
        else:
            runs.append(range(place, place + 1))
    return runs


def _pauses(sentence: Sentence, place: int) -> bool:
    """Whether a comma, a full stop or a gap comes before a phrase."""
    before = sentence.phrases[place - 1]
    return bool(before.traits & (Trait.COMMA | Trait.FULL_STOP)) or before.end < sentence.phrases[place].start


def _with_leftovers(links: list[Link], units_a: list[range], units_b: list[range]) -> list[Link]:
    """The links, and one for each unit that is in none: in the order of a, then what only b has."""
    linked_a, linked_b = {i for link in links for i in link.a}, {j for link in links for j in link.b}
    links = links + [Link(unit, range(0)) for unit in units_a if unit.start not in linked_a]
    links.sort(key=lambda link: link.a.start)
    return links + [Link(range(0), unit) for unit in units_b if unit.start not in linked_b]
