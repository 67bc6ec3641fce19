"""
Name:
Email:
Resources:
"""

import numpy as np
import pandas as pd


def mean_images(frame):
    """A DataFrame with the mean of each pixel column, and one row for each label, in order."""
    raise NotImplementedError


def reconstruct(image, k):
    """The 2D image rebuilt from the first k terms of its SVD."""
    raise NotImplementedError


def variance_captured(image, k):
    """The share, from 0 to 1, of the squared singular values that the first k hold."""
    raise NotImplementedError


def storage_saved(height, width, k):
    """The share of an image's numbers that storing k terms saves. It may be negative."""
    raise NotImplementedError


if __name__ == "__main__":
    from sklearn.datasets import load_digits

    print(mean_images(load_digits(as_frame=True).frame.rename(columns={"target": "label"})))
