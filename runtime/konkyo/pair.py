"""Two analysed texts."""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from konkyo.text.facts import Vocabulary
from konkyo.text.sentence import Sentence


@dataclass(frozen=True)
class Pair:
    a: Sentence
    b: Sentence
    vocabulary: Vocabulary

    @functools.cached_property
    def facts(self) -> NDArray[np.uint16]:
        """The `Fact` bits between each word of a and each word of b."""
        return self.vocabulary.facts(self.a.phrases, self.b.phrases)
