"""The whole recipe, on tiny teachers and a few lines of each kind of data."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest

from konkyo import Explainer, KonkyoError
from konkyo.pairs.scorers.phrase_model import PhraseModel
from konkyo_export.default import build
from konkyo_export.default.corpora import FILES, Corpora
from konkyo_export.phrase.network import Shape
from konkyo_export.phrase.training import Schedule

PAIRS = Path(__file__).parents[3] / "models/pairs"
CAPTIONS = [f"{who}が{where}を走っています。" for who in "猫犬馬" for where in ("庭", "公園", "道路")]
GSD = "# text = 猫が走る\n" + "".join(
    f"1\t{word}\t_\t_\t_\t_\t_\t_\t_\tBunsetuBILabel={label}\n"
    for word, label in (("猫", "B"), ("が", "I"), ("走る", "B"))
)
MEANINGS = "same", "a_says_more", "b_says_more", "conflict"
ENTAILMENTS = "entailment", "neutral", "contradiction"


def rows(labels, count=60, name="番"):
    """Pairs with every column that any of the data sets has."""
    for n in range(count):
        a, b = f"{n}{name}の{CAPTIONS[n % 9]}", f"{n}{name}の{CAPTIONS[(n + n % 2) % 9]}"
        split = {"split": ("train", "train", "train", "dev", "val")[n % 5], "group": n, "yjcaptions_id": f"{n}-0"}
        texts = {"a": a, "b": b, "sentence1": a, "sentence2": b, "text": a, "english": "x" * n}
        yield texts | split | {"label": labels[n % len(labels)], "context": "どこ", "title": "動物"}


def content(name):
    if FILES[name].endswith(".json"):
        labels = ENTAILMENTS if name == "jnli" else (5, 2.2)
        return "".join(json.dumps(row) + "\n" for row in rows(labels, name=name))
    fixed = {
        "janli": "sentence_A_Ja\tsentence_B_Ja\tentailment_label_Ja\theuristics\tsemtag\n"
        "猫が追う\t猫を追う\tno\t\tpassive\n",
        "paws": "猫が家で寝ています。\t犬\t0\n猫です。\t猫だ。\t1\nNS\tNS\t1\n",
        "gsd": GSD,
        "synonyms": "000001,1,0,1,0,0,0,(),曖昧,,\n",
        "antonyms": "a\tb\n低い\t高い\n",
        "edict": "事 [こと] /(n) (1) thing/matter/(n) (2) event/(P)/\n",
    }
    labels = ENTAILMENTS if name in ("jsem", "jnli_neg", "jsnli") else ["not_same"] if name == "jcm" else MEANINGS
    table = list(rows(labels))
    return fixed.get(name) or "".join("\t".join(map(str, row)) + "\n" for row in [table[0], *map(dict.values, table)])


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipe")
    for name, place in FILES.items():
        path = folder / "data" / place
        path.parent.mkdir(parents=True, exist_ok=True)
        data = content(name).encode("euc_jp" if name == "edict" else "utf-8")
        path.write_bytes(gzip.compress(data) if place.endswith(".gz") else data)
    (folder / "pairs").mkdir()
    for name, count in {
        "public.tsv": 60,
        "rules.tsv": 60,
        "nouns.txt": 5,
        "verbs.txt": 5,
        "adjectives.txt": 5,
        "others.txt": 2,
    }.items():
        lines = (PAIRS / name).read_text(encoding="utf-8").splitlines(keepends=True)
        (folder / "pairs" / name).write_text("".join(lines[:count]), encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def run(inputs, tiny_encoder):
    teacher = str(tiny_encoder())
    schedule = Schedule(steps=4, batch_size=16)
    recipe = build.Recipe(400, (teacher, teacher), Shape(vector=16, width=32), schedule, schedule)
    return lambda output: build.build_default(inputs / "data", inputs / "pairs", output, inputs / "work", recipe)


def test_the_recipe_writes_a_bundle_that_agrees_with_pytorch(run, tmp_path):
    run(tmp_path / "bundle")
    explainer = Explainer(tmp_path / "bundle")
    assert explainer.model.bundle.provenance["gap"] < 1e-4
    assert [span.text for span in explainer.split(CAPTIONS[0])] == ["猫が", "庭を", "走っています。"]
    assert explainer.explain(CAPTIONS[0], CAPTIONS[0]).meaning == "same"
    assert "| JSTS, band AUC |" in (tmp_path / "bundle/README.md").read_text(encoding="utf-8")


def test_a_bundle_that_disagrees_is_not_written(run, tmp_path, monkeypatch):
    monkeypatch.setattr(PhraseModel, "score", lambda _, questions: [np.zeros((1, 6)) for _ in questions])
    with pytest.raises(KonkyoError, match="differ from PyTorch's"):
        run(tmp_path / "bundle")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", ["asdc", "jsem", "jcm", "jsts", "jnli", "styles"])
def test_no_text_that_measures_is_trained_on(inputs, name):
    read = getattr(Corpora(inputs / "data"), name)
    training, measuring = ({example.a for example in read(part)} for part in ("training", "set-aside"))
    assert training and measuring
    assert training.isdisjoint(measuring)


def test_missing_data_is_named(tmp_path):
    with pytest.raises(KonkyoError, match="lacks asdc/contrast"):
        build.build_default(tmp_path, tmp_path, tmp_path / "bundle", tmp_path / "work")
