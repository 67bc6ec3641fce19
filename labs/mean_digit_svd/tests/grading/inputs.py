import numpy as np
import pandas as pd
from hypothesis import assume
from hypothesis import strategies as st

from autograder.inputs import from_source, has_distinct_axes, matrices, seeds

DIGITS = from_source("load_digits(as_frame=True).frame[::9].rename(columns={'target': 'label'})")
MEAN_ZERO = from_source("load_digits().images[load_digits().target == 0].mean(axis=0)")
generators = seeds().map(np.random.default_rng)


@st.composite
def labelled_frames(draw):
    frame = pd.DataFrame(draw(matrices())).add_prefix("pixel")
    labels = draw(generators).integers(0, 10, len(frame))
    frame.insert(draw(st.sampled_from([0, frame.shape[1]])), "label", labels)
    return frame


@st.composite
def images(draw, sides=(2, 12)):
    image = abs(draw(matrices(rows=sides, columns=sides)))
    assume(has_distinct_axes(image))
    return image


@st.composite
def images_and_ranks(draw, sides=(2, 12)):
    image = draw(images(sides))
    return image, int(draw(generators).integers(1, min(image.shape) + 1))


@st.composite
def even_images_and_ranks(draw):
    """All the singular values of such an image are equal."""
    rng = draw(generators)
    side = int(rng.integers(3, 10))
    return rng.permutation(np.eye(side)) * rng.integers(2, 17), int(rng.integers(1, side))


@st.composite
def sizes(draw):
    """A height, a width and a rank."""
    return tuple(draw(generators).integers((6, 6, 1), (100, 100, 7)).tolist())
