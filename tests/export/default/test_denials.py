import random

from konkyo.inference.bundle import open_bundle
from konkyo.pairs.reader import TextReader
from konkyo.text.traits import Trait
from konkyo_export.default.denials import denial_family
from konkyo_export.default.families import expand
from konkyo_export.phrase.examples import SAME


def test_denials_that_are_the_same_agree_on_whether_they_are_partial_and_on_their_noun():
    reader, rng = TextReader(open_bundle(None)), random.Random(0)
    families = [denial_family(["資料"], ["確認"], rng) for _ in range(100)]
    same = [example for family in families for example in expand(family, rng, 1) if example.label == SAME]
    assert len(same) > 50
    for example in same:
        a, b = (reader.sentence(text).phrases[-1].traits & Trait.PARTLY_DENIED for text in (example.a, example.b))
        assert (a, "資料" in example.a) == (b, "資料" in example.b), example
