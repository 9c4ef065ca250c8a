"""Row work on pairs of sentences: scores, or scores with their evidence."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from konkyo.batch.texts import knowledge_cell
from konkyo.batch.work import SEPARATOR, Columns, Fields, Result, Work
from konkyo.bundle import MANIFEST, checksum
from konkyo.engine import Device
from konkyo.explainer import CHARACTERS_PER_BATCH, Explainer
from konkyo.explanation import verdict
from konkyo.methods import Method
from konkyo.pair import Pair


@dataclass(frozen=True)
class Settings:
    """The arguments of an Explainer that shape its results."""

    model: Path | None = None
    splitter: Literal["fast", "ginza"] = "fast"
    glossary: Path | None = None
    threshold: float = 0.5

    def load(self, device: Device, threads: int) -> tuple[Explainer, list[object]]:
        """The explainer, and its part of a work's identity."""
        explainer = Explainer(
            self.model, device, threads, self.splitter, glossary=self.glossary, threshold=self.threshold
        )
        manifest = checksum(explainer.bundle.folder / MANIFEST)  # it holds the checksums of the other files
        return explainer, [manifest, self.splitter, self.glossary and checksum(self.glossary), self.threshold]


def scoring(settings: Settings, device: Device, threads: int) -> Work[Pair]:
    """The verdict on each pair."""
    explainer, identity = settings.load(device, threads)

    def finish(pairs: list[Pair]) -> Iterator[Result]:
        for pair, chance in zip(pairs, explainer.score_pairs(pairs), strict=True):
            label, uncertain = verdict(chance, explainer.threshold)
            yield {
                "a": pair.a.text,
                "b": pair.b.text,
                "label": label,
                "probability": chance,
                "uncertain": uncertain,
                "threshold": explainer.threshold,
                "model": explainer.bundle.name,
            }

    return Work(["scores", *identity], CHARACTERS_PER_BATCH, partial(_pair, explainer), finish, VERDICT_COLUMNS)


def explaining(settings: Settings, method: Method, device: Device, threads: int) -> Work[Pair]:
    """The verdict on each pair, with its evidence."""
    explainer, identity = settings.load(device, threads)

    def finish(pairs: list[Pair]) -> list[Result]:
        return [explanation.to_dict() for explanation in explainer.explain_pairs(pairs, method)]

    characters = CHARACTERS_PER_BATCH if method in ("pairs", "paper") else 0  # the others fill batches by themselves
    columns = VERDICT_COLUMNS | (WORD_COLUMNS if method == "lime" else PHRASE_COLUMNS) | {"decisive": _decisive}
    if "knowledge" in explainer.bundle.settings.get("classifier", {}):
        columns["knowledge"] = knowledge_cell
    return Work([method, *identity], characters, partial(_pair, explainer), finish, columns)


def _pair(explainer: Explainer, fields: Fields) -> Pair:
    return explainer.pair(fields["a"], fields["b"])


def _related(relation: str, result: Result) -> str:
    return SEPARATOR.join(_phrases(item) for item in result["evidence"] if item["relation"] == relation)


def _weighted(sign: int, result: Result) -> str:
    items = sorted(result["evidence"], key=lambda item: -abs(item["effect"]))
    return SEPARATOR.join(f"{'A' if i['a'] else 'B'}: {_phrases(i)}" for i in items if sign * i["effect"] > 0)


def _decisive(result: Result) -> str:
    return SEPARATOR.join(_phrases(result["evidence"][index]) for index in result["flipping_set"])


def _phrases(item: Result) -> str:
    texts = [span["text"].strip() for span in (item["a"], item["b"]) if span]
    if item["relation"] != "differs":
        return " ≒ ".join(dict.fromkeys(texts))
    return " ≠ ".join(texts) + (f" ({item['reason']})" if item["reason"] else "")


VERDICT_COLUMNS: Columns = {
    "label": lambda result: result["label"],
    "probability": lambda result: round(result["probability"], 4),
    "uncertain": lambda result: "yes" if result["uncertain"] else "no",
}
PHRASE_COLUMNS: Columns = {name: partial(_related, name) for name in ("differs", "only_a", "only_b", "common")}
WORD_COLUMNS: Columns = {"against": partial(_weighted, -1), "for": partial(_weighted, 1)}
