"""The answer is right, but the caller's list has been put in order. Work on a sorted copy."""


def median(values):
    values.sort()
    return (values[(len(values) - 1) // 2] + values[len(values) // 2]) / 2
