"""The model has seen only the last batch. An ordinary fit starts afresh each time, so use the
method that adds a batch to what has been learned, on one model made before the loop."""

from sklearn.decomposition import IncrementalPCA


def incremental_pca(batches, k):
    return IncrementalPCA(k).fit(batches[-1])
