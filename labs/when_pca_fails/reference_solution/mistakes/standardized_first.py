"""The columns were standardized before PCA, which changes how the variance is shared out. In this
lab, PCA is fitted to the rows as they are."""

from sklearn.decomposition import PCA
from sklearn.preprocessing import scale


def variance_kept(train_x, counts):
    shares = PCA().fit(scale(train_x)).explained_variance_ratio_
    return [shares[:count].sum() for count in counts]
