import pytest

from konkyo.errors import InputError
from konkyo.tables.pairs import LabelledPair, LabelledPairs, read_labelled_pairs


@pytest.fixture
def read(tmp_path):
    def read(*labels, **options):
        path = tmp_path / "pairs.csv"
        path.write_text("a,b,label\n" + "".join(f"犬,猫,{label}\n" for label in labels), encoding="utf-8")
        return read_labelled_pairs(path, **options)

    return read


@pytest.mark.parametrize(
    "labels",
    [("1", "0"), ("1.0", "０"), ("Similar", " dissimilar"), ("TRUE", "false"), ("類似", "非類似"), ("〇", "×")],
)
def test_two_classes(read, labels):
    pairs = [LabelledPair(2, "犬", "猫", True, None), LabelledPair(3, "犬", "猫", False, None)]
    assert read(*labels) == LabelledPairs(pairs, left_out=0)


def test_ratings_fall_into_the_bands(read):
    result = read("0", "1", "1.9", "2", "2.6000001", "2.7", "3.7", "3.79999995", "5E+00")
    assert [(pair.number, pair.similar, pair.rating) for pair in result.pairs] == [
        (5, False, 2.0),
        (6, False, 2.6),
        (9, True, 3.8),
        (10, True, 5.0),
    ]
    assert result.left_out == 5


@pytest.mark.parametrize("label", ["△", "5.1", "-1", "nan"])
def test_unknown_labels(read, label):
    with pytest.raises(InputError, match=f"row 3: unknown label '{label}'"):
        read("1", label)


def test_entailment_is_read_only_if_asked_for(read):
    pairs = read("Entailment", "中立", "contradiction", entailment=True).pairs
    assert [pair.label for pair in pairs] == ["entailment", "neutral", "contradiction"]
    with pytest.raises(InputError, match="unknown label 'entailment'"):
        read("entailment", "neutral")
    with pytest.raises(InputError, match="row 3: the label '-' is not entailment"):
        read("entailment", "-", entailment=True)


def test_labels_of_the_users_own(read):
    pairs = read("Exact", "2", "exact ", similar_label="EXACT").pairs
    assert [(pair.label, pair.similar) for pair in pairs] == [("Exact", True), ("2", False), ("Exact", True)]
    with pytest.raises(InputError, match="has 101 different labels"):
        read(*range(101), similar_label="0")


def test_a_bad_row(read):
    with pytest.raises(InputError, match="row 3: column 'label' is empty"):
        read("1", "")
