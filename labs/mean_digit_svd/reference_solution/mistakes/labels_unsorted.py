"""The rows come in the order in which their labels first appear. They should be in the order of the
labels themselves, smallest first."""


def mean_images(frame):
    return frame.groupby("label", sort=False).mean()
