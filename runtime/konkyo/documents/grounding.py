"""Finds each word of a claim in one clause of the source, or in what that clause leans on.

The model alone is too easily satisfied by a long sentence that has most of a claim's words somewhere.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from konkyo.core.arrays import Floats
from konkyo.core.forking import matmul
from konkyo.documents.statements import Statement
from konkyo.documents.syntax import Flags, Words, case_of, has_predicate, modifies
from konkyo.matching.words import WordEmbedder
from konkyo.pairs.model import PairModel
from konkyo.text.facts import AGREES, Fact, Facts
from konkyo.text.traits import Trait

# Chosen on tests/cases/claims/tuning.tsv.
_LIKE_WORD, _LIKE_VERB = 0.45, 0.2  # the cosines from which one word may stand for another
_IN_HEADING, _LESS_SURE = 0.85, 0.7  # what a word counts for in a share, if it is borrowed or only alike
_CLAUSES_TRIED = 2

_OPPOSES = Fact.OTHER_VALUE | Fact.COMPLEMENT | Fact.LISTED_CONTRAST | Fact.NEGATED_WORD | Fact.DECLARED_DIFFERENT
_EXACT = Trait.VALUE | Trait.NAME
_ABOVE, _BEFORE = -1, -2  # in place of a clause's number


@dataclass(frozen=True)
class Grounding:
    """A claim against one `clause` of a `statement`. `source` also has the words of the statement's context.

    `own` are the clause's words. The matrices have a row for each word of the claim and a column for each of the
    source: `firm` where the two are the same, `like` where one may stand for the other, and `rivals` where the clause
    has another word in the very place of the claim's. A `share` of the claim's words was found, and some are `missing`.
    """

    statement: Statement
    clause: int
    claim: Words
    source: Words
    own: Flags
    facts: Facts
    firm: Flags
    like: Flags
    rivals: Flags
    missing: Flags
    share: float

    @property
    def links(self) -> Flags:
        return self.firm | self.like


def ground(model: PairModel, embedder: WordEmbedder, claim: Words, statement: Statement) -> Iterator[Grounding]:
    """The claim against each of the clauses that have most of its words."""
    linker = _Linker(model, embedder, claim, statement)
    return map(linker.ground, linker.nearest_clauses())


def same_words(claim: Words, source: Words, facts: Facts) -> Flags:
    """The same word or value, a synonym, a part of a compound, or a compound that the source has in parts."""
    links: Flags = (facts & AGREES > 0) & (facts & _OPPOSES == 0)
    for at, word in enumerate(claim.words):
        related = np.flatnonzero(facts[at] & Fact.CONTAINS)
        rest = word.lemma
        for other in related:
            theirs = source.words[other]
            links[at, other] |= word.lemma in theirs.lemma and not theirs.value
            rest = rest.replace(theirs.lemma, "")
        is_suffix = len(rest) == 1 and word.lemma.endswith(rest) and len(word.lemma) > 2
        if not links[at].any() and not word.value and (not rest or is_suffix):
            links[at, related] = True
    return links


class _Linker:
    def __init__(self, model: PairModel, embedder: WordEmbedder, claim: Words, statement: Statement) -> None:
        parts = [(_ABOVE, other.chunks) for other in statement.above]
        parts += [(_BEFORE, other.chunks) for other in statement.before]
        parts += [(at, list(clause)) for at, clause in enumerate(statement.clauses)]
        source = Words([chunk for _, chunks in parts for chunk in chunks])
        self._statement, self._claim, self._source = statement, claim, source
        self._clause_of = np.array([at for at, chunks in parts for _ in chunks])[source.chunk_of]
        self._clauses: list[Flags] = [self._clause_of == at for at in range(len(statement.clauses))]
        self._facts = model.facts(claim.sentence, source.sentence)
        self._same = same_words(claim, source, self._facts)
        self._cosines: Floats = matmul(embedder.embed(claim.spellings), embedder.embed(source.spellings).T)
        self._needed = claim.telling if claim.telling.any() else ~claim.telling

    def nearest_clauses(self) -> list[int]:
        nearness = np.maximum(self._same, (self._cosines >= _LIKE_WORD) / 2)[self._needed]
        shares = [nearness[:, clause].max(1).mean() for clause in self._clauses]
        return sorted(range(len(shares)), key=lambda at: -shares[at])[:_CLAUSES_TRIED]

    def ground(self, clause: int) -> Grounding:
        own = self._own_words(clause)
        at_home = self._same & own
        sought = self._needed & ~at_home.any(1)
        borrowed = _last_in_each_row(self._same & self._lendable(clause, own) & sought[:, None])
        free = own & ~at_home.any(0)
        # A word that the source uses elsewhere is no rewording of another.
        like = self._like_words(sought & ~self._same.any(1), free & self._up_to_pause(at_home))
        rivals = self._rivals(sought & ~like.any(1), free & ~like.any(0), at_home)

        found = (at_home | borrowed | like).any(1)
        in_heading = borrowed[:, self._clause_of == _ABOVE].any(1)
        share = np.max([at_home.any(1), in_heading * _IN_HEADING, found * _LESS_SURE], 0)[self._needed].mean()
        sides = self._statement, clause, self._claim, self._source
        return Grounding(
            *sides, own, self._facts, at_home | borrowed, like, rivals, self._needed & ~found, float(share)
        )

    def _own_words(self, clause: int) -> Flags:
        """Those of a clause, and of any other whose predicate the claim joins to it: 記入して郵送する."""
        own = self._clauses[clause]
        verbs = self._needed & self._claim.having(Trait.PREDICATE)
        if not self._same[verbs, self._source.predicate(own)].any():
            return own
        unfound = verbs & ~(self._same & own).any(1)
        for other in self._clauses:
            if self._same[unfound, self._source.predicate(other)].any():
                own = own | other
        return own

    def _lendable(self, clause: int, own: Flags) -> Flags:
        """For each word of the claim, the words outside a clause that the clause may have left unsaid."""
        source = self._source
        earlier = self._clause_of < clause
        predicate = source.predicate(own)
        lent = (self._clause_of == _ABOVE) | (source.topics() & earlier & ~source.having(Trait.VALUE))
        for at, other in enumerate(self._clauses):
            theirs = source.predicate(other)
            if source.words[theirs].lemma == source.words[predicate].lemma:  # the two run in parallel
                lent |= other
            elif not has_predicate(source.ending(predicate)):
                lent |= source.of(source.ending(theirs)) if at > clause else other & ~source.having(Trait.VALUE)
        earlier_values = source.having(Trait.VALUE) & (self._clause_of == _BEFORE)
        lendable: Flags = (lent | np.outer(self._claim.topics(Trait.WA), earlier)) & ~own & ~earlier_values
        return lendable

    def _up_to_pause(self, links: Flags) -> Flags:
        """The words up to the first predicate and comma by which all the linked ones have come."""
        source = self._source
        last = source.chunk_of[links.argmax(1).max()]
        pauses = (source.chunk_of >= last) & source.having(Trait.COMMA)
        pauses &= source.having(Trait.PREDICATE) | np.array([word.lemma == "為" for word in source.words])
        end = source.chunk_of[pauses][0] if pauses.any() and links.any() else len(source.chunks)
        reached: Flags = source.chunk_of <= end
        return reached

    def _like_words(self, sought: Flags, free: Flags) -> Flags:
        """The most like word that nothing else has taken. There is none for a name, a value or an item of a list."""
        claim, source = self._claim, self._source
        links = np.zeros_like(self._same)
        cosines = np.where(free & ~source.having(_EXACT) & (self._facts & _OPPOSES == 0), self._cosines, 0)
        for at in np.flatnonzero(sought & ~claim.having(_EXACT) & ~claim.universal & ~claim.listed()):
            best = int(cosines[at].argmax())
            is_verb = claim.verbs[at] and source.words[best].traits & Trait.PREDICATE
            links[at, best] = cosines[at, best] >= (_LIKE_VERB if is_verb else _LIKE_WORD)
        return links

    def _rivals(self, sought: Flags, free: Flags, links: Flags) -> Flags:
        """An item of a list adds to the others rather than replaces one, so it has a rival only by its meaning."""
        claim, source = self._claim, self._source
        rivals = np.zeros_like(self._same)
        free = free & (source.telling | source.having(Trait.NEGATIVE))
        by_place = ~claim.listed() & ~claim.having(Trait.VALUE)
        for at in np.flatnonzero(sought):
            opposed = free & (self._facts[at] & _OPPOSES > 0)
            if by_place[at] and not opposed.any():
                for other in np.flatnonzero(free & ~source.having(Trait.VALUE)):
                    opposed[other] = self._in_one_place(int(at), int(other), links)
            if opposed.any():
                rivals[at, np.where(opposed, self._cosines[at], -1).argmax()] = True
        return rivals

    def _in_one_place(self, at: int, other: int, links: Flags) -> bool:
        """Whether two words that cannot be one thing modify the same word, or have the same case."""
        mine, theirs = self._claim.words[at], self._source.words[other]
        are_names = bool(mine.traits & theirs.traits & Trait.NAME) or (mine.lemma + theirs.lemma).isascii()
        if not (are_names or self._same[at].any()):
            return False
        if modifies(mine) and modifies(theirs):
            head = next((after for after in range(at + 1, len(links)) if links[after].any()), at)
            return all(map(modifies, self._claim.words[at:head])) and bool(links[head, other + 1 : other + 2].any())
        if modifies(mine) or modifies(theirs) or (mine.traits | theirs.traits) & Trait.PREDICATE:
            return False
        follow_one_word = bool(links[at - 1 : at, other - 1 : other].any())
        return case_of(mine) == case_of(theirs) != 0 or (are_names and follow_one_word)


def _last_in_each_row(links: Flags) -> Flags:
    from_the_end = np.cumsum(links[:, ::-1], axis=1)[:, ::-1]
    last: Flags = links & (from_the_end == 1)
    return last
