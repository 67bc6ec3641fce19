"""The count is what you get after rounding the shares. The handout rounds them only to print them.
Close to 85%, rounding tips the total to the wrong side."""

import numpy as np


def _count(captured):
    return int(min(np.sum(captured <= 0.85) + 1, len(captured)))


def capture_85(mod):
    return _count(np.round(np.cumsum(mod.explained_variance_ratio_), 2))


def capture_85_to_three_places(mod):
    return _count(np.round(np.cumsum(mod.explained_variance_ratio_), 3))


def capture_85_or_equal(mod):
    return int(np.argmax(np.round(np.cumsum(mod.explained_variance_ratio_), 2) >= 0.85)) + 1
