"""A picture is offered by a check, and appears only when it shows the fault."""

import base64
import io
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from autograder.feedback.pictures import show_curve, show_images, show_points
from autograder.grading.calls import CONTEXT
from autograder.report.drawing import INK, draw
from autograder.report.gradescope import MAX_OUTPUT

IMAGE = np.arange(16.0)
ROWS = np.array([[1.0, 2, 3], [-4, 5, 6], [7, -8, 9]])
SHARES = ([0.5, 0.8, 0.9, 1], 0.85, "Share")


def picture(show, *arguments):
    context = SimpleNamespace()
    token = CONTEXT.set(context)
    try:
        show(*arguments)
    finally:
        CONTEXT.reset(token)
    return context.picture()


@pytest.mark.parametrize(
    ("show", "arguments", "is_shown"),
    [
        (show_images, (IMAGE - 5, IMAGE), True),
        (show_images, (IMAGE * 1e200, IMAGE), True),
        (show_images, (IMAGE + 0.01, IMAGE), False),
        (show_images, (IMAGE.reshape(4, 4), IMAGE), False),
        (show_images, (IMAGE * np.nan, IMAGE), False),
        (show_images, (None, IMAGE), False),
        (show_points, (ROWS * 2, ROWS), True),
        (show_points, (ROWS * [1, 1, 9], ROWS), False),
        (show_points, (ROWS[:, :2], ROWS), False),
        (show_points, (ROWS[:2], ROWS), False),
        (show_curve, (2, 3, *SHARES), True),
        (show_curve, (3, 3, *SHARES), False),
        (show_curve, (0.9, 3, *SHARES), False),
        (show_curve, (85, 3, *SHARES), False),
    ],
)
def test_it_appears_only_when_it_shows_the_fault(show, arguments, is_shown):
    figure = picture(show, *arguments)
    assert (figure is not None) == is_shown
    if figure:
        assert draw(figure)[0].startswith(b"\x89PNG")


def test_an_image_that_is_twice_too_dark_is_drawn_darker():
    png, _ = draw(picture(show_images, np.full(16, 8.0), np.full(16, 4.0)))
    canvas = Image.open(io.BytesIO(png)).convert("RGB")
    expected, returned, difference = (canvas.getpixel((x, 120)) for x in (120, 360, 600))
    assert returned == pytest.approx(INK, abs=8)
    assert expected == difference == pytest.approx([(255 + part) / 2 for part in INK], abs=8)


def test_points_that_are_too_far_out_are_drawn_further_out():
    png, _ = draw(picture(show_points, ROWS * 2, ROWS))
    pixels = np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), dtype=int)[:380]
    columns = np.flatnonzero((np.ptp(pixels, axis=2) > 20).any(axis=0))  # Only dots have colour.
    expected, returned = np.ptp(columns[columns < 360]), np.ptp(columns[columns > 360])
    assert returned / expected == pytest.approx(2, abs=0.15)


def test_the_busiest_picture_fits_in_gradescopes_output():
    rows = np.random.default_rng(0).uniform(-1, 1, (2, 1800, 2))
    assert len(base64.b64encode(draw(picture(show_points, *rows))[0])) < 0.8 * MAX_OUTPUT
