"""
Name: Reference solution, model-written
Email: none@example.edu
Resources: the handout
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def mean_images(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.groupby("label").mean()


def reconstruct(image: Floats, k: int) -> Floats:
    u, s, vh = np.linalg.svd(image, full_matrices=False)
    return np.asarray((u[:, :k] * s[:k]) @ vh[:k])


def variance_captured(image: Floats, k: int) -> float:
    squares = np.linalg.svd(image, compute_uv=False) ** 2
    return float(squares[:k].sum() / squares.sum())


def storage_saved(height: int, width: int, k: int) -> float:
    return 1 - k * (height + 1 + width) / (height * width)
