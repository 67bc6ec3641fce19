"""The count is what you get for another share of the variance, such as the 80%, 90% or 95% that
textbooks often use. This function asks for more than 85%."""

import numpy as np


def _count(mod, threshold):
    return int(np.argmax(np.cumsum(mod.explained_variance_ratio_) > threshold)) + 1


def capture_85_at_95(mod):
    return _count(mod, 0.95)


def capture_85_at_90(mod):
    return _count(mod, 0.90)


def capture_85_at_80(mod):
    return _count(mod, 0.80)
