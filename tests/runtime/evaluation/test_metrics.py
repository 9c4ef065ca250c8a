from pytest import approx

from konkyo.evaluation.metrics import Estimate, binary_metrics, mean


def test_figures_on_five_pairs():
    metrics = binary_metrics([True, True, True, False, False], [1.0, 0.65, 0.35, 0.65, 0.15], 0.5)
    assert metrics.accuracy.value == approx(0.6)
    assert (metrics.balanced_accuracy.value, metrics.balanced_accuracy.error) == approx((7 / 12, 0.300463), abs=1e-6)
    assert (metrics.auc.value, metrics.auc.error) == approx((0.75, 0.288675), abs=1e-6)  # one tie, at 0.65
    assert metrics.ece == approx((0 + 0.3 + 0.65 + 0.15) / 5)
    assert metrics.brier.value == approx(0.198)


def test_the_threshold_itself_is_similar():
    assert binary_metrics([True, False], [0.7, 0.6], 0.7).accuracy.value == 1


def test_one_label_has_no_auc():
    metrics = binary_metrics([True], [0.9], 0.5)
    assert (metrics.accuracy, metrics.balanced_accuracy, metrics.auc) == (Estimate(1, None), None, None)


def test_standard_error():
    assert mean([1, 3]) == Estimate(2, 1)
