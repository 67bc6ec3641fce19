"""Model-written: itertools, bisect and statistics."""

import bisect
import itertools
import math
import statistics

from sklearn.decomposition import PCA


def select_data(data, target, labels=frozenset({0, 1})):
    keep = [label in set(labels) for label in target]
    return list(itertools.compress(data, keep)), list(itertools.compress(target, keep))


def run_pca(xes):
    mod = PCA(n_components=None, random_state=0).fit(xes)
    return mod, (xes - mod.mean_) @ mod.components_.T


def capture_85(mod):
    totals = list(itertools.accumulate(math.pow(value, 2) for value in mod.singular_values_))
    return bisect.bisect(totals, 0.85 * totals[-1]) + 1


def average_eigenvalue(mod):
    average = statistics.fmean(mod.singular_values_)
    return sum(1 for _ in itertools.takewhile(lambda x: x > average, mod.singular_values_))


def approx_digits(mod, img, numComponents=8):
    terms = (weight * axis for weight, axis in zip(mod.transform([img])[0], mod.components_))
    return sum(itertools.islice(terms, numComponents), mod.mean_)
