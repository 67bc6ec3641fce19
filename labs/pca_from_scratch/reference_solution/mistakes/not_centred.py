"""The columns were multiplied without subtracting their means first. Covariance is about how they
vary around their means, and this function's data need not be centred already."""


def covariance(data):
    return data.T @ data / (len(data) - 1)
