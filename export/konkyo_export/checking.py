"""Compares a drafted bundle with the PyTorch models, through the runtime's own tokenizing and scoring."""

import itertools
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from konkyo.explanation import probability
from konkyo.scorers import Mask
from konkyo.scorers.cross_encoder import CrossEncoder
from konkyo_export.writing import ExportError, check_agreement

MOST_CHECKED = 400

# Their scores go into the manifest, where a user's own texts must not.
REFERENCE_PAIRS = (
    ("犬が公園を走っています。", "公園で犬が駆けています。"),
    ("女性が台所で野菜を切っています。", "男性が台所で皿を洗っています。"),
    ("この電池は8時間使えます。", "この電池は12時間使えます。"),
)
# Where two tokenizers are likeliest to part.
AWKWARD_PAIR = (" ﾊﾞｯﾃﾘｰは ＵＳＢ Type-Cで\n充電する。", "㈱𠮷田の🎧を　買う。 ")


def probabilities(scorer: CrossEncoder, pairs: Sequence[tuple[str, str]]) -> list[float]:
    return [probability(float(scores[0])) for scores in scorer.score_texts([(a, b, [Mask()]) for a, b in pairs])]


def check_classifier(scorer: CrossEncoder, model: Any, tokenizer: Any, pairs: Sequence[tuple[str, str]]) -> float:
    """The largest gap in probability. Any difference in token ids is an error, as is a gap past the tolerance."""
    pairs = _checked(pairs, tokenizer)
    masker = scorer.classifier.masker()
    expected = []
    for a, b in pairs:
        inputs = tokenizer(a, b, return_tensors="pt")
        if tuple(inputs["input_ids"][0].tolist()) != masker.pair(a, b).ids:
            raise ExportError(f"the bundle tokenizes {a!r} and {b!r} differently from PyTorch, so it was not written")
        with torch.inference_mode():
            expected.append(float(model.eval()(**inputs).logits[0].softmax(-1)[1]))
    return check_agreement(expected, probabilities(scorer, pairs))


def check_embedder(scorer: CrossEncoder, model: Any, pairs: Sequence[tuple[str, str]]) -> float:
    """The largest gap in a component of a unit vector, on stretches of the texts as short as phrases."""
    texts = itertools.chain.from_iterable(_checked(pairs, model.tokenizer))
    phrases = [text.strip()[: 2 + i % 16].strip() for i, text in enumerate(texts)]
    expected = model.encode(phrases, normalize_embeddings=True, show_progress_bar=False)
    return check_agreement(expected.ravel().tolist(), np.ravel(scorer.embed_texts(phrases)).tolist(), "phrase vectors")


def _checked(pairs: Sequence[tuple[str, str]], tokenizer: Any) -> list[tuple[str, str]]:
    """The pairs to compare on. transformers obeys a special token typed in a text, and the runtime rightly does not."""
    special = [token.lower() for token in tokenizer.all_special_tokens]
    plain = (p for p in pairs if not any(s in unicodedata.normalize("NFKC", " ".join(p)).lower() for s in special))
    return [*REFERENCE_PAIRS, AWKWARD_PAIR, *itertools.islice(plain, MOST_CHECKED)]
