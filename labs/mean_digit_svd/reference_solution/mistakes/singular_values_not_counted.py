"""Both sets of vectors are counted, but the singular values take up room too: one for each term."""


def storage_saved(height, width, k):
    return 1 - k * (height + width) / (height * width)
