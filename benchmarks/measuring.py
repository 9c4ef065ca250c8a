"""Measures whole processes, and makes the inputs that the benchmarks of speed share."""

import csv
import gzip
import json
import os
import random
import subprocess
import sys
import time
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import psutil

KONKYO = [sys.executable, "-m", "konkyo"]
DATA_HELP = "a folder with jsts/valid-v1.3.json, and revisions/ with law-NN.old.txt, .new.txt and law-paragraphs.tsv.gz"

Pair = tuple[str, str]


def seconds_of(*command: object, env: Mapping[str, str] | None = None) -> float:
    """Apart from `peak_of`, since watching a command takes processor time from it."""
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, env=env, check=False)
    if done.returncode:
        sys.exit(done.stderr.decode("utf-8", "replace"))
    return time.perf_counter() - start


def peak_of(*command: object, env: Mapping[str, str] | None = None, mapped: bool = True) -> float:
    """The peak `megabytes` of all a command's processes together."""
    peak = 0.0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, env=env)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
            peak = max(peak, megabytes(process, mapped))
            process.wait(0.005)
    if process.returncode:
        sys.exit(f"{command} failed")
    return peak


def megabytes(process: psutil.Process, mapped: bool = True) -> float:
    """Resident memory, and what each child holds that no other process shares.

    Pages of `mapped` files are the system's cache, which it takes back at need. Only Linux tells them apart.
    """
    memory = process.memory_info()
    own = memory.rss if mapped else memory.rss - memory.shared
    return (own + sum(child.memory_full_info().uss for child in process.children(recursive=True))) / 1e6


def installed_like(source: Path, cache: Path) -> dict[str, str]:
    """The environment for the konkyo in a source folder, with compiled modules kept as an install keeps them."""
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return env | {"PYTHONPATH": str(source.absolute() / "runtime"), "PYTHONPYCACHEPREFIX": str(cache)}


def captions(data: Path, count: int) -> list[Pair]:
    """The pairs of JSTS valid, and then the same sentences matched up in other ways."""
    rows = [json.loads(line) for line in (data / "jsts/valid-v1.3.json").read_text("utf-8").splitlines()]
    pairs = []
    for number in range(count):
        turn, at = divmod(number, len(rows))
        pairs.append((rows[at]["sentence1"], rows[(at + turn) % len(rows)]["sentence2"]))
    return pairs


def paragraphs(data: Path, shortest: int, longest: int, count: int) -> list[Pair]:
    """Paragraphs of laws, before and after an amendment."""
    with gzip.open(data / "revisions/law-paragraphs.tsv.gz", "rt", encoding="utf-8") as file:
        pairs = [tuple(_normal(line).rstrip("\n").split("\t")) for line in file]
    fitting = [pair for pair in pairs if len(pair) == 2 and all(shortest <= len(text) <= longest for text in pair)]
    return random.Random(0).sample(fitting, count)


def laws(data: Path, characters: int) -> Pair:
    """As many whole laws as fit, before and after an amendment."""
    old = new = ""
    for path in sorted(data.glob("revisions/law-*.old.txt")):
        before = _normal(path.read_text("utf-8"))
        after = _normal(path.with_name(path.name.replace(".old", ".new")).read_text("utf-8"))
        if max(len(old + before), len(new + after)) <= characters:
            old, new = old + before, new + after
    return old, new


def write_table(path: Path, header: Iterable[str], rows: Iterable[Iterable[str]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def _normal(text: str) -> str:
    return unicodedata.normalize("NFKC", text)  # the limits on length hold for this form too
