"""The sum is built from the columns of the model's components. Each component is a row: one whole
image of 64 pixels."""


def approx_digits(mod, img, numComponents=8):
    return mod.mean_ + mod.components_[:, :numComponents] @ mod.transform([img])[0][:numComponents]
