"""The terms are being added into the model's own mean. Giving an array a second name does not copy
it, so adding to it in place changes the model, and every later call starts from a wrong mean."""


def approx_digits(mod, img, numComponents=8):
    coefficients = mod.transform([img])[0]
    approx = mod.mean_
    for index in range(numComponents):
        approx += coefficients[index] * mod.components_[index]
    return approx
