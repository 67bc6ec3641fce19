"""Model-written: scikit-learn's scorer, other solvers, and Series for results."""

import numpy as np
import pandas as pd
from sklearn import decomposition, discriminant_analysis, linear_model, metrics

scorer = metrics.get_scorer("roc_auc")


def variance_kept(train_x, counts):
    variances = np.linalg.eigvalsh(np.cov(train_x.T))[::-1]
    return pd.Series({count: variances[:count].sum() / variances.sum() for count in counts})


def held_out_auc(train_x, train_y, test_x, test_y, counts):
    results = {}
    for count in counts:
        pca = decomposition.PCA(count, svd_solver="full")
        model = linear_model.LogisticRegression(solver="newton-cholesky")
        model.fit(pca.fit_transform(train_x), train_y)
        results[count] = scorer(model, pca.transform(test_x), test_y)
    return pd.Series(results)


def lda_auc(train_x, train_y, test_x, test_y):
    model = discriminant_analysis.LinearDiscriminantAnalysis("lsqr", "auto")
    return scorer(model.fit(train_x, train_y), test_x, test_y)
