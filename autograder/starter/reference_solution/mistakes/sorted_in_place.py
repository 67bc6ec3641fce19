"""The answer is right, but the caller's list has been changed, as sorting it in place would do.
Work on a copy."""


def median(values):
    values.sort()
    return (values[(len(values) - 1) // 2] + values[len(values) // 2]) / 2
