import pandas as pd
from hypothesis import assume
from hypothesis import strategies as st

from autograder.inputs import from_source, has_distinct_axes, matrices

DIGITS = from_source("load_digits(as_frame=True).frame[::9].rename(columns={'target': 'label'})")
MEAN_ZERO = from_source("load_digits().images[load_digits().target == 0].mean(axis=0)")


@st.composite
def labelled_frames(draw):
    frame = pd.DataFrame(draw(matrices())).add_prefix("pixel")
    labels = draw(st.lists(st.integers(0, 9), min_size=len(frame), max_size=len(frame)))
    frame.insert(draw(st.sampled_from([0, frame.shape[1]])), "label", labels)
    return frame


@st.composite
def images_and_ranks(draw):
    image = abs(draw(matrices(rows=(2, 12), columns=(2, 12))))
    assume(has_distinct_axes(image))
    return image, draw(st.integers(1, min(image.shape)))
