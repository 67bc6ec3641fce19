import numpy as np
import pandas as pd
from hypothesis import assume
from hypothesis import strategies as st
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.feature_selection import VarianceThreshold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from autograder.inputs import from_source, has_distinct_axes, matrices, seeds

DIGITS = from_source("load_digits().data[:300]")
generators = seeds().map(np.random.default_rng)


@st.composite
def samplings(draw):
    """Labels of very different frequencies, an index with gaps, and a fraction and a seed."""
    rng = draw(generators)
    labels = rng.permutation(np.repeat(rng.permutation(10)[:3], rng.permutation([20, 30, 50])))
    frame = pd.DataFrame({"label": labels, "pixel0": rng.integers(0, 17, 100)}, range(0, 300, 3))
    return frame, draw(st.sampled_from([0.1, 0.2, 0.3, 0.7])), draw(st.integers(0, 999))


@st.composite
def reductions(draw, constant_column=False):
    """Data whose components are distinct, and a number of them to keep."""
    data = draw(matrices(rows=(12, 24)))
    assume(has_distinct_axes(data - data.mean(axis=0)))
    k = draw(st.integers(1, data.shape[1] - 1))
    return np.insert(data, 1, 0, axis=1) if constant_column else data, k


@st.composite
def embeddings(draw, held_out=3):
    data, k = draw(reductions(constant_column=True))
    pixels = pd.DataFrame(data).add_prefix("pixel")
    training = pixels[: len(pixels) - held_out]
    return make_pipeline(StandardScaler(), VarianceThreshold(), PCA(k)).fit(training), pixels


@st.composite
def thresholds(draw):
    """Never a tie, on which right formulas disagree by rounding."""
    rng = draw(generators)
    sizes = np.sort(rng.integers(1, 100, rng.integers(2, 21)))[::-1]
    ratios, threshold = sizes / sizes.sum(), int(rng.integers(30, 100)) / 100
    assume(abs(np.cumsum(ratios) - threshold).min() > 1e-7)
    return ratios, threshold


@st.composite
def exact_thresholds(draw):
    """Sixty-fourths add up exactly, so here a total can equal the threshold."""
    rng = draw(generators)
    cuts = np.sort(rng.choice(np.arange(1, 64), rng.integers(4, 12), replace=False))
    ratios = np.sort(np.diff([0, *cuts, 64]))[::-1] / 64
    return ratios, float(ratios[: rng.integers(1, len(ratios))].sum())


@st.composite
def batchings(draw):
    """No two batches are of one size, so a model shows which it has seen, and in what steps."""
    data, rng = draw(matrices(rows=(27, 27), columns=(4, 8))), draw(generators)
    return np.split(data, np.cumsum(rng.permutation([5, 8, 14]))[:-1]), int(rng.integers(1, 3))


@st.composite
def contests(draw):
    """Digits in disguise, so that their labels cannot simply be looked up."""
    rng, digits = draw(generators), load_digits()
    rows, columns = rng.permutation(1797)[:1000], rng.permutation(64)[: rng.integers(60, 65)]
    x = np.round(digits.data[rows][:, columns] + rng.normal(0, 1, (1000, len(columns))), 1)
    y = rng.permutation(10)[digits.target[rows]]
    return (x[:600], y[:600], x[600:]), y[600:]
