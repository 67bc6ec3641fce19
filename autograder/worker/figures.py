"""What a call drew with matplotlib, as data."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

Drawn = dict[str, Any]


@contextmanager
def figures_drawn() -> Iterator[list[Drawn]]:
    """Fills the list on leaving. A figure that was saved or shown counts even if it is cleared."""
    drawn: list[Drawn] = []
    made: list[Any] = []
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
    with _noting_figures(made, drawn):
        yield drawn
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        made += map(pyplot.figure, pyplot.get_fignums())
    drawn += [_figure(figure) for figure in dict.fromkeys(made) if figure.axes]


@contextmanager
def _noting_figures(made: list[Any], cleared: list[Drawn]) -> Iterator[None]:
    if "matplotlib.figure" not in sys.modules:
        yield
        return
    figure_class = sys.modules["matplotlib.figure"].Figure
    clear = figure_class.clear

    def noting_clear(figure: Any, *args: Any, **kwargs: Any) -> Any:
        made.append(figure)  # Each new figure clears itself.
        if any(axes.has_data() for axes in figure.axes):
            cleared.append(_figure(figure))
        return clear(figure, *args, **kwargs)

    figure_class.clear = noting_clear
    try:
        yield
    finally:
        figure_class.clear = clear


def _figure(figure: Any) -> Drawn:
    """Its plots' contents together, with the labels of the first, and then each plot alone."""
    plots = [_plot(axes) for axes in figure.axes if axes.get_label() != "<colorbar>"]
    whole: Drawn = {
        part: [each for plot in plots for each in plot[part]]
        for part in ("lines", "points", "bars", "images", "categories")
    }
    labels = dict(plots[0]["labels"]) if plots else {}
    labels["title"] = figure.get_suptitle() or labels.get("title", "")
    return whole | {"labels": labels, "plots": plots}


def _plot(axes: Any) -> Drawn:
    import numpy as np
    from matplotlib.collections import PathCollection
    from matplotlib.container import BarContainer

    lines = [line for line in axes.lines if len(line.get_xydata())]
    points = [each.get_offsets() for each in axes.collections if isinstance(each, PathCollection)]
    points += [line.get_xydata() for line in lines if line.get_linestyle() == "None"]
    bars = [each for each in axes.containers if isinstance(each, BarContainer)]
    ticks = [label.get_text() for label in (*axes.get_xticklabels(), *axes.get_yticklabels())]
    legend = axes.get_legend()
    return {
        "lines": [line.get_xydata() for line in lines if line.get_linestyle() != "None"],
        "points": [np.asarray(group, float) for group in points if np.size(group)],
        "bars": [np.asarray(group.datavalues, float) for group in bars],
        "images": [np.asarray(image.get_array()) for image in axes.images],
        "categories": [text for text in ticks if any(map(str.isalpha, text)) and "$" not in text],
        "labels": {
            "title": "".join(axes.get_title(side) for side in ("left", "center", "right")),
            "x": axes.get_xlabel(),
            "y": axes.get_ylabel(),
            "legend": [text.get_text() for text in legend.get_texts()] if legend else [],
        },
    }
