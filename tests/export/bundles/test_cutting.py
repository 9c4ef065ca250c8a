import json

import onnx
import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import PreTrainedTokenizerFast

from konkyo import Classifier, Explainer
from konkyo_export.bundles import cutting
from konkyo_export.checkpoints import loading, vocabulary
from konkyo_export.cli import main

SPECIAL = {"cls_token": "<s>", "pad_token": "<pad>", "sep_token": "</s>", "unk_token": "<unk>", "mask_token": "<mask>"}
WORDS = ["zqx", "公園", "battery", "qxzq", "사랑", "학교", "我们", "мир"]  # by frequency
CHARACTERS = sorted(set("".join(WORDS)))
PAIRS = [("猫が庭を走る。", "犬が公園にいます。"), ("赤い車", "青い車"), ("USBの車", "鳥が家で寝る。")]


def multilingual(kind):
    """Its mask token comes last, as MiniLM's does, so that trimming moves it."""
    *first, mask = SPECIAL.values()
    if kind == "unigram":
        pieces = [*first, *WORDS, *CHARACTERS, mask]
        backend = Tokenizer(models.Unigram([(piece, -1 - rank / 100) for rank, piece in enumerate(pieces)], 3))
    else:
        pieces = [*first, *WORDS, *CHARACTERS, *(f"##{character}" for character in CHARACTERS), mask]
        backend = Tokenizer(models.WordPiece({piece: rank for rank, piece in enumerate(pieces)}, unk_token="<unk>"))
    backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    backend.post_processor = processors.BertProcessing((mask, len(pieces) - 1), ("<s>", 0))
    return PreTrainedTokenizerFast(tokenizer_object=backend, **SPECIAL)


@pytest.mark.parametrize("kind", ["unigram", "wordpiece"])
def test_trimming_keeps_japanese_english_and_what_several_texts_use(monkeypatch, kind):
    monkeypatch.setattr(vocabulary, "SMALL_VOCABULARY", 10)
    monkeypatch.setattr(vocabulary, "COMMON_LATIN_PIECES", 1)
    whole = multilingual(kind)
    trimmed, old_ids = vocabulary.trim(whole, ["사랑 a", "사랑 b", "사랑 학교", *["мир"] * 3])
    assert [word for word in WORDS if word in trimmed.get_vocab()] == ["zqx", "公園", "battery", "사랑"]
    assert [old_ids[number] for number in trimmed("公園 사랑")["input_ids"]] == whole("公園 사랑")["input_ids"]
    assert old_ids[trimmed.mask_token_id] == whole.mask_token_id != trimmed.mask_token_id
    assert [piece.removeprefix("##") for piece in trimmed.tokenize("학교 我们")] == list("학교我们")


def test_a_small_vocabulary_stays_whole():
    trimmed, _ = vocabulary.trim(multilingual("unigram"), [])
    assert set(WORDS) <= trimmed.get_vocab().keys()


@pytest.fixture(scope="module")
def checkpoint(tiny_encoder):
    return tiny_encoder(labels=["dissimilar", "similar"])


@pytest.fixture(scope="module")
def bundles(checkpoint, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundles")
    assert main(["convert", str(checkpoint), "-o", str(folder / "cut")]) == 0
    assert main(["convert", str(checkpoint), "-o", str(folder / "uncut"), "--uncut"]) == 0
    return folder / "cut", folder / "uncut"


def test_a_cut_bundle_is_near_the_uncut_one_in_8_bits(bundles):
    cut, uncut = (list(Explainer(folder).score_many(PAIRS)) for folder in bundles)
    assert cut == pytest.approx(uncut, abs=0.01)
    assert cut != uncut
    weights = onnx.load(bundles[0] / "classifier.onnx").graph.initializer
    assert sum(tensor.data_type == onnx.TensorProto.INT8 for tensor in weights) == 10  # the table, 2 × 4, the pooler
    assert json.loads((bundles[0] / "manifest.json").read_bytes())["format"] == 2  # which version 0.1 refuses


def test_a_cut_score_does_not_depend_on_its_batch(bundles):
    explainer = Explainer(bundles[0])
    assert list(explainer.score_many(PAIRS)) == pytest.approx([explainer.score(*pair) for pair in PAIRS], abs=1e-6)


def test_characters_that_the_base_never_knew_are_told_apart(bundles):
    pairs = [("鰯を食べる。", f"{fish}を食べる。") for fish in "鰯鰐🐟"]
    cut, uncut = ({round(score, 5) for score in Explainer(folder).score_many(pairs)} for folder in bundles)
    assert (len(cut), len(uncut)) == (3, 1)
    evidence = Explainer(bundles[0]).explain("鰯が鰐を見る。", "鰯が鰐を見る。").evidence
    assert [item.a.text for item in evidence] == ["鰯が", "鰐を", "見る。"]


def test_a_cut_classifier_explains_unknown_characters(checkpoint, tmp_path):
    assert main(["convert", str(checkpoint), "--task", "classifier", "-o", str(tmp_path / "bundle")]) == 0
    evidence = Classifier(tmp_path / "bundle").explain("鰯が鰐を見る。", "attention").evidence
    assert {"鰯", "鰐"} <= {item.text for item in evidence}


def test_a_cut_that_changes_the_answers_is_refused_and_leaves_the_model(checkpoint, monkeypatch):
    model, tokenizer = loading.load_classifier(str(checkpoint)), loading.load_tokenizer(str(checkpoint))
    before = {name: weights.clone() for name, weights in model.state_dict().items()}
    figures = cutting.cut_classifier(model, tokenizer, [], PAIRS).figures
    assert 0 < figures["change_in_a_probability"]["largest"] < 0.01
    monkeypatch.setattr(cutting, "LARGEST_STEP", 1)
    with pytest.raises(cutting.ExportError, match=r"changes a probability by .* with --uncut"):
        cutting.cut_classifier(model, tokenizer, [], PAIRS)
    assert all(torch.equal(weights, before[name]) for name, weights in model.state_dict().items())
