"""The time of each feature through each interface, on small and large inputs, and the memory of the two servers.

Python, HTTP and stdio give the median of calls to a loaded model, each on texts that it has not seen. The command
gives a whole process, and batch a whole process divided by its rows.
"""

import argparse
import http.client
import itertools
import json
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from claims import read_cases, read_sources
from measuring import DATA_HELP, KONKYO, captions, installed_like, laws, megabytes, paragraphs, seconds_of, write_table

from konkyo import Classifier, Explainer
from konkyo.server.operations import Call, Served, operations_of
from konkyo.tables import read_labelled_texts

Fields = dict[str, Any]
Ask = Callable[[str, Fields], object]

WARM_UP = {"a": "猫が庭を走っています。", "b": "犬が公園で2時間寝ています。"}
WARM_UPS = {
    Explainer: {"explain": WARM_UP, "compare": WARM_UP},
    Classifier: {"classify": {"text": WARM_UP["a"]}},
}


class Case(NamedTuple):
    """`requests` are for Python and the servers, and `rows` for a batch."""

    operation: str
    size: str
    requests: list[Fields]
    rows: list[Fields]


def pair_cases(data: Path) -> Iterator[Case]:
    short = [{"a": a, "b": b} for a, b in captions(data, 3000)]
    long = [{"a": a, "b": b} for a, b in paragraphs(data, 100, 300, 100)]
    yield Case("explain", "a JSTS pair", short[:300], short)
    yield Case("explain", "100 to 300 characters", long[:20], long)
    yield Case("score", "a JSTS pair", short[300:600], short)
    yield Case("score", "100 to 300 characters", long[20:], long * 5)
    for size, rows in ((5_000, 8), (19_000, 4)):  # the server takes 20,000 characters
        old, new = laws(data, size)
        revision = {"a": old, "b": new}
        yield Case("compare", f"a revision of {len(old):,} characters", [revision], [revision] * rows)
    for size in (100, 1_000):
        queries = [{"query": row["a"], "texts": [other["b"] for other in short[:size]]} for row in short[:300]]
        yield Case("search", f"one query, with the indexing of {size:,} texts", queries[:3], queries)
    by_source = {case.source: case.claim for case in read_cases("tuning", read_sources(data))}
    checks = [{"claims": claim, "source": source} for source, claim in by_source.items()]
    yield Case("check", "a claim against a paragraph", checks, [])
    old, new = laws(data, 19_000)
    claims = "\n".join([line for line in new.splitlines() if line.endswith("。")][::5][:20])
    yield Case("check", f"20 paragraphs against {len(old):,} characters", [{"claims": claims, "source": old}], [])


def classifier_cases(table: Path) -> Iterator[Case]:
    articles = [{"text": row.text} for row in read_labelled_texts(table)]
    titles = [{"text": row["text"].splitlines()[0]} for row in articles]
    yield Case("classify", "a title", titles[:30], titles[:60])
    yield Case("classify", "an article", articles[:5], articles[:8])
    yield Case("score", "a title's label", titles[60:160], titles)
    yield Case("score", "an article's label", articles[8:18], articles[:40])


def median_seconds(ask: Ask, case: Case) -> float:
    times = []
    for fields in case.requests:
        start = time.perf_counter()
        ask(case.operation, fields)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def in_python(served: Served, operation: str, fields: Fields) -> object:
    return operations_of(served)[operation].run(served, Call(fields))


class Commands:
    """Runs `konkyo` with the model, in a folder for its files."""

    def __init__(self, model: Path | None, folder: Path) -> None:
        self._options = ["--model", str(model)] if model else []
        self._folder = folder
        self._env = installed_like(Path(__file__).parents[1], folder / "compiled")
        self._seconds("doctor")  # compiles the modules

    def once(self, case: Case) -> float | None:
        if case.operation == "explain":
            return statistics.median(self._seconds("explain", own["a"], own["b"]) for own in case.requests[:3])
        if case.operation in ("compare", "check", "classify"):
            return statistics.median(self._on_files(case.operation, own) for own in case.requests[:3])
        return self._match(case.requests[:1]) if case.operation == "search" else None

    def per_row(self, case: Case) -> float | None:
        if not case.rows:
            return None
        if case.operation == "search":
            return self._match(case.rows) / len(case.rows)
        table = write_table(self._folder / "rows.csv", case.rows[0], [row.values() for row in case.rows])
        kind = {"score": ["--scores-only"], "compare": ["--compare"]}.get(case.operation, [])
        return self._seconds("batch", table, *kind, "-o", self._folder / "out.jsonl", "--overwrite") / len(case.rows)

    @contextmanager
    def serving(self, *arguments: str) -> Iterator[psutil.Popen]:
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with psutil.Popen([*KONKYO, "serve", *arguments, *self._options], env=self._env, **pipes) as server:
            try:
                yield server
            finally:
                server.terminate()

    def _on_files(self, command: str, fields: Fields) -> float:
        files = {self._folder / f"{name}.txt": text for name, text in fields.items()}
        for file, text in files.items():
            file.write_text(text, encoding="utf-8")
        return self._seconds(command, *files)

    def _match(self, rows: list[Fields]) -> float:
        queries = write_table(self._folder / "queries.csv", ["query"], [[row["query"]] for row in rows])
        texts = write_table(self._folder / "texts.csv", ["text"], [[text] for text in rows[0]["texts"]])
        return self._seconds("match", queries, texts, "-o", self._folder / "out.jsonl", "--overwrite")

    def _seconds(self, *arguments: object) -> float:
        return seconds_of(*KONKYO, *arguments, *self._options, env=self._env)


def over_http(server: psutil.Popen) -> Ask:
    banner = server.stderr.readline().decode()
    port = re.search(r":(\d+)/$", banner.strip())
    if not port:
        raise RuntimeError(banner)
    connection = http.client.HTTPConnection("127.0.0.1", int(port[1]))
    used = time.monotonic()

    def ask(operation: str, fields: Fields) -> object:
        nonlocal used
        if time.monotonic() - used > 1:
            connection.close()  # the server may have, and the next request opens it again
        body = json.dumps(fields, ensure_ascii=False).encode()
        connection.request("POST", f"/api/{operation}", body, {"Content-Type": "application/json"})
        response = connection.getresponse()
        answer = json.load(response)
        if response.status != 200:
            raise RuntimeError(answer)
        used = time.monotonic()
        return answer

    return ask


def over_stdio(server: psutil.Popen) -> Ask:
    ids = itertools.count()

    def ask(operation: str, fields: Fields) -> object:
        server.stdin.write(json.dumps({"id": next(ids), "op": operation, **fields}).encode() + b"\n")
        server.stdin.flush()
        answer = json.loads(server.stdout.readline())
        return answer["result"]

    return ask


def shown(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.1f} ms"


def measure(kind: type[Served], model: Path | None, cases: Iterator[Case]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        commands = Commands(model, Path(folder))
        with commands.serving("--port", "0") as web, commands.serving("--stdio") as piped:
            loaded = {
                "Python": partial(in_python, kind(model)),
                "Python, one thread": partial(in_python, kind(model, threads=1)),
                "HTTP": over_http(web),
                "stdio": over_stdio(piped),
            }
            for ask, request in itertools.product(loaded.values(), WARM_UPS[kind].items()):
                ask(*request)
            print(f"| | {' | '.join(loaded)} | Command | Batch, a row |\n|---|" + "--:|" * (len(loaded) + 2))
            for case in cases:
                times = [median_seconds(ask, case) for ask in loaded.values()]
                cells = map(shown, [*times, commands.once(case), commands.per_row(case)])
                print(f"| {case.operation}: {case.size} | {' | '.join(cells)} |", flush=True)
            print()
            for name, server in {"HTTP": web, "stdio": piped}.items():
                before = sum(server.cpu_times()[:2])
                time.sleep(3)
                idle = (sum(server.cpu_times()[:2]) - before) * 1000
                print(f"The {name} server then holds {megabytes(server):.0f} MB, and idles 3 s on {idle:.0f} ms of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help=f"{DATA_HELP}; and the sources of claims.py")
    parser.add_argument("--model", type=Path, help="a pair model (default: the shipped one)")
    parser.add_argument(
        "--classifier", type=Path, nargs=2, metavar=("DIR", "TABLE"), help="a classifier, and test.csv of livedoor.py"
    )
    args = parser.parse_args()
    if not (args.data or args.classifier):
        parser.error("give a data folder, --classifier, or both")
    if args.data:
        measure(Explainer, args.model, pair_cases(args.data))
    if args.classifier:
        bundle, table = args.classifier
        measure(Classifier, bundle, classifier_cases(table))


if __name__ == "__main__":
    main()
