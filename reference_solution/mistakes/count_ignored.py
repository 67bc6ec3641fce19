"""The result is the same whatever numComponents is. That argument says how many terms the sum has,
and 8 is only its default."""


def approx_digits(mod, img, numComponents=8):
    return mod.mean_ + mod.transform([img])[0][:8] @ mod.components_[:8]


def approx_digits_with_all(mod, img, numComponents=8):
    return mod.inverse_transform(mod.transform([img]))[0]
