"""Edits that change what a text says, in a pair that is otherwise word for word the same.

Whoever changes a few words of a sentence means something by it. A model has also learned from loose paraphrases, and
can take such an edit for one.
"""

import difflib
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from konkyo.core.spans import Range
from konkyo.pairs.pair import Mask, Pair
from konkyo.pairs.result import Reason
from konkyo.pairs.verdict import Meaning
from konkyo.text.facts import SAME, Fact, Facts, is_negated
from konkyo.text.phrases import Phrase, Word
from konkyo.text.sentence import Sentence
from konkyo.text.traits import JOINING, Trait

_UNTOUCHED = 0.5  # the least share of the words that stand in unchanged phrases

_THINGS = Trait.NOUN | Trait.NAME | Trait.VALUE
_FAVOURS = ("頂く", "貰う", "欲しい")  # after which a causative is only polite
_MAY = Trait.CAN | Trait.PERMITTED
_FORCES = (Trait.NEEDLESS, Trait.ATTEMPTED, Trait.POSSIBLE, Trait.PARTLY_DENIED, Trait.REGARDLESS)
_OF_GRAMMAR = JOINING | sum(_FORCES)  # as 必要 is in 必要はない
# Particles of two roles seldom stand for each other. は, も and の can stand for most, and have none.
_ROLES = (Trait.GA | Trait.WO, Trait.NI | Trait.MADE, Trait.TO, Trait.KARA | Trait.YORI)


class Amendment(NamedTuple):
    """The places of the phrases that an edit touches in each text, and what it does."""

    a: list[int]
    b: list[int]
    meaning: Meaning
    reason: Reason | None

    def touches(self, a: range, b: range) -> bool:
        return any(at in a for at in self.a) and any(at in b for at in self.b)


class _Stretch(NamedTuple):
    """Some phrases of a text. `rows` are their words' numbers in it."""

    places: list[int]
    phrases: list[Phrase]
    rows: list[int]
    words: list[Word]

    @classmethod
    def of(cls, sentence: Sentence, places: list[int]) -> "_Stretch":
        phrases = [sentence.phrases[at] for at in places]
        rows = [row for at in places for row in range(*sentence.word_edges[at : at + 2])]
        return cls(places, phrases, rows, [word for phrase in phrases for word in phrase.words])


class _Edit(NamedTuple):
    """`facts` are between the old words and the new. A word that is `gone` or has `come` has not merely moved."""

    old: _Stretch
    new: _Stretch
    facts: Facts
    gone: NDArray[np.bool_]
    come: NDArray[np.bool_]

    def related(self, fact: int, among: NDArray[np.bool_] | bool = True) -> list[tuple[Word, Word]]:
        cells = np.argwhere((self.facts & fact > 0) & among).tolist()
        return [(self.old.words[i], self.new.words[j]) for i, j in cells]


def find_amendments(pair: Pair, mask: Mask) -> list[Amendment]:
    """Masked phrases are left out."""
    amendments = []
    for edit in _edits(pair, _shown(pair.a, mask.a), _shown(pair.b, mask.b)):
        reason = _replacement(edit) or _other_role(edit)
        meaning = "conflict" if reason or _has_other_force(edit) else _addition(edit)
        if meaning:
            amendments.append(Amendment(edit.old.places, edit.new.places, meaning, reason))
    return amendments


def _shown(sentence: Sentence, ranges: Sequence[Range]) -> _Stretch:
    places = [at for at, phrase in enumerate(sentence.phrases) if not phrase.is_touched_by(ranges)]
    return _Stretch.of(sentence, places)


def _edits(pair: Pair, a: _Stretch, b: _Stretch) -> Iterator[_Edit]:
    """There are none if too much has changed."""
    changes = []
    for before, after in _changes([phrase.key for phrase in a.phrases], [phrase.key for phrase in b.phrases]):
        changes.append((_Stretch.of(pair.a, a.places[before]), _Stretch.of(pair.b, b.places[after])))
    in_a = [row for old, _ in changes for row in old.rows]
    in_b = [row for _, new in changes for row in new.rows]
    if len(in_a) + len(in_b) > (1 - _UNTOUCHED) * (len(a.rows) + len(b.rows)):
        return
    same = pair.facts & SAME > 0
    gone, come = same[:, in_b].sum(1) == 0, same[in_a].sum(0) == 0
    for old, new in changes:
        yield _Edit(old, new, pair.facts[np.ix_(old.rows, new.rows)], gone[old.rows], come[new.rows])


def _changes(a: list[str], b: list[str]) -> list[tuple[slice, slice]]:
    if a > b:  # difflib settles ties by the order of its arguments, which must not matter
        return [(in_a, in_b) for in_b, in_a in _changes(b, a)]
    steps = difflib.SequenceMatcher(None, a, b, autojunk=False).get_opcodes()
    return [(slice(i, i_end), slice(j, j_end)) for tag, i, i_end, j, j_end in steps if tag != "equal"]


def _replacement(edit: _Edit) -> Reason | None:
    """A term for one that is listed as its contrast, or an amount for a limit."""
    keeps_polarity = is_negated(edit.old.phrases) == is_negated(edit.new.phrases)
    if keeps_polarity and len(edit.old.words) == len(edit.new.words):
        for old, new in edit.related(Fact.LISTED_CONTRAST, among=np.outer(edit.gone, edit.come)):
            if not (old.traits ^ new.traits) & Trait.NEGATED:
                return "term"
    for old, new in edit.related(Fact.OTHER_BOUND):
        if (old.traits ^ new.traits) & Trait.MADE:
            return "number"
    return None


def _other_role(edit: _Edit) -> Reason | None:
    """A verb in another voice, or a noun with another particle. Phrases that change places may take others."""
    keeps_order = [word.lemma for word in edit.old.words] == [word.lemma for word in edit.new.words]
    for old, new in _inflected(edit):
        either, changed = old | new, old ^ new
        if either & JOINING:
            continue
        if old & new & Trait.PREDICATE:
            if changed & Trait.CAUSATIVE and not _asks_favour(edit):
                return "role"
            if changed & Trait.PASSIVE and not either & _MAY:  # られる can also say may
                return "role"
        elif not either & Trait.PREDICATE and keeps_order:
            before, after = ({role for role in _ROLES if traits & role} for traits in (old, new))
            if changed & Trait.ONLY or (before and after and before.isdisjoint(after)):
                return "role"
    return None


def _has_other_force(edit: _Edit) -> bool:
    """A change of voice or tense can bring a change of ending that says no more: 見れる, 見られる; 見たことがある."""
    for old, new in _inflected(edit):
        if old & new & Trait.PREDICATE and not (old ^ new) & (Trait.PASSIVE | Trait.PAST):
            return _force(edit.old) != _force(edit.new)
    return False


def _inflected(edit: _Edit) -> Iterator[tuple[int, int]]:
    """The old and new traits of each word that stays, unless a word that may say what an ending did comes or goes."""
    lone = [*itertools.compress(edit.old.words, edit.gone), *itertools.compress(edit.new.words, edit.come)]
    if all(word.traits & _OF_GRAMMAR for word in lone):
        for old, new in edit.related(SAME):
            if not (old.traits | new.traits) & Trait.QUESTION:
                yield old.traits, new.traits


def _addition(edit: _Edit) -> Meaning | None:
    """A noun or 等 that is put into a phrase, or struck from it. The model can tell what a whole phrase adds."""
    if any(phrase.traits & Trait.COLON for phrase in edit.old.phrases):  # an attribute goes by many names
        return None
    if [phrase.endings for phrase in edit.old.phrases] != [phrase.endings for phrase in edit.new.phrases]:
        return None
    old, new = ([word.lemma for word in stretch.words] for stretch in (edit.old, edit.new))
    if set(old) > set(new) and any(map(_adds_something, itertools.compress(edit.old.words, edit.gone))):
        return "a_says_more"
    if set(new) > set(old) and any(map(_adds_something, itertools.compress(edit.new.words, edit.come))):
        return "b_says_more"
    return None


def _adds_something(word: Word) -> bool:
    return word.lemma == "等" or bool(word.traits & _THINGS and not word.traits & JOINING)


def _force(stretch: _Stretch) -> int:
    """A duty, a request and a plain statement all count as none, since formal texts use each for the others."""
    traits = 0
    for word in stretch.words:
        traits |= word.traits
    for force in _FORCES:
        if traits & force:
            return force
    if is_negated(stretch.phrases) or traits & Trait.FORBIDDEN:
        return Trait.DENIED
    return _MAY if traits & _MAY else 0


def _asks_favour(edit: _Edit) -> bool:
    phrases = edit.old.phrases + edit.new.phrases
    return any(m.lemma in _FAVOURS for phrase in phrases for group in phrase.groups for m in group.morphemes)
