"""Decides what a clause of the source does to a claim whose words were sought in it."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from konkyo.documents.conditions import dropped_conditions
from konkyo.documents.grounding import Grounding
from konkyo.documents.result import ClaimReason, ClaimVerdict
from konkyo.documents.statements import LONGEST_STATEMENT, Chunk, Statement
from konkyo.documents.syntax import SUBJECT, Flags, Words, denies, has_predicate, in_any_row, lists
from konkyo.documents.windows import analysed
from konkyo.pairs.model import PairModel
from konkyo.pairs.pair import Pair
from konkyo.pairs.verdict import Verdict
from konkyo.text.facts import Fact
from konkyo.text.grammar import NEGATING_PREFIXES
from konkyo.text.traits import CASES, Trait

# Chosen on tests/cases/claims/tuning.tsv.
ON_THE_SUBJECT = 0.4  # the share of a claim's words from which a clause has anything to say of it
_MOSTLY_FOUND, _NEARLY_ALL_FOUND = 0.5, 0.8
_ENTAILS, _SURELY_ENTAILS = 0.5, 0.7
_CONFLICTS, _SURELY_CONFLICTS = 0.5, 0.8

_MARKS = Trait.YES | Trait.NO
_VOICES = Trait.PASSIVE | Trait.CAUSATIVE
_OTHER_PARTIES = Trait.NI | Trait.TO | Trait.WO | Trait.KARA
_EXCEPTING_WORDS = "除く", "以外"
_LIMITING_WORDS = "限る", "限り", "限定"


class Decision(NamedTuple):
    """A verdict, and the phrases of each side that decide it."""

    verdict: ClaimVerdict
    reason: ClaimReason | None = None
    in_claim: Sequence[Chunk] = ()
    in_source: Sequence[Chunk] = ()


class Finding(NamedTuple):
    """`share` of the claim's words were found in the first of the `quoted` statements, with the help of the rest.

    The model read `pair`.
    """

    decision: Decision
    share: float
    quoted: Sequence[Statement]
    pair: Pair | None


def weigh(model: PairModel, grounding: Grounding, said_nearby: Words) -> Finding:
    """`said_nearby` is all that the claim's own document says with it, where a condition may be named."""
    return _Weighing(model, grounding).finding(said_nearby)


class _Weighing:
    """Each test can only take support away. The model's is one of them."""

    def __init__(self, model: PairModel, grounding: Grounding) -> None:
        self._model, self._grounding = model, grounding
        self._claim, self._source = grounding.claim, grounding.source
        self._linked = in_any_row(grounding.links[self._claim.telling | ~self._claim.telling.any()])
        self._context = self._source.with_endings(self._linked & ~grounding.own) & ~grounding.own
        self._reworded = grounding.missing | grounding.like.any(1)
        self._predicate = self._claim.predicate(np.ones(len(self._claim.words), bool))
        self._answering = self._answering_predicate()
        self._endings = self._claim.ending(self._predicate), self._source.ending(self._answering)
        self._addition = Decision("not_stated", "addition", self._claim.chunks_with(grounding.missing))

    def finding(self, said_nearby: Words) -> Finding:
        grounding, statement = self._grounding, self._grounding.statement
        lent = {chunk.start for chunk in self._source.chunks_with(self._context)}
        lenders = [
            other for other in (*statement.above, *statement.before) if any(x.start in lent for x in other.chunks)
        ]
        quoted = [statement, *lenders]
        takes_part = self._linked | grounding.rivals.any(0) | self._source.having(_MARKS)
        if grounding.share < ON_THE_SUBJECT or not takes_part[grounding.own].any():
            return Finding(self._addition, min(grounding.share, ON_THE_SUBJECT / 2), quoted, None)

        pair = self._pair(self._context | self._focus())
        decision = self._by_words() or self._by_meaning(pair) or self._by_strength()
        if decision:
            return Finding(decision, grounding.share, quoted, pair)
        dropped = list(dropped_conditions(self._model, grounding, self._endings[1], lenders, said_nearby))
        if dropped:
            limits = [chunk for condition in dropped for chunk in condition.chunks]
            quoted += [condition.statement for condition in dropped]
            return Finding(Decision("not_stated", "condition", (), limits), grounding.share, quoted, pair)
        support = Decision("supported", None, (), self._source.chunks_with(self._linked))
        return Finding(support, grounding.share, quoted, pair)

    def _by_words(self) -> Decision | None:
        """Another value, a noun that the source lacks, or another word in one place."""
        grounding, claim = self._grounding, self._claim
        contested = in_any_row(grounding.rivals.T)
        is_predicate = np.arange(len(claim.words)) == self._predicate
        nouns = ~(claim.having(Trait.VERB | Trait.ADJECTIVE) | claim.universal | (claim.verbs & is_predicate))
        invented = grounding.missing & nouns & ~claim.of(claim.chunks_with(contested))
        other_values = grounding.rivals & (grounding.facts & (Fact.OTHER_VALUE | Fact.COMPLEMENT) > 0)
        named_apart = contested & ~other_values.any(1) & claim.topics(Trait.WA)
        if named_apart.any():  # the clause is about something else
            return Decision("not_stated", "addition", claim.chunks_with(named_apart | grounding.missing))
        if other_values.any() and invented.sum() <= (grounding.share > _MOSTLY_FOUND):
            return self._between("contradicted", "number", other_values)
        if invented.any():
            return self._addition
        if not contested.any():
            return None
        akin = (grounding.like & (grounding.facts & Fact.SHARED_KANJI > 0)).any(1)
        other_event = (claim.verbs & self._reworded & ~contested & ~akin)[self._predicate]
        return self._addition if other_event else self._between("contradicted", "term", grounding.rivals)

    def _by_meaning(self, pair: Pair | None) -> Decision | None:
        """Polarity, who does what to whom, and the model's verdict on the linked phrases."""
        grounding, claim = self._grounding, self._claim
        whole = self._pair(self._context | grounding.own)
        if not pair:
            return Decision("not_stated")
        in_focus, in_whole = self._model.judge_pairs([pair, whole or pair])
        entails, is_reworded = _entails(in_focus), bool(self._reworded.any())
        if not is_reworded:  # only the order of the words is left to judge, and an excerpt disturbs that
            entails = max(entails, _entails(in_whole))

        in_predicate = claim.chunk_of == claim.chunk_of[self._predicate]
        # A verb is freely reworded. But one that only leads on to the next adds an action: 焼いて食べる.
        free_verbs = claim.verbs & (in_predicate | ~claim.having(Trait.TE | Trait.COMMA))
        if (grounding.missing & ~in_predicate & ~free_verbs & ~claim.universal).any():
            return self._addition
        mine, theirs = self._endings
        if denies(mine) != denies(theirs):
            is_plain = grounding.firm[self._predicate, self._answering] or theirs[-1].traits & _MARKS
            if is_plain or _entails(in_focus) < _SURELY_ENTAILS:
                return Decision("contradicted", "negation", mine, theirs)
            affirmed = theirs if denies(mine) else mine
            if not any(word.lemma[0] in NEGATING_PREFIXES for chunk in affirmed for word in chunk.words):
                return Decision("not_stated", None, mine, theirs)  # unless it is a rewording: 無料 and かからない
        excepted = self._excepted_words()
        if excepted.any():
            return self._between("contradicted", "negation", excepted)
        misread = self._misread_words()
        if misread.any():
            return self._between("not_stated", None, misread)
        swapped = self._swapped_roles()
        if swapped.any():
            return self._between("contradicted", "role", swapped)
        if not is_reworded and self._is_entry():
            return None

        if in_focus.meanings["conflict"] >= _CONFLICTS and entails < _ENTAILS:
            is_sure = in_focus.meanings["conflict"] >= _SURELY_CONFLICTS
            if is_sure and not is_reworded:
                return Decision("contradicted", None, mine, theirs)
            if is_reworded and not grounding.missing.any() and grounding.share > _NEARLY_ALL_FOUND:
                return self._between("contradicted", "term", grounding.like)
            is_answered = (
                has_predicate(theirs) and not self._linked[self._answering] and self._reworded[self._predicate]
            )
            if is_answered and is_sure and grounding.share > _MOSTLY_FOUND:
                return Decision("contradicted", "term", claim.chunks_with(self._reworded), theirs)
        if (grounding.missing & ~free_verbs).any():
            return self._addition
        if entails < (_SURELY_ENTAILS if is_reworded else _ENTAILS):
            return Decision("not_stated", None, claim.chunks_with(self._reworded))
        return None

    def _by_strength(self) -> Decision | None:
        """A duty for a right or an effort, a ban for what is needless, or an "only" that the source lacks."""
        claimed, stated = (int(np.bitwise_or.reduce([chunk.traits for chunk in own])) for own in self._endings)
        unattempted = stated & ~claimed & Trait.ATTEMPTED
        made_duty = claimed & Trait.OBLIGED and stated & (Trait.PERMITTED | Trait.CAN)
        made_ban = claimed & Trait.FORBIDDEN and stated & Trait.NEEDLESS
        if unattempted or made_duty or made_ban:
            return Decision("not_stated", "addition", *self._endings)
        limited = self._claim.having(Trait.ONLY) & ~self._claim.having(Trait.REGARDLESS)
        if limited.any() and not self._says_only():
            return Decision("not_stated", "addition", self._claim.chunks_with(limited))
        return None

    def _between(self, verdict: ClaimVerdict, reason: ClaimReason | None, links: Flags) -> Decision:
        return Decision(
            verdict, reason, self._claim.chunks_with(in_any_row(links.T)), self._source.chunks_with(in_any_row(links))
        )

    def _answering_predicate(self) -> int:
        """The partner of the claim's predicate if that is one too, or else the clause's own, or its lead sentence's."""
        grounding, claim, source = self._grounding, self._claim, self._source
        inflected = claim.having(Trait.PREDICATE) | (claim.chunk_of == claim.chunk_of[-1])
        in_ending = claim.of(claim.ending(self._predicate)) & inflected & ~claim.having(Trait.LIGHT)
        for at in np.flatnonzero(in_ending):
            for partner in np.flatnonzero(grounding.links[at])[::-1]:
                if has_predicate(source.ending(int(partner))) and not grounding.statement.passage.is_value:
                    return int(partner)
        last = source.predicate(grounding.own)
        lead = [chunk for above in grounding.statement.above[-1:] for chunk in above.chunks]
        if lead and lead[-1].traits & Trait.FULL_STOP and not has_predicate(source.ending(last)):
            return source.predicate(source.of(lead))  # 次の物は返品できません。・食品
        return last

    def _is_entry(self) -> bool:
        """A cell or an item of a list gives the model no prose to read. It settles a claim that has its last word."""
        statement = self._grounding.statement
        last = np.flatnonzero(self._grounding.own)[-1]
        is_taken_up = self._linked[last] or self._source.having(_MARKS)[last]
        return bool(is_taken_up) and (statement.passage.is_value or not has_predicate(statement.chunks))

    def _excepted_words(self) -> Flags:
        """Those that the source has only before 除く or 以外, in a claim that makes no exception."""
        links, source = self._grounding.firm, self._source
        if any(word.lemma in _EXCEPTING_WORDS for word in self._claim.words):
            return np.zeros_like(links)
        excepted = np.array([word.lemma in _EXCEPTING_WORDS for word in source.words[1:]] + [False]) & source.telling
        subjects = self._claim.having(SUBJECT | Trait.MO) & ~in_any_row((links & ~excepted).T)
        found: Flags = links & subjects[:, None]
        return found

    def _misread_words(self) -> Flags:
        """Before the predicate: a word that one side denies, and a subject that is only an owner in the source."""
        claim, source, links = self._claim, self._source, self._grounding.links
        misread = np.zeros_like(links)
        heads = (claim.telling | claim.verbs) & claim.having(Trait.HEAD) & ~claim.of(self._endings[0]) & links.any(1)
        in_predicate = source.of(self._endings[1])
        same_verb = (
            self._grounding.firm[self._predicate, self._answering] and claim.having(Trait.PREDICATE)[self._predicate]
        )
        owners = source.having(Trait.NO_) & source.having(Trait.HEAD) & ~source.having(SUBJECT)
        owners &= source.chunk_of + 1 < source.chunk_of[self._answering]
        for at in np.flatnonzero(heads):
            partners = np.flatnonzero(links[at] & ~in_predicate)
            denials = {denies(source.ending(int(other))) for other in partners}
            other_polarity = denials and denies(claim.ending(int(at))) not in denials
            only_owns = same_verb and claim.words[at].traits & Trait.GA and owners[links[at]].all()
            misread[at] = links[at] & bool(other_polarity or only_owns)
        return misread

    def _swapped_roles(self) -> Flags:
        """Where the subject of the claim's verb is another party to that verb in the source."""
        claim, source, own = self._claim, self._source, self._grounding.own
        links = self._grounding.firm & own
        swapped = np.zeros_like(links)
        verb, other = claim.words[self._predicate], source.words[self._answering]
        examples = source.of(chunk for chunk in source.chunks if chunk.text.endswith("や"))
        parties = source.having(_OTHER_PARTIES) & ~source.having(Trait.GA) & ~examples
        parties |= (source.chunk_of > source.chunk_of[self._answering]) & ~source.having(SUBJECT)  # in a later clause
        subjects = np.flatnonzero(own & source.having(SUBJECT) & ~parties & source.having(Trait.HEAD) & source.telling)
        if verb.lemma != other.lemma or (verb.traits ^ other.traits) & _VOICES or not len(subjects):
            return swapped
        # A topic can be an object too, unless the claim has made a party of the source's subject.
        is_demoted = links[:, subjects[-1]] & claim.having(_OTHER_PARTIES) & ~claim.having(SUBJECT)
        cases = np.array([word.traits & CASES for word in claim.words])
        acting = claim.having(Trait.GA) | ((cases == Trait.WA) & is_demoted.any())
        for at in np.flatnonzero(acting & claim.having(Trait.HEAD) & links.any(1)):
            if not (links[at] & ~parties).any():
                swapped[at] = links[at]
                swapped[at, subjects[-1]] = True
        return swapped

    def _says_only(self) -> bool:
        """Whether the statement says "only", and of nothing beside what the claim names."""
        source = self._source
        linked = {chunk.start for chunk in source.chunks_with(self._linked)}
        for before, chunk in itertools.pairwise([None, *self._grounding.statement.chunks]):
            if chunk and (chunk.traits & Trait.ONLY or any(word.lemma in _LIMITING_WORDS for word in chunk.words)):
                return not (before and lists(before) and before.start not in linked)
        return False

    def _focus(self) -> Flags:
        """The linked phrases of the clause with their endings, and its predicate if they have none."""
        grounding, source = self._grounding, self._source
        kept = source.with_endings(grounding.links.any(0) & grounding.own | grounding.rivals.any(0))
        if not has_predicate(source.chunks_with(kept)[-1:]):
            kept |= source.of(source.ending(source.predicate(grounding.own)))
        return kept & grounding.own

    def _pair(self, words: Flags) -> Pair | None:
        """Some phrases of the source, and the claim, as texts. None if they are more than the model reads."""
        texts = [_joined(chunks) for chunks in (self._source.chunks_with(words), self._claim.chunks)]
        a, b = (analysed(self._model, text, LONGEST_STATEMENT) for text in texts)
        return self._model.pair(a, b) if a and b else None


def _entails(verdict: Verdict) -> float:
    return verdict.meanings["same"] + verdict.meanings["a_says_more"]


def _joined(chunks: Sequence[Chunk]) -> str:
    """A heading or a cell has no particle to part it from what follows, and gets a comma."""
    text = chunks[0].text
    for before, chunk in itertools.pairwise(chunks):
        is_bare = not before.phrase.endings and before.end != chunk.start
        text += f"、{chunk.text}" if is_bare else chunk.text
    return text
