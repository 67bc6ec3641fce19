"""Pictures that a check can ask for. One is made only if the case fails, and it shows why."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from autograder.grading.calls import current_context
from autograder.report.model import Curve, Figure, Images, Points

if TYPE_CHECKING:
    from autograder.values.arrays import Array

MAX_SIDE = 32
MAX_POINTS = 600
# The smallest differences that can be seen, as shares of a picture's scale.
VISIBLE_SHADE = 0.13
VISIBLE_MOVE = 0.04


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
        grids = {
            label: image.reshape(grid)[::step, ::step]
            for label, image in panels.items()
            if image is not None and image.size == wanted.size
        }
        images = Images({label: image.tolist() for label, image in grids.items()})
        return images if abs(grids["difference"]).max() > VISIBLE_SHADE * images.reach() else None

    current_context().picture = picture


def show_curve(
    returned: object, expected: int, values: Sequence[float], threshold: float, label: str
) -> None:
    """Values against their count from 1, with a threshold and both counts marked."""

    def picture() -> Figure | None:
        count, heights = _finite(returned), _finite(list(values))
        if count is None or count.ndim or count == expected or heights is None or not heights.size:
            return None
        if count % 1 or not 0 <= count <= heights.size + 1:  # It has no place on the axis.
            return None
        return Curve(label, heights.tolist(), float(threshold), int(expected), float(count))

    current_context().picture = picture


def show_points(returned: object, expected: object) -> None:
    """The first two columns of each as scatter plots, with one colour for each row."""

    def picture() -> Figure | None:
        wanted, got = _finite(expected), _finite(returned)
        if wanted is None or got is None or wanted.ndim != 2 or got.ndim != 2:
            return None
        if len(got) != len(wanted) or min(*wanted.shape, *got.shape) < 2:
            return None
        step = math.ceil(len(wanted) / MAX_POINTS)
        wanted, got = wanted[::step, :2], got[::step, :2]
        if abs(got - wanted).max() <= VISIBLE_MOVE * max(abs(wanted).max(), abs(got).max()):
            return None
        return Points({"expected": wanted.tolist(), "returned": got.tolist()})

    current_context().picture = picture


def _finite(value: object) -> "Array | None":
    """The value as an array of floats, or None unless it is all finite numbers."""
    # Imported here, since an assignment that draws no picture may have no NumPy.
    import numpy as np

    from autograder.values.arrays import numeric

    array = numeric(value)
    if array is None or not np.isfinite(array).all():
        return None
    return np.asarray(np.clip(array.astype(float), -1e100, 1e100))
