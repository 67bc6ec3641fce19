"""The label is still one of the columns, as if it were a pixel. It belongs in the index, so that
each row is just an image."""


def mean_images(frame):
    return frame.groupby("label", as_index=False).mean()


def mean_images_in_place(frame):
    return mean_images(frame).set_index("label", drop=False)[frame.columns]
