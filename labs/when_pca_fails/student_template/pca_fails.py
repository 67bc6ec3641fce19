"""
Name:
Email:
Resources:
"""

from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score


def variance_kept(train_x, counts):
    """For each count, the share of the variance that so many components keep."""
    raise NotImplementedError


def held_out_auc(train_x, train_y, test_x, test_y, counts):
    """For each count, the test AUC of a logistic regression on so many components."""
    raise NotImplementedError


def lda_auc(train_x, train_y, test_x, test_y):
    """The test AUC of linear discriminant analysis on all the columns."""
    raise NotImplementedError


if __name__ == "__main__":
    from embedding import make_embedding

    print(held_out_auc(*make_embedding(1100), [8, 12, 64]))
