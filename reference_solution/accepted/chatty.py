"""Model-written: prints as it goes, and tries itself out at the top level."""

import numpy as np
from sklearn import datasets, decomposition

digits = datasets.load_digits()


def select_data(data, target, labels=[0, 1]):
    print("selecting", labels)
    rows = [i for i, label in enumerate(target) if label in labels]
    return data[rows], target[rows]


def run_pca(xes):
    pca = decomposition.PCA()
    projected = pca.fit_transform(xes)
    print(projected.shape)
    return pca, projected


print(run_pca(select_data(digits.data, digits.target)[0])[0])


def capture_85(mod):
    percent = 100 * mod.explained_variance_ratio_
    for count in range(1, len(percent) + 1):
        print(count, percent[:count].sum())
        if percent[:count].sum() > 85:
            break
    return count


def average_eigenvalue(mod):
    average = np.mean(mod.singular_values_)
    print(f"The average is {average}")
    return len(mod.singular_values_[mod.singular_values_ > average])


def approx_digits(mod, img, numComponents=8):
    approx = mod.mean_
    for coefficient, component in zip(img[:numComponents], mod.components_):
        approx = approx + coefficient * component
    print(approx[:3])
    return approx
