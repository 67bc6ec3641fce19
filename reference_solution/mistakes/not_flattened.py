"""The pixels are right, but they come back in two dimensions. The result should be flat, like the
image that went in. Reshaping is for when you draw it."""


def approx_digits(mod, img, numComponents=8):
    return mod.mean_ + mod.transform([img])[:, :numComponents] @ mod.components_[:numComponents]


def approx_digits_square(mod, img, numComponents=8):
    return approx_digits(mod, img, numComponents).reshape(8, 8)
