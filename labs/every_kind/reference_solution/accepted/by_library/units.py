"""Model-written."""


def to_leagues(km):
    """Multiplies."""
    return km * 0.2
