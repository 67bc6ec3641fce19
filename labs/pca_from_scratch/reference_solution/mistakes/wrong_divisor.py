"""The matrix is right up to a constant factor. The sums of products have to be divided by one less
than the number of rows."""


def covariance_undivided(data):
    centred = data - data.mean(axis=0)
    return centred.T @ centred


def covariance_over_n(data):
    return covariance_undivided(data) / len(data)
