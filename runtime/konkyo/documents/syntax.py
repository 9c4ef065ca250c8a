"""The outline of a run of phrases, read from their particles: its topics, its predicates and their endings."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from konkyo.documents.statements import Chunk
from konkyo.matching.words import Spelling, is_slight
from konkyo.text.facts import is_negated
from konkyo.text.phrases import Word
from konkyo.text.sentence import Sentence
from konkyo.text.traits import CASES, Trait

Flags = NDArray[np.bool_]  # one for each word, or for each pair of words

SUBJECT = Trait.GA | Trait.WA

# Formal nouns, compound particles, and words that only deny, oblige or permit, which are weighed as endings.
_FORMAL_WORDS = frozenset(
    "人 者 為 毎 上 元 もと 際 とき 内 中 等 側 分 先 時点 頃 ころ 一つ つく 因る よる 言う いう 対する 関する 於く "
    "良い いる 要る 掛かる 必要 不要 義務 可能性 恐れ 不可能 禁止 厳禁 遠慮".split()
)
_USUALLY = frozenset("原則 一般 一般的 通常 普通 基本 基本的 大抵 概ね".split())
_UNIVERSAL = re.compile("全|全て|全員|全部|必ず|常|一律|絶対|一切|あらゆる|どの|どんな|誰|何時|いつ|何処")
_PAUSE = Trait.COMMA | Trait.FULL_STOP


class Words:
    """The words of some phrases of one document. `chunk_of` gives each word's phrase.

    A claim's `telling` words are those that its source must have.
    """

    def __init__(self, chunks: Sequence[Chunk]) -> None:
        self.chunks = list(chunks)
        self.words = [word for chunk in chunks for word in chunk.words]
        self.chunk_of = np.array([at for at, chunk in enumerate(chunks) for _ in chunk.words])
        self.sentence = Sentence("", tuple(chunk.phrase for chunk in chunks))
        self.spellings = [Spelling.of(word, chunk.phrase) for chunk in chunks for word in chunk.words]
        self.universal = np.array([bool(_UNIVERSAL.fullmatch(word.lemma)) for word in self.words])
        self.telling: Flags = np.array([_is_telling(word) for word in self.words])
        self.verbs: Flags = np.array([_is_verb(word, chunk) for chunk in chunks for word in chunk.words])
        self._traits = np.array([word.traits for word in self.words], np.int64)

    def having(self, traits: int) -> Flags:
        flags: Flags = self._traits & int(traits) > 0
        return flags

    def chunks_with(self, words: Flags) -> list[Chunk]:
        return [self.chunks[at] for at in np.unique(self.chunk_of[words])]

    def of(self, chunks: Iterable[Chunk]) -> Flags:
        starts = {chunk.start for chunk in chunks}
        return self._by_word([chunk.start in starts for chunk in self.chunks])

    def topics(self, particles: int = SUBJECT) -> Flags:
        """The words of each phrase that has one of the particles, with what modifies it."""
        flags = []
        inside = in_relative_clause = False
        for chunk in reversed(self.chunks):
            runs_on = inside and not chunk.traits & (_PAUSE | SUBJECT)
            in_relative_clause = runs_on and (in_relative_clause or bool(chunk.traits & Trait.PREDICATE))
            joins = bool(chunk.traits & (Trait.NO_ | Trait.TO)) or not chunk.traits & CASES
            is_conjunction = chunk.traits & Trait.PREDICATE and chunk.traits & Trait.COMMA  # 選ぶが、
            is_marked = chunk.traits & particles & (Trait.WA if is_conjunction else SUBJECT)
            inside = bool(is_marked) or in_relative_clause or (runs_on and joins)
            flags.append(inside)
        return self._by_word(flags[::-1])

    def listed(self) -> Flags:
        """The words of items that stand beside others: 傘や靴."""
        leads = [lists(chunk) for chunk in self.chunks]
        return self._by_word([own or before for own, before in zip(leads, [False, *leads], strict=False)])

    def predicate(self, among: Flags) -> int:
        """The word with which the last predicate of some phrases starts."""
        first, at = self.chunk_of[among][[0, -1]]
        while at > first and _finishes(self.chunks[at - 1], self.chunks[at]):
            at -= 1
        words = np.flatnonzero(self.chunk_of == at)
        return int(max(words, key=lambda word: (self.telling[word], word)))

    def ending(self, word: int) -> list[Chunk]:
        """A word's phrase, and those that only finish it: 使う|ことが|できない."""
        start = end = int(self.chunk_of[word])
        while end + 1 < len(self.chunks) and _finishes(self.chunks[end], self.chunks[end + 1]):
            end += 1
        return self.chunks[start : end + 1]

    def with_endings(self, words: Flags) -> Flags:
        return self.of(chunk for word in np.flatnonzero(words) for chunk in self.ending(int(word)))

    def _by_word(self, by_chunk: Sequence[bool]) -> Flags:
        flags: Flags = np.array(by_chunk, bool)[self.chunk_of]
        return flags


def in_any_row(links: Flags) -> Flags:
    """`any` down the columns, typed as the array that it is."""
    return np.asarray(links.any(0))


def has_predicate(chunks: Sequence[Chunk]) -> bool:
    return any(chunk.traits & (Trait.PREDICATE | Trait.NEGATIVE | Trait.NO | Trait.YES) for chunk in chunks)


def denies(chunks: Sequence[Chunk]) -> bool:
    return is_negated([chunk.phrase for chunk in chunks])


def lists(chunk: Chunk) -> bool:
    """Whether a phrase is an item that another follows."""
    if chunk.traits & (Trait.PREDICATE | Trait.WA):
        return False
    return bool(chunk.traits & Trait.TO or (chunk.traits & Trait.COMMA and not chunk.traits & CASES))


def modifies(word: Word) -> bool:
    """Whether a word is the first part of a compound, or has の."""
    return not word.traits & Trait.HEAD or word.traits & (CASES | Trait.PREDICATE) in (Trait.NO_, Trait.NO_ | Trait.NI)


def case_of(word: Word) -> int:
    """A topic counts as a subject, unless it has a case of its own."""
    case = word.traits & CASES
    return Trait.GA if case == Trait.WA else case & ~Trait.WA


def says_usually(word: Word) -> bool:
    """原則として, but not 通常会員."""
    is_adverb = word.traits & (CASES | Trait.COMMA | Trait.PREDICATE) or word.lemma == "原則"
    return word.lemma in _USUALLY and bool(is_adverb) and not modifies(word)


def _is_telling(word: Word) -> bool:
    if word.value:
        return not word.traits & (Trait.YES | Trait.NO)
    is_formal = is_slight(word) or word.lemma in _FORMAL_WORDS or says_usually(word)
    return not is_formal or bool(_UNIVERSAL.fullmatch(word.lemma))


def _is_verb(word: Word, chunk: Chunk) -> bool:
    """Or a noun that する makes one."""
    return bool(word.traits & Trait.VERB or (word.traits & Trait.HEAD and "為る" in chunk.phrase.endings[:1]))


def _finishes(chunk: Chunk, following: Chunk) -> bool:
    return not chunk.traits & _PAUSE and not any(map(_is_telling, following.words))
