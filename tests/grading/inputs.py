"""The inputs of the checks. They are recorded into the key, and this code never ships."""

from functools import cache

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st
from sklearn import datasets
from sklearn.decomposition import PCA

from autograder.checks import recorded
from autograder.inputs import from_source, seeds

load_digits = cache(datasets.load_digits)  # For from_source, which would read the file each time.

HANDOUT_SPECTRUM = [
    *(585.57, 261.06, 166.31, 57.14, 48.16, 39.79, 31.71, 28.91, 24.23),
    *(22.23, 20.51, 18.96, 17.01, 15.73, 7.72, 4.3, 1.95, 0.04),
]
# Far above rounding error, so that every right formula gives the same count.
CLEARANCE = 1e-7

_ROWS = {
    "all": "",
    "0 and 1": "[load_digits().target < 2]",
    "6 to 8": "[abs(load_digits().target - 7) < 2]",
    "3s": "[load_digits().target == 3]",
    "first 100": "[:100]",
    "every 7th": "[::7]",
}


generators = seeds().map(np.random.default_rng)


@recorded
def digits(rows="all"):
    """`rows` is a name from above, or a subscript."""
    return from_source(f"load_digits().data{_ROWS.get(rows, rows)}")


@recorded
def targets(rows="all"):
    return from_source(f"load_digits().target{_ROWS.get(rows, rows)}")


@recorded
def digit(index):
    return from_source(f"load_digits().data[{index}]")


@recorded
def digits_model(rows="all"):
    return from_source(f"PCA().fit(load_digits().data{_ROWS.get(rows, rows)})")


def model_with(singular_values):
    """A PCA as if fitted to centred data along the axes. A real fit would blur exact ties."""
    values = np.array(singular_values, dtype=float)
    model = PCA()
    model.n_features_in_ = model.n_components_ = len(values)
    model.n_samples_ = 2 * len(values) + 1
    model.mean_ = np.zeros(len(values))
    model.components_ = np.eye(len(values))
    model.singular_values_ = values
    model.explained_variance_ = values**2 / (model.n_samples_ - 1)
    model.explained_variance_ratio_ = values**2 / np.sum(values**2)
    model.noise_variance_ = 0.0
    return model


def models_with(*spectra):
    return [model_with(spectrum) for spectrum in spectra]


def models_capturing(*fractions):
    """For each fraction, models whose first one and first three components hold just that."""
    spectra = []
    for held in fractions:
        spectra.append([held, 0.7 * (1 - held), 0.3 * (1 - held)])
        spectra.append([0.444, 0.274, held - 0.718, 0.6 * (1 - held), 0.4 * (1 - held)])
    return models_with(*(np.round(40 * np.sqrt(spectrum), 6) for spectrum in spectra))


@st.composite
def models(draw):
    """Steep and flat spectra of any length and scale, clear of both thresholds."""
    count, rng = draw(st.integers(2, 64)), draw(generators)
    values = np.sort(rng.uniform(0.05, 1, count) ** rng.uniform(0.3, 5))[::-1]
    values = np.round(values / values[0] * rng.choice([0.9, 7, 60, 800]), 4)
    assume(np.all(abs(np.cumsum(values**2) / np.sum(values**2) - 0.85) > CLEARANCE))
    assume(np.all(abs(values / values.mean() - 1) > CLEARANCE))
    return model_with(values)


@st.composite
def selections(draw):
    """Rows, their targets, and labels in any order that select at least one row."""
    height, width, rng = draw(st.integers(2, 24)), draw(st.integers(1, 6)), draw(generators)
    target = rng.integers(0, 10, height)
    labels = [int(label) for label in rng.permutation(10)[: rng.integers(1, 6)]]
    assume(set(labels) & set(target))
    return np.round(rng.uniform(0, 16, (height, width)), 1), target, labels


def shifted(rows):
    """The same rows with a little added to each, which keeps equal rows equal."""
    return generators.map(lambda rng: rows + rng.integers(1, 900, rows.shape[1]) / 10)


def images():
    return st.integers(0, 1796).map(digit)


# The strategies below add a few cases to the checks that otherwise have fixed examples. They differ
# between the kit and Gradescope, so that a table of the kit's answers does not pass.


def indices():
    """They come after the handout's image, so that feedback starts with that."""
    return generators.map(lambda rng: int(rng.integers(1069, 1797)))


def samples():
    """Subscripts for about 100 of the digits."""
    return generators.map(lambda rng: f"[{rng.integers(100, 300)}:1797:{rng.choice([13, 17, 19])}]")


@st.composite
def models_of_some_digits(draw):
    """Fitted to one to five kinds of digit, with no running share that rounds to 85%."""
    rng = draw(generators)
    labels = sorted(rng.permutation(10)[: rng.integers(1, 6)].tolist())
    some = f"[{rng.integers(40)}::{rng.integers(2, 12)}]"
    model = digits_model(f"[np.isin(load_digits().target, {labels})]{some}")
    assume(np.all(abs(np.cumsum(model.explained_variance_ratio_) - 0.85) > 0.006))
    return model


@st.composite
def models_with_zeros(draw):
    """One to four similar values, then zeros."""
    rng = draw(generators)
    values = np.sort(np.round(rng.uniform(50, 52, rng.integers(1, 5)), 2))[::-1]
    return model_with(np.pad(values, (0, 8 - len(values))))


@st.composite
def models_with_ties(draw):
    """Whole numbers, so that several equal their mean exactly."""
    rng = draw(generators)
    mean, gaps = rng.integers(30, 60), np.sort(rng.integers(5, 15, rng.integers(2, 9)))
    return model_with([*(mean + gaps[::-1]), *[mean] * rng.integers(2, 6), *(mean - gaps)])


def digits_models():
    """Models with all 64 components."""
    return st.sampled_from(["all", "0 and 1", "6 to 8", "every 7th"]).map(digits_model)


def with_image_projected(model, image, *rest):
    return model, model.transform([image])[0], *rest


@recorded
def variance_curve(model):
    return np.cumsum(model.explained_variance_ratio_), 0.85, "Share of the variance captured"


@recorded
def scree_curve(model):
    return model.singular_values_, model.singular_values_.mean(), "Singular values and their mean"
