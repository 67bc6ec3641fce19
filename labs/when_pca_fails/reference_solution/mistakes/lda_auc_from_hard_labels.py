"""This figure comes from LDA's predicted labels, as their AUC or their accuracy. The AUC measures
how well the rows are ranked, so it needs LDA's scores or probabilities."""

from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score


def lda_auc(train_x, train_y, test_x, test_y):
    model = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto").fit(train_x, train_y)
    return roc_auc_score(test_y, model.predict(test_x))
