"""Analyses examples with the runtime's own code, and serves them as padded batches."""

import functools
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from konkyo.core.spans import Range
from konkyo.inference.bundle import SPLITTER
from konkyo.pairs.scorers.phrase_model import THESAURUS
from konkyo.pairs.scorers.word_table import MOST_ENDINGS, MOST_PIECES, WORDS, WordIndex, ending_rows, spelling_features
from konkyo.text.dependencies import find_heads
from konkyo.text.facts import FACT_NAMES, Thesaurus, Vocabulary
from konkyo.text.glossary import Glossary
from konkyo.text.sentence import Sentence, analyse
from konkyo.text.splitters import FastSplitter, Splitter
from konkyo.text.traits import TRAIT_NAMES
from konkyo_export.phrase.examples import Example

MOST_WORDS = 56  # of one text; the few longer examples are left out

Arrays = dict[str, NDArray[Any]]
Shares = Sequence[tuple[Tensor, float]]  # some examples, and their share of the training

_POOL = 256  # batches that are sorted by length together


class Analyser(NamedTuple):
    """What turns a text into the classifier's inputs."""

    splitter: Splitter
    thesaurus: Thesaurus
    words: WordIndex

    @classmethod
    def open(cls, folder: Path) -> "Analyser":
        thesaurus = json.loads((folder / THESAURUS).read_bytes())
        return cls(FastSplitter.load(folder / SPLITTER), thesaurus, WordIndex(np.load(folder / WORDS)))

    def arrays(self, examples: Sequence[Example], most_words: int = MOST_WORDS) -> Arrays:
        """Flat arrays: an entry for each example, each of its words, or each two of them. `kept` are their numbers."""
        vocabulary = Vocabulary(self.thesaurus)
        pieces = functools.cache(self.words.pieces)

        @functools.lru_cache(64)
        def read(text: str, terms: str) -> tuple[Sentence, Arrays]:
            sentence = analyse(text, self.splitter, Glossary([terms]))
            rows = [pieces(word.lemma) for word in sentence.words]
            return sentence, _word_arrays(sentence, rows)

        columns = defaultdict(list)
        for number, example in enumerate(examples):
            sides = read(example.a, example.glossary), read(example.b, example.glossary)
            (a, _), (b, _) = sides
            own = Vocabulary(self.thesaurus, Glossary([example.glossary])) if example.glossary else vocabulary
            facts = own.facts(a.phrases, b.phrases)
            if max(facts.shape) > most_words:
                continue
            for side, (sentence, words) in enumerate(sides):
                for name, values in words.items():
                    columns[name].append(values)
                columns["differs"].append(_differing(sentence, example.marks[side] if example.marks else ()))
                columns["first"].append(_differing(sentence, example.one_of_several[side]))
            closeness = np.nan if example.closeness is None else example.closeness
            columns["facts"].append(facts.ravel().view(np.int32))
            columns["sizes"].append(np.array([facts.shape]))
            columns["label"].append(np.array([example.label], np.float32))
            columns["closeness"].append(np.array([closeness], np.float32))
            columns["marked"].append(np.array([example.marks is not None]))
            columns["kept"].append(np.array([number]))
        return {name: np.concatenate(column) for name, column in columns.items()}


class Batch(NamedTuple):
    pieces: Tensor  # for each present word
    spelling: Tensor
    endings: Tensor
    present: Tensor  # pair, side, word
    places: Tensor
    heads: Tensor
    traits: Tensor
    differs: Tensor
    first: Tensor  # the first of several differences
    facts: Tensor  # pair, word, word, fact
    label: Tensor  # pair, meaning
    closeness: Tensor  # pair; NaN where it is not known
    marked: Tensor
    source: Tensor


class Dataset:
    """The analysed examples of several named sources."""

    def __init__(self, sources: Mapping[str, Mapping[str, NDArray[Any]]]) -> None:
        self.sources = list(sources)
        names = next(iter(sources.values()))
        self._data = {name: torch.from_numpy(np.concatenate([own[name] for own in sources.values()])) for name in names}
        self._source = torch.repeat_interleave(torch.tensor([len(own["sizes"]) for own in sources.values()]))
        self._sizes = self._data["sizes"]
        words, cells = self._sizes.flatten(), self._sizes.prod(1)
        self._first_word = (words.cumsum(0) - words).view(-1, 2)
        self._first_cell = cells.cumsum(0) - cells

    def of_source(self, name: str) -> Tensor:
        return (self._source == self.sources.index(name)).nonzero()[:, 0]

    def by_length(self, examples: Tensor) -> Tensor:
        return examples[self._sizes[examples].amax(1).argsort(stable=True)]

    def batch(self, examples: Tensor) -> Batch:
        data, sizes = self._data, self._sizes[examples]
        columns = torch.arange(int(sizes.max()))
        present = columns < sizes[..., None]
        words = (self._first_word[examples, :, None] + columns) * present
        real = present[:, 0, :, None] & present[:, 1, None]
        cells = self._first_cell[examples, None, None] + columns[:, None] * sizes[:, 1, None, None] + columns
        return Batch(
            pieces=data["pieces"][words[present]].long(),
            spelling=data["spelling"][words[present]],
            endings=data["endings"][words[present]].long(),
            present=present,
            places=data["places"][words].long(),
            heads=data["heads"][words].long(),
            traits=_bits(data["traits"][words], len(TRAIT_NAMES)),
            differs=data["differs"][words] & present,
            first=data["first"][words] & present,
            facts=_bits(data["facts"][cells * real] * real, len(FACT_NAMES)),
            label=data["label"][examples],
            closeness=data["closeness"][examples],
            marked=data["marked"][examples],
            source=self._source[examples],
        )

    def schedule(self, shares: Shares, steps: int, size: int, seed: int) -> Iterator[Tensor]:
        """Batches of like length, drawn in the given shares."""
        generator = torch.Generator().manual_seed(seed)
        total = sum(share for _, share in shares)
        drawn = []
        for own, share in shares:
            count = int(steps * size * share / total) + 1
            passes = [own[torch.randperm(len(own), generator=generator)] for _ in range(-(-count // len(own)))]
            drawn.append(torch.cat(passes)[:count])
        examples = torch.cat(drawn)
        for pool in examples[torch.randperm(len(examples), generator=generator)].split(_POOL * size):
            batches = self.by_length(pool).split(size)
            for number in torch.randperm(len(batches), generator=generator):
                yield batches[number]


def _word_arrays(sentence: Sentence, pieces: Sequence[list[int]]) -> Arrays:
    places, endings = [], []
    for place, phrase in enumerate(sentence.phrases):
        places += [place] * len(phrase.words)
        endings += [_padded(ending_rows(phrase), MOST_ENDINGS)] * len(phrase.words)
    words = sentence.words
    return {
        "pieces": np.array([_padded(rows, MOST_PIECES) for rows in pieces], np.int32),
        "spelling": np.array(
            [spelling_features(w.lemma, rows) for w, rows in zip(words, pieces, strict=True)], np.float32
        ),
        "endings": np.array(endings, np.int16),
        "places": np.array(places, np.int16),
        "heads": np.array(find_heads([phrase.traits for phrase in sentence.phrases]), np.int16)[places],
        "traits": np.array([word.traits for word in words], np.int64),
    }


def _padded(rows: list[int], length: int) -> list[int]:
    return rows + [0] * (length - len(rows))


def _differing(sentence: Sentence, ranges: Sequence[Range]) -> NDArray[np.bool_]:
    return np.array(sentence.words_touched_by(ranges))


def _bits(numbers: Tensor, count: int) -> Tensor:
    """The lowest bits of each number, as floats."""
    octets = numbers[..., None].numpy().view(np.uint8)
    return torch.from_numpy(np.unpackbits(octets, axis=-1, count=count, bitorder="little")).float()
