"""Tiny models with random weights, made here so that no test downloads anything."""

import os
import string
from pathlib import Path

import pytest

os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")

CHARACTERS = (
    string.ascii_letters
    + string.digits
    + string.punctuation
    + "".join(map(chr, [*range(ord("ぁ"), ord("ん") + 1), *range(ord("ァ"), ord("ン") + 1)]))
    + "ー。、猫犬鳥魚馬庭公園道路走歩寝食赤青白黒車家株"
)
# が庭 straddles two bunsetsu, and ▁猫 holds the mark of a word's start.
LONG_PIECES = ["▁", "▁猫", "▁USB", "が庭", "公園", "走る", "います"]


def unigram_tokenizer():
    """Built like the multilingual MiniLM's: its special tokens are pieces too, and it gives no segment ids."""
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
    from transformers import PreTrainedTokenizerFast

    special = {
        "cls_token": "<s>",
        "pad_token": "<pad>",
        "sep_token": "</s>",
        "unk_token": "<unk>",
        "mask_token": "<mask>",
    }
    pieces = [(piece, 0.0) for piece in special.values()] + [(piece, -5.0) for piece in [*LONG_PIECES, *CHARACTERS]]
    backend = Tokenizer(models.Unigram(pieces, unk_id=3))
    backend.normalizer = normalizers.NFKC()
    backend.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    backend.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>", pair="<s> $A </s> </s> $B </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    backend.enable_truncation(8)  # MiniLM's file has both switched on
    backend.enable_padding(pad_id=1, pad_token="<pad>")
    return PreTrainedTokenizerFast(tokenizer_object=backend, **special)


def wordpiece_tokenizer(folder):
    from transformers import BertTokenizerFast

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *CHARACTERS, *(f"##{c}" for c in CHARACTERS)]
    (folder / "vocab.txt").write_text("\n".join(pieces), encoding="utf-8")
    return BertTokenizerFast(str(folder / "vocab.txt"), do_lower_case=False)


def mecab_tokenizer(folder, dictionary):
    from transformers import BertJapaneseTokenizer

    wordpiece_tokenizer(folder)
    options = None if dictionary == "unnamed" else {"mecab_dic": dictionary}
    return BertJapaneseTokenizer(str(folder / "vocab.txt"), word_tokenizer_type="mecab", mecab_kwargs=options)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """Makes the folder of a two-layer encoder that reads 128 tokens: a classifier, if it is given `labels`.

    `pieces` is unigram, wordpiece, a MeCab dictionary, or unnamed for MeCab without one.
    """

    def make(architecture="bert", pieces="unigram", labels=(), **settings) -> Path:
        import torch
        from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification

        folder = tmp_path_factory.mktemp("encoder") / f"tiny-{architecture}"
        folder.mkdir()
        if pieces == "unigram":
            tokenizer = unigram_tokenizer()
        else:
            tokenizer = wordpiece_tokenizer(folder) if pieces == "wordpiece" else mecab_tokenizer(folder, pieces)
        if architecture == "modernbert":
            settings["local_attention"] = 8
        else:
            settings["type_vocab_size"] = {"bert": 2, "deberta-v2": 0}.get(architecture, 1)
        if labels:
            settings["id2label"] = dict(enumerate(labels))
        config = AutoConfig.for_model(
            architecture,
            vocab_size=len(tokenizer),
            hidden_size=32,
            num_hidden_layers=2,
            num_attention_heads=2,
            intermediate_size=64,
            max_position_embeddings=130 if "roberta" in architecture else 128,
            pad_token_id=tokenizer.pad_token_id,
            initializer_range=0.2,  # large enough for every token to move the score
            **settings,
        )
        torch.manual_seed(0)
        (AutoModelForSequenceClassification if labels else AutoModel).from_config(config).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder

    return make


@pytest.fixture(scope="session")
def tiny_pair_models(tiny_encoder):
    """Makes an untrained cross-encoder, its tokenizer and a Sentence-BERT."""

    def make(architecture="bert", pieces="unigram"):
        from konkyo_export.checkpoints import loading, tokenizing

        folder = str(tiny_encoder(architecture, pieces))
        model, tokenizer = loading.load_base(folder, ["dissimilar", "similar"]), loading.load_tokenizer(folder)
        tokenizing.mark_segments(model, tokenizer)
        return model, tokenizer, loading.load_embedder(folder)

    return make


@pytest.fixture(scope="session")
def cross_encoder_models(tiny_pair_models):
    """The PyTorch models behind `cross_encoder_bundle`."""
    return tiny_pair_models()


@pytest.fixture(scope="session")
def cross_encoder_bundle(cross_encoder_models, tmp_path_factory) -> Path:
    """The folder of a real cross-encoder bundle with random weights and a window of 128 tokens. Do not change it."""
    from konkyo_export.bundles.transformers import write_pair_bundle

    folder = tmp_path_factory.mktemp("bundle") / "tiny"
    write_pair_bundle(folder, *cross_encoder_models, test=[], provenance={})
    return folder


@pytest.fixture(scope="session")
def tiny_classifier(tiny_encoder, tmp_path_factory):
    """Makes the bundle of an untrained classifier of 猫, 犬 and 鳥 that reads 32 tokens at a time, and its source."""

    def make(architecture="bert", pieces="unigram", knowledge=None, seed=0):
        import torch

        from konkyo.inference.head import ClassifierHead
        from konkyo_export.bundles.checking import TorchClassifier
        from konkyo_export.bundles.transformers import write_classifier_bundle
        from konkyo_export.checkpoints import injection, loading

        base, labels = str(tiny_encoder(architecture, pieces)), ["猫", "犬", "鳥"]
        torch.manual_seed(seed)
        model = loading.load_base(base, labels)
        if knowledge:
            knowledge = injection.Knowledge.open(knowledge)
            injection.inject(model, knowledge)
        source = TorchClassifier(model, loading.load_tokenizer(base), labels, ClassifierHead(), 32, knowledge)
        folder = tmp_path_factory.mktemp("bundle") / "animals"
        write_classifier_bundle(folder, source, [], {})
        return folder, source

    return make


@pytest.fixture(scope="session")
def classifier_bundle(tiny_classifier) -> Path:
    """The folder of a real classifier's bundle with random weights. Do not change it."""
    return tiny_classifier()[0]


@pytest.fixture(scope="session")
def tiny_knowledge(tmp_path_factory) -> Path:
    """A graph's folder. マウス is an animal or a device, and 公園 has nothing to do with either."""
    import numpy as np

    from konkyo_export.knowledge.build import write_knowledge
    from konkyo_export.knowledge.tables import Entity

    rows = [
        (Entity("cat", ["猫", "ネコ"], "猫 (is_a 動物)"), [1, 0.1, 0, 0]),
        (Entity("dog", ["犬"], "犬 (is_a 動物)"), [1, -0.1, 0, 0]),
        (Entity("pointer", ["マウス"], "マウス (is_a 機器)"), [0, 0, 1, 0.1]),
        (Entity("mouse", ["鼠", "マウス"], "鼠 (is_a 動物)"), [1, 0, 0, 0.1]),
        (Entity("computer", ["パソコン", "PC"], "パソコン (is_a 機器)"), [0, 0, 1, -0.1]),
        (Entity("park", ["公園"], "公園 (is_a 場所)"), [0, 1, 0, 0]),
        (Entity("national park", ["国立公園"], "国立公園 (is_a 公園)"), [0, 1, 0, 0.1]),
    ]
    entities, vectors = zip(*rows, strict=True)
    folder = tmp_path_factory.mktemp("knowledge") / "things"
    write_knowledge(folder, entities, np.array(vectors, np.float32), {"graph": {}})
    return folder


@pytest.fixture(scope="session")
def knowledge_classifier_bundle(tiny_classifier, tiny_knowledge) -> Path:
    """As `classifier_bundle`, with `tiny_knowledge` and other weights."""
    return tiny_classifier(knowledge=tiny_knowledge, seed=1)[0]


@pytest.fixture(scope="session")
def knowledge_pair_bundle(tiny_pair_models, tiny_knowledge, tmp_path_factory) -> Path:
    """As `cross_encoder_bundle`, with `tiny_knowledge`."""
    from konkyo_export.bundles.transformers import write_pair_bundle
    from konkyo_export.checkpoints.injection import Knowledge, inject

    models, knowledge = tiny_pair_models(), Knowledge.open(tiny_knowledge)
    inject(models[0], knowledge)
    folder = tmp_path_factory.mktemp("bundle") / "knowing"
    write_pair_bundle(folder, *models, test=[], provenance={}, knowledge=knowledge)
    return folder
