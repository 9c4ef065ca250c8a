"""The pair paper's misclassification study: traces each wrong verdict to the phrases that caused it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from konkyo.errors import InputError
from konkyo.evaluation.audit import Audit, Basis, Cause, MisleadingPhrase, Mistake, OneSide
from konkyo.evaluation.verdicts import Refusal, Scored, score_rows
from konkyo.explainer import Explainer
from konkyo.explanation import Evidence, Explanation, Label, probability
from konkyo.methods import Method
from konkyo.pair import Pair
from konkyo.scorers import Mask
from konkyo.tables.pairs import LabelledPairs
from konkyo.text.phrases import Phrase
from konkyo.text.sentence import Sentence
from konkyo.text.traits import Trait

WEAK_COSINE = 0.6

Key = tuple[Label, tuple[str, ...], bool]  # the wrong verdict, a phrase's content words, and whether it is negated


def audit(explainer: Explainer, labelled: LabelledPairs, method: Method = "pairs") -> Audit:
    """Explain every wrong verdict on the labelled pairs."""
    explainer.explain_pairs([], method)  # refuses an unknown method
    refused: list[Refusal] = []
    unexplained: list[Refusal] = []
    mistakes: list[Mistake] = []
    seen: Counter[Key] = Counter()
    blamed: dict[Key, dict[int, str]] = defaultdict(dict)
    for scored in score_rows(explainer, labelled.pairs, refused):
        row, pair = scored.row, scored.pair
        wrong: Label = "dissimilar" if row.similar else "similar"
        if (scored.probability >= explainer.threshold) != row.similar:
            try:
                mistakes.append(mistake := _trace(explainer, scored, method))
            except InputError as error:  # a masked variant can be longer than the pair itself
                unexplained.append(Refusal(row.number, f"wrongly {wrong}, but {error}"))
                continue
            for sentence, phrase in _culprits(pair, mistake):
                blamed[_key(wrong, phrase)].setdefault(row.number, sentence.text[phrase.start : phrase.end])
        seen.update({_key(wrong, phrase) for phrase in pair.a.phrases + pair.b.phrases})

    misleading = [
        MisleadingPhrase(Counter(rows.values()).most_common(1)[0][0], key[0], tuple(rows), seen[key])
        for key, rows in blamed.items()
    ]
    misleading.sort(key=lambda phrase: (-len(phrase.rows), phrase.seen))
    mistakes.sort(
        key=lambda m: m.explanation.probability - 1 if m.expected == "similar" else -m.explanation.probability
    )
    refusals = tuple(sorted(refused + unexplained, key=lambda refusal: refusal.row))
    count, name = len(labelled.pairs) - len(refusals), explainer.bundle.name
    return Audit(
        name, method, explainer.threshold, count, labelled.left_out, refusals, tuple(mistakes), tuple(misleading)
    )


def _trace(explainer: Explainer, scored: Scored, method: Method) -> Mistake:
    (explanation,) = explainer.explain_pairs([scored.pair], method)
    sign = -1 if scored.row.similar else 1  # of the effects that speak for the wrong verdict
    candidates = [_with_sides(explainer, scored.pair, explanation, item) for item in explanation.evidence]
    basis: Basis
    if causes := [cause for cause in candidates if cause.evidence.flips or any(_sides_that_flip(cause))]:
        basis = "alone"
    elif causes := [candidates[i] for i in explanation.flipping_set]:
        basis = "together"
    else:
        basis, causes = "strongest", [cause for cause in candidates if sign * cause.evidence.effect > 0]
    causes.sort(key=lambda cause: -sign * cause.evidence.effect)
    expected: Label = "similar" if scored.row.similar else "dissimilar"
    kept = tuple(causes[:1] if basis == "strongest" else causes)
    return Mistake(scored.row.number, expected, scored.row.rating, explanation, basis, kept)


def _with_sides(explainer: Explainer, pair: Pair, explanation: Explanation, item: Evidence) -> Cause:
    weak = item.relation == "differs" or (item.cosine is not None and item.cosine < WEAK_COSINE)
    if not (weak and item.a and item.b):
        return Cause(item, None, None)
    masks = [Mask(a=((item.a.start, item.a.end),)), Mask(b=((item.b.start, item.b.end),))]
    chances = map(probability, explainer.scorer.score([(pair, masks)])[0].tolist())
    a, b = (OneSide(p, (p >= explanation.threshold) != (explanation.label == "similar")) for p in chances)
    return Cause(item, a, b)


def _sides_that_flip(cause: Cause) -> Sequence[bool]:
    return [bool(side and side.flips) for side in (cause.a_alone, cause.b_alone)]


def _culprits(pair: Pair, mistake: Mistake) -> Iterator[tuple[Sentence, Phrase]]:
    """The bunsetsu of the causes. A side that flips the verdict alone clears a side that does not."""
    for cause in mistake.causes:
        flips = _sides_that_flip(cause)
        for sentence, span, guilty in zip((pair.a, pair.b), (cause.evidence.a, cause.evidence.b), flips, strict=True):
            if span and (guilty or not any(flips)):
                phrases = [p for p in sentence.phrases if p.start < span.end and span.start < p.end]
                weighty = [p for p in phrases if not all(word.traits & Trait.LIGHT for word in p.words)]
                yield from ((sentence, phrase) for phrase in weighty or phrases)


def _key(towards: Label, phrase: Phrase) -> Key:
    """男性が and 男性は count as one phrase, and 使える and 使えない as two."""
    return towards, tuple(word.lemma for word in phrase.words), bool(phrase.traits & Trait.NEGATED)
