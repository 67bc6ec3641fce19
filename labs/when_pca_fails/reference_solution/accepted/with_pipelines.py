"""Model-written: a pipeline for each count, scored by probabilities."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline


def score(model, train_x, train_y, test_x, test_y):
    return roc_auc_score(test_y, model.fit(train_x, train_y).predict_proba(test_x)[:, 1])


def variance_kept(train_x, counts):
    return np.array([PCA(count).fit(train_x).explained_variance_ratio_.sum() for count in counts])


def held_out_auc(train_x, train_y, test_x, test_y, counts):
    models = [make_pipeline(PCA(count), LogisticRegression(max_iter=500)) for count in counts]
    return np.array([score(model, train_x, train_y, test_x, test_y) for model in models])


def lda_auc(*split):
    return score(LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto"), *split)
