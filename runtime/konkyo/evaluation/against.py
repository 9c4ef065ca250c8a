"""The knowledge paper's case study: finds and explains what one of two models gets right and the other wrong."""

from collections.abc import Callable, Sequence

from konkyo.classification import methods as classifier_methods
from konkyo.classifier import Classifier
from konkyo.errors import InputError
from konkyo.evaluation.classifiers.readings import Refused, accept
from konkyo.evaluation.disagreement import Case, Counts, Disagreement, Model
from konkyo.evaluation.verdicts import Refusal, score_rows
from konkyo.explainer import Explainer
from konkyo.methods import Method
from konkyo.tables.pairs import LabelledPairs
from konkyo.tables.texts import LabelledText


def classifier_against(
    first: Classifier,
    second: Classifier,
    labelled: Sequence[LabelledText],
    method: classifier_methods.Method = classifier_methods.DEFAULT_METHOD,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Disagreement:
    """Compare two classifiers that have the same labels, in any order."""
    first.check_request(method)
    if set(first.labels) != set(second.labels):
        own = (f"{model.bundle.folder} has {', '.join(model.labels)}" for model in (first, second))
        raise InputError(f"the two models must have the same labels: {'; '.join(own)}")
    rows, refused = accept(labelled, first, second)
    outcomes, cases = [], []
    readings = (model.read_many(row.text for row in rows) for model in (first, second))
    for index, (row, x, y) in enumerate(zip(rows, *readings, strict=True)):
        progress(index, len(rows))
        outcomes.append(right := (first.result(x).label == row.label, second.result(y).label == row.label))
        if right[0] != right[1]:
            explained = first.explain_reading(x, method), second.explain_reading(y, method)
            cases.append(Case(row.place, row.label, *explained))
    return Disagreement("classifier", _model(first), _model(second), method, Counts.of(outcomes), tuple(cases), refused)


def pair_against(
    first: Explainer,
    second: Explainer,
    labelled: LabelledPairs,
    method: Method = "pairs",
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Disagreement:
    """Compare two pair models, each at its own threshold."""
    first.explain_pairs([], method)  # refuses an unknown method
    by_first: list[Refusal] = []
    by_second: list[Refusal] = []
    chances = {scored.row: scored.probability for scored in score_rows(first, labelled.pairs, by_first)}
    outcomes, cases, unexplained = [], [], []
    for index, (row, _, chance) in enumerate(score_rows(second, list(chances), by_second)):
        progress(index, len(chances))
        right = (chances[row] >= first.threshold) == row.similar, (chance >= second.threshold) == row.similar
        outcomes.append(right)
        if right[0] != right[1]:
            try:
                explained = first.explain(row.a, row.b, method), second.explain(row.a, row.b, method)
                cases.append(Case(f"row {row.number}", "similar" if row.similar else "dissimilar", *explained))
            except InputError as error:  # a masked variant can be longer than the pair itself
                unexplained.append(Refused(f"row {row.number}", str(error)))
    refused = tuple(Refused(f"row {r.row}", r.reason) for r in sorted(by_first + by_second, key=lambda r: r.row))
    models, counts = (_model(first), _model(second)), Counts.of(outcomes)
    return Disagreement("pair", *models, method, counts, tuple(cases), refused, tuple(unexplained), labelled.left_out)


def _model(model: Classifier | Explainer) -> Model:
    """A report is passed on, so it gives only as much of the path as tells two bundles apart."""
    return Model(model.bundle.name, "/".join(model.bundle.folder.relative_to(model.bundle.folder.anchor).parts[-2:]))
