"""The matrix has a row and a column for each image, but it should have them for each pixel. Check
which of the two factors is transposed."""


def covariance(data):
    centred = data - data.mean(axis=0)
    return centred @ centred.T / (len(data) - 1)


def covariance_of_rows(data):
    centred = data - data.mean(axis=1, keepdims=True)
    return centred @ centred.T / (data.shape[1] - 1)
