"""Model-written: DataFrames and Series throughout."""

import pandas as pd
from sklearn.decomposition import PCA


def select_data(data, target, labels=[0, 1]):
    frame = pd.DataFrame(data).assign(label=target)
    chosen = frame[frame["label"].isin(labels)]
    return chosen.drop(columns="label"), chosen["label"]


def run_pca(xes):
    mod = PCA()
    return mod, pd.DataFrame(mod.fit_transform(pd.DataFrame(xes)))


def capture_85(mod):
    return pd.Series(mod.explained_variance_ratio_).cumsum().gt(0.85).idxmax() + 1


def average_eigenvalue(mod):
    values = pd.Series(mod.singular_values_)
    return values.gt(values.mean()).sum()


def approx_digits(mod, img, numComponents=8):
    components = pd.DataFrame(mod.components_).head(numComponents)
    return components.T.dot(components.dot(img - mod.mean_)) + mod.mean_
