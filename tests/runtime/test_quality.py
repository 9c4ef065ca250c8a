"""The shipped model on the case files. Each floor is what it reaches: no change of code may lower one."""

import pytest
from cases import example
from document_cases import MEASURING_SET, measure

from konkyo_export.default.figures import marked_figures


@pytest.mark.parametrize(("name", "accuracy", "evidence"), [("contrast", 0.93, 1.0), ("specs", 1.0, 1.0)])
def test_marked_differences(shipped, cases, name, accuracy, evidence):
    figures = marked_figures(shipped, [example(case) for case in cases(name)])
    assert (figures["differences not same"] + figures["rewordings same"]) / 2 >= accuracy
    assert figures["marked difference first"] >= evidence


@pytest.mark.parametrize(
    ("name", "same", "right"),
    [("traps", False, 108), ("traps", True, 80), ("amendments", False, 90), ("amendments", True, 97)],
)
def test_small_edits(shipped, cases, name, same, right):
    results = shipped.explain_many((case["a"], case["b"]) for case in cases(name) if case["same"] == same)
    assert sum((result.meaning == "same") == same for result in results) >= right


def test_respellings_are_common_rows(shipped, cases):
    comparisons = [shipped.compare(case["a"], case["b"]) for case in cases("respellings")]
    assert sum([row.relation for row in found.rows] == ["common"] for found in comparisons) >= 10


@pytest.mark.parametrize(
    ("name", "rows"),
    [("earphones", 8), ("hotels", 9), ("jobs", 10), ("laptops", 13), ("library", 11), ("refrigerators", 11)],
)
def test_documents(shipped, name, rows):
    outcome = measure(shipped, MEASURING_SET / name)
    assert outcome.found >= rows
    assert outcome.wrongly_common == 0


@pytest.mark.parametrize("words", ["無料", "有料", "かかります"])
def test_no_words_stand_for_a_price(shipped, words):
    verdict = shipped.judge(f"送料は{words}", "送料は500円")
    assert verdict.meanings["same"] == 0
