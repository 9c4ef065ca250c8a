"""Finds the parts of a sentence that can change places, and whether that changes its meaning."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from konkyo.text.phrases import LIGHT_WORDS, Group

JOINERS = frozenset("と や 及び 並びに 又は 若しくは および または そして ・ 、".split())

_FOREIGN = re.compile("[ァ-ヶーA-Za-z・＝= ]+")
_INSIDE_A_NAME = frozenset("・＝= ")
_QUOTES = frozenset("「」『』")
_ORDERED = re.compile("それぞれ|順")  # then a list's order does matter
_NAME_WEIGHT = 8  # against other words, of which a sentence has many more


class Swap(NamedTuple):
    """Two runs of tokens, and how often to choose them."""

    first: range
    second: range
    weight: float = 1


class Swaps:
    """A *term* is a whole compound or name, and a *list* is terms with only joiners between them."""

    def __init__(self, groups: Sequence[Group], tokens: Sequence[str]) -> None:
        self._groups = groups
        self._tokens = tokens
        self._terms = list(self._find_terms())
        self._lists: list[list[range]] = []
        for term in self._terms:
            if self._lists and self._are_joined(self._lists[-1][-1], term):
                self._lists[-1].append(term)
            else:
                self._lists.append([term])

    def harmless(self) -> list[Swap]:
        """Two items of a kind in one list."""
        if _ORDERED.search("".join(self._tokens)):
            return []
        # A comma between only two terms mostly ends a clause.
        lists = [items for items in self._lists if len(items) > 2 or self._tokens[items[-1].start - 1] != "、"]
        pairs = [pair for items in lists for pair in itertools.combinations(items, 2)]
        return [Swap(x, y) for x, y in pairs if self._kind(x) == self._kind(y) and self._stands_alone(x, y)]

    def harmful(self) -> list[Swap]:
        """Two terms, values or words of a kind that are not in one list, or the first names of two who are."""
        lists = {at: number for number, items in enumerate(self._lists) for term in items for at in term}
        words = [range(at, at + 1) for at, group in enumerate(self._groups) if _is_content(group)]
        kinds = defaultdict(list)
        for part in dict.fromkeys([*self._terms, *words]):
            kinds[self._kind(part)].append(part)
        swaps = []
        for kind, parts in kinds.items():
            weight = 1 if kind.startswith(("名詞普通名詞", "動詞")) else _NAME_WEIGHT
            for x, y in itertools.combinations(sorted(parts, key=lambda part: part.start), 2):
                apart = lists.get(x.start, -1) != lists.get(y.start, -2) or self._are_first_names(x, y)
                if apart and (x in self._terms) == (y in self._terms) and self.text(x) != self.text(y):
                    swaps.append(Swap(x, y, weight * (2 if x in self._terms else 1)))
        return swaps

    def text(self, part: range) -> str:
        return "".join(self._tokens[part.start : part.stop])

    def _find_terms(self) -> Iterator[range]:
        inside = [self._is_nominal(at) or self._joins_a_name(at) for at in range(len(self._tokens))]
        for is_term, run in itertools.groupby(range(len(inside)), inside.__getitem__):
            places = list(run)
            if is_term and any(_is_content(self._groups[at]) for at in places):
                yield range(places[0], places[-1] + 1)

    def _is_nominal(self, at: int) -> bool:
        group = self._groups[at]
        return bool(group.value) or group.morphemes[0].pos[0] in ("名詞", "接頭辞", "接尾辞")

    def _joins_a_name(self, at: int) -> bool:
        around = self._tokens[max(0, at - 1) : at + 2]
        return self._tokens[at] in _INSIDE_A_NAME and all(map(_FOREIGN.fullmatch, around))

    def _are_joined(self, first: range, second: range) -> bool:
        between = [token for token in self._tokens[first.stop : second.start] if token not in _QUOTES]
        return all(token in JOINERS for token in between) and not self._is_verbal(second)

    def _is_verbal(self, term: range) -> bool:
        return any(group.morphemes[0].lemma == "為る" for group in self._groups[term.stop : term.stop + 1])

    def _stands_alone(self, first: range, second: range) -> bool:
        """Whether no の may tie either to a word outside the list. Names are seldom modified."""
        outside = self._tokens[first.start - 1], *self._tokens[second.stop : second.stop + 1]
        return self._kind(first) == "name" or "の" not in outside

    def _are_first_names(self, first: range, second: range) -> bool:
        starts = {term.start for term in self._terms if len(term) > 2 and self._joins_a_name(term.start + 1)}
        return len(first) == len(second) == 1 and {first.start, second.start} <= starts

    def _kind(self, part: range) -> str:
        """Parts of one kind can stand in each other's place."""
        last = self._groups[part[-1]]
        if last.value:
            return last.value.dimension
        pos = last.morphemes[0].pos
        named = any(self._groups[at].morphemes[0].pos[1] == "固有名詞" for at in part)
        if not self._is_nominal(part[-1]):
            return "".join(pos)
        if self._is_verbal(part):
            return "動詞"
        return "name" if named or self.text(part).isascii() else "名詞普通名詞"


def _is_content(group: Group) -> bool:
    word = group.morphemes[0]
    if group.value:
        return True
    open_class = word.pos[1] in ("一般", "固有名詞", "普通名詞") and word.pos[2] != "副詞可能"
    return open_class and word.pos[0] in ("名詞", "動詞", "形容詞", "形状詞") and word.lemma not in LIGHT_WORDS
