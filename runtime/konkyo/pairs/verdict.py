"""The one judge: it turns a model's output into a verdict, which every command and report reads."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from konkyo.core.arrays import log_odds, probability
from konkyo.core.records import Record

Label = Literal["similar", "dissimilar"]
Meaning = Literal["same", "a_says_more", "b_says_more", "conflict", "different"]

MEANINGS: tuple[Meaning, ...] = get_args(Meaning)
UNCERTAIN_LOG_ODDS = 0.6  # at threshold 0.5, probabilities from 0.35 to 0.65

_TIE = 1e-4


@dataclass(frozen=True, slots=True)
class Verdict(Record):
    """How two texts relate, with the probability of each meaning; and how close they are.

    `probability` is of similar. It is `uncertain` if that is too near the threshold to be sure of the label.
    """

    meaning: Meaning
    meanings: Mapping[Meaning, float]
    probability: float
    label: Label
    uncertain: bool


def judge(output: Sequence[float], threshold: float, *, by_rule: Meaning = "same") -> Verdict:
    """`output` is the log-odds of similar and then, if the model has them, the probabilities of the meanings.

    A model without them can only tell same from different. What a pair is `by_rule` takes the
    probability of same.
    """
    closeness = probability(output[0])
    meanings = dict(zip(MEANINGS, output[1:] or (closeness, 0.0, 0.0, 0.0, 1 - closeness), strict=True))
    if by_rule != "same":
        meanings["different" if by_rule == "conflict" and closeness >= 0.5 else by_rule] += meanings["same"]
        meanings["same"] = 0.0
    uncertain = abs(output[0] - log_odds(threshold)) < UNCERTAIN_LOG_ODDS
    return Verdict(_likeliest(meanings, closeness), meanings, closeness, label_of(closeness, threshold), uncertain)


def combined(meanings: Iterable[Meaning]) -> Meaning:
    """The meaning of a whole from those of its parts. Any part that differs makes it differ."""
    unlike = set(meanings) - {"same"}
    if len(unlike) > 1:
        return "conflict" if "conflict" in unlike else "different"
    return unlike.pop() if unlike else "same"


def label_of(closeness: float, threshold: float) -> Label:
    return "similar" if closeness >= threshold else "dissimilar"


def _likeliest(meanings: Mapping[Meaning, float], closeness: float) -> Meaning:
    """Same must outweigh all the others together, since a difference that is called the same does the most harm."""
    if meanings["same"] >= 0.5 and closeness >= 0.5:
        return "same"
    candidates: list[Meaning] = ["different"]
    if closeness < 0.5:
        candidates.append("conflict")
    if abs(meanings["a_says_more"] - meanings["b_says_more"]) > _TIE:  # or the order of the texts would decide
        candidates += ["a_says_more", "b_says_more"]
    return max(candidates, key=meanings.__getitem__)
