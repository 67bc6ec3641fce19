"""The sum has one term too few: the last component that was asked for is missing. Ranges and slices
already stop just before their end."""


def approx_digits(mod, img, numComponents=8):
    count = max(numComponents - 1, 0)
    return mod.mean_ + mod.transform([img])[0][:count] @ mod.components_[:count]


def approx_digits_sliced(mod, img, numComponents=8):
    count = numComponents - 1
    return mod.mean_ + mod.transform([img])[0][:count] @ mod.components_[:count]
