import numpy as np
from hypothesis import strategies as st

from autograder.inputs import from_source, seeds


@st.composite
def splits(draw):
    """The test rows spread out differently, so a PCA that has seen them finds other axes."""
    seed, width = draw(seeds()), draw(st.integers(3, 10))
    setup = f"""
        rng = np.random.default_rng({seed})
        y = np.arange(200) % 2
        x = rng.normal(size=(200, {width})) + 0.5 * y[:, None]
        x[:60] *= np.linspace(4, 1, {width})
        x[60:] *= np.linspace(1, 4, {width})
        x = x @ np.linalg.qr(rng.normal(size=({width}, {width})))[0]
        """
    return [from_source(setup + part) for part in ("x[:60]", "y[:60]", "x[60:]", "y[60:]")]


@st.composite
def far_apart(draw):
    """Two distant groups. The labels follow them, but for a drawn share of the test rows."""
    seed = draw(seeds())
    setup = f"""
        rng = np.random.default_rng({seed})
        y = np.arange(460) % 2
        x = rng.normal(size=(460, 3)) + np.outer(y, [30, 5, 5])
        y[60:] ^= rng.random(400) < {0.1 + seed % 9 / 10:.1f}
        """
    return [from_source(setup + part) for part in ("x[:60]", "y[:60]", "x[60:]", "y[60:]")]


def scored_on_training_rows():
    return splits().map(lambda split: split[:2] * 2)


def standardized(data):
    return (data - data.mean(axis=0)) / data.std(axis=0)


@st.composite
def with_counts(draw, cases):
    case = draw(cases)
    counts = st.lists(st.integers(1, np.shape(case[0])[1]), min_size=1, max_size=2, unique=True)
    return *case, draw(counts)
