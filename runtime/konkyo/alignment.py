"""Which phrases of one text answer to which of the other."""

from typing import NamedTuple

import lap
import numpy as np
from numpy.typing import NDArray

from konkyo.engine import Floats
from konkyo.pair import Pair
from konkyo.scorers import Mask
from konkyo.text.facts import Fact
from konkyo.text.phrases import Phrase
from konkyo.text.sentence import Sentence
from konkyo.text.traits import CASES, Trait

MOST_PHRASES = 3  # in one side of a link

_PAIRING_THRESHOLD = 0.42
_MERGING_GAIN = 0.04
_SAME_CASE, _BOTH_PREDICATES, _SAME_NEIGHBOUR = 0.12, 0.16, 0.2
# How strongly a fact says that two words fill the same place, whether or not they agree.
_KINSHIP = {
    Fact.SHARED_KANJI: 0.4,
    Fact.CONTAINS: 0.7,
    Fact.LISTED_CONTRAST: 0.7,
    Fact.SAME_READING: 0.7,
    Fact.OTHER_VALUE | Fact.NEGATED_WORD | Fact.DECLARED_DIFFERENT | Fact.SYNONYM | Fact.LISTED_SAME: 0.9,
    Fact.SAME_WORD | Fact.SAME_VALUE: 1.0,
}
_KINSHIP_BY_FACTS = np.max([(np.arange(1 << 12) & f > 0) * k for f, k in _KINSHIP.items()], 0).astype(np.float32)


class Link(NamedTuple):
    """A run of phrases in each text, by index; one may be empty. `cosine` is None if it is."""

    a: range
    b: range
    cosine: float | None = None

    def mask(self, pair: Pair) -> Mask:
        return Mask((pair.a.range(self.a),) if self.a else (), (pair.b.range(self.b),) if self.b else ())


def align_greedily(a: Floats, b: Floats) -> list[Link]:
    """The paper's pairing: highest cosine first, until the shorter side runs out."""
    # Rounded, so that repeated phrases tie and pair in order whatever the batch they were encoded in.
    cosines = a @ b.T
    order = np.argsort(-cosines.round(4), axis=None, kind="stable")
    partners: dict[int, int] = {}
    for i, j in zip(*np.unravel_index(order, cosines.shape), strict=True):
        if i not in partners and j not in partners.values():
            partners[int(i)] = int(j)
    links = [Link(range(i, i + 1), range(j, j + 1), _cosine(a[i], b[j])) for i, j in partners.items()]
    singles_a, singles_b = ([range(i, i + 1) for i in range(len(side))] for side in (a, b))
    return _with_leftovers(links, singles_a, singles_b)


def align(pair: Pair, a: Floats, b: Floats) -> list[Link]:
    """The best overall pairing by meaning and by place in the sentence. Every phrase is in exactly one link."""
    likeness = _Likeness(pair, a, b)
    units = _units(pair.a), _units(pair.b)
    content = likeness.table(*units)
    affinity = content + _context(content) + _roles(pair, *units)
    # Repeated phrases tie; the slight pull to the diagonal pairs them in order.
    drift = np.subtract.outer(np.linspace(0, 1, len(units[0])), np.linspace(0, 1, len(units[1]))) ** 2
    cost = 2 - affinity.round(3) + 0.02 * drift
    _, partners, _ = lap.lapjv(cost, extend_cost=True, cost_limit=2 - _PAIRING_THRESHOLD)
    runs = [[units[0][i], units[1][j]] for i, j in enumerate(partners) if j >= 0]
    for side, sentence in enumerate((pair.a, pair.b)):
        for unit in units[side][::-1] + units[side]:
            if not any(unit.start in run[side] for run in runs):
                _merge(unit, side, runs, likeness, _is_light(sentence.phrases[unit.start]))
    links = [Link(x, y, _cosine(a[x.start : x.stop].sum(0), b[y.start : y.stop].sum(0))) for x, y in runs]
    return _with_leftovers(links, *units)


class _Likeness:
    """How alike runs of phrases are: half by their vectors, half by how well the words of each cover the other's."""

    def __init__(self, pair: Pair, a: Floats, b: Floats) -> None:
        self._vectors = a, b
        self._kinship = _KINSHIP_BY_FACTS[pair.facts & (len(_KINSHIP_BY_FACTS) - 1)]
        self._owners = [np.array([i for i, p in enumerate(s.phrases) for _ in p.words]) for s in (pair.a, pair.b)]

    def table(self, runs_a: list[range], runs_b: list[range]) -> Floats:
        (words_a, vectors_a), (words_b, vectors_b) = self._members(0, runs_a), self._members(1, runs_b)
        covered_a = words_a @ (self._kinship[:, None] * words_b).max(2)
        covered_b = (words_a[:, :, None] * self._kinship).max(1) @ words_b.T
        coverage = (covered_a + covered_b) / np.add.outer(words_a.sum(1), words_b.sum(1))
        table: Floats = (coverage + vectors_a @ vectors_b.T) / 2
        return table

    def _members(self, side: int, runs: list[range]) -> tuple[Floats, Floats]:
        """For each run, a flag for each word that is in it, and its unit vector."""
        members = np.zeros((len(runs), len(self._vectors[side])), np.float32)
        for row, run in zip(members, runs, strict=True):
            row[run.start : run.stop] = 1
        vectors = members @ self._vectors[side]
        return members[:, self._owners[side]], vectors / np.sqrt((vectors * vectors).sum(1, keepdims=True))


def _units(sentence: Sentence) -> list[range]:
    """The phrases, with those that only finish a predicate (走って|きます, 使う|ことが|できる) joined to it."""
    units = [range(1)]
    for i, (before, phrase) in enumerate(zip(sentence.phrases, sentence.phrases[1:], strict=False), 1):
        formal_noun = phrase.words[0].traits & Trait.NOUN and before.traits & Trait.PREDICATE
        becomes = phrase.words[0].lemma in ("成る", "為る") and before.traits & (Trait.TO | Trait.NI | Trait.IF)
        leans = before.traits & Trait.TE or formal_noun or becomes or (_is_light(before) and len(units[-1]) > 1)
        paused = before.traits & (Trait.COMMA | Trait.FULL_STOP)
        if _is_light(phrase) and leans and not paused and len(units[-1]) < MOST_PHRASES:
            units[-1] = range(units[-1].start, i + 1)
        else:
            units.append(range(i, i + 1))
    return units


def _is_light(phrase: Phrase) -> bool:
    return all(word.traits & Trait.LIGHT for word in phrase.words)


def _context(content: Floats) -> Floats:
    """A bonus where the units before two units match, and where those after them do: 幅は|30cm and 幅は|50cm."""
    matches = np.clip((content - 0.5) * 2, 0, 1)
    bonus = np.zeros_like(content)
    bonus[1:, 1:] += matches[:-1, :-1]
    bonus[:-1, :-1] += matches[1:, 1:]
    return bonus * np.float32(_SAME_NEIGHBOUR)


def _roles(pair: Pair, units_a: list[range], units_b: list[range]) -> NDArray[np.float64]:
    """A bonus for the same case particle (は counts as が), and for two predicates."""

    def roles(sentence: Sentence, units: list[range]) -> list[int]:
        traits = [sentence.phrases[unit[-1]].traits for unit in units]
        traits[-1] |= Trait.PREDICATE
        return [t | Trait.GA if t & Trait.WA else t for t in traits]

    shared = np.bitwise_and.outer(roles(pair.a, units_a), roles(pair.b, units_b))
    bonus: NDArray[np.float64] = _SAME_CASE * (shared & CASES > 0) + _BOTH_PREDICATES * (shared & Trait.PREDICATE > 0)
    return bonus


def _merge(unit: range, side: int, runs: list[list[range]], likeness: _Likeness, light: bool) -> None:
    """Add an unpaired unit to the link beside it, if that brings the link's sides closer or the unit only ends it."""
    best = None
    most = _MERGING_GAIN
    for run in runs:
        own, other = run[side], run[1 - side]
        if (own.stop == unit.start or unit.stop == own.start) and len(own) + len(unit) <= MOST_PHRASES:
            grown = range(min(own.start, unit.start), max(own.stop, unit.stop))
            table = likeness.table([other], [own, grown]) if side else likeness.table([own, grown], [other])
            gain = 1.0 if light and own.stop == unit.start else float(table.flat[1] - table.flat[0])
            if gain > most:
                best, most = (run, grown), gain
    if best:
        best[0][side] = best[1]


def _with_leftovers(links: list[Link], units_a: list[range], units_b: list[range]) -> list[Link]:
    """The links, and one for each unit that is in none: in the order of a, then what only b has."""
    linked_a, linked_b = {i for link in links for i in link.a}, {j for link in links for j in link.b}
    links = links + [Link(unit, range(0)) for unit in units_a if unit.start not in linked_a]
    links.sort(key=lambda link: link.a.start)
    return links + [Link(range(0), unit) for unit in units_b if unit.start not in linked_b]


def _cosine(x: Floats, y: Floats) -> float:
    return min(1.0, float(x @ y / np.sqrt((x @ x) * (y @ y))))
