"""Model-written."""

from fractions import Fraction


def to_leagues(km):
    return float(Fraction(km) / 5)
