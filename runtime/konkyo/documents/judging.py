"""What the words of two matched passages mean to each other. The model judges, unless the words are the same."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from konkyo.core.batching import batched
from konkyo.core.progress import Progress
from konkyo.core.spans import Range, Span
from konkyo.documents.edits import Change, same_characters
from konkyo.documents.windows import LONGEST_WINDOW, analysed, windows
from konkyo.pairs.methods import DEFAULT_METHOD
from konkyo.pairs.model import PairModel
from konkyo.pairs.result import Evidence, Explanation
from konkyo.pairs.verdict import MEANINGS, Meaning
from konkyo.text.characters import fold
from konkyo.text.cuts import without_stop
from konkyo.text.sentence import Sentence, is_empty

_WORK_AT_ONCE = 100_000  # between two looks at `cancel`; a row takes the square of its length


class Question(NamedTuple):
    """Two passages as they are written, and as the model should read them."""

    a: str
    b: str
    reading_a: str
    reading_b: str
    identical: bool


class _Part(NamedTuple):
    """What the model reads at once, and where in the passages. It is `cut_short` if an edit was too long for that."""

    a: Sentence
    b: Sentence
    window: Change
    cut_short: bool = False


def judge(
    model: PairModel, questions: Sequence[Question], sentences: Mapping[str, Sentence], progress: Progress
) -> list[Explanation]:
    """`sentences` are readings that have been analysed already."""
    answers = {at: _foregone(model, question, True) for at, question in enumerate(questions) if _same_words(question)}
    asked = [at for at in range(len(questions)) if at not in answers]
    for batch in progress.each(list(batched(asked, lambda at: _length(questions[at]) ** 2, _WORK_AT_ONCE))):
        parts = {at: _parts(model, questions[at], sentences) for at in batch}
        explanations = iter(model.explain_pairs([model.pair(x.a, x.b) for own in parts.values() for x in own]))
        for at, own in parts.items():
            explained = [(part, next(explanations)) for part in own]
            answers[at] = _widened(questions[at], explained) if own else _foregone(model, questions[at], False)
    return [answers[at] for at in range(len(questions))]


def combined(meanings: Iterable[Meaning]) -> Meaning:
    """The meaning of a whole from those of its parts. Any part that differs makes it differ."""
    unlike = set(meanings) - {"same"}
    if len(unlike) > 1:
        return "conflict" if "conflict" in unlike else "different"
    return unlike.pop() if unlike else "same"


def _same_words(question: Question) -> bool:
    """Whether the two differ at most in width, in the form of a character, or in how the sentence is ended."""
    if question.identical:
        return True
    a, b = (fold(text)[0].strip() for text in (question.reading_a, question.reading_b))
    if same_characters(a, b):
        return True
    stem_a, stem_b = without_stop(a), without_stop(b)
    plainly_ended = {a[len(stem_a) :], b[len(stem_b) :]} & {"", "。", "."}  # 👍 against 👎 is for the model
    return bool(plainly_ended) and same_characters(stem_a, stem_b)


def _length(question: Question) -> int:
    return max(len(question.a), len(question.b))


def _parts(model: PairModel, question: Question, sentences: Mapping[str, Sentence]) -> list[_Part]:
    """There are none if a side has nothing to read."""
    a, b = question.reading_a, question.reading_b
    whole = Change((0, len(a)), (0, len(b)))
    if _length(question) <= LONGEST_WINDOW:
        first, second = (sentences.get(text) or analysed(model, text, LONGEST_WINDOW) for text in (a, b))
        if first and second:
            return [_Part(first, second, whole)]
    parts = []
    for window in windows(a, b):
        first, second = _beginning(model, a, window.a), _beginning(model, b, window.b)
        if not (first and second):
            return []
        cut_short = (first.text, second.text) != (a[slice(*window.a)], b[slice(*window.b)])
        parts.append(_Part(first, second, window, cut_short))
    return parts


def _beginning(model: PairModel, text: str, window: Range) -> Sentence | None:
    """As much of a window as the model can read."""
    limit = 2 * LONGEST_WINDOW
    text = text[slice(*window)][:limit]
    while not is_empty(text):
        sentence = analysed(model, text, limit)
        if sentence:
            return sentence
        text = text[: len(text) // 2]
    return None


def _widened(question: Question, explained: list[tuple[_Part, Explanation]]) -> Explanation:
    """That of the part that is least likely the same, at offsets in the passages and with the meaning of all parts."""
    part, explanation = min(explained, key=lambda found: (found[1].meaning == "same", found[1].meanings["same"]))
    meaning = combined(found.meaning for _, found in explained)
    if meaning == "same" and any(other.cut_short for other, _ in explained):
        meaning = "different"
    if (explanation.a, explanation.b, explanation.meaning) == (question.a, question.b, meaning):
        return explanation
    evidence = []
    for item in explanation.evidence:
        in_a = item.a and _shifted(question.a, item.a, part.window.a[0])
        in_b = item.b and _shifted(question.b, item.b, part.window.b[0])
        evidence.append(replace(item, a=in_a, b=in_b))
    return replace(explanation, a=question.a, b=question.b, meaning=meaning, evidence=tuple(evidence))


def _shifted(text: str, span: Span, by: int) -> Span:
    return Span.of(text, span.start + by, span.end + by)


def _foregone(model: PairModel, question: Question, same: bool) -> Explanation:
    """An explanation without the model. Its one piece of evidence is the whole of both passages."""
    a, b = question.a, question.b
    meaning: Meaning = "same" if same else "different"
    whole = Span.of(a, 0, len(a)), Span.of(b, 0, len(b))
    evidence = Evidence(*whole, "common" if same else "differs", None, None, float(same), False, 0.0)
    return Explanation(
        a=a,
        b=b,
        meaning=meaning,
        meanings={other: float(other == meaning) for other in MEANINGS},
        label="similar" if same else "dissimilar",
        probability=float(same),
        uncertain=False,
        threshold=model.threshold,
        method=DEFAULT_METHOD,
        model=model.bundle.name,
        evidence=(evidence,),
        flipping_set=(),
    )
