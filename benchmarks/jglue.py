"""The knowledge paper's pair tasks: writes the tables that `konkyo-export pair` trains on, and measures its bundles.

python benchmarks/jglue.py DATA tables FOLDER
python benchmarks/jglue.py DATA jsts|jnli|jcommonsenseqa BUNDLE...
"""

import argparse
import csv
import gzip
import json
import random
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from scipy.stats import bootstrap, pearsonr

from konkyo import Explainer
from konkyo.evaluation.metrics import binary_metrics, mean
from konkyo.tables.pairs import DISSIMILAR_FROM, DISSIMILAR_TO, SIMILAR_FROM
from konkyo_export.default.corpora import Corpora, Part
from konkyo_export.phrase.examples import CONFLICT, ENTAILMENT, NEUTRAL

CHOICES = 5
LABEL_NAMES = {ENTAILMENT: "entailment", NEUTRAL: "neutral", CONFLICT: "contradiction"}
AS_ENTAILMENT = {"same": "entailment", "a_says_more": "entailment", "conflict": "contradiction"}


def inferences(data: Path, part: Part) -> list[tuple[str, str, str]]:
    return [(example.a, example.b, LABEL_NAMES[example.label]) for example in Corpora(data).jnli(part)]


def questions(data: Path, part: str) -> list[dict]:
    with gzip.open(data / f"jcommonsenseqa/{part}-v1.3.json.gz", "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def write_table(path: Path, rows: Iterable[tuple[str, str, str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("a", "b", "label"), *rows])


def write_tables(data: Path, folder: Path) -> None:
    """A question goes with its right choice and one wrong one, so that a short run sees more questions."""
    folder.mkdir(exist_ok=True)
    write_table(folder / "jnli.csv", inferences(data, "training") + inferences(data, "tuning"))
    draw, rows = random.Random(0), []
    for row in questions(data, "train"):
        wrong = draw.choice([number for number in range(CHOICES) if number != row["label"]])
        rows.append((row["question"], row[f"choice{row['label']}"], "right"))
        rows.append((row["question"], row[f"choice{wrong}"], "wrong"))
    write_table(folder / "jcommonsenseqa.csv", rows)


def jsts(data: Path, explainer: Explainer) -> str:
    """On JSTS valid: the log-odds' correlation with the ratings, and the pair paper's two bands."""
    rows = [json.loads(line) for line in (data / "jsts/valid-v1.3.json").read_text(encoding="utf-8").splitlines()]
    ratings = np.array([row["label"] for row in rows])
    chances = np.array(list(explainer.score_many((row["sentence1"], row["sentence2"]) for row in rows)))
    scores = np.log(chances / (1 - chances))

    def pearson(x: np.ndarray, y: np.ndarray) -> float:
        return pearsonr(x, y).statistic

    error = bootstrap((ratings, scores), pearson, n_resamples=1000, paired=True, method="basic", rng=0).standard_error
    similar = ratings >= SIMILAR_FROM
    banded = similar | ((ratings >= DISSIMILAR_FROM) & (ratings <= DISSIMILAR_TO))
    bands = binary_metrics(similar[banded], chances[banded], 0.5)
    return (
        f"Pearson {pearson(ratings, scores):.4f} ± {error:.4f} on {len(rows):,} pairs; "
        f"on the {banded.sum()} in the bands, accuracy {bands.accuracy} and AUC {bands.auc}"
    )


def jnli(data: Path, explainer: Explainer) -> str:
    """On the set-aside part of JNLI valid: the model's own label from A to B, and the one that the meaning implies."""
    rows = inferences(data, "set-aside")
    pairs, labels = [(a, b) for a, b, _ in rows], np.array([label for _, _, label in rows])
    own = [max(chances, key=chances.get) for chances in explainer.model.scorer.predict(pairs)]
    implied = [AS_ENTAILMENT.get(verdict.meaning, "neutral") for verdict in explainer.judge_many(pairs)]
    commonest = max(np.mean(labels == name) for name in LABEL_NAMES.values())
    return (
        f"accuracy {mean(labels == own)} on {len(rows):,} pairs, and by the meaning {mean(labels == implied)}; "
        f"the commonest label has {commonest:.3f}"
    )


def jcommonsenseqa(data: Path, explainer: Explainer) -> str:
    """On the valid set, where the choice with the highest probability is the answer."""
    rows = questions(data, "valid")
    pairs = [(row["question"], row[f"choice{number}"]) for row in rows for number in range(CHOICES)]
    chosen = np.reshape(list(explainer.score_many(pairs)), (-1, CHOICES)).argmax(axis=1)
    return f"accuracy {mean(chosen == [row['label'] for row in rows])} on {len(rows):,} questions"


def main() -> None:
    tasks = {task.__name__: task for task in (jsts, jnli, jcommonsenseqa)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("task", choices=["tables", *tasks])
    parser.add_argument("folders", type=Path, nargs="+")
    args = parser.parse_args()
    if args.task == "tables":
        write_tables(args.data, args.folders[0])
        return
    for bundle in args.folders:
        print(f"{bundle.name}: {tasks[args.task](args.data, Explainer(bundle, 'cpu', 1))}", flush=True)


if __name__ == "__main__":
    main()
