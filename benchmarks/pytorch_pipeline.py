"""The baselines: the paper's pipeline as one would write it with GiNZA, sentence-transformers and PyTorch."""

import ginza
import numpy as np
import spacy
import torch
from captum.attr import FeatureAblation
from lime.lime_text import LimeTextExplainer
from sentence_transformers import SentenceTransformer
from transformers import AutoModelForSequenceClassification, AutoTokenizer

Link = tuple[int | None, int | None]


class Pipeline:
    def __init__(self, checkpoint: str, embedder: str, device: str) -> None:
        self.nlp = spacy.load("ja_ginza")
        self.embedder = SentenceTransformer(embedder, device=device)
        self.tokenizer = AutoTokenizer.from_pretrained(checkpoint)
        self.model = AutoModelForSequenceClassification.from_pretrained(checkpoint).to(device).eval()

    def one_pass_per_mask(self, a: str, b: str) -> list[float]:
        return [self._probabilities([variant])[0, 1] for variant in self._variants(a, b)]

    def masks_batched(self, a: str, b: str) -> list[float]:
        return self._probabilities(self._variants(a, b))[:, 1].tolist()

    def feature_ablation(self, a: str, b: str) -> torch.Tensor:
        """Captum, with each link's tokens as one feature and all the features in one batch."""
        sides, links = self._links(a, b)
        inputs = self.tokenizer(a, b, return_tensors="pt").to(self.model.device)
        groups = torch.zeros_like(inputs["input_ids"])
        for number, link in enumerate(links, 1):
            for side, i in enumerate(link):
                start = sum(map(len, sides[side][:i]))
                for at in range(start, start + len(sides[side][i])) if i is not None else ():
                    if (token := inputs.char_to_token(0, at, side)) is not None:
                        groups[0, token] = number
        segments = inputs["token_type_ids"]
        ablation = FeatureAblation(lambda ids: self.model(ids, token_type_ids=segments.expand_as(ids)).logits[:, 1])
        mask = self.tokenizer.mask_token_id
        return ablation.attribute(inputs["input_ids"], mask, feature_mask=groups, perturbations_per_eval=len(links) + 1)

    def lime(self, a: str, b: str) -> list[tuple[str, float]]:
        """The paper's comparison: 5,000 samples over words, top 10."""
        words = [(side, token.text) for side, text in enumerate((a, b)) for token in self.nlp.tokenizer(text)]

        def variant(sample: str) -> tuple[str, ...]:
            kept = set(map(int, sample.split()))
            return tuple("".join(w for i, (s, w) in enumerate(words) if s == side and i in kept) for side in (0, 1))

        def predict(samples: list[str]) -> np.ndarray:
            batches = (samples[start : start + 100] for start in range(0, len(samples), 100))
            return np.vstack([self._probabilities(list(map(variant, batch))) for batch in batches])

        numbers = " ".join(map(str, range(len(words))))
        explainer = LimeTextExplainer(split_expression=" ", random_state=0)
        return explainer.explain_instance(numbers, predict, num_features=10, num_samples=5000).as_list()

    def _links(self, a: str, b: str) -> tuple[list[list[str]], list[Link]]:
        sides = [[span.text for span in ginza.bunsetu_spans(self.nlp(text))] for text in (a, b)]
        vectors = self.embedder.encode(sides[0] + sides[1], normalize_embeddings=True)
        cosines = vectors[: len(sides[0])] @ vectors[len(sides[0]) :].T
        partners = {}
        for _ in range(min(cosines.shape)):
            i, j = np.unravel_index(cosines.argmax(), cosines.shape)
            partners[int(i)] = int(j)
            cosines[i, :] = cosines[:, j] = -2
        links: list[Link] = [(i, partners.get(i)) for i in range(len(sides[0]))]
        return sides, links + [(None, j) for j in range(len(sides[1])) if j not in partners.values()]

    def _variants(self, a: str, b: str) -> list[tuple[str, ...]]:
        sides, links = self._links(a, b)

        def masked(phrases: list[str], hidden: int | None) -> str:
            return "".join(self.tokenizer.mask_token if i == hidden else phrase for i, phrase in enumerate(phrases))

        return [tuple(map(masked, sides, link)) for link in [(None, None), *links]]

    @torch.inference_mode()
    def _probabilities(self, variants: list[tuple[str, ...]]) -> np.ndarray:
        inputs = self.tokenizer(*map(list, zip(*variants, strict=True)), padding=True, return_tensors="pt")
        return self.model(**inputs.to(self.model.device)).logits.softmax(-1).cpu().numpy()
