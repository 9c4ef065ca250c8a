"""Pairs the passages that were kept or edited, by their characters alone and in about linear time."""

import bisect
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from konkyo.core.progress import Progress
from konkyo.documents.edits import squeezed
from konkyo.documents.layout import LONGEST_PASSAGE
from konkyo.documents.markers import NUMBER
from konkyo.documents.passages import Layout, Match, Passage
from konkyo.matching.assignment import assign
from konkyo.matching.candidates import Edge

Key = Callable[[Layout, Passage], Hashable]
Gap = tuple[list[Passage], list[Passage]]

_FIGURES = re.compile(rf"{NUMBER}(?:[.,]?{NUMBER})*")
_KEPT_IN_A_REVISION = 0.4  # of the shorter document's characters, in order
_ALIKE, _ALIKE_IN_PLACE = 0.6, 0.45  # likeness that makes a match anywhere, and between the same two kept passages
_SHORTEST, _SHORTEST_IN_PLACE = 20, 8  # characters; the likeness of shorter texts says little of their subjects
_IN_PLACE, _SAME_CONTEXT = 0.3, 0.1  # added to the likeness, to choose among matches
_SHINGLE, _COMMONEST_SHINGLE, _CANDIDATES, _NEAR = 5, 12, 3, 6
_MOSTLY = 0.6


class Alignment:
    """The matches so far between two documents."""

    def __init__(self, a: Layout, b: Layout) -> None:
        self.a, self.b = a, b
        self.matches: list[Match] = []
        self.is_revision = False
        self._taken: set[Passage] = set()

    def add(self, matches: Iterable[Match]) -> None:
        for match in matches:
            self.matches.append(match)
            self._taken.update(match)

    def absorb(self, passages: Iterable[Passage]) -> None:
        """Note passages that have become part of a match."""
        self._taken.update(passages)

    def loose(self) -> Gap:
        """The passages of each document that have no partner yet."""
        a, b = ([passage for passage in side.passages if passage not in self._taken] for side in (self.a, self.b))
        return a, b

    def gaps(self) -> list[Gap]:
        """The loose passages, grouped by the two matches in order that they lie between."""
        anchors = in_order(self.matches)
        gaps: dict[int, Gap] = defaultdict(lambda: ([], []))
        for side, passages in enumerate(self.loose()):
            starts = [anchor[side].start for anchor in anchors]
            for passage in passages:
                gaps[bisect.bisect(starts, passage.start)][side].append(passage)
        return [gap for gap in gaps.values() if all(gap)]


def align(a: Layout, b: Layout, progress: Progress) -> Alignment:
    """Words in their place come first, then a place with other values in it, and only then the same words elsewhere."""
    alignment = Alignment(a, b)
    _pair_equal(alignment, lambda layout, passage: (_context(layout, passage), _words(layout, passage)))
    alignment.add(_unique(alignment, alignment.loose(), _slot))
    _pair_equal(alignment, _words)

    kept = sum(match.a.end - match.a.start for match in in_order(alignment.matches))
    alignment.is_revision = kept >= _KEPT_IN_A_REVISION * min(len(a.text), len(b.text))
    edited = list(_alike(alignment, progress))
    alignment.add(edited)
    _grow(alignment, len(alignment.matches) - len(edited))
    return alignment


def in_order(matches: Iterable[Match]) -> list[Match]:
    """The most matches that have one order in both documents."""
    ordered = sorted(matches, key=lambda match: match.a.start)
    lengths = _rising([match.b.start for match in ordered])
    chain: list[Match] = []
    wanted = max(lengths, default=0)
    for match, length in zip(reversed(ordered), reversed(lengths), strict=True):
        if length == wanted:
            chain.append(match)
            wanted -= 1
    return chain[::-1]


def out_of_order(matches: Iterable[Match]) -> set[Match]:
    """The matches that some longest run in order does without. So of two that changed places, both have moved."""
    ordered = sorted(matches, key=lambda match: match.a.start)
    before = _rising([match.b.start for match in ordered])
    after = _rising([-match.b.start for match in reversed(ordered)])[::-1]
    longest = max(before, default=0)
    steps = [x if x + y - 1 == longest else 0 for x, y in zip(before, after, strict=True)]
    rivals = Counter(steps)
    return {match for match, step in zip(ordered, steps, strict=True) if not step or rivals[step] > 1}


def _rising(values: Sequence[int]) -> list[int]:
    """For each value, the length of the longest increasing subsequence that ends with it."""
    tails: list[int] = []
    lengths = []
    for value in values:
        at = bisect.bisect_left(tails, value)
        tails[at : at + 1] = [value]
        lengths.append(at + 1)
    return lengths


def _words(layout: Layout, passage: Passage) -> str:
    return squeezed(layout.words(passage)).strip("|")


def _context(layout: Layout, passage: Passage) -> Hashable:
    return tuple(_words(layout, ancestor) for ancestor in passage.ancestors() if not ancestor.is_title)


def _slot(layout: Layout, passage: Passage) -> Hashable:
    """What stays of a passage when its values change."""
    if passage.is_value:
        return (_context(layout, passage),)
    if passage.kind == "attribute":
        return _context(layout, passage), squeezed(layout.reading(passage)).partition(":")[0], ":"
    return _context(layout, passage), _FIGURES.sub("0", _words(layout, passage))


def _pair_equal(alignment: Alignment, key: Key) -> None:
    """As in patience diff: what occurs once anchors the rest, and what is repeated pairs off between the anchors."""
    alignment.add(_unique(alignment, alignment.loose(), key))
    for a, b in alignment.gaps():
        for step in (1, -1):  # the runs at both ends of the gap
            a, b = a[::step], b[::step]
            ends = zip(a, b, strict=False)
            run = list(itertools.takewhile(lambda x: key(alignment.a, x[0]) == key(alignment.b, x[1]), ends))
            alignment.add(itertools.starmap(Match, run))
            a, b = a[len(run) :][::step], b[len(run) :][::step]
        alignment.add(_in_turn(alignment, (a, b), key))
    alignment.add(_in_turn(alignment, alignment.loose(), key))


def _unique(alignment: Alignment, gap: Gap, key: Key) -> list[Match]:
    return [Match(a[0], b[0]) for a, b in _grouped(alignment, gap, key) if len(a) == len(b) == 1]


def _in_turn(alignment: Alignment, gap: Gap, key: Key) -> list[Match]:
    return [match for a, b in _grouped(alignment, gap, key) for match in map(Match, a, b)]


def _grouped(alignment: Alignment, gap: Gap, key: Key) -> Iterable[Gap]:
    groups: dict[Hashable, Gap] = defaultdict(lambda: ([], []))
    for side, layout in enumerate((alignment.a, alignment.b)):
        for passage in gap[side]:
            groups[key(layout, passage)][side].append(passage)
    return groups.values()


def _alike(alignment: Alignment, progress: Progress) -> Iterator[Match]:
    """The loose passages that share most of their characters."""
    a, b = alignment.loose()
    words_a = [_words(alignment.a, passage) for passage in a]
    words_b = [_words(alignment.b, passage) for passage in b]
    in_place = set(_neighbours(alignment, a, b)) if alignment.is_revision else set()
    searching, weighing = progress.split(1, 1)
    gains = {}
    for i, j in weighing.each(sorted(in_place.union(_sharing_rare_text(words_a, words_b, searching)))):
        x, y = _shingles(words_a[i], 2), _shingles(words_b[j], 2)
        shorter = min(len(words_a[i]), len(words_b[j]))
        if (i, j) in in_place and shorter >= _SHORTEST_IN_PLACE:
            likeness = (_dice(x, y) + len(x & y) / min(len(x), len(y))) / 2  # much may have been added
            gain = likeness + _IN_PLACE if likeness >= _ALIKE_IN_PLACE else 0
        else:
            gain = _dice(x, y) if shorter >= _SHORTEST and _dice(x, y) >= _ALIKE else 0
        if gain:
            gains[i, j] = gain + _SAME_CONTEXT * (_context(alignment.a, a[i]) == _context(alignment.b, b[j]))
    return (Match(a[i], b[j]) for i, j in assign(gains))


def _neighbours(alignment: Alignment, a: list[Passage], b: list[Passage]) -> Iterator[Edge]:
    """The pairs that lie at about the same place in one gap."""
    index = {passage: at for side in (a, b) for at, passage in enumerate(side)}
    for gap_a, gap_b in alignment.gaps():
        for at, passage in enumerate(gap_a):
            for middle in {at, at + len(gap_b) - len(gap_a), at * len(gap_b) // len(gap_a)}:
                near = gap_b[max(0, middle - _NEAR) : max(0, middle + _NEAR + 1)]
                yield from ((index[passage], index[other]) for other in near)


def _sharing_rare_text(a: Sequence[str], b: Sequence[str], progress: Progress) -> Iterator[Edge]:
    users: dict[str, list[int]] = defaultdict(list)
    for j, words in enumerate(b):
        for shingle in _shingles(words, _SHINGLE):
            users[shingle].append(j)
    for i in progress.each(range(len(a))):
        postings = [users.get(shingle, ()) for shingle in _shingles(a[i], _SHINGLE)]
        shared = Counter(j for js in postings if len(js) <= _COMMONEST_SHINGLE for j in js)
        best = sorted(shared, key=lambda j: (-shared[j], j))[:_CANDIDATES]
        yield from ((i, j) for j in best)


def _grow(alignment: Alignment, first: int) -> None:
    """Where a sentence was split or two were joined, add the loose neighbour to the match. Those from `first` on."""
    layouts = alignment.a, alignment.b
    loose = set(itertools.chain(*alignment.loose()))
    index = {passage: at for layout in layouts for at, passage in enumerate(layout.passages)}
    for number in range(first, len(alignment.matches)):
        original = alignment.matches[number]
        grown = list(original)
        for side, step in itertools.product((0, 1), (1, -1)):
            layout, at = layouts[side], index[original[side]] + step
            while 0 <= at < len(layout.passages) and layout.passages[at] in loose:
                neighbour = layout.passages[at]
                joined = grown[side].up_to(neighbour) if step > 0 else neighbour.up_to(grown[side])
                texts = _words(layout, neighbour), _words(layout, grown[side])
                if not _is_run(joined, neighbour, original[side]):
                    break
                if not _makes_up_for(*texts, _words(layouts[1 - side], grown[1 - side])):
                    break
                grown[side] = joined
                loose.remove(neighbour)
                alignment.absorb([neighbour])
                at += step
        alignment.matches[number] = Match(*grown)


def _is_run(joined: Passage, neighbour: Passage, passage: Passage) -> bool:
    together = neighbour.line == passage.line or neighbour.label == passage.label
    return together and joined.end - joined.start <= 2 * LONGEST_PASSAGE


def _makes_up_for(neighbour: str, own: str, partner: str) -> bool:
    """Whether most of a neighbour is what the partner has and the passage lacks."""
    added = _shingles(neighbour, 2) - _shingles(own, 2)
    room = len(partner) - len(own) >= len(neighbour) / 3
    return room and bool(added) and len(added & _shingles(partner, 2)) >= _MOSTLY * len(added)


def _shingles(text: str, size: int) -> set[str]:
    return {text[at : at + size] for at in range(max(1, len(text) - size + 1))}


def _dice(x: set[str], y: set[str]) -> float:
    return 2 * len(x & y) / (len(x) + len(y))
