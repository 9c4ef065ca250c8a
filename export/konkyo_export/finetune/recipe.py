"""How to fine-tune, and on which examples."""

import random
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from konkyo.errors import InputError

DEFAULT_BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFAULT_WINDOW = 128
FEWEST_EXAMPLES = 10

T = TypeVar("T")


@dataclass(frozen=True)
class FineTuneRecipe:
    """The rate rises over the share `warmup` of the steps, and then falls to 0."""

    epochs: int = 10
    patience: int = 3
    batch_size: int = 16
    learning_rate: float = 2e-5
    seed: int = 0
    train_vocabulary: bool = False
    warmup: float = 0.0
    dropout: bool = True


PAPER_RECIPE = FineTuneRecipe()
PAIR_RECIPE = FineTuneRecipe(epochs=3, batch_size=32, learning_rate=2e-4, warmup=0.1, dropout=False)
CLASSIFIER_RECIPE = FineTuneRecipe(epochs=6, learning_rate=2e-4, warmup=0.1, dropout=False)


@dataclass(frozen=True)
class Split(Generic[T]):
    train: list[T]
    valid: list[T]
    test: list[T]


def split_examples(examples: Sequence[T], key: Callable[[T], Hashable], seed: int, limit: int | None) -> Split[T]:
    """Draw up to `limit` examples and part them 80/10/10. Examples with the same key stay in the same part."""
    groups: dict[Hashable, list[T]] = {}
    for example in examples:
        groups.setdefault(key(example), []).append(example)
    total = min(len(examples), limit or len(examples))
    distinct = min(len(groups), total)
    if distinct < FEWEST_EXAMPLES:
        raise InputError(f"training needs at least {FEWEST_EXAMPLES} different examples, and there are {distinct}")

    split: Split[T] = Split([], [], [])
    room = total
    for group in random.Random(seed).sample(list(groups.values()), len(groups)):
        if len(group) <= room:
            room -= len(group)
            held_out = (part for part in (split.test, split.valid) if len(part) + len(group) <= total // 10)
            next(held_out, split.train).extend(group)
    if not (split.test and split.valid):
        raise InputError("the examples repeat too often to set a tenth aside for validation and a tenth for testing")
    return split
