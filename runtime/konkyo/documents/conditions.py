"""Finds what restricts a statement and is not in a claim: a condition, an exception, an "only" or a "sometimes"."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from konkyo.documents.grounding import Grounding, same_words
from konkyo.documents.statements import BOUNDS, Chunk, Statement
from konkyo.documents.syntax import Words, in_any_row, says_usually
from konkyo.pairs.model import PairModel
from konkyo.text.traits import CASES, Trait

_ENOUGH_NAMED = 1 / 3  # of a condition's words; chosen on tests/cases/claims/tuning.tsv

# The first three are matched against the lemmas of the phrase that ends a condition.
_WHEN = re.compile(r"(?:^| )(?:場合|時|とき|際|時点)(?: [にでの])?(?: は| 、|$)")
_LIMIT = re.compile(r"(?:^| )(?:限[るり]|限定)(?! ず| ない| ます ず)")
_EXCEPTION = re.compile(r"(?:^| )(?:除く|以外)")
_IF = re.compile("(?:たら|だら|なら|ならば)[、，]?$|[いうくするむ]と[、，]$")
_CLASS = re.compile("(?:方|人|者|もの|物|分)(?:に|へ)?[はに]、?$|については、?$")
_PERSON = re.compile("[員者生民児]$")
POINTERS = frozenset("次 以下 下記 上記 それ".split())
_MARKERS = frozenset("限る 限り 限定 除く 以外".split())
_SOME = frozenset("一部 多く 大半 殆ど".split())
_HEDGES = frozenset("主 多く 多い 一部 条件 例外 稀".split())
_UNREALISED = frozenset("予定 計画 見込み 見通し 方針 検討 目標 目指す 疑い 噂 否定 中止 延期 撤回 見送る 断念".split())
_NO_CONDITION = Trait.OBLIGED | Trait.POSSIBLE | Trait.REGARDLESS


class Condition(NamedTuple):
    """Phrases of a `statement`. A claim that hedges need not name an `exception`."""

    statement: Statement
    chunks: Sequence[Chunk]
    exception: bool = False


def dropped_conditions(
    model: PairModel, grounding: Grounding, predicate: Sequence[Chunk], lenders: Sequence[Statement], said: Words
) -> Iterator[Condition]:
    """What restricts a clause, which has this `predicate` and leans on the `lenders`, but has no trace in `said`."""
    doubts = said.having(Trait.POSSIBLE | Trait.PARTLY_DENIED).any()
    hedged = doubts or any(says_usually(word) or word.lemma in _HEDGES for word in said.words)
    if not hedged and any(chunk.traits & Trait.POSSIBLE for chunk in predicate):
        yield Condition(grounding.statement, predicate)
    for condition in _in_force(grounding.statement, grounding.clause, predicate, lenders):
        if not (condition.exception and hedged) and not _is_named(model, condition, said):
            yield condition


def is_conditional(statement: Statement) -> bool:
    return any(_conditions(statement, statement.chunks))


def _in_force(
    statement: Statement, clause: int, predicate: Sequence[Chunk], lenders: Sequence[Statement]
) -> Iterator[Condition]:
    own = statement.clauses[clause]
    # Past the predicate and its comma, a condition belongs to the next one.
    pauses = [at for at, chunk in enumerate(own) if chunk.start >= predicate[-1].start and chunk.traits & Trait.COMMA]
    is_main = not pauses or predicate[-1].start < own[0].start or _LIMIT.search(_lemmas(own[-1]))
    yield from list(_conditions(statement, own if is_main else own[: pauses[0] + 1])) or _carried_over(
        statement, clause
    )
    for chunk in own:  # 建設を予定している
        if chunk.start >= predicate[0].start and any(word.lemma in _UNREALISED for word in chunk.words):
            yield Condition(statement, [chunk])
    for later in statement.clauses[clause + 1 :]:  # a footnote, or 返品できますが、未開封に限ります
        if later[0].start >= statement.passage.note or _LIMIT.search(_lemmas(later[-1])):
            yield from _conditions(statement, later)
    for above in statement.above:
        if above in lenders or (above.passage.governs and above.passage.kind == "heading"):
            yield from _conditions(above, above.chunks)
    for proviso in statement.provisos:
        found = list(_conditions(proviso, proviso.chunks))
        adds_a_duty = any(word.lemma == "必要" for chunk in proviso.chunks[-2:] for word in chunk.words)
        if found and not adds_a_duty:
            limits = any(_LIMIT.search(_lemmas(chunk)) or chunk.traits & Trait.ONLY for chunk in proviso.chunks)
            yield Condition(proviso, [chunk for condition in found for chunk in condition.chunks], not limits)


def _carried_over(statement: Statement, clause: int) -> list[Condition]:
    """会員の場合は、送料が無料で、返品もできる: a condition holds until the sentence ends or another takes over."""
    for earlier in reversed(statement.clauses[:clause]):
        if earlier[-1].text.endswith("。"):
            break
        found = [own for own in _conditions(statement, earlier) if not own.chunks[-1].traits & Trait.ONLY]
        if found:
            return found
    return []


def _conditions(statement: Statement, clause: Sequence[Chunk]) -> Iterator[Condition]:
    """Each reaches back from the phrase that marks it to the last comma or topic."""
    start = 0
    permits = clause[-1].traits & (Trait.CAN | Trait.PERMITTED)
    for at, chunk in enumerate(clause):
        lemmas, run = _lemmas(chunk), clause[start : at + 1]
        is_if = chunk.traits & Trait.IF or _IF.search(chunk.text) or _WHEN.search(lemmas) or _LIMIT.search(lemmas)
        is_class = len(run) > 1 and run[-2].traits & Trait.PREDICATE and _CLASS.search(chunk.text)  # 登録した方は
        if _is_threshold(clause[at:-1]):
            yield Condition(statement, [chunk])
        if chunk.traits & Trait.NO_ and chunk.words[0].lemma in _SOME:
            yield Condition(statement, [chunk], exception=True)
        if _EXCEPTION.search(lemmas):
            yield Condition(statement, run, exception=True)
        elif chunk.traits & Trait.ONLY and not chunk.traits & Trait.REGARDLESS:
            yield Condition(statement, run if len(run) > 1 and run[-2].traits & Trait.NO_ else [chunk])
        elif (is_if or is_class) and not chunk.traits & _NO_CONDITION:
            yield Condition(statement, run)
        elif permits and chunk.traits & CASES == Trait.WA:  # 会員は使える, 未開封の商品は返品できる: so not the others
            entitled = run if _PERSON.search(chunk.words[-1].lemma) else run[:-1]
            yield from [Condition(statement, entitled)] * bool(entitled)
        if chunk.traits & (Trait.COMMA | Trait.WA | Trait.FULL_STOP) or chunk.text.endswith("して"):
            start = at + 1


def _is_threshold(chunks: Sequence[Chunk]) -> bool:
    """Whether phrases start with a bounded value that says when or of whom the rest is true: 3歳以上の子は."""
    if not (chunks and any(word.traits & BOUNDS for word in chunks[0].words)):
        return False
    head = next((chunk for chunk in chunks if not chunk.traits & Trait.NO_), chunks[-1])
    return not head.traits & (Trait.TO | Trait.KARA | Trait.NO_)


def _is_named(model: PairModel, condition: Condition, said: Words) -> bool:
    """Whether a claim has the last of the words that are peculiar to a condition, or enough of them."""
    limit = Words(condition.chunks)
    named = in_any_row(same_words(said, limit, model.facts(said.sentence, limit.sentence)))
    inside = {chunk.start for chunk in condition.chunks}
    around = [chunk for own in (*condition.statement.above, condition.statement) for chunk in own.chunks]
    elsewhere = {word.lemma for chunk in around if chunk.start not in inside for word in chunk.words}
    telling = limit.telling & np.array([word.lemma not in _MARKERS | POINTERS for word in limit.words])
    markers = [at for at, word in enumerate(limit.words) if at and word.lemma in _MARKERS]
    if markers:  # the phrase that ends a condition may run on past it: 未開封に|限り7日以内に
        telling[markers[-1] :] = False
    peculiar = telling & np.array([word.lemma not in elsewhere for word in limit.words])
    sought = named[peculiar if peculiar.any() else telling]
    return not len(sought) or bool(sought[-1] or sought.mean() > _ENOUGH_NAMED)


def _lemmas(chunk: Chunk) -> str:
    morphemes = [morpheme for group in chunk.phrase.groups for morpheme in group.morphemes]
    return " ".join(morpheme.lemma for morpheme in morphemes if not morpheme.blank)
