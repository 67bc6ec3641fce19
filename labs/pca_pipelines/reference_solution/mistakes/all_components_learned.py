"""The model has as many components as it would choose by itself. Tell it to keep k."""

from sklearn.decomposition import IncrementalPCA


def incremental_pca(batches, k):
    model = IncrementalPCA()
    for batch in batches:
        model.partial_fit(batch)
    return model
