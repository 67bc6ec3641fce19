"""The result is off by exactly the mean image. The components describe how an image differs from
the mean, so the sum has to start from it."""


def approx_digits(mod, img, numComponents=8):
    return mod.transform([img])[0][:numComponents] @ mod.components_[:numComponents]
