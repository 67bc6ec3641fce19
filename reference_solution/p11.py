"""Program 11: Digit Dimensions (CSci 39542, Hunter College).

Name: Reference solution, model-written
Email: none@example.edu
Resources: the handout, and scikit-learn's documentation of PCA
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA

Floats = NDArray[np.float64]
Labels = NDArray[np.int64]


def select_data(
    data: Floats, target: Labels, labels: Sequence[int] = (0, 1)
) -> tuple[Floats, Labels]:
    """The rows whose target is one of the labels, and those targets."""
    keep = np.isin(target, labels)
    return data[keep], target[keep]


def run_pca(xes: Floats) -> tuple[PCA, Floats]:
    """A PCA with every component, fitted to the rows, and the transformed rows."""
    mod = PCA()
    transformed = mod.fit_transform(xes)
    return mod, transformed


def capture_85(mod: PCA) -> int:
    """How many components it takes to capture more than 85% of the variance."""
    variances = mod.singular_values_**2
    captured = np.cumsum(variances) / np.sum(variances)
    return int(np.argmax(captured > 0.85)) + 1


def average_eigenvalue(mod: PCA) -> int:
    """How many singular values are greater than their average."""
    values = mod.singular_values_
    return int(np.sum(values > np.mean(values)))


def approx_digits(mod: PCA, img: Floats, numComponents: int = 8) -> Floats:
    """The mean image plus the image's first numComponents terms."""
    coefficients = mod.transform([img])[0]
    terms: Floats = coefficients[:numComponents] @ mod.components_[:numComponents]
    return np.asarray(mod.mean_ + terms)
