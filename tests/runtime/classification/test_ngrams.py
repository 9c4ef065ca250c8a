import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from konkyo.classification.ngrams import NgramModel, NgramReading, hash_ngrams, read_characters

PARTS = ["猫", "が", "走る", "。", " ", "\r\n", "USB", "ﾊﾞｽ", "㈱", "😀"]


def hashed(ngram):
    return hash_ngrams(read_characters(ngram).codes)[len(ngram) - 1].item()


def model_of(weights):
    """Each n-gram has its weight for the first of two labels."""
    ordered = sorted(weights, key=hashed)
    rows = np.float16([[weights[ngram], 0] for ngram in ordered])
    return NgramModel(np.uint32([*map(hashed, ordered)]), np.ones(len(rows), np.float16), rows, np.float32([0, 1]), 1)


MODEL = model_of({"猫": 1, "猫が": 2, "猫が走": 4, "る。": -1, "sb": 3, "バ": 5, "バス": -2, "式会社": 7, "😀": 1})


def test_stored_hashes_keep_their_meaning():
    assert [hashed(ngram) for ngram in ("猫", "猫が", "猫が走")] == [2130691669, 558202595, 735980233]


@pytest.mark.parametrize(
    ("text", "mask", "score"),
    [
        ("猫が走", [], 7 / 3**0.5),
        ("猫が走", [(2, 3)], 3 / 2**0.5),
        ("猫が走", [(0, 1)], 0),
        ("猫猫バ", [], (1 + np.log(2) + 5) / np.hypot(1 + np.log(2), 1)),
        ("ﾊﾞｽ", [(2, 3)], 5),
        ("ﾊﾞｽ", [(1, 2)], 0),
        ("犬", [], 0),
        (" ", [], 0),
    ],
)
def test_scores(text, mask, score):
    assert NgramReading(MODEL, text).scores(mask) == pytest.approx([score, 1])


def test_width_case_and_spacing_change_nothing():
    codes = read_characters("\n ＵＳＢ\r\n　ﾊﾞｽ \n").codes
    assert "".join(map(chr, codes)) == "usb バス"


@given(st.lists(st.tuples(st.sampled_from(PARTS), st.booleans()), min_size=1, max_size=30))
def test_a_mask_scores_as_the_text_with_an_unknown_character_in_its_place(parts):
    text, replaced, mask = "", "", []
    for part, is_hidden in parts:
        if is_hidden:
            mask.append((len(text), len(text) + len(part)))
        text += part
        replaced += "〓" if is_hidden else part
    assert NgramReading(MODEL, text).scores(mask) == pytest.approx(NgramReading(MODEL, replaced).scores(), abs=1e-5)
