"""Figures as small PNGs, each with a legend and an alt text."""

import io
from collections.abc import Callable
from functools import cache
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from autograder.common.text import clip, listing
from autograder.report.model import Curve, Figure, Images, Points

Colour = tuple[int, int, int]

# Drawn larger than it is shown, with lettering that can still be read at a phone's width.
WIDTH, SHOWN_WIDTH, FONT_SIZE, MARGIN = 720, 480, 23, 16
WHITE, INK, GREY = (255, 255, 255), (30, 30, 30), (140, 140, 140)
BLUE, ORANGE = (11, 99, 182), (200, 80, 10)


def draw(figure: Figure) -> tuple[bytes, str]:
    """The PNG and its alt text."""
    if isinstance(figure, Images):
        canvas, words = _images(figure)
    elif isinstance(figure, Curve):
        canvas, words = _curve(figure)
    else:
        canvas, words = _points(figure)
    png = io.BytesIO()
    # A palette makes the file a third of the size, and Gradescope cuts a long output short.
    canvas.quantize(method=Image.Quantize.FASTOCTREE).save(png, "PNG", compress_level=3)
    return png.getvalue(), words


@cache
def _font() -> Any:
    return ImageFont.load_default(FONT_SIZE)


def _canvas(height: int) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    canvas = Image.new("RGB", (WIDTH, height), WHITE)
    pen = ImageDraw.Draw(canvas)
    pen.font = _font()
    return canvas, pen


def _between(start: Colour, end: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(start, end, strict=True))
    return red, green, blue


def _colour_key(
    pen: ImageDraw.ImageDraw, top: int, low: float, high: float, colour: Callable[[float], Colour]
) -> None:
    left, right = 130, WIDTH - 130
    for x in range(left, right, 4):
        pen.rectangle(
            (x, top, x + 4, top + 18), colour(low + (high - low) * (x - left) / (right - left))
        )
    pen.rectangle((left, top, right, top + 18), None, GREY)
    pen.text((left - 10, top + 9), f"{low:.3g}", INK, anchor="rm")
    pen.text((right + 10, top + 9), f"{high:.3g}", INK, anchor="lm")


def _images(figure: Images) -> tuple[Image.Image, str]:
    (low, high), reach = figure.bounds(), figure.reach()

    def colour(pixel: float) -> Colour:
        return _between(WHITE, INK if pixel > 0 else ORANGE, abs(pixel) / reach)

    difference = figure.panels["difference"]
    down, across = len(difference), len(difference[0])
    pitch, top = (WIDTH - MARGIN) // len(figure.panels), 42
    cell = (pitch - MARGIN) // max(down, across)
    size = across * cell, down * cell
    canvas, pen = _canvas(top + size[1] + 84)
    for index, (label, pixels) in enumerate(figure.panels.items()):
        left = MARGIN + index * pitch
        colours = bytes(part for row in pixels for pixel in row for part in colour(pixel))
        panel = Image.frombytes("RGB", (across, down), colours)
        canvas.paste(panel.resize(size, Image.Resampling.NEAREST), (left, top))
        pen.rectangle((left, top, left + size[0], top + size[1]), None, GREY)
        pen.text((left, 8), label, INK)
    _colour_key(pen, top + size[1] + 18, low, high, colour)
    caption = "white is 0; difference = returned - expected"
    pen.text((WIDTH / 2, top + size[1] + 46), caption, INK, anchor="ma")
    largest = max((pixel for row in difference for pixel in row), key=abs)
    return canvas, (
        f"The {listing(figure.panels)} images, on one scale from {low:.3g} to {high:.3g}. At its "
        f"worst, the returned one is {abs(largest):.3g} too {'high' if largest > 0 else 'low'}."
    )


def _curve(figure: Curve) -> tuple[Image.Image, str]:
    canvas, pen = _canvas(380)
    left, top, right, bottom = 100, 88, WIDTH - MARGIN, 340
    count = len(figure.values)
    heights = (0, *figure.values, figure.threshold)
    low, high = min(heights), max(heights)

    def x_of(position: float) -> float:
        return left + (right - left) * min(max(position, 0), count + 1) / (count + 1)

    def y_of(value: float) -> float:
        return bottom - (bottom - top - 8) * (value - low) / ((high - low) or 1)

    def dashes(start: int, end: int, y: float) -> None:
        for x in range(start, end, 14):
            pen.line((x, y, x + 7, y), INK, 2)

    pen.text((MARGIN, 8), clip(figure.label, 56), INK)
    pen.line((left, top, left, bottom, right, bottom), GREY, 2)
    dashes(left, right, y_of(figure.threshold))
    dashes(510, 545, 58)
    pen.text((554, 58), "threshold", INK, anchor="lm")
    for value in {figure.threshold, low, high}:
        if value == figure.threshold or abs(y_of(value) - y_of(figure.threshold)) > FONT_SIZE:
            pen.text((left - 8, y_of(value)), f"{value:.4g}", INK, anchor="rm")
    marks = (
        ("expected", figure.expected, BLUE, MARGIN),
        ("returned", figure.returned, ORANGE, 250),
    )
    for name, position, colour, key_left in marks:
        pen.line((x_of(position), top, x_of(position), bottom), colour, 4)
        pen.line((key_left, 46, key_left, 70), colour, 4)
        pen.text((key_left + 12, 58), f"{name}: {position:g}", colour, anchor="lm")
    dots = [(x_of(position), y_of(value)) for position, value in enumerate(figure.values, 1)]
    pen.line(dots, GREY, 2)
    for x, y in dots:
        pen.ellipse((x - 3, y - 3, x + 3, y + 3), INK)
    for position in {1, (count + 1) // 2, count}:
        pen.text((x_of(position), bottom + 6), str(position), INK, anchor="ma")
    return canvas, (
        f"{figure.label}, with a line at {figure.threshold:.4g}. The expected answer, "
        f"{figure.expected}, and the returned one, {figure.returned:g}, are marked."
    )


def _points(figure: Points) -> tuple[Image.Image, str]:
    side, top = (WIDTH - 3 * MARGIN) // 2, 42
    canvas, pen = _canvas(top + side + 122)
    reaches = {
        label: max(abs(coordinate) for point in points for coordinate in point)
        for label, points in figure.panels.items()
    }
    reach = max(reaches.values()) or 1
    scale = (side / 2 - 8) / reach
    # A row has one colour in both panels, so that it can be found again.
    across = [x for x, _ in figure.panels["expected"]]
    low, high = min(across), max(across)

    def colour(x: float) -> Colour:
        return _between(BLUE, ORANGE, (x - low) / ((high - low) or 1))

    for index, (label, points) in enumerate(figure.panels.items()):
        left = MARGIN + index * (side + MARGIN)
        middle_x, middle_y = left + side / 2, top + side / 2
        pen.line((left, middle_y, left + side, middle_y), (220, 220, 220))
        pen.line((middle_x, top, middle_x, top + side), (220, 220, 220))
        for (x, y), expected_x in zip(points, across, strict=True):
            x, y = middle_x + x * scale, middle_y - y * scale
            pen.ellipse((x - 3, y - 3, x + 3, y + 3), colour(expected_x))
        pen.rectangle((left, top, left + side, top + side), None, GREY)
        pen.text((left, 8), label, INK)
    axes = f"columns 1 (across) and 2 (up), from {-reach:.3g} to {reach:.3g}"
    pen.text((WIDTH / 2, top + side + 10), axes, INK, anchor="ma")
    _colour_key(pen, top + side + 54, low, high, colour)
    pen.text((WIDTH / 2, top + side + 82), "colour: the row's expected column 1", INK, anchor="ma")
    ranges = [f"the {label} ones reach {each:.3g}" for label, each in reaches.items()]
    return canvas, f"The rows by their first two columns, on one scale: {listing(ranges)}."
