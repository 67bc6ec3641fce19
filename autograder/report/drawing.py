"""Figures as small PNGs, each with words for those who cannot see it."""

import io
from functools import cache
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from autograder.common.text import listing
from autograder.report.model import Curve, Figure, Images, Points

INK, GREY, BLUE, ORANGE = "#222222", "#999999", "#0b63b6", "#c8500a"
_ROW_COLOURS = ("#0b63b6", "#2a9d8f", "#8ab17d", "#e9b44c", "#c8500a")


def draw(figure: Figure) -> tuple[bytes, str]:
    """The PNG and its alt text."""
    if isinstance(figure, Images):
        canvas, words = _images(figure)
    elif isinstance(figure, Curve):
        canvas, words = _curve(figure)
    else:
        canvas, words = _points(figure)
    png = io.BytesIO()
    canvas.save(png, "PNG", compress_level=3)
    return png.getvalue(), words


@cache
def _font() -> Any:
    return ImageFont.load_default(13)


def _canvas(width: int, height: int) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    canvas = Image.new("RGB", (width, height), "white")
    pen = ImageDraw.Draw(canvas)
    pen.font = _font()
    return canvas, pen


def _images(figure: Images) -> tuple[Image.Image, str]:
    side, gap = 112, 16
    canvas, pen = _canvas(len(figure.panels) * (side + gap) + gap, side + 56)
    for index, (label, levels) in enumerate(figure.levels().items()):
        left = gap + index * (side + gap)
        cell = max(side // max(len(levels), len(levels[0])), 1)
        for y, row in enumerate(levels):
            for x, level in enumerate(row):
                ink = (
                    (0, 0, 0)
                    if label != "difference"
                    else (200, 80, 10)
                    if level > 0
                    else (11, 99, 182)
                )
                colour = tuple(round(255 + (part - 255) * abs(level)) for part in ink)
                corner = (left + x * cell, 26 + y * cell)
                pen.rectangle((*corner, corner[0] + cell, corner[1] + cell), colour)
        pen.rectangle((left, 26, left + len(levels[0]) * cell, 26 + len(levels) * cell), None, GREY)
        pen.text((left, 6), label, INK)
        pixels = [pixel for row in figure.panels[label] for pixel in row]
        pen.text((left, side + 32), f"{min(pixels):.3g} to {max(pixels):.3g}", INK)
    largest = max(abs(pixel) for row in figure.panels["difference"] for pixel in row)
    return canvas, (
        f"The {listing(figure.panels)} images. The largest difference is {largest:.3g}; "
        "orange is too high and blue too low."
    )


def _curve(figure: Curve) -> tuple[Image.Image, str]:
    canvas, pen = _canvas(520, 250)
    left, top, right, bottom = 56, 46, 505, 222
    count = len(figure.values)
    low, high = min(0, *figure.values), max(*figure.values, figure.threshold)

    def x_of(position: float) -> float:
        return left + (right - left) * min(max(position, 0), count + 1) / (count + 1)

    def y_of(value: float) -> float:
        return bottom - (bottom - top - 6) * (value - low) / ((high - low) or 1)

    pen.line((left, top, left, bottom, right, bottom), GREY)
    level = y_of(figure.threshold)
    for start in range(left, right, 10):
        pen.line((start, level, start + 5, level), INK)
    pen.text((left - 5, level), f"{figure.threshold:.4g}", INK, anchor="rm")
    marks = (("expected", figure.expected, BLUE), ("returned", figure.returned, ORANGE))
    for index, (name, position, colour) in enumerate(marks):
        pen.line((x_of(position), top, x_of(position), bottom), colour, 2)
        pen.text((left + index * 120, 24), f"{name}: {position:g}", colour)
    dots = [(x_of(position), y_of(value)) for position, value in enumerate(figure.values, 1)]
    pen.line(dots, GREY)
    for x, y in dots:
        pen.ellipse((x - 2, y - 2, x + 2, y + 2), INK)
    for position in {1, count}:
        pen.text((x_of(position), bottom + 4), str(position), INK, anchor="ma")
    pen.text((left, 4), figure.label, INK)
    return canvas, (
        f"{figure.label}, with a line at {figure.threshold:.4g}. The expected answer, "
        f"{figure.expected}, and the returned one, {figure.returned:g}, are as_graded."
    )


def _points(figure: Points) -> tuple[Image.Image, str]:
    side, gap = 230, 20
    canvas, pen = _canvas(2 * (side + gap) + gap, side + 56)
    across = [x for x, _ in figure.panels["expected"]]
    start, span = min(across), (max(across) - min(across)) or 1
    colours = [_ROW_COLOURS[round((x - start) / span * 4)] for x in across]
    ranges = []
    for index, (label, points) in enumerate(figure.panels.items()):
        left = gap + index * (side + gap)
        reach = max(abs(coordinate) for point in points for coordinate in point) or 1
        scale = (side / 2 - 6) / reach
        for row, (x, y) in enumerate(points):
            x, y = left + side / 2 + x * scale, 26 + side / 2 - y * scale
            pen.ellipse((x - 2, y - 2, x + 2, y + 2), colours[row % len(colours)])
        pen.rectangle((left, 26, left + side, 26 + side), None, GREY)
        pen.text((left, 6), label, INK)
        pen.text((left, side + 32), f"both axes: {-reach:.3g} to {reach:.3g}", INK)
        ranges.append(f"the {label} ones reach {reach:.3g}")
    return canvas, f"The rows on their first two components: {listing(ranges)}."
