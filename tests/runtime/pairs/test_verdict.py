import pytest
from hypothesis import given
from hypothesis import strategies as st

from konkyo.core.arrays import log_odds
from konkyo.pairs.verdict import judge

SWAPPED = {"a_says_more": "b_says_more", "b_says_more": "a_says_more"}


@pytest.mark.parametrize(
    ("probability", "threshold", "expected"),
    [
        (0.5, 0.5, ("similar", True)),
        (0.7, 0.5, ("similar", False)),
        (0.7, 0.75, ("dissimilar", True)),
        (0.01, 0.5, ("dissimilar", False)),
    ],
)
def test_labels(probability, threshold, expected):
    verdict = judge([log_odds(probability)], threshold)
    assert (verdict.label, verdict.uncertain) == expected


@pytest.mark.parametrize(
    ("output", "clash", "meaning"),
    [
        ([2, 0.6, 0.3, 0.05, 0.05, 0], False, "same"),
        ([0.2, 0.4, 0.3, 0.1, 0.1, 0.1], False, "a_says_more"),
        ([-2, 0.1, 0.1, 0.1, 0.6, 0.1], False, "conflict"),
        ([-1, 0, 0.4, 0.4, 0.1, 0.1], False, "different"),
        ([2], False, "same"),
        ([-2], False, "different"),
        ([2], True, "different"),
    ],
)
def test_meanings(output, clash, meaning):
    verdict = judge(output, 0.5, by_rule="conflict" if clash else "same")
    assert verdict.meaning == meaning
    assert sum(verdict.meanings.values()) == pytest.approx(1)


@given(st.floats(-5, 5), st.lists(st.floats(0.01, 1), min_size=5, max_size=5), st.booleans())
def test_a_meaning_agrees_with_its_label_and_follows_a_swap(closeness, weights, clash):
    same, a_more, b_more, conflict, different = (weight / sum(weights) for weight in weights)
    verdict = judge(
        [closeness, same, a_more, b_more, conflict, different], 0.5, by_rule="conflict" if clash else "same"
    )
    swapped = judge(
        [closeness, same, b_more, a_more, conflict, different], 0.5, by_rule="conflict" if clash else "same"
    )
    assert (verdict.meaning, verdict.label) not in (("same", "dissimilar"), ("conflict", "similar"))
    assert swapped.meaning == SWAPPED.get(verdict.meaning, verdict.meaning)
    assert not (clash and verdict.meaning == "same")
