"""Model-written slips that are not among Program 11's known mistakes, so each needs a diagnosis.

The last of each function is a wrong idea that no small edit mends, which is the slowest to search.
"""

UNKNOWN = {
    "select_data": [
        "def select_data(data, target, labels=(0, 1)):\n"
        "    keep = [i for i in range(1, len(target)) if target[i] in labels]\n"
        "    return data[keep], target[keep]",
        "def select_data(data, target, labels=(0, 1)):\n"
        "    keep = [i for i, label in enumerate(target) if label in labels]\n"
        "    return data[keep], data[keep]",
        "def select_data(data, target, labels=(0, 1)):\n"
        "    first = {label: row for row, label in zip(data, target) if label in labels}\n"
        "    return list(first.values()), list(first)",
    ],
    "run_pca": [
        "from sklearn.decomposition import PCA\n"
        "def run_pca(xes):\n"
        "    mod = PCA().fit(xes)\n"
        "    return mod, mod.transform(xes).T",
        "from sklearn.decomposition import PCA\n"
        "def run_pca(xes):\n"
        "    mod = PCA()\n"
        "    return mod, mod.fit_transform(xes[1:])",
        "from sklearn.decomposition import PCA\n"
        "def run_pca(xes):\n"
        "    ranks, mod = xes.argsort(axis=0).argsort(axis=0), PCA()\n"
        "    return mod, mod.fit_transform(ranks)",
    ],
    "capture_85": [
        "def capture_85(mod):\n"
        "    squares, total = mod.singular_values_**2, 0\n"
        "    for count, square in enumerate(squares, 1):\n"
        "        total += square / sum(squares)\n"
        "        if total > 0.58:\n"
        "            return count",
        "def capture_85(mod):\n"
        "    shares = mod.explained_variance_ratio_.cumsum()\n"
        "    return int((shares <= 0.85).sum()) + 3",
        "def capture_85(mod):\n"
        "    values = mod.singular_values_\n"
        "    return len([value for value in values if value > 0.15 * max(values)])",
    ],
    "average_eigenvalue": [
        "def average_eigenvalue(mod):\n"
        "    values = mod.singular_values_\n"
        "    return sum(1 for value in values if value > values.sum() / (len(values) + 1))",
        "def average_eigenvalue(mod):\n"
        "    values = mod.singular_values_\n"
        "    return sum(1 for value in values[1:] if value > values.mean())",
        "def average_eigenvalue(mod):\n"
        "    values = list(mod.singular_values_) + [0]\n"
        "    gaps = [a - b for a, b in zip(values, values[1:])]\n"
        "    return gaps.index(max(gaps)) + 1",
    ],
    "approx_digits": [
        "def approx_digits(mod, img, numComponents=8):\n"
        "    weights, image = mod.transform([img])[0], mod.mean_.copy()\n"
        "    for i in range(numComponents):\n"
        "        image -= weights[i] * mod.components_[i]\n"
        "    return image",
        "def approx_digits(mod, img, numComponents=8):\n"
        "    weights, image = mod.transform([img])[0], mod.mean_.copy()\n"
        "    for i in range(numComponents):\n"
        "        image += weights[0] * mod.components_[i]\n"
        "    return image",
        "def approx_digits(mod, img, numComponents=8):\n"
        "    share = sum(mod.explained_variance_ratio_[:numComponents])\n"
        "    return share * img + (1 - share) * mod.mean_",
    ],
}
