"""The names that the docs show."""

import inspect
import pkgutil

import pytest

import konkyo

NAMES = {
    "konkyo": "Explainer Classifier KonkyoError InputError Cancelled Explanation Evidence Span Comparison Row "
    "Classification ScoredSpan LinkedEntity Index Match",
    "konkyo:Explainer": "explain explain_many score score_many score_masked split compare index forget",
    "konkyo:Classifier": "explain classify classify_many score_masked",
    "konkyo.render.report:Reportable": "to_dict to_html",
    "konkyo.cli": "main",
}
LONG_PATHS = [
    "konkyo.evaluation.comparison:evaluate",
    "konkyo.evaluation.mistakes:audit",
    "konkyo.evaluation.against:classifier_against",
    "konkyo.evaluation.against:pair_against",
    "konkyo.evaluation.classifiers.comparison:evaluate_classifier",
    "konkyo.evaluation.classifiers.mistakes:audit_classifier",
    "konkyo.tables.pairs:read_labelled_pairs",
    "konkyo.tables.texts:read_labelled_texts",
]


@pytest.mark.parametrize("owner", NAMES)
def test_each_name_imports(owner):
    found = pkgutil.resolve_name(owner)
    assert [name for name in NAMES[owner].split() if not callable(getattr(found, name, None))] == []


@pytest.mark.parametrize("path", LONG_PATHS)
def test_a_function_lives_at_its_long_path_and_its_package_exports_it(path):
    module, name = path.split(":")
    function = pkgutil.resolve_name(path)
    package = ".".join(module.split(".")[:2])
    assert inspect.getmodule(function).__name__ == module
    assert pkgutil.resolve_name(f"{package}:{name}") is function


def test_every_name_of_the_package_is_there_and_no_other():
    assert all(getattr(konkyo, name).__name__ == name for name in konkyo.__all__)
    assert set(konkyo.__all__) <= set(dir(konkyo))
    assert not hasattr(konkyo, "Explain")
