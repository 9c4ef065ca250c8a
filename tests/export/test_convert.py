import json
import math
import shutil

import pytest
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from konkyo import Explainer
from konkyo.errors import InputError
from konkyo_export.checkpoints.loading import load_embedder

# Of unlike lengths, so that their batch is padded.
PAIRS = [("猫が庭を走る。", "犬が公園にいます。"), ("赤い車", "青い車"), ("猫が庭を走る。" * 2, "鳥が家で寝る。")]
NLI = ["contradiction", "neutral", "entailment"]
PLAIN = ["similar", "dissimilar"]
RELATIVE_POSITIONS = {  # as in mDeBERTa
    "relative_attention": True,
    "position_buckets": 16,
    "pos_att_type": ["p2c", "c2p"],
    "share_att_key": True,
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
}


@pytest.fixture(scope="module")
def embedder(tiny_encoder):
    return tiny_encoder()


@pytest.fixture
def bi_encoder(tiny_encoder, tmp_path):
    def make(*kind):
        model = load_embedder(str(tiny_encoder(*kind)))
        model.max_seq_length = 100
        model.save(str(tmp_path / "bi-encoder"), create_model_card=False)
        return tmp_path / "bi-encoder"

    return make


def scores(folder):
    return list(Explainer(folder, "cpu", 1).score_many(PAIRS))


def amend(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes), encoding="utf-8")


@pytest.mark.parametrize(
    ("architecture", "pieces", "labels", "problem", "options", "read"),
    [
        ("bert", "unigram", PLAIN, None, [], lambda x: x.softmax(-1)[0]),
        ("bert", "ipadic", ["LABEL_0"], "regression", ["--similar-from", 0.5], lambda x: (x[0] - 0.5).sigmoid()),
        ("xlm-roberta", "unigram", NLI, None, ["--similar-label", "entailment"], lambda x: x.softmax(-1)[2]),
        ("modernbert", "unigram", NLI, None, ["--similar-label", 1], lambda x: x.softmax(-1)[1]),
        ("bert", "wordpiece", ["rude", "duplicate"], "multi_label_classification", [], lambda x: x[1].sigmoid()),
    ],
)
def test_a_pair_classifier_matches_pytorch(
    convert, tiny_encoder, embedder, tmp_path, architecture, pieces, labels, problem, options, read
):
    folder = tiny_encoder(architecture, pieces, labels, problem_type=problem)
    assert convert(folder, "--embedder", embedder, *options) == 0
    model, tokenizer = AutoModelForSequenceClassification.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    with torch.inference_mode():
        expected = [read(model(**tokenizer(a, b, return_tensors="pt")).logits[0]).item() for a, b in PAIRS]
    assert scores(tmp_path / "bundle") == pytest.approx(expected, abs=1e-4)
    assert max(expected) - min(expected) > 1e-3
    for path in (tmp_path / "bundle").iterdir():
        assert [text for text in (folder.parent.name, "site-packages") if text.encode() in path.read_bytes()] == []


@pytest.mark.parametrize(("architecture", "settings"), [("bert", {}), ("deberta-v2", RELATIVE_POSITIONS)])
def test_an_entailment_model_gives_meanings_from_its_two_directions(
    convert, tiny_encoder, tmp_path, monkeypatch, architecture, settings
):
    monkeypatch.setattr("konkyo.pairs.model.find_amendments", lambda *_: [])  # they would overrule a random model
    folder = tiny_encoder(architecture, "wordpiece", [label.upper() for label in NLI], **settings)
    assert convert(folder) == 0
    model, tokenizer = AutoModelForSequenceClassification.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    explainer = Explainer(tmp_path / "bundle", "cpu", 1)
    for (a, b), verdict in zip(PAIRS, explainer.judge_many(PAIRS), strict=True):
        with torch.inference_mode():
            logits = model(**tokenizer([a, b], [b, a], return_tensors="pt")).logits
        (denies, leaves, entails), (denied, left, entailed) = logits.softmax(-1).tolist()
        expected = {
            "same": entails * entailed,
            "a_says_more": entails * left,
            "b_says_more": leaves * entailed,
            "conflict": 1 - (1 - denies) * (1 - denied),
            "different": leaves * left,
        }
        assert verdict.meanings == pytest.approx(expected, abs=1e-4)
        assert verdict.probability == pytest.approx(expected["same"], abs=1e-4)
    there, back = explainer.explain("猫が走る。", "犬が走る。"), explainer.explain("犬が走る。", "猫が走る。")
    assert [item.effect for item in there.evidence] == pytest.approx([item.effect for item in back.evidence], abs=1e-4)


def test_a_cross_encoder_matches_sentence_transformers(convert, tiny_encoder, embedder, tmp_path):
    model = CrossEncoder(str(tiny_encoder(pieces="wordpiece", labels=["LABEL_0"])), local_files_only=True)
    model.save(str(tmp_path / "cross"), create_model_card=False)
    assert convert(tmp_path / "cross", "--embedder", embedder) == 0
    assert scores(tmp_path / "bundle") == pytest.approx(model.predict(PAIRS).tolist(), abs=1e-4)


@pytest.mark.parametrize("kind", [("bert", "unidic_lite"), ("xlm-roberta", "unigram"), ("modernbert", "unigram")])
def test_a_bi_encoders_cosine_is_explained(convert, bi_encoder, tmp_path, kind):
    folder = bi_encoder(*kind)
    assert convert(folder, "--similar-from", 0.9) == 0
    model = SentenceTransformer(str(folder), local_files_only=True)
    model.tokenizer.model_input_names = ["input_ids", "attention_mask"]  # ModernBERT takes no segment ids

    def cosine(a, b):
        return model.similarity(model.encode(a), model.encode(b)).item()

    expected = [1 / (1 + math.exp(-20 * (cosine(a, b) - 0.9))) for a, b in PAIRS]
    assert scores(tmp_path / "bundle") == pytest.approx(expected, abs=1e-4)
    explainer = Explainer(tmp_path / "bundle", "cpu", 1)
    [item] = explainer.explain("猫が", "鳥を", "paper").evidence
    assert item.effect == pytest.approx(20 * (cosine("猫が", "鳥を") - 1), abs=1e-3)
    with pytest.raises(InputError, match="this model reads at most 100"):
        explainer.score("猫、" * 55, "猫")


def test_a_bi_encoder_gets_a_boundary_of_its_own(convert, bi_encoder, tmp_path, capsys):
    assert convert(bi_encoder()) == 0
    boundary = Explainer(tmp_path / "bundle").model.scorer.boundary
    assert 0 < boundary < 1
    assert f"similar from a cosine of {boundary:g}," in capsys.readouterr().out


@pytest.mark.parametrize(
    ("settings", "options", "message"),
    [
        ({"labels": ["LABEL_0", "LABEL_1"]}, [], "means similar (LABEL_0, LABEL_1): name one"),
        ({"labels": NLI[1:]}, [], "name one with --similar-label"),
        ({"labels": ["toxic"]}, [], "name one with --similar-label"),
        ({"labels": PLAIN}, ["--mecab-dictionary", "ipadic"], "does not apply, as the model does not use MeCab"),
        ({"labels": NLI}, ["--similar-label", "3"], "--similar-label 3 is not one of the labels"),
        ({"labels": ["LABEL_0"], "problem_type": "regression"}, [], "gives a score and no probability"),
        ({"labels": PLAIN}, ["--similar-from", "1"], "--similar-from does not apply"),
        ({"labels": PLAIN, "sbert_ce_default_activation_function": "torch.nn.Tanh"}, [], "ends in torch.nn.Tanh"),
        ({"labels": PLAIN, "architecture": "electra"}, [], "unsupported kind of model, electra"),
        ({"labels": PLAIN, "auto_map": {"AutoModel": "own.Model"}}, [], "needs code of its own (auto_map)"),
        ({}, [], "(BertModel) is neither a sequence classifier nor a sentence-transformers bi-encoder"),
    ],
)
def test_what_is_not_plain_is_refused(refusal, tiny_encoder, embedder, settings, options, message):
    assert message in refusal(tiny_encoder(**settings), "--embedder", embedder, *options)


def test_a_classifier_without_its_head_is_refused(refusal, embedder, tmp_path):
    folder = shutil.copytree(embedder, tmp_path / "headless")
    amend(folder / "config.json", architectures=["BertForSequenceClassification"])
    assert "has no weights for classifier.bias" in refusal(folder, "--similar-label", 1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"similarity_fn_name": "dot"}, "compares vectors by dot"),
        ({"prompts": {"query": "query: "}, "default_prompt_name": "query"}, "a default prompt"),
    ],
)
def test_a_bi_encoder_that_is_more_than_a_cosine_is_refused(refusal, bi_encoder, changes, message):
    folder = bi_encoder()
    amend(folder / "config_sentence_transformers.json", **changes)
    assert message in refusal(folder)


def test_a_bi_encoder_is_no_classifier(refusal, bi_encoder):
    folder = bi_encoder()
    assert "is a sentence-transformers model, which compares two texts" in refusal(folder, "--task", "classifier")
    assert "--window is for a classifier of single texts" in refusal(folder, "--window", 64)


def test_code_in_a_models_folder_never_runs(refusal, bi_encoder, tiny_encoder, tmp_path):
    folder = bi_encoder()
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()\nPooling = None\n", encoding="utf-8")
    modules = json.loads((folder / "modules.json").read_bytes())
    modules[1]["type"] = "own.Pooling"
    (folder / "modules.json").write_text(json.dumps(modules), encoding="utf-8")
    for words in ([folder], [tiny_encoder(labels=PLAIN), "--embedder", folder]):
        assert refusal(*words).endswith("needs code of its own (own.Pooling), which konkyo never runs")
    assert not (tmp_path / "ran").exists()
