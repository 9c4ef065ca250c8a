"""Measures a bundle on the model-labelled cases in tests/cases, which nothing is trained or tuned on."""

import argparse
import json
from pathlib import Path

from konkyo import Explainer
from konkyo_export.default.families import Example
from konkyo_export.default.figures import contrast_figures

CASES = Path(__file__).parents[1] / "tests/cases"


def read(name: str) -> list[dict]:
    return [json.loads(line) for line in (CASES / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]


def example(case: dict) -> Example:
    def marked(side: str) -> tuple[tuple[int, int], ...]:
        phrase = case[f"differs_{side}"]
        return ((start := case[side].index(phrase), start + len(phrase)),) if phrase else ()

    return Example(case["a"], case["b"], float(case["label"] == "similar"), (marked("a"), marked("b")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    explainer = Explainer(parser.parse_args().model)
    for name in ("contrast", "specs"):
        figures = contrast_figures(explainer, list(map(example, read(name))))
        print(f"{name}:", ", ".join(f"{measure} {value:.3f}" for measure, value in figures.items()))


if __name__ == "__main__":
    main()
