"""The labels are good enough, but no PCA was found in this function or in its helpers. Put one
before the classifier."""

from sklearn.svm import SVC


def predict_digits(train_x, train_y, test_x):
    return SVC().fit(train_x, train_y).predict(test_x)
