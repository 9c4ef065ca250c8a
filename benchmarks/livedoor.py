"""Draws the document paper's articles from the livedoor corpus, as tables for konkyo's commands.

python benchmarks/livedoor.py CORPUS_FOLDER OUTPUT_FOLDER
"""

import csv
import random
import sys
from pathlib import Path

ARTICLES = 736
EXPLAINED_CATEGORIES = ("dokujo-tsushin", "movie-enter", "smax", "sports-watch")
EXPLAINED_IN_EACH = 10


def main(corpus: Path, output: Path) -> None:
    files = sorted(path for path in corpus.glob("*/*.txt") if path.name != "LICENSE.txt")
    drawn = random.Random(0).sample(files, len(files))
    train, test = drawn[:ARTICLES], drawn[ARTICLES : 2 * ARTICLES]
    by_category = [[path for path in test if path.parent.name == name] for name in EXPLAINED_CATEGORIES]
    explained = [paths[turn] for turn in range(2 * EXPLAINED_IN_EACH) for paths in by_category]
    half = len(explained) // 2
    tables = {"train": train, "test": test, "explained": explained[:half], "explained-2": explained[half:]}
    output.mkdir(parents=True, exist_ok=True)
    for name, paths in tables.items():
        with (output / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *((_article(path), path.parent.name) for path in paths)])


def _article(path: Path) -> str:
    """The title and the body, without the lines for the URL and the date."""
    return path.read_text(encoding="utf-8").split("\n", 2)[2].strip()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
