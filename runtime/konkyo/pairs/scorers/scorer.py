"""The one question that every method asks of a model: score this pair with these spans masked."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, Protocol, TypeVar

from konkyo.core.arrays import Floats
from konkyo.core.forking import ForkSafeLock
from konkyo.pairs.pair import Mask, Pair
from konkyo.text.sentence import Sentence

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


Question = tuple[Pair, Sequence[Mask]]


class Scorer(Protocol):
    """A pair model. Threads may share it, and no answer depends on what else is in the call."""

    @property
    def chance_cosine(self) -> float:
        """The cosine that `embed` gives to phrases that have nothing to do with each other."""

    def check(self, pair: Pair) -> None:
        """Raise an InputError if the pair does not fit the model, before it can spoil a batch."""

    def forget(self) -> None:
        """Empty the cache of phrases."""

    def embed(self, sentences: Sequence[Sentence]) -> list[Floats]:
        """For each sentence, one unit vector for each of its phrases."""

    def score(self, questions: Sequence[Question]) -> list[Floats]:
        """For each pair, the log-odds of similar under each of its masks.

        A model that knows the meanings gives a row for each mask: the log-odds, and then their probabilities.
        """


def ask(scorer: Scorer, questions: Sequence[Question]) -> list[Floats]:
    """For each pair, a row for each mask, whose first column is the log-odds of similar."""
    answers = scorer.score(questions) if questions else []
    return [answer if answer.ndim == 2 else answer[:, None] for answer in answers]


class Cache(Generic[K, V]):
    """Keeps the `size` entries used last. Threads may share it."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._entries: OrderedDict[K, V] = OrderedDict()
        self._lock = ForkSafeLock()

    def get_many(self, keys: Sequence[K], compute: Callable[[list[K]], Sequence[V]]) -> list[V]:
        """The value of each key; `compute` is called at most once, with the distinct keys that are missing."""
        entries = self._entries
        found: dict[K, V] = {}
        missing = []
        with self._lock:
            for key in dict.fromkeys(keys):
                if key in entries:
                    entries.move_to_end(key)
                    found[key] = entries[key]
                else:
                    missing.append(key)
        if missing:
            new = dict(zip(missing, compute(missing), strict=True))
            found |= new
            with self._lock:
                entries.update(new)
                while len(entries) > self._size:
                    entries.popitem(last=False)
        return [found[key] for key in keys]

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
