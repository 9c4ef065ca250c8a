"""The pairs or texts that a model is fine-tuned and measured on, and what the card says of them."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from konkyo.errors import InputError
from konkyo.inference.masking import Masker
from konkyo.tables.pairs import MIDDLE_RATING, LabelledPair, LabelledPairs
from konkyo.tables.texts import LabelledText
from konkyo.text.sentence import check_text
from konkyo_export.bundles.writing import CLASSIFIER_CHARACTERS, LABELS, MAX_CHARACTERS
from konkyo_export.finetune.objective import TWO_LABELS, Objective
from konkyo_export.finetune.recipe import FEWEST_EXAMPLES, Split, split_examples

VALIDATION_SHARE = 0.1


@dataclass(frozen=True)
class PairData:
    path: Path
    labelled: LabelledPairs
    limit: int | None = None
    credit: str | None = None
    licence: str | None = None
    objective: Objective = TWO_LABELS

    def split(self, seed: int) -> Split[LabelledPair]:
        """A pair that is repeated, in either order, is never on both sides of the split."""
        for pair in self.labelled.pairs:
            check_text(pair.a, MAX_CHARACTERS, f"{self.path}, row {pair.number}: text A")
            check_text(pair.b, MAX_CHARACTERS, f"{self.path}, row {pair.number}: text B")
        split = split_examples(self.labelled.pairs, lambda pair: frozenset((pair.a, pair.b)), seed, self.limit)
        seen = {pair.similar for pair in split.train}
        if len(seen) < len(LABELS):
            message = f"{self.path}: every training pair is {LABELS[seen.pop()]}, and training needs both kinds"
            if self.objective.kind == "ratings":
                message += f" (ratings run from 0 to 5 and are similar from {MIDDLE_RATING:g}; "
                message += "if the numbers are labels, name the one that means similar with --similar-label)"
            raise InputError(message)
        return split

    def tokenize(self, pairs: Sequence[LabelledPair], masker: Masker) -> list[dict[str, Any]]:
        """Rows for the Trainer. A pair past the model's window is refused, never cut."""
        rows = []
        for pair in pairs:
            for a, b, target in self.objective.examples(pair):
                try:
                    ids, first_segment = masker.pair(a, b)
                except InputError as error:
                    raise InputError(f"{self.path}, row {pair.number}: {error}") from error
                segments = [int(position >= first_segment) for position in range(len(ids))]
                rows.append({"input_ids": list(ids), "token_type_ids": segments, "label": target})
        return rows

    def describe(self, split: Split[LabelledPair]) -> dict[str, Any]:
        return {
            "file": self.path.name,
            "credit": self.credit,
            "licence": self.licence,
            "pairs": {"train": len(split.train), "validation": len(split.valid), "test": len(split.test)},
            "learned": self.objective.kind,
            "left_out_for_their_rating": self.labelled.left_out,
        }


@dataclass(frozen=True)
class TextData:
    path: Path
    texts: Sequence[LabelledText]
    credit: str | None = None
    licence: str | None = None

    @property
    def labels(self) -> list[str]:
        return sorted({row.label for row in self.texts})

    def split(self, seed: int) -> Split[LabelledText]:
        """A tenth of each label's texts is for validation. A text that is repeated is never on both sides."""
        self._check()
        first_labels = {row.text: row.label for row in reversed(self.texts)}
        draw, held_out = random.Random(seed), set()
        for label in self.labels:
            own = sorted(text for text, first in first_labels.items() if first == label)
            if len(own) > 1:
                held_out.update(draw.sample(own, max(1, round(VALIDATION_SHARE * len(own)))))
        train = [row for row in self.texts if row.text not in held_out]
        valid = [row for row in self.texts if row.text in held_out]
        return Split(train, valid, [])

    def describe(self, split: Split[LabelledText]) -> dict[str, Any]:
        counts = Counter(row.label for row in self.texts)
        return {
            "file": self.path.resolve().name,
            "credit": self.credit,
            "licence": self.licence,
            "texts": {"train": len(split.train), "validation": len(split.valid)},
            "labels": ", ".join(f"{label} ({count:,})" for label, count in counts.most_common()),
        }

    def _check(self) -> None:
        for row in self.texts:
            check_text(row.text, CLASSIFIER_CHARACTERS, f"{self.path}, {row.place}: the text")
        distinct = len({row.text for row in self.texts})
        labels = self.labels
        if distinct < FEWEST_EXAMPLES:
            raise InputError(f"training needs at least {FEWEST_EXAMPLES} different texts, and there are {distinct}")
        if len(labels) < 2:
            raise InputError(f"{self.path}: every text has the label {labels[0]}, and training needs at least two")
        if 2 * len(labels) > distinct:
            raise InputError(
                f"{self.path} has {len(labels):,} labels for {distinct:,} texts, too many to learn: "
                "is the label column the right one?"
            )
