"""The time and peak memory of `compare` on a revision and on two unlike texts, at each size in a new process."""

import argparse
import itertools
import multiprocessing
import random
import re
import sys
import time
import unicodedata
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from konkyo import Explainer

FAMILIES = Path(__file__).parents[1] / "models/pairs"
SLOT = re.compile(r"\{(\d+):([^}]*)\}")
VARIATION = re.compile(r"<([^<>|]*)\|[^<>]*>")


def families() -> list[list[str]]:
    """Statements, each in two wordings or more, shuffled."""
    lines = [line for path in sorted(FAMILIES.glob("*.tsv")) for line in path.read_text("utf-8").split("\n")]
    random.Random(0).shuffle(lines)
    return [line.split("\t") for line in lines if "\t" in line]


def revision(size: int) -> tuple[str, str]:
    """Articles of four paragraphs. Of those, 3% have a detail changed, 2% are reworded, 1% deleted and 1% added."""
    chance = random.Random(0)
    a: list[str] = []
    b: list[str] = []
    for first, second, *_ in _enough(size):
        same = _filled(first, None)
        fates = [(same, same), (same, _filled(first, "1")), (same, _filled(second, None)), (same, ""), ("", same)]
        [(old, new)] = chance.choices(fates, [93, 3, 2, 1, 1])
        a.append(old)
        b.append(new)
    return _articles(a)[:size], _articles(b)[:size]


def _articles(paragraphs: list[str]) -> str:
    lines = []
    for start in range(0, len(paragraphs), 4):
        for number, paragraph in enumerate(filter(None, paragraphs[start : start + 4]), 1):
            lines.append(f"{number} {paragraph}" if number > 1 else f"第{start // 4 + 1}条 {paragraph}")
    return "\n".join(lines)


def unlike(size: int) -> tuple[str, str]:
    """Two wordings of the same statements in two orders; a third of them differ in a detail."""
    chance = random.Random(0)
    chosen = _enough(size)
    a = [_filled(first, None) for first, *_ in chosen]
    b = [_filled(second, "1" if chance.random() < 1 / 3 else None) for _, second, *_ in chosen]
    chance.shuffle(b)
    return "\n".join(a)[:size], "\n".join(b)[:size]


def _enough(size: int) -> list[list[str]]:
    """Families whose first wordings fill a document. Once all are used, they come again with their wordings swapped."""
    once = families()
    chosen = []
    for family in itertools.cycle(once + [family[::-1] for family in once]):
        chosen.append(family)
        size -= len(_filled(family[0], None)) + 1
        if size <= 0:
            break
    return chosen


def _filled(wording: str, changed: str | None) -> str:
    text = SLOT.sub(lambda slot: re.split("[|>]", slot[2])[-1 if slot[1] == changed else 0], wording)
    text = VARIATION.sub(r"\1", text)
    return unicodedata.normalize("NFKC", text)  # the limit on a document holds for this form too


KINDS = {"revision": revision, "unlike": unlike}


def peak_megabytes() -> float:
    if sys.platform == "win32":
        import psutil

        return float(psutil.Process().memory_info().peak_wset) / 1e6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def measure(kind: str, size: int, model: Path | None, threads: int | None) -> str:
    a, b = KINDS[kind](size)
    explainer = Explainer(model, "cpu", threads)
    explainer.compare("準備です。", "準備します。")
    loaded, start = peak_megabytes(), time.perf_counter()
    rows = explainer.compare(a, b).rows
    seconds = time.perf_counter() - start
    edited = sum(bool(row.a and row.b) and not row.identical for row in rows)
    memory = f"{loaded:.0f} MB | {peak_megabytes():.0f} MB"
    return f"| {kind} | {size:,} | {len(rows):,} | {edited:,} | {seconds:.2f} s | {memory} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[5_000, 50_000, 500_000])
    parser.add_argument("--kind", choices=KINDS)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    print("| Texts | Characters in each | Rows | Edited | Time | Memory before | Peak memory |\n|---|" + "--:|" * 6)
    for kind, size in itertools.product([args.kind] if args.kind else KINDS, args.sizes):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            print(pool.submit(measure, kind, size, args.model, args.threads).result(), flush=True)


if __name__ == "__main__":
    main()
