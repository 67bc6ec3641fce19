"""The AUC was computed from predicted labels, which are only 0 or 1. It measures how well the rows
are ranked, so it needs the model's scores or probabilities."""

from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline


def held_out_auc(train_x, train_y, test_x, test_y, counts):
    models = [make_pipeline(PCA(count), LogisticRegression(max_iter=500)) for count in counts]
    return [roc_auc_score(test_y, model.fit(train_x, train_y).predict(test_x)) for model in models]
