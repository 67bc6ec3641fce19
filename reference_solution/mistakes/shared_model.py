"""A later call changes the result of an earlier one, as happens when every call fits the same
model, made once outside the function. The handout holds two models at once, so each call has to
make its own."""

from sklearn.decomposition import PCA

MODEL = PCA()


def run_pca(xes):
    return MODEL, MODEL.fit_transform(xes)
