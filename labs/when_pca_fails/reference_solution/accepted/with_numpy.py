"""Model-written: PCA by the SVD, and the AUC by counting pairs."""

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression


def auc(labels, scores):
    return np.mean(scores[labels == 1][:, None] > scores[labels == 0])


def variance_kept(train_x, counts):
    squares = np.linalg.svd(train_x - train_x.mean(axis=0), compute_uv=False) ** 2
    return (squares.cumsum() / squares.sum())[np.array(counts) - 1]


def held_out_auc(train_x, train_y, test_x, test_y, counts):
    mean = train_x.mean(axis=0)
    axes = np.linalg.svd(train_x - mean, full_matrices=False)[2]
    results = []
    for count in counts:
        model = LogisticRegression(max_iter=500).fit((train_x - mean) @ axes[:count].T, train_y)
        results.append(auc(test_y, test_x @ axes[:count].T @ model.coef_[0]))
    return tuple(results)


def lda_auc(train_x, train_y, test_x, test_y):
    model = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto").fit(train_x, train_y)
    return auc(test_y, test_x @ model.coef_[0])
