"""Near misses: texts that people wrote, each against the one most like it that says something else."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from sklearn.feature_extraction.text import TfidfVectorizer

from konkyo.text.morphemes import KANJI, Morpheme, read_morphemes
from konkyo_export.default.families import CHANGED, marked
from konkyo_export.phrase.examples import UNKNOWN, Example, Label

# A few neighbours do mean the same.
_NEIGHBOUR = Label(0.02, 0.4, 0.4, 0.7, 1)

_CANDIDATES = 4
_MOST_SHARED_ENGLISH = 0.6
_COMMONEST_GRAM = 400  # the sentences that a run of characters may be in, and still find neighbours
_CHUNK = 2000


def neighbouring_sentences(translations: Mapping[str, str]) -> Iterator[Example]:
    """So that two sentences on one subject are not taken for a loose paraphrase. Their English tells them apart."""
    sentences = list(translations)
    english = [set(re.findall("[a-z]+", translations[sentence].lower())) for sentence in sentences]

    def is_apart(i: int, j: int) -> bool:
        shared = len(english[i] & english[j])
        other_kanji = set(KANJI.findall(sentences[i])) != set(KANJI.findall(sentences[j]))
        return other_kanji and shared < _MOST_SHARED_ENGLISH * len(english[i] | english[j])

    for i, nearest in enumerate(_nearest(sentences)):
        apart = [j for j in nearest if is_apart(i, j)]
        if apart:
            yield Example(sentences[i], sentences[apart[0]], _NEIGHBOUR, 0.15)


def loosely_related(texts: Sequence[str]) -> Iterator[Example]:
    """Each of some distinct texts against the one most like it, with no label."""
    for i, nearest in enumerate(_nearest(texts)):
        others = [j for j in nearest if j != i]
        if others:
            yield Example(texts[i], texts[others[0]], UNKNOWN)


def neighbouring_compounds(sentences: Sequence[str], rng: random.Random) -> Iterator[Example]:
    """申請期限 against 申請方法: compounds that share one noun, alone or in the phrase that follows one of them."""
    partners: defaultdict[tuple[str, bool], dict[str, Morpheme]] = defaultdict(dict)
    uses = {}
    for sentence in sentences:
        for first, second in pairwise(read_morphemes(sentence, short=True)):
            if _is_noun(first) and _is_noun(second):
                partners[first.surface, True][second.surface] = second
                partners[second.surface, False][first.surface] = first
                uses[first.surface, second.surface] = first, second, sentence[second.end :]
    for first, second, rest in uses.values():
        keeps_first = rng.random() < 0.7
        kept, old = (first, second) if keeps_first else (second, first)
        new = rng.choice(list(partners[kept.surface, keeps_first].values()))
        if set(old.synonyms) & set(new.synonyms) or set(old.surface) & set(new.surface):
            continue
        before, after = (kept.surface, "") if keeps_first else ("", kept.surface)
        if len(rest) < 25:
            after += rest
        sides = [(before + noun.surface + after, ((len(before), len(before + noun.surface)),)) for noun in (old, new)]
        yield marked(sides[0], sides[1], CHANGED)


def _nearest(texts: Sequence[str]) -> Iterator[list[int]]:
    """For each text, the few that share the most characters with it, itself among them."""
    grams = TfidfVectorizer(analyzer="char", ngram_range=(2, 3), max_df=_COMMONEST_GRAM).fit_transform(texts)
    postings = grams.T.tocsr()
    for start in range(0, len(texts), _CHUNK):
        for row in grams[start : start + _CHUNK] @ postings:
            yield row.indices[(-row.data).argsort(kind="stable")[: _CANDIDATES + 1]].tolist()


def _is_noun(word: Morpheme) -> bool:
    return word.pos[:2] == ("名詞", "普通名詞") and len(word.surface) > 1 and word.surface.isalpha()
