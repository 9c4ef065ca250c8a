"""Speed and memory against a release, as ratios in one run. Each side runs in its own processes, with its defaults."""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import methodcaller
from pathlib import Path

from documents import unlike
from measuring import (
    DATA_HELP,
    KONKYO,
    Pair,
    captions,
    installed_like,
    laws,
    paragraphs,
    peak_of,
    seconds_of,
    write_table,
)

# Both versions can run it. Every call is cold, but for the pages that the first has read.
TIMER = """
import json, sys, time, konkyo
model, operation, calls = json.load(sys.stdin)
explainer = konkyo.Explainer(model)
call = getattr(explainer, operation)
call("猫が庭を走っています。", "犬が公園で2時間寝ています。")
for arguments in calls:
    explainer.forget()
    start = time.perf_counter()
    call(*arguments)
    print(time.perf_counter() - start)
"""
# What a server holds. `interfaces.py` measures the real ones, but of today's version only.
KEEPER = """
import csv, sys, konkyo
explainer = konkyo.Explainer(*sys.argv[2:])
for a, b in csv.reader(open(sys.argv[1], encoding="utf-8")):
    explainer.explain(a, b)
"""
NOUNS = "山川海空雨雪花草木森石砂鳥魚犬馬牛虫米茶酒塩肉卵本紙机窓橋船車駅町村店寺池島星"
BATCH_ROWS = 10_000
TURNS = 3
REQUESTS = 2_000
UNMAPPED = "The same, less mapped files"

Figure = tuple[str, str, float, float]  # its name, its unit, the release's and today's


@dataclass(frozen=True)
class Version:
    env: dict[str, str]
    model: str | None = None

    def seconds(self, operation: str, calls: list[tuple[str, ...]]) -> float:
        """The median of some calls to an `Explainer`."""
        job = json.dumps([self.model, operation, calls])
        printed = subprocess.check_output([sys.executable, "-c", TIMER], input=job, text=True, env=self.env)
        return statistics.median(map(float, printed.split()))

    def command(self, *arguments: object) -> list[object]:
        return [*KONKYO, *arguments, *(["--model", self.model] if self.model else [])]

    def command_seconds(self, *arguments: object) -> float:
        return seconds_of(*self.command(*arguments), env=self.env)


def in_turns(versions: list[Version], measure: Callable[[Version], float], turns: int = TURNS) -> list[float]:
    """Each version's median. They take turns, so that a slow spell of the machine falls on both."""
    rounds = [[measure(version) for version in versions] for _ in range(turns)]
    return [statistics.median(own) for own in zip(*rounds, strict=True)]


def short_phrases() -> Pair:
    """The most phrases that fit in 300 characters."""
    chance = random.Random(0)
    a, b = ("、".join(chance.choices(NOUNS, k=150)) + "。" for _ in range(2))
    return a, b


def pairs(versions: list[Version], data: Path, _: Path) -> Iterator[Figure]:
    long = paragraphs(data, 100, 300, 20)
    inputs: dict[str, list[tuple[str, ...]]] = {
        "A JSTS pair": list(captions(data, 200)),
        "Pairs of 100 to 300 characters": list(long),
        "The same, `shapley`": [(*pair, "shapley") for pair in long[:5]],
        "300 characters of short phrases": [short_phrases()],
        "Those, `shapley`": [(*short_phrases(), "shapley")],
    }
    for name, calls in inputs.items():
        old, new = in_turns(versions, methodcaller("seconds", "explain", calls))
        yield name, "ms", old * 1000, new * 1000


def documents(versions: list[Version], data: Path, _: Path) -> Iterator[Figure]:
    for name, pair in {"A revision": laws(data, 50_000), "Two unlike documents": unlike(50_000)}.items():
        old, new = in_turns(versions, methodcaller("seconds", "compare", [pair]))
        yield f"{name}, {len(pair[0]):,} characters", "s", old, new


def batch(versions: list[Version], data: Path, folder: Path) -> Iterator[Figure]:
    table = write_table(folder / "pairs.csv", ["a", "b"], captions(data, BATCH_ROWS))
    arguments = "batch", table, "-o", folder / "out.jsonl", "--overwrite"
    old, new = in_turns(versions, methodcaller("command_seconds", *arguments))
    yield f"A batch of {BATCH_ROWS:,} rows", "s", old, new
    for name, mapped in {"Its memory": True, UNMAPPED: False}.items():
        old, new = (peak_of(*version.command(*arguments), env=version.env, mapped=mapped) for version in versions)
        yield name, "MB", old, new


def start_up(versions: list[Version], data: Path, _: Path) -> Iterator[Figure]:
    arguments = "explain", *captions(data, 1)[0]
    old, new = in_turns(versions, methodcaller("command_seconds", *arguments), 3 * TURNS)
    yield "`konkyo explain`, start to finish", "s", old, new
    old, new = in_turns(versions, lambda version: peak_of(*version.command(*arguments), env=version.env))
    yield "Its memory", "MB", old, new


def requests(versions: list[Version], data: Path, folder: Path) -> Iterator[Figure]:
    """Mostly captions, with paragraphs of laws for another vocabulary and for length."""
    mixed = captions(data, REQUESTS - 50) + paragraphs(data, 20, 300, 50)
    table = write_table(folder / "requests.csv", mixed[0], mixed[1:])
    for name, mapped in {f"Memory of one `Explainer` over {REQUESTS:,} requests": True, UNMAPPED: False}.items():
        keeper = sys.executable, "-c", KEEPER, table
        old, new = (peak_of(*keeper, *filter(None, [v.model]), env=v.env, mapped=mapped) for v in versions)
        yield name, "MB", old, new


def main() -> None:
    parts = {part.__name__: part for part in (pairs, documents, batch, start_up, requests)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path, help="a folder with the release's source")
    parser.add_argument("data", type=Path, help=DATA_HELP)
    parser.add_argument("--model", help="a bundle for today's version (default: the shipped one)")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    args = parser.parse_args()
    if not (args.release / "runtime/konkyo").is_dir():  # or the installed konkyo would run on both sides
        parser.error(f"{args.release} has no runtime/konkyo")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        versions = [
            Version(installed_like(args.release, folder / "compiled")),
            Version(installed_like(Path(__file__).parents[1], folder / "compiled"), args.model),
        ]
        for version in versions:
            version.command_seconds("explain", "猫", "犬")  # compiles the modules
        print("| | The release | Today | Release ÷ today | Today ÷ release |\n|---|--:|--:|--:|--:|")
        for part in args.only:
            for title, unit, old, new in parts[part](versions, args.data, folder):
                amounts = [f"{amount:,.{0 if amount >= 100 else 2}f} {unit}" for amount in (old, new)]
                print(f"| {title} | {' | '.join(amounts)} | {old / new:.2f} | {new / old:.2f} |", flush=True)


if __name__ == "__main__":
    main()
