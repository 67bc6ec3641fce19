"""A check's offer of a picture, which is made only if the case then fails."""

import math
from collections.abc import Sequence

import numpy as np

from autograder.grading.calls import current_context
from autograder.report.model import Curve, Figure, Images, Points
from autograder.values.arrays import Array, numeric

MAX_SIDE = 32
MAX_POINTS = 600


def show_images(
    returned: object,
    expected: object,
    original: object = None,
    shape: tuple[int, int] | None = None,
) -> None:
    """The images side by side, with their difference. Flat images are square unless shaped."""

    def picture() -> Figure | None:
        wanted, got = _finite(expected), _finite(returned)
        if wanted is None or got is None or got.size != wanted.size or not wanted.size:
            return None
        side = math.isqrt(wanted.size)
        grid = shape or (wanted.shape if wanted.ndim == 2 else (side, side))
        if math.prod(grid) != wanted.size:
            return None
        step = math.ceil(max(grid) / MAX_SIDE)
        panels = {"original": _finite(original), "expected": wanted, "returned": got}
        panels["difference"] = got.ravel() - wanted.ravel()
        return Images(
            {
                label: image.reshape(grid)[::step, ::step].tolist()
                for label, image in panels.items()
                if image is not None and image.size == wanted.size
            }
        )

    current_context().picture = picture


def show_curve(
    returned: object, expected: int, values: Sequence[float], threshold: float, label: str
) -> None:
    """Values against their count from 1, with a threshold and both counts as_graded."""

    def picture() -> Figure | None:
        count = _finite(returned)
        if count is None or count.ndim or count == expected:
            return None
        return Curve(label, list(map(float, values)), float(threshold), int(expected), float(count))

    current_context().picture = picture


def show_points(returned: object, expected: object) -> None:
    """The first two columns of each as scatter plots, with one colour for each row."""

    def picture() -> Figure | None:
        panels = {"expected": _finite(expected), "returned": _finite(returned)}
        plots = {
            label: points[:: math.ceil(len(points) / MAX_POINTS), :2].tolist()
            for label, points in panels.items()
            if points is not None and points.ndim == 2 and min(points.shape) >= 2
        }
        return Points(plots) if len(plots) == 2 else None

    current_context().picture = picture


def _finite(value: object) -> Array | None:
    array = numeric(value)
    if array is None or not np.isfinite(array).all():
        return None
    return np.asarray(np.clip(array.astype(float), -1e100, 1e100))
