"""Bundles of format 1, as release 0.1.0 wrote them with tiny random weights, and the answers that it gave."""

import json
import subprocess
import zipfile
from pathlib import Path

import pytest

from konkyo import Classifier, Explainer
from konkyo.inference.bundle import open_bundle
from konkyo.knowledge.entities import FILE, Entities
from konkyo.knowledge.linking import Linker

ROOT = Path(__file__).parents[3]
RELEASE = "ccfbfe4bdda765b63593b24d35bdfbd55a1eb703"


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format-1")
    zipfile.ZipFile(ROOT / "tests/stored/format-1.zip").extractall(folder)
    return folder, json.loads((folder / "answers.json").read_bytes())


@pytest.mark.parametrize("kind", ["phrase", "cross-encoder", "cross-encoder-with-knowledge", "bi-encoder"])
def test_a_pair_model_gives_the_same_answer_and_a_meaning_that_it_can_know(stored, kind):
    folder, answers = stored
    then = answers[kind]
    now = Explainer(folder / kind).explain(then["a"], then["b"])
    assert (now.label, now.probability) == (then["label"], pytest.approx(then["probability"], abs=1e-4))
    assert [item.effect for item in now.evidence] == pytest.approx([e["effect"] for e in then["evidence"]], abs=1e-3)
    assert now.meaning == ("same" if now.label == "similar" else "different")
    assert now.meanings["same"] + now.meanings["different"] == pytest.approx(1)


@pytest.mark.parametrize("kind", ["classifier", "classifier-with-knowledge"])
def test_a_classifier_gives_the_same_answer(stored, kind):
    folder, answers = stored
    then = answers[kind]
    now = Classifier(folder / kind).explain(then["text"])
    assert now.probabilities == pytest.approx(then["probabilities"], abs=1e-4)
    assert [item.text for item in now.evidence] == [item["text"] for item in then["evidence"]]


def test_linked_entities_have_the_same_effects(stored):
    folder, answers = stored
    pair, text = answers["cross-encoder-with-knowledge"], answers["classifier-with-knowledge"]
    now = [
        *Explainer(folder / "cross-encoder-with-knowledge").explain(pair["a"], pair["b"]).knowledge,
        *Classifier(folder / "classifier-with-knowledge").explain(text["text"]).knowledge,
    ]
    then = pair["knowledge"] + text["knowledge"]
    assert [item.entity for item in now] == [item["entity"] for item in then] == ["cat", "dog", "park", "cat", "park"]
    assert [item.effect for item in now] == pytest.approx([item["effect"] for item in then], abs=1e-4)


def test_a_knowledge_graph_links_the_same_words(stored):
    folder, answers = stored
    then = answers["classifier-with-knowledge"]
    linker = Linker(Entities(open_bundle(folder / "knowledge", "knowledge").path(FILE)), "context")
    found = [(link.start, link.end) for link in linker(then["text"])]
    assert found == [(item["start"], item["end"]) for item in then["knowledge"]]


def test_the_first_default_model_gives_its_stored_scores(tmp_path):
    archive = tmp_path / "default.zip"
    command = ["git", "archive", "-0", "-o", archive, f"{RELEASE}:models/default"]
    if subprocess.run(command, cwd=ROOT, capture_output=True, check=False).returncode:
        pytest.skip("the release is not in this clone's history")
    zipfile.ZipFile(archive).extractall(tmp_path / "default")
    explainer = Explainer(tmp_path / "default")
    references = explainer.model.bundle.references
    found = [explainer.score(row["a"], row["b"]) for row in references]
    assert found == pytest.approx([row["probability"] for row in references], abs=1e-3)
    assert explainer.explain("会費は500円です。", "会費は800円です。").meaning == "different"
