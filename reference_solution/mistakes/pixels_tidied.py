"""The sum is right, but its pixels were then rounded or clipped. An approximation has fractions,
and may stray below 0 or above 16. Return it as it is."""

import numpy as np


def _sum(mod, img, count):
    return mod.mean_ + mod.transform([img])[0][:count] @ mod.components_[:count]


def approx_digits_clipped(mod, img, numComponents=8):
    return np.clip(_sum(mod, img, numComponents), 0, 16)


def approx_digits_rounded(mod, img, numComponents=8):
    return np.round(_sum(mod, img, numComponents))
