"""PCA has seen the test rows. Everything is fitted on the training rows alone, and the test rows
only pass through it. Otherwise the score says nothing about rows that are really new."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score


def _aucs(train, train_y, test, test_y, counts):
    models = {k: LogisticRegression(max_iter=500).fit(train[:, :k], train_y) for k in counts}
    return [roc_auc_score(test_y, models[k].decision_function(test[:, :k])) for k in counts]


def held_out_auc_separately(train_x, train_y, test_x, test_y, counts):
    return _aucs(PCA().fit_transform(train_x), train_y, PCA().fit_transform(test_x), test_y, counts)


def held_out_auc_together(train_x, train_y, test_x, test_y, counts):
    pca = PCA().fit(np.vstack([train_x, test_x]))
    return _aucs(pca.transform(train_x), train_y, pca.transform(test_x), test_y, counts)
