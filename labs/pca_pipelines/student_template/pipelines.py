"""
Name:
Email:
Resources:
"""

import numpy as np
import pandas as pd


def stratified_sample(frame, fraction, seed):
    """A random share of the rows of each label, with their columns and index unchanged."""
    raise NotImplementedError


def pca_by_svd(data, k):
    """The rows' coordinates on the first k principal components, from an SVD."""
    raise NotImplementedError


def fit_embedding(data, k):
    """A fitted Pipeline: StandardScaler, VarianceThreshold, then PCA with k components."""
    raise NotImplementedError


def pixel_errors(embedding, pixels):
    """A Series with each column's root mean squared error after a round trip."""
    raise NotImplementedError


def dimensions_for(ratios, threshold):
    """The fewest components whose ratios add up to the threshold or more."""
    raise NotImplementedError


def randomized_pca(data, k, seed):
    """A PCA with k components, fitted by the randomized solver with this seed."""
    raise NotImplementedError


def incremental_pca(batches, k):
    """An IncrementalPCA with k components that has learned from every batch."""
    raise NotImplementedError


def predict_digits(train_x, train_y, test_x):
    """A label for each test row, from PCA and a classifier that are tuned on the training rows."""
    raise NotImplementedError


if __name__ == "__main__":
    from sklearn.datasets import load_digits

    print(pca_by_svd(load_digits().data, 2))
