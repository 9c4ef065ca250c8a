"""What the default model learns from: each source of examples, and its share of the training."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from konkyo.text.morphemes import KANJI, Morpheme, read_morphemes
from konkyo.text.splitters import Splitter
from konkyo_export.default.corpora import Corpora
from konkyo_export.default.denials import denial_family
from konkyo_export.default.edits import Editor, edited_paraphrase, rearranged_paraphrases
from konkyo_export.default.families import APART, CHANGED, expand, is_rich, join, marked, read_families, surround
from konkyo_export.default.lexicon import Lexicon
from konkyo_export.default.neighbours import loosely_related, neighbouring_compounds, neighbouring_sentences
from konkyo_export.default.spec_families import spec_family
from konkyo_export.default.thesaurus import confusable_sets, read_contrast_sets, term_families
from konkyo_export.default.vectors import Table
from konkyo_export.phrase.examples import A_SAYS_MORE, CONFLICT, ENTAILMENT, NEUTRAL, SAME, Example, Label

UNRELATED = Label(conflict=0.1, different=1)
NEAR = Label(0, 0.3, 0.3, 0.7, 1)

_REHEARSED_FAMILIES = 2500
_LONG_SENTENCE = 32  # characters

# Examples that were made from a dictionary mostly lose its facts, but for those where the vectors mislead.
FORGETTING = {"terms": 0.7, "confusables": 0.05, "encyclopedia": 0.4, "laws": 0.4}


class Source(NamedTuple):
    """`share` is of the main training, and `late` is added to it for the finish."""

    share: float
    examples: Callable[[random.Random], Iterable[Example]]
    late: float = 0


class Mix:
    """Only the training part of anything is among the sources."""

    def __init__(self, corpora: Corpora, pairs: Path, splitter: Splitter, table: Table) -> None:
        self._corpora = corpora
        self._pairs = pairs
        self._splitter = splitter
        self._lexicon = Lexicon(corpora.lines("synonyms"), table)
        self._families = read_families(pairs, "training")

    def sources(self) -> dict[str, Source]:
        corpora = self._corpora
        return {
            "asdc": Source(2, lambda _: corpora.asdc("training")),
            "statements": Source(2, lambda _: corpora.statements("training")),
            "jsem": Source(7, lambda _: _balanced(corpora.jsem("training"))),
            "jcm": Source(2, lambda _: corpora.jcm("training")),
            "jsts": Source(5, lambda _: corpora.jsts("training"), late=5),
            "jnli": Source(1, lambda _: _balanced(corpora.jnli("training"))),
            "captions": Source(4, lambda _: _balanced(corpora.caption_inferences())),
            "janli": Source(1.5, lambda _: corpora.janli()),
            "styles": Source(0.3, lambda _: corpora.styles("training")),
            "paraphrases": Source(9, lambda _: corpora.paraphrases("training")),
            "neighbours": Source(10, lambda _: neighbouring_sentences(corpora.translations("training"))),
            "compounds": Source(3, lambda rng: neighbouring_compounds(corpora.encyclopedia() + corpora.laws(), rng)),
            "edited paraphrases": Source(4, lambda rng: self._edited_pairs(corpora.paraphrases("training"), rng)),
            "edited families": Source(3, self._edited_families),
            "rearranged": Source(9, self._rearranged, late=3),
            "encyclopedia": Source(7, lambda rng: self._edited(corpora.encyclopedia() + corpora.reports(), rng)),
            "laws": Source(2, lambda rng: self._edited(corpora.laws() * 2, rng)),
            "questions": Source(1, self._near_questions),
            "rich families": Source(30, self._rich_families),
            "families": Source(14, self._plain_families),
            "terms": Source(6, self._terms),
            "confusables": Source(0, self._confusables, late=4),
            "denials": Source(0, self._denials, late=1),
            "specs": Source(3, self._specs, late=2),
            "long": Source(1.5, self._long),
            "several": Source(1.5, self._several),
            "declared": Source(0.6, self._declared),
            "unrelated": Source(2, self._unrelated),
        }

    @cached_property
    def _written(self) -> list[Example]:
        """A few pairs from each family, to build others from."""
        rng = random.Random(0)
        return [example for family in self._families for example in expand(family, rng, 1, close=0.3)]

    def _rich_families(self, rng: random.Random) -> Iterator[Example]:
        for family in filter(is_rich, self._families):
            yield from dict.fromkeys(expand(family, rng, 10, close=0.4))

    def _plain_families(self, rng: random.Random) -> Iterator[Example]:
        for family in self._families:
            if not is_rich(family):
                yield from dict.fromkeys(expand(family, rng, 4, close=0.2))

    def _terms(self, rng: random.Random) -> Iterator[Example]:
        for family in term_families(read_contrast_sets(self._pairs, self._corpora), rng):
            yield from expand(family, rng, 2)

    def _confusables(self, rng: random.Random) -> Iterator[Example]:
        for family in term_families(confusable_sets(read_contrast_sets(self._pairs, self._corpora)), rng):
            yield from expand(family, rng, 2)

    def _denials(self, rng: random.Random) -> Iterator[Example]:
        sets = read_contrast_sets(self._pairs, self._corpora)
        nouns, verbs = ([groups[0][0] for groups in sets[kind]] for kind in ("nouns", "verbs"))
        verbal_nouns = [verb.removesuffix("する") for verb in verbs if verb.endswith("する") and "を" not in verb]
        for _ in verbal_nouns * 4:
            yield from expand(denial_family(nouns, verbal_nouns, rng), rng, 1)

    def _specs(self, rng: random.Random) -> Iterator[Example]:
        for _ in self._families[::2]:
            yield from expand(spec_family(rng), rng, 1)

    def _edited(self, sentences: Sequence[str], rng: random.Random) -> Iterator[Example]:
        for sentence in sentences:
            yield from Editor(sentence, self._splitter, self._lexicon, rng).pairs()

    def _edited_pairs(self, paraphrases: Iterable[Example], rng: random.Random) -> Iterator[Example]:
        """So that the look of a paraphrase is no sign of one."""
        for example in paraphrases:
            example = example if rng.random() < 0.5 else replace(example, a=example.b, b=example.a)
            edited = edited_paraphrase(example, Editor(example.b, self._splitter, self._lexicon, rng))
            if edited:
                yield edited

    def _edited_families(self, rng: random.Random) -> Iterator[Example]:
        rewordings = (e for family in filter(is_rich, self._families) for e in expand(family, rng, 6, close=0.2))
        return self._edited_pairs((example for example in rewordings if example.label == SAME), rng)

    def _rearranged(self, rng: random.Random) -> Iterator[Example]:
        """Long rewordings, in which only the places of the words tell."""
        for family in self._families:
            for example in expand(family, rng, 4, close=0.15):
                if example.label == SAME and len(example.b) >= _LONG_SENTENCE:
                    yield from rearranged_paraphrases(example, Editor(example.b, self._splitter, self._lexicon, rng))

    def _near_questions(self, rng: random.Random) -> Iterator[Example]:
        """Questions on one article that have other answers, and a question against its answer."""
        by_article = defaultdict(list)
        for row in self._corpora.records("jaquad"):
            by_article[row["title"]].append(row)
        for rows in by_article.values():
            for one, other in zip(rows[::2], rows[1::2], strict=False):
                if one["b"] != other["b"]:
                    yield Example(one["a"], other["a"], NEAR, 0.03)
                elif rng.random() < 0.3:
                    yield Example(one["a"], one["b"], Label(b_says_more=0.5, different=1), 0.1)

    def _long(self, rng: random.Random) -> Iterator[Example]:
        """Sentences that agree around an example, not always on the same side of it; or one more on one side."""
        agreeing = [example for example in self._written if example.label == SAME]
        for example in rng.sample(self._written, len(self._written) // 3):
            before, after = ["", ""], ["", ""]
            for other in rng.choices(agreeing, k=rng.choice([1, 1, 2])):
                texts = (other.a, other.b) if rng.random() < 0.7 else (other.a, other.a)
                place = rng.choice([before, after])
                for side, text in enumerate(texts):
                    (rng.choice([before, after]) if rng.random() < 0.15 else place)[side] += _closed(text)
            closed = replace(example, a=_closed(example.a), b=_closed(example.b))
            if example.label == SAME and rng.random() < 0.3:
                closed = marked((closed.a, ((0, len(closed.a)),)), ("", ()), A_SAYS_MORE)
            yield surround(closed, (before[0], before[1]), (after[0], after[1]))

    def _several(self, rng: random.Random) -> Iterator[Example]:
        """Two differences in one pair, which never cancel."""
        specs = [example for _ in self._families[::6] for example in expand(spec_family(rng), rng, 1)]
        singles = [e for e in self._written + specs if e.label == CHANGED and e.one_of_several == ((), ())]
        singles = [example for example in singles if len(example.a) < 30]
        for first, second in zip(singles, rng.sample(singles, len(singles)), strict=True):
            stop = rng.choice("、。。")
            yield join(replace(first, a=first.a.rstrip("。") + stop, b=first.b.rstrip("。") + stop), second)

    def _declared(self, rng: random.Random) -> Iterator[Example]:
        """Pairs that are the same but for a glossary: however alike two nouns are, the owner's word must win."""
        for example in self._written:
            if example.label != SAME:
                continue
            terms = []
            for x in _lone_nouns(example.a, example.b):
                for y in _lone_nouns(example.b, example.a):
                    alike = set(x.synonyms) & set(y.synonyms) or set(x.lemma) & set(y.lemma)
                    if alike and x.surface != y.surface:
                        terms.append((x, y))
            if terms:
                x, y = rng.choice(terms)
                declared = marked((example.a, ((x.start, x.end),)), (example.b, ((y.start, y.end),)), CHANGED)
                yield replace(declared, label=CONFLICT, glossary=f"{x.surface} != {y.surface}")

    def _unrelated(self, rng: random.Random) -> Iterator[Example]:
        """Texts from two families, mostly of one field; a few against a bare sign; and sentences of one shape."""
        by_shape = sorted({example.a for example in self._corpora.paraphrases("training")}, key=_shape)
        for one, another in zip(by_shape[::4], by_shape[1::4], strict=False):
            if set(KANJI.findall(one)).isdisjoint(another) and len(KANJI.findall(one)) > 1:
                yield Example(one, another, APART, 0.01)
        for at in range(0, len(self._written), 2):
            other = self._written[(at + rng.randint(8, 400)) % len(self._written)].b
            yield Example(self._written[at].a, other if at % 100 else rng.choice("。、？！…・-*「"), UNRELATED, 0.01)


def rehearsal_examples(pairs: Path) -> list[Example]:
    """A sample of konkyo's own pairs, which ships in the bundle, and unlabelled pairs of their texts."""
    rng = random.Random(0)
    families = read_families(pairs, "training")
    sample = rng.sample(families, min(_REHEARSED_FAMILIES, len(families)))
    sample += [spec_family(rng) for _ in sample[::10]]
    examples = [example for family in sample for example in expand(family, rng, 1, close=0.3)]
    return [
        *examples,
        *loosely_related(list(dict.fromkeys(example.a for example in examples if example.label == SAME))),
    ]


def _balanced(examples: list[Example]) -> list[Example]:
    """Entailment problems, with the rarer labels repeated until each is about as frequent."""
    groups = [[example for example in examples if example.label == label] for label in (ENTAILMENT, NEUTRAL, CONFLICT)]
    most = max(map(len, groups))
    return [example for group in groups if group for example in group * round(most / len(group))]


def _shape(text: str) -> str:
    """The kana alone, from the end."""
    return KANJI.sub("", text)[::-1]


def _closed(text: str) -> str:
    return text if text.endswith(tuple("。？?！!")) else text + "\n"


def _lone_nouns(text: str, other: str) -> list[Morpheme]:
    nouns = [word for word in read_morphemes(text) if word.pos[:2] == ("名詞", "普通名詞")]
    return [noun for noun in nouns if noun.surface.isalpha() and noun.surface not in other]
