"""Gathers the default model's examples, by source. JSTS valid and the set-aside families are never among them."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from konkyo.text.morphemes import read_morphemes
from konkyo_export.default.corpora import Corpora
from konkyo_export.default.families import (
    Example,
    Family,
    close_family,
    doubly_changed,
    expand,
    part_of,
    read_families,
    slot,
    surround,
)
from konkyo_export.default.spec_families import spec_family
from konkyo_export.default.thesaurus import read_contrast_sets, term_families
from konkyo_export.default.vocabulary import WordVectors


def gather_examples(corpora: Corpora, pairs: Path, vectors: WordVectors) -> dict[str, list[Example]]:
    rng = random.Random(0)
    families = read_families(pairs, "training")
    prose = corpora.faq_sentences() + corpora.wikipedia_sentences()
    written = [example for family in families for example in expand(family, rng, 4, several=0.12)]
    specs = [example for _ in range(len(families) * 2 // 3) for example in expand(spec_family(rng), rng, 1)]
    close = [example for family in families for example in expand(close_family(family, rng), rng, 1)]
    terms = term_families(read_contrast_sets(pairs), rng)
    swaps = _noun_swaps(prose + [example.a for example in written[::16]], corpora, vectors, rng)
    captions, _ = _jsts(corpora)
    fragments = [e.a[: rng.randint(1, 6)] for e in rng.sample(written + specs, len(families) // 4)]
    texts = [e.a for e in captions[::4] + specs[::8]] + prose[::3] + [text for text in fragments if text.strip()]
    return {
        "jsts": captions,
        "jsick": list(_jsick(corpora)),
        "janli": list(_janli(corpora)),
        "written": written,
        "close": close,
        "specs": specs,
        "terms": [example for family in terms for example in expand(family, rng, 1)],
        "swaps": [example for family in swaps for example in expand(family, rng, 1)],
        "long": [_lengthen(rng.choice(written if n % 4 else specs), written, prose, rng) for n in range(len(families))],
        "declared": list(_declared(close + written[::7], rng)),
        "same": [Example(text, text, 1.0, ((), ())) for text in texts],
        "unrelated": list(_unrelated(written, rng, len(families))),
    }


def polishing_examples(pairs: Path) -> dict[str, list[Example]]:
    """Pairs with several differences, of which one is marked; and signs against sentences."""
    rng = random.Random(0)
    families = read_families(pairs, "training")
    varied = families + [close_family(family, rng) for family in families[::2]]
    several = [example for family in varied for example in doubly_changed(family, rng)]
    singles = [e for family in varied[::3] + [spec_family(rng) for _ in families[::10]] for e in expand(family, rng, 1)]
    singles = [example for example in singles if not example.target and len(example.a) < 30]
    for one, other in zip(singles, rng.sample(singles, len(singles)), strict=True):
        if one is not other and rng.random() < 0.5:
            several.append(surround(one, (_closed(other.a), _closed(other.b)), ("", "")))
        elif one is not other:
            several.append(surround(replace(one, a=_closed(one.a), b=_closed(one.b)), ("", ""), (other.a, other.b)))
    signs = [Example(rng.choice("。、？！…・-*「"), example.a[: rng.randint(3, 30)], 0.0) for example in singles[::10]]
    return {"several": several, "signs": signs}


def tuning_examples(corpora: Corpora, pairs: Path) -> dict[str, list[Example]]:
    """For choosing settings and for calibration."""
    rng = random.Random(0)
    written = [example for family in read_families(pairs, "tuning") for example in expand(family, rng, 2)]
    return {"jsts": _jsts(corpora)[1], "written": written}


def frequent_lemmas(examples: dict[str, list[Example]]) -> list[str]:
    """The words that training sees often enough to improve their vectors."""
    texts = [text for e in examples["written"][::4] + examples["jsts"][::2] for text in (e.a, e.b)]
    counts = Counter(m.lemma for text in texts for m in read_morphemes(text) if m.pos[1] != "数詞")
    return [lemma for lemma, count in counts.items() if count > 1]


def rating_to_target(rating: float) -> float:
    """One half at 3.2, midway between the paper's two bands."""
    return 1 / (1 + math.exp(-1.6 * (rating - 3.2)))


def _jsts(corpora: Corpora) -> tuple[list[Example], list[Example]]:
    """Split by photograph, since the captions of one photograph recur in several pairs."""
    valid = {frozenset((row["sentence1"], row["sentence2"])) for row in corpora.records("jsts_valid")}
    training, tuning = list[Example](), list[Example]()
    for row in corpora.records("jsts_train"):
        if frozenset((row["sentence1"], row["sentence2"])) not in valid:
            example = Example(row["sentence1"], row["sentence2"], rating_to_target(row["label"]))
            (tuning if part_of(row["yjcaptions_id"].split("-")[0], 10) == "tuning" else training).append(example)
    return training, tuning


def _jsick(corpora: Corpora) -> Iterator[Example]:
    """JSICK rates contradictions as closely related, so the entailment label has a say."""
    for row in corpora.records("jsick"):
        rating, label = float(row["relatedness_score_Ja"]), row["entailment_label_Ja"]
        if label == "contradiction" or (label == "neutral" and rating < 3.3):
            yield Example(row["sentence_A_Ja"], row["sentence_B_Ja"], 0.03)
        elif label == "entailment" and rating >= 4.4:
            yield Example(row["sentence_A_Ja"], row["sentence_B_Ja"], 0.95)


def _janli(corpora: Corpora) -> Iterator[Example]:
    """Only the patterns in which entailment goes both ways: scrambling and the passive."""
    for row in corpora.records("janli"):
        if row["semtag"] == "passive" or (row["semtag"] == "scrambling" and row["heuristics"] == "overlap-full"):
            yield Example(row["sentence_A_Ja"], row["sentence_B_Ja"], float(row["entailment_label_Ja"] == "entailment"))


def _noun_swaps(sentences: list[str], corpora: Corpora, vectors: WordVectors, rng: random.Random) -> Iterator[Family]:
    """Real sentences in which a noun gives way to a Sudachi synonym, or to a word that is merely near it."""
    groups = defaultdict(list)
    for fields in (line.split(",") for line in corpora.lines("synonyms") if line.strip()):
        if fields[1] == "1" and fields[2] == "0" and fields[4] != "4" and fields[8] in vectors.rows:
            groups[int(fields[0])].append(fields[8])
    frequent = list(vectors.rows)[: len(vectors.table) - 1]
    for sentence in sentences:
        nouns = [
            m for m in read_morphemes(sentence) if m.pos[0] == "名詞" and m.pos[1] != "数詞" and len(m.surface) > 1
        ]
        nouns = [m for m in nouns if m.lemma in vectors.rows]
        if not nouns or len(sentence) > 70 or set(sentence) & set("{}|"):
            continue
        noun = rng.choice(nouns)
        near = np.argpartition(-vectors.table[1:] @ vectors.table[vectors.rows[noun.lemma]], 40)[:40]
        other = read_morphemes(frequent[rng.choice(near)])[0]
        if (
            other.pos[:3] != noun.pos[:3]
            or set(other.synonyms) & set(noun.synonyms)
            or set(other.lemma) & set(noun.lemma)
        ):
            continue
        synonyms = [
            rng.choice(groups[m.synonyms[0]] or [m.surface]) if m.synonyms else m.surface for m in (noun, other)
        ]
        yield tuple(
            sentence[: noun.start] + slot(1, *words) + sentence[noun.end :]
            for words in ((noun.surface, other.surface), synonyms)
        )


def _lengthen(example: Example, written: list[Example], prose: list[str], rng: random.Random) -> Example:
    """Sentences that agree, reworded or word for word, around the example, and not always on the same side of it."""
    before, after = ["", ""], ["", ""]
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        other = rng.choice(written)
        texts = (other.a, other.b) if other.target else (rng.choice([other.a, rng.choice(prose)]),) * 2
        place = rng.choice([before, after])
        for side, text in enumerate(texts):
            (rng.choice([before, after]) if rng.random() < 0.15 else place)[side] += _closed(text)
    closed = replace(example, a=_closed(example.a), b=_closed(example.b))
    return surround(closed, (before[0], before[1]), (after[0], after[1]))


def _closed(text: str) -> str:
    return text if text.endswith(tuple("。？?！!")) else text + "\n"


def _declared(examples: list[Example], rng: random.Random) -> Iterator[Example]:
    """Similar pairs made dissimilar by a glossary: however alike two nouns are, the owner's word must win."""
    for example in examples:
        if example.target:
            a, b = (
                [m for m in read_morphemes(own) if m.pos[:2] == ("名詞", "普通名詞") and m.surface not in other]
                for own, other in ((example.a, example.b), (example.b, example.a))
            )
            pairs = [(x, y) for x in a for y in b if set(x.synonyms) & set(y.synonyms) or set(x.lemma) & set(y.lemma)]
            if pairs := [(x, y) for x, y in pairs if (x.surface + y.surface).isalpha() and x.surface != y.surface]:
                x, y = rng.choice(pairs)
                marked = ((x.start, x.end),), ((y.start, y.end),)
                yield replace(example, target=0.0, differences=marked, glossary=f"{x.surface} != {y.surface}")


def _unrelated(written: list[Example], rng: random.Random, count: int) -> Iterator[Example]:
    """Texts from two families, and texts of which one says a whole sentence more."""
    for n in range(count):
        one, two = rng.sample(written, 2)
        if n % 4:
            yield Example(one.a, two.b, 0.0)
        elif one.target:
            yield Example(one.a, rng.choice([_closed(one.b) + two.b, _closed(two.b) + one.b]), 0.1)
