"""Model-written: another right answer, which the checks must accept too."""

import statistics


def median(values):
    return statistics.median(values)


def rescale(values):
    shifted = [value - min(values) for value in values]
    return tuple(value / max(shifted) for value in shifted)
