"""Each row has been standardized, but it is each column (one pixel, across all the images) that
should end up with mean 0 and standard deviation 1."""


def standardize(data):
    return (data - data.mean(axis=1, keepdims=True)) / data.std(axis=1, keepdims=True)
