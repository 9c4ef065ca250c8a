"""Generates families about how far a denial reaches: not all, hardly any, none."""

import random
from collections.abc import Sequence

from konkyo_export.default.families import Family, slot

# Words for a part, for most and for the whole. Those of a group say the same, and {} is a noun.
_REACHES = [
    ("{}を全ては {}をすべては {}を全部は {}の全部は", "{}をほとんど {}はほとんど {}はほぼ",
     "{}を全く {}は一切 {}を全然 {}は少しも"),
    ("全額は {}の全額は", "ほとんど {}はほとんど", "全く {}は一切 {}は全く 1円も"),
    ("全員は 皆は 全員が全員は", "ほとんどの人は 大半の人は", "誰も 一人も だれも"),
    ("いつもは 常には 毎回は", "めったに 滅多に ほとんど", "決して 絶対に 一度も"),
    ("{}を完全には {}は完全には", "{}をあまり {}はあまり {}はそれほど", "{}をまったく {}は全然"),
    ("両方は", "片方しか 一方しか", "どちらも いずれも"),
]  # fmt: skip
_ENDINGS = [
    "しない しません",
    "しなかった しませんでした",
    "されない されません",
    "できない できません",
    "していない していません",
]


def denial_family(nouns: Sequence[str], verbal_nouns: Sequence[str], rng: random.Random) -> Family:
    """Two wordings of one denial, whose reach changes."""
    noun, verb, endings = rng.choice(nouns), rng.choice(verbal_nouns), rng.choice(_ENDINGS).split()
    groups = [group.split() for group in rng.choice(_REACHES)]
    named = rng.random() < 0.5
    # A noun in one text alone would be a detail.
    groups = [[words for words in group if ("{}" in words) == named] or group for group in groups]
    wordings = []
    for _ in range(2):
        options = [rng.choice(group).format(noun) for group in groups]
        wordings.append(slot(1, *options) + verb + rng.choice(endings) + "。")
    return tuple(wordings)
