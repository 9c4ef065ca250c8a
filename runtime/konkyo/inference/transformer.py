"""A transformer of a bundle: its tokenizer, and its graph run in batches of bounded size."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from konkyo.core.arrays import Floats
from konkyo.core.forking import ForkSafeLock, delay_fork
from konkyo.inference.bundle import Bundle
from konkyo.inference.engine import Engine, Graph
from konkyo.inference.masking import Masker, Template, Tokens, entity_inputs
from konkyo.knowledge.entities import Entities
from konkyo.knowledge.linking import Linker

# Tokens in a batch, padding included. This bounds memory, and larger batches are no faster on a CPU.
BATCH_TOKENS = {"cpu": 1024, "cuda": 32768}
# What a call costs on a CPU beyond its tokens: a pass through memory for the weights, which takes as long as a few
# tokens, and a fixed part, which takes as long as one token in a graph of this size.
CALL_TOKENS = 6
CALL_BYTES = 30_000_000


class Transformer:
    """The one that the manifest's settings describe under `role`. Its graph is loaded when first needed."""

    def __init__(self, bundle: Bundle, role: str, engine: Engine, sibling: "Transformer | None" = None) -> None:
        with delay_fork():  # an import holds a lock
            from konkyo.inference.mecab import MecabSubwords  # only transformers need the tokenizers package
            from konkyo.inference.subwords import Subwords, open_subwords

        with bundle.reading(role):
            settings = bundle.settings[role]
            self._graph_path = bundle.path(settings["graph"])
            self._tokenizer_path = bundle.path(settings["tokenizer"])
            self._template = Template(**settings["template"])
            knowledge = settings.get("knowledge")
            self.entities = Entities(bundle.path(knowledge["file"])) if knowledge else None
            self._linker = Linker(self.entities, knowledge["linking"]) if self.entities else None
        self.subwords: Subwords | MecabSubwords
        if sibling and sibling._tokenizer_path == self._tokenizer_path:
            self.subwords = sibling.subwords
        else:
            self.subwords = open_subwords(self._tokenizer_path)
        self._call_cost = CALL_TOKENS + CALL_BYTES // max(self._graph_path.stat().st_size, 1)
        self._engine = engine
        self._graph: Graph | None = None
        self._lock = ForkSafeLock()

    def load(self) -> Graph:
        with self._lock:
            self._graph = self._graph or self._engine.load(self._graph_path)
            return self._graph

    def masker(self) -> Masker:
        return Masker(self.subwords.encode, self._template, self._linker)

    def run(self, rows: Sequence[Tokens], output: str) -> list[Floats]:
        """The graph's `output` for each row. Equal rows are computed once."""
        results: dict[Tokens, Floats] = {}
        graph = self.load()
        device, distinct = self._engine.device, list(dict.fromkeys(rows))
        groups = length_groups(distinct, self._call_cost) if device == "cpu" else [distinct]
        for batch in (batch for group in groups for batch in batches(group, BATCH_TOKENS[device])):
            inputs = pad(batch, self._template.pad)
            if self.entities:
                inputs |= entity_inputs(inputs["input_ids"], self.entities, self._template.mask)
            [values] = graph.run(inputs, output)
            results.update(zip(batch, values, strict=True))
        return [results[row] for row in rows]


def length_groups(rows: Sequence[Tokens], call_cost: int) -> list[list[Tokens]]:
    """The rows by length, parted at the least cost: the tokens once padded, and `call_cost` for each group."""
    ordered = sorted(rows, key=lambda row: len(row.ids))
    # For each place where the length changes, the least cost of the rows before it and the cuts that give it.
    best = {0: (0, [0])}
    for length, end in {len(row.ids): end for end, row in enumerate(ordered, 1)}.items():
        cost, start = min((cost + call_cost + (end - start) * length, start) for start, (cost, _) in best.items())
        best[end] = cost, [*best[start][1], end]
    return [ordered[start:end] for start, end in itertools.pairwise(best[len(ordered)][1])]


def batches(rows: Sequence[Tokens], budget: int) -> Iterator[list[Tokens]]:
    """The rows by length, as many at a time as fit in `budget` tokens once padded, and at least one."""
    batch: list[Tokens] = []
    for row in sorted(rows, key=lambda row: len(row.ids)):
        if batch and (len(batch) + 1) * len(row.ids) > budget:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch


def pad(batch: Sequence[Tokens], filler: int) -> dict[str, NDArray[Any]]:
    """A batch as the arrays that a graph takes."""
    lengths = np.array([[len(row.ids)] for row in batch])
    positions = np.arange(lengths.max())
    filled = positions < lengths
    ids = np.full(filled.shape, filler, np.int64)
    ids[filled] = [number for row in batch for number in row.ids]
    second = filled & (positions >= np.array([[row.first_segment] for row in batch]))
    return {"input_ids": ids, "attention_mask": filled.astype(np.int64), "token_type_ids": second.astype(np.int64)}
