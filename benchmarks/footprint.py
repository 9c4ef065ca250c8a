"""Measures whole processes: start-up, batch throughput and scaling, memory over many requests, and idle CPU."""

import argparse
import csv
import itertools
import json
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from konkyo import Explainer

FAMILIES = Path(__file__).parents[1] / "models/pairs"
KONKYO = [sys.executable, "-m", "konkyo"]
LOOP = """
import csv, json, sys, konkyo
explainer = konkyo.Explainer()
with open(sys.argv[1], encoding="utf-8") as rows, open(sys.argv[2], "w", encoding="utf-8") as out:
    for row in csv.DictReader(rows):
        print(json.dumps(explainer.explain(row["a"], row["b"]).to_dict(), ensure_ascii=False), file=out)
"""


def run(*command: object) -> tuple[float, float]:
    """A command's seconds, and the peak resident megabytes of all its processes together."""
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen(list(map(str, command)), stdout=log, stderr=log)
        while process.poll() is None:
            try:
                peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children(recursive=True)]))
                process.wait(0.01 if time.perf_counter() - start < 4 else 0.25)
            except (psutil.NoSuchProcess, psutil.TimeoutExpired):
                continue
        if process.returncode:
            log.seek(0)
            sys.exit(log.read().decode("utf-8", "replace"))
    return time.perf_counter() - start, peak / 1e6


def distinct(pairs: list[tuple[str, str]], count: int) -> Iterator[tuple[str, str]]:
    """The pairs, and then the same sentences matched up in other ways."""
    for n in range(count):
        yield pairs[n % len(pairs)][0], pairs[(n + n // len(pairs)) % len(pairs)][1]


def table(folder: Path, pairs: list[tuple[str, str]], count: int) -> Path:
    with (path := folder / f"{count}.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("a", "b"), *distinct(pairs, count)])
    return path


def start_up(pairs: list[tuple[str, str]], _: Path) -> None:
    ginza = [sys.executable, "-c", "import spacy; spacy.load('ja_ginza')"]
    for name, command in {"konkyo explain": [*KONKYO, "explain", *pairs[0]], "loading GiNZA": ginza}.items():
        seconds, megabytes = zip(*(run(*command) for _ in range(5)), strict=True)
        print(f"{name}: {statistics.median(seconds):.2f} s, {max(megabytes):.0f} MB")


def throughput(pairs: list[tuple[str, str]], folder: Path) -> None:
    rows = table(folder, pairs, 10_000)
    loop, _ = run(sys.executable, "-c", LOOP, rows, folder / "loop.jsonl")
    batch, _ = run(*KONKYO, "batch", rows, "-o", folder / "batch.jsonl")
    print(
        f"10,000 pairs: a loop does {10_000 / loop:.0f} a second, batch {10_000 / batch:.0f} ({loop / batch:.2f} times)"
    )


def scaling(pairs: list[tuple[str, str]], folder: Path) -> None:
    for count in (10_000, 100_000):
        seconds, megabytes = run(*KONKYO, "batch", table(folder, pairs, count), "-o", folder / f"{count}.out.csv")
        print(f"batch of {count:,} rows: {seconds:.1f} s, {megabytes:.0f} MB", flush=True)


def requests(pairs: list[tuple[str, str]], _: Path) -> None:
    """Half captions, and half the training families, which have a far wider vocabulary."""
    lines = (line for path in sorted(FAMILIES.glob("*.tsv")) for line in path.read_text("utf-8").splitlines())
    written = (re.sub(r"\{\d:([^|]*)[^}]*\}", r"\1", line).split("\t")[:2] for line in lines)
    explainer, process = Explainer(), psutil.Process()
    for n, pair in enumerate(itertools.chain.from_iterable(zip(pairs[:10_000], written, strict=False)), 1):
        explainer.explain(*pair)
        if n % 5000 == 0:
            print(f"after {n:,} requests: {process.memory_info().rss / 1e6:.0f} MB", flush=True)
    before = time.process_time()
    time.sleep(5)
    print(f"idle for 5 s: {(time.process_time() - before) * 1000:.1f} ms of CPU")


def main() -> None:
    parts = {part.__name__: part for part in (start_up, throughput, scaling, requests)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="JSTS's train-v1.3.json, for its 12,451 different pairs")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    args = parser.parse_args()
    rows = map(json.loads, args.train.read_text(encoding="utf-8").splitlines())
    pairs = [(row["sentence1"], row["sentence2"]) for row in rows]
    with tempfile.TemporaryDirectory() as folder:
        for name in args.only:
            parts[name](pairs, Path(folder))


if __name__ == "__main__":
    main()
