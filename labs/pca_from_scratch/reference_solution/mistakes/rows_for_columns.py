"""The matrix has a row and a column for each image, but it should have them for each pixel. Some
routines take each row to be a variable unless they are told otherwise."""

import numpy as np


def covariance(data):
    return np.cov(data)


def covariance_by_product(data):
    centred = data - data.mean(axis=0)
    return centred @ centred.T / (len(data) - 1)
