"""How far a model's verdict follows a ranking of its input's units, at fixed shares of the text.

Nothing here knows what a unit is, or whether the input is a pair or a document. A share that ends inside a unit is
read off the straight line between the figures without and with that unit. That is the expected figure if the unit is
taken just often enough to meet the share, so large units gain nothing by overshooting.
"""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

U = TypeVar("U")

SHARES = (0.1, 0.2, 0.3, 0.5)


@dataclass(frozen=True, slots=True)
class Falls:
    """The fall in the predicted label's probability at each share: with the top units removed, and with the rest."""

    comprehensiveness: tuple[float, ...]
    sufficiency: tuple[float, ...]

    def to_dict(self) -> dict[str, Any]:
        return {name: list(getattr(self, name)) for name in self.__slots__}


def rank(supports: Iterable[tuple[U, float]], generator: random.Random) -> list[U]:
    """The units from most to least support for the predicted label. Chance breaks ties, and not the text's order."""
    units = list(supports)
    generator.shuffle(units)
    return [unit for unit, _ in sorted(units, key=lambda found: -found[1])]


def size(text: str) -> int:
    """The characters that count towards a share: all but whitespace."""
    return len("".join(text.split()))


def falls(
    ranked: Sequence[U],
    sizes: Sequence[int],
    predict: Callable[[list[Sequence[U]]], Sequence[float]],
    shares: Sequence[float] = SHARES,
) -> Falls:
    """`ranked` covers the whole input. `predict` gives the predicted label's probability without each set of units."""
    edges = _edges(sizes)
    after = edges.searchsorted(shares).tolist()
    counts = sorted({0, *after, *(max(count - 1, 0) for count in after)})  # only these are needed, even in a document
    chances = np.array(predict([ranked[:count] for count in counts] + [ranked[count:] for count in counts]))
    removed, kept = (np.interp(shares, edges[counts], fall) for fall in np.split(chances[0] - chances, 2))
    return Falls(tuple(removed.tolist()), tuple(kept.tolist()))


def makeup(sizes: Sequence[int], marked: Sequence[int], share: float) -> float:
    """How much of the top `share` is marked, given the marked characters in each ranked unit."""
    return float(np.interp(share, _edges(sizes), np.cumsum([0, *marked]))) / (share * sum(sizes))


def _edges(sizes: Sequence[int]) -> NDArray[np.float64]:
    """The share of the text in the first unit, the first two and so on, from none."""
    edges: NDArray[np.float64] = np.cumsum([0, *sizes]) / sum(sizes)
    return edges
