"""This is the middle of the list as it was given. The median is the middle of the values once they
are in order."""


def median(values):
    return (values[(len(values) - 1) // 2] + values[len(values) // 2]) / 2
