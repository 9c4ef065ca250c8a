import pytest

from konkyo.errors import InputError
from konkyo_export.finetune.objective import TWO_LABELS, Objective
from konkyo_export.finetune.recipe import DEFAULT_BASE, split_examples


def sizes(split):
    return len(split.train), len(split.valid), len(split.test)


@pytest.mark.parametrize(
    ("count", "limit", "expected"),
    [(4052, 4000, (3200, 400, 400)), (4052, None, (3242, 405, 405)), (10, None, (8, 1, 1)), (25, 4000, (21, 2, 2))],
)
def test_sizes(count, limit, expected):
    assert sizes(split_examples(range(count), int, 0, limit)) == expected


def test_the_seed_decides_the_split():
    first, again, other = (split_examples(range(100), int, seed, None) for seed in (0, 0, 1))
    assert first == again
    assert first.test != other.test


def test_repeats_stay_together_and_none_is_lost():
    split = split_examples(range(100), lambda n: n // 3, 0, None)
    train, valid, test = ({n // 3 for n in part} for part in (split.train, split.valid, split.test))
    assert len(train) + len(valid) + len(test) == 34
    assert sorted(split.train + split.valid + split.test) == list(range(100))


def test_two_labels_have_the_papers_settings_and_only_minilm_a_high_rate():
    paper, ratings = TWO_LABELS.recipe(DEFAULT_BASE), Objective("ratings", ("rating",))
    assert (paper.epochs, paper.patience, paper.batch_size, paper.learning_rate) == (10, 3, 16, 2e-5)
    assert [ratings.recipe(base).learning_rate for base in (DEFAULT_BASE, "my-bert")] == [2e-4, 3e-5]


def test_too_few_examples():
    with pytest.raises(InputError, match="at least 10 different examples, and there are 5"):
        split_examples(range(100), lambda n: n % 5, 0, None)
