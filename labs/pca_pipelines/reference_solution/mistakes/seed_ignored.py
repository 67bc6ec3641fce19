"""The sample has the right make-up, but every seed gives the same one. The seed should decide which
rows are drawn."""


def stratified_sample(frame, fraction, seed):
    return frame.groupby("label").sample(frac=fraction, random_state=42)
