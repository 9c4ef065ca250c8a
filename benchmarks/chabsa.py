"""Sentiment on chABSA, in the place of the knowledge paper's MARC-ja: konkyo's commands without and with a graph.

python benchmarks/chabsa.py sentences.tsv.gz GRAPH OUTPUT_FOLDER [--sentences N] [--epochs N]

The table has `text`, `company` and a `label`: positive or negative if all of a sentence's opinions are, or else mixed.
Mixed ones are left out, as MARC-ja has two labels. A third of the companies are for testing.
"""

import argparse
import csv
import gzip
import random
import subprocess
import sys
import zlib
from pathlib import Path

from measuring import KONKYO, write_table
from tfidf import percent, tfidf_answers

from konkyo.tables import read_labelled_texts

EXPORT = [sys.executable, "-c", "import sys, konkyo_export.cli; sys.exit(konkyo_export.cli.main())"]


def write_tables(source: Path, output: Path, sentences: int | None) -> tuple[Path, Path]:
    train, test = [], []
    with gzip.open(source, "rt", encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            if row["label"] != "mixed":
                part = train if zlib.crc32(row["company"].encode()) % 3 else test
                part.append((row["text"], row["label"]))
    random.Random(0).shuffle(train)
    output.mkdir(parents=True, exist_ok=True)
    header = ["text", "label"]
    return write_table(output / "train.csv", header, train[:sentences]), write_table(output / "test.csv", header, test)


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("graph", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--sentences", type=int, help="to train on (default: all)")
    parser.add_argument("--epochs", type=int, help="default: the command's")
    args = parser.parse_args()

    train, test = write_tables(args.file, args.output, args.sentences)
    for terms, right in tfidf_answers(read_labelled_texts(train), read_labelled_texts(test)).items():
        print(f"TF-IDF of {terms}: {percent(right)}", flush=True)
    epochs = ["--epochs", args.epochs] if args.epochs else []
    for name, options in {"without": [], "with": ["--knowledge", args.graph]}.items():
        run(*EXPORT, "classifier", "--train", train, "-o", args.output / name, *epochs, *options)
        run(*KONKYO, "evaluate", test, "--model", args.output / name, "--limit", 0)


if __name__ == "__main__":
    main()
