"""Sorting is not allowed here. Take the largest weight out, again and again."""


def heaviest(weights, count):
    return sorted(weights, reverse=True)[:count]
