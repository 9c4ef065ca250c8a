import numpy as np
import pytest

from konkyo.classification.ngrams import hash_ngrams, read_characters
from konkyo.tables.texts import LabelledText
from konkyo_export.finetune import ngrams
from konkyo_export.finetune.ngrams import USUAL_WEIGHTS, fit_weights, ngram_scores, train_ngrams

ROWS = [LabelledText("", f"{kind}が{place}にいる", kind) for kind in "猫犬鳥" for place in ("庭", "家", "公園")]


@pytest.mark.parametrize("labels", ["猫犬", "猫犬鳥", "猫犬鳥馬"])
def test_it_learns_any_number_of_labels_even_beside_one_without_a_text(labels):
    rows = [row for row in ROWS if row.label in labels]
    scores = ngram_scores(train_ngrams(rows, list(labels)), rows)
    assert [labels[best] for best in scores.argmax(axis=1)] == [row.label for row in rows]


def test_what_only_one_text_has_is_not_stored_however_often_it_is_repeated():
    secret = LabelledText("", "山田花子090山田花子", "猫")
    model = train_ngrams([*ROWS, secret, secret], list("猫犬鳥"))
    assert not np.isin(np.concatenate(hash_ngrams(read_characters(secret.text).codes)), model.hashes).any()


def test_texts_with_nothing_in_common_give_no_model():
    assert train_ngrams([LabelledText("", kind, kind) for kind in "猫犬"], list("猫犬")) is None


def test_the_commonest_ngrams_are_kept_within_the_size(monkeypatch):
    monkeypatch.setattr(ngrams, "MOST_BYTES", 90)
    model = train_ngrams(ROWS, list("猫犬鳥"))
    assert model.hashes.nbytes + model.scales.nbytes + model.weights.nbytes == 84
    assert np.isin(np.concatenate(hash_ngrams(read_characters("にいる").codes)), model.hashes).all()


def test_the_part_that_knows_gets_the_weight_and_a_few_texts_move_little():
    draw = np.random.default_rng(0)
    targets = draw.integers(3, size=300)
    knowing, noise = np.eye(3)[targets] + draw.normal(0, 0.4, (300, 3)), draw.normal(0, 1, (300, 3))
    first, second = fit_weights(knowing, noise, targets)
    assert first > 8 * second
    first, second = fit_weights(noise, knowing, targets)
    assert second > 8 * first
    sure = 2 * np.eye(3)
    assert fit_weights(sure, sure, np.arange(3)) == pytest.approx(USUAL_WEIGHTS, rel=0.05)
