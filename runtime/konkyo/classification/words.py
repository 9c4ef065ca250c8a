"""The words of a text, and its content phrases."""

import itertools
from collections.abc import Iterator, Sequence

from konkyo.text.bunsetsu import Splitter
from konkyo.text.morphemes import Morpheme
from konkyo.text.phrases import LIGHT_WORDS, NEGATIONS, Range

_CONTENT = ("名詞", "動詞", "形容詞", "形状詞", "副詞")
_ALSO_IN_PHRASES = ("接頭辞", "接尾辞", "代名詞", "感動詞")  # どこ and ありがとう can decide what a question is about


def is_content(word: Morpheme) -> bool:
    """Whether a word is a noun, verb, adjective or adverb, and no light one such as する or こと."""
    return word.pos[0] in _CONTENT and word.lemma not in LIGHT_WORDS


def content_phrases(morphemes: Sequence[Morpheme], splitter: Splitter) -> list[Range]:
    """Each run of content words within a bunsetsu. A text that has none gives its words."""
    starts = [i for i, first in enumerate(splitter.starts(morphemes)) if first]
    bunsetsu = (morphemes[start:end] for start, end in itertools.pairwise([*starts, len(morphemes)]))
    return [run for words in bunsetsu for run in _runs(words)] or [(m.start, m.end) for m in morphemes if not m.blank]


def _runs(words: Sequence[Morpheme]) -> Iterator[Range]:
    kept = [is_content(word) or word.pos[0] in _ALSO_IN_PHRASES for word in words]
    negations = [i for i, word in enumerate(words) if word.lemma in NEGATIONS]
    if negations:  # 良く without its ない would be evidence of the opposite
        first = max((i for i in range(negations[0]) if kept[i]), default=0)
        kept[first : negations[-1] + 1] = [not word.blank for word in words[first : negations[-1] + 1]]
    for keep, group in itertools.groupby(zip(kept, words, strict=True), key=lambda item: item[0]):
        if keep:
            run = [word for _, word in group]
            yield run[0].start, run[-1].end
