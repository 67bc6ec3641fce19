"""The model is what you get from the first batch alone. Check that every batch reaches it, and that
the function does not return before its loop is over."""

from sklearn.decomposition import IncrementalPCA


def incremental_pca(batches, k):
    return IncrementalPCA(k).partial_fit(batches[0])
