"""The sum has one term too many. Positions start at 0, so the first 8 components end at position 7,
and with no components at all the result is just the mean."""


def approx_digits(mod, img, numComponents=8):
    count = numComponents + 1
    return mod.mean_ + mod.transform([img])[0][:count] @ mod.components_[:count]


def approx_digits_by_loop(mod, img, numComponents=8):
    coefficients = mod.transform([img])[0]
    return mod.mean_ + sum(coefficients[i] * mod.components_[i] for i in range(numComponents + 1))
