"""Measures a bundle on the model-labelled cases in tests/cases, which nothing is trained or tuned on."""

import argparse
import json
from pathlib import Path

from konkyo import Evidence, Explainer
from konkyo_export.default.figures import marked_figures
from konkyo_export.phrase.examples import NOT_SAME, SAME, Example

CASES = Path(__file__).parents[1] / "tests/cases"


def read(name: str) -> list[dict]:
    return [json.loads(line) for line in (CASES / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]


def example(case: dict) -> Example:
    def marked(side: str) -> tuple[tuple[int, int], ...]:
        phrase = case[f"differs_{side}"]
        return ((start := case[side].index(phrase), start + len(phrase)),) if phrase else ()

    return Example(
        case["a"], case["b"], SAME if case["label"] == "similar" else NOT_SAME, marks=(marked("a"), marked("b"))
    )


def beside_the_paper(explainer: Explainer) -> None:
    """Pairs that flip the verdict are bold."""

    def name(a: str | None, b: str | None, flips: bool) -> str:
        text = "↔".join(filter(None, (a, b)))
        return f"**{text}**" if flips else text

    def named(item: Evidence) -> str:
        return name(item.a and item.a.text, item.b and item.b.text, item.flips)

    print("| Texts, and their label | The paper | `--method paper` | `--method pairs` |\n|---|---|---|---|")
    found = total = 0
    for case in read("paper"):
        paper, pairs = (explainer.explain(case["a"], case["b"], method) for method in ("paper", "pairs"))
        found += sum([e.a.text, e.b.text] in case["paper_pairs"] for e in paper.evidence if e.a and e.b)
        total += len(case["paper_pairs"])
        theirs = case["paper_pairs"] + [pair for pair in case["paper_evidence"] if pair not in case["paper_pairs"]]
        cells = [
            [case["a"], case["b"], f"*{case['label']}*"],
            [f"*{case['paper_verdict']}*", *(name(*pair, pair in case["paper_evidence"]) for pair in theirs)],
            [
                f"*{paper.label}*, {paper.probability:.2f}",
                *(named(e) for e in paper.evidence if (e.a and e.b) or e.flips),
            ],
            [f"{named(item)} {item.effect:+.1f}" for item in sorted(pairs.evidence, key=lambda item: item.effect)],
        ]
        print("|", " | ".join("<br>".join(cell) for cell in cells), "|")
    print(f"\n{found} of the paper's {total} pairs are found.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    explainer = Explainer(parser.parse_args().model)
    for name in ("contrast", "specs"):
        figures = marked_figures(explainer, list(map(example, read(name))))
        print(f"{name}:", ", ".join(f"{measure} {value:.3f}" for measure, value in figures.items()))
    for same in (False, True):
        pairs = [(case["a"], case["b"]) for case in read("amendments") if case["same"] == same]
        right = sum((verdict.meaning == "same") == same for verdict in explainer.judge_many(pairs))
        print(f"amendments that are {'' if same else 'not '}the same: {right} of {len(pairs)}")
    beside_the_paper(explainer)


if __name__ == "__main__":
    main()
