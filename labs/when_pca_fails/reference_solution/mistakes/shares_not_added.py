"""Each result is the share of one component alone. Keeping k components keeps the shares of all
the first k."""

from sklearn.decomposition import PCA


def variance_kept(train_x, counts):
    shares = PCA().fit(train_x).explained_variance_ratio_
    return [shares[count - 1] for count in counts]
