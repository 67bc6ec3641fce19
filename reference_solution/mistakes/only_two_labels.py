"""This is what you get by looking at just the first two labels. The list can have any length, and a
row is kept when its target is anywhere in it."""


def select_data(data, target, labels=(0, 1)):
    keep = (target == labels[0]) | (target == labels[1])
    return data[keep], target[keep]


def select_data_sliced(data, target, labels=(0, 1)):
    keep = [label in labels[:2] for label in target]
    return data[keep], target[keep]
