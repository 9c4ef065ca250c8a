"""What a generated graph of a million labels costs: to build, on disk, and when a model with it starts.

python benchmarks/large_graph.py CLASSIFIER_WITH_KNOWLEDGE
"""

import json
import random
import shutil
import statistics
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
from measuring import KONKYO, peak_of, seconds_of

from konkyo.inference.bundle import MANIFEST, checksum
from konkyo.knowledge.entities import FILE, Entities
from konkyo.knowledge.linking import Linker

ENTITIES, LABELS_OF_EACH = 500_000, 2
LETTERS = (
    "アイウエオカキクケコサシスセソタチツテトナニノハフマミラリルレロン",
    "一中京人会保児内医園国地大子学定家山川市所手文日時本東生用社者育",
)
TEXT = "来月から仕事に戻るので、保育園の申し込みと児童手当の手続きについて教えてください。"
EXPORT = [sys.executable, "-c", "import sys, konkyo_export.cli; sys.exit(konkyo_export.cli.main())"]


def generate(folder: Path, dimensions: int) -> None:
    draw, names = random.Random(0), [f"Q{n}" for n in range(ENTITIES)]
    rows = (
        f"{name}\t{''.join(draw.choices(draw.choice(LETTERS), k=draw.randint(3, 10)))}\n"
        for name in names
        for _ in range(LABELS_OF_EACH)
    )
    (folder / "labels.tsv").write_text("entity\tlabel\n" + "".join(rows), encoding="utf-8")
    (folder / "ids.txt").write_text("".join(f"{name}\t{n}\n" for n, name in enumerate(names)), encoding="utf-8")
    np.random.default_rng(0).standard_normal((ENTITIES, dimensions), np.float32).tofile(folder / "vectors.bin")


def with_graph(bundle: Path, graph: Path, copy: Path) -> Path:
    """The same model with another graph: its answers mean nothing, but cost what they would."""
    shutil.copytree(bundle, copy)
    shutil.copyfile(graph / FILE, copy / FILE)
    manifest = json.loads((copy / MANIFEST).read_bytes())
    manifest["files"][FILE] = checksum(copy / FILE)
    (copy / MANIFEST).write_text(json.dumps(manifest), encoding="utf-8")
    return copy


def costs(graph: Path) -> str:
    opening = statistics.median(timeit.repeat(lambda: (checksum(graph), Entities(graph)), number=1, repeat=7))
    linker = Linker(Entities(graph))
    linking = statistics.median(timeit.repeat(lambda: linker(TEXT), number=1, repeat=100))
    return f"{graph.stat().st_size / 1e6:.1f} MB on disk, opened in {opening:.3f} s; linking {1e3 * linking:.2f} ms"


def main(bundle: Path, folder: Path) -> None:
    generate(folder, Entities(bundle / FILE).dimensions)
    vectors = ["--vectors", folder / "vectors.bin", "--ids", folder / "ids.txt"]
    start = time.perf_counter()
    megabytes = peak_of(*EXPORT, "knowledge", folder / "labels.tsv", *vectors, "-o", folder / "graph")
    print(f"building: {time.perf_counter() - start:.0f} s, {megabytes:.0f} MB of memory")
    models = {"its own": bundle, "large": with_graph(bundle, folder / "graph", folder / "copy")}
    classify = *KONKYO, "classify", "--text", TEXT, "--model"
    turns = [[seconds_of(*classify, model) for model in models.values()] for _ in range(7)]
    for (name, model), runs in zip(models.items(), zip(*turns, strict=True), strict=True):
        megabytes = peak_of(*classify, model)
        print(f"{name}: classify {statistics.median(runs):.2f} s, {megabytes:.0f} MB; {costs(model / FILE)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
