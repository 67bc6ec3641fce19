"""Program 11's reference, against the course's printed values and against PCA done by hand."""

import runpy
from types import SimpleNamespace

import numpy as np
import pytest
from harness import ROOT
from hypothesis import given
from numpy.testing import assert_allclose
from sklearn.datasets import load_digits

from autograder.inputs import matrices

p11 = SimpleNamespace(**runpy.run_path(str(ROOT / "reference_solution/p11.py")))
DATA, TARGET = load_digits(return_X_y=True)
PRINTED_SINGULAR_VALUES = """
    567.0065665 542.25185421 504.63059421 426.11767608 353.3350328 325.82036569 305.26158002
    281.16033073 269.06978193 257.82395143 226.31879719 221.5148324 198.33071545 195.70013887
    177.9762712 174.46079067 168.72787641 164.15849219 148.23330876 139.83132462 138.58443271
    131.1882069 128.72691665 124.93159016 122.57503405 113.44487728 111.48027133 105.46348813
    102.80780243 96.22856616 89.81296469 87.33494649 85.25960437 84.15671337 81.58936529
    79.64200462 74.43047136 70.12195688 69.27559227 67.56406817 64.03315896 58.52697795
    57.12818557 55.09243185 50.17909986 48.1749428 45.62286487 40.89585718 34.68503519 29.5461187
    21.28899661 13.34460261 10.64814019 10.44437712 8.44041164 5.18181553 3.90097916 2.55109635
    1.51445826 1.08979014 0.86043771 0 0 0
"""
PRINTED_EXAMPLE = """
    585.57 261.06 166.31 57.14 48.16 39.79 31.71 28.91 24.23 22.23 20.51 18.96 17.01 15.73 7.72
    4.3 1.95 0.04
"""


def numbers(text):
    return np.array(text.split(), float)


def test_the_first_binary_targets():
    assert list(p11.select_data(DATA, TARGET)[1][:5]) == [0, 1, 0, 1, 0]


def test_the_singular_values():
    assert_allclose(
        p11.run_pca(DATA)[0].singular_values_, numbers(PRINTED_SINGULAR_VALUES), atol=1e-5
    )


@pytest.mark.parametrize(
    ("labels", "expected"),
    [(range(10), (1797, 17, 23)), ([0, 1], (360, 9, 18)), ([6, 7, 8], (534, 14, 21))],
)
def test_the_counts(labels, expected):
    rows, _ = p11.select_data(DATA, TARGET, labels)
    model, _ = p11.run_pca(rows)
    assert (len(rows), p11.capture_85(model), p11.average_eigenvalue(model)) == expected


def test_the_counts_for_the_small_example():
    model = SimpleNamespace(singular_values_=numbers(PRINTED_EXAMPLE))
    assert (p11.capture_85(model), p11.average_eigenvalue(model)) == (2, 3)


@given(matrices(rows=(10, 24)))
def test_it_agrees_with_the_svd_and_with_the_covariance(data):
    model, rows = p11.run_pca(data)
    u, s, _ = np.linalg.svd(data - data.mean(axis=0), full_matrices=False)
    assert_allclose(abs(rows), abs(u * s), atol=1e-6)
    variances, axes = np.linalg.eigh(np.cov(data.T))
    assert_allclose(model.explained_variance_, variances[::-1], atol=1e-8)
    assert_allclose(abs(model.components_), abs(axes.T[::-1]), atol=1e-6)


@pytest.mark.parametrize("count", [0, 1, 8, 30, 64])
def test_an_approximation_is_a_projection(count):
    mean = DATA.mean(axis=0)
    axes = np.linalg.svd(DATA - mean, full_matrices=False)[2][:count]
    approximation = p11.approx_digits(p11.run_pca(DATA)[0], DATA[1068], count)
    assert_allclose(approximation, mean + axes.T @ axes @ (DATA[1068] - mean), atol=1e-8)
