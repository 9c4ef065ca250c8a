import numpy as np
import pytest
from sklearn.preprocessing import normalize

from konkyo.matching.postings import Postings, Queries, ranked

TERMS = [np.array(own) for own in ([1, 2], [2, 5, 9], [2])]
POSTINGS = Postings(TERMS)


def test_the_products_sum_to_the_dot_product_with_idf_vectors():
    matrix = np.zeros((3, 10))
    for row, own in zip(matrix, TERMS, strict=True):
        row[own] = POSTINGS.idf(own)
    query, weights = np.array([2, 7, 9]), np.array([0.5, 3, 2], np.float32)
    owners, products = POSTINGS.products(query, weights, budget=100)
    assert np.bincount(owners, products) == pytest.approx(normalize(matrix)[:, query] @ weights, rel=1e-5)


def test_the_budget_goes_to_the_weightiest_terms():
    owners, _ = POSTINGS.products(np.array([2, 9]), np.array([1, 2], np.float32), budget=2)
    assert owners.tolist() == [1, 0]


def test_many_queries_give_the_sums_of_each():
    queries = Queries(np.array([1, 0, 1, 0]), np.array([2, 9, 1, 7]), np.array([0.5, 2, 3, 1], np.float32))
    askers, texts, sums = POSTINGS.sums(queries, 100, np.zeros(2, int))
    assert list(zip(askers, texts, strict=True)) == [(0, 1), (1, 0), (1, 1), (1, 2)]
    alone = POSTINGS.products(np.array([2, 1]), np.array([0.5, 3], np.float32), budget=100)
    assert sums[1:] == pytest.approx(np.bincount(*alone))


def test_a_common_term_is_read_around_the_expected_text():
    queries = Queries(np.arange(3), np.array([4, 4, 4]), np.ones(3, np.float32))
    _, texts, _ = Postings([np.array([4])] * 50).sums(queries, 3, np.array([0, 20, 49]))
    assert texts.tolist() == [0, 1, 2, 19, 20, 21, 47, 48, 49]


def test_each_group_is_ranked_and_ties_keep_their_order():
    assert ranked(np.array([1, 0, 1, 0, 1]), np.array([0.2, -3, 7, 0.1, 0.2], np.float32)).tolist() == [3, 1, 2, 0, 4]
