"""Whether two matched passages are common ground. The model's verdict is not enough: numbers and denials must agree."""

from konkyo.documents.attributes import answer, other_values, restated, same_values, value_words
from konkyo.documents.denials import denials_conflict, has_denial
from konkyo.documents.numbers import numbers_agree, numbers_conflict
from konkyo.explanation import Explanation, Relation
from konkyo.pair import Pair
from konkyo.span import Span
from konkyo.text.phrases import Phrase
from konkyo.text.sentence import Sentence

# The more easily two values agree by chance, the more alike the names must be for the values to decide.
_NAMES_FOR_ANSWER, _NAMES_FOR_WORD, _NAMES_FOR_SENTENCE = 0.55, 0.3, 0.8


def relation(pair: Pair, explanation: Explanation, names: float | None = None) -> Relation:
    """`names` is the likeness of the attributes' names, if the match has any."""
    a, b = pair.a.phrases, pair.b.phrases
    if [p.segments for p in a] == [p.segments for p in b]:
        return "common"
    links = [(_within(pair.a, item.a), _within(pair.b, item.b)) for item in explanation.evidence]
    if numbers_conflict(a, b) or denials_conflict(links) or other_values(pair):
        return "differs"
    if names is not None and _values_agree(pair, names):
        return "common"
    objected = any(
        (item.reason == "number" and not numbers_agree(x, y)) or (item.reason == "negation" and has_denial(x, y))
        for item, (x, y) in zip(explanation.evidence, links, strict=True)
    )
    return "differs" if objected or explanation.label == "dissimilar" else "common"


def _values_agree(pair: Pair, names: float) -> bool:
    """Whether the values settle the match, so that the wording of the names does not count."""
    answers = answer(pair.a), answer(pair.b)
    if answers != (None, None):
        return answers[0] == answers[1] and names >= _NAMES_FOR_ANSWER
    if shortest := min(len(value_words(pair.a)), len(value_words(pair.b))):
        return same_values(pair) and (shortest > 1 or names >= _NAMES_FOR_WORD)
    return names >= _NAMES_FOR_SENTENCE and restated(pair)


def _within(sentence: Sentence, span: Span | None) -> list[Phrase]:
    return [phrase for phrase in sentence.phrases if span and span.start <= phrase.start < span.end]
