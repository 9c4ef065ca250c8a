import itertools
import random
from pathlib import Path
from types import SimpleNamespace

import pytest

from konkyo import Classifier
from konkyo.inference.bundle import open_bundle
from konkyo.tables.texts import LabelledText
from konkyo_export.cli import main
from konkyo_export.finetune import trainer
from konkyo_export.finetune.base import Base
from konkyo_export.finetune.classifier import _keep_layers, _layers
from konkyo_export.finetune.data import TextData

# A task that a tiny model can learn: the label is the animal.
ROWS = [
    (f"{colour}い{animal * 2}が{place}を走る。", animal)
    for colour, animal, place in itertools.product("赤青白黒", "猫犬鳥", ("庭", "公園", "道路", "家"))
]


def write_table(path, rows, header=("text", "label")):
    path.write_text("\n".join(",".join(row) for row in [header, *rows]), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def base(tiny_encoder):
    return tiny_encoder()


@pytest.fixture
def export(base, tmp_path):
    def run(*options, rows=ROWS, output="bundle"):
        fixed = ["classifier", "--train", write_table(tmp_path / "texts.csv", rows), "-o", tmp_path / output]
        return main([str(word) for word in [*fixed, "--base", base, "--learning-rate", "3e-3", *options]])

    return run


def test_trains_and_writes_a_bundle(export, tmp_path, capsys):
    assert export("--epochs", 12, "--batch-size", 8, "--window", 16) == 0
    assert "validation accuracy 1.000, probabilities within" in capsys.readouterr().out
    results = Classifier(tmp_path / "bundle").classify_many(f"白い{animal * 2}が家を歩く。" for animal in "猫犬鳥")
    assert [result.label for result in results] == list("猫犬鳥")
    assert "- Texts: train 42, validation 6" in (tmp_path / "bundle/README.md").read_text(encoding="utf-8")
    for path in (tmp_path / "bundle").iterdir():
        assert not any(text.encode() in path.read_bytes() for text in (tmp_path.parent.name, ROWS[0][0])), path.name


def test_the_linear_part_learns_what_the_transformer_cannot_see(export, tmp_path):
    """The tokenizer knows none of these nouns."""
    rows = [
        (f"{colour}い{noun}が{place}にいる。", noun) for colour in "赤青白" for noun in "象熊" for place in "庭家車"
    ]
    assert export("--epochs", 1, "--layers", 1, rows=rows) == 0
    classifier = Classifier(tmp_path / "bundle")
    results = [classifier.explain(f"公園の{noun}が走る。") for noun in "象熊"]
    assert [(result.label, result.evidence[0].text) for result in results] == [("象", "象"), ("熊", "熊")]
    provenance = classifier.model.bundle.provenance
    assert provenance["training"]["layers"] == 1
    assert provenance["validation"]["each_part_alone"] == {"transformer": 0.5, "linear": 1}


@pytest.mark.parametrize(("count", "kept"), [(1, [0]), (6, [0, 1, 2, 3, 10, 11]), (12, list(range(12)))])
def test_the_middle_layers_are_dropped(count, kept):
    encoder = SimpleNamespace(layer=list(range(12)))
    model = SimpleNamespace(config=SimpleNamespace(model_type="bert"), base_model=SimpleNamespace(encoder=encoder))
    _keep_layers(model, count)
    assert (encoder.layer, model.config.num_hidden_layers) == (kept, count)


@pytest.mark.parametrize(
    ("base", "windows", "layers"), [(Base(), 2, 12), (Base(), 3, 6), (Base(layers=12), 3, 12), (Base("own"), 3, 12)]
)
def test_the_default_base_is_halved_for_long_texts(base, windows, layers):
    model = SimpleNamespace(config=SimpleNamespace(num_hidden_layers=12))
    assert _layers(base, model, SimpleNamespace(rows=[{}] * windows, labels=[0])) == layers


def test_an_interrupted_run_resumes_to_the_same_model(export, tmp_path, monkeypatch):
    long_rows = [(text + "馬が歩く。魚を食べる。" * 4, label) for text, label in ROWS[:16]]
    options = ("--epochs", 3, "--window", 16)
    assert export(*options, rows=long_rows, output="whole") == 0
    begun = itertools.count(1)

    def interrupt(*_, **__):
        if next(begun) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(trainer._Progress, "on_epoch_begin", interrupt, raising=False)
    assert [export(*options, rows=long_rows) for _ in range(2)] == [130, 0]
    assert open_bundle(tmp_path / "bundle").files == open_bundle(tmp_path / "whole").files


def test_only_the_graph_can_tell_animals_from_machines(export, tmp_path):
    """The tokenizer knows none of these nouns, so every text has the same tokens. Those tested are not trained on."""
    kinds = {"animal": "象熊狐狸鹿猿虎豚羊牛狼兎", "machine": "船鍵鐘鏡盾槍斧鎌笛琴鍋釜"}
    triples = [(noun, "is_a", kind) for kind, nouns in kinds.items() for noun in nouns]
    labels = [(noun, noun) for noun, _, _ in triples]
    tables = write_table(tmp_path / "t.csv", triples, ("head", "relation", "tail")), tmp_path / "l.csv"
    write_table(tables[1], labels, ("entity", "label"))
    assert main(["knowledge", *map(str, tables), "-o", str(tmp_path / "graph"), "--epochs", "30"]) == 0

    endings = ("がいます。", "です。", "をください。")
    rows = [(f"この{noun}{end}", kind) for kind, nouns in kinds.items() for noun in nouns[:8] for end in endings]
    unseen = {f"この{noun}です。": kind for kind, nouns in kinds.items() for noun in nouns[8:]}
    options = ("--epochs", 12, "--patience", 12, "--batch-size", 8)
    assert export(*options, rows=rows, output="without") == 0
    assert export(*options, "--knowledge", tmp_path / "graph", rows=rows, output="with") == 0
    (tmp_path / "graph").rename(tmp_path / "moved")  # the bundle carries its own copy

    without, knowing = Classifier(tmp_path / "without"), Classifier(tmp_path / "with")
    assert sum(without.classify(text).label == kind for text, kind in unseen.items()) == 4
    assert {text: knowing.classify(text).label for text in unseen} == unseen
    assert sum(knowing.explain(text).knowledge[0].effect for text in ("この羊です。", "この笛です。")) > 2
    assert knowing.model.bundle.provenance["figures"]["largest_probability_gap"] < 1e-5


@pytest.mark.parametrize(
    ("options", "rows", "message"),
    [
        ([], ROWS[:9], "at least 10 different texts, and there are 9"),
        ([], [(text, "猫") for text, _ in ROWS], "every text has the label 猫"),
        ([], [(text, text) for text, _ in ROWS], "48 labels for 48 texts"),
        ([], [*ROWS, ("猫", "")], "row 50: column 'label' is empty"),
        (["--window", 200], ROWS, "reads at most 128 tokens"),
        (["--layers", 3], ROWS, "--layers is 3, and"),
        (["--linking", "plain"], ROWS, "--linking needs --knowledge"),
    ],
)
def test_refusals_write_nothing(export, tmp_path, capsys, options, rows, message):
    assert export(*options, rows=rows) == 1
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["texts.csv"]


def test_a_graph_that_no_text_names_is_refused(export, tiny_knowledge, capsys):
    assert export("--knowledge", tiny_knowledge, rows=[(f"{n}回走る。", "ab"[n % 2]) for n in range(12)]) == 1
    assert "no training text names an entity" in capsys.readouterr().err


@pytest.mark.parametrize("seed", range(5))
def test_every_label_is_trained_on_and_no_text_is_on_both_sides(seed):
    rows = [LabelledText("", text, label) for text, label in [*ROWS, *ROWS[::3], ("馬が走る。", "馬")]]
    split = TextData(Path("texts.csv"), random.Random(seed).sample(rows, len(rows))).split(seed)
    assert {row.text for row in split.train}.isdisjoint(row.text for row in split.valid)
    assert ({row.label for row in split.train}, {row.label for row in split.valid}) == (set("猫犬鳥馬"), set("猫犬鳥"))
    assert len(split.train) + len(split.valid) == len(rows)
