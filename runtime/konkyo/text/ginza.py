"""The paper's splitter, which also teaches the fast one."""

import itertools
import threading
from collections.abc import Iterable, Iterator, Sequence

from konkyo.errors import require
from konkyo.text.morphemes import Morpheme


class GinzaSplitter:
    """Bunsetsu from GiNZA's dependency parser."""

    def __init__(self) -> None:
        self._ginza = require("ginza", "ginza")
        require("ja_ginza", "ginza")
        self._nlp = require("spacy", "ginza").load("ja_ginza")
        self._lock = threading.Lock()

    def starts(self, morphemes: Sequence[Morpheme]) -> list[bool]:
        """For each morpheme, whether a bunsetsu starts there."""
        with self._lock:
            return next(self.starts_many([morphemes]))

    def starts_many(self, texts: Iterable[Sequence[Morpheme]]) -> Iterator[list[bool]]:
        inputs = (("".join(m.surface for m in morphemes), morphemes) for morphemes in texts)
        for doc, morphemes in self._nlp.pipe(inputs, as_tuples=True, batch_size=64):
            starts = {span.start_char for span in self._ginza.bunsetu_spans(doc)}
            offsets = itertools.accumulate((len(m.surface) for m in morphemes[:-1]), initial=0)
            yield [offset in starts for offset in offsets]
