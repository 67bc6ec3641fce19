"""The sample is as large as the part that should be left over. Check which part of the split the
fraction describes, and which part you return."""


def stratified_sample(frame, fraction, seed):
    return frame.groupby("label").sample(frac=1 - fraction, random_state=seed)
