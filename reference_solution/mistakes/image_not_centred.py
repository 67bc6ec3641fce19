"""The coefficients come from the image as it is, so part of the mean image is counted twice. They
should describe how the image differs from the mean, as the model's own transform has it."""


def approx_digits(mod, img, numComponents=8):
    axes = mod.components_[:numComponents]
    return mod.mean_ + (axes @ img) @ axes
