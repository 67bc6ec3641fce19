"""Model-written: returns tuples, and takes an image that is already transformed."""

from sklearn.decomposition import PCA


def select_data(data, target, labels=[0, 1]):
    pairs = [(row, label) for row, label in zip(data, target) if label in labels]
    rows, targets = zip(*pairs)
    return rows, targets


def run_pca(xes):
    pca = PCA()
    return pca, pca.fit_transform(xes)


def capture_85(mod):
    sv = mod.singular_values_
    total = count = 0
    for share in sv**2 / sum(sv**2):
        total += share
        count += 1
        if total > 0.85:
            return count


def average_eigenvalue(mod):
    sv = mod.singular_values_
    return len([value for value in sv if value > sum(sv) / len(sv)])


def approx_digits(mod, img, numComponents=8):
    approx = mod.mean_.copy()
    for i in range(numComponents):
        approx += img[i] * mod.components_[i]
    return approx
