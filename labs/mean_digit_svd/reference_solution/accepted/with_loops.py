"""Model-written: fills a table row by row, and adds up outer products."""

import numpy as np
import pandas as pd


def mean_images(frame):
    pixels = frame.drop("label", axis=1)
    means = pd.DataFrame(columns=pixels.columns, index=sorted(frame["label"].unique()))
    for label in means.index:
        means.loc[label, :] = pixels[frame["label"] == label].mean(axis=0)
    return means


def reconstruct(image, k):
    u, s, vh = np.linalg.svd(image)
    result = np.zeros(image.shape)
    for i in range(k):
        result += s[i] * np.outer(u[:, i], vh[i])
    return result


def variance_captured(image, k):
    s = np.linalg.svd(image)[1]
    return sum(value * value for value in s[:k]) / sum(value * value for value in s)


def storage_saved(height, width, k):
    before, after = height * width, height * k + k + k * width
    return (before - after) / before
