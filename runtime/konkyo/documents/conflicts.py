"""Whether two matched passages are common ground. The model's verdict is not enough: numbers and denials must agree."""

from konkyo.documents.denials import denials_conflict
from konkyo.documents.numbers import numbers_conflict
from konkyo.explanation import Explanation, Relation
from konkyo.pair import Pair
from konkyo.span import Span
from konkyo.text.phrases import Phrase
from konkyo.text.sentence import Sentence


def relation(pair: Pair, explanation: Explanation) -> Relation:
    if [p.segments for p in pair.a.phrases] == [p.segments for p in pair.b.phrases]:
        return "common"
    flagged = any(item.reason in ("number", "negation") for item in explanation.evidence)
    links = [(_within(pair.a, item.a), _within(pair.b, item.b)) for item in explanation.evidence]
    conflict = flagged or numbers_conflict(pair.a.phrases, pair.b.phrases) or denials_conflict(links)
    return "differs" if conflict or explanation.label == "dissimilar" else "common"


def _within(sentence: Sentence, span: Span | None) -> list[Phrase]:
    return [phrase for phrase in sentence.phrases if span and span.start <= phrase.start < span.end]
