"""These are the AUCs on the rows that the models were fitted to, which flatters them. Score the
test rows."""

from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline


def held_out_auc(train_x, train_y, test_x, test_y, counts):
    models = [make_pipeline(PCA(count), LogisticRegression(max_iter=500)) for count in counts]
    fitted = [model.fit(train_x, train_y) for model in models]
    return [roc_auc_score(train_y, model.decision_function(train_x)) for model in fitted]
