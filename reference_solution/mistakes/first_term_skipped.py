"""The first component, which matters most, is left out of the sum. It is at position 0."""


def approx_digits(mod, img, numComponents=8):
    return mod.mean_ + mod.transform([img])[0][1:numComponents] @ mod.components_[1:numComponents]
