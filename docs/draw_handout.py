"""Draw the handout's pictures with the reference: python docs/draw_handout.py [FOLDER]"""

import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from matplotlib.figure import Figure
from sklearn.datasets import load_digits

ROOT = Path(__file__).resolve().parents[1]
p11 = SimpleNamespace(**runpy.run_path(str(ROOT / "reference_solution" / "p11.py")))
digits = load_digits()
model, _ = p11.run_pca(digits.data)


def projections() -> Figure:
    figure = Figure((9, 3.8), layout="constrained")
    subsets = {"0s and 1s": [0, 1], "All digits": list(range(10))}
    for axes, (title, labels) in zip(figure.subplots(1, 2), subsets.items(), strict=True):
        rows, targets = p11.select_data(digits.data, digits.target, labels)
        x, y = p11.run_pca(rows)[1][:, :2].T
        dots = axes.scatter(x, y, c=targets, cmap="tab10", vmin=-0.5, vmax=9.5, s=8)
        axes.legend(*dots.legend_elements(), loc="upper left", bbox_to_anchor=(1, 1))
        axes.set(title=title, xlabel="Component 1", ylabel="Component 2")
    return figure


def counts() -> Figure:
    figure = Figure((9, 3.2), layout="constrained")
    values = model.singular_values_
    curves = [
        ("Variance captured", np.cumsum(model.explained_variance_ratio_), 0.85, p11.capture_85),
        ("Singular values", values, values.mean(), p11.average_eigenvalue),
    ]
    for axes, (title, curve, level, count) in zip(figure.subplots(1, 2), curves, strict=True):
        axes.plot(range(1, 65), curve, ".-")
        axes.axhline(level, color="grey", linestyle="--")
        axes.axvline(count(model), color="tab:orange", label=f"{count.__name__}: {count(model)}")
        axes.set(title=title, xlabel="Components")
        axes.legend()
    return figure


def approximations() -> Figure:
    figure = Figure((9, 2.1), layout="constrained")
    image = digits.data[1068]
    panels = {"Image 1068": image, "Mean": model.mean_}
    panels |= {
        f"{count} components": p11.approx_digits(model, image, count) for count in (4, 8, 12)
    }
    for axes, (title, pixels) in zip(figure.subplots(1, 5), panels.items(), strict=True):
        axes.imshow(pixels.reshape(8, 8), cmap="binary", vmin=0, vmax=16)
        axes.set(title=title, xticks=[], yticks=[])
    return figure


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else ROOT / "student_template" / "pictures"
    for draw in (projections, counts, approximations):
        draw().savefig(folder / f"{draw.__name__}.png", dpi=80, metadata={"Software": None})
