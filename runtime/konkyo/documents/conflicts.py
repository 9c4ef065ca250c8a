"""Whether two matched passages are common ground. The model's verdict is not enough: numbers and denials must agree."""

from konkyo.documents.denials import denials_conflict
from konkyo.documents.numbers import numbers_conflict
from konkyo.documents.subjects import is_slight, topic_length
from konkyo.explanation import Explanation, Relation
from konkyo.pair import Pair
from konkyo.span import Span
from konkyo.text.facts import Fact
from konkyo.text.phrases import Phrase
from konkyo.text.sentence import Sentence

_AGREES = Fact.SAME_WORD | Fact.SAME_VALUE | Fact.SYNONYM | Fact.LISTED_SAME | Fact.SAME_READING | Fact.CONTAINS


def relation(pair: Pair, explanation: Explanation) -> Relation:
    if [p.segments for p in pair.a.phrases] == [p.segments for p in pair.b.phrases]:
        return "common"
    differs = (
        explanation.label == "dissimilar"
        or any(item.reason in ("number", "negation") for item in explanation.evidence)
        or numbers_conflict(pair.a.phrases, pair.b.phrases)
        or denials_conflict([(_within(pair.a, item.a), _within(pair.b, item.b)) for item in explanation.evidence])
        or _other_value(pair)
    )
    return "differs" if differs else "common"


def _other_value(pair: Pair) -> bool:
    """素材：アルミ and 素材：スチール: two attributes whose values have no word in common."""
    a, b = _value_words(pair.a), _value_words(pair.b)
    return bool(a and b) and not (pair.facts[a][:, b] & _AGREES).any()


def _value_words(sentence: Sentence) -> list[int]:
    """The places of the words after an attribute's colon, but for those of yes or no; none if one is a number."""
    words = [word for phrase in sentence.phrases for word in phrase.words]
    first = topic_length(sentence, attribute=True) or len(words)
    if any(word.value for word in words[first:]):
        return []
    return [at for at in range(first, len(words)) if not is_slight(words[at])]


def _within(sentence: Sentence, span: Span | None) -> list[Phrase]:
    return [phrase for phrase in sentence.phrases if span and span.start <= phrase.start < span.end]
