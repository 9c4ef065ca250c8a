"""Contrast sets: the thesaurus that ships in the bundle, and families that teach the vectors the same words."""

import itertools
import random
from collections import defaultdict
from pathlib import Path

from konkyo.text.morphemes import KANJI, read_morphemes
from konkyo.text.phrases import Group, build_phrase
from konkyo.text.traits import Trait
from konkyo_export.default.corpora import Corpora
from konkyo_export.default.families import Family, slot

ContrastSet = list[list[str]]

_FRAMES = {
    "nouns": [
        "{}", "{}です。", "{}について教えてください。", "{}を確認してください。", "{}があります。",
        "{}は別になります。", "{}が気になりました。", "こちらは{}の案内です。", "{}の場合はご連絡ください。",
        "{}を選びました。",
    ],
    "verbs": ["{}", "{}。", "{}ことができます。", "{}予定です。", "{}場合はご注意ください。", "明日{}そうです。"],
    "others": ["{}"],
    "antonyms": ["{}"],
    "adjectives": ["{}もの", "{}商品です。", "{}場合があります。", "とても{}印象でした。", "{}ほうを選びます。"],
}  # fmt: skip


def read_contrast_sets(folder: Path, corpora: Corpora) -> dict[str, list[ContrastSet]]:
    """The sets for each part of speech, and JMdict's antonyms."""
    sets: dict[str, list[ContrastSet]] = {}
    for kind in ("nouns", "verbs", "adjectives", "others"):
        lines = (folder / f"{kind}.txt").read_text(encoding="utf-8").splitlines()
        sets[kind] = [[group.split("=") for group in line.split("|")] for line in lines if "|" in line]
    sets["antonyms"] = [[[row["a"]], [row["b"]]] for row in corpora.records("antonyms")]
    return sets


def build_thesaurus(sets: dict[str, list[ContrastSet]]) -> dict[str, list[list[int]]]:
    """Each lemma's (set, group) numbers, for the terms that are one word and are not negated by an ending."""
    senses: dict[str, set[tuple[int, int]]] = defaultdict(set)
    for number, groups in enumerate(groups for kind in sets.values() for groups in kind):
        for group, terms in enumerate(groups):
            for term in terms:
                phrase = build_phrase([Group((m,)) for m in read_morphemes(term)])
                if (
                    phrase
                    and len(phrase.words) == 1
                    and not phrase.traits & (Trait.NEGATED | Trait.CAUSATIVE | Trait.PASSIVE)
                ):
                    senses[phrase.words[0].spelling or phrase.words[0].lemma].add((number, group))
    return {lemma: [list(sense) for sense in sorted(found)] for lemma, found in sorted(senses.items())}


def confusable_sets(sets: dict[str, list[ContrastSet]]) -> dict[str, list[ContrastSet]]:
    """Each two contrasting words that share a kanji or that Sudachi has as synonyms, as a set of their own."""
    confusable: dict[str, list[ContrastSet]] = {kind: [] for kind in sets}
    for kind, own in sets.items():
        for first, second in (pair for groups in own for pair in itertools.combinations(groups, 2)):
            x, y = read_morphemes(first[0])[0], read_morphemes(second[0])[0]
            alike = set(x.synonyms) & set(y.synonyms) or set(KANJI.findall(x.lemma)) & set(y.lemma)
            if alike and x.lemma != y.lemma:
                confusable[kind].append([first, second])
    return confusable


def term_families(sets: dict[str, list[ContrastSet]], rng: random.Random) -> list[Family]:
    """About one family for every two terms, each in a plain frame."""
    families: list[Family] = []
    for kind, frames in _FRAMES.items():
        for groups in sets[kind]:
            for _ in range(sum(map(len, groups)) // 2):
                frame = rng.choice(frames)
                x, y = (rng.sample(g, 2) if len(g) > 1 else g * 2 for g in rng.sample(groups, 2))
                families.append(tuple(frame.format(slot(1, p, q)) for p, q in zip(x, y, strict=True)))
    return families
