"""Compares a drafted bundle with the PyTorch models, through the runtime's own tokenizing and scoring."""

import itertools
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from konkyo.classification.model import ClassifierModel
from konkyo.classification.ngrams import NgramModel, NgramReading
from konkyo.classification.reading import Reading, inputs
from konkyo.core.arrays import probability
from konkyo.inference.head import ClassifierHead
from konkyo.inference.masking import Masker, is_entity
from konkyo.inference.transformer import pad
from konkyo.pairs.pair import Mask
from konkyo.pairs.scorers.encoders import BiEncoder, CrossEncoder, SentenceBert
from konkyo_export.bundles.writing import check_agreement
from konkyo_export.checkpoints.injection import Knowledge
from konkyo_export.errors import ExportError

MOST_CHECKED_PAIRS = 200
MOST_CHECKED_WINDOWS = 100
LONG_TOKENS = 320  # past the reach of ModernBERT's local attention

# Their scores go into the manifest, where a user's own texts must not.
REFERENCE_PAIRS = (
    ("犬が公園を走っています。", "公園で犬が駆けています。"),
    ("女性が台所で野菜を切っています。", "男性が台所で皿を洗っています。"),
    ("この電池は8時間使えます。", "この電池は12時間使えます。"),
)
REFERENCE_TEXTS = [a for a, _ in REFERENCE_PAIRS]
# Where two tokenizers are likeliest to part.
AWKWARD_PAIR = (" ﾊﾞｯﾃﾘｰは ＵＳＢ Type-Cで\n充電する。", "㈱𠮷田の🎧を　買う。 ")


@dataclass(frozen=True)
class TorchClassifier:
    """A transformers sequence classifier, which reads `window` tokens at a time."""

    model: Any
    tokenizer: Any
    labels: Sequence[str]
    head: ClassifierHead
    window: int
    knowledge: Knowledge | None = None
    ngrams: NgramModel | None = None


def outputs(scorer: CrossEncoder | BiEncoder, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
    """For each pair, the log-odds of similar and then any probabilities of the meanings."""
    return [answer.ravel().tolist() for answer in scorer.score_texts([(a, b, [Mask()]) for a, b in pairs])]


def probabilities(scorer: CrossEncoder | BiEncoder, pairs: Sequence[tuple[str, str]]) -> list[float]:
    return [probability(output[0]) for output in outputs(scorer, pairs)]


def pair_references(scorer: CrossEncoder | BiEncoder) -> list[dict[str, Any]]:
    scores = zip(REFERENCE_PAIRS, probabilities(scorer, REFERENCE_PAIRS), strict=True)
    return [{"a": a, "b": b, "probability": score} for (a, b), score in scores]


def text_references(classifier: ClassifierModel) -> list[dict[str, Any]]:
    results = map(classifier.result, classifier.read(REFERENCE_TEXTS))
    return [{"text": result.text, "probabilities": result.probabilities} for result in results]


def check_cross_encoder(scorer: CrossEncoder, model: Any, tokenizer: Any, pairs: Sequence[tuple[str, str]]) -> float:
    """The largest gap in probability. Any difference in token ids is an error, as is a gap past the tolerance."""
    masker, head = scorer.classifier.masker(), scorer.head
    pairs = [*_checked(pairs, tokenizer), _long_pair(masker)]

    def chances(a: str, b: str) -> torch.Tensor:
        tensors = tokenizer(a, b, return_tensors="pt")
        tokens = masker.pair(a, b)
        _check_ids(tokens.ids, tensors["input_ids"][0].tolist(), f"{a!r} and {b!r}")
        if any(map(is_entity, tokens.ids)):  # only the runtime can link them
            tensors = {name: torch.from_numpy(values) for name, values in pad([tokens], masker.template.pad).items()}
        if not hasattr(model.config, "type_vocab_size"):
            tensors.pop("token_type_ids", None)
        with torch.inference_mode():
            logits: torch.Tensor = model.eval()(**tensors).logits[0]
        return logits.softmax(-1) if head.softmax else (head.scale * (logits - head.boundary)).sigmoid()

    expected = []
    for a, b in pairs:
        backwards = float(chances(b, a)[head.similar]) if head.entailment else 1.0
        expected.append(float(chances(a, b)[head.similar]) * backwards)
    return check_agreement(expected, probabilities(scorer, pairs))


def check_classifier(classifier: ClassifierModel, source: TorchClassifier, readings: Iterator[Reading]) -> float:
    """The largest gap in probability, on texts of our own, the first of `readings`, and as many more as fit."""
    long_text = REFERENCE_TEXTS[0] * (LONG_TOKENS // 8)
    checked = [*classifier.read([*REFERENCE_TEXTS, *AWKWARD_PAIR, long_text]), *itertools.islice(readings, 1)]
    room = MOST_CHECKED_WINDOWS
    for reading in readings:
        room -= len(reading.windows)
        if room < 0:
            break
        checked.append(reading)
    expected: list[float] = []
    found: list[float] = []
    for reading in checked:
        expected += _pytorch_probabilities(source, reading)
        found += classifier.result(reading).probabilities.values()
    return check_agreement(expected, found)


def check_cosines(scorer: BiEncoder, model: Any) -> float:
    """The largest gap in probability. Whole texts' vectors must agree too, as a probability can be saturated."""
    pairs = [*_checked([], model.tokenizer), _long_pair(scorer.embedder.masker())]
    texts = list(itertools.chain.from_iterable(pairs))
    vectors = model.encode(texts, normalize_embeddings=True, show_progress_bar=False)
    check_agreement(vectors.ravel().tolist(), np.ravel(scorer.embed_texts(texts)).tolist(), "vectors")
    cosines = (vectors[::2] * vectors[1::2]).sum(axis=1).tolist()
    expected = [probability(scorer.scale * (cosine - scorer.boundary)) for cosine in cosines]
    return check_agreement(expected, probabilities(scorer, pairs))


def check_embedder(scorer: SentenceBert, model: Any, pairs: Sequence[tuple[str, str]]) -> float:
    """The largest gap in a component of a unit vector, on stretches of the texts as short as phrases."""
    texts = itertools.chain.from_iterable(_checked(pairs, model.tokenizer))
    phrases = [text.strip()[: 2 + i % 16].strip() for i, text in enumerate(texts)]
    expected = model.encode(phrases, normalize_embeddings=True, show_progress_bar=False)
    return check_agreement(expected.ravel().tolist(), np.ravel(scorer.embed_texts(phrases)).tolist(), "phrase vectors")


def _pytorch_probabilities(source: TorchClassifier, reading: Reading) -> list[float]:
    """With the runtime's windows and entities, and the model's own tokenizer as a check on its ids."""
    logits = torch.zeros(source.model.config.num_labels)
    for start, end, weight in reading.windows:
        text = reading.text[start:end]
        rows = inputs(reading.masker.ids(text), reading.masker)
        if len(rows) == 1 and _is_plain(text, source.tokenizer):
            _check_ids(rows[0].ids, source.tokenizer(text)["input_ids"], repr(text))
        ids = torch.tensor([row.ids for row in rows])
        with torch.inference_mode():
            logits = logits + weight * source.model.eval()(ids).logits.mean(dim=0)
    if source.ngrams:
        linear = NgramReading(source.ngrams, reading.text).scores()
        logits = source.ngrams.transformer_weight * logits + torch.from_numpy(linear)
    if len(logits) == 1:
        chance = float((logits - source.head.boundary).sigmoid())
        return [1 - chance, chance]
    chances = logits.softmax(-1) if source.head.softmax else logits.sigmoid()
    return list(chances.tolist())


def _check_ids(found: Sequence[int], expected: list[int], texts: str) -> None:
    tokens = [number for number in found if not is_entity(number)]
    if tokens != expected:
        raise ExportError(f"the bundle tokenizes {texts} differently from PyTorch, so it was not written")


def _is_plain(text: str, tokenizer: Any) -> bool:
    """Whether a text spells no special token: transformers obeys one, and the runtime rightly does not."""
    spelled = unicodedata.normalize("NFKC", text).lower()
    return not any(token.lower() in spelled for token in tokenizer.all_special_tokens)


def _long_pair(masker: Masker) -> tuple[str, str]:
    a, b = REFERENCE_PAIRS[0]
    repeats = min(masker.template.window, LONG_TOKENS) // len(masker.pair(a, b).ids)
    return a * repeats, b * repeats


def _checked(pairs: Sequence[tuple[str, str]], tokenizer: Any) -> list[tuple[str, str]]:
    """The pairs to compare on."""
    plain = (pair for pair in pairs if _is_plain(" ".join(pair), tokenizer))
    return [*REFERENCE_PAIRS, AWKWARD_PAIR, *itertools.islice(plain, MOST_CHECKED_PAIRS)]
