"""The values are scaled but not shifted, so the smallest does not become 0."""


def rescale(values):
    return [value / (max(values) - min(values)) for value in values]
