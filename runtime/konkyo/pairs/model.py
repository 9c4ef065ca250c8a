"""A loaded pair model: from texts to analysed pairs, and from those to scores and explanations."""

import json
from collections.abc import Sequence

from konkyo.core.arrays import Floats, log_odds, probability
from konkyo.core.progress import Progress
from konkyo.core.spans import Span
from konkyo.errors import BundleError, InputError
from konkyo.inference.bundle import Bundle
from konkyo.inference.engine import Engine
from konkyo.pairs.amendments import Amendment, find_amendments
from konkyo.pairs.methods import DEFAULT_METHOD, Finding, Findings, flipping_sets, pair_method, single_flip
from konkyo.pairs.pair import Mask, Pair
from konkyo.pairs.reader import SplitterName, TextReader
from konkyo.pairs.relations import has_clash, has_lone_price, relate
from konkyo.pairs.result import Evidence, Explanation
from konkyo.pairs.scorers.encoders import BiEncoder, CrossEncoder
from konkyo.pairs.scorers.phrase_model import THESAURUS, PhraseModel
from konkyo.pairs.scorers.scorer import Scorer, ask
from konkyo.pairs.verdict import Verdict, combined, judge, label_of
from konkyo.text.facts import Facts, Vocabulary
from konkyo.text.glossary import Glossary
from konkyo.text.sentence import Sentence

DEFAULT_THRESHOLD = 0.5


class PairModel:
    """What `Explainer` opens the door to, and what the layers above build on. Threads may share one."""

    def __init__(
        self,
        bundle: Bundle,
        engine: Engine,
        splitter: SplitterName = "fast",
        glossary: Glossary | None = None,
        threshold: float = DEFAULT_THRESHOLD,
    ) -> None:
        if not (isinstance(threshold, int | float) and 0 < threshold < 1):
            raise InputError(f"the threshold must be between 0 and 1, not {threshold!r}")
        self.bundle = bundle
        self.engine = engine
        self.threshold = threshold
        self._glossary = glossary
        self.reader = TextReader(bundle, splitter, glossary)
        self.scorer = self._load_scorer()
        thesaurus = json.loads(bundle.path(THESAURUS).read_bytes()) if THESAURUS in bundle.files else {}
        self.vocabulary = Vocabulary(thesaurus, glossary)

    def sentence(self, text: str, name: str = "the text") -> Sentence:
        """Check and analyse a text."""
        return self.reader.sentence(text, name)

    def pair(self, a: str | Sentence, b: str | Sentence) -> Pair:
        """Check and analyse two texts, for `judge_pairs` and `explain_pairs`."""
        first = a if isinstance(a, Sentence) else self.sentence(a, "text A")
        second = b if isinstance(b, Sentence) else self.sentence(b, "text B")
        pair = Pair(first, second, self.vocabulary)
        self.scorer.check(pair)
        return pair

    def check_fits_any_pair(self, sentence: Sentence) -> None:
        """Refuse a text that takes more than half of the model's window."""
        self.scorer.check(Pair(sentence, sentence, self.vocabulary))

    def facts(self, a: Sentence, b: Sentence) -> Facts:
        """The `Fact` bits between each word of a and each word of b, however long they are."""
        return self.vocabulary.facts(a.phrases, b.phrases)

    def embed(self, sentences: Sequence[Sentence]) -> list[Floats]:
        """For each sentence, one unit vector for each of its phrases."""
        return self.scorer.embed(sentences)

    def judge_pairs(self, pairs: Sequence[Pair]) -> list[Verdict]:
        answers = ask(self.scorer, [(pair, [Mask()]) for pair in pairs])
        return [self._judge(answer[0].tolist(), pair, Mask())[0] for pair, answer in zip(pairs, answers, strict=True)]

    def judge_masks(self, pair: Pair, masks: Sequence[Mask]) -> list[Verdict]:
        [answer] = ask(self.scorer, [(pair, masks)])
        return [self._judge(output, pair, mask)[0] for output, mask in zip(answer.tolist(), masks, strict=True)]

    def predict(self, pair: Pair) -> dict[str, float]:
        if not isinstance(self.scorer, CrossEncoder):
            raise InputError(f"{self.bundle.name} has no outputs but its verdict: use judge")
        [outputs] = self.scorer.predict([(pair.a.text, pair.b.text)])
        return outputs

    def explain_pairs(
        self, pairs: Sequence[Pair], method: str = DEFAULT_METHOD, progress: Progress | None = None
    ) -> list[Explanation]:
        chosen = pair_method(method)
        finding, flipping = (progress or Progress()).split(9, 1)
        findings = chosen.find(self.scorer, pairs, finding) if pairs else []
        cut = log_odds(self.threshold)
        if chosen.flips_sets:
            sets = flipping_sets(self.scorer, pairs, findings, cut, flipping)
        else:
            sets = [single_flip(found, cut) for found in findings]
        explanations = [self._explanation(*parts, method) for parts in zip(pairs, findings, sets, strict=True)]
        flipping.finish()
        return explanations

    def forget(self) -> None:
        """Empty the caches, which hold the phrases and words of past texts."""
        self.vocabulary.forget()
        self.scorer.forget()

    def _load_scorer(self) -> Scorer:
        kind = self.bundle.scorer
        if kind in ("words", "phrase"):
            return PhraseModel(self.bundle, self.engine)
        if kind not in ("cross-encoder", "bi-encoder"):
            raise BundleError(f"the bundle's scorer, {kind}, is unknown to this konkyo: upgrade konkyo")
        if self._glossary is not None:
            raise InputError(f"a glossary needs a phrase model such as the default: a {kind} cannot read one")
        return BiEncoder(self.bundle, self.engine) if kind == "bi-encoder" else CrossEncoder(self.bundle, self.engine)

    def _judge(self, output: Sequence[float], pair: Pair, mask: Mask) -> tuple[Verdict, list[Amendment]]:
        """The verdict, and the amendments that kept the pair from being the same."""
        clash = has_clash(pair, mask) or has_lone_price(pair, mask)
        verdict = judge(output, self.threshold, by_rule="conflict" if clash else "same")
        amendments = find_amendments(pair, mask) if verdict.meaning == "same" else []
        if amendments:
            verdict = judge(output, self.threshold, by_rule=combined(found.meaning for found in amendments))
        return verdict, amendments

    def _explanation(self, pair: Pair, found: Findings, flipping_set: tuple[int, ...], method: str) -> Explanation:
        verdict, amendments = self._judge(found.output, pair, Mask())
        return Explanation(
            a=pair.a.text,
            b=pair.b.text,
            meaning=verdict.meaning,
            meanings=verdict.meanings,
            label=verdict.label,
            probability=verdict.probability,
            uncertain=verdict.uncertain,
            threshold=self.threshold,
            method=method,
            model=self.bundle.name,
            evidence=tuple(self._evidence(pair, item, verdict, amendments) for item in found.items),
            flipping_set=flipping_set,
            baseline_probability=None if found.baseline is None else probability(found.baseline),
            knowledge=self.scorer.knowledge(pair) if isinstance(self.scorer, CrossEncoder) else None,
        )

    def _evidence(self, pair: Pair, item: Finding, verdict: Verdict, amendments: list[Amendment]) -> Evidence:
        a = Span.of(pair.a.text, *item.mask.a[0]) if item.mask.a else None
        b = Span.of(pair.b.text, *item.mask.b[0]) if item.mask.b else None
        if item.link:
            relation, reason = relate(pair, item.link, item.effect, verdict.meaning, amendments)
        else:
            relation, reason = "only_a" if a else "only_b", None
        cosine = item.link.cosine if item.link else None
        masked = probability(item.masked_score)
        flips = label_of(masked, self.threshold) != verdict.label
        return Evidence(a, b, relation, reason, cosine, masked, flips, item.effect)
