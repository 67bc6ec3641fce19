"""Rows come back for every target between the smallest label and the largest. The labels are a
list of separate values, not the ends of a range."""


def select_data(data, target, labels=(0, 1)):
    keep = (target >= min(labels)) & (target <= max(labels))
    return data[keep], target[keep]
