import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from konkyo import Explainer
from konkyo.core.arrays import log_odds
from konkyo.pairs.methods import word_ranges
from konkyo.pairs.pair import Mask
from konkyo.pairs.scorers.phrase_encoder import _pack
from konkyo.pairs.scorers.scorer import Cache

A, B = "小さな猫が庭を走っていません。", "公園で3匹の犬が歩いています。"


def score(explainer, a, b, *masks):
    return explainer.model.scorer.score([(explainer.model.pair(a, b), masks)])[0][:, 0]


def test_nothing_of_a_masked_phrase_reaches_the_score(shipped):
    mask = Mask(a=((3, 5),))
    assert score(shipped, A, B, mask) == pytest.approx(score(shipped, A.replace("猫が", "象も"), B, mask), abs=1e-4)
    assert score(shipped, A, B, mask) != pytest.approx(score(shipped, A, B, Mask()), abs=1e-2)


def test_nothing_of_a_masked_word_reaches_the_score(shipped):
    mask = Mask(a=((3, 4),))
    assert score(shipped, A, B, mask) == pytest.approx(score(shipped, A.replace("猫", "象"), B, mask), abs=1e-4)


@given(st.sets(st.integers(0, 3)), st.sets(st.integers(0, 3)))
def test_masking_phrases_whole_or_word_by_word_is_the_same(shipped, in_a, in_b):
    pair = shipped.model.pair(A, B)
    whole, words = [], []
    for sentence, chosen in ((pair.a, in_a), (pair.b, in_b)):
        whole.append(tuple(sentence.extent(range(i, i + 1)) for i in sorted(chosen)))
        words.append(tuple(w for w in word_ranges(sentence) if any(start <= w[0] < end for start, end in whole[-1])))
    fast, slow = score(shipped, A, B, Mask(*whole), Mask(*words))
    assert fast == pytest.approx(slow, abs=1e-4)


def test_a_result_depends_on_no_batch_mate_cache_or_thread_count(shipped):
    others = [("はい", "いいえ"), (A * 15, B * 12), ("𠮷" * 200, "猫")] + [(f"{n}個の箱{A}", B) for n in range(40)]
    alone = Explainer(device="cpu", threads=1).explain(A, B)
    shipped.forget()
    for found in (list(shipped.explain_many([*others, (A, B)]))[-1], shipped.explain(A, B)):
        assert found.probability == pytest.approx(alone.probability, abs=1e-5)
        assert [(e.a, e.b) for e in found.evidence] == [(e.a, e.b) for e in alone.evidence]
        assert [e.effect for e in found.evidence] == pytest.approx([e.effect for e in alone.evidence], abs=1e-4)


def test_different_unknown_characters_have_different_vectors(shipped):
    x, y = shipped.model.scorer.embed([shipped.model.sentence("𠮷"), shipped.model.sentence("𩸽")])
    assert not np.allclose(x, y, atol=1e-3)


@given(st.lists(st.integers(1, 90), min_size=1, max_size=200))
def test_packing_places_every_phrase_once(lengths):
    assert sorted(i for rows in _pack(lengths, 256) for row in rows for i in row) == list(range(len(lengths)))


def test_the_cache_computes_each_miss_once_and_drops_the_oldest():
    asked = []
    cache = Cache(2)
    for keys in ("aba", "ac", "ab"):
        assert cache.get_many(keys, lambda missing: asked.append(missing) or [k * 2 for k in missing]) == [
            k * 2 for k in keys
        ]
    assert asked == [["a", "b"], ["c"], ["b"]]


def test_many_masks_at_once_score_as_each_alone_though_what_all_of_them_hide_is_left_out(shipped):
    pair = shipped.model.pair("白い猫が、青い屋根の上で静かに寝ている。", "黒い子犬が庭を元気に走る。")
    a, b = ([(phrase.start, phrase.end) for phrase in sentence.phrases] for sentence in (pair.a, pair.b))
    masks = [Mask(tuple(a[:i]), tuple(b[j:])) for i in range(len(a) + 1) for j in range(len(b) + 1)]
    masks += [Mask(tuple(a), tuple(b))] * 32
    [together] = shipped.model.scorer.score([(pair, masks)])
    alone = [shipped.model.scorer.score([(pair, [mask])])[0][0] for mask in masks]
    np.testing.assert_allclose(together, alone, atol=1e-4)


@pytest.mark.parametrize("method", ["pairs", "shapley"])
def test_a_long_pair_that_is_shared_among_threads_and_runs_scores_as_each_mask_alone(method):
    a = "".join(f"第{n}号の箱は{n * 7}個の部品を収め、" for n in range(1, 13))
    b = "".join(f"第{n}号の袋には部品が{n * 7}個入り、" for n in range(1, 12))
    explainer = Explainer(device="cpu", threads=3)
    evidence = explainer.explain(a, b, method).evidence
    alone = [explainer.score_masked(a, b, [item.a], [item.b]) for item in evidence]
    assert len(evidence) > 30
    assert [log_odds(item.masked_probability) for item in evidence] == pytest.approx(
        list(map(log_odds, alone)), abs=1e-3
    )
