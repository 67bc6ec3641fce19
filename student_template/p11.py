"""
Name:
Email:
Resources:
"""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA


def select_data(data, target, labels=[0, 1]):
    """Pick out the images that have one of the given labels.

    data: a 2D array with one flattened image in each row
    target: a 1D array with the label of each row
    labels: the labels to keep
    Returns two values: the rows that are kept and their targets, in their original order.
    """
    raise NotImplementedError


def run_pca(xes):
    """Fit a PCA that keeps every component.

    xes: a 2D array with one flattened image in each row
    Returns two values: the fitted model and the transformed rows.
    """
    raise NotImplementedError


def capture_85(mod):
    """Count the components that it takes to capture more than 85% of the variance.

    mod: a fitted PCA
    Returns a whole number.
    """
    raise NotImplementedError


def average_eigenvalue(mod):
    """Count the singular values that are greater than their average.

    mod: a fitted PCA
    Returns a whole number.
    """
    raise NotImplementedError


def approx_digits(mod, img, numComponents=8):
    """Approximate an image by the mean image plus its first few terms.

    mod: a fitted PCA
    img: a flattened image
    numComponents: how many components to use, from 0 to 64
    Returns the approximation as a flat array.
    """
    raise NotImplementedError


if __name__ == "__main__":
    # Try your functions out here. This part does not run during grading.
    digits = load_digits()
    print(digits.data.shape, digits.target[:5])
