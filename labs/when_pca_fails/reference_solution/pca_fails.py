"""
Name: Reference solution, model-written
Email: none@example.edu
Resources: the handout
"""

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

Floats = NDArray[np.float64]
Labels = NDArray[np.int64]


def variance_kept(train_x: Floats, counts: list[int]) -> list[float]:
    shares = PCA().fit(train_x).explained_variance_ratio_
    return [float(shares[:count].sum()) for count in counts]


def held_out_auc(
    train_x: Floats, train_y: Labels, test_x: Floats, test_y: Labels, counts: list[int]
) -> list[float]:
    pca = PCA().fit(train_x)
    train, test = pca.transform(train_x), pca.transform(test_x)
    aucs = []
    for count in counts:
        model = LogisticRegression(max_iter=500).fit(train[:, :count], train_y)
        aucs.append(float(roc_auc_score(test_y, model.decision_function(test[:, :count]))))
    return aucs


def lda_auc(train_x: Floats, train_y: Labels, test_x: Floats, test_y: Labels) -> float:
    model = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto").fit(train_x, train_y)
    return float(roc_auc_score(test_y, model.decision_function(test_x)))
