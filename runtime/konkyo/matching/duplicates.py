"""Groups the texts of a list that mean the same, without comparing each with each."""

import bisect
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from konkyo.matching.index import Index
from konkyo.matching.retrieval import QUICK
from konkyo.matching.words import is_slight
from konkyo.pairs.pair import Pair
from konkyo.pairs.result import Explanation
from konkyo.pairs.verdict import Verdict
from konkyo.text.facts import AGREES
from konkyo.text.sentence import Sentence

_CANDIDATES = 3
_TEXTS_AT_ONCE = 64
# A long list offers the model many chances to be wrong, so the fewer words two texts share, the surer it must be.
_LEAST_OVERLAP = 0.6
_LEAST_CERTAINTY, _CERTAINTY_PER_GAP = 0.75, 0.6  # of `same`: where all words overlap, and more for those that do not


class _Question(NamedTuple):
    """Whether the text at `place` means the same as an `other`. One of its passages may have been `analysed`."""

    place: int
    other: int
    analysed: Sentence | None = None


class Duplicates:
    """A text joins a group only if it means the same as the group's first text, so that no chain of near misses forms.

    The groups do not depend on the order in which they are asked for. Threads may share one.
    """

    def __init__(self, index: Index) -> None:
        self._index = index
        self._spelt_first: dict[str, int] = {}
        for place, text in enumerate(index.texts):
            self._spelt_first.setdefault(text, place)
        self._twins: dict[int, int | None] = {}
        self._firsts: dict[int, int] = {}

    def first(self, place: int) -> int:
        """The place of the first text in this one's group, which is its own if no earlier text means the same."""
        place = self._spelt_first[self._index.texts[place]]
        if place not in self._twins:  # the next ones will be asked for too, and the model is quicker with many
            following = self._index.texts[place : place + _TEXTS_AT_ONCE]
            self._find_twins({self._spelt_first[text] for text in following})
        links: list[tuple[int, int]] = []  # each text with its twin, back to one whose group is known
        current = place
        while current not in self._firsts:
            self._find_twins({current})
            twin = self._twins[current]
            if twin is None:
                self._firsts[current] = current
            else:
                links.append((current, twin))
                current = twin
        for current, twin in reversed(links):
            first = self._firsts[twin]
            joins = first == twin or self._same([_Question(current, first)])[0]
            self._firsts[current] = first if joins else current
        return self._firsts[place]

    def explain(self, place: int, other: int) -> Explanation:
        """Why two texts of a group are the same. Long ones are shown by their first passages that are not identical."""
        model = self._index.model
        pairs = list(zip(self._passages(place), self._passages(other), strict=True))
        a, b = max(pairs, key=lambda texts: texts[0] != texts[1])
        [explanation] = model.explain_pairs([model.pair(a, b)])
        return explanation

    def _places(self, place: int) -> range:
        """Of a text's passages."""
        owners = self._index.owners
        return range(bisect.bisect_left(owners, place), bisect.bisect_right(owners, place))

    def _passages(self, place: int) -> list[str]:
        return [self._index.passages[passage] for passage in self._places(place)]

    def _find_twins(self, places: set[int]) -> None:
        """For each text, the nearest earlier one that means the same, of the few that are tried."""
        waiting = {place: self._candidates(place) for place in places if place not in self._twins}
        twins: dict[int, int | None] = dict.fromkeys(waiting)
        while waiting:
            questions = list(filter(None, (next(candidates, None) for candidates in waiting.values())))
            answers = list(zip(questions, self._same(questions), strict=True))
            twins |= {question.place: question.other for question, same in answers if same}
            waiting = {question.place: waiting[question.place] for question, same in answers if not same}
        self._twins.update(twins)

    def _candidates(self, place: int) -> Iterator[_Question]:
        index = self._index
        longest = index.model.sentence(max(self._passages(place), key=len))
        for passage in index.retriever.nearest(longest, _CANDIDATES, QUICK, before=self._places(place).start):
            if min(passage.query_covered, passage.text_covered) >= _LEAST_OVERLAP:
                yield _Question(place, self._spelt_first[index.texts[index.owners[passage.place]]], longest)

    def _same(self, questions: Sequence[_Question]) -> list[bool]:
        """Two long texts are the same if they are so passage by passage."""
        found = list(map(self._pairs, questions))
        answers = [pairs is not None for pairs in found]
        asked = [(at, passage, pair) for at, pairs in enumerate(found) for passage, pair in (pairs or {}).items()]
        verdicts = self._index.model.judge_pairs([pair for _, _, pair in asked])
        for (at, passage, pair), verdict in zip(asked, verdicts, strict=True):
            answers[at] = answers[at] and self._is_sure(verdict, pair.a, passage)
        return answers

    def _pairs(self, question: _Question) -> dict[int, Pair] | None:
        """What the model must judge, by the other text's passages. None if the texts differ whatever it says."""
        index, analysed = self._index, question.analysed
        own, others = self._passages(question.place), self._places(question.other)
        if len(own) != len(others):
            return None
        pairs = {}
        for text, passage in zip(own, others, strict=True):
            if text == index.passages[passage]:
                continue
            pairs[passage] = index.model.pair(
                analysed if analysed and analysed.text == text else text, index.passages[passage]
            )
            if _swaps_a_word(pairs[passage]):
                return None
        return pairs

    def _is_sure(self, verdict: Verdict, sentence: Sentence, passage: int) -> bool:
        if verdict.meaning != "same" or verdict.meanings["same"] < _LEAST_CERTAINTY:
            return False
        gap = 1 - self._index.retriever.overlap(sentence, passage)
        return verdict.meanings["same"] >= _LEAST_CERTAINTY + _CERTAINTY_PER_GAP * gap


def _swaps_a_word(pair: Pair) -> bool:
    """Whether each text has a word that no dictionary finds in the other, as the rows of a list often do."""
    agreeing = pair.facts & AGREES > 0
    for words, rows in ((pair.a.words, agreeing), (pair.b.words, agreeing.T)):
        if all(row.any() or is_slight(word) for word, row in zip(words, rows, strict=True)):
            return False
    return True
