"""The time and peak memory of `compare` on two documents of 2,000 and of 20,000 characters, each in a new process."""

import argparse
import multiprocessing
import random
import re
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from konkyo import Explainer

FAMILIES = Path(__file__).parents[1] / "models/pairs"
SLOT = re.compile(r"\{(\d+):([^}]*)\}")


def documents(size: int) -> tuple[str, str]:
    """Two wordings of the same statements, none repeated, in two orders; a third of them differ in a detail."""
    lines = [
        line for name in ("features", "notices") for line in (FAMILIES / f"{name}.tsv").read_text("utf-8").split("\n")
    ]
    chance = random.Random(0)
    chance.shuffle(lines)
    a: list[str] = []
    b: list[str] = []
    for line in filter(None, lines):
        first, second, *_ = line.split("\t")
        a.append(_filled(first, None))
        b.append(_filled(second, "1" if chance.random() < 1 / 3 else None))
        if min(sum(map(len, side)) + len(side) for side in (a, b)) > size:
            break
    chance.shuffle(b)
    return "\n".join(a)[:size], "\n".join(b)[:size]


def _filled(wording: str, changed: str | None) -> str:
    return SLOT.sub(lambda slot: slot[2].split("|")[-1 if slot[1] == changed else 0], wording)


def peak_megabytes() -> float:
    if sys.platform == "win32":
        import psutil

        return float(psutil.Process().memory_info().peak_wset) / 1e6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def measure(size: int, model: Path | None, threads: int | None) -> str:
    a, b = documents(size)
    explainer = Explainer(model, "cpu", threads)
    explainer.compare("準備です。", "準備します。")
    loaded, start = peak_megabytes(), time.perf_counter()
    rows = explainer.compare(a, b).rows
    seconds = time.perf_counter() - start
    explained = sum(row.explanation is not None for row in rows)
    return (
        f"| {size:,} | {len(rows):,} | {explained:,} | {seconds:.2f} s | {loaded:.0f} MB | {peak_megabytes():.0f} MB |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[2_000, 20_000])
    parser.add_argument("--model", type=Path)
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    print("| Characters in each | Rows | Explained | Time | Memory before | Peak memory |\n|---|---|---|---|---|---|")
    for size in args.sizes:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            print(pool.submit(measure, size, args.model, args.threads).result(), flush=True)


if __name__ == "__main__":
    main()
