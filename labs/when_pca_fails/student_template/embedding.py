"""The lab's data. You do not need to change this file or hand it in."""

import numpy as np

SPREADS = np.repeat([8.0, 1.2, 0.8], [8, 2, 54])  # Loud, telling and faint directions.


def make_embedding(seed):
    """600 training rows and their labels, then 6,000 test rows and theirs."""
    rng = np.random.default_rng(seed)
    mixing = np.linalg.qr(rng.normal(size=(64, 64)))[0]
    parts = []
    for count in (600, 6000):
        hidden = rng.normal(size=(count, 64))
        log_odds = 1.6 * hidden[:, 8:10].sum(axis=1) / 2**0.5
        labels = rng.random(count) * (1 + np.exp(-log_odds)) < 1
        parts += [(hidden * SPREADS) @ mixing.T, labels.astype(int)]
    return parts
