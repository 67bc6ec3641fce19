"""The result is the mean plus only the last term. Each term has to be added to the sum so far, and
not take the place of the terms before it."""


def approx_digits(mod, img, numComponents=8):
    coefficients, approx = mod.transform([img])[0], mod.mean_
    for index in range(numComponents):
        approx = mod.mean_ + coefficients[index] * mod.components_[index]
    return approx
