"""The result is right, but the call changes the model's own mean, so every later call starts from a
wrong one. Check whether the terms are added into it: giving an array a second name does not copy
it."""


def approx_digits(mod, img, numComponents=8):
    coefficients = mod.transform([img])[0]
    approx = mod.mean_
    for index in range(numComponents):
        approx += coefficients[index] * mod.components_[index]
    return approx
