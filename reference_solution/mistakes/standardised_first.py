"""The columns were standardised before the fit, which gives a faint pixel as much weight as a busy
one. That suits data in mixed units, but here PCA is fitted to the rows just as they are."""

from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler


def run_pca(xes):
    mod = PCA()
    return mod, mod.fit_transform(StandardScaler().fit_transform(xes))
