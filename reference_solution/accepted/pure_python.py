"""Model-written: lists and loops wherever it can."""

from sklearn.decomposition import PCA


def select_data(data, target, labels=[0, 1]):
    rows, targets = [], []
    for i in range(len(target)):
        if target[i] in labels:
            rows.append([float(x) for x in data[i]])
            targets.append(int(target[i]))
    return [rows, targets]


def run_pca(xes):
    mod = PCA().fit(xes.tolist())
    return [mod, mod.transform(xes).tolist()]


def capture_85(mod):
    squares = [float(x) * float(x) for x in mod.singular_values_]
    count = 0
    while sum(squares[:count]) <= 0.85 * sum(squares):
        count += 1
    return count


def average_eigenvalue(mod):
    total = 0
    for value in mod.singular_values_:
        total += value
    count = 0
    for value in mod.singular_values_:
        if value > total / len(mod.singular_values_):
            count += 1
    return count


def approx_digits(mod, img, numComponents=8):
    mean = mod.mean_.tolist()
    result = list(mean)
    for component in mod.components_.tolist()[:numComponents]:
        coefficient = sum((img[j] - mean[j]) * component[j] for j in range(64))
        for j in range(64):
            result[j] += coefficient * component[j]
    return result
