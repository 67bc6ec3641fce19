"""The model is what you get from the last batch alone. An ordinary fit starts afresh each time, and
so does a new model. Use the method that adds a batch to what has been learned, on one model made
before the loop."""

from sklearn.decomposition import IncrementalPCA


def incremental_pca(batches, k):
    return IncrementalPCA(k).fit(batches[-1])
