"""Each AUC is 1 minus the right one, so the rows are ranked the wrong way round. A higher score has
to mean that the label is more likely to be 1."""

from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline


def held_out_auc(train_x, train_y, test_x, test_y, counts):
    models = [make_pipeline(PCA(count), LogisticRegression(max_iter=500)) for count in counts]
    fitted = [model.fit(train_x, train_y) for model in models]
    return [roc_auc_score(test_y, model.predict_proba(test_x)[:, 0]) for model in fitted]
