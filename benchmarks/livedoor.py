"""Draws the document paper's articles from the livedoor corpus as tables, and measures a classifier beside TF-IDF.

python benchmarks/livedoor.py CORPUS_FOLDER OUTPUT_FOLDER [--model DIR]

The model is one that was trained on OUTPUT_FOLDER/train.csv.
"""

import argparse
import random
from pathlib import Path

import numpy as np
from measuring import write_table
from tfidf import percent, tfidf_answers

from konkyo import Classifier
from konkyo.classification.ngrams import NgramReading
from konkyo.tables import read_labelled_texts

ARTICLES = 736
EXPLAINED_CATEGORIES = ("dokujo-tsushin", "movie-enter", "smax", "sports-watch")
EXPLAINED_IN_EACH = 10


def write_tables(corpus: Path, output: Path) -> None:
    files = sorted(path for path in corpus.glob("*/*.txt") if path.name != "LICENSE.txt")
    drawn = random.Random(0).sample(files, len(files))
    train, test = drawn[:ARTICLES], drawn[ARTICLES : 2 * ARTICLES]
    by_category = [[path for path in test if path.parent.name == name] for name in EXPLAINED_CATEGORIES]
    explained = [paths[turn] for turn in range(EXPLAINED_IN_EACH) for paths in by_category]
    output.mkdir(parents=True, exist_ok=True)
    for name, paths in {"train": train, "test": test, "explained": explained}.items():
        write_table(output / f"{name}.csv", ["text", "label"], [(_article(path), path.parent.name) for path in paths])


def measure(tables: Path, bundle: Path) -> None:
    train, test = read_labelled_texts(tables / "train.csv"), read_labelled_texts(tables / "test.csv")
    model = Classifier(bundle).model
    whole, linear = [], []
    for reading in model.read_many(row.text for row in test):
        whole.append(reading.scores)
        linear.append(NgramReading(reading.reader.ngrams, reading.text).scores())
    parts = {"The classifier": whole, "Its transformer": np.subtract(whole, linear), "Its linear part": linear}
    targets = [model.labels.index(row.label) for row in test]
    answers = {name: np.argmax(scores, axis=1) == targets for name, scores in parts.items()}
    answers |= {f"TF-IDF of {terms}": right for terms, right in tfidf_answers(train, test).items()}
    print("| | Accuracy | The classifier's lead |\n|---|--:|--:|")
    for name, right in answers.items():
        print(f"| {name} | {percent(right)} | {percent(answers['The classifier'].astype(int) - right)} |")


def _article(path: Path) -> str:
    """The title and the body, without the lines for the URL and the date."""
    return path.read_text(encoding="utf-8").split("\n", 2)[2].strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--model", type=Path)
    args = parser.parse_args()
    write_tables(args.corpus, args.output)
    if args.model:
        measure(args.output, args.model)


if __name__ == "__main__":
    main()
