"""The coordinates are right, but each image is a column. Keep one row for each image, as in the
data."""


def project(data, vectors):
    return vectors.T @ data.T
