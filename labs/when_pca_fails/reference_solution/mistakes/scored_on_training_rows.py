"""This is the AUC on the rows that the model was fitted to, which flatters it. Score the test
rows."""

from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score


def lda_auc(train_x, train_y, test_x, test_y):
    model = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto").fit(train_x, train_y)
    return roc_auc_score(train_y, model.decision_function(train_x))
