"""The Dragon Post's units."""


def to_leagues(km):
    """A league is 5 km."""
    raise NotImplementedError
