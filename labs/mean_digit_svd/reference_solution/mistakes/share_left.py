"""This is the share of the room that the terms still take up. The function returns the share that
is saved."""


def storage_saved(height, width, k):
    return k * (height + width + 1) / (height * width)
