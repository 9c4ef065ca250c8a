"""What the words of two matched passages mean to each other. The model judges, unless the words are the same."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from konkyo.core.batching import batched
from konkyo.core.progress import Progress
from konkyo.core.spans import Range, Span
from konkyo.documents.edits import Change, changes, same_characters
from konkyo.documents.windows import LONGEST_WINDOW, analysed, windows
from konkyo.pairs.methods import DEFAULT_METHOD
from konkyo.pairs.model import PairModel
from konkyo.pairs.pair import Pair
from konkyo.pairs.result import Evidence, Explanation
from konkyo.pairs.verdict import MEANINGS, Meaning, combined
from konkyo.text.characters import fold
from konkyo.text.cuts import without_stop
from konkyo.text.facts import AGREES
from konkyo.text.phrases import Word
from konkyo.text.sentence import Sentence, is_empty
from konkyo.text.traits import JOINING

_WORK_AT_ONCE = 100_000  # between two looks at `cancel`; a row takes the square of its length
_WORD = re.compile(r"[^ぁ-んー\W]|[ぁ-ん]{3}")  # more than an ending, or a long vowel
_SURELY_NOT = 0.05  # of `same`; a heading such as 仕様 names no part, and leaves the model in doubt


class Question(NamedTuple):
    """Two passages as they are written, and as the model should read them. A context may go before a reading."""

    a: str
    b: str
    reading_a: str
    reading_b: str
    identical: bool
    context_a: str = ""
    context_b: str = ""


class _Part(NamedTuple):
    """What the model reads at once, and where in the passages. It is `cut_short` if an edit was too long for that."""

    a: Sentence
    b: Sentence
    window: Change
    cut_short: bool = False


def judge(
    model: PairModel,
    questions: Sequence[Question],
    sentences: dict[str, Sentence],
    is_revision: bool,
    progress: Progress,
) -> list[Explanation]:
    """`sentences` are readings that have been analysed already. They are taken out as they are used, to free them."""
    distinct = dict.fromkeys(questions)
    answers = {question: _foregone(model, question, True) for question in distinct if _same_words(question)}
    asked = [question for question in distinct if question not in answers]
    for batch in progress.each(list(batched(asked, lambda question: _length(question) ** 2, _WORK_AT_ONCE))):
        parts = {question: _parts(model, question, sentences) for question in batch}
        pairs = [model.pair(part.a, part.b) for own in parts.values() for part in own]
        explanations = map(partial(_checked, is_revision=is_revision), pairs, model.explain_pairs(pairs))
        for question, own in parts.items():
            explained = [(part, next(explanations)) for part in own]
            answers[question] = _widened(question, explained) if own else _foregone(model, question, False)
        for question in batch:
            if answers[question].meaning == "same" and _names_another_part(model, question):
                answers[question] = replace(answers[question], meaning="different")
        answers |= _same_in_context(model, {question: answers[question].meaning for question in batch})
    return [answers[question] for question in questions]


def _same_in_context(model: PairModel, meanings: Mapping[Question, Meaning]) -> dict[Question, Explanation]:
    """The rows in which one side says more, but only what the other's heading or topic says."""
    tried = []
    for question, meaning in meanings.items():
        before_a = question.context_a if meaning == "b_says_more" else ""
        before_b = question.context_b if meaning == "a_says_more" else ""
        if not (before_a or before_b):
            continue
        a = analysed(model, before_a + question.reading_a, LONGEST_WINDOW)
        b = analysed(model, before_b + question.reading_b, LONGEST_WINDOW)
        if not (a and b):
            continue
        pair = model.pair(a, b)
        if not _has_lone_value(pair):  # a second look is a second chance to be wrong, so it may pass over no figure
            window = Change((-len(before_a), len(question.a)), (-len(before_b), len(question.b)))
            tried.append((question, _Part(a, b, window), pair))
    verdicts = model.judge_pairs([pair for _, _, pair in tried])
    same = [trial for trial, verdict in zip(tried, verdicts, strict=True) if verdict.meaning == "same"]
    explained = zip(same, model.explain_pairs([pair for _, _, pair in same]), strict=True)
    return {question: _widened(question, [(part, explanation)]) for (question, part, _), explanation in explained}


def _names_another_part(model: PairModel, question: Question) -> bool:
    """幅 alone may pass for 本体の幅, but not below the heading 箱."""
    sides = (question.context_a, question.reading_a), (question.context_b, question.reading_b)
    for (context, bare), (other_context, named) in (sides, sides[::-1]):
        name = bare.strip().partition(":")[0]
        longer_name = named.strip().partition(":")[0]
        if context.endswith("の") and not other_context and longer_name != name and longer_name.endswith(name):
            a, b = (analysed(model, text, LONGEST_WINDOW) for text in (context + bare, named))
            if a and b and model.judge_pairs([model.pair(a, b)])[0].meanings["same"] < _SURELY_NOT:
                return True
    return False


def _lone_words(pair: Pair) -> tuple[list[Word], list[Word]]:
    """Those of each text that the other does not have, in any spelling."""
    agreeing = pair.facts & AGREES > 0
    in_a = [word for word, partners in zip(pair.a.words, agreeing, strict=True) if not partners.any()]
    in_b = [word for word, partners in zip(pair.b.words, agreeing.T, strict=True) if not partners.any()]
    return in_a, in_b


def _has_lone_value(pair: Pair) -> bool:
    return any(word.value for words in _lone_words(pair) for word in words)


def _checked(pair: Pair, explanation: Explanation, is_revision: bool) -> Explanation:
    if is_revision and explanation.meaning == "same":
        return replace(explanation, meaning=_by_insertions(pair))
    return explanation


def _by_insertions(pair: Pair) -> Meaning:
    """A word that is put in or struck out, with none in its place, is so on purpose: 等 widens a provision."""
    edits = [(pair.a.text[slice(*edit.a)], pair.b.text[slice(*edit.b)]) for edit in changes(pair.a.text, pair.b.text)]
    lone_a, lone_b = _lone_words(pair)
    loses = any(_holds_one_of(old, lone_a) for old, new in edits if not new)
    gains = any(_holds_one_of(new, lone_b) for old, new in edits if not old)
    return combined(["a_says_more" if loses else "same", "b_says_more" if gains else "same"])


def _holds_one_of(edit: str, words: list[Word]) -> bool:
    """Or a part of one, as 損害 is of 損害保険."""
    spellings = [word.kanji or word.lemma for word in words if not word.traits & JOINING]
    return bool(_WORD.search(edit)) and any(spelling in edit or edit in spelling for spelling in spellings)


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


def _parts(model: PairModel, question: Question, sentences: dict[str, Sentence]) -> list[_Part]:
    """There are none if a side has nothing to read."""
    a, b = question.reading_a, question.reading_b
    whole = Change((0, len(a)), (0, len(b)))
    if _length(question) <= LONGEST_WINDOW:
        first, second = (sentences.pop(text, None) or analysed(model, text, LONGEST_WINDOW) for text in (a, b))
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
    evidence: dict[int, Evidence] = {}
    for at, item in enumerate(explanation.evidence):
        in_a = item.a and _shifted(question.a, item.a, part.window.a[0])
        in_b = item.b and _shifted(question.b, item.b, part.window.b[0])
        if in_a and in_b:
            evidence[at] = replace(item, a=in_a, b=in_b)
        elif in_a or in_b:
            evidence[at] = replace(item, a=in_a, b=in_b, relation="only_a" if in_a else "only_b", reason=None)
    flipping = explanation.flipping_set if evidence.keys() >= set(explanation.flipping_set) else ()
    return replace(
        explanation,
        a=question.a,
        b=question.b,
        meaning=meaning,
        evidence=tuple(evidence.values()),
        flipping_set=tuple(map(list(evidence).index, flipping)),
    )


def _shifted(text: str, span: Span, by: int) -> Span | None:
    """None for a phrase of the context, which is no part of the passage."""
    return Span.of(text, max(0, span.start + by), span.end + by) if span.end + by > 0 else None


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
