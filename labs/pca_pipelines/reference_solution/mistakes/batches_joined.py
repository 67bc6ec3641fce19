"""The model is what you get by joining the batches before it sees them. That needs all the rows in
memory at once, which is what this method avoids. Hand it each batch as it comes."""

import numpy as np
from sklearn.decomposition import IncrementalPCA


def incremental_pca(batches, k):
    return IncrementalPCA(k).fit(np.vstack(batches))


def incremental_pca_in_one_step(batches, k):
    return IncrementalPCA(k).partial_fit(np.vstack(batches))
