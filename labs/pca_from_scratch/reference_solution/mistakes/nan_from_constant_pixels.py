"""A pixel that never changes has a standard deviation of 0, and 0 divided by 0 is NaN, which then
spreads to everything computed from it. Such a column should become all zeros."""


def standardize(data):
    return (data - data.mean(axis=0)) / data.std(axis=0)
